/* The measures of eigh, its powers and QR: planted faults must show at their true size. */
#include "tests/harness/harness.h"
#include "tests/suites/suites.h"
#include "tests/support/factors.h"
#include "tests/support/generate.h"
#include "tests/support/power.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { N = 4, PLANTED = 10000 };

/* Each iteration has a type, and a scale of one, or near either end of the range. */
static double scale_of(int i)
{
    return pow(type_is_single(dtype_of(i)) ? 0x1p100 : 0x1p900, (const double[]){0, 1, -1}[i / DTYPES]);
}

static void expect_reading(const char *what, double found, double wanted)
{
    EXPECT(isnan(wanted) ? isnan(found) : fabs(found - wanted) <= 30 + wanted / 100, "%s reads %g, not %g",
           what, found, wanted);
}

/* The faults: none, PLANTED eps of |A|_F, and NaN. */
static const double faults[] = {0, PLANTED, NAN};

START_TEST(a_wrong_eigenvalue)
{
    const double values[N] = {-4, -1, 2, 2}, norm = 5 * scale_of(_i);
    resla_matrix a = matrix_new(dtype_of(_i), N, N, 1), w, v;
    generate_hermitian_spectrum(&a, values, 1);
    matrix_assign(&a, &a, scale_of(_i));
    ck_assert(is_hermitian(&a) && reference_eigh(&a, &w, &v));
    for (int i = 0; i < COUNT(faults); i++) {
        matrix_set(&w, 1, 0, -scale_of(_i) + faults[i] * type_eps(a.dtype) * norm);
        expect_reading("the residual", measure_eigh(&a, &w, &v), faults[i]);
        expect_reading("the values' error", measure_eigh(&a, &w, NULL), faults[i]);
    }
    matrix_set(&w, 1, 0, 3 * scale_of(_i));
    EXPECT(measure_eigh(&a, &w, NULL) == INFINITY, "values out of order pass");
    matrix_free(&a);
    matrix_free(&w);
    matrix_free(&v);
}
END_TEST

/* A has orthogonal columns of one length, so |A|_F is twice that. */
START_TEST(a_wrong_triangle)
{
    resla_matrix a = matrix_new(dtype_of(_i), 600, N, 1), q, r;
    generate_spaced(&a, SPACING_EVEN, 1, 1);
    matrix_assign(&a, &a, scale_of(_i));
    ck_assert(reference_qr(&a, &q, &r));
    for (int i = 0; i < COUNT(faults); i++) {
        matrix_set(&r, 1, 2, faults[i] * type_eps(a.dtype) * 2 * scale_of(_i));
        expect_reading("the residual", measure_qr(&a, &q, &r), faults[i]);
        expect_reading("RhR", measure_qr(&a, NULL, &r), faults[i] * sqrt(2) / 4);
    }
    matrix_fill(&r, 0);
    EXPECT(first_wrong_column(&r) == -1, "a zero R is held back");
    matrix_set(&r, 3, 3, -1);
    EXPECT(first_wrong_column(&r) == 3, "a negative diagonal passes");
    matrix_set(&r, 3, 2, type_min(a.dtype));
    EXPECT(first_wrong_column(&r) == 2, "an entry below the diagonal passes");
    matrix_free(&a);
    matrix_free(&q);
    matrix_free(&r);
}
END_TEST

/* A projector P of rank 1 times s has P / sqrt(s) for its inverse root, whose sensitivity is 2 / sqrt(s). */
START_TEST(a_wrong_power)
{
    const double root = sqrt(scale_of(_i));
    resla_matrix a = matrix_new(dtype_of(_i), N, N, 1), out = matrix_new(a.dtype, N, N, 1);
    eigh_options options;
    eigh_options_init(&options);
    matrix_fill(&a, scale_of(_i) / N);
    matrix_fill(&out, 1 / root / N);
    for (int i = 0; i < COUNT(faults); i++) {
        matrix_set(&out, 1, 2, (1.0 / N + 2 * faults[i] * type_eps(a.dtype)) / root);
        const power_error found = measure_power(&a, &out, -0.5, &options);
        expect_reading("the power's error", found.eps, faults[i]);
        EXPECT(found.rank == 1, "the rank is %lld", (long long)found.rank);
    }
    matrix_free(&a);
    matrix_free(&out);
}
END_TEST

/* The identity is each factor of itself. The fault is in one entry of a column that no probe picks. */
START_TEST(probes_let_no_fault_through)
{
    enum { SIDE = 1025 };
    resla_matrix a = matrix_new(dtype_of(_i), SIDE, SIDE, 1), basis = matrix_new(a.dtype, SIDE, SIDE, 1),
                 ones = matrix_new(resla_real_dtype(a.dtype), SIDE, 1, 1);
    matrix_fill(&ones, 1);
    for (int i = 0; i < SIDE; i++) {
        matrix_set(&a, i, i, 1);
        matrix_set(&basis, i, i, 1);
    }
    ck_assert(needs_probes(&basis));
    expect_reading("exact factors", worse(measure_eigh(&a, &ones, &basis), measure_qr(&a, &basis, &basis)),
                   0);
    matrix_set(&a, 777, 777, 1 + PLANTED * type_eps(a.dtype) * sqrt(SIDE));
    const double of_eigh = measure_eigh(&a, &ones, &basis), of_qr = measure_qr(&a, &basis, &basis);
    EXPECT(of_eigh >= PLANTED && of_qr >= PLANTED, "the probes read %g and %g", of_eigh, of_qr);
    matrix_free(&a);
    matrix_free(&basis);
    matrix_free(&ones);
}
END_TEST

void add_factor_measure_tests(Suite *suite)
{
    add_test(suite, a_wrong_eigenvalue, 3 * DTYPES);
    add_test(suite, a_wrong_triangle, 3 * DTYPES);
    add_test(suite, a_wrong_power, 3 * DTYPES);
    add_test(suite, probes_let_no_fault_through, SCALED(1, 0));
}
