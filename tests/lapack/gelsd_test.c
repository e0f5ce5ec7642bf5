/* gelsd, beside the system's on the same input. */
#include "tests/lapack/lapack_tests.h"
#include "tests/support/measure.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct fit {
    operand a, b, s;
    resla_matrix rcond;
    lapack_call call;
} fit;

static fit fit_new(const resla_matrix *a, const resla_matrix *b, double rcond)
{
    const resla_dtype real = resla_real_dtype(a->dtype);
    fit f = {new_array(a->dtype, a->rows, a->cols, INPUT_FILL),
             new_array(a->dtype, larger(a->rows, a->cols), b->cols, INPUT_FILL),
             new_array(real, smaller(a->rows, a->cols), 1, OUTPUT_FILL), .rcond = matrix_new(real, 1, 1, 1)};
    const resla_matrix sides = matrix_block(&f.b.view, 0, 0, b->rows, b->cols);
    matrix_assign(&f.a.view, a, 1);
    matrix_assign(&sides, b, 1);
    matrix_fill(&f.rcond, rcond);
    f.call = (lapack_call){GELSD,
                           a->dtype,
                           .m = (int32_t)a->rows,
                           .n = (int32_t)a->cols,
                           .nrhs = (int32_t)b->cols,
                           .a = f.a.view.data,
                           .lda = (int32_t)f.a.view.col_stride,
                           .b = f.b.view.data,
                           .ldb = (int32_t)f.b.view.col_stride,
                           .s = f.s.view.data,
                           .rcond = f.rcond.data,
                           .rank = must_alloc(1, sizeof(int32_t))};
    *f.call.rank = -1;
    attach_workspace(&f.call);
    return f;
}

static void fit_free(fit *f)
{
    EXPECT(operand_gaps_are_untouched(&f->a) && operand_gaps_are_untouched(&f->b) &&
               operand_gaps_are_untouched(&f->s),
           "an array was written beyond its matrix");
    operand_free(&f->a);
    operand_free(&f->b);
    operand_free(&f->s);
    matrix_free(&f->rcond);
    free(f->call.rank);
    free_workspace(&f->call);
}

/* Of some rows of column j of x, less y if there is one. */
static double length_of(const resla_matrix *x, const resla_matrix *y, int64_t j, int64_t first, int64_t end)
{
    double length = 0;
    for (int64_t i = first; i < end; i++)
        length = hypot(length, cabs(matrix_get(x, i, j) - (y ? matrix_get(y, i, j) : 0)));
    return length;
}

/* LAPACK's own rows below x stay scaled if B is near overflow or underflow, and lack a part at a low rank. */
static double residual_length(const resla_matrix *a, const resla_matrix *b, const resla_matrix *x, int64_t j)
{
    double length = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        double complex left = matrix_get(b, i, j);
        for (int64_t l = 0; l < a->cols; l++)
            left -= matrix_get(a, i, l) * matrix_get(x, l, j);
        length = hypot(length, cabs(left));
    }
    return length;
}

/* The values that are kept must be well conditioned, and clear of the others. */
static void expect_lapacks_fit(const resla_matrix *a, const resla_matrix *b, double rcond)
{
    fit found = fit_new(a, b, rcond), wanted = fit_new(a, b, rcond);
    const int64_t m = a->rows, n = a->cols, k = smaller(m, n);
    char label[64];
    snprintf(label, sizeof label, "%s %d %dx%d", routine_name(GELSD, a->dtype), found.call.nrhs, found.call.m,
             found.call.n);
    ck_assert_int_eq(run_logged(&found.call, label, k > 100), 0);
    ck_assert_int_eq(run_system(&wanted.call), 0);
    const int32_t rank = *wanted.call.rank;
    EXPECT(*found.call.rank == rank, "%s: RANK = %d, not %d", label, *found.call.rank, rank);
    const double bound = contract_bound(k) * type_eps(a->dtype);
    EXPECT(length_of(&found.s.view, &wanted.s.view, 0, 0, k) <=
               bound * length_of(&wanted.s.view, NULL, 0, 0, k),
           "%s: S differs", label);
    const double condition =
        rank ? cabs(matrix_get(&wanted.s.view, 0, 0)) / cabs(matrix_get(&wanted.s.view, rank - 1, 0)) : 0;
    const resla_matrix *x = &found.b.view, *y = &wanted.b.view;
    for (int64_t j = 0; j < b->cols; j++) {
        EXPECT(length_of(x, y, j, 0, n) <= condition * bound * length_of(y, NULL, j, 0, n),
               "%s: solution %d differs", label, (int)j);
        if (m <= n || (backend_is_free() && (k <= 100 || !on_gpu())))
            continue;
        const double residual = length_of(x, NULL, j, n, m), truth = rank ? residual_length(a, b, y, j) : 0;
        EXPECT(fabs(residual - truth) <= bound * length_of(b, NULL, j, 0, m), "%s: residual %d is %g, not %g",
               label, (int)j, residual, truth);
    }
    fit_free(&found);
    fit_free(&wanted);
}

static problem normal_matrix(int type, int64_t m, int64_t n)
{
    return problem_of(dtype_of(type), (shape){m, n}, only(&normal_family));
}

static const shape sizes[] = {{1, 1}, {6, 1}, {1, 4}, {9, 9}, {30, 7}, {7, 30}, {260, 130}, {130, 200}};

