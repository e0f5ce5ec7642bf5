/* What every op asks of its operands: that they are sound, and where they are. */
#ifndef RESLA_API_PIPELINE_OPERAND_H
#define RESLA_API_PIPELINE_OPERAND_H

#include "api/context.h"
#include "api/pipeline/op.h"

/* For checks, which all have a message called `error`. */
#define REFUSE(...) FAIL(error, RESLA_ERROR_ARGUMENT, __VA_ARGS__)

extern const char *const dtype_names[];

/* The reason for the host that is no fallback. */
extern const char named_by_caller[];

/* Checks a context, and starts a problem with no operands on its first card. */
resla_status problem_begin(problem *p, resla_context *ctx, const op *kind, const void *parameters);

/* These check an operand's type, flags and sizes, and add it. */
resla_status problem_add_array(problem *p, int operand, const resla_array *a);
resla_status problem_add_matrix(problem *p, int operand, const resla_matrix *v);

/* The same for a matrix that must have this type and the batch of the first operand. */
resla_status problem_add_companion(problem *p, int operand, const resla_matrix *v, resla_dtype dtype);

/* The same, and it must have this shape. */
resla_status problem_add_shaped(problem *p, int operand, const resla_matrix *v, resla_dtype dtype,
                                int64_t rows, int64_t cols);

/* The same with the first operand's type. NULL adds one with no columns. */
resla_status problem_add_optional(problem *p, int operand, const resla_matrix *v, int64_t rows, int64_t cols);

/* As a column of doubles for each item. */
void problem_set_info(problem *p, svd_info *info, int64_t items);

/* Pointers and strides, each operand by itself; and then overlap between them. */
resla_status check_addresses(const problem *p);
resla_status check_overlap(const problem *p);

/* Refuses operands that differ from the planned ones in more than the op leaves free. */
resla_status check_as_planned(const problem *call, const problem *planned);

/* The caller's workspace, by itself and against the operands. */
resla_status check_workspace(const problem *call, void *workspace, size_t given, size_t needed);

static inline resla_matrix workspace_view(void *workspace, size_t bytes)
{
    return resla_colmajor(workspace, RESLA_F32, (int64_t)(bytes / sizeof(float)), 1, 1);
}

/* Refuses device memory for work on the host, unless the context allows it. */
resla_status check_download(resla_context *ctx, const char *name);

/* Adds a location, as context_locate gives it, to what is known of a call. */
void note_location(residency *where, int location);

/* Finds which memory holds each operand. Only planning allows no pointer, and takes it for resla_alloc's. */
resla_status problem_locate(problem *p);

/* Comes once a call's operands are all there: checks their addresses, locates them and chooses the executor.
 */
resla_status problem_place(problem *p, bool executed);

#endif
