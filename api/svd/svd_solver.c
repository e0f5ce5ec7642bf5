#include "api/svd/svd_solver.h"

#include "api/context.h"
#include "api/options.h"
#include "solver/common/sketch.h"
#include "solver/truncation.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

resla_status svd_parameters_read(svd_parameters *parameters, problem *p, const svd_options *given)
{
    svd_options all, *kept = &parameters->options;
    TRY((p->op->takes_ridge ? options_read_fit : options_read_svd)(&all, given, p->on.gpu->error));
    p->method = all.method;
    parameters->rules = options_truncation(&all);
    parameters->ridge = all.ridge;
    parameters->caller_workspace = all.flags & SVD_CALLER_WORKSPACE;
    svd_options_init(kept);
    kept->max_sweeps = all.max_sweeps;
    /* A retry needs the input as it was. */
    kept->flags =
        all.flags & ~(SVD_CALLER_WORKSPACE | (all.flags & SVD_RETRY_ON_HOST ? SVD_OVERWRITE_INPUT : 0U));
    if (is_randomized(p)) {
        kept->seed = all.seed;
        kept->oversampling = all.oversampling;
        kept->power_iterations = all.power_iterations;
    }
    return RESLA_OK;
}

bool is_randomized(const problem *p)
{
    return p->method && strcasecmp(p->method, SKETCH_METHOD) == 0;
}

double svd_gain(const problem *p, double gain)
{
    return p->method && !is_randomized(p) ? INFINITY : gain;
}

resla_status svd_check_host_method(const problem *p, requirements *needs)
{
    needs->method = is_randomized(p) ? SKETCH_METHOD : LAPACK_METHOD;
    if (p->method && strcasecmp(p->method, needs->method) != 0)
        return FAIL(p->on.gpu->error, RESLA_ERROR_ARGUMENT,
                    "options.method is \"%s\", but %s and %s are the only methods on %s", p->method,
                    LAPACK_METHOD, SKETCH_METHOD, p->on.ctx->description.text);
    return RESLA_OK;
}

resla_status svd_check_retry(const problem *p, const svd_shape *shape, const svd_options *options)
{
    message *error = p->on.gpu->error;
    host_plan unused;
    const resla_status status = options->flags & SVD_RETRY_ON_HOST
                                    ? host_svd_plan(&unused, shape, is_randomized(p) ? options : NULL, error)
                                    : RESLA_OK;
    if (status != RESLA_OK)
        message_append(error, ", so options.flags cannot have SVD_RETRY_ON_HOST");
    return status;
}

resla_status svd_solver_create(svd_solver *solver, const problem *p, const svd_shape *shape,
                               const svd_options *options, requirements *needs)
{
    message *error = p->on.gpu->error;
    const int64_t vectors = max64(shape->u_cols, shape->vh_rows);
    if (is_randomized(p) && vectors > shape->triplets)
        return FAIL(error, RESLA_ERROR_UNSUPPORTED,
                    "%s is %" PRId64 ", but the %s method gives only s.rows (%" PRId64 ") vectors",
                    vectors == shape->u_cols ? "u.cols" : "vh.rows", vectors, SKETCH_METHOD, shape->triplets);
    if (on_host(p)) {
        TRY(svd_check_host_method(p, needs));
        TRY(host_svd_plan(&solver->host, shape, is_randomized(p) ? options : NULL, error));
        require_threads(&solver->host.partition, needs);
        return RESLA_OK;
    }
    svd_options named = *options;
    named.method = p->method;
    TRY(solver_plan_create(&solver->gpu, p->on.gpu, shape, &named));
    require_solver(&solver->gpu, needs);
    needs->talks = !solver->gpu.silent;
    return svd_check_retry(p, shape, options);
}

/* max_discarded needs the share that lies beyond S, so on a card it needs an info array of its own. */
static svd_info *partition(const svd_solver *solver, const problem *p, const truncation *rules,
                           const svd_operands *x, workspace_layout *room)
{
    room->size = on_host(p) ? solver->host.workspace_size : solver->gpu.workspace_size;
    if (on_host(p) || rules->max_discarded < 0 || !x->s.rows)
        return NULL;
    room->size += -room->size % sizeof(double);
    return layout_take(room, x->a.batch, 1, sizeof(svd_info));
}

size_t svd_solver_size(const svd_solver *solver, const problem *p, const truncation *rules,
                       const svd_operands *x)
{
    workspace_layout room = {NULL, 0};
    (void)partition(solver, p, rules, x, &room);
    return room.size;
}

resla_status svd_solver_run(const svd_solver *solver, const problem *p, const truncation *rules,
                            svd_operands x, const bool *mask, void *workspace, status_sink sink)
{
    device *gpu = p->on.gpu;
    if (on_host(p)) {
        host_plan shorter = solver->host;
        _Atomic int64_t retries = 0;
        shorter.shape.batch = x.a.batch;
        shorter.mask = mask;
        sink_post(sink, host_svd_execute(&shorter, rules, &x, workspace, &retries));
        count_lapack_retries(gpu, retries);
        return RESLA_OK;
    }
    solver_plan numbered = solver->gpu;
    numbered.first_matrix = sink.first;
    numbered.mask = mask;
    x.info = x.info ? x.info : partition(solver, p, rules, &x, &(workspace_layout){workspace, 0});
    TRY(solver_execute(&numbered, gpu, &x, workspace, sink.word));
    return solver_truncate(gpu, rules, &x.s, x.info);
}

static void describe_limit(message *to, const char *field, double limit)
{
    if (limit >= 0)
        message_append(to, ", %s %g", field, limit);
}

void svd_describe_terms(const problem *p, const svd_parameters *parameters, bool silent, bool bounded,
                        bool may_use_vendor, message *to)
{
    static const char no_effect[] = " (no effect on this plan)";
    const svd_options *options = &parameters->options;
    const truncation *rules = &parameters->rules;
    if (!on_host(p))
        message_append(to, "; %s", silent && !p->recover ? "silent" : "not silent");
    if (is_randomized(p))
        message_append(to,
                       "; approximate, exempt from the error bounds; seed %" PRIu64
                       ", oversampling %d, power_iterations %d",
                       options->seed, options->oversampling, options->power_iterations);
    else
        message_append(to, "; %s",
                       bounded ? "within the error bounds" : "a vendor method, exempt from the error bounds");
    if (truncation_is_on(rules))
        message_append(to, "; truncated");
    if (rules->max_rank >= 0)
        message_append(to, ", max_rank %" PRId64, rules->max_rank);
    describe_limit(to, "absolute_cutoff", rules->absolute_cutoff);
    describe_limit(to, "relative_cutoff", rules->relative_cutoff);
    describe_limit(to, "max_discarded", rules->max_discarded);
    if (options->flags & SVD_ALLOW_VENDOR)
        message_append(to, "; vendor drivers allowed%s", may_use_vendor ? "" : no_effect);
    if (options->flags & SVD_RETRY_ON_HOST)
        message_append(to, "; unconverged matrices are retried on the host%s", on_host(p) ? no_effect : "");
}

void svd_solver_describe(const svd_solver *solver, const problem *p, const svd_parameters *parameters,
                         message *to)
{
    if (on_host(p))
        describe_on_host(p, is_randomized(p) ? SKETCH_METHOD : LAPACK_METHOD, solver->host.driver, to);
    else
        describe_on_gpu(&solver->gpu, to);
    svd_describe_terms(p, parameters, !on_host(p) && solver->gpu.silent, on_host(p) || solver->gpu.bounded,
                       !on_host(p) && !p->method, to);
}