START_TEST(gelsd_agrees_at_any_scale)
{
    const shape size = sizes[_i / DTYPES];
    const double far = type_max(dtype_of(_i)) / 1e6;
    const double scales[][2] = {{1, 1}, {far, far}, {1 / far, 1 / far}, {1, far}, {1, 1 / far},
                                {0, 1}, {1, 0}};
    for (int i = 0; i < COUNT(scales); i++) {
        problem a = normal_matrix(_i, size.m, size.n), b = normal_matrix(_i, size.m, 3);
        matrix_assign(&a.a, &a.a, scales[i][0]);
        matrix_assign(&b.a, &b.a, scales[i][1]);
        expect_lapacks_fit(&a.a, &b.a, -1);
        problem_free(&a);
        problem_free(&b);
    }
}
END_TEST

/* Scaled to like lengths, these columns would be of full rank. */
START_TEST(gelsd_takes_the_rank_from_unscaled_values)
{
    const shape size = _i / DTYPES ? (shape){260, 130} : (shape){24, 8};
    problem a = normal_matrix(_i, size.m, size.n), b = normal_matrix(_i, size.m, 2);
    const resla_matrix short_columns = matrix_block(&a.a, 0, 2, size.m, 3),
                       lost_column = matrix_block(&a.a, 0, 6, size.m, 1);
    matrix_assign(&short_columns, &short_columns, 1e-3);
    matrix_assign(&lost_column, &lost_column, 0);
    expect_lapacks_fit(&a.a, &b.a, 1e-2);
    expect_lapacks_fit(&a.a, &b.a, 1e-5);
    problem_free(&a);
    problem_free(&b);
}
END_TEST

START_TEST(gelsd_reads_rcond_as_lapack_does)
{
    const double eps = type_eps(dtype_of(_i));
    const struct {
        double rcond, cutoff;
    } cases[] = {{-1, eps / 2}, {0, eps / 2}, {1, eps / 2}, {2, eps / 2},
                 {0.5, 0.5},    {0.25, 0.25}, {0.1, 0.1},   {1e-30, 1e-30}};
    const double values[] = {1, 0.375, 0.125, 0.75 * eps, 0.375 * eps};
    resla_matrix a = matrix_new(dtype_of(_i), COUNT(values), COUNT(values), 1);
    problem b = normal_matrix(_i, a.rows, 1);
    for (int i = 0; i < COUNT(values); i++)
        matrix_set(&a, i, i, values[i]);
    for (int i = 0; i < COUNT(cases); i++) {
        fit f = fit_new(&a, &b.a, cases[i].rcond);
        ck_assert_int_eq(run_linked(&f.call), 0);
        int32_t above = 0;
        for (int j = 0; j < COUNT(values); j++)
            above += creal(matrix_get(&f.s.view, j, 0)) > cases[i].cutoff;
        EXPECT(*f.call.rank == above && above > 0, "RCOND = %g: RANK = %d, with %d values above it",
               cases[i].rcond, *f.call.rank, above);
        fit_free(&f);
    }
    matrix_free(&a);
    problem_free(&b);
}
END_TEST

START_TEST(gelsd_of_nothing_has_rank_zero)
{
    resla_matrix a = matrix_new(dtype_of(_i), _i / DTYPES ? 3 : 0, _i / DTYPES ? 0 : 3, 1),
                 b = matrix_new(a.dtype, a.rows, 2, 1);
    fit f = fit_new(&a, &b, -1);
    operand_clear(&f.b);
    EXPECT(run_linked(&f.call) == 0 && *f.call.rank == 0 && operand_is_untouched(&f.b), "RANK = %d",
           *f.call.rank);
    fit_free(&f);
    matrix_free(&a);
    matrix_free(&b);
}
END_TEST

START_TEST(gelsd_with_a_nan)
{
    const shape size = _i / DTYPES ? (shape){260, 130} : (shape){5, 3};
    problem a = normal_matrix(_i, size.m, size.n), b = normal_matrix(_i, size.m, 2);
    matrix_set(&b.a, 1, 0, NAN);
    fit f = fit_new(&a.a, &b.a, -1);
    ck_assert_int_eq(run_linked(&f.call), 0);
    EXPECT(isnan(length_of(&f.b.view, NULL, 0, 0, size.n)) &&
               isfinite(length_of(&f.b.view, NULL, 1, 0, size.m)),
           "a NaN in B is lost, or has spread");
    fit_free(&f);

    matrix_set(&b.a, 1, 0, 1);
    matrix_set(&a.a, 2, 1, NAN);
    f = fit_new(&a.a, &b.a, -1);
    ck_assert_int_eq(run_linked(&f.call), -4);
    EXPECT(matrix_is_all_nan(&f.b.view) && matrix_is_all_nan(&f.s.view) && *f.call.rank == 0 &&
               same_bits(&f.a.view, &a.a),
           "a NaN in A leaves what looks like a result");
    fit_free(&f);
    problem_free(&a);
    problem_free(&b);
}
END_TEST

void add_gelsd_tests(Suite *suite)
{
    add_test(suite, gelsd_agrees_at_any_scale, COUNT(sizes) * DTYPES);
    add_test(suite, gelsd_takes_the_rank_from_unscaled_values, 2 * DTYPES);
    add_test(suite, gelsd_reads_rcond_as_lapack_does, DTYPES);
    add_test(suite, gelsd_of_nothing_has_rank_zero, 2 * DTYPES);
    add_test(suite, gelsd_with_a_nan, 2 * DTYPES);
}
