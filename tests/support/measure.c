#include "tests/support/measure.h"

#include "tests/support/dense.h"
#include "tests/support/generate.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { TILE = 512, PROBES = 16, MAX_VECTORS_IN_FULL = 4096 };

double contract_bound(int64_t k)
{
    return 50 + 20 * sqrt((double)k);
}

double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

/* No error is no error, also for a zero matrix. */
static double relative(double error, double size)
{
    return error == 0 ? 0 : error / size;
}

/* Entries are scaled to be near one, so squaring them is safe, and much faster than cabs. */
static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* The Frobenius norm and 1-norm of a matrix that arrives in tiles. */
typedef struct norms {
    double squares, *column_sums;
    int64_t cols;
} norms;

static norms norms_start(int64_t cols)
{
    return (norms){0, must_alloc(cols, sizeof(double)), cols};
}

static void norms_add(norms *to, const resla_matrix *dense, int64_t first_col)
{
    const bool is_complex = type_is_complex(dense->dtype);
    for (int64_t j = 0; j < dense->cols; j++) {
        double squares = 0, sum = 0;
        for (int64_t i = j * dense->col_stride, end = i + dense->rows; i < end; i++) {
            const double size = is_complex ? sqrt(squared(((const double complex *)dense->data)[i]))
                                           : fabs(((const double *)dense->data)[i]);
            squares += size * size;
            sum += size;
        }
        to->squares += squares;
        to->column_sums[first_col + j] += sum;
    }
}

/* Returns the 1-norm. */
static double norms_finish(norms *of)
{
    double largest = 0;
    for (int64_t j = 0; j < of->cols; j++)
        largest = worse(largest, of->column_sums[j]);
    free(of->column_sums);
    return largest;
}

static double frobenius(const resla_matrix *a, double scale)
{
    double squares = 0;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            squares += squared(scale * matrix_get(a, i, j));
    return sqrt(squares);
}

static double value(const resla_matrix *s, int64_t i)
{
    return creal(matrix_get(s, i, 0));
}

/* The spacing of denormal numbers, times `scale`. */
static double quantum(resla_dtype dtype, double scale)
{
    return scale * type_min(dtype) * type_eps(dtype);
}

/* The scaled value that column j of Q implies: the length of its image Ah q, or that image's part along
 * conj(p). */
static double implied_value(const resla_matrix *a, const resla_matrix *q, const resla_matrix *p, int64_t j,
                            double scale)
{
    const resla_matrix column = matrix_block(q, 0, j, q->rows, 1);
    resla_matrix image = dense_inner(a, scale, &column);
    double implied = p ? 0 : frobenius(&image, 1);
    for (int64_t i = 0; p && i < image.rows; i++)
        implied += creal(matrix_get(&image, i, 0) * matrix_get(p, i, j));
    matrix_free(&image);
    return implied;
}

/* S times `scale`, to be freed. A denormal has too few bits to be within eps of anything, so it stands for
 * all the reals that round to it, and the one nearest to what the vectors imply is taken. P may be NULL. */
static double *scaled_values(const resla_matrix *a, const resla_matrix *q, const resla_matrix *s,
                             const resla_matrix *p, double scale)
{
    const double half = quantum(s->dtype, scale) / 2, eps = type_eps(s->dtype);
    double *values = must_alloc(s->rows, sizeof *values);
    for (int64_t j = 0; j < s->rows; j++) {
        values[j] = scale * value(s, j);
        /* The zeros of an ordinary matrix would cost a product each, and move no reading. */
        const bool matters = half > eps * eps * values[0];
        if (matters && value(s, j) >= 0 && value(s, j) < type_min(s->dtype)) {
            const double lowest = fmax(values[j] - half, 0), highest = values[j] + half;
            values[j] = fmin(fmax(implied_value(a, q, p, j, scale), lowest), highest);
        }
    }
    return values;
}

