#include "api/cli/svd_command.h"

#include "api/cli/bar.h"
#include "api/cli/job.h"
#include "api/cli/memory.h"
#include "api/cli/report.h"
#include <inttypes.h>

/* The context owns the plan. */
typedef struct planned {
    svd_plan *plan;
    double ms;
} planned;

/* With --out, the results lie in their files. */
static bool check_memory(const job *j, size_t workspace, failure *why)
{
    double solving = (double)workspace;
    for (int i = 0; !j->request->out && i < OUTPUT_COUNT; i++)
        solving += job_result(j, i) ? packed_bytes(&j->results[i]) : 0;
    return memory_holds(job_peak_bytes(j, solving), 1, why) || job_blame_size(j, why);
}

static bool make_plan(const job *j, planned *made, uint32_t flags, failure *why)
{
    svd_options options = j->request->options;
    options.flags |= flags;
    const double start = now_ms();
    const resla_status status = svd_plan_create(j->ctx, &made->plan, &j->in.matrix, job_result(j, OUTPUT_U),
                                                job_result(j, OUTPUT_S), job_result(j, OUTPUT_VH), &options);
    made->ms = now_ms() - start;
    if (!job_succeeded(j, status, why))
        return job_blame_input(j, why);
    return svd_plan_backend(made->plan) != RESLA_BACKEND_HOST ||
           check_memory(j, svd_plan_workspace_size(made->plan), why);
}

/* A plan that reserves nothing tells the size of the workspace before the entries are read. With a GPU, views
 * without data would stand for device memory, and the library itself refuses what the card cannot hold. */
static bool check_workspace(const job *j, failure *why)
{
    planned trial = {0};
    const bool fits =
        resla_get_backend(j->ctx) != RESLA_BACKEND_HOST || make_plan(j, &trial, SVD_CALLER_WORKSPACE, why);
    svd_plan_destroy(trial.plan);
    return fits;
}

static bool place_result(job *j, int which, failure *why)
{
    resla_matrix *view = &j->results[which];
    if (j->request->out)
        return output_map(&j->out, which, view, &j->result_maps[which], why);
    return packed_allocate(view, why) || job_blame_input(j, why);
}

static bool place_results(job *j, failure *why)
{
    bool placed = !j->request->out || job_reserve_files(j, why);
    for (int i = 0; placed && i < OUTPUT_COUNT; i++)
        placed = !job_result(j, i) || place_result(j, i, why);
    return placed;
}

static bool execute(job *j, svd_plan *plan, failure *why)
{
    bar progress;
    bar_show(&progress, j->ctx);
    measure_begin(&j->measured, j->ctx);
    const resla_status status =
        svd_plan_execute(plan, &j->in.matrix, job_result(j, OUTPUT_U), job_result(j, OUTPUT_S),
                         job_result(j, OUTPUT_VH), j->info, NULL, 0);
    const bool solved = job_succeeded(j, status, why);
    measure_end(&j->measured, j->ctx);
    bar_hide(&progress, j->ctx);
    return solved;
}

/* The library's message names the first failed matrix. The rest of a batch is still worth showing. */
static bool explain_failure(const job *j, failure *why)
{
    int64_t failed = 0;
    for (int64_t b = 0; b < job_info_count(j); b++)
        failed += j->info[b].code != RESLA_OK;
    if (failed > 0 && j->in.not_finite_line) {
        failure_set(why, "line %" PRId64 ": a NaN or Inf, so the matrix has no SVD", j->in.not_finite_line);
    } else if (failed > 0 && j->in.batched) {
        report_values(&j->in, &j->results[OUTPUT_S], j->info, j->request);
        failure_set(why, "%" PRId64 " of %" PRId64 " matrices failed: %s", failed, j->in.matrix.batch,
                    why->text);
    }
    return job_blame_input(j, why);
}

/* Everything that can be refused from the header alone is, before the entries are read. */
static bool prepare(job *j, failure *why)
{
    const svd_request *request = j->request;
    return check_memory(j, 0, why) &&
           (!request->out ||
            output_check(request->out, request->csv, request->values_only, j->in.file, why)) &&
           job_succeeded(j, resla_create(&j->ctx, &request->context), why) && check_workspace(j, why) &&
           job_load(j, why) && place_results(j, why);
}

static bool solve(job *j, failure *why)
{
    planned made = {0};
    if (!make_plan(j, &made, j->maps_input ? 0 : SVD_OVERWRITE_INPUT, why))
        return false;
    if (!execute(j, made.plan, why))
        return explain_failure(j, why);
    report_values(&j->in, &j->results[OUTPUT_S], j->info, j->request);
    report_run(j->ctx, made.plan, made.ms, &j->measured);
    report_policies(j->request->options.flags, &j->measured.counts);
    return true;
}

bool svd_command(const svd_request *request, failure *why)
{
    job j;
    bool done = job_open(&j, request, why) && prepare(&j, why) && solve(&j, why);
    if (done && request->out) {
        job_drop_truncated(&j);
        done = job_publish(&j, why);
    }
    job_close(&j);
    return done;
}
