/* The error measures themselves: planted faults must show at their true size, or no other suite means much.
 */
#include "tests/harness/harness.h"
#include "tests/suites/suites.h"
#include "tests/support/generate.h"
#include "tests/support/measure.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { K = 8, PLANTED = 10000 };

/* gesdd's factors of a matrix with K values near `scale`, and longer than a tile of the measures. */
typedef struct solved {
    resla_matrix a, u, s, vh;
} solved;

static solved solve(resla_dtype dtype, bool wide, double scale)
{
    solved x = {.a = matrix_new(dtype, wide ? K : 600, wide ? 600 : K, 1)};
    generate_spaced(&x.a, SPACING_EVEN, 0.99, 1);
    matrix_assign(&x.a, &x.a, scale);
    ck_assert(reference_svd(&x.a, &x.u, &x.s, &x.vh));
    return x;
}

static void solved_free(solved *x)
{
    matrix_free(&x->a);
    matrix_free(&x->u);
    matrix_free(&x->s);
    matrix_free(&x->vh);
}

/* Each measure that depends on S must read `wanted`. */
static void expect_readings(const solved *x, double wanted)
{
    const resla_matrix two = matrix_block(&x->s, 0, 0, 2, 1);
    double *reference = reference_values(&x->a);
    const double readings[] = {
        measure_residual(&x->a, &x->u, &x->s, &x->vh).eps, measure_residual(&x->a, &x->u, &two, &x->vh).eps,
        measure_residual(&x->a, &x->u, &x->s, NULL).eps,   measure_residual(&x->a, NULL, &x->s, &x->vh).eps,
        measure_values(&x->s, reference, K).eps,           measure_svd(&x->a, &x->u, &x->s, &x->vh)};
    for (int i = 0; i < COUNT(readings); i++)
        EXPECT(isnan(wanted) ? isnan(readings[i]) : fabs(readings[i] - wanted) <= 30 + wanted / 100,
               "%s: measure %d reads %g, not %g", type_name(x->a.dtype), i, readings[i], wanted);
    free(reference);
}

START_TEST(the_screen_lets_no_fault_through)
{
    solved x = solve(dtype_of(_i), _i / DTYPES % 2, 1);
    const resla_matrix *spoilt = (const resla_matrix *[]){&x.u, &x.s, &x.vh}[_i / DTYPES / 2];
    EXPECT(screen_svd(&x.a, &x.u, &x.s, &x.vh) <= contract_bound(K), "gesdd's factors were held back");
    matrix_set(spoilt, 5, 0, matrix_get(spoilt, 5, 0) + PLANTED * type_eps(x.a.dtype));
    const double screened = screen_svd(&x.a, &x.u, &x.s, &x.vh),
                 measured = measure_svd(&x.a, &x.u, &x.s, &x.vh);
    EXPECT(measured > contract_bound(K) && screened >= measured, "the screen reads %g, of %g", screened,
           measured);
    solved_free(&x);
}
END_TEST

START_TEST(wrong_value)
{
    const resla_dtype dtype = dtype_of(_i);
    const double scales[] = {1, type_max(dtype) / 2, type_min(dtype) / type_eps(dtype)};
    solved x = solve(dtype, _i / DTYPES % 2, scales[_i / DTYPES / 2]);
    expect_readings(&x, 0);
    matrix_set(&x.s, 0, 0, matrix_get(&x.s, 0, 0) * (1 + PLANTED * type_eps(dtype)));
    expect_readings(&x, PLANTED / sqrt(K));
    matrix_set(&x.s, 0, 0, NAN);
    expect_readings(&x, NAN);
    solved_free(&x);
}
END_TEST

START_TEST(wrong_vector)
{
    solved x = solve(dtype_of(_i), false, 1);
    const resla_matrix last = matrix_block(&x.u, 0, K - 1, x.u.rows, 1);
    for (int planted = 0; planted <= PLANTED; planted += PLANTED) {
        matrix_assign(&last, &last, 1 + planted * type_eps(x.u.dtype) / 2);
        const svd_error error = measure_orthogonality(&x.u);
        const double probed = measure_orthogonality_by_probes(&x.u);
        EXPECT(fabs(error.eps - planted) < 30 && fabs(probed - planted) < 30 + planted / 2.0 &&
                   fabs(error.ratio * (double)x.u.rows - planted) < 100,
               "%s: %d eps read as %g, ratio %g, by probes %g", type_name(x.u.dtype), planted, error.eps,
               error.ratio, probed);
    }
    matrix_set(&x.u, 5, 3, NAN);
    ck_assert(isnan(measure_orthogonality(&x.u).eps) && isnan(measure_orthogonality_by_probes(&x.u)));
    solved_free(&x);
}
END_TEST

/* With values this far below the smallest normal number, their spacing is so many eps of each. */
enum { DEPTH = 4096 };

static solved solve_denormal(int i)
{
    return solve(dtype_of(i), i / DTYPES, type_min(dtype_of(i)) / DEPTH);
}

