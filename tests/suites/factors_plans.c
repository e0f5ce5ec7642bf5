/* The plans of eigh, its powers and QR, and their workspaces. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/limits.h"
#include "tests/suites/suites.h"

START_TEST(one_plan_serves_any_memory)
{
    factor_route route = route_of(_i + 2 * FACTOR_ROUTES);
    problem p = route_problem(&route, SCALED(3, 1));
    factor_call planned = factor_outline(route.dtype, route.size, p.a.batch, route.spec);
    REQUIRE_OK(factor_plan(&planned));
    const plan_facts facts = factor_plan_facts(&planned);
    EXPECT(facts.backend == tested_backend && facts.is_silent == on_gpu(), "%s: back end %d, silent %d",
           planned.label, facts.backend, facts.is_silent);
    EXPECT_TEXT(facts.description, facts.method);
    for (int on_host = 0; on_host < 2; on_host++) {
        route.spec.on_host = on_host ? HOST_ALL : 0;
        route.spec.input = on_host ? COLUMN_MAJOR : PADDED_ROWS;
        route.spec.output = on_host ? ROW_MAJOR : SCATTERED;
        factor_call c = factor_new(&p, route.spec), borrower = c;
        borrower.eigh = planned.eigh;
        borrower.qr = planned.qr;
        factor_verify_outcome(&c, factor_execute(&borrower, NULL, 0));
        factor_free(&c);
    }
    factor_free(&planned);
    problem_free(&p);
}
END_TEST

/* The context's has another call's remains. */
START_TEST(same_bits_in_any_workspace)
{
    factor_route route = route_of(_i);
    route.spec.job = route_job(&route, _i / FACTOR_ROUTES);
    problem p = route_problem(&route, SCALED(5, 1)),
            other = route_problem_of(&route, p.a.batch, only(&ones_family));
    factor_call cached = factor_new(&other, route.spec);
    route.spec.own_workspace = true;
    factor_call own = factor_new(&p, route.spec);
    REQUIRE_OK(factor_plan(&own));
    guarded_workspace room = guarded_new(factor_plan_facts(&own).workspace_size);
    factor_verify_outcome(&own, factor_execute(&own, room.data, room.size));
    guarded_free(&room, own.label);

    EXPECT_STATUS(cached.label, factor_compute(&cached), RESLA_OK);
    factor_load(&cached, &p);
    factor_finish(&cached, factor_compute(&cached));
    EXPECT(factor_same_bits(&own, &cached), "%s: two runs differ", own.label);
    factor_free(&own);
    factor_free(&cached);
    problem_free(&p);
    problem_free(&other);
}
END_TEST

/* One shape and method, so that only the job and the triangle tell the cached plans apart. */
START_TEST(the_cache_tells_jobs_apart)
{
    problem p = as_hermitian(problem_new(dtype_of(_i), (shape){6, 6}, 2, families_for(JOB_POWER)));
    for (int i = 0; i < 2 * FACTOR_JOBS; i++) {
        factor_call c =
            factor_new(&p, (factor_spec){(factor_job)(i / 2), .upper = i % 2, .power = {.exponent = 0.5}});
        factor_verify_outcome(&c, factor_compute(&c));
        factor_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* Plans without data, and under a limit that would not hold the workspace. */
static void expect_workspace(resla_dtype dtype, shape size, int64_t batch, factor_spec spec, double most)
{
    spec.own_workspace = true;
    factor_call c = factor_outline(dtype, size, batch, spec);
    if (EXPECT_STATUS(c.label, factor_plan(&c), RESLA_OK)) {
        const double taken = (double)factor_plan_facts(&c).workspace_size;
        EXPECT(taken <= most, "%s: %.0f bytes of workspace, %.2f times the input; at most %.0f", c.label,
               taken, taken / (double)matrix_bytes(&c.a.view), most);
    }
    factor_free(&c);
}

static void expect_in_proportion(resla_dtype dtype, shape size, factor_job which)
{
    expect_workspace(dtype, size, 1, (factor_spec){.job = which},
                     4 * (double)(size.m * size.n) * (double)resla_dtype_size(dtype));
}

START_TEST(a_large_matrix_takes_a_few_times_itself)
{
    const shape others[] = {{50000, 10},   {100000, 100}, {40000, 232}, {1000000, 500},
                            {14336, 4096}, {20000, 2100}, {2100, 20000}};
    limit_context(1 << 20, 1);
    for (int64_t n = 2048; n < 17000; n += n / 3)
        for (int which = 0; which < FACTOR_JOBS; which++)
            expect_in_proportion(dtype_of(_i), (shape){n, n}, (factor_job)which);
    for (int i = 0; i < COUNT(others); i++) {
        expect_in_proportion(dtype_of(_i), others[i], JOB_QR);
        expect_in_proportion(dtype_of(_i), others[i], JOB_R);
    }
}
END_TEST

START_TEST(any_batch_takes_a_gibibyte_at_most)
{
    const int64_t sides[] = {3, 32, 128, 700};
    limit_context(1 << 20, 1);
    for (int i = 0; i < COUNT(sides); i++) {
        for (int which = 0; which < FACTOR_JOBS; which++)
            expect_workspace(dtype_of(_i), (shape){sides[i], sides[i]}, 1000000,
                             (factor_spec){.job = (factor_job)which}, 1 << 30);
        expect_workspace(dtype_of(_i), (shape){20 * sides[i], sides[i] / 3}, 1000000,
                         (factor_spec){.job = JOB_QR}, 1 << 30);
    }
}
END_TEST

START_TEST(fused_factorisations_take_none)
{
    const int64_t sides[] = {1, 3, 9, 32};
    for (int i = 0; i < COUNT(sides); i++)
        for (int which = 0; which < FACTOR_JOBS; which++)
            if (which != JOB_POWER)
                expect_workspace(dtype_of(_i), (shape){sides[i], sides[i]}, i % 2 ? 1000000 : 1,
                                 (factor_spec){(factor_job)which, .expected = "fused"}, 0);
}
END_TEST

void add_factor_plan_tests(Suite *suite)
{
    add_test(suite, one_plan_serves_any_memory, FACTOR_ROUTES);
    add_test(suite, same_bits_in_any_workspace, FACTOR_ROUTES * SCALED(DTYPES, 1));
    add_test(suite, the_cache_tells_jobs_apart, 2);
    add_test(suite, a_large_matrix_takes_a_few_times_itself, DTYPES);
    add_test(suite, any_batch_takes_a_gibibyte_at_most, DTYPES);
    if (on_gpu())
        add_test(suite, fused_factorisations_take_none, DTYPES);
}
