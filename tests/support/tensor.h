/* Packed row-major arrays in long double, which hold the exact results of transforms and convolutions. */
#ifndef RESLA_TESTS_SUPPORT_TENSOR_H
#define RESLA_TESTS_SUPPORT_TENSOR_H

#include "tests/support/matrix.h"

typedef long double _Complex wide;

/* A shape, or with `ndim` unused an index or strides. */
typedef struct extents {
    int ndim;
    int64_t n[RESLA_MOST_AXES];
} extents;

typedef struct axis_list {
    int count, at[3];
} axis_list;

typedef struct tensor {
    extents shape;
    wide *at;
} tensor;

extents extents_of(const resla_array *a);
int64_t extents_size(const extents *shape);
extents extents_strides(const extents *shape);

/* Steps an index that began as zeros, in row-major order. */
static inline void index_advance(extents *index, const extents *limits)
{
    for (int d = limits->ndim - 1; d >= 0 && ++index->n[d] == limits->n[d]; d--)
        index->n[d] = 0;
}

static inline int64_t index_offset(const extents *index, int ndim, const int64_t *strides)
{
    int64_t offset = 0;
    for (int d = 0; d < ndim; d++)
        offset += index->n[d] * strides[d];
    return offset;
}

/* Every function that returns a tensor allocates it. This one is zero. */
tensor tensor_new(extents shape);
void tensor_free(tensor *t);

/* Of an integer type; zero for any other. */
static inline int type_highest_level(resla_dtype dtype)
{
    return dtype == RESLA_U8 ? UINT8_MAX : dtype == RESLA_U16 ? UINT16_MAX : 0;
}

/* Uniform in (-1, 1), in both parts if `dtype` is complex, and rounded to it; or among an integer type's
 * levels. */
tensor tensor_random(resla_dtype dtype, extents shape, uint64_t seed);

/* From and to a host view with any strides. A real view drops the imaginary parts. */
tensor tensor_of(const resla_array *a);
void tensor_store(const resla_array *a, const tensor *t);

/* With zeros after it. */
tensor tensor_padded(const tensor *t, extents shape);

/* Entry i is t's entry i + from, taken around each axis. `from` is not negative. */
tensor tensor_window(const tensor *t, extents shape, extents from);

void tensor_scale(const tensor *t, wide factor);

/* 2-norms; a NULL `y` is zero. A NaN in the data gives NaN. */
double tensor_norm(const tensor *t);
double tensor_distance(const tensor *x, const tensor *y);

#endif
