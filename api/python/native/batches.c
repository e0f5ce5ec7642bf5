#include "api/python/native/batches.h"

enum { DLPACK_INT = 0 };

typedef struct batch_axis {
    int64_t length, strides[MAX_OPERANDS];
} batch_axis;

typedef struct batches {
    const tensor *const *tensors;
    int given;        /* batch axes of each tensor */
    batch_axis inner; /* the library's */
    int outer_count;
    batch_axis outer[MAX_BATCH_AXES];
} batches;

static bool continues(const batch_axis *slower, const batch_axis *faster)
{
    for (int i = 0; i < MAX_OPERANDS; ++i)
        if (slower->strides[i] != faster->length * faster->strides[i])
            return false;
    return true;
}

static void add_axis(batches *b, int axis)
{
    batch_axis next = {.length = b->tensors[0]->shape[axis]};
    if (next.length == 1)
        return;
    for (int i = 0; i < MAX_OPERANDS; ++i)
        next.strides[i] = b->tensors[i] ? tensor_stride(b->tensors[i], axis) : 0;
    if (b->outer_count > 0 && continues(&b->outer[b->outer_count - 1], &next))
        next.length *= b->outer[--b->outer_count].length;
    b->outer[b->outer_count++] = next;
}

static void choose_inner(batches *b, bool must_be_last)
{
    if (b->outer_count == 0)
        return;
    int chosen = --b->outer_count;
    for (int axis = 0; !must_be_last && axis < b->outer_count; ++axis)
        if (b->outer[axis].length > b->outer[chosen].length)
            chosen = axis;
    b->inner = b->outer[chosen];
    b->outer[chosen] = b->outer[b->outer_count];
}

static bool is_integer(const tensor *t)
{
    return t->type_code == DLPACK_INT && (t->bits == 32 || t->bits == 64);
}

static resla_matrix view_for_turn(const batches *b, int operand, int64_t turn)
{
    int64_t offset = 0;
    for (int axis = 0; axis < b->outer_count; ++axis) {
        offset += turn % b->outer[axis].length * b->outer[axis].strides[operand];
        turn /= b->outer[axis].length;
    }
    const tensor *t = b->tensors[operand];
    const bool column = t->ndim == b->given + 1;
    return (resla_matrix){.data = tensor_at(t, offset),
                          .dtype = !is_integer(t)  ? tensor_dtype(t)
                                   : t->bits == 32 ? RESLA_F32
                                                   : RESLA_F64,
                          .rows = t->shape[b->given],
                          .cols = column ? 1 : t->shape[b->given + 1],
                          .batch = b->inner.length,
                          .row_stride = tensor_stride(t, b->given),
                          .col_stride = column ? 1 : tensor_stride(t, b->given + 1),
                          .batch_stride = b->inner.strides[operand]};
}

resla_status batches_run(const routine *method, routine_call call, const tensor *const tensors[MAX_OPERANDS])
{
    batches b = {.tensors = tensors, .given = tensors[0]->ndim - 2, .inner = {.length = 1}};
    for (int axis = 0; axis < b.given; ++axis)
        add_axis(&b, axis);
    choose_inner(&b, method->has_info);
    int64_t turns = 1;
    for (int axis = 0; axis < b.outer_count; ++axis)
        turns *= b.outer[axis].length;

    resla_status status = RESLA_OK;
    resla_matrix views[MAX_OPERANDS];
    for (int64_t turn = 0; turn < turns && status == RESLA_OK; ++turn) {
        for (int i = 0; i < MAX_OPERANDS; ++i)
            if (tensors[i]) {
                views[i] = view_for_turn(&b, i, turn);
                call.operands[i] = &views[i];
                call.is_integer[i] = is_integer(tensors[i]);
            }
        status = method->run(&call);
    }
    return status;
}
