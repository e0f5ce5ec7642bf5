#include "tests/support/tensor.h"

#include "tests/support/random.h"
#include <complex.h>
#include <math.h>
#include <stdlib.h>

extents extents_of(const resla_array *a)
{
    extents shape = {.ndim = (int)a->ndim};
    for (int d = 0; d < shape.ndim; d++)
        shape.n[d] = a->shape[d];
    return shape;
}

int64_t extents_size(const extents *shape)
{
    int64_t size = 1;
    for (int d = 0; d < shape->ndim; d++)
        size *= shape->n[d];
    return size;
}

extents extents_strides(const extents *shape)
{
    extents strides = {0};
    int64_t step = 1;
    for (int d = shape->ndim - 1; d >= 0; step *= shape->n[d--])
        strides.n[d] = step;
    return strides;
}

tensor tensor_new(extents shape)
{
    return (tensor){shape, must_alloc(extents_size(&shape), sizeof(wide))};
}

void tensor_free(tensor *t)
{
    free(t->at);
    t->at = NULL;
}

tensor tensor_random(resla_dtype dtype, extents shape, uint64_t seed)
{
    const tensor t = tensor_new(shape);
    random_stream stream = {.state = seed};
    for (int64_t i = 0, size = extents_size(&shape); i < size; i++) {
        const double re = random_uniform(&stream), im = type_is_complex(dtype) ? random_uniform(&stream) : 0;
        t.at[i] = type_is_single(dtype) ? (float)re + (float)im * I : re + im * I;
        if (type_highest_level(dtype))
            t.at[i] = rint(fabs(re) * type_highest_level(dtype));
    }
    return t;
}

/* Entry (i, 0) of this is the element at offset i. */
static resla_matrix by_offset(const resla_array *a)
{
    return resla_colmajor(a->data, a->dtype, 1, 1, 1);
}

tensor tensor_of(const resla_array *a)
{
    const extents shape = extents_of(a);
    extents index = {0};
    const tensor t = tensor_new(shape);
    const resla_matrix memory = by_offset(a);
    for (int64_t i = 0, size = extents_size(&shape); i < size; i++, index_advance(&index, &shape)) {
        const int64_t at = index_offset(&index, shape.ndim, a->strides);
        t.at[i] = a->dtype == RESLA_U8    ? ((const uint8_t *)a->data)[at]
                  : a->dtype == RESLA_U16 ? ((const uint16_t *)a->data)[at]
                                          : matrix_get(&memory, at, 0);
    }
    return t;
}

void tensor_store(const resla_array *a, const tensor *t)
{
    const resla_matrix memory = by_offset(a);
    extents index = {0};
    for (int64_t i = 0, size = extents_size(&t->shape); i < size; i++, index_advance(&index, &t->shape)) {
        const int64_t at = index_offset(&index, t->shape.ndim, a->strides);
        if (a->dtype == RESLA_U8)
            ((uint8_t *)a->data)[at] = (uint8_t)creall(t->at[i]);
        else if (a->dtype == RESLA_U16)
            ((uint16_t *)a->data)[at] = (uint16_t)creall(t->at[i]);
        else
            matrix_set(&memory, at, 0, (double complex)t->at[i]);
    }
}

tensor tensor_padded(const tensor *t, extents shape)
{
    const tensor padded = tensor_new(shape);
    const extents strides = extents_strides(&shape);
    extents index = {0};
    for (int64_t i = 0, size = extents_size(&t->shape); i < size; i++, index_advance(&index, &t->shape))
        padded.at[index_offset(&index, shape.ndim, strides.n)] = t->at[i];
    return padded;
}

tensor tensor_window(const tensor *t, extents shape, extents from)
{
    const tensor window = tensor_new(shape);
    extents index = {0};
    for (int64_t i = 0, size = extents_size(&shape); i < size; i++, index_advance(&index, &shape)) {
        int64_t source = 0;
        for (int d = 0; d < shape.ndim; d++) {
            const int64_t n = t->shape.n[d], at = index.n[d] + from.n[d];
            source = source * n + (at < n ? at : at % n);
        }
        window.at[i] = t->at[source];
    }
    return window;
}

void tensor_scale(const tensor *t, wide factor)
{
    for (int64_t i = 0, size = extents_size(&t->shape); i < size; i++)
        t->at[i] *= factor;
}

double tensor_norm(const tensor *t)
{
    return tensor_distance(t, NULL);
}

double tensor_distance(const tensor *x, const tensor *y)
{
    long double sum = 0;
    for (int64_t i = 0, size = extents_size(&x->shape); i < size; i++) {
        const wide difference = y ? x->at[i] - y->at[i] : x->at[i];
        sum += creall(difference) * creall(difference) + cimagl(difference) * cimagl(difference);
    }
    return (double)sqrtl(sum);
}
