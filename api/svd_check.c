#include "api/svd_check.h"

#include "runtime/overlap.h"

#include <inttypes.h>
#include <stdlib.h>

/* No view spans more bytes than this, which leaves room to add and scale sizes without overflow. */
#define LARGEST_SPAN ((int64_t)1 << 56)

enum { AXES = 3, WORKSPACE_ALIGNMENT = 16 };

const char *const operand_names[OPERAND_COUNT] = {"a", "u", "s", "vh", "info"};
static const char *const extent_names[AXES] = {"rows", "cols", "batch"};
static const char *const stride_names[AXES] = {"row_stride", "col_stride", "batch_stride"};

static resla_status check_view(const resla_matrix *v, const char *name, message *error)
{
    if (!v)
        return REFUSE("%s is NULL", name);
    int64_t bytes = (int64_t)resla_dtype_size(v->dtype);
    if (bytes == 0)
        return REFUSE("%s.dtype is %d, which is no type", name, (int)v->dtype);
    if (v->flags)
        return REFUSE("%s.flags is %#x; it is reserved and must be zero", name, v->flags);
    const int64_t extents[AXES] = {v->rows, v->cols, v->batch};
    for (int i = 0; i < AXES; ++i) {
        if (extents[i] < 0)
            return REFUSE("%s.%s is negative (%" PRId64 ")", name, extent_names[i], extents[i]);
        if (__builtin_mul_overflow(bytes, max64(extents[i], 1), &bytes) || bytes > LARGEST_SPAN)
            return REFUSE("%s.%s is %" PRId64 ", at which the size of %s (rows x cols x batch) overflows",
                          name, extent_names[i], extents[i], name);
    }
    return RESLA_OK;
}

static resla_status check_output(const resla_matrix *v, const char *name, resla_dtype dtype, int64_t batch,
                                 message *error)
{
    static const char *const types[] = {"", "RESLA_F32", "RESLA_F64", "RESLA_C64", "RESLA_C128"};
    TRY(check_view(v, name, error));
    if (v->dtype != dtype)
        return REFUSE("%s.dtype is %s; for this a it must be %s", name, types[v->dtype], types[dtype]);
    if (v->batch != batch)
        return REFUSE("%s.batch is %" PRId64 ", but a.batch is %" PRId64, name, v->batch, batch);
    return RESLA_OK;
}

/* A factor has `vectors` vectors of `length`; a side of `size` allows the triplets' own, or a full basis. */
static resla_status check_factor(const svd_shape *shape, int64_t size, int64_t length,
                                 const char *length_name, int64_t vectors, const char *vectors_name,
                                 message *error)
{
    if (length != size)
        return REFUSE("%s is %" PRId64 "; for this a it must be %" PRId64, length_name, length, size);
    const bool all_triplets = shape->triplets == min64(shape->m, shape->n);
    if (vectors != shape->triplets && !(vectors == size && all_triplets))
        return REFUSE("%s is %" PRId64 "; it must equal s.rows (%" PRId64 "), or be %" PRId64
                      " for the full factor when s holds every value",
                      vectors_name, vectors, shape->triplets, size);
    return RESLA_OK;
}

resla_status svd_check_shapes(svd_call *call, const resla_matrix *a, const resla_matrix *u,
                              const resla_matrix *s, const resla_matrix *vh, svd_info *info, message *error)
{
    TRY(check_view(a, "a", error));
    TRY(check_output(s, "s", resla_real_dtype(a->dtype), a->batch, error));
    if (s->cols != 1)
        return REFUSE("s.cols is %" PRId64 "; it must be 1", s->cols);
    if (s->rows > min64(a->rows, a->cols))
        return REFUSE("s.rows is %" PRId64 ", but a has only %" PRId64 " singular values", s->rows,
                      min64(a->rows, a->cols));
    const svd_shape shape = {a->dtype, a->rows,         a->cols,          a->batch,
                             s->rows,  u ? u->cols : 0, vh ? vh->rows : 0};
    if (u) {
        TRY(check_output(u, "u", a->dtype, a->batch, error));
        TRY(check_factor(&shape, shape.m, u->rows, "u.rows", u->cols, "u.cols", error));
    }
    if (vh) {
        TRY(check_output(vh, "vh", a->dtype, a->batch, error));
        TRY(check_factor(&shape, shape.n, vh->cols, "vh.cols", vh->rows, "vh.rows", error));
    }
    *call = (svd_call){
        .shape = shape,
        .views = {*a, u ? *u : resla_colmajor(NULL, a->dtype, shape.m, 0, shape.batch), *s,
                  vh ? *vh : resla_colmajor(NULL, a->dtype, 0, shape.n, shape.batch),
                  info_view(info, shape.batch)},
    };
    return RESLA_OK;
}

