/* The passes on the host, where the matrix is one block. */
#include "api/svd/tsqr/tsqr_job.h"
#include "host_fallback/blas.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/host_svd.h"
#include "runtime/base/layout.h"

#include <math.h>
#include <stdlib.h>

typedef struct host_room {
    resla_matrix scaled, q;
    void *workspace;
} host_room;

static host_room partition(const host_plan *plan, workspace_layout *room)
{
    const svd_shape *shape = &plan->shape;
    host_room r = {.scaled = layout_take_matrices(room, shape->dtype, shape->m, shape->n, 1)};
    r.q = layout_take_matrices(room, shape->dtype, shape->m, shape->u_cols, 1);
    r.workspace = layout_take(room, 1, 1, plan->workspace_size);
    return r;
}

static resla_status run(const tsqr_job *job, const host_plan *plan, const host_room *r, block_factors *found)
{
    const truncation none = no_truncation();
    _Atomic int64_t retries = 0;
    double scale = 1;
    found->exponents[0] = NAN;
    if (packed_load(&r->scaled, &job->a, &scale)) {
        found->exponents[0] = ilogb(scale);
        (void)host_svd_execute(plan, &none,
                               &(svd_operands){r->scaled, r->q, found->s, found->vh, found->info},
                               r->workspace, &retries);
    }
    count_lapack_retries(job->gpu, retries);
    TRY(block_factors_solve(found, job));
    if (job->u.cols) {
        const resla_matrix u = view_block(r->scaled, 0, 0, job->u.rows, job->u.cols);
        blas_gemm(A_B, &r->q, &found->stack.weights, 0, &u);
        view_copy(&job->u, &u);
    }
    return RESLA_OK;
}

resla_status tsqr_on_host(const tsqr_job *job)
{
    message *error = job->gpu->error;
    const svd_shape shape = block_shape(job, job->a.rows);
    host_plan plan;
    block_factors found;
    workspace_layout room = {NULL, 0};
    TRY(host_svd_plan(&plan, &shape, NULL, error));
    (void)partition(&plan, &room);
    TRY(block_factors_create(&found, job, 1));
    void *memory = malloc(room.size);
    const host_room r = partition(&plan, &(workspace_layout){memory, 0});
    const resla_status status =
        memory ? run(job, &plan, &r, &found)
               : FAIL(error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes of host workspace", room.size);
    free(memory);
    free(found.info);
    return status;
}
