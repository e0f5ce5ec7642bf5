/* Matrices that eigh, its powers and QR cannot solve: their codes, their neighbours, and who is told when. */
#include "tests/harness/factor_routes.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>

/* Its last real number, so the imaginary part if there is one, of an entry and of the opposite entry. */
static void poison(const problem *p, int64_t b, int64_t i, int64_t j, double value)
{
    const resla_matrix one = matrix_at(&p->a, b);
    for (int side = 0; side <= p->is_hermitian; side++) {
        const resla_matrix entry = matrix_block(&one, side ? j : i, side ? i : j, 1, 1),
                           parts = resla_colmajor(entry.data, resla_real_dtype(one.dtype), 2, 1, 1);
        matrix_set(&parts, type_is_complex(one.dtype) && i != j, 0, value);
    }
}

START_TEST(not_finite)
{
    const int round = _i / FACTOR_ROUTES;
    factor_route route = route_of(_i);
    const int64_t m = route.size.m, n = route.size.n;
    problem p = route_problem(&route, 5);
    poison(&p, 1, 0, 0, INFINITY);
    poison(&p, 2, m - 1, n - 1, NAN);
    poison(&p, 3, m - 1, 0, round % 2 ? NAN : -INFINITY);
    route.spec.job = route_job(&route, round);
    route.spec.on_host = round == 3 ? HOST_S : 0;
    route.spec.output = round == 2 ? PADDED_ROWS : COLUMN_MAJOR;
    route.spec.without_info = _i % 7 == 6;
    factor_call c = factor_new(&p, route.spec);
    factor_expect(&c, RESLA_ERROR_NOT_FINITE);
    EXPECT(strstr(resla_last_error(context), "matrix 1"), "%s: \"%s\" does not name the first failure",
           c.label, resla_last_error(context));
    factor_verify_matrix(&c, 0);
    for (int64_t b = 1; b <= 3; b++)
        factor_verify_failed(&c, b, RESLA_ERROR_NOT_FINITE);
    factor_verify_matrix(&c, 4);
    factor_verify_memory(&c);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

/* Not even in the last bit. */
START_TEST(neighbours_make_no_difference)
{
    const factor_route route = route_of(_i + FACTOR_ROUTES);
    problem calm = route_problem(&route, 3), wild = route_problem(&route, 3);
    const resla_matrix last = matrix_at(&wild.a, 2);
    poison(&wild, 0, 1, 0, NAN);
    matrix_fill(&last, 0);
    factor_call calls[] = {factor_new(&calm, route.spec), factor_new(&wild, route.spec)};
    factor_expect(&calls[0], RESLA_OK);
    factor_expect(&calls[1], RESLA_ERROR_NOT_FINITE);
    const resla_matrix results[] = {matrix_at(&calls[0].result.mirror, 1),
                                    matrix_at(&calls[1].result.mirror, 1)},
                       bases[] = {matrix_at(&calls[0].basis.mirror, 1), matrix_at(&calls[1].basis.mirror, 1)};
    EXPECT(same_bits(&results[0], &results[1]) && same_bits(&bases[0], &bases[1]),
           "%s: matrix 1 depends on the others", calls[0].label);
    factor_free(&calls[0]);
    factor_free(&calls[1]);
    problem_free(&calm);
    problem_free(&wild);
}
END_TEST

/* What overflows is the largest value, R's first entry, or the square. */
START_TEST(overflow)
{
    factor_route route = route_of(_i);
    route.spec.power.exponent = 2;
    if (_i >= FACTOR_ROUTES)
        route.spec.job = route_job(&route, is_qr(route.spec.job) ? JOB_R - JOB_QR : JOB_EIGH_VALUES);
    problem p = route_problem(&route, 3);
    const resla_matrix middle = matrix_at(&p.a, 1);
    matrix_fill(&middle, 0.9 * type_max(route.dtype));
    factor_call c = factor_new(&p, route.spec);
    factor_expect(&c, RESLA_ERROR_OVERFLOW);
    const resla_matrix result = matrix_at(&c.result.mirror, 1);
    const double entry = creal(matrix_get(&result, is_qr(route.spec.job) ? 0 : result.rows - 1, 0));
    EXPECT(factor_info(&c, 1)->code == RESLA_ERROR_OVERFLOW &&
               (route.spec.job == JOB_POWER ? !isfinite(entry) : entry == INFINITY),
           "%s: code %d, and an entry of %g", c.label, factor_info(&c, 1)->code, entry);
    factor_verify_matrix(&c, 0);
    factor_verify_matrix(&c, 2);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

static const struct {
    factor_job which;
    const char *names[2];
} entry_points[] = {{JOB_EIGH, {"eigh_compute, matrix 2:", "eigh_plan_execute, matrix 2:"}},
                    {JOB_POWER, {"eigh_power, matrix 2:", "eigh_plan_execute_power, matrix 2:"}},
                    {JOB_QR, {"qr_compute, matrix 2:", "qr_plan_execute, matrix 2:"}}};

/* A later call that succeeds neither reports the failure nor erases it. */
START_TEST(a_deferred_failure_names_its_call)
{
    const factor_route route = {RESLA_F32, {5, 5}, {.job = entry_points[_i / 2].which}};
    problem bad = route_problem(&route, 3), good = route_problem(&route, 3);
    poison(&bad, 2, 4, 4, NAN);
    factor_call failing = factor_new(&bad, route.spec), later = factor_new(&good, route.spec);
    REQUIRE_OK(factor_plan(&failing));
    REQUIRE_OK(_i % 2 ? factor_execute(&failing, NULL, 0) : factor_compute(&failing));
    REQUIRE_OK(factor_compute(&later));
    EXPECT_STATUS(failing.label, resla_synchronize(context), RESLA_ERROR_NOT_FINITE);
    EXPECT_TEXT(resla_last_error(context), entry_points[_i / 2].names[_i % 2]);
    factor_verify_outcome(&later, RESLA_OK);
    factor_free(&failing);
    factor_free(&later);
    problem_free(&bad);
    problem_free(&good);
}
END_TEST

void add_factor_status_tests(Suite *suite)
{
    add_test(suite, not_finite, FACTOR_ROUTES * SCALED(DTYPES, 1));
    add_test(suite, neighbours_make_no_difference, SCALED(FACTOR_ROUTES, 2));
    add_test(suite, overflow, FACTOR_ROUTES * SCALED(2, 1));
    if (on_gpu())
        add_test(suite, a_deferred_failure_names_its_call, 2 * COUNT(entry_points));
}