static resla_status check_addresses(const resla_matrix *v, const char *name, bool output, message *error)
{
    if (view_is_empty(v))
        return RESLA_OK;
    if (!v->data)
        return REFUSE("%s.data is NULL", name);
    const size_t alignment = resla_dtype_size(resla_real_dtype(v->dtype));
    if ((uintptr_t)v->data % alignment)
        return REFUSE("%s.data is not aligned to %zu bytes", name, alignment);
    const int64_t extents[AXES] = {v->rows, v->cols, v->batch};
    const int64_t strides[AXES] = {v->row_stride, v->col_stride, v->batch_stride};
    for (int i = 0; i < AXES; ++i) {
        if (extents[i] == 1)
            continue;
        const int64_t largest = LARGEST_SPAN / (int64_t)resla_dtype_size(v->dtype) / (extents[i] - 1);
        if (strides[i] > largest || strides[i] < -largest)
            return REFUSE("%s.%s is %" PRId64 ", at which addresses overflow", name, stride_names[i],
                          strides[i]);
        if (output && strides[i] <= 0)
            return REFUSE("%s.%s is %" PRId64 "; an output's strides must be positive", name, stride_names[i],
                          strides[i]);
    }
    if (output && view_overlaps_itself(v))
        return REFUSE("%s overlaps itself: %s.row_stride is %" PRId64 ", %s.col_stride %" PRId64
                      " and %s.batch_stride %" PRId64,
                      name, name, strides[0], name, strides[1], name, strides[2]);
    return RESLA_OK;
}

resla_status svd_check_addresses(const svd_call *call, message *error)
{
    for (int i = 0; i < OPERAND_COUNT; ++i)
        TRY(check_addresses(&call->views[i], operand_names[i], i != OPERAND_A, error));
    return RESLA_OK;
}

resla_status svd_check_memory(const svd_call *call, message *error)
{
    TRY(svd_check_addresses(call, error));
    for (int i = 0; i < OPERAND_COUNT; ++i)
        for (int j = 0; j < i; ++j)
            if (views_overlap(&call->views[i], &call->views[j]))
                return REFUSE("%s.data overlaps %s.data", operand_names[i], operand_names[j]);
    return RESLA_OK;
}

resla_status svd_check_workspace(const svd_call *call, void *workspace, size_t given, size_t needed,
                                 message *error)
{
    if (given < needed)
        return REFUSE("workspace_size is %zu, but the plan needs %zu bytes", given, needed);
    if ((uintptr_t)workspace % WORKSPACE_ALIGNMENT)
        return REFUSE("workspace is not aligned to %d bytes", WORKSPACE_ALIGNMENT);
    const resla_matrix used = workspace_view(workspace, needed);
    for (int i = 0; i < OPERAND_COUNT; ++i)
        if (views_overlap(&used, &call->views[i]))
            return REFUSE("workspace overlaps %s.data", operand_names[i]);
    return RESLA_OK;
}

void svd_note_location(svd_call *call, int location)
{
    call->any_on_device |= location >= 0;
    call->any_on_host |= location < 0;
    call->any_pinned |= location == MEMORY_PINNED;
}

resla_status svd_locate(resla_context *ctx, svd_call *call)
{
    for (int i = 0; i < OPERAND_COUNT; ++i) {
        const resla_matrix *v = &call->views[i];
        if (view_is_empty(v))
            continue;
        /* Only planning allows no pointer, and takes it for the memory of resla_alloc. */
        int location = context_has_gpu(ctx) ? ctx->gpu.ordinal : MEMORY_PAGEABLE;
        if (v->data)
            TRY(context_locate(ctx, v->data, operand_names[i], &location));
        call->on_device[i] = location >= 0;
        svd_note_location(call, location);
    }
    return RESLA_OK;
}
