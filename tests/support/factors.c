#include "tests/support/factors.h"

#include "tests/support/dense.h"
#include "tests/support/generate.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* Probes measure a factor with more columns, or more entries, than these. */
enum { MAX_COLUMNS_IN_FULL = 1024, MAX_ENTRIES_IN_FULL = 1 << 24 };

/* Rows and columns that are mirrored at once, so that both stay in the cache. */
enum { TILE = 64 };

void make_hermitian(const resla_matrix *a)
{
    const int64_t n = a->rows;
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b);
        for (int64_t row = 0; row < n; row += TILE)
            for (int64_t j = 0; j < smaller(row + TILE, n); j++)
                for (int64_t i = larger(row, j); i < smaller(row + TILE, n); i++) {
                    const double complex entry = matrix_get(&one, i, j);
                    matrix_set(&one, j, i, i == j ? creal(entry) : conj(entry));
                }
    }
}

bool is_hermitian(const resla_matrix *a)
{
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i <= j; i++)
            if (matrix_get(a, i, j) != conj(matrix_get(a, j, i)))
                return false;
    return true;
}

void generate_hermitian(const resla_matrix *a, uint64_t seed)
{
    generate_normal(a, seed);
    make_hermitian(a);
}

void generate_hermitian_spectrum(const resla_matrix *a, const double *values, uint64_t seed)
{
    const int64_t n = a->rows;
    random_stream seeds = {.state = seed};
    resla_matrix v = dense_new(a->dtype, n, n), right = dense_new(a->dtype, n, n),
                 product = dense_new(a->dtype, n, n);
    for (int64_t b = 0; b < a->batch && n > 0; b++) {
        generate_normal(&v, random_bits(&seeds));
        dense_orthonormalise(&v);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++)
                matrix_set(&right, i, j, values[i] * conj(matrix_get(&v, j, i)));
        dense_multiply(1, &v, &right, 0, &product);
        const resla_matrix one = matrix_at(a, b);
        matrix_assign(&one, &product, 1);
    }
    make_hermitian(a);
    matrix_free(&v);
    matrix_free(&right);
    matrix_free(&product);
}

static double value(const resla_matrix *w, int64_t i)
{
    return creal(matrix_get(w, i, 0));
}

/* The spacing of denormal numbers, times `scale`. */
static double quantum(resla_dtype dtype, double scale)
{
    return scale * type_min(dtype) * type_eps(dtype);
}

/* Takes from an error the share that is `excused`, in eps. */
static svd_error less(svd_error error, double excused)
{
    if (error.eps <= excused)
        return (svd_error){0, 0};
    const double share = isfinite(error.eps) ? 1 - excused / error.eps : 1;
    return (svd_error){share * error.eps, share * error.ratio};
}

/* How far rounding so many reals to denormals can move a product, in eps of |A|_F. */
static double denormal_allowance(const resla_matrix *a, int64_t reals)
{
    const double norm = measure_norm(a);
    return norm > 0 ? sqrt((double)reals) / 2 * (type_min(a->dtype) / norm) : 0;
}

svd_error measure_eigh_residual(const resla_matrix *a, const resla_matrix *w, const resla_matrix *v)
{
    const double scale = dense_unit_scale(a);
    resla_matrix whole = dense_new(a->dtype, a->rows, a->cols), error = dense_inner(a, scale, v);
    matrix_assign(&whole, a, scale);
    for (int64_t j = 0; j < v->cols; j++) {
        const double scaled = scale * value(w, j);
        for (int64_t i = 0; i < v->rows; i++)
            matrix_set(&error, i, j, matrix_get(&error, i, j) - scaled * matrix_get(v, i, j));
    }
    const svd_error found = measure_relative(&error, &whole, a->dtype);
    matrix_free(&whole);
    matrix_free(&error);
    return less(found, denormal_allowance(a, w->rows));
}

svd_error measure_eigenvalues(const resla_matrix *w, const double *reference, int64_t n, int64_t first)
{
    const double norm = n ? fmax(-reference[0], reference[n - 1]) : 0;
    double largest = 0, squares = 0;
    for (int64_t i = 0; i < w->rows; i++) {
        if (i > 0 && value(w, i) < value(w, i - 1))
            return (svd_error){INFINITY, INFINITY};
        /* Two correct roundings to a denormal may differ by the smallest one. */
        const double off = fabs(value(w, i) - reference[first + i]);
        largest = worse(largest, norm > 0 ? off - quantum(w->dtype, 1) : off);
    }
    if (largest == 0)
        return (svd_error){0, 0};
    for (int64_t i = 0; i < n; i++)
        squares += pow(reference[i] / norm, 2);
    const double error = largest / norm / type_eps(w->dtype);
    return (svd_error){error / sqrt(squares), error / (double)n};
}

/* Q R is an SVD's product with these for values. */
static resla_matrix new_ones(const resla_matrix *a)
{
    const resla_matrix ones = matrix_new(resla_real_dtype(a->dtype), smaller(a->rows, a->cols), 1, 1);
    matrix_fill(&ones, 1);
    return ones;
}

