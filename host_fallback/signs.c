#include "host_fallback/signs.h"

#include "host_fallback/entries.h"
#include <math.h>

static inline double squared_magnitude(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* The product is written out, since C's own tests every result for NaN. */
static inline void rotate_row(const resla_matrix *v, int64_t row, double cosine, double sine)
{
    for (int64_t j = 0; j < v->cols; j++) {
        const double complex z = entry_get(v, row, j);
        entry_set(v, row, j, creal(z) * cosine - cimag(z) * sine, creal(z) * sine + cimag(z) * cosine);
    }
}

static inline int64_t sign_pivot(const resla_matrix *vh, int64_t row)
{
    double largest = 0;
    for (int64_t j = 0; j < vh->cols; j++) {
        const double size = squared_magnitude(entry_get(vh, row, j));
        largest = size > largest ? size : largest;
    }
    int64_t pivot = 0;
    while (squared_magnitude(entry_get(vh, row, pivot)) < SVD_SIGN_SHARE * SVD_SIGN_SHARE * largest)
        pivot++;
    return pivot;
}

static inline __attribute__((always_inline)) void apply_to_type(resla_dtype dtype, const svd_shape *shape,
                                                                resla_matrix u_transposed, resla_matrix vh)
{
    u_transposed.dtype = vh.dtype = dtype;
    const int64_t paired = min64(shape->u_cols, shape->triplets);
    for (int64_t i = 0; i < max64(paired, shape->vh_rows); i++) {
        const int64_t pivot = sign_pivot(&vh, i);
        const double complex entry = entry_get(&vh, i, pivot);
        /* The largest entry of a unit vector neither overflows nor underflows when squared. */
        const double size = dtype_is_complex(dtype) ? sqrt(squared_magnitude(entry)) : fabs(creal(entry));
        if (entry != size) {
            const double cosine = creal(entry) / size, sine = cimag(entry) / size;
            rotate_row(&vh, i, cosine, -sine);
            if (i < paired)
                rotate_row(&u_transposed, i, cosine, sine);
        }
        entry_set(&vh, i, pivot, size, 0);
    }
}

/* A constant type takes the tests for it out of the inner loops. */
void apply_sign_rule(const svd_shape *shape, const resla_matrix *u, const resla_matrix *vh)
{
    const resla_matrix u_transposed = view_transposed(*u);
    if (shape->dtype == RESLA_F32)
        apply_to_type(RESLA_F32, shape, u_transposed, *vh);
    else if (shape->dtype == RESLA_F64)
        apply_to_type(RESLA_F64, shape, u_transposed, *vh);
    else if (shape->dtype == RESLA_C64)
        apply_to_type(RESLA_C64, shape, u_transposed, *vh);
    else
        apply_to_type(RESLA_C128, shape, u_transposed, *vh);
}
