/* The SVD's table of methods, and the steps that come before and after any factorisation's. */
#include "runtime/device/launch.h"
#include "solver/method.h"

#include <inttypes.h>
#include <strings.h>

static const method *const svd_methods[] = {&refined_method,
                                            &fused_method,
                                            &gesvdp_method,
                                            &bidiagonal_method,
                                            &gram_method,
                                            &jacobi_method,
                                            &randomized_method,
                                            &gesvdj_method,
                                            &gesvdj_batched_method,
                                            &gesvd_method,
                                            NULL};
static const factorisation svd = {svd_methods, .is_svd = true};

/* Kernels count the short side in ints and its tiles in a grid; no card holds a square matrix this large. */
enum { MAX_COLUMNS = 1 << 17 };

resla_status solver_attach(device *gpu)
{
    gpu->probe = probe_kernel();
    TRY(caps_fit_build(&gpu->card, gpu->probe, gpu->description.text, gpu->error));
    gpu->caps = gpu->card;
    return RESLA_OK;
}

static int64_t short_side(const solver_plan *plan)
{
    return min64(plan->tall.m, plan->tall.n);
}

static bool is_whole(const solver_plan *plan)
{
    return plan->method->solve_whole && short_side(plan);
}

/* Lays out the workspace for the matrices of `part` and, given a status `word`, solves them. */
static resla_status solve_chunk(const solver_plan *plan, device *gpu, const svd_operands *part, int64_t first,
                                workspace_layout *room, status_word *word)
{
    const int64_t count = part->a.batch;
    /* Blocks that wait for one another must fit the stream that the plan is run on. */
    device_caps caps = plan->caps;
    if (word)
        caps_narrow(&caps, &gpu->caps);
    job work = {
        .plan = plan,
        .gpu = gpu,
        .q = {gpu->stream, &caps, NULL, count, 0},
        .a = plan->transposed ? view_transposed(part->a) : part->a,
        .left = plan->transposed ? view_transposed(part->vh) : part->u,
        .right = plan->transposed ? part->u : view_transposed(part->vh),
    };
    if (is_whole(plan)) {
        if (word)
            plan->method->solve_whole(
                plan, gpu, &(svd_operands){work.a, work.left, part->s, work.right, part->info}, first, word);
        return RESLA_OK;
    }
    work.q.states = layout_take(room, count, 1, sizeof(matrix_state));
    work.values = take_matrix(&work, room, RESLA_F64, short_side(plan), 1);
    work.signs.phases = take_matrix(&work, room, work.a.dtype, part->vh.rows, 1);
    work.signs.pivots = take_matrix(&work, room, RESLA_F64, part->vh.rows, 1);
    work.signs.segments =
        take_matrix(&work, room, RESLA_F64, ceil_div(part->vh.cols, SIGN_SEGMENT), part->vh.rows);
    if (!word)
        return short_side(plan) ? plan->method->solve(&work, room) : RESLA_OK;

    TRY(device_zero(gpu, work.q.states, (size_t)count * sizeof(matrix_state)));
    if (plan->mask)
        launch_mask(work.q, solver_mask_from(plan, first));
    if (short_side(plan)) {
        TRY(plan->method->solve(&work, room));
    } else {
        launch_identity(work.q, work.left);
    }
    launch_finish(work.q, (finish_args){work.values, *part, plan->kind->is_svd, plan->negated,
                                        plan->keeps_unconverged, first, word});
    return RESLA_OK;
}

static size_t workspace_for(const solver_plan *plan, device *gpu, const svd_shape *shape, int64_t count)
{
    const svd_operands sizes = {.a = resla_colmajor(NULL, shape->dtype, shape->m, shape->n, count),
                                .u = resla_colmajor(NULL, shape->dtype, shape->m, shape->u_cols, count),
                                .vh = resla_colmajor(NULL, shape->dtype, shape->vh_rows, shape->n, count)};
    workspace_layout room = {NULL, 0};
    (void)solve_chunk(plan, gpu, &sizes, 0, &room, NULL);
    return room.size;
}

static resla_status choose_method(solver_plan *plan, device *gpu, const svd_options *options)
{
    const char *name = options->method;
    message known = {""};
    for (int i = 0; plan->kind->methods[i]; ++i) {
        const method *m = plan->kind->methods[i];
        if (name)
            plan->reason = strcasecmp(name, m->name) == 0 ? "the caller named it" : NULL;
        else
            plan->reason =
                m->suits && (m->silent || options->flags & SVD_ALLOW_VENDOR) ? m->suits(plan) : NULL;
        if (plan->reason) {
            plan->method = m;
            plan->named = name != NULL;
            plan->name = m->name;
            plan->silent = m->silent;
            plan->bounded = m->bounded;
            return RESLA_OK;
        }
        const message before = known;
        message_set(&known, "%s, %s", before.text, m->name);
    }
    return FAIL(gpu->error, RESLA_ERROR_ARGUMENT, "options.method is \"%s\"; expected auto%s or lapack", name,
                known.text);
}

