/* Fits with a ridge, against Householder QR of A stacked on sqrt(ridge) I, in double. */
#include "tests/harness/limits.h"
#include "tests/harness/operand.h"
#include "tests/harness/problem.h"
#include "tests/harness/trace.h"
#include "tests/suites/suites.h"
#include "tests/support/dense.h"
#include "tests/support/generate.h"
#include "tests/support/measure.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <math.h>

enum { SIDES = 2, BATCH = 2 };

typedef enum design { REGULAR, DEFICIENT, MIXED_UNITS, DESIGNS } design;

typedef struct fit {
    operand a, b, x, residuals, inverse;
    svd_options options;
} fit;

static operand taken(resla_dtype dtype, int64_t rows, int64_t cols, int layout, bool resident)
{
    return operand_new(resla_colmajor(NULL, dtype, rows, cols, BATCH), (arrangement)(layout % REVERSED),
                       resident, OUTPUT_FILL);
}

static fit fit_new(resla_dtype dtype, shape size, design kind, int layout, bool resident)
{
    fit f = {taken(dtype, size.m, size.n, layout, resident),
             taken(dtype, size.m, SIDES, layout + 1, resident),
             taken(dtype, size.n, SIDES, layout + 2, resident),
             taken(resla_real_dtype(dtype), 1, SIDES, layout, resident),
             taken(dtype, size.n, size.m, layout + 3, resident),
             method_options(NULL)};
    const resla_matrix first = matrix_block(&f.a.mirror, 0, 0, size.m, 1),
                       second = matrix_block(&f.a.mirror, 0, 1, size.m, 1);
    generate_normal(&f.a.mirror, 1);
    generate_normal(&f.b.mirror, 2);
    /* Double precision gives digits to spare only to floats. */
    if (kind != REGULAR)
        matrix_assign(&second, kind == DEFICIENT ? &first : &second,
                      kind == MIXED_UNITS && type_is_single(dtype) ? 1e7 : 2);
    f.options.ridge = 0.3 * (double)size.m;
    operand_upload(&f.a);
    operand_upload(&f.b);
    return f;
}

static void fit_free(fit *f)
{
    operand *all[] = {&f->a, &f->b, &f->x, &f->residuals, &f->inverse};
    for (int i = 0; i < COUNT(all); i++)
        operand_free(all[i]);
}

/* R^-1 times the rows of Q^H that belong to A. */
static resla_matrix reference_inverse(const resla_matrix *a, double ridge)
{
    resla_matrix stack = dense_new(a->dtype, a->rows + a->cols, a->cols), q, r,
                 x = dense_new(a->dtype, a->cols, a->rows);
    (void)dense_load(&stack, a, 1);
    for (int64_t j = 0; j < a->cols; j++)
        matrix_set(&stack, a->rows + j, j, sqrt(ridge));
    ck_assert(reference_qr(&stack, &q, &r));
    for (int64_t j = 0; j < x.cols; j++)
        for (int64_t i = x.rows - 1; i >= 0; i--) {
            double complex sum = conj(matrix_get(&q, j, i));
            for (int64_t l = i + 1; l < x.rows; l++)
                sum -= matrix_get(&r, i, l) * matrix_get(&x, l, j);
            matrix_set(&x, i, j, sum / matrix_get(&r, i, i));
        }
    matrix_free(&stack);
    matrix_free(&q);
    matrix_free(&r);
    return x;
}

static double bound_for(const resla_matrix *a)
{
    return contract_bound(smaller(a->rows, a->cols)) * type_eps(a->dtype);
}

/* Each row is weighed by the length of its column of the stack. */
static void expect_near(const resla_matrix *found, const resla_matrix *wanted, const resla_matrix *a,
                        double ridge)
{
    double error = 0, size = 0;
    for (int64_t i = 0; i < found->rows; i++) {
        double weight = ridge;
        for (int64_t l = 0; l < a->rows; l++)
            weight += pow(cabs(matrix_get(a, l, i)), 2);
        for (int64_t j = 0; j < found->cols; j++) {
            error += weight * pow(cabs(matrix_get(found, i, j) - matrix_get(wanted, i, j)), 2);
            size += weight * pow(cabs(matrix_get(wanted, i, j)), 2);
        }
    }
    EXPECT(sqrt(error / size) <= bound_for(a), "%s, %d x %d: the error is %g", type_name(a->dtype),
           (int)a->rows, (int)a->cols, sqrt(error / size));
}