/* The residuals that use both factors, and with `one_sided` the others too. */
static void expect_residuals(const solved *x, bool one_sided, double least, double most)
{
    const resla_matrix two = matrix_block(&x->s, 0, 0, 2, 1);
    const double readings[] = {
        measure_residual(&x->a, &x->u, &x->s, &x->vh).eps, measure_residual(&x->a, &x->u, &two, &x->vh).eps,
        measure_projection(&x->a, &x->u, &x->s, &x->vh), measure_residual(&x->a, &x->u, &x->s, NULL).eps,
        measure_residual(&x->a, NULL, &x->s, &x->vh).eps};
    for (int i = 0; i < COUNT(readings) - (one_sided ? 0 : 2); i++)
        EXPECT(readings[i] >= least && readings[i] <= most, "%s: measure %d reads %g, not %g to %g",
               type_name(x->a.dtype), i, readings[i], least, most);
}

START_TEST(wrong_denormal_value)
{
    solved x = solve_denormal(_i);
    const double quantum = type_min(x.a.dtype) * type_eps(x.a.dtype), each = DEPTH / sqrt(K);
    const double right = creal(matrix_get(&x.s, 0, 0));
    expect_residuals(&x, true, 0, 30);
    for (int quanta = -3; quanta <= 3; quanta += 6) {
        matrix_set(&x.s, 0, 0, right + quanta * quantum);
        expect_residuals(&x, true, 2 * each - 30, 3 * each + 30);
    }
    solved_free(&x);
}
END_TEST

/* A rotation leaves U orthonormal, so only a residual can show it. */
START_TEST(wrong_vectors_of_denormal_values)
{
    enum { TURN = 400 };
    solved x = solve_denormal(_i);
    const double angle = TURN * type_eps(x.a.dtype), wanted = TURN * sqrt(2.0 / K);
    for (int64_t i = 0; i < x.u.rows; i++) {
        const double complex first = matrix_get(&x.u, i, 0), second = matrix_get(&x.u, i, 1);
        matrix_set(&x.u, i, 0, first + angle * second);
        matrix_set(&x.u, i, 1, second - angle * first);
    }
    expect_residuals(&x, false, wanted - 30, wanted + 30);
    ck_assert_double_gt(measure_svd(&x.a, &x.u, &x.s, &x.vh), contract_bound(K));
    solved_free(&x);
}
END_TEST

START_TEST(long_sums_are_accurate)
{
    resla_matrix q = matrix_new(RESLA_F64, 1000000, 1, 1);
    matrix_fill(&q, 0.001);
    ck_assert_double_le(measure_orthogonality(&q).eps, 4);
    matrix_free(&q);
}
END_TEST

START_TEST(order_and_signs)
{
    const double rising[] = {1, 1 + 0x1p-52}, negative[] = {1, -0x1p-100};
    const resla_matrix rising_s = resla_colmajor(rising, RESLA_F64, 2, 1, 1);
    const resla_matrix negative_s = resla_colmajor(negative, RESLA_F64, 2, 1, 1);
    ck_assert(isinf(measure_values(&rising_s, rising, 2).eps));
    ck_assert(isinf(measure_values(&negative_s, negative, 2).eps));

    /* Two rows that keep the rule, then three that break it. */
    const double complex rows[][2] = {
        {0.9995, -1}, {-0.998, 1}, {-0.9995, 1}, {0.998, -1}, {1 + 1e-9 * I, 0}};
    for (int i = 0; i < COUNT(rows); i++) {
        const resla_matrix vh = resla_rowmajor(rows[i], RESLA_C128, 1, 2, 1);
        ck_assert_int_eq(first_wrong_sign(&vh), i < 2 ? -1 : 0);
    }
}
END_TEST

START_TEST(graded_matrices_have_their_spectrum)
{
    resla_matrix a = matrix_new(dtype_of(_i), 30, 3, 1);
    generate_graded(&a, 1);
    double *values = reference_values(&a);
    for (int i = 0; i < 3; i++)
        ck_assert_double_eq_tol(values[i], pow(type_is_single(a.dtype) ? 1e-3 : 1e-5, i),
                                8 * type_eps(a.dtype));
    free(values);
    matrix_free(&a);
}
END_TEST

void add_measure_tests(Suite *suite)
{
    add_test(suite, the_screen_lets_no_fault_through, 6 * DTYPES);
    add_test(suite, wrong_value, DTYPES * 2 * 3);
    add_test(suite, wrong_vector, DTYPES);
    add_test(suite, wrong_denormal_value, DTYPES * 2);
    add_test(suite, wrong_vectors_of_denormal_values, DTYPES * 2);
    add_test(suite, long_sums_are_accurate, 1);
    add_test(suite, order_and_signs, 1);
    add_test(suite, graded_matrices_have_their_spectrum, DTYPES);
    add_factor_measure_tests(suite);
}