static void narrow(solver_plan *plan, device *gpu, const svd_shape *shape)
{
    while (plan->workspace_size > CHUNK_BYTES && plan->chunk > 1) {
        plan->chunk = ceil_div(plan->chunk, 2);
        plan->workspace_size = workspace_for(plan, gpu, shape, plan->chunk);
    }
}

static resla_status plan_step(solver_plan *plan, const solver_plan *whole, device *gpu,
                              const svd_shape *shape);

static resla_status create(solver_plan *plan, device *gpu, const factorisation *kind, const device_caps *caps,
                           const svd_shape *shape, const svd_options *options, bool padded)
{
    *plan = (solver_plan){.kind = kind,
                          .keeps_unconverged = svd_keeps_unconverged(options),
                          .caps = *caps,
                          .tall = *shape,
                          .padded = padded,
                          .transposed = kind->is_svd && shape->m < shape->n,
                          .max_sweeps = options->max_sweeps,
                          .seed = options->seed,
                          .oversampling = options->oversampling,
                          .power_iterations = options->power_iterations,
                          .plan_step = plan_step,
                          .execute = solver_execute};
    if (plan->transposed)
        plan->tall = (svd_shape){shape->dtype,    shape->n,       shape->m,     shape->batch,
                                 shape->triplets, shape->vh_rows, shape->u_cols};
    if (short_side(plan) > MAX_COLUMNS)
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "a.rows and a.cols are both %" PRId64 " or more; the GPU's limit on the smaller is %d",
                    short_side(plan), MAX_COLUMNS);
    TRY(choose_method(plan, gpu, options));
    if (shape->batch == 0)
        return RESLA_OK;

    plan->chunk = min64(shape->batch, is_whole(plan) ? INT32_MAX : MAX_MATRICES);
    if (plan->method->prepare && short_side(plan))
        TRY(plan->method->prepare(plan, gpu));
    plan->workspace_size = workspace_for(plan, gpu, shape, plan->chunk);
    narrow(plan, gpu, shape);
    if (plan->workspace_size == SIZE_MAX)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "the workspace for this shape of a overflows");
    return RESLA_OK;
}

resla_status solver_plan_create(solver_plan *plan, device *gpu, const svd_shape *shape,
                                const svd_options *options)
{
    return create(plan, gpu, &svd, &gpu->caps, shape, options, false);
}

resla_status solver_plan_create_padded(solver_plan *plan, device *gpu, const svd_shape *shape,
                                       const svd_options *options)
{
    return create(plan, gpu, &svd, &gpu->caps, shape, options, true);
}

resla_status solver_plan_factorisation(solver_plan *plan, device *gpu, const factorisation *kind,
                                       const svd_shape *shape, const char *name)
{
    return create(plan, gpu, kind, &gpu->caps, shape,
                  &(svd_options){.method = name, .max_sweeps = SVD_DEFAULT_SWEEPS}, false);
}

static resla_status plan_step(solver_plan *plan, const solver_plan *whole, device *gpu,
                              const svd_shape *shape)
{
    TRY(create(plan, gpu, &svd, &whole->caps, shape, &(svd_options){.max_sweeps = whole->max_sweeps},
               whole->padded));
    plan->keeps_unconverged = plan->any_signs = true;
    return RESLA_OK;
}

resla_status solver_execute(const solver_plan *plan, device *gpu, const svd_operands *operands,
                            void *workspace, status_word *word)
{
    /* A batch that occupies no memory can be of any length. */
    if (!short_side(plan) && !plan->tall.u_cols && !operands->info)
        return RESLA_OK;
    for (int64_t first = 0; first < operands->a.batch; first += plan->chunk) {
        const int64_t count = min64(plan->chunk, operands->a.batch - first);
        /* The first chunk and the last have all the kernels. */
        if (first > 0 && first + count < operands->a.batch && launch_rehearsal())
            continue;
        const svd_operands part = {
            view_slice(operands->a, first, count), view_slice(operands->u, first, count),
            view_slice(operands->s, first, count), view_slice(operands->vh, first, count),
            operands->info ? operands->info + first : NULL};
        workspace_layout room = {workspace, 0};
        TRY(solve_chunk(plan, gpu, &part, plan->first_matrix + first, &room, word));
    }
    return RESLA_OK;
}