static void verify_solution(const fit *f, int64_t matrix, const resla_matrix *inverse)
{
    const resla_matrix a = matrix_at(&f->a.mirror, matrix), b = matrix_at(&f->b.mirror, matrix),
                       found = matrix_at(&f->x.mirror, matrix),
                       residuals = matrix_at(&f->residuals.mirror, matrix);
    resla_matrix wide = dense_new(a.dtype, a.rows, a.cols), rest = dense_new(a.dtype, a.rows, SIDES),
                 x = dense_new(a.dtype, a.cols, SIDES);
    matrix_assign(&wide, &a, 1);
    matrix_assign(&rest, &b, 1);
    dense_multiply(1, inverse, &rest, 0, &x);
    dense_multiply(-1, &wide, &x, 1, &rest);
    expect_near(&found, &x, &a, f->options.ridge);
    for (int64_t j = 0; j < SIDES; j++) {
        long double square = 0;
        for (int64_t i = 0; i < a.rows; i++)
            square += pow(cabs(matrix_get(&rest, i, j)), 2);
        EXPECT(cabs(matrix_get(&residuals, 0, j) / (double)square - 1) <= bound_for(&a),
               "a residual is %g, not %g", creal(matrix_get(&residuals, 0, j)), (double)square);
    }
    matrix_free(&wide);
    matrix_free(&rest);
    matrix_free(&x);
}

static void verify(const fit *f)
{
    REQUIRE_OK(resla_synchronize(context));
    operand_download(&f->x);
    operand_download(&f->residuals);
    operand_download(&f->inverse);
    for (int64_t matrix = 0; matrix < BATCH; matrix++) {
        const resla_matrix a = matrix_at(&f->a.mirror, matrix), found = matrix_at(&f->inverse.mirror, matrix);
        resla_matrix inverse = reference_inverse(&a, f->options.ridge);
        expect_near(&found, &inverse, &a, f->options.ridge);
        verify_solution(f, matrix, &inverse);
        matrix_free(&inverse);
    }
}

static void solve(const fit *f)
{
    REQUIRE_OK(svd_lstsq(context, &f->a.view, &f->b.view, &f->x.view, &f->residuals.view, NULL, NULL, NULL,
                         &f->options));
    REQUIRE_OK(svd_pinv(context, &f->a.view, &f->inverse.view, NULL, NULL, &f->options));
}

/* The cache has a plan for the same operands without a ridge. */
START_TEST(a_ridge_is_honoured_at_any_shape_and_rank)
{
    static const shape sizes[] = {{12, 5}, {5, 12}, {3, 3}, {2100, 4}, {SCALED(150, 30), SCALED(70, 20)}};
    fit f = fit_new(dtype_of(_i), sizes[_i % COUNT(sizes)], (design)(_i % DESIGNS), _i, _i % 7 != 0),
        plain = f;
    plain.options.ridge = 0;
    solve(&plain);
    solve(&f);
    verify(&f);
    fit_free(&f);
}
END_TEST

START_TEST(hermitian_matrices_take_a_ridge)
{
    const int64_t n = _i < DTYPES ? 17 : 5;
    fit f = fit_new(dtype_of(_i), (shape){n, n}, REGULAR, _i, true);
    for (int64_t e = 0; e < BATCH * n * n; e++) {
        const resla_matrix a = matrix_at(&f.a.mirror, e / (n * n));
        const int64_t i = e % n, j = e / n % n;
        if (i <= j)
            matrix_set(&a, i, j, i == j ? creal(matrix_get(&a, i, i)) : conj(matrix_get(&a, j, i)));
    }
    operand_upload(&f.a);
    solve(&f);
    operand_clear(&f.inverse);
    REQUIRE_OK(svd_pinv_hermitian(context, &f.a.view, &f.inverse.view, NULL, NULL, &f.options));
    verify(&f);
    fit_free(&f);
}
END_TEST

