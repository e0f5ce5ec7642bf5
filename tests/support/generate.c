#include "tests/support/generate.h"

#include "tests/support/dense.h"
#include "tests/support/random.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void fill_from(const resla_matrix *a, double (*draw)(random_stream *), uint64_t seed)
{
    random_stream stream = {.state = seed};
    resla_matrix column = dense_new(a->dtype, a->rows, 1);
    const size_t count = matrix_bytes(&column) / sizeof(double);
    double *reals = column.data;
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b);
        for (int64_t j = 0; j < a->cols; j++) {
            for (size_t i = 0; i < count; i++)
                reals[i] = draw(&stream);
            const resla_matrix target = matrix_block(&one, 0, j, a->rows, 1);
            matrix_assign(&target, &column, 1);
        }
    }
    matrix_free(&column);
}

void generate_normal(const resla_matrix *a, uint64_t seed)
{
    fill_from(a, random_normal, seed);
}

void generate_uniform(const resla_matrix *a, uint64_t seed)
{
    fill_from(a, random_uniform, seed);
}

void generate_ramp(const resla_matrix *a)
{
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b);
        for (int64_t c = 0; c < a->cols; c++)
            for (int64_t r = 0; r < a->rows; r++)
                matrix_set(&one, r, c, (float)(c + r * r) * sqrtf((float)(c + r)));
    }
}

void generate_spectrum(const resla_matrix *a, const double *values, uint64_t seed)
{
    const int64_t k = smaller(a->rows, a->cols);
    random_stream seeds = {.state = seed};
    resla_matrix u = dense_new(a->dtype, a->rows, k), v = dense_new(a->dtype, a->cols, k);
    resla_matrix right = dense_new(a->dtype, k, a->cols), product = dense_new(a->dtype, a->rows, a->cols);
    for (int64_t b = 0; b < a->batch && k > 0; b++) {
        generate_normal(&u, random_bits(&seeds));
        generate_normal(&v, random_bits(&seeds));
        dense_orthonormalise(&u);
        dense_orthonormalise(&v);
        for (int64_t j = 0; j < a->cols; j++)
            for (int64_t i = 0; i < k; i++)
                matrix_set(&right, i, j, values[i] * conj(matrix_get(&v, j, i)));
        dense_multiply(1, &u, &right, 0, &product);
        const resla_matrix one = matrix_at(a, b);
        matrix_assign(&one, &product, 1);
    }
    matrix_free(&u);
    matrix_free(&v);
    matrix_free(&right);
    matrix_free(&product);
}

double spaced_value(spacing how, double last, int64_t i, int64_t k)
{
    if (i == 0)
        return 1;
    const double share = (double)i / (double)(k - 1);
    if (how == SPACING_EVEN)
        return (1 - share) + share * last;
    return how == SPACING_GEOMETRIC ? pow(last, share) : last;
}

void generate_spaced(const resla_matrix *a, spacing how, double last, uint64_t seed)
{
    const int64_t k = smaller(a->rows, a->cols);
    double *values = must_alloc(k, sizeof *values);
    for (int64_t i = 0; i < k; i++)
        values[i] = spaced_value(how, last, i, k);
    generate_spectrum(a, values, seed);
    free(values);
}

void generate_graded(const resla_matrix *a, uint64_t seed)
{
    generate_spaced(a, SPACING_GEOMETRIC, type_is_single(a->dtype) ? 1e-6 : 1e-10, seed);
}
