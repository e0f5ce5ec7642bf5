/* A call as an op. */
#ifndef RESLA_API_LINALG_LINALG_OP_H
#define RESLA_API_LINALG_LINALG_OP_H

#include "api/linalg/op_builder.h"

double linalg_op_gpu_gain(const problem *call);
resla_status linalg_op_create(void *state, const problem *chunk, requirements *needs);
size_t linalg_op_workspace_size(const void *state, const problem *chunk);
resla_status linalg_op_run(const void *state, const problem *chunk, void *workspace, status_sink sink);
void linalg_op_describe(const void *state, const problem *call, message *to);

/* The out_of_core of those that have an SVD. */
extern const op long_linalg_op;

/* All of such an op but its operands. */
#define LINALG_OP                                                                                            \
    .parameters_size = sizeof(linalg_call), .key_size = offsetof(linalg_call, svd.rules),                    \
    .state_size = sizeof(linalg_state), .host_method = LAPACK_METHOD, .is_cheap = true,                      \
    .gpu_gain = linalg_op_gpu_gain, .batch_axes = matrix_batch_axes, .create = linalg_op_create,             \
    .workspace_size = linalg_op_workspace_size, .run = linalg_op_run, .describe = linalg_op_describe

#endif
