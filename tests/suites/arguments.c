/* A bad argument is refused by name, before any output is touched. */
#include "tests/harness/spoil.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <string.h>

/* Named as the library's messages name them. */
typedef struct arguments {
    resla_matrix a, u, s, vh;
    svd_info *info;
    svd_options options;
} arguments;

/* A good call, and a copy of its arguments for a test to spoil. */
static problem input;
static call good;

static arguments prepare(bool on_host)
{
    input = problem_new(RESLA_C64, (shape){6, 4}, 2, only(&normal_family));
    good = call_new(&input, (call_spec){.on_host = on_host ? HOST_ALL : 0});
    return (arguments){good.a.view,  good.u.view,         good.s.view,
                       good.vh.view, good.info.view.data, good.options};
}

static resla_status compute(const arguments *x)
{
    return svd_compute(context, &x->a, &x->u, &x->s, &x->vh, x->info, &x->options);
}

/* The context must work as well afterwards as before. */
static void expect_refusal_and_release(resla_status status, const char *field)
{
    if (EXPECT_STATUS(field, status, RESLA_ERROR_ARGUMENT))
        EXPECT(strstr(resla_last_error(context), field), "\"%s\" does not name %s", resla_last_error(context),
               field);
    call_fetch(&good);
    EXPECT(call_outputs_are_untouched(&good), "an output was written despite a bad %s", field);
    verify_outcome(&good, call_compute(&good));
    call_free(&good);
    problem_free(&input);
}

enum { NAN_BITS = -1 };

static const bad_field bad_fields[] = {
    BAD_INPUT_FIELDS,
    {FIELD(u.data), 0},
    {FIELD(u.dtype), RESLA_F32},
    {FIELD(u.flags), 2},
    {FIELD(u.rows), 5},
    {FIELD(u.cols), 3},
    {FIELD(u.cols), 5},
    {FIELD(u.batch), 1},
    {FIELD(u.row_stride), 0},
    {FIELD(u.col_stride), 5},
    {FIELD(u.batch_stride), 23},
    {FIELD(s.data), 0},
    {FIELD(s.dtype), RESLA_C64},
    {FIELD(s.dtype), RESLA_F64},
    {FIELD(s.rows), 5},
    {FIELD(s.cols), 2},
    {FIELD(s.batch), 3},
    {FIELD(s.batch_stride), 0},
    {FIELD(vh.data), 0},
    {FIELD(vh.dtype), RESLA_C128},
    {FIELD(vh.rows), 3},
    {FIELD(vh.cols), 6},
    {FIELD(vh.col_stride), -4},
    {FIELD(options.size), 0},
    {FIELD(options.max_sweeps), -1},
    {FIELD(options.max_sweeps), 1001},
    {FIELD(options.flags), 1 << 20},
    {FIELD(options.flags), 16},
    {FIELD(options.absolute_cutoff), NAN_BITS},
    {FIELD(options.relative_cutoff), NAN_BITS},
    {FIELD(options.max_discarded), NAN_BITS},
    {FIELD(options.oversampling), -1},
    {FIELD(options.power_iterations), -1},
    {FIELD(options.power_iterations), 1001},
};

START_TEST(a_bad_field)
{
    const int row = _i / 2;
    arguments x = prepare(_i % 2);
    spoil(&x, &bad_fields[row]);
    expect_refusal_and_release(compute(&x), bad_fields[row].name);
}
END_TEST

/* The second operand starts in the last element of the first. */
START_TEST(overlapping_operands)
{
    arguments x = prepare(_i % 2);
    const struct {
        const operand *first;
        void **second;
        const char *name;
    } pairs[] = {{&good.a, &x.u.data, "u.data"},
                 {&good.u, &x.vh.data, "vh.data"},
                 {&good.u, &x.s.data, "s.data"},
                 {&good.vh, (void **)&x.info, "info"}};
    const operand *first = pairs[_i / 2].first;
    *pairs[_i / 2].second = (char *)first->view.data + first->bytes - resla_dtype_size(RESLA_C64);
    expect_refusal_and_release(compute(&x), pairs[_i / 2].name);
}
END_TEST

START_TEST(missing_view)
{
    const arguments x = prepare(false);
    const resla_status status =
        svd_compute(context, _i ? &x.a : NULL, &x.u, _i ? NULL : &x.s, &x.vh, x.info, NULL);
    expect_refusal_and_release(status, _i ? "s is NULL" : "a is NULL");
}
END_TEST

START_TEST(misaligned_data)
{
    arguments x = prepare(_i);
    x.a.data = (char *)x.a.data + 1;
    expect_refusal_and_release(compute(&x), "a.data");
}
END_TEST

