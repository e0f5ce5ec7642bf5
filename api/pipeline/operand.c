#include "api/pipeline/operand.h"

#include "runtime/base/overlap.h"

#include <inttypes.h>
#include <strings.h>

/* No axis spans more bytes than this, which leaves room to add and scale sizes without overflow. */
#define LARGEST_SPAN ((int64_t)1 << 56)

enum { WORKSPACE_ALIGNMENT = 16 };

const char named_by_caller[] = "the caller named it";

const char *const dtype_names[] = {"",           "RESLA_F32", "RESLA_F64", "RESLA_C64",
                                   "RESLA_C128", "RESLA_U8",  "RESLA_U16"};

/* The caller's names for each axis's length and stride. */
typedef struct field_names {
    const char *lengths[RESLA_MOST_AXES], *strides[RESLA_MOST_AXES];
} field_names;

#define EACH_AXIS(field)                                                                                     \
    {                                                                                                        \
        field "[0]", field "[1]", field "[2]", field "[3]", field "[4]", field "[5]", field "[6]",           \
            field "[7]"                                                                                      \
    }

static const field_names *fields_of(const problem *p)
{
    static const field_names of_arrays = {EACH_AXIS("shape"), EACH_AXIS("strides")},
                             of_matrices = {{"rows", "cols", "batch"},
                                            {"row_stride", "col_stride", "batch_stride"}};
    return p->op->takes_arrays ? &of_arrays : &of_matrices;
}

resla_status problem_begin(problem *p, resla_context *ctx, const op *kind, const void *parameters)
{
    TRY(context_check(ctx));
    *p = (problem){kind, {ctx, &ctx->gpu, NULL}, .parameters = parameters};
    return RESLA_OK;
}

static resla_status check_size(const resla_array *a, const char *name, const char *const *fields,
                               message *error)
{
    int64_t bytes = (int64_t)resla_dtype_size(a->dtype);
    if (bytes == 0)
        return REFUSE("%s.dtype is %d, which is no type", name, (int)a->dtype);
    if (a->flags)
        return REFUSE("%s.flags is %#x; it is reserved and must be zero", name, a->flags);
    if (a->ndim < 1 || a->ndim > RESLA_MOST_AXES)
        return REFUSE("%s.ndim is %" PRId64 "; expected 1 to %d", name, a->ndim, RESLA_MOST_AXES);
    for (int i = 0; i < a->ndim; ++i) {
        if (a->shape[i] < 0)
            return REFUSE("%s.%s is negative (%" PRId64 ")", name, fields[i], a->shape[i]);
        if (__builtin_mul_overflow(bytes, max64(a->shape[i], 1), &bytes) || bytes > LARGEST_SPAN)
            return REFUSE("%s.%s is %" PRId64 ", at which the size of %s overflows", name, fields[i],
                          a->shape[i], name);
    }
    return RESLA_OK;
}

resla_status problem_add_array(problem *p, int operand, const resla_array *a)
{
    message *error = p->on.gpu->error;
    if (!a)
        return REFUSE("%s is NULL", p->op->names[operand]);
    TRY(check_size(a, p->op->names[operand], fields_of(p)->lengths, error));
    if (dtype_is_integer(a->dtype) && !(p->op->integer_operands >> operand & 1))
        return REFUSE("%s.dtype is %s, which is only for the in and out of a convolution",
                      p->op->names[operand], dtype_names[a->dtype]);
    p->operands[operand] = p->op->takes_arrays ? array_canonical(a) : *a;
    return RESLA_OK;
}

resla_status problem_add_matrix(problem *p, int operand, const resla_matrix *v)
{
    const resla_array a = resla_array_of(v);
    return problem_add_array(p, operand, v ? &a : NULL);
}

resla_status problem_add_companion(problem *p, int operand, const resla_matrix *v, resla_dtype dtype)
{
    message *error = p->on.gpu->error;
    const char *name = p->op->names[operand], *first = p->op->names[0];
    const int64_t batch = problem_matrix(p, 0).batch;
    TRY(problem_add_matrix(p, operand, v));
    if (v->dtype != dtype)
        return REFUSE("%s.dtype is %s; for this %s it must be %s", name, dtype_names[v->dtype], first,
                      dtype_names[dtype]);
    if (v->batch != batch)
        return REFUSE("%s.batch is %" PRId64 ", but %s.batch is %" PRId64, name, v->batch, first, batch);
    return RESLA_OK;
}