static svd_error reconstruction_error(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                                      const resla_matrix *vh, double scale)
{
    const int64_t m = a->rows, n = a->cols, k = s->rows;
    resla_matrix a_buffer = dense_new(a->dtype, smaller(m, TILE), smaller(n, TILE));
    resla_matrix u_buffer = dense_new(a->dtype, smaller(m, TILE), k), weighted = dense_new(a->dtype, k, n);
    const resla_matrix right_columns = matrix_transposed(vh);
    double *values = scaled_values(a, u, s, &right_columns, scale);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < k; i++)
            matrix_set(&weighted, i, j, values[i] * matrix_get(vh, i, j));
    free(values);
    norms input = norms_start(n), residual = norms_start(n);
    for (int64_t row = 0; row < m; row += TILE) {
        const resla_matrix u_rows = matrix_block(u, row, 0, smaller(TILE, m - row), k);
        const resla_matrix left = dense_load(&u_buffer, &u_rows, 1);
        for (int64_t col = 0; col < n; col += TILE) {
            const resla_matrix right = matrix_block(&weighted, 0, col, k, smaller(TILE, n - col));
            const resla_matrix a_tile = matrix_block(a, row, col, left.rows, right.cols);
            const resla_matrix tile = dense_load(&a_buffer, &a_tile, scale);
            norms_add(&input, &tile, col);
            dense_multiply(-1, &left, &right, 1, &tile);
            norms_add(&residual, &tile, col);
        }
    }
    matrix_free(&a_buffer);
    matrix_free(&u_buffer);
    matrix_free(&weighted);
    const double eps = type_eps(a->dtype);
    return (svd_error){relative(sqrt(residual.squares), sqrt(input.squares) * eps),
                       relative(norms_finish(&residual), norms_finish(&input) * (double)n * eps)};
}

/* |Ah Q - conj(P) S|_F / |A|_F. */
static double image_error(const resla_matrix *a, const resla_matrix *q, const resla_matrix *s,
                          const resla_matrix *p, double scale)
{
    resla_matrix images = dense_inner(a, scale, q);
    double squares = 0, *values = scaled_values(a, q, s, p, scale);
    for (int64_t j = 0; j < images.cols; j++)
        for (int64_t i = 0; i < images.rows; i++)
            squares += squared(matrix_get(&images, i, j) - values[j] * conj(matrix_get(p, i, j)));
    free(values);
    matrix_free(&images);
    return relative(sqrt(squares), frobenius(a, scale) * type_eps(a->dtype));
}

/* The images Ah Q are P S + E for some orthonormal P, so entry (i, j) of their Gram matrix differs from
 * S^2 by about |E| (s_i + s_j + |E|). This solves for |E|. */
static double one_sided_error(const resla_matrix *a, const resla_matrix *q, const resla_matrix *s,
                              double scale)
{
    resla_matrix images = dense_inner(a, scale, q), gram = dense_inner(&images, 1, &images);
    double error = 0, *values = scaled_values(a, q, s, NULL, scale);
    for (int64_t j = 0; j < gram.cols; j++)
        for (int64_t i = 0; i <= j; i++) {
            const double si = values[i], sj = values[j], mean = (si + sj) / 2;
            const double off = sqrt(squared(matrix_get(&gram, i, j) - (i == j ? si * si : 0)));
            error = worse(error, relative(off, mean + sqrt(mean * mean + off)));
        }
    free(values);
    matrix_free(&images);
    matrix_free(&gram);
    return relative(error, frobenius(a, scale) * type_eps(a->dtype));
}

svd_error measure_residual(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                           const resla_matrix *vh)
{
    const int64_t p = s->rows;
    if (p == 0 || (!u && !vh))
        return (svd_error){0, 0};
    const double scale = dense_unit_scale(a);
    if (!vh) {
        const resla_matrix left = matrix_block(u, 0, 0, a->rows, p);
        return (svd_error){one_sided_error(a, &left, s, scale), 0};
    }
    if (u && p == smaller(a->rows, a->cols))
        return reconstruction_error(a, u, s, vh, scale);
    /* The plain transposes give the conjugate of A V. */
    const resla_matrix rows = matrix_block(vh, 0, 0, p, a->cols);
    const resla_matrix at = matrix_transposed(a), right = matrix_transposed(&rows);
    return (svd_error){u ? image_error(&at, &right, s, u, scale) : one_sided_error(&at, &right, s, scale), 0};
}

double measure_reconstruction(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                              const resla_matrix *vh)
{
    return reconstruction_error(a, u, s, vh, dense_unit_scale(a)).eps;
}

