/* eigh, its powers and QR refuse a bad argument by name, before any output is touched. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/spoil.h"
#include "tests/suites/suites.h"

/* Named as the library's messages name them. The two kinds of options begin alike. */
typedef struct arguments {
    resla_matrix a;
    union {
        resla_matrix v, q;
    };
    union {
        resla_matrix w, r, out;
    };
    double exponent;
    eigh_options options;
} arguments;

enum { NAN_BITS = -1 };
static const int64_t minus_one_bits = -0x4010000000000000, infinity_bits = 0x7ff0000000000000;

static const factor_job operations[] = {JOB_EIGH, JOB_POWER, JOB_QR};

/* A good call, of which each test spoils copies. */
static problem input;
static factor_call good;

static void prepare(int i)
{
    const factor_job which = operations[i % COUNT(operations)];
    const factor_route route = {RESLA_C64,
                                {6, which == JOB_QR ? 4 : 6},
                                {which, which == JOB_QR ? "householder" : "tridiagonal",
                                 .on_host = i < COUNT(operations) ? 0 : HOST_ALL,
                                 .power = {.exponent = 0.5}}};
    input = route_problem(&route, 2);
    good = factor_new(&input, route.spec);
}

static void expect_refusal(resla_status status, const char *field)
{
    EXPECT(status == RESLA_ERROR_ARGUMENT && strstr(resla_last_error(context), field),
           "%s, bad %s: %s; last error: %s", good.label, field, resla_status_string(status),
           resla_last_error(context));
}

/* The context must work as well afterwards as before. */
static void release(void)
{
    factor_fetch(&good);
    EXPECT(factor_outputs_are_untouched(&good), "%s: a refused call wrote an output", good.label);
    factor_verify_outcome(&good, factor_compute(&good));
    factor_free(&good);
    problem_free(&input);
}

static void refuse_each(const bad_field *fields, int count)
{
    for (int i = 0; i < count; i++) {
        factor_call c = good;
        arguments x = {c.a.view, {c.basis.view}, {c.result.view}, c.spec.power.exponent, c.options.eigh};
        spoil(&x, &fields[i]);
        c.a.view = x.a;
        c.basis.view = x.v;
        c.result.view = x.w;
        c.spec.power.exponent = x.exponent;
        c.options.eigh = x.options;
        expect_refusal(factor_compute(&c), fields[i].name);
    }
}

START_TEST(a_bad_field)
{
    const bad_field of_all[] = {
        BAD_INPUT_FIELDS, {FIELD(options.size), 0}, {FIELD(options.flags), 8}, {FIELD(options.reserved), 1}};
    const bad_field of_eigh[] = {
        {FIELD(a.cols), 5},          {FIELD(w.data), 0},         {FIELD(w.dtype), RESLA_C64},
        {FIELD(w.dtype), RESLA_F64}, {FIELD(w.rows), 7},         {FIELD(w.cols), 2},
        {FIELD(w.batch), 3},         {FIELD(w.batch_stride), 0}, {FIELD(v.data), 0},
        {FIELD(v.dtype), RESLA_F32}, {FIELD(v.flags), 2},        {FIELD(v.rows), 5},
        {FIELD(v.cols), 5},          {FIELD(v.batch), 1},        {FIELD(v.row_stride), 0},
        {FIELD(v.col_stride), 5}};
    const bad_field of_power[] = {{FIELD(a.cols), 5},
                                  {FIELD(out.data), 0},
                                  {FIELD(out.dtype), RESLA_F32},
                                  {FIELD(out.rows), 5},
                                  {FIELD(out.cols), 5},
                                  {FIELD(out.batch), 1},
                                  {FIELD(out.col_stride), -6},
                                  {FIELD(exponent), NAN_BITS},
                                  {FIELD(exponent), infinity_bits},
                                  {FIELD(options.shift), NAN_BITS},
                                  {FIELD(options.shift), minus_one_bits},
                                  {FIELD(options.relative_shift), NAN_BITS},
                                  {FIELD(options.relative_shift), minus_one_bits},
                                  {FIELD(options.absolute_cutoff), NAN_BITS},
                                  {FIELD(options.relative_cutoff), NAN_BITS}};
    const bad_field of_qr[] = {
        {FIELD(r.data), 0},          {FIELD(r.dtype), RESLA_F32}, {FIELD(r.rows), 3},
        {FIELD(r.rows), 5},          {FIELD(r.cols), 3},          {FIELD(r.batch), 1},
        {FIELD(r.batch_stride), 15}, {FIELD(q.data), 0},          {FIELD(q.dtype), RESLA_C128},
        {FIELD(q.rows), 5},          {FIELD(q.cols), 3},          {FIELD(q.cols), 6},
        {FIELD(q.batch), 3},         {FIELD(q.row_stride), 0},    {FIELD(options.flags), 1}};
    prepare(_i);
    refuse_each(of_all, COUNT(of_all));
    if (good.spec.job == JOB_EIGH)
        refuse_each(of_eigh, COUNT(of_eigh));
    else if (good.spec.job == JOB_POWER)
        refuse_each(of_power, COUNT(of_power));
    else
        refuse_each(of_qr, COUNT(of_qr));
    release();
}
END_TEST

