#include "api/qr/qr_op.h"

#include "api/backends.h"
#include "host_fallback/qr/host_qr.h"
#include "solver/common/svd_work.h"
#include "solver/qr/qr.h"

#include <math.h>

/* An estimate: the host needs a sixth of an SVD's time, while the card's latency falls by less. */
static const double share_of_svd_gain = 0.3;

typedef union qr_solver {
    host_qr_plan host;
    solver_plan gpu;
} qr_solver;

static qr_shape shape_in(const problem *p)
{
    const resla_matrix a = problem_matrix(p, QR_A);
    return (qr_shape){
        a.dtype, a.rows, a.cols, a.batch, problem_matrix(p, QR_R).rows, problem_matrix(p, QR_Q).cols};
}

static double gpu_gain(const problem *call)
{
    const qr_shape shape = shape_in(call);
    const svd_shape like = {shape.dtype, shape.m, shape.n, shape.batch, .u_cols = shape.q_cols};
    return call->method ? INFINITY : share_of_svd_gain * shape_gain(&like);
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    qr_solver *solver = state;
    const qr_shape shape = shape_in(chunk);
    if (on_host(chunk)) {
        TRY(require_lapack(chunk, needs));
        TRY(host_qr_plan_init(&solver->host, &shape, chunk->on.gpu->error));
        require_threads(&solver->host.partition, needs);
    } else {
        TRY(solver_plan_create_qr(&solver->gpu, chunk->on.gpu, &shape, chunk->method));
        require_solver(&solver->gpu, needs);
    }
    return RESLA_OK;
}

static size_t workspace_size(const void *state, const problem *chunk)
{
    const qr_solver *solver = state;
    return on_host(chunk) ? partition_workspace_size(&solver->host.partition) : solver->gpu.workspace_size;
}

static resla_status run(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    const qr_solver *solver = state;
    const qr_operands x = {problem_matrix(chunk, QR_A), problem_matrix(chunk, QR_Q),
                           problem_matrix(chunk, QR_R), chunk->operands[OPERAND_INFO].data};
    if (on_host(chunk)) {
        sink_post(sink, host_qr_execute(&solver->host, &x, workspace));
        return RESLA_OK;
    }
    solver_plan numbered = solver->gpu;
    numbered.first_matrix = sink.first;
    return solver_execute_qr(&numbered, chunk->on.gpu, &x, workspace, sink.word);
}

static void describe(const void *state, const problem *call, message *to)
{
    if (on_host(call))
        describe_on_host(call, LAPACK_METHOD, "geqrf", to);
    else
        describe_on_gpu(&((const qr_solver *)state)->gpu, to);
    describe_promises(call, to);
}

const op qr_op = {.names = {"a", "q", "r", [OPERAND_INFO] = "info"},
                  .inputs = 1,
                  .parameters_size = sizeof(qr_parameters),
                  .state_size = sizeof(qr_solver),
                  .prefix = "qr",
                  .host_method = LAPACK_METHOD,
                  .is_cheap = true,
                  .gpu_gain = gpu_gain,
                  .batch_axes = matrix_batch_axes,
                  .create = create,
                  .workspace_size = workspace_size,
                  .run = run,
                  .describe = describe};
