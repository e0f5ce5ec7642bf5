#include "api/linalg/linalg_op.h"

#include "host_fallback/blas_room.h"
#include "solver/common/svd_work.h"

#include <string.h>

/* A product alone never repays the trip. */
double linalg_op_gpu_gain(const problem *call)
{
    const linalg_call *t = call->parameters;
    return t->shape.dtype ? svd_gain(call, shape_gain(&t->shape)) : 0;
}

/* The second SVD skips matrices, which only methods that call no vendor's library can. */
static resla_status create_solvers(linalg_state *s, const problem *chunk, requirements *needs)
{
    const linalg_call *t = chunk->parameters;
    svd_shape shape = t->shape;
    shape.batch = problem_matrix(chunk, 0).batch;
    TRY(svd_solver_create(&s->first, chunk, &shape, &t->svd.options, needs));
    s->second = s->first;
    if (!t->solves_again || on_host(chunk) || strcmp(needs->method, "fused") == 0 ||
        strcmp(needs->method, "refined") == 0 || strcmp(needs->method, "gram") == 0)
        return RESLA_OK;
    svd_options options = t->svd.options;
    options.method = "gram";
    return solver_plan_create(&s->second.gpu, chunk->on.gpu, &shape, &options);
}

static resla_status create_eigensolver(linalg_state *s, const problem *chunk, requirements *needs)
{
    const linalg_call *t = chunk->parameters;
    const resla_matrix a = problem_matrix(chunk, 0);
    needs->talks = false; /* only the first SVD could have */
    return eigh_solver_create(&s->eigh, chunk,
                              &(eigh_shape){t->shape.dtype, a.rows, a.batch, a.rows, .vectors = true}, needs);
}

resla_status linalg_op_create(void *state, const problem *chunk, requirements *needs)
{
    const linalg_call *t = chunk->parameters;
    needs->method = "none";
    needs->grain = 1;
    if (on_host(chunk))
        TRY(blas_prepare(chunk->on.gpu->error));
    if (t->shape.dtype)
        TRY(create_solvers(state, chunk, needs));
    if (t->by_eigh)
        TRY(create_eigensolver(state, chunk, needs));
    needs->vendor = VENDOR_ON_OPERANDS;
    return builder_follow(state, chunk, NULL, (status_sink){0}).status;
}

size_t linalg_op_workspace_size(const void *state, const problem *chunk)
{
    return builder_follow(state, chunk, NULL, (status_sink){0}).peak;
}

resla_status linalg_op_run(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    return builder_follow(state, chunk, workspace, sink).status;
}

void linalg_op_describe(const void *state, const problem *call, message *to)
{
    const linalg_call *t = call->parameters;
    const linalg_state *s = state;
    if (t->by_eigh)
        eigh_solver_describe(&s->eigh, call, to);
    else if (t->shape.dtype)
        svd_solver_describe(&s->first, call, &t->svd, to);
    else
        message_append(to, "a product on the %s%s", on_host(call) ? "host: " : "GPU; silent",
                       on_host(call) ? call->on.host_reason : "");
    if (t->fit.ridge > 0)
        message_append(to, "; ridge %g, in double precision", t->fit.ridge);
    if (t->each.marchenko_pastur)
        message_append(to, "; truncated by the Marchenko-Pastur rule");
}
