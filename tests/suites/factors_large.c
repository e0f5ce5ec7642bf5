/* eigh and QR at sizes that take seconds and gigabytes. This suite runs only when it is asked for by name. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/repeated.h"
#include "tests/harness/structured.h"
#include "tests/suites/suites.h"
#include "tests/support/factors.h"

static const struct {
    factor_route route;
    const family *kind;
} large_cases[] = {
    {{RESLA_F32, {1201, 1201}, {JOB_EIGH, .expected = "tridiagonal"}}, &normal_family},
    {{RESLA_F64, {1301, 1103}, {JOB_QR, .expected = "householder"}}, &ridge_family},
    {{RESLA_F32, {1000000, 8}, {JOB_QR, .expected = "cholesky"}}, &normal_family},
    /* Only for the GPU. */
    {{RESLA_F32, {8192, 8192}, {JOB_EIGH, .expected = "tridiagonal"}}, &normal_family},
    {{RESLA_F32, {4099, 4099}, {JOB_EIGH, .expected = "tridiagonal", .upper = true}}, &ridge_family},
    {{RESLA_F64, {4096, 4096}, {JOB_EIGH, .expected = "tridiagonal"}}, &normal_family},
    {{RESLA_C64, {3001, 3001}, {JOB_EIGH, .expected = "tridiagonal", .input = ROW_MAJOR}}, &normal_family},
    {{RESLA_C128, {2100, 2100}, {JOB_EIGH, .expected = "tridiagonal"}}, &normal_family},
    {{RESLA_F32, {2048, 2048}, {JOB_EIGH_VALUES, .expected = "tridiagonal"}}, &normal_family},
    {{RESLA_F32, {2048, 2048}, {JOB_LARGEST, .expected = "tridiagonal", .count = 50}}, &normal_family},
    {{RESLA_F32, {4096, 4096}, {JOB_QR, .expected = "householder"}}, &normal_family},
    {{RESLA_F64, {4096, 4096}, {JOB_QR, .expected = "householder"}}, &ridge_family},
    {{RESLA_C128, {2100, 1700}, {JOB_QR_FULL, .expected = "householder"}}, &normal_family},
    {{RESLA_C64, {1100, 5000}, {JOB_QR, .expected = "householder"}}, &ridge_family},
    {{RESLA_F32, {20000, 5100}, {JOB_QR, .expected = "householder"}}, &ones_family},
    {{RESLA_F64, {1000000, 8}, {JOB_QR, .method = "householder"}}, &tenths_family},
    {{RESLA_F64, {1000000, 8}, {JOB_QR, .expected = "cholesky"}}, &tenths_family},
    {{RESLA_F32, {1000000, 500}, {JOB_QR, .expected = "cholesky"}}, &normal_family},
};
enum { HOST_CASES = 3 };

START_TEST(large_factorisations)
{
    problem p = route_problem_of(&large_cases[_i].route, 1, only(large_cases[_i].kind));
    factor_solve(&p, large_cases[_i].route.spec);
    problem_free(&p);
}
END_TEST

static const factor_route structured_routes[] = {
    {RESLA_F32, {3100, 3100}, {JOB_EIGH, .expected = "tridiagonal"}},
    {RESLA_F64, {2111, 2111}, {JOB_EIGH, .expected = "tridiagonal"}},
    {RESLA_F32, {20000, 2100}, {JOB_QR, .expected = "cholesky"}},
    {RESLA_F64, {20011, 1100}, {JOB_QR, .expected = "cholesky"}},
    {RESLA_F32, {20000, 1100}, {JOB_QR, .method = "householder"}},
    {RESLA_F64, {3100, 3100}, {JOB_QR, .expected = "householder"}},
    {RESLA_F32, {1100, 20000}, {JOB_QR, .expected = "householder"}},
};

START_TEST(large_structured_factorisations)
{
    const factor_route *route = &structured_routes[_i / STRUCTURED_FAMILIES];
    problem p = route_problem_of(route, 1, only(&structured_families().members[_i % STRUCTURED_FAMILIES]));
    factor_solve(&p, route->spec);
    problem_free(&p);
}
END_TEST

