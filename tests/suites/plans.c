/* Explicit plans, their workspaces, and the cache behind svd_compute. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <malloc.h>
#include <string.h>

static void expect_description(const svd_plan *plan, const call *c)
{
    const char *method = svd_plan_method(plan);
    EXPECT(svd_plan_backend(plan) == tested_backend && !svd_plan_is_silent(plan) == !on_gpu(),
           "%s: back end %d, silent %d", c->label, svd_plan_backend(plan), svd_plan_is_silent(plan));
    EXPECT(*method && strstr(svd_plan_describe(plan), method), "%s: \"%s\" does not name \"%s\"", c->label,
           svd_plan_describe(plan), method);
    EXPECT((strcmp(c->spec.method, "auto") == 0) != (strcmp(c->spec.method, method) == 0),
           "%s: the method is %s", c->label, method);
}

START_TEST(one_plan_serves_any_memory)
{
    problem p = problem_of(dtype_of(_i), (shape){45, 20}, mixed_families());
    for (int i = 0; i < method_count(); i++) {
        const call_spec specs[] = {{.method = method_name(i)},
                                   {.method = method_name(i), .input = PADDED_ROWS, .output = SCATTERED},
                                   {.method = method_name(i), .on_host = HOST_ALL}};
        svd_plan *plan = NULL;
        for (int j = 0; j < COUNT(specs); j++) {
            call c = call_new(&p, specs[j]);
            plan = plan ? plan : call_plan(&c);
            expect_description(plan, &c);
            verify_outcome(&c, call_execute(&c, plan, NULL, 0));
            call_free(&c);
        }
        svd_plan_destroy(plan);
    }
    problem_free(&p);
}
END_TEST

static void solve_in_own_workspace(const problem *p, call_spec spec)
{
    call own = call_new(p, spec), provided = call_new(p, spec);
    own.options.flags = SVD_CALLER_WORKSPACE;
    svd_plan *plan = call_plan(&own);
    const size_t size = svd_plan_workspace_size(plan);
    guarded_workspace room = guarded_new(size);
    verify_outcome(&own, call_execute(&own, plan, room.data, size));
    guarded_free(&room, own.label);

    call_finish(&provided, call_execute(&provided, plan, NULL, 0));
    EXPECT(call_same_bits(&own, &provided), "%s: the result depends on the workspace", own.label);
    svd_plan_destroy(plan);
    call_free(&own);
    call_free(&provided);
}

static const struct {
    shape size;
    job job;
} workspace_cases[] = {{{9, 5}, JOB_FULL},
                       {{67, 130}, JOB_FULL},
                       {{1100, 19}, JOB_THIN},
                       {{60, 35}, JOB_VALUES},
                       {{60, 35}, JOB_LEADING}};

START_TEST(callers_workspace)
{
    problem p = problem_of(dtype_of(_i), workspace_cases[_i / DTYPES].size, mixed_families());
    for (int i = 0; i < method_count(); i++)
        solve_in_own_workspace(
            &p, (call_spec){.method = method_name(i), .job = workspace_cases[_i / DTYPES].job});
    problem_free(&p);
}
END_TEST

/* Plans a thin job without any memory for it. */
static resla_status plan_thin(svd_plan **plan, resla_dtype dtype, shape size, const char *method)
{
    const int64_t k = smaller(size.m, size.n);
    const resla_matrix a = resla_colmajor(NULL, dtype, size.m, size.n, 1),
                       u = resla_colmajor(NULL, dtype, size.m, k, 1);
    const resla_matrix s = resla_colmajor(NULL, resla_real_dtype(dtype), k, 1, 1);
    const resla_matrix vh = resla_colmajor(NULL, dtype, k, size.n, 1);
    svd_options options = method_options(method);
    options.flags = SVD_CALLER_WORKSPACE;
    return svd_plan_create(context, plan, &a, &u, &s, &vh, &options);
}

static const shape long_shapes[] = {{50000, 10}, {100000, 100}, {40000, 232}, {232, 40000}, {1000000, 64}};

/* Three times the input, and 64 squares of side k or of one tile. */
START_TEST(thin_workspace_is_in_proportion)
{
    const shape size = long_shapes[_i / DTYPES];
    const int64_t side = larger(smaller(size.m, size.n), 64);
    const size_t limit = (size_t)(3 * size.m * size.n + 64 * side * side) * resla_dtype_size(dtype_of(_i));
    for (int i = 0; i < method_count(); i++) {
        svd_plan *plan = NULL;
        REQUIRE_OK(plan_thin(&plan, dtype_of(_i), size, method_name(i)));
        EXPECT(svd_plan_workspace_size(plan) <= limit, "%s %s %lldx%lld: %zu bytes, above %zu",
               method_name(i), type_name(dtype_of(_i)), (long long)size.m, (long long)size.n,
               svd_plan_workspace_size(plan), limit);
        svd_plan_destroy(plan);
    }
}
END_TEST

