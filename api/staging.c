#include "api/staging.h"

#include "runtime/view.h"

#include <stdlib.h>

/* Each element of a view once. */
static resla_matrix distinct(resla_matrix v)
{
    v.rows = v.row_stride ? v.rows : 1;
    v.cols = v.col_stride ? v.cols : 1;
    v.batch = v.batch_stride ? v.batch : 1;
    return v;
}

static size_t bytes_of(const resla_matrix *v)
{
    return (size_t)(v->rows * v->cols * v->batch) * resla_dtype_size(v->dtype);
}

resla_matrix staging_view(const resla_matrix *v, layout *room)
{
    const resla_matrix d = distinct(*v);
    void *data = layout_take(room, 1, 1, bytes_of(&d));
    resla_matrix dense =
        (view_runs_down(&d) ? resla_colmajor : resla_rowmajor)(data, d.dtype, d.rows, d.cols, d.batch);
    dense.rows = v->rows;
    dense.cols = v->cols;
    dense.batch = v->batch;
    dense.row_stride *= v->row_stride != 0;
    dense.col_stride *= v->col_stride != 0;
    dense.batch_stride *= v->batch_stride != 0;
    return dense;
}

static bool same_layout(const resla_matrix *a, const resla_matrix *b)
{
    return (a->rows == 1 || a->row_stride == b->row_stride) &&
           (a->cols == 1 || a->col_stride == b->col_stride) &&
           (a->batch == 1 || a->batch_stride == b->batch_stride);
}

/* The strided view is on the host: pack or unpack there, and cross in one copy. */
static resla_status cross_packed(device *gpu, const resla_matrix *to, const resla_matrix *from, direction way)
{
    const bool up = way == HOST_TO_DEVICE;
    resla_matrix packed = up ? *to : *from;
    const size_t bytes = bytes_of(&packed);
    packed.data = malloc(bytes);
    if (!packed.data)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes on the host to pack a view",
                    bytes);
    /* The stream may still be filling pinned input. */
    resla_status status = up ? device_wait(gpu) : RESLA_OK;
    if (status == RESLA_OK && up)
        view_copy(&packed, from);
    if (status == RESLA_OK)
        status = device_copy(gpu, up ? to->data : packed.data, up ? packed.data : from->data, bytes, way);
    if (status == RESLA_OK)
        status = device_wait(gpu);
    if (status == RESLA_OK && !up)
        view_copy(to, &packed);
    free(packed.data);
    return status;
}

/* The strided view is on the device, where the host back end runs no kernels: one copy a contiguous run. */
static resla_status cross_in_runs(device *gpu, resla_matrix to, resla_matrix from, direction way)
{
    if (!view_runs_down(&to)) {
        to = view_transposed(to);
        from = view_transposed(from);
    }
    const int64_t run = to.row_stride == 1 && from.row_stride == 1 ? to.rows : 1;
    for (int64_t b = 0; b < to.batch; ++b)
        for (int64_t j = 0; j < to.cols; ++j)
            for (int64_t i = 0; i < to.rows; i += run)
                TRY(device_copy(gpu, view_at(&to, i, j, b), view_at(&from, i, j, b),
                                (size_t)run * resla_dtype_size(to.dtype), way));
    return RESLA_OK;
}

static resla_status cross(device *gpu, resla_matrix to, resla_matrix from, direction way,
                          bool strided_on_host)
{
    if (same_layout(&to, &from))
        return device_copy(gpu, to.data, from.data, bytes_of(&to), way);
    return strided_on_host ? cross_packed(gpu, &to, &from, way) : cross_in_runs(gpu, to, from, way);
}

resla_status staging_load(device *gpu, const resla_matrix *stand_in, const resla_matrix *v, direction way)
{
    return cross(gpu, distinct(*stand_in), distinct(*v), way, way == HOST_TO_DEVICE);
}

resla_status staging_store(device *gpu, const resla_matrix *v, const resla_matrix *stand_in, direction way)
{
    return cross(gpu, *v, *stand_in, way, way == DEVICE_TO_HOST);
}
