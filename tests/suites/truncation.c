/* Rank limits, cut-offs and the discarded weight. */
#include "tests/harness/truncated.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>

/* The calls share one cached plan, so each must get its own rules and no other's. */
static void try_rules(const problem *p, call_spec spec, resla_status code)
{
    call cut = call_new(p, spec);
    spec.without_info = false;
    call whole = call_new(p, spec);
    for (int i = 0; i < SAMPLE_RULES; i++) {
        set_sample_rules(&cut.options, i);
        call_load(&cut, p);
        call_expect(&cut, code);
        if (i == 0)
            call_expect(&whole, code);
        verify_truncated(&cut, &whole);
    }
    call_free(&cut);
    call_free(&whole);
}

static const struct {
    shape size;
    call_spec spec;
} cases[] = {{{9, 7}, {.job = JOB_THIN}},
             {{14, 30}, {.job = JOB_LEADING, .output = SCATTERED}},
             {{15, 15}, {.job = JOB_LEADING_VALUES, .output = INTERLEAVED, .without_info = true}},
             {{12, 10}, {.job = JOB_LEADING_U, .on_host = HOST_ALL, .without_info = true}},
             {{5, 8}, {.job = JOB_FULL, .on_host = HOST_INFO}},
             {{6, 4}, {.triplets = NO_TRIPLETS}},
             {{0, 4}, {.job = JOB_FULL}}};

START_TEST(every_rule_with_every_method)
{
    problem p = problem_of(dtype_of(_i), cases[_i / DTYPES].size, mixed_families());
    call_spec spec = cases[_i / DTYPES].spec;
    for (int i = 0; i < method_count() + (spec.job != JOB_FULL); i++) {
        spec.method = i < method_count() ? method_name(i) : "randomized";
        try_rules(&p, spec, RESLA_OK);
    }
    problem_free(&p);
}
END_TEST

START_TEST(after_a_vendor_method)
{
    problem p = problem_new(dtype_of(_i), (shape){20, 16}, 2, only(&graded_family));
    try_rules(&p, (call_spec){.method = _i % 2 ? "gesvd" : "gesvdjBatched"}, RESLA_OK);
    problem_free(&p);
}
END_TEST

START_TEST(long_and_empty_batches)
{
    problem p = problem_repeated(RESLA_F32, (shape){2, 2}, only(&normal_family), _i ? 70001 : 0);
    call whole = call_new(&p, (call_spec){.job = JOB_VALUES}),
         cut = call_new(&p, (call_spec){.job = JOB_VALUES, .without_info = true});
    cut.options.max_discarded = 0.5;
    call_expect(&whole, RESLA_OK);
    call_expect(&cut, RESLA_OK);
    verify_truncated(&cut, &whole);
    call_free(&cut);
    call_free(&whole);
    problem_free(&p);
}
END_TEST

START_TEST(a_non_finite_matrix_keeps_its_nans)
{
    problem p = problem_new(dtype_of(_i), (shape){9, 7}, 3, only(&graded_family));
    matrix_set(&p.a, 2, 3, _i % 2 ? NAN : INFINITY);
    try_rules(&p, (call_spec){.without_info = _i >= 2}, RESLA_ERROR_NOT_FINITE);
    problem_free(&p);
}
END_TEST

static problem diagonal_problem(resla_dtype dtype, const double *values, int count, double scale)
{
    const problem p = problem_of(dtype, (shape){count, count}, only(&zero_family));
    for (int i = 0; i < count; i++)
        matrix_set(&p.a, i, i, values[i] * scale);
    return p;
}

static void expect_kept(call *c, double *rule, double limit, int64_t rank, double discarded)
{
    *rule = limit;
    call_expect(c, RESLA_OK);
    const svd_info *info = call_info(c, 0);
    EXPECT(info->rank == rank && fabs(info->discarded - discarded) <= 1e-5 * discarded,
           "%s, limit %g: rank %lld and discarded %g, not %lld and %g", c->label, limit,
           (long long)info->rank, info->discarded, (long long)rank, discarded);
    *rule = -1;
}

/* The squares sum to 25, and at the other scales they overflow or underflow. */
START_TEST(known_answers)
{
    static const double values[] = {4, 2, 2, 1, 0};
    const double scale = pow(type_is_single(dtype_of(_i)) ? 0x1p100 : 0x1p900, _i % 3 - 1);
    problem p = diagonal_problem(dtype_of(_i), values, COUNT(values), scale);
    call c = call_new(&p, (call_spec){0}), leading = call_new(&p, (call_spec){.triplets = 3});
    svd_options *o = &c.options;
    expect_kept(&c, &o->absolute_cutoff, 0, 4, 0);
    expect_kept(&c, &o->absolute_cutoff, 1.5 * scale, 3, 0.04);
    expect_kept(&c, &o->absolute_cutoff, creal(matrix_get(&c.s.mirror, 1, 0)), 1, 0.36);
    expect_kept(&c, &o->relative_cutoff, 0.3, 3, 0.04);
    expect_kept(&c, &o->relative_cutoff, 1, 0, 1);
    expect_kept(&c, &o->max_discarded, 0.039, 4, 0);
    expect_kept(&c, &o->max_discarded, 0.21, 2, 0.2);
    expect_kept(&c, &o->max_discarded, call_info(&c, 0)->discarded, 2, 0.2);
    expect_kept(&c, &o->max_discarded, 1, 0, 1);
    expect_kept(&leading, &leading.options.max_discarded, 0.01, 3, 0.04);
    expect_kept(&leading, &leading.options.max_discarded, 0.19, 3, 0.04);
    expect_kept(&leading, &leading.options.max_discarded, 0.21, 2, 0.2);
    call_free(&c);
    call_free(&leading);
    problem_free(&p);
}
END_TEST