START_TEST(cutoffs_and_values_are_those_of_a_itself)
{
    const float entries[3][2] = {{4, 0}, {0, 1}, {0, 0}}, side[3] = {1, 1, 1};
    float solution[2] = {0}, values[2] = {0}, residual = 0, ratio = 0;
    const resla_matrix a = resla_rowmajor(entries, RESLA_F32, 3, 2, 1),
                       b = resla_rowmajor(side, RESLA_F32, 3, 1, 1),
                       x = resla_rowmajor(solution, RESLA_F32, 2, 1, 1),
                       s = resla_rowmajor(values, RESLA_F32, 2, 1, 1),
                       residuals = resla_rowmajor(&residual, RESLA_F32, 1, 1, 1),
                       condition = resla_rowmajor(&ratio, RESLA_F32, 1, 1, 1);
    svd_options options = method_options(NULL);
    svd_info info;
    options.ridge = 16;
    options.absolute_cutoff = 2;
    REQUIRE_OK(svd_lstsq(context, &a, &b, &x, &residuals, &s, &condition, &info, &options));
    EXPECT(solution[0] == 0.125F && solution[1] == 0 && residual == 2.25F, "x is (%g, %g), and misses by %g",
           solution[0], solution[1], residual);
    EXPECT(values[0] == 4 && values[1] == 1 && ratio == 4 && info.rank == 1, "s is (%g, %g)", values[0],
           values[1]);

    expect_refused(svd_compute(context, &a, NULL, &s, NULL, NULL, &options), "options.ridge is 16");
    expect_refused(svd_filter(context, &b, &b, 0, 1, 0, NULL, &options), "options.ridge is 16");
    for (const double *bad = (const double[]){-1, NAN, INFINITY, 0}; *bad != 0; bad++) {
        options.ridge = *bad;
        expect_refused(svd_lstsq(context, &a, &b, &x, NULL, NULL, NULL, NULL, &options), "options.ridge");
    }
}
END_TEST

START_TEST(long_matrices_that_do_not_fit_take_a_ridge)
{
    const shape size = _i < 6 ? (shape){SCALED(12003, 2003), 6} : (shape){4, 1203};
    fit f = fit_new(dtype_of(_i), size, _i < 6 ? (design)(_i % DESIGNS) : REGULAR, _i, false);
    svd_plan *plan = NULL;
    limit_context((size_t)(size.m * size.n) * resla_dtype_size(f.a.view.dtype) * 2, 1);
    REQUIRE_OK(
        svd_plan_create_lstsq(context, &plan, &f.a.view, &f.b.view, &f.x.view, NULL, NULL, NULL, &f.options));
    EXPECT_TEXT(svd_plan_describe(plan), size.m > size.n ? "blocks of rows" : "the host does the rest");
    solve(&f);
    verify(&f);
    fit_free(&f);
}
END_TEST

void add_ridge_tests(Suite *suite)
{
    add_test(suite, a_ridge_is_honoured_at_any_shape_and_rank, SCALED(60, 12));
    add_test(suite, hermitian_matrices_take_a_ridge, DTYPES + 1);
    add_test(suite, cutoffs_and_values_are_those_of_a_itself, 1);
    if (on_gpu())
        add_test(suite, long_matrices_that_do_not_fit_take_a_ridge, SCALED(7, 3));
}

START_TEST(a_ridge_is_silent)
{
    fit f = fit_new(dtype_of(_i), (shape){SCALED(200, 20), SCALED(100, 9)}, REGULAR, _i, true);
    solve(&f);
    REQUIRE_OK(resla_trace_begin(context));
    solve(&f);
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), "a ridge", seen);
    verify(&f);
    fit_free(&f);
}
END_TEST

void add_ridge_silence_tests(Suite *suite)
{
    add_test(suite, a_ridge_is_silent, 2);
}
