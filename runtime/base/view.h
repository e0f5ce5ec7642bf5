/* Arithmetic on matrix views, shared by every layer. */
#ifndef RESLA_RUNTIME_BASE_VIEW_H
#define RESLA_RUNTIME_BASE_VIEW_H

#include <resla/types.h>
#include <stdbool.h>

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t doubled_to(int64_t length, int64_t least)
{
    while (length < least)
        length *= 2;
    return length;
}

static inline bool dtype_is_complex(resla_dtype dtype)
{
    return dtype == RESLA_C64 || dtype == RESLA_C128;
}

static inline bool dtype_is_integer(resla_dtype dtype)
{
    return dtype == RESLA_U8 || dtype == RESLA_U16;
}

static inline bool dtype_is_single(resla_dtype dtype)
{
    return dtype == RESLA_F32 || dtype == RESLA_C64;
}

static inline resla_dtype dtype_complex(resla_dtype dtype)
{
    return dtype_is_single(dtype) ? RESLA_C64 : RESLA_C128;
}

/* Of a complex number in the type's precision. */
static inline size_t complex_size(resla_dtype dtype)
{
    return resla_dtype_size(dtype_complex(dtype));
}

static inline resla_dtype dtype_doubled(resla_dtype dtype)
{
    return dtype_is_complex(dtype) ? RESLA_C128 : RESLA_F64;
}

/* Calls the one of four typed routines that fits. */
#define BY_TYPE(dtype, s, d, c, z, ...)                                                                      \
    ((dtype) == RESLA_F32   ? s(__VA_ARGS__)                                                                 \
     : (dtype) == RESLA_F64 ? d(__VA_ARGS__)                                                                 \
     : (dtype) == RESLA_C64 ? c(__VA_ARGS__)                                                                 \
                            : z(__VA_ARGS__))

static inline bool view_is_empty(const resla_matrix *v)
{
    return v->rows == 0 || v->cols == 0 || v->batch == 0;
}

/* The address of an element; NULL if the view has no data. */
void *view_at(const resla_matrix *v, int64_t row, int64_t col, int64_t matrix);

/* Whether neighbours in memory lie down a column rather than along a row. */
bool view_runs_down(const resla_matrix *v);

/* BLAS's leading dimension if it can take the view as column-major, and otherwise zero. */
int view_leading(const resla_matrix *v);

/* Failing that, its transpose's. */
int view_either_leading(const resla_matrix *v);

/* Plain transposition, with no conjugate. */
resla_matrix view_transposed(resla_matrix v);

/* The rows x cols block whose first element is (row, col), in every matrix. */
resla_matrix view_block(resla_matrix v, int64_t row, int64_t col, int64_t rows, int64_t cols);

/* `count` matrices, starting with number `first`. */
resla_matrix view_slice(resla_matrix v, int64_t first, int64_t count);

/* Copies between host views of one type and shape. */
void view_copy(const resla_matrix *to, const resla_matrix *from);

#endif
