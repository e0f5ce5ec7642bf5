#include "api/host_solve.h"

#include "api/list_plan.h"
#include "api/transfers.h"

#include <stdlib.h>

void host_solve_part(const svd_plan *plan, const svd_operands *part, int64_t first, void *workspace,
                     verdict *word)
{
    host_plan shorter = plan->host;
    _Atomic int64_t retries = 0;
    shorter.shape.batch = part->a.batch;
    const verdict found = host_svd_execute(&shorter, &plan->rules, part, workspace, &retries);
    if (found && !*word)
        *word = VERDICT(first + VERDICT_MATRIX(found), VERDICT_CODE(found));
    context_count_lapack_retries(plan->ctx, retries);
}

/* Without a callback, a batch is one slice. With it, each slice is still long enough to occupy the threads.
 */
static resla_status solve_in_slices(const svd_plan *plan, const resla_matrix local[OPERAND_COUNT],
                                    void *workspace, verdict *word)
{
    enum { MOST_SLICES = 100, LEAST_TURNS = 32 };
    const spread *threads = &plan->host.spread;
    const int64_t batch = plan->shape.batch,
                  least = threads->threads > 1 ? LEAST_TURNS * threads->chunk * threads->threads : 1,
                  step = plan->heard.callback ? max64(least, ceil_div(batch, MOST_SLICES)) : batch;
    for (int64_t first = 0; first < batch; first += step) {
        if (first > 0)
            TRY(progress_tell(plan->heard, (double)first / (double)batch, &plan->ctx->error));
        const svd_operands part = operands_slice(local, first, min64(step, batch - first));
        host_solve_part(plan, &part, first, workspace, word);
    }
    return RESLA_OK;
}

static resla_status solve(const svd_plan *plan, const svd_call *call, void *staging, void *workspace,
                          verdict *word)
{
    device *gpu = &plan->ctx->gpu;
    resla_matrix local[OPERAND_COUNT];
    (void)call_localise(plan, call, local, staging);

    TRY(call_load_inputs(plan, call, local));
    /* The stream may still be using pinned memory. */
    if (gpu->open && (call->where.any_on_device || call->where.any_pinned))
        TRY(device_wait(gpu));
    _Atomic int64_t retries = 0;
    *word = 0;
    if (plan->list)
        *word =
            host_list_execute(&plan->list->host, &plan->rules, local[OPERAND_INFO].data, workspace, &retries);
    else
        TRY(solve_in_slices(plan, local, workspace, word));
    context_count_lapack_retries(plan->ctx, retries);
    TRY(call_store_outputs(plan, call, local));
    return call->where.any_on_device ? device_wait(gpu) : RESLA_OK;
}

resla_status solve_on_host(const svd_plan *plan, const svd_call *call, void *workspace, verdict *word)
{
    resla_matrix local[OPERAND_COUNT];
    const size_t staging_size = call_localise(plan, call, local, NULL);
    const size_t size = staging_size + (workspace ? 0 : plan->solver_size);
    char *memory = malloc(size ? size : 1);
    if (!memory)
        return FAIL(&plan->ctx->error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes of host workspace",
                    size);
    const resla_status status =
        solve(plan, call, memory, workspace ? workspace : memory + staging_size, word);
    free(memory);
    return status;
}