/* A grid has at most 65535 blocks along its later dimensions. */
static const struct {
    factor_route route;
    int64_t batch;
} long_batches[] = {
    {{RESLA_F32, {3, 3}, {JOB_EIGH, .expected = "fused"}}, 1000000},
    {{RESLA_F32, {3, 3}, {JOB_QR, .expected = "fused"}}, 1000000},
    /* Only for the GPU. */
    {{RESLA_F32, {6, 6}, {JOB_EIGH, .method = "tridiagonal"}}, 70001},
    {{RESLA_C64, {7, 5}, {JOB_QR, .method = "householder"}}, 70001},
    {{RESLA_F64, {9, 4}, {JOB_QR, .method = "cholesky"}}, 70001},
};
enum { HOST_BATCHES = 2 };

START_TEST(every_matrix_of_a_long_batch)
{
    const factor_route *route = &long_batches[_i].route;
    problem p = route_problem_of(route, long_batches[_i].batch, only(&normal_family));
    factor_call c = factor_new(&p, route->spec);
    REQUIRE_OK(factor_plan(&c));
    factor_verify_outcome(&c, factor_execute(&c, NULL, 0));
    const double error = is_qr(route->spec.job) ? measure_qr(&p.a, &c.basis.mirror, &c.result.mirror)
                                                : measure_eigh(&p.a, &c.result.mirror, &c.basis.mirror);
    EXPECT(error <= contract_bound(route->size.n), "%s: the worst matrix is off by %.4g eps", c.label, error);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_long_batch_of_powers)
{
    const factor_spec spec = {JOB_POWER, _i ? "tridiagonal" : NULL, .power = {.exponent = -0.5}};
    problem p = as_hermitian(problem_repeated(RESLA_F32, (shape){5, 5}, families_for(JOB_POWER), 6000));
    factor_solve(&p, spec);
    problem_free(&p);
}
END_TEST

/* A matrix for each thread, and one for each warp. */
static const factor_route huge_batches[] = {
    {RESLA_F32, {3, 3}, {JOB_EIGH, .expected = "fused", .without_info = true}},
    {RESLA_F32, {16, 16}, {JOB_EIGH, .expected = "fused", .without_info = true}},
    {RESLA_F32, {3, 3}, {JOB_QR, .expected = "fused", .without_info = true}},
    {RESLA_F32, {24, 16}, {JOB_QR, .expected = "fused", .without_info = true}},
};

/* The batch repeats a few matrices. Their number is odd, so an offset that wraps meets another one. */
START_TEST(a_batch_of_more_than_2_to_the_31_elements)
{
    enum { PERIOD = 5 };
    const factor_route *route = &huge_batches[_i];
    problem p = route_problem(route, PERIOD);
    factor_call last = factor_new(&p, route->spec), all = last;
    const int64_t batch = batch_beyond_int(route->size, PERIOD);
    resla_matrix *views[] = {&all.a.view, &all.basis.view, &all.result.view};
    for (int i = 0; i < COUNT(views); i++)
        *views[i] = resident_batch(views[i], batch);
    fill_with_copies(&all.a.view, &last.a);
    REQUIRE_OK(factor_plan(&all));
    const resla_status status = factor_execute(&all, NULL, 0);
    copy_last(&last.basis, &all.basis.view);
    copy_last(&last.result, &all.result.view);
    factor_verify_outcome(&last, status);
    factor_unplan(&all);
    for (int i = 0; i < COUNT(views); i++)
        REQUIRE_OK(resla_free(context, views[i]->data));
    factor_free(&last);
    problem_free(&p);
}
END_TEST

void add_large_factor_tests(Suite *suite)
{
    add_test(suite, large_factorisations, on_gpu() ? COUNT(large_cases) : HOST_CASES);
    add_test(suite, every_matrix_of_a_long_batch, on_gpu() ? COUNT(long_batches) : HOST_BATCHES);
    add_test(suite, a_long_batch_of_powers, on_gpu() ? 2 : 1);
    if (!on_gpu())
        return;
    add_test(suite, large_structured_factorisations, STRUCTURED_FAMILIES * COUNT(structured_routes));
    add_test(suite, a_batch_of_more_than_2_to_the_31_elements, COUNT(huge_batches));
}
