#include "api/eigh/eigh_op.h"

static eigh_shape shape_in(const problem *p)
{
    const eigh_parameters *given = p->parameters;
    const resla_matrix a = problem_matrix(p, EIGH_A);
    return (eigh_shape){a.dtype,
                        a.rows,
                        a.batch,
                        problem_matrix(p, EIGH_W).rows,
                        problem_matrix(p, EIGH_V).cols > 0,
                        given->upper,
                        given->largest};
}

static double gpu_gain(const problem *call)
{
    const eigh_shape shape = shape_in(call);
    return eigh_gain(call, &shape);
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const eigh_shape shape = shape_in(chunk);
    return eigh_solver_create(state, chunk, &shape, needs);
}

static size_t workspace_size(const void *state, const problem *chunk)
{
    return eigh_solver_size(state, chunk);
}

static resla_status run(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    const eigh_operands x = {problem_matrix(chunk, EIGH_A), problem_matrix(chunk, EIGH_W),
                             problem_matrix(chunk, EIGH_V), chunk->operands[OPERAND_INFO].data};
    return eigh_solver_run(state, chunk, &x, workspace, sink);
}

const op eigh_op = {.names = {"a", "w", "v", [OPERAND_INFO] = "info"},
                    EIGH_OP,
                    .gpu_gain = gpu_gain,
                    .create = create,
                    .workspace_size = workspace_size,
                    .run = run};