static double triangle_allowance(const resla_matrix *a)
{
    return denormal_allowance(a, (type_is_complex(a->dtype) ? 2 : 1) * smaller(a->rows, a->cols) * a->cols);
}

svd_error measure_qr_residual(const resla_matrix *a, const resla_matrix *q, const resla_matrix *r)
{
    resla_matrix ones = new_ones(a);
    svd_error found = measure_residual(a, q, &ones, r);
    matrix_free(&ones);
    if (a->rows > 0) /* LAPACK divides this ratio by m */
        found.ratio *= (double)a->cols / (double)a->rows;
    return less(found, triangle_allowance(a));
}

/* A new dense (scale x)h (scale x). */
static resla_matrix new_gram(const resla_matrix *x, double scale)
{
    resla_matrix scaled = dense_new(x->dtype, x->rows, x->cols);
    matrix_assign(&scaled, x, scale);
    const resla_matrix gram = dense_inner(&scaled, 1, &scaled);
    matrix_free(&scaled);
    return gram;
}

svd_error measure_triangle(const resla_matrix *a, const resla_matrix *r)
{
    const double scale = dense_unit_scale(a);
    const resla_matrix top = matrix_block(r, 0, 0, smaller(a->rows, a->cols), a->cols);
    resla_matrix wanted = new_gram(a, scale), found = new_gram(&top, scale);
    double trace = 0, squares = 0;
    for (int64_t j = 0; j < a->cols; j++) {
        trace += creal(matrix_get(&wanted, j, j));
        for (int64_t i = 0; i < a->cols; i++) {
            const double complex off = matrix_get(&found, i, j) - matrix_get(&wanted, i, j);
            squares += creal(off) * creal(off) + cimag(off) * cimag(off);
        }
    }
    matrix_free(&wanted);
    matrix_free(&found);
    const double error = squares == 0 ? 0 : sqrt(squares) / (2 * trace * type_eps(a->dtype));
    return less((svd_error){error, 0}, triangle_allowance(a));
}

int64_t first_wrong_column(const resla_matrix *r)
{
    for (int64_t j = 0; j < r->cols; j++)
        for (int64_t i = j; i < r->rows; i++) {
            const double complex entry = matrix_get(r, i, j);
            if (!(cimag(entry) == 0 && (i == j ? creal(entry) >= 0 : creal(entry) == 0)))
                return j;
        }
    return -1;
}

bool needs_probes(const resla_matrix *q)
{
    return q->cols > MAX_COLUMNS_IN_FULL || q->rows * q->cols > MAX_ENTRIES_IN_FULL;
}

static double basis_error(const resla_matrix *q)
{
    return needs_probes(q) ? measure_orthogonality_by_probes(q) : measure_orthogonality(q).eps;
}

static double screen_eigh(const resla_matrix *a, const resla_matrix *w, const resla_matrix *v)
{
    resla_matrix conjugate = matrix_new(v->dtype, v->rows, v->cols, 1);
    for (int64_t j = 0; j < v->cols; j++)
        for (int64_t i = 0; i < v->rows; i++)
            matrix_set(&conjugate, i, j, conj(matrix_get(v, i, j)));
    const resla_matrix vh = matrix_transposed(&conjugate);
    const double error = screen_reconstruction(a, v, w, &vh);
    matrix_free(&conjugate);
    return error;
}

static double values_error(const resla_matrix *a, const resla_matrix *w)
{
    double *reference = reference_eigenvalues(a);
    const double error = measure_eigenvalues(w, reference, a->rows, 0).eps;
    free(reference);
    return error;
}

double measure_eigh(const resla_matrix *a, const resla_matrix *w, const resla_matrix *v)
{
    double error = 0;
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b), values = matrix_at(w, b), vectors = matrix_at(v ? v : w, b);
        if (!v)
            error = worse(error, values_error(&one, &values));
        else if (needs_probes(v) && v->cols == a->cols)
            error = worse(error, screen_eigh(&one, &values, &vectors));
        else
            error = worse(error, measure_eigh_residual(&one, &values, &vectors).eps);
        error = worse(error, v ? basis_error(&vectors) : 0);
    }
    return error;
}

static double screen_qr(const resla_matrix *a, const resla_matrix *q, const resla_matrix *r)
{
    resla_matrix ones = new_ones(a);
    const resla_matrix left = matrix_block(q, 0, 0, a->rows, ones.rows),
                       right = matrix_block(r, 0, 0, ones.rows, a->cols);
    const double error = screen_reconstruction(a, &left, &ones, &right);
    matrix_free(&ones);
    return error;
}

double measure_qr(const resla_matrix *a, const resla_matrix *q, const resla_matrix *r)
{
    double error = 0;
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b), left = matrix_at(q ? q : r, b), right = matrix_at(r, b);
        if (!q)
            error = worse(error, measure_triangle(&one, &right).eps);
        else if (needs_probes(q))
            error = worse(error, screen_qr(&one, &left, &right));
        else
            error = worse(error, measure_qr_residual(&one, &left, &right).eps);
        error = worse(error, q ? basis_error(&left) : 0);
    }
    return error;
}
