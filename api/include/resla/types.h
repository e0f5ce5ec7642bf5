/* Status codes and matrix views. */
#ifndef RESLA_TYPES_H
#define RESLA_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define RESLA_VERSION_MAJOR 0
#define RESLA_VERSION_MINOR 1
#define RESLA_VERSION_PATCH 0

#define RESLA_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Numbers are never reused. */
typedef enum resla_status {
    RESLA_OK = 0,
    RESLA_ERROR_ARGUMENT = 1,       /* the message names the field; no output was touched */
    RESLA_ERROR_UNSUPPORTED = 2,    /* valid, but not for this method or back end */
    RESLA_ERROR_MEMORY = 3,         /* host or device memory ran out */
    RESLA_ERROR_NO_DEVICE = 4,      /* the CUDA back end was required and there is no usable GPU */
    RESLA_ERROR_DEVICE = 5,         /* CUDA or one of its libraries failed */
    RESLA_ERROR_NOT_FINITE = 6,     /* a matrix holds a NaN or Inf; its outputs are NaN */
    RESLA_ERROR_NO_CONVERGENCE = 7, /* a matrix did not converge; its outputs are NaN: see max_sweeps */
    RESLA_ERROR_OVERFLOW = 8,       /* a matrix is finite, but its largest value or a result is not */
    RESLA_ERROR_CAPTURE = 9,        /* not possible during graph capture; the capture is still valid */
    RESLA_ERROR_FORKED = 10,        /* the context was created by another process */
    RESLA_ERROR_UNAVAILABLE = 11,   /* CUPTI cannot count here; the message says why */
    RESLA_ERROR_CANCELLED = 12,     /* by the progress callback; the outputs are partly written */
    RESLA_ERROR_INDEFINITE = 13     /* a matrix is not positive semi-definite; its power is NaN */
} resla_status;

/* Complex elements are (real, imaginary) pairs. Zero is no type, so that a zeroed view is refused. The
 * unsigned integers are only for the input and the output of a convolution. */
typedef enum resla_dtype {
    RESLA_F32 = 1,
    RESLA_F64 = 2,
    RESLA_C64 = 3,
    RESLA_C128 = 4,
    RESLA_U8 = 5,
    RESLA_U16 = 6
} resla_dtype;

/* A non-owning view of a batch of matrices in host or device memory. Element (i, j) of matrix b is
 * data[i * row_stride + j * col_stride + b * batch_stride]. An input's strides may be zero or negative. */
typedef struct resla_matrix {
    void *data;
    resla_dtype dtype;
    uint32_t flags; /* reserved; must be zero */
    int64_t rows, cols, batch;
    int64_t row_stride, col_stride, batch_stride;
} resla_matrix;

/* Views of densely packed matrices. */
RESLA_API resla_matrix resla_colmajor(const void *data, resla_dtype dtype, int64_t rows, int64_t cols,
                                      int64_t batch);
RESLA_API resla_matrix resla_rowmajor(const void *data, resla_dtype dtype, int64_t rows, int64_t cols,
                                      int64_t batch);

/* Column-major with a leading dimension, as LAPACK and cuSOLVER take them. Matrices lie ld * cols apart. */
RESLA_API resla_matrix resla_colmajor_ld(const void *data, resla_dtype dtype, int64_t rows, int64_t cols,
                                         int64_t ld, int64_t batch);

enum { RESLA_MOST_AXES = 8 };

/* A non-owning view of an array in host or device memory. Element (i0, i1, ...) is data[i0 * strides[0] +
 * i1 * strides[1] + ...]. An input's strides may be zero or negative. */
typedef struct resla_array {
    void *data;
    resla_dtype dtype;
    uint32_t flags; /* reserved; must be zero */
    int64_t ndim;   /* at most RESLA_MOST_AXES */
    int64_t shape[RESLA_MOST_AXES], strides[RESLA_MOST_AXES];
} resla_array;

/* Views of densely packed arrays, whose last or first axis is contiguous. */
RESLA_API resla_array resla_array_rowmajor(const void *data, resla_dtype dtype, int ndim,
                                           const int64_t *shape);
RESLA_API resla_array resla_array_colmajor(const void *data, resla_dtype dtype, int ndim,
                                           const int64_t *shape);

/* A batch of matrices as an array: axis 0 runs over the rows, 1 the columns, and 2 the batch. */
RESLA_API resla_array resla_array_of(const resla_matrix *matrices);

/* Bytes in one element; zero for an invalid type. */
RESLA_API size_t resla_dtype_size(resla_dtype dtype);

/* The type of singular values: RESLA_F32 or RESLA_F64. An integer type gives itself. */
RESLA_API resla_dtype resla_real_dtype(resla_dtype dtype);

RESLA_API const char *resla_status_string(resla_status status);

/* The version of the library that is loaded, as "major.minor.patch". */
RESLA_API const char *resla_version(void);

#ifdef __cplusplus
}
#endif
#endif