double measure_projection(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                          const resla_matrix *vh)
{
    const resla_matrix right = matrix_transposed(vh);
    return image_error(a, u, s, &right, dense_unit_scale(a));
}

double measure_norm(const resla_matrix *a)
{
    const double scale = dense_unit_scale(a);
    return frobenius(a, scale) / scale;
}

svd_error measure_relative(const resla_matrix *error, const resla_matrix *whole, resla_dtype dtype)
{
    norms above = norms_start(error->cols), below = norms_start(whole->cols);
    norms_add(&above, error, 0);
    norms_add(&below, whole, 0);
    const double eps = type_eps(dtype);
    return (svd_error){relative(sqrt(above.squares), sqrt(below.squares) * eps),
                       relative(norms_finish(&above), norms_finish(&below) * (double)whole->rows * eps)};
}

double measure_overlap(const resla_matrix *x, const resla_matrix *y)
{
    resla_matrix products = dense_inner(x, 1, y);
    double largest = 0;
    for (int64_t j = 0; j < products.cols; j++)
        for (int64_t i = 0; i < products.rows; i++)
            largest = worse(largest, squared(matrix_get(&products, i, j)));
    matrix_free(&products);
    return sqrt(largest) / type_eps(x->dtype);
}

/* Replaces dense x by x - y, and returns its largest entry. A NULL y is the identity. */
static double subtract(const resla_matrix *x, const resla_matrix *y)
{
    double largest = 0;
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++) {
            const double complex difference = matrix_get(x, i, j) - (y ? matrix_get(y, i, j) : i == j);
            matrix_set(x, i, j, difference);
            largest = worse(largest, squared(difference));
        }
    return sqrt(largest);
}

svd_error measure_orthogonality(const resla_matrix *q)
{
    const double eps = type_eps(q->dtype);
    resla_matrix gram = dense_inner(q, 1, q);
    const double largest = subtract(&gram, NULL);
    norms defect = norms_start(q->cols);
    norms_add(&defect, &gram, 0);
    matrix_free(&gram);
    return (svd_error){largest / eps, relative(norms_finish(&defect), (double)q->rows * eps)};
}

/* Columns of the identity, the first and last among them, then random unit vectors. */
static resla_matrix new_probes(resla_dtype dtype, int64_t length)
{
    const resla_matrix probes = dense_new(dtype, length, PROBES);
    const int64_t picked = PROBES - 2;
    for (int64_t j = 0; j < picked; j++) {
        const double share = (double)j / (double)(picked - 1);
        matrix_set(&probes, llround(pow((double)length, share)) - 1, j, 1);
    }
    const resla_matrix mixed = matrix_block(&probes, 0, picked, length, PROBES - picked);
    generate_normal(&mixed, 1);
    matrix_assign(&mixed, &mixed, 1 / sqrt((double)length));
    return probes;
}

/* The largest entry of (QhQ - I) times the probes, which it frees. */
static double probe_orthogonality(const resla_matrix *q, resla_matrix probes)
{
    resla_matrix images = dense_new(q->dtype, q->rows, PROBES);
    resla_matrix buffer = dense_new(q->dtype, q->rows, PROBES);
    for (int64_t col = 0; col < q->cols; col += PROBES) {
        const resla_matrix columns = matrix_block(q, 0, col, q->rows, smaller(PROBES, q->cols - col));
        const resla_matrix left = dense_load(&buffer, &columns, 1);
        const resla_matrix right = matrix_block(&probes, col, 0, left.cols, PROBES);
        dense_multiply(1, &left, &right, 1, &images);
    }
    double largest = 0;
    for (int64_t col = 0; col < q->cols; col += TILE) {
        const resla_matrix columns = matrix_block(q, 0, col, q->rows, smaller(TILE, q->cols - col));
        const resla_matrix expected = matrix_block(&probes, col, 0, columns.cols, PROBES);
        resla_matrix found = dense_inner(&columns, 1, &images);
        largest = worse(largest, subtract(&found, &expected));
        matrix_free(&found);
    }
    matrix_free(&probes);
    matrix_free(&images);
    matrix_free(&buffer);
    return largest / type_eps(q->dtype);
}

