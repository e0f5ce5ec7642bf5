#include "runtime/base/view.h"

#include <stdlib.h>
#include <string.h>

resla_matrix resla_colmajor_ld(const void *data, resla_dtype dtype, int64_t rows, int64_t cols, int64_t ld,
                               int64_t batch)
{
    resla_matrix v = {(void *)data, dtype, 0, rows, cols, batch, 1, ld, 0};
    /* A product that overflows is refused by name when the view is used. */
    (void)__builtin_mul_overflow(ld, cols, &v.batch_stride);
    return v;
}

resla_matrix resla_colmajor(const void *data, resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch)
{
    return resla_colmajor_ld(data, dtype, rows, cols, rows, batch);
}

resla_matrix resla_rowmajor(const void *data, resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch)
{
    resla_matrix v = resla_colmajor(data, dtype, rows, cols, batch);
    v.row_stride = cols;
    v.col_stride = 1;
    return v;
}

resla_matrix view_transposed(resla_matrix v)
{
    resla_matrix t = v;
    t.rows = v.cols;
    t.cols = v.rows;
    t.row_stride = v.col_stride;
    t.col_stride = v.row_stride;
    return t;
}

void *view_at(const resla_matrix *v, int64_t row, int64_t col, int64_t matrix)
{
    const int64_t offset = row * v->row_stride + col * v->col_stride + matrix * v->batch_stride;
    return v->data ? (char *)v->data + offset * (int64_t)resla_dtype_size(v->dtype) : NULL;
}

resla_matrix view_block(resla_matrix v, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    v.data = view_at(&v, row, col, 0);
    v.rows = rows;
    v.cols = cols;
    return v;
}

resla_matrix view_slice(resla_matrix v, int64_t first, int64_t count)
{
    v.data = view_at(&v, 0, 0, first);
    v.batch = count;
    return v;
}

bool view_runs_down(const resla_matrix *v)
{
    return v->cols == 1 || (v->rows > 1 && llabs(v->row_stride) <= llabs(v->col_stride));
}

int view_leading(const resla_matrix *v)
{
    const int64_t leading = v->cols > 1 ? v->col_stride : max64(v->rows, 1);
    return (v->row_stride == 1 || v->rows == 1) && leading >= v->rows && leading <= INT32_MAX ? (int)leading
                                                                                              : 0;
}

int view_either_leading(const resla_matrix *v)
{
    const resla_matrix turned = view_transposed(*v);
    return view_leading(v) ? view_leading(v) : view_leading(&turned);
}

/* Inlined with a constant size, the memcpy becomes one move. */
static inline void copy_columns(const resla_matrix *to, const resla_matrix *from, int64_t size)
{
    /* Short pieces of neighbouring columns, so that a transposing copy reuses the cache lines it loads. */
    const bool contiguous = from->row_stride == 1 && to->row_stride == 1 && to->rows >= 16;
    const int64_t piece = from->row_stride == to->row_stride ? to->rows : 64;
    for (int64_t b = 0; b < to->batch; ++b)
        for (int64_t top = 0; top < to->rows; top += piece)
            for (int64_t j = 0; j < to->cols; ++j) {
                char *target = view_at(to, top, j, b);
                const char *source = view_at(from, top, j, b);
                if (contiguous)
                    memcpy(target, source, (size_t)(to->rows * size));
                for (int64_t i = 0; !contiguous && i < min64(piece, to->rows - top); ++i)
                    memcpy(target + i * to->row_stride * size, source + i * from->row_stride * size,
                           (size_t)size);
            }
}

void view_copy(const resla_matrix *to, const resla_matrix *from)
{
    if (view_is_empty(to))
        return;
    const bool down = view_runs_down(to);
    const resla_matrix target = down ? *to : view_transposed(*to);
    const resla_matrix source = down ? *from : view_transposed(*from);
    const size_t size = resla_dtype_size(to->dtype);
    if (size == 1)
        copy_columns(&target, &source, 1);
    else if (size == 2)
        copy_columns(&target, &source, 2);
    else if (size == 4)
        copy_columns(&target, &source, 4);
    else if (size == 8)
        copy_columns(&target, &source, 8);
    else
        copy_columns(&target, &source, 16);
}