/* From this size on, gesdd's workspace does not fit in 32 bits. */
START_TEST(beyond_lapacks_integers)
{
    svd_plan *plan = NULL;
    const int64_t n = _i < DTYPES ? 26754 : 100000;
    const resla_status status = plan_thin(&plan, dtype_of(_i), (shape){n, n}, "lapack");
    if (status == RESLA_OK)
        EXPECT(!strstr(svd_plan_describe(plan), "gesdd"), "n = %lld: %s", (long long)n,
               svd_plan_describe(plan));
    else if (EXPECT_STATUS("planning", status, RESLA_ERROR_UNSUPPORTED))
        EXPECT(strstr(resla_last_error(context), "limit"), "\"%s\" names no limit",
               resla_last_error(context));
}
END_TEST

static void limit_cache(int32_t plans)
{
    resla_options options = tested_options();
    options.plan_cache_size = plans;
    renew_context(&options);
}

/* The calls differ in one thing each, and are all on the stream before the first is looked at. */
START_TEST(small_caches)
{
    limit_cache(_i);
    problem problems[] = {problem_of(RESLA_F32, (shape){30, 12}, mixed_families()),
                          problem_of(RESLA_F64, (shape){30, 12}, mixed_families()),
                          problem_of(RESLA_F32, (shape){300, 12}, mixed_families()),
                          problem_of(RESLA_F32, (shape){30, 12}, only(&normal_family))};
    call calls[2 * COUNT(problems)];
    for (int i = 0; i < COUNT(calls); i++)
        calls[i] = call_new(&problems[i / 2], (call_spec){.job = i % 2 ? JOB_FULL : JOB_THIN});
    for (int round = 0; round < 2; round++) {
        const int64_t before = context_counts().allocations;
        for (int i = 0; i < COUNT(calls); i++)
            EXPECT_STATUS(calls[i].label, call_compute(&calls[i]), RESLA_OK);
        EXPECT(round == 0 || context_counts().allocations == before,
               "a cache of %d allocates for shapes it has seen", _i);
        for (int i = 0; i < COUNT(calls); i++) {
            verify_outcome(&calls[i], RESLA_OK);
            call_load(&calls[i], calls[i].problem);
        }
    }
    for (int i = 0; i < COUNT(calls); i++)
        call_free(&calls[i]);
    for (int i = 0; i < COUNT(problems); i++)
        problem_free(&problems[i]);
}
END_TEST

/* With "lapack" on every back end: it shares the cache, and keeps the driver's own heap out of the figure. */
START_TEST(cache_memory_levels_off)
{
    enum { SHAPES = 3000, WARM = 1200, BYTES_A_SHAPE = 16 };
    static const double one = 1;
    double value = 0;
    size_t warm = 0;
    const svd_options options = method_options("lapack");
    const resla_matrix s = resla_colmajor(&value, RESLA_F64, 1, 1, 1);
    for (int64_t m = 1; m <= SHAPES; m++) {
        const resla_matrix a = {
            .data = (void *)&one, .dtype = RESLA_F64, .rows = SHAPES + 1 - m, .cols = 1, .batch = 1};
        REQUIRE_OK(svd_compute(context, &a, NULL, &s, NULL, NULL, &options));
        if (m == WARM)
            warm = mallinfo2().uordblks;
    }
    ck_assert_uint_le(mallinfo2().uordblks, warm + (size_t)(SHAPES - WARM) * BYTES_A_SHAPE);
}
END_TEST

/* The cache has room for a plan a call, and each would take memory. */
START_TEST(changing_the_rules_makes_no_new_plans)
{
    enum { CALLS = 500, BYTES_A_CALL = 16 };
    limit_cache(CALLS);
    problem p = problem_of(RESLA_F64, (shape){5, 4}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "lapack", .on_host = HOST_ALL});
    REQUIRE_OK(call_compute(&c));
    const size_t warm = mallinfo2().uordblks;
    for (int i = 0; i < CALLS; i++) {
        c.options.max_rank = i % 5;
        c.options.absolute_cutoff = c.options.relative_cutoff = c.options.max_discarded = 1e-30 * i;
        REQUIRE_OK(call_compute(&c));
        EXPECT(call_info(&c, 0)->rank == i % 5, "call %d has rank %lld", i,
               (long long)call_info(&c, 0)->rank);
    }
    ck_assert_uint_le(mallinfo2().uordblks, warm + (size_t)CALLS * BYTES_A_CALL);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(explicit_plans_outlive_the_cache)
{
    limit_cache(1);
    problem kept = problem_of(RESLA_F32, (shape){40, 10}, mixed_families());
    call c = call_new(&kept, (call_spec){0});
    svd_plan *plan = call_plan(&c);
    solve_families(RESLA_F64, (shape){500, 40}, only(&normal_family));
    solve_families(RESLA_C64, (shape){8, 8}, only(&normal_family));
    verify_outcome(&c, call_execute(&c, plan, NULL, 0));
    call_free(&c);
    problem_free(&kept);
}
END_TEST

void add_plan_tests(Suite *suite)
{
    add_test(suite, one_plan_serves_any_memory, DTYPES);
    add_test(suite, callers_workspace, SCALED(DTYPES * COUNT(workspace_cases), 4));
    add_test(suite, thin_workspace_is_in_proportion, DTYPES * COUNT(long_shapes));
    add_test(suite, beyond_lapacks_integers, 2 * DTYPES);
    add_test(suite, small_caches, 3);
    add_test(suite, cache_memory_levels_off, 1);
    add_test(suite, changing_the_rules_makes_no_new_plans, 1);
    add_test(suite, explicit_plans_outlive_the_cache, 1);
}
