#include "api/eigh/eigh_solver.h"

#include "solver/common/svd_work.h"
#include "solver/eigh/eigh.h"

#include <math.h>

/* An estimate: the host needs under half of an SVD's time, while the card's latency falls by less. */
static const double share_of_svd_gain = 0.6;

double eigh_gain(const problem *p, const eigh_shape *shape)
{
    const svd_shape like = {shape->dtype, shape->n, shape->n, shape->batch,
                            .u_cols = shape->vectors ? shape->count : 0};
    return p->method ? INFINITY : share_of_svd_gain * shape_gain(&like);
}

resla_status eigh_solver_create(eigh_solver *solver, const problem *p, const eigh_shape *shape,
                                requirements *needs)
{
    if (on_host(p)) {
        TRY(require_lapack(p, needs));
        TRY(host_eigh_plan_init(&solver->host, shape, p->on.gpu->error));
        require_threads(&solver->host.partition, needs);
    } else {
        TRY(solver_plan_create_eigh(&solver->gpu, p->on.gpu, shape, p->method));
        require_solver(&solver->gpu, needs);
    }
    return RESLA_OK;
}

size_t eigh_solver_size(const eigh_solver *solver, const problem *p)
{
    return on_host(p) ? partition_workspace_size(&solver->host.partition) : solver->gpu.workspace_size;
}

resla_status eigh_solver_run(const eigh_solver *solver, const problem *p, const eigh_operands *x,
                             void *workspace, status_sink sink)
{
    if (on_host(p)) {
        _Atomic int64_t retries = 0;
        sink_post(sink, host_eigh_execute(&solver->host, x, workspace, &retries));
        count_lapack_retries(p->on.gpu, retries);
        return RESLA_OK;
    }
    solver_plan numbered = solver->gpu;
    numbered.first_matrix = sink.first;
    return solver_execute_eigh(&numbered, p->on.gpu, x, workspace, sink.word);
}

void eigh_solver_describe(const void *state, const problem *p, message *to)
{
    const eigh_solver *solver = state;
    if (on_host(p))
        describe_on_host(p, LAPACK_METHOD, eigh_driver_name(&solver->host.drivers), to);
    else
        describe_on_gpu(&solver->gpu, to);
    describe_promises(p, to);
}
