/* Every kernel of eigh, its powers and QR, on shapes small enough for compute-sanitizer. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/launches.h"
#include "tests/suites/suites.h"

#include <math.h>

typedef struct kernel_case {
    shape size;
    int64_t batch;
    factor_spec spec;
    launches wanted;
} kernel_case;

static resla_status compute(const void *c)
{
    return factor_compute(c);
}

static void solve_case(resla_dtype dtype, const kernel_case *chosen)
{
    problem p = route_problem(&(factor_route){dtype, chosen->size, chosen->spec}, chosen->batch);
    factor_call c = factor_new(&p, chosen->spec);
    REQUIRE_OK(factor_plan(&c));
    factor_verify_outcome(&c, factor_compute(&c));
    expect_launches(compute, &c, c.label, chosen->wanted);
    factor_free(&c);
    problem_free(&p);
}

/* Odd strides and partial jobs ride along. */
static const kernel_case in_every_type[] = {
    {{2, 2}, 5, .spec = {JOB_EIGH, .expected = "fused"}},
    {{3, 3}, 133, .spec = {JOB_EIGH, .expected = "fused", .upper = true}, {.always = "fused_jacobi_kernel"}},
    {{4, 4}, 5, .spec = {JOB_LARGEST, .expected = "fused", .input = REVERSED}},
    {{7, 7}, 11, .spec = {JOB_EIGH, .expected = "fused", .output = ROW_MAJOR}},
    {{13, 13}, 5, .spec = {JOB_EIGH_VALUES, .expected = "fused"}},
    {{15, 15}, 3, .spec = {JOB_SMALLEST, .expected = "fused", .upper = true}},
    {{19, 19}, 2, .spec = {JOB_EIGH, .expected = "fused"}, {.always = "fused_ql_kernel"}},
    {{11, 11}, 2, .spec = {JOB_EIGH_VALUES, .method = "tridiagonal", .input = ROW_MAJOR}},
    {{35, 35},
     1,
     .spec = {JOB_EIGH, .method = "tridiagonal", .upper = true},
     {.always = "sytrd_kernel[^;]* plain 1;"}},
    {{5, 5}, 4, .spec = {JOB_POWER, .expected = "fused", .power = {.exponent = -0.5}}},
    {{3, 2}, 133, .spec = {JOB_QR_FULL, .expected = "fused"}, {.always = "small_qr_kernel"}},
    {{2, 5}, 53, .spec = {JOB_QR, .expected = "fused"}, {.always = "fused_qr_kernel[^;]*, 2, false>"}},
    {{7, 5}, 5, .spec = {JOB_QR_FULL, .expected = "fused", .input = REVERSED}},
    {{6, 13}, 5, .spec = {JOB_QR, .expected = "fused", .output = ROW_MAJOR}},
    {{29, 11}, 3, .spec = {JOB_R, .expected = "fused"}},
    {{70, 5}, 2, .spec = {.job = JOB_QR}, {.always = "fused_qr_kernel[^;]*, 8, true>"}},
    {{300, 3}, 2, .spec = {.job = JOB_QR}},
    {{41, 9}, 2, .spec = {JOB_QR_FULL, .method = "cholesky"}},
    {{23, 10}, 2, .spec = {JOB_QR_FULL, .method = "householder", .output = PADDED_ROWS}},
    {{9, 21}, 2, .spec = {JOB_R, .method = "householder"}},
};

START_TEST(small_factorisations)
{
    solve_case(dtype_of(_i), &in_every_type[_i / DTYPES]);
}
END_TEST

/* Under the small profile, and on cards with little shared memory, the larger of these need several blocks or
 * global memory. */
static const struct {
    resla_dtype dtype;
    kernel_case chosen;
} in_one_type[] = {
    {RESLA_F32, {{35, 35}, 1, .spec = {JOB_EIGH, .method = "fused"}}},
    {RESLA_F32, {{70, 70}, 1, .spec = {JOB_LARGEST, .method = "tridiagonal"}}},
    {RESLA_F32,
     {{130, 130},
      1,
      .spec = {JOB_EIGH_VALUES, .expected = "tridiagonal"},
      {.on_hopper = "sytrd_kernel[^;]* cluster 15"}}},
    {RESLA_C128, {{123, 123}, 1, .spec = {JOB_EIGH, .expected = "tridiagonal"}}},
    {RESLA_C128,
     {{290, 290},
      1,
      .spec = {JOB_EIGH_VALUES, .expected = "tridiagonal"},
      {.under_small = "sytrd_kernel[^;]* (grid|cluster) 3"}}},
    {RESLA_F64, {{34, 34}, 2, .spec = {JOB_POWER, .method = "tridiagonal", .power = {.exponent = 0.5}}}},
    {RESLA_F32, {{45, 39}, 1, .spec = {.job = JOB_QR}}},
    {RESLA_F32, {{1001, 5}, 1, .spec = {.job = JOB_QR}}},
    {RESLA_F32, {{1100, 7}, 2, .spec = {JOB_QR, .method = "cholesky"}}},
    {RESLA_F32, {{70, 67}, 1, .spec = {JOB_QR, .method = "householder"}}},
    {RESLA_C64, {{66, 71}, 1, .spec = {JOB_QR, .method = "householder"}}},
    {RESLA_F64,
     {{1500, 20}, 1, .spec = {JOB_QR, .method = "householder"}, {.on_hopper = "geqr2_kernel[^;]* cluster"}}},
    {RESLA_C128,
     {{5003, 13}, 1, .spec = {JOB_R, .method = "householder"}, {.under_small = "geqr2_kernel[^;]* grid"}}},
};

START_TEST(factorisations_in_stages)
{
    solve_case(in_one_type[_i].dtype, &in_one_type[_i].chosen);
}
END_TEST

START_TEST(failed_factorisations)
{
    const factor_route route = route_of(_i + 2 * FACTOR_ROUTES);
    problem p = route_problem(&route, 2);
    matrix_set(&p.a, 2, 2, NAN);
    factor_call c = factor_new(&p, route.spec);
    factor_expect(&c, RESLA_ERROR_NOT_FINITE);
    factor_verify_failed(&c, 0, RESLA_ERROR_NOT_FINITE);
    factor_verify_matrix(&c, 1);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

void add_factor_kernel_tests(Suite *suite)
{
    add_test(suite, small_factorisations, DTYPES * COUNT(in_every_type));
    add_test(suite, factorisations_in_stages, COUNT(in_one_type));
    add_test(suite, failed_factorisations, FACTOR_ROUTES);
}