resla_status problem_add_shaped(problem *p, int operand, const resla_matrix *v, resla_dtype dtype,
                                int64_t rows, int64_t cols)
{
    message *error = p->on.gpu->error;
    const char *name = p->op->names[operand];
    TRY(problem_add_companion(p, operand, v, dtype));
    if (v->rows != rows || v->cols != cols)
        return REFUSE("%s.%s is %" PRId64 "; %s must be %" PRId64 " x %" PRId64, name,
                      v->rows != rows ? "rows" : "cols", v->rows != rows ? v->rows : v->cols, name, rows,
                      cols);
    return RESLA_OK;
}

resla_status problem_add_optional(problem *p, int operand, const resla_matrix *v, int64_t rows, int64_t cols)
{
    const resla_matrix first = problem_matrix(p, 0),
                       none = resla_colmajor(NULL, first.dtype, rows, 0, first.batch);
    return problem_add_shaped(p, operand, v ? v : &none, first.dtype, rows, v ? cols : 0);
}

void problem_set_info(problem *p, svd_info *info, int64_t items)
{
    const resla_matrix v = info_view(info, items);
    p->operands[OPERAND_INFO] = resla_array_of(&v);
}

static resla_status check_strides(const resla_array *a, const char *name, const char *const *fields,
                                  bool output, message *error)
{
    for (int i = 0; i < a->ndim; ++i) {
        if (a->shape[i] == 1)
            continue;
        const int64_t stride = a->strides[i];
        const int64_t largest = LARGEST_SPAN / (int64_t)resla_dtype_size(a->dtype) / (a->shape[i] - 1);
        if (stride > largest || stride < -largest)
            return REFUSE("%s.%s is %" PRId64 ", at which addresses overflow", name, fields[i], stride);
        if (output && stride <= 0)
            return REFUSE("%s.%s is %" PRId64 "; an output's strides must be positive", name, fields[i],
                          stride);
    }
    if (!output || !array_overlaps_itself(a))
        return RESLA_OK;
    message_set(error, "%s overlaps itself", name);
    for (int i = 0; i < a->ndim; ++i)
        message_append(error, "%s %s.%s is %" PRId64, i ? "," : ":", name, fields[i], a->strides[i]);
    return RESLA_ERROR_ARGUMENT;
}

static resla_status check_pointer(const resla_array *a, const char *name, message *error)
{
    if (!a->data)
        return REFUSE("%s.data is NULL", name);
    const size_t alignment = resla_dtype_size(resla_real_dtype(a->dtype));
    if ((uintptr_t)a->data % alignment)
        return REFUSE("%s.data is not aligned to %zu bytes", name, alignment);
    return RESLA_OK;
}

static resla_status check_each(const problem *p, bool with_pointers)
{
    for (int i = 0; i < MAX_OPERANDS; ++i) {
        if (!problem_has(p, i))
            continue;
        if (with_pointers)
            TRY(check_pointer(&p->operands[i], p->op->names[i], p->on.gpu->error));
        TRY(check_strides(&p->operands[i], p->op->names[i], fields_of(p)->strides, i >= p->op->inputs,
                          p->on.gpu->error));
    }
    return RESLA_OK;
}

resla_status check_addresses(const problem *p)
{
    return check_each(p, true);
}

static bool is_alias(const problem *p, int output, int input)
{
    const resla_array *out = &p->operands[output], *in = &p->operands[input];
    return p->op->may_alias && output == p->op->inputs && input == 0 && out->data == in->data &&
           arrays_lie_alike(out, in);
}

resla_status check_overlap(const problem *p)
{
    message *error = p->on.gpu->error;
    for (int i = p->op->inputs; i < MAX_OPERANDS && !p->in_place; ++i)
        for (int j = 0; j < i && p->operands[i].data; ++j)
            if (p->operands[j].data && !is_alias(p, i, j) && arrays_overlap(&p->operands[i], &p->operands[j]))
                return REFUSE("%s.data overlaps %s.data", p->op->names[i], p->op->names[j]);
    return RESLA_OK;
}