double measure_orthogonality_by_probes(const resla_matrix *q)
{
    return q->cols ? probe_orthogonality(q, new_probes(q->dtype, q->cols)) : 0;
}

static resla_matrix normal_probes(resla_dtype dtype, int64_t length)
{
    const resla_matrix probes = dense_new(dtype, length, PROBES);
    generate_normal(&probes, 1);
    return probes;
}

double screen_reconstruction(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                             const resla_matrix *vh)
{
    resla_matrix probes = normal_probes(a->dtype, a->rows), images = dense_inner(a, 1, &probes),
                 inner = dense_inner(u, 1, &probes);
    for (int64_t i = 0; i < s->rows; i++) {
        const resla_matrix row = matrix_block(&inner, i, 0, 1, PROBES);
        matrix_assign(&row, &row, value(s, i));
    }
    resla_matrix rebuilt = dense_inner(vh, 1, &inner);
    (void)subtract(&rebuilt, &images);
    /* Twice the estimate, which then falls short with a chance below one in a thousand. */
    const double residual =
        relative(2 * frobenius(&rebuilt, 1) / sqrt(PROBES), frobenius(a, 1) * type_eps(a->dtype));
    matrix_free(&probes);
    matrix_free(&images);
    matrix_free(&inner);
    matrix_free(&rebuilt);
    return residual;
}

double screen_svd(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh)
{
    const resla_matrix v = matrix_transposed(vh);
    return worse(screen_reconstruction(a, u, s, vh),
                 worse(probe_orthogonality(u, normal_probes(a->dtype, u->cols)),
                       probe_orthogonality(&v, normal_probes(a->dtype, v.cols))));
}

static double basis_error(const resla_matrix *q)
{
    return q->cols > MAX_VECTORS_IN_FULL ? measure_orthogonality_by_probes(q) : measure_orthogonality(q).eps;
}

double measure_svd(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                   const resla_matrix *vh)
{
    double error = 0;
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b), values = matrix_at(s, b);
        const resla_matrix left = matrix_at(u ? u : s, b), right = matrix_at(vh ? vh : s, b);
        const resla_matrix right_columns = matrix_transposed(&right);
        error = worse(error, measure_residual(&one, u ? &left : NULL, &values, vh ? &right : NULL).eps);
        error = worse(error, u ? basis_error(&left) : 0);
        error = worse(error, vh ? basis_error(&right_columns) : 0);
    }
    return error;
}

svd_error measure_values(const resla_matrix *s, const double *reference, int64_t k)
{
    /* Two correct roundings to a denormal may differ by the smallest one. */
    const double eps = type_eps(s->dtype), slack = quantum(s->dtype, 1);
    double largest = 0, squares = 0;
    for (int64_t i = 0; i < s->rows; i++) {
        if (value(s, i) < 0 || (i > 0 && value(s, i) > value(s, i - 1)))
            return (svd_error){INFINITY, INFINITY};
        const double off = fabs(value(s, i) - reference[i]);
        largest = worse(largest, reference[0] > 0 ? off - slack : off);
    }
    if (largest == 0)
        return (svd_error){0, 0};
    for (int64_t i = 0; i < k && reference[i] > 0; i++)
        squares += squared(reference[i] / reference[0]);
    const double error = largest / reference[0] / eps;
    return (svd_error){error / sqrt(squares), error / (double)k};
}

/* An entry within rounding of the 0.1% line may count as on either side of it. */
static bool sign_is_right(const resla_matrix *vh, int64_t row)
{
    const double share = 0.999 * 0.999, slack = 16 * type_eps(vh->dtype);
    double largest = 0;
    for (int64_t j = 0; j < vh->cols; j++)
        largest = worse(largest, squared(matrix_get(vh, row, j)));
    for (int64_t j = 0; j < vh->cols; j++) {
        const double complex entry = matrix_get(vh, row, j);
        if (squared(entry) >= (share - slack) * largest && creal(entry) > 0 && cimag(entry) == 0)
            return true;
        if (squared(entry) >= (share + slack) * largest)
            break;
    }
    return false;
}

int64_t first_wrong_sign(const resla_matrix *vh)
{
    for (int64_t row = 0; row < vh->rows; row++)
        if (!sign_is_right(vh, row))
            return row;
    return -1;
}
