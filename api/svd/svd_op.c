#include "api/svd/svd_op.h"

#include "solver/common/svd_work.h"

static svd_shape shape_in(const problem *p)
{
    const svd_operands x = svd_operands_of(p);
    return shape_of(&x);
}

static double gpu_gain(const problem *call)
{
    const svd_shape shape = shape_in(call);
    return svd_gain(call, shape_gain(&shape));
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const svd_shape shape = shape_in(chunk);
    return svd_solver_create(state, chunk, &shape, &((const svd_parameters *)chunk->parameters)->options,
                             needs);
}

static size_t workspace_size(const void *state, const problem *chunk)
{
    const svd_operands x = svd_operands_of(chunk);
    return svd_solver_size(state, chunk, &((const svd_parameters *)chunk->parameters)->rules, &x);
}

static resla_status run(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    return svd_solver_run(state, chunk, &((const svd_parameters *)chunk->parameters)->rules,
                          svd_operands_of(chunk), NULL, workspace, sink);
}

static void describe(const void *state, const problem *call, message *to)
{
    svd_solver_describe(state, call, call->parameters, to);
}

const op svd_op = {.names = {"a", "u", "s", "vh", [OPERAND_INFO] = "info"},
                   .inputs = 1,
                   .parameters_size = sizeof(svd_parameters),
                   .key_size = offsetof(svd_parameters, rules),
                   .state_size = sizeof(svd_solver),
                   .host_method = LAPACK_METHOD,
                   .is_cheap = true,
                   .gpu_gain = gpu_gain,
                   .batch_axes = matrix_batch_axes,
                   .create = create,
                   .workspace_size = workspace_size,
                   .run = run,
                   .describe = describe,
                   .out_of_core = &tsqr_op};