static const char *difference(const resla_array *a, const resla_array *b, const problem *p)
{
    if (a->dtype != b->dtype || a->ndim != b->ndim)
        return a->dtype != b->dtype ? "dtype" : "ndim";
    for (int i = 0; i < a->ndim; ++i)
        if (a->shape[i] != b->shape[i])
            return fields_of(p)->lengths[i];
    for (int i = 0; i < a->ndim && p->op->takes_arrays; ++i)
        if (a->strides[i] != b->strides[i])
            return fields_of(p)->strides[i];
    return NULL;
}

resla_status check_as_planned(const problem *call, const problem *planned)
{
    message *error = call->on.gpu->error;
    for (int i = 0; i < OPERAND_INFO; ++i) {
        const char *field =
            call->operands[i].dtype ? difference(&call->operands[i], &planned->operands[i], call) : NULL;
        if (field)
            return REFUSE("%s.%s is not what the plan was made for", call->op->names[i], field);
    }
    if (call->in_place && !planned->in_place && !planned->is_idle)
        return REFUSE("%s.data is %s.data, but the plan was not made to work in place",
                      call->op->names[call->op->inputs], call->op->names[0]);
    return RESLA_OK;
}

resla_status check_workspace(const problem *call, void *workspace, size_t given, size_t needed)
{
    message *error = call->on.gpu->error;
    const resla_matrix view = workspace_view(workspace, needed);
    const resla_array used = resla_array_of(&view);
    int location = 0;
    if (given < needed)
        return REFUSE("workspace_size is %zu, but the plan needs %zu bytes", given, needed);
    if ((uintptr_t)workspace % WORKSPACE_ALIGNMENT)
        return REFUSE("workspace is not aligned to %d bytes", WORKSPACE_ALIGNMENT);
    TRY(context_locate(call->on.ctx, workspace, "workspace", &location));
    if ((location < 0) != on_host(call))
        return REFUSE("workspace must be %s memory for this plan", on_host(call) ? "host" : "device");
    for (int i = 0; i < MAX_OPERANDS; ++i)
        if (problem_has(call, i) && arrays_overlap(&used, &call->operands[i]))
            return REFUSE("workspace overlaps %s.data", call->op->names[i]);
    return RESLA_OK;
}

void note_location(residency *where, int location)
{
    where->any_on_device |= location >= 0;
    where->any_on_host |= location < 0;
    where->any_pinned |= location == MEMORY_PINNED;
}

resla_status problem_locate(problem *p)
{
    resla_context *ctx = p->on.ctx;
    for (int i = 0; i < MAX_OPERANDS; ++i) {
        if (!problem_has(p, i))
            continue;
        if (!p->operands[i].data)
            TRY(context_start(ctx));
        int location = context_has_gpu(ctx) ? ctx->gpu.ordinal : MEMORY_PAGEABLE;
        if (p->operands[i].data)
            TRY(context_locate(ctx, p->operands[i].data, p->op->names[i], &location));
        p->on_device[i] = location >= 0;
        note_location(&p->where, location);
    }
    return RESLA_OK;
}

static const char *why_on_host(const problem *p)
{
    const resla_context *ctx = p->on.ctx;
    if (p->method && p->op->host_method && strcasecmp(p->method, p->op->host_method) == 0)
        return named_by_caller;
    if (!context_has_gpu(ctx))
        return "the context uses no GPU";
    if (ctx->options.backend == RESLA_BACKEND_AUTO && p->where.any_on_host && !p->where.any_on_device &&
        p->op->gpu_gain(p) < 1)
        return "the data is on the host and too small to repay the trip";
    return NULL;
}

resla_status problem_place(problem *p, bool executed)
{
    if (executed || p->op->takes_arrays)
        TRY(check_each(p, executed));
    if (executed)
        TRY(check_overlap(p));
    TRY(problem_locate(p));
    p->on.host_reason = why_on_host(p);
    if (!on_host(p) && p->on.ctx->is_unstarted) {
        TRY(context_start(p->on.ctx));
        p->on.host_reason = why_on_host(p);
    }
    return RESLA_OK;
}

resla_status check_download(resla_context *ctx, const char *name)
{
    if (ctx->options.flags & RESLA_ALLOW_DOWNLOAD)
        return RESLA_OK;
    return FAIL(&ctx->error, RESLA_ERROR_UNSUPPORTED,
                "%s.data is device memory, but the plan runs on the host; RESLA_ALLOW_DOWNLOAD permits that",
                name);
}