START_TEST(options_without_their_defaults)
{
    const svd_options bare[] = {{0},
                                {.size = sizeof *bare},
                                {.size = sizeof *bare, .max_sweeps = 60, .relative_cutoff = 1e-6},
                                {.size = sizeof *bare, .method = "randomized", .max_rank = 2},
                                {.size = offsetof(svd_options, initialized)}};
    for (int i = 0; i < COUNT(bare); i++) {
        arguments x = prepare(_i);
        x.options = bare[i];
        svd_plan *plan = NULL;
        EXPECT_STATUS("a plan", svd_plan_create(context, &plan, &x.a, &x.u, &x.s, &x.vh, &x.options),
                      RESLA_ERROR_ARGUMENT);
        EXPECT_STATUS("a list", svd_compute_list(context, 1, &x.a, &x.u, &x.s, &x.vh, x.info, &x.options),
                      RESLA_ERROR_ARGUMENT);
        EXPECT_STATUS("polar", svd_polar(context, &x.a, &x.u, &x.vh, x.info, &x.options),
                      RESLA_ERROR_ARGUMENT);
        EXPECT_TEXT(resla_last_error(context), "svd_options_init");
        expect_refusal_and_release(compute(&x), "svd_options_init");
    }
}
END_TEST

START_TEST(unknown_method)
{
    arguments x = prepare(_i);
    x.options.method = "guesswork";
    expect_refusal_and_release(compute(&x), "options.method");
}
END_TEST

START_TEST(full_factor_of_leading_values)
{
    arguments x = prepare(false);
    x.s.rows = x.u.cols = 2;
    expect_refusal_and_release(compute(&x), "vh.rows");
}
END_TEST

START_TEST(shape_other_than_planned)
{
    arguments x = prepare(false);
    svd_plan *plan = call_plan(&good);
    x.a.batch = x.u.batch = x.s.batch = x.vh.batch = 1;
    expect_refusal_and_release(svd_plan_execute(plan, &x.a, &x.u, &x.s, &x.vh, x.info, NULL, 0), "a.batch");
}
END_TEST

START_TEST(bad_workspace)
{
    const arguments x = prepare(false);
    good.options.method = method_name(0);
    svd_plan *plan = call_plan(&good);
    const size_t size = svd_plan_workspace_size(plan);
    ck_assert_uint_gt(size, 0);
    void *room = NULL;
    REQUIRE_OK(resla_alloc(context, &room, size + 16));
    void *const too_small_misaligned_or_shared[] = {room, (char *)room + 4, x.u.data};
    const resla_status status =
        call_execute(&good, plan, too_small_misaligned_or_shared[_i], size - (_i == 0));
    expect_refusal_and_release(status, _i == 0 ? "workspace_size" : "workspace");
    REQUIRE_OK(resla_free(context, room));
}
END_TEST

START_TEST(null_handles)
{
    const resla_matrix none = resla_colmajor(NULL, RESLA_F32, 0, 1, 1);
    const resla_status statuses[] = {resla_create(NULL, NULL),
                                     resla_synchronize(NULL),
                                     resla_set_stream(NULL, NULL),
                                     resla_alloc(context, NULL, 8),
                                     resla_copy(context, NULL, &none, 8),
                                     resla_get_counts(context, NULL, sizeof(resla_counts)),
                                     svd_compute(NULL, &none, NULL, &none, NULL, NULL, NULL),
                                     svd_plan_create(context, NULL, &none, NULL, &none, NULL, NULL),
                                     svd_plan_execute(NULL, &none, NULL, &none, NULL, NULL, NULL, 0)};
    for (int i = 0; i < COUNT(statuses); i++)
        EXPECT(statuses[i] == RESLA_ERROR_ARGUMENT, "call %d: %s", i, resla_status_string(statuses[i]));
    resla_destroy(NULL);
    svd_plan_destroy(NULL);
}
END_TEST

void add_argument_tests(Suite *suite)
{
    add_test(suite, a_bad_field, 2 * COUNT(bad_fields));
    add_test(suite, overlapping_operands, 2 * 4);
    add_test(suite, missing_view, 2);
    add_test(suite, misaligned_data, 2);
    add_test(suite, options_without_their_defaults, 2);
    add_test(suite, unknown_method, 2);
    add_test(suite, full_factor_of_leading_values, 1);
    add_test(suite, shape_other_than_planned, 1);
    add_test(suite, bad_workspace, 3);
    add_test(suite, null_handles, 1);
}
