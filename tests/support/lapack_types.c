#include "tests/support/lapack_types.h"

#include "tests/support/generate.h"
#include "tests/support/random.h"

#include <math.h>

const char *lapack_type_name(lapack_type type)
{
    static const char *const names[TYPE_COUNT] = {"zero",
                                                  "identity",
                                                  "diagonal even",
                                                  "diagonal geometric",
                                                  "diagonal one large",
                                                  "dense even",
                                                  "dense geometric",
                                                  "dense one large",
                                                  "uniform",
                                                  "bidiagonal"};
    return names[type];
}

const char *lapack_scale_name(lapack_scale scale)
{
    static const char *const names[SCALE_COUNT] = {"unscaled", "near overflow", "near underflow"};
    return names[scale];
}

double lapack_scale_factor(resla_dtype dtype, lapack_scale scale)
{
    const double ulp = type_eps(dtype);
    return (const double[SCALE_COUNT]){1, type_max(dtype) * ulp, type_min(dtype) / ulp}[scale];
}

static double _Complex band_entry(resla_dtype dtype, lapack_type type, int64_t i, int64_t k,
                                  random_stream *stream)
{
    if (type == TYPE_IDENTITY)
        return 1;
    const double ulp = type_eps(dtype);
    const double size = type == TYPE_BIDIAGONAL
                            ? pow(ulp, 2 * random_uniform(stream))
                            : spaced_value((spacing)(type - TYPE_DIAGONAL_EVEN), ulp, i, k);
    return size * random_phase(stream, type_is_complex(dtype));
}

static void generate_banded(const resla_matrix *a, lapack_type type, uint64_t seed)
{
    const int64_t k = smaller(a->rows, a->cols);
    random_stream stream = {.state = seed};
    matrix_fill(a, 0);
    for (int64_t b = 0; b < a->batch; b++) {
        const resla_matrix one = matrix_at(a, b);
        const resla_matrix tall = a->rows < a->cols ? matrix_transposed(&one) : one;
        for (int64_t i = 0; i < k; i++) {
            matrix_set(&tall, i, i, band_entry(a->dtype, type, i, k, &stream));
            if (type == TYPE_BIDIAGONAL && i + 1 < k)
                matrix_set(&tall, i, i + 1, band_entry(a->dtype, type, i, k, &stream));
        }
    }
}

void generate_lapack_type(const resla_matrix *a, lapack_type type, lapack_scale scale, uint64_t seed)
{
    const double ulp = type_eps(a->dtype);
    if (type == TYPE_ZERO)
        matrix_fill(a, 0);
    else if (type == TYPE_UNIFORM)
        generate_uniform(a, seed);
    else if (type >= TYPE_DENSE_EVEN && type <= TYPE_DENSE_ONE_LARGE)
        generate_spaced(a, (spacing)(type - TYPE_DENSE_EVEN), ulp, seed);
    else
        generate_banded(a, type, seed);
    if (scale != SCALE_ONE && type != TYPE_BIDIAGONAL)
        matrix_assign(a, a, lapack_scale_factor(a->dtype, scale));
}