START_TEST(tiny_weights_are_resolved)
{
    static const double values[] = {1, 1e-10, 1e-12, 1e-200};
    problem p = diagonal_problem(RESLA_F64, values, COUNT(values), 1);
    call c = call_new(&p, (call_spec){0});
    expect_kept(&c, &c.options.max_discarded, 2e-20, 1, 1.0001e-20);
    expect_kept(&c, &c.options.max_discarded, 1e-20, 2, 1e-24);
    /* The last weight underflows, but is not nothing. Only LAPACK is sure to find that value. */
    if (!on_gpu())
        expect_kept(&c, &c.options.max_discarded, 0, 4, 0);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(only_absolute_rules_apply_after_overflow)
{
    static const double values[] = {0.8, 0.5, 0.25, 0.125};
    const double most = type_max(dtype_of(_i));
    problem p = diagonal_problem(dtype_of(_i), values, COUNT(values), most);
    matrix_set(&p.a, 1, 0, 0.8 * most);
    call c = call_new(&p, (call_spec){0});
    c.options.relative_cutoff = c.options.max_discarded = 0.9;
    for (int64_t rank = 4; rank >= 2; rank--) {
        c.options.absolute_cutoff = rank == 3 ? 0.2 * most : -1;
        c.options.max_rank = rank == 2 ? rank : -1;
        call_expect(&c, RESLA_ERROR_OVERFLOW);
        EXPECT(call_info(&c, 0)->rank == rank && isinf(creal(matrix_get(&c.s.mirror, 0, 0))) &&
                   (matrix_get(&c.s.mirror, 3, 0) == 0) == (rank < 4) &&
                   (bool)isnan(call_info(&c, 0)->discarded) == (rank < 4),
               "%s: rank %lld, not %lld", c.label, (long long)call_info(&c, 0)->rank, (long long)rank);
    }
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(an_unconverged_matrix_keeps_its_code)
{
    problem p = problem_of(RESLA_F64, (shape){30, 24}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = _i ? "gram" : "fused"});
    c.options.max_sweeps = 1;
    c.options.max_rank = 5;
    call_expect(&c, RESLA_ERROR_NO_CONVERGENCE);
    EXPECT(call_info(&c, 0)->code == RESLA_ERROR_NO_CONVERGENCE && call_info(&c, 0)->rank == 5,
           "%s: code %d, rank %lld", c.label, call_info(&c, 0)->code, (long long)call_info(&c, 0)->rank);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* With no info of the caller's, the plan keeps one in the workspace, which here fills its allocation. */
START_TEST(a_plan_keeps_its_rules)
{
    problem p = problem_of(RESLA_F32, (shape){20, 12}, mixed_families());
    call whole = call_new(&p, (call_spec){.method = method_name(_i), .job = JOB_LEADING});
    call cut = call_new(&p, (call_spec){.method = method_name(_i), .job = JOB_LEADING, .without_info = true});
    cut.options.flags = SVD_CALLER_WORKSPACE;
    cut.options.max_rank = 3;
    cut.options.max_discarded = 0.5;
    svd_plan *plan = call_plan(&cut);
    EXPECT_TEXT(svd_plan_describe(plan), "; truncated, max_rank 3, max_discarded 0.5");
    EXPECT(!svd_plan_is_silent(plan) == !on_gpu(), "%s", svd_plan_describe(plan));
    void *workspace = NULL;
    REQUIRE_OK(resla_alloc(context, &workspace, svd_plan_workspace_size(plan)));
    call_expect(&whole, RESLA_OK);
    const int64_t allocations = context_counts().allocations;
    call_finish(&cut, call_execute(&cut, plan, workspace, svd_plan_workspace_size(plan)));
    EXPECT(context_counts().allocations == allocations, "%s: the call allocated", cut.label);
    verify_truncated(&cut, &whole);
    REQUIRE_OK(resla_free(context, workspace));
    call_free(&cut);
    call_free(&whole);
    problem_free(&p);
}
END_TEST

void add_truncation_tests(Suite *suite)
{
    add_test(suite, every_rule_with_every_method, SCALED(DTYPES * COUNT(cases), 2));
    add_test(suite, long_and_empty_batches, 2);
    add_test(suite, a_non_finite_matrix_keeps_its_nans, DTYPES);
    add_test(suite, known_answers, 3 * DTYPES);
    add_test(suite, tiny_weights_are_resolved, 1);
    add_test(suite, only_absolute_rules_apply_after_overflow, DTYPES);
    add_test(suite, a_plan_keeps_its_rules, method_count());
    if (on_gpu()) {
        add_test(suite, an_unconverged_matrix_keeps_its_code, 2);
        add_test(suite, after_a_vendor_method, DTYPES);
    }
}
