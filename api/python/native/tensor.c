#include "api/python/native/tensor.h"

enum { DLPACK_MAJOR = 1, DLPACK_UNSIGNED = 1, DLPACK_FLOAT = 2, DLPACK_COMPLEX = 5 };

/* The layout of DLManagedTensorVersioned. The older DLManagedTensor begins with its tensor. */
typedef struct versioned_tensor {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct versioned_tensor *);
    uint64_t flags;
    tensor contents;
} versioned_tensor;

static const tensor *borrow(PyObject *capsule)
{
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned"))
        return PyCapsule_GetPointer(capsule, "dltensor");
    const versioned_tensor *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (managed->major == DLPACK_MAJOR)
        return &managed->contents;
    PyErr_Format(PyExc_BufferError, "DLPack version %u is not supported", managed->major);
    return NULL;
}

int tensor_from_capsule(PyObject *capsule, void *result)
{
    const tensor **t = (const tensor **)result;
    *t = borrow(capsule);
    return *t != NULL;
}

int array_from_capsule(PyObject *capsule, void *result)
{
    const tensor *t = borrow(capsule);
    if (!t)
        return 0;
    if (t->ndim > RESLA_MOST_AXES) {
        PyErr_Format(PyExc_ValueError, "the array has %d axes; the most is %d", t->ndim, RESLA_MOST_AXES);
        return 0;
    }
    resla_array *array = result;
    *array = (resla_array){.data = tensor_at(t, 0), .dtype = tensor_dtype(t), .ndim = t->ndim};
    for (int axis = 0; axis < t->ndim; ++axis) {
        array->shape[axis] = t->shape[axis];
        array->strides[axis] = tensor_stride(t, axis);
    }
    return 1;
}

resla_dtype tensor_dtype(const tensor *t)
{
    if (t->type_code == DLPACK_FLOAT && (t->bits == 32 || t->bits == 64))
        return t->bits == 32 ? RESLA_F32 : RESLA_F64;
    if (t->type_code == DLPACK_COMPLEX && (t->bits == 64 || t->bits == 128))
        return t->bits == 64 ? RESLA_C64 : RESLA_C128;
    if (t->type_code == DLPACK_UNSIGNED && (t->bits == 8 || t->bits == 16))
        return t->bits == 8 ? RESLA_U8 : RESLA_U16;
    return 0;
}

int64_t tensor_stride(const tensor *t, int axis)
{
    /* CuPy divides a negative stride in bytes as if it were unsigned. Going back through bytes restores the
     * sign, and changes no other stride. */
    const int64_t size = t->bits / 8;
    if (t->strides)
        return (int64_t)((uint64_t)t->strides[axis] * (uint64_t)size) / size;
    int64_t dense = 1;
    for (int later = axis + 1; later < t->ndim; ++later)
        dense *= t->shape[later];
    return dense;
}

void *tensor_at(const tensor *t, int64_t offset)
{
    return t->data ? t->data + t->byte_offset + offset * (t->bits / 8) : NULL;
}