static void *last_element(const operand *x)
{
    return (char *)x->view.data + x->bytes - resla_dtype_size(RESLA_C64);
}

START_TEST(overlapping_or_misaligned_operands)
{
    prepare(_i);
    const char *result = (const char *[]){"w.data", "out.data", "r.data"}[_i % COUNT(operations)];
    factor_call c = good;
    c.result.view.data = last_element(&good.a);
    expect_refusal(factor_compute(&c), result);
    c = good;
    c.info.view.data = last_element(&good.result);
    expect_refusal(factor_compute(&c), "info");
    c = good;
    c.a.view.data = (char *)c.a.view.data + 1;
    expect_refusal(factor_compute(&c), "a.data");
    if (good.basis.host) {
        c = good;
        c.basis.view.data = good.a.view.data;
        expect_refusal(factor_compute(&c), good.spec.job == JOB_QR ? "q.data" : "v.data");
        c = good;
        c.result.view.data = last_element(&good.basis);
        expect_refusal(factor_compute(&c), result);
    }
    release();
}
END_TEST

START_TEST(bad_options)
{
    prepare(_i);
    const bool qr = good.spec.job == JOB_QR;
    const char *const methods[] = {"guesswork", "bidiagonal", qr ? "tridiagonal" : "householder"};
    factor_call c = good;
    for (int i = 0; i < COUNT(methods); i++) {
        c.options.eigh.method = methods[i];
        expect_refusal(factor_compute(&c), "options.method");
    }
    c.options.eigh = (eigh_options){.size = good.options.eigh.size};
    expect_refusal(factor_compute(&c), qr ? "qr_options_init" : "eigh_options_init");
    expect_refusal(factor_plan(&c), qr ? "qr_options_init" : "eigh_options_init");
    release();
}
END_TEST

START_TEST(a_call_other_than_planned)
{
    prepare(_i);
    REQUIRE_OK(factor_plan(&good));
    factor_call c = good;
    c.a.view.batch = c.basis.view.batch = c.result.view.batch = 1;
    expect_refusal(factor_execute(&c, NULL, 0), "a.batch");
    if (good.spec.job != JOB_QR) {
        const resla_matrix *a = &good.a.view, *result = &good.result.view;
        expect_refusal(good.spec.job == JOB_POWER
                           ? eigh_plan_execute(good.eigh, a, result, NULL, NULL, NULL, 0)
                           : eigh_plan_execute_power(good.eigh, a, &good.basis.view, NULL, NULL, 0),
                       "plan");
    }
    const size_t size = factor_plan_facts(&good).workspace_size;
    ck_assert_uint_gt(size, 0);
    void *room = NULL;
    REQUIRE_OK(resla_alloc(context, &room, size + 16));
    expect_refusal(factor_execute(&good, room, size - 1), "workspace_size");
    expect_refusal(factor_execute(&good, (char *)room + 4, size), "workspace");
    expect_refusal(factor_execute(&good, good.result.view.data, size), "workspace");
    REQUIRE_OK(resla_free(context, room));
    release();
}
END_TEST

START_TEST(missing_views_and_handles)
{
    prepare(0);
    const resla_matrix *a = &good.a.view, *w = &good.result.view, *v = &good.basis.view;
    expect_refusal(eigh_compute(context, NULL, w, v, NULL, NULL), "a is NULL");
    expect_refusal(eigh_compute(context, a, NULL, v, NULL, NULL), "w is NULL");
    expect_refusal(eigh_power(context, a, NULL, 1, NULL, NULL), "out is NULL");
    expect_refusal(qr_compute(context, NULL, NULL, v, NULL, NULL), "a is NULL");
    expect_refusal(qr_compute(context, a, v, NULL, NULL, NULL), "r is NULL");
    const resla_status statuses[] = {eigh_compute(NULL, a, w, v, NULL, NULL),
                                     eigh_power(NULL, a, v, 1, NULL, NULL),
                                     qr_compute(NULL, a, NULL, v, NULL, NULL),
                                     eigh_plan_create(context, NULL, a, w, v, NULL),
                                     eigh_plan_create_power(context, NULL, a, v, 1, NULL),
                                     qr_plan_create(context, NULL, a, NULL, v, NULL),
                                     eigh_plan_execute(NULL, a, w, v, NULL, NULL, 0),
                                     eigh_plan_execute_power(NULL, a, v, NULL, NULL, 0),
                                     qr_plan_execute(NULL, a, NULL, v, NULL, NULL, 0)};
    for (int i = 0; i < COUNT(statuses); i++)
        EXPECT(statuses[i] == RESLA_ERROR_ARGUMENT, "call %d: %s", i, resla_status_string(statuses[i]));
    release();
}
END_TEST

void add_factor_argument_tests(Suite *suite)
{
    add_test(suite, a_bad_field, 2 * COUNT(operations));
    add_test(suite, overlapping_or_misaligned_operands, 2 * COUNT(operations));
    add_test(suite, bad_options, COUNT(operations));
    add_test(suite, a_call_other_than_planned, COUNT(operations));
    add_test(suite, missing_views_and_handles, 1);
}
