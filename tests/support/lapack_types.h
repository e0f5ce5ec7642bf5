/* The matrix types of LAPACK's own SVD tests (Anderson et al., LAPACK Working Note 41). */
#ifndef RESLA_TESTS_SUPPORT_LAPACK_TYPES_H
#define RESLA_TESTS_SUPPORT_LAPACK_TYPES_H

#include "tests/support/matrix.h"

/* Values run from 1 to ulp. */
typedef enum lapack_type {
    TYPE_ZERO,
    TYPE_IDENTITY,
    TYPE_DIAGONAL_EVEN,
    TYPE_DIAGONAL_GEOMETRIC,
    TYPE_DIAGONAL_ONE_LARGE,
    TYPE_DENSE_EVEN,
    TYPE_DENSE_GEOMETRIC,
    TYPE_DENSE_ONE_LARGE,
    TYPE_UNIFORM,
    TYPE_BIDIAGONAL, /* log-uniform in [ulp^2, ulp^-2]; too wide a range to be scaled */
    TYPE_COUNT
} lapack_type;

typedef enum lapack_scale { SCALE_ONE, SCALE_NEAR_OVERFLOW, SCALE_NEAR_UNDERFLOW, SCALE_COUNT } lapack_scale;

const char *lapack_type_name(lapack_type type);
const char *lapack_scale_name(lapack_scale scale);
double lapack_scale_factor(resla_dtype dtype, lapack_scale scale);

void generate_lapack_type(const resla_matrix *a, lapack_type type, lapack_scale scale, uint64_t seed);

#endif
