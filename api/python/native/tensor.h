/* Arrays as DLPack describes them, and as views for the library. */
#ifndef RESLA_PYTHON_TENSOR_H
#define RESLA_PYTHON_TENSOR_H

#include <Python.h>

#include <resla/types.h>

/* The layout of DLPack's DLTensor. */
typedef struct tensor {
    char *data;
    int32_t device_type, device_number;
    int32_t ndim;
    uint8_t type_code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

/* Converters for the "O&" format, to a const tensor * and to a resla_array. They only borrow: the capsule
 * still owns the array, and must outlive the result. */
int tensor_from_capsule(PyObject *capsule, void *result);
int array_from_capsule(PyObject *capsule, void *result);

/* Zero, which the library refuses, for any but its four types. */
resla_dtype tensor_dtype(const tensor *t);

/* In elements. */
int64_t tensor_stride(const tensor *t, int axis);
void *tensor_at(const tensor *t, int64_t offset);

#endif
