#include "host_fallback/svd/host_svd.h"

#include "host_fallback/blas_room.h"
#include "host_fallback/svd/deliver.h"
#include "runtime/base/view.h"

static bool shape_is_empty(const svd_shape *shape)
{
    return shape->m == 0 || shape->n == 0 || shape->batch == 0;
}

/* One thread's part of the workspace. */
typedef union share {
    scratch exact;
    randomized_scratch sketch;
} share;

static share take_share(const host_plan *plan, workspace_layout *from)
{
    return plan->sketch.m ? (share){.sketch = randomized_prepare(&plan->sketch, from)}
                          : (share){.exact = scratch_partition(&plan->tall, from)};
}

static resla_status plan_exact(host_plan *plan, message *error)
{
    const svd_shape *shape = &plan->shape;
    const int64_t k = min64(shape->m, shape->n), vectors = max64(shape->u_cols, shape->vh_rows);
    char job = 'N';
    if (vectors > 0)
        job = vectors > k ? 'A' : 'S';
    TRY(driver_plan_init(&plan->tall, shape->dtype, job, max64(shape->m, shape->n), k, error));
    plan->partition = partition_choose(&plan->tall, shape->batch);
    return RESLA_OK;
}

resla_status host_svd_plan(host_plan *plan, const svd_shape *shape, const svd_options *sketch, message *error)
{
    *plan = (host_plan){.shape = *shape, .driver = "gesdd"};
    if (shape_is_empty(shape))
        return RESLA_OK;
    TRY(blas_prepare(error));

    /* The randomized method is for large matrices, which go one at a time on OpenBLAS's threads. */
    plan->partition = partition_alone(shape->batch);
    TRY(sketch ? randomized_plan_init(&plan->sketch, shape, sketch, error) : plan_exact(plan, error));
    if ((sketch ? &plan->sketch.small : &plan->tall)->drivers[0] == DRIVER_GESVD)
        plan->driver = "gesvd";

    workspace_layout sizing = {0};
    (void)take_share(plan, &sizing);
    TRY(partition_set_share(&plan->partition, sizing, shape->m, shape->n, error));
    plan->workspace_size = partition_workspace_size(&plan->partition);
    return RESLA_OK;
}

typedef struct svd_job {
    const host_plan *plan;
    const truncation *rules;
    const svd_operands *operands;
    _Atomic int64_t *retries;
} svd_job;

static status_word solve_chunk(const void *argument, workspace_layout room, int64_t first, int64_t end)
{
    const svd_job *job = argument;
    const host_plan *plan = job->plan;
    const svd_operands *operands = job->operands;
    share w = take_share(plan, &room);
    (plan->sketch.m ? &w.sketch.small : &w.exact)->retries = job->retries;
    const bool truncating = truncation_is_on(job->rules) && plan->shape.triplets > 0;
    status_word failure = 0;
    for (int64_t b = first; b < end; b++) {
        if (plan->mask && !plan->mask[b])
            continue;
        svd_info info = plan->sketch.m ? randomized_svd(&plan->shape, &plan->sketch, &w.sketch, operands, b)
                                       : matrix_svd(&plan->shape, &plan->tall, &w.exact, operands, b);
        if (truncating)
            truncation_apply(job->rules, spectrum_of(&operands->s, b), &info);
        batch_record(operands->info, b, info, &failure);
    }
    return failure;
}

static void solve_empty(const svd_operands *operands, int64_t batch)
{
    /* A batch that occupies no memory can be of any length. */
    if (!operands->info && view_is_empty(&operands->u) && view_is_empty(&operands->vh))
        return;
    for (int64_t b = 0; b < batch; b++) {
        const svd_info info = deliver_empty(operands, b);
        if (operands->info)
            operands->info[b] = info;
    }
}

status_word host_svd_execute(const host_plan *plan, const truncation *rules, const svd_operands *operands,
                             void *workspace, _Atomic int64_t *retries)
{
    if (shape_is_empty(&plan->shape)) {
        solve_empty(operands, plan->shape.batch);
        return 0;
    }
    return batch_solve(&plan->partition, plan->shape.batch, workspace, solve_chunk,
                       &(svd_job){plan, rules, operands, retries});
}
