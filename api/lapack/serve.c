/* Who answers a call, Resla or the system's LAPACK, and with what INFO. */
#include "api/lapack/loader.h"
#include "api/lapack/system.h"
#include "api/lapack/workspace.h"
#include "api/stand_in/report.h"
#include "host_fallback/entries.h"
#include "runtime/base/backend_name.h"
#include "solver/common/svd_work.h"

#include <math.h>
#include <resla/lapack.h>
#include <stdio.h>

/* A positive INFO is LAPACK's only word for a failure that is not an argument's. */
enum { INFO_FAILED = 1 };

static _Thread_local message last_error;

const char *resla_lapack_last_error(void)
{
    return last_error.text;
}

static void log_call(const lapack_call *call, const char *place, const char *why)
{
    char jobs[sizeof "-2147483648"] = {call->jobu, (char)(call->driver == GESVD ? call->jobvt : call->uplo)};
    if (call->driver == GELSD) /* which has none */
        (void)snprintf(jobs, sizeof jobs, "%d", call->nrhs);
    report_log("RESLA_LAPACK_LOG", place, why, "%s %s %dx%d", routine_name(call->driver, call->dtype), jobs,
               call->m, call->n);
}

static bool backend_is_auto(void)
{
    resla_backend backend = RESLA_BACKEND_DEFAULT;
    message unused;
    return backend_from_environment(&backend, &unused) == RESLA_OK && backend == RESLA_BACKEND_AUTO;
}

/* Only auto leaves that choice to the library. */
static void admit_fallback(const char *why)
{
    if (!backend_is_auto())
        report_once("using the system's LAPACK", why);
}

static void fill_with_nan(const resla_matrix *v)
{
    for (int64_t j = 0; j < v->cols; ++j)
        for (int64_t i = 0; i < v->rows; ++i)
            entry_set(v, i, j, NAN, NAN);
}

/* Many programs never look at INFO, so no output is left looking like a result. */
static int32_t fail(const lapack_call *call, int32_t info, const char *why)
{
    const svd_operands x = call_operands(call);
    fill_with_nan(&x.s);
    if (x.u.data != x.a.data)
        fill_with_nan(&x.u);
    if (x.vh.data != x.a.data)
        fill_with_nan(&x.vh);
    if (call->driver == GELSD) {
        const resla_matrix b = call_b(call, max64(call->m, call->n));
        fill_with_nan(&b);
        *call->rank = 0;
    }
    message_set(&last_error, "%s", why);
    log_call(call, "failed", why);
    return info;
}

static int32_t run_system(lapack_routine system, const lapack_call *call, const char *why)
{
    const int32_t info = routine_run(system, call);
    if (info != 0)
        message_set(&last_error, "the system's LAPACK returned INFO = %d", info);
    log_call(call, "system", why);
    return info;
}

/* LAPACK may never return if it is asked for vectors or a fit. For values alone it does, though gesvd
 * sometimes loses the NaN on the way. */
static int32_t answer_not_finite(lapack_routine system, const lapack_call *call)
{
    const char *why = resla_status_string(RESLA_ERROR_NOT_FINITE);
    const lapack_jobs jobs = call_jobs(call);
    if (!system || call->driver == GELSD || jobs.u != 'N' || jobs.vt != 'N')
        return fail(call, call_not_finite_info(call), why);
    const int32_t info = run_system(system, call, why);
    const resla_matrix s = call_operands(call).s;
    if (entries_are_finite(&s))
        fill_with_nan(&s);
    return info;
}

static int32_t leave_to_system(lapack_routine system, const lapack_call *call, const char *why)
{
    return call_a_is_finite(call) ? run_system(system, call, why) : answer_not_finite(system, call);
}

/* The host back end's own calls arrive here too, by way of LAPACKE. */
static bool is_reslas_own(const solver_module *module)
{
    return module && module->is_calling_lapack();
}

static void report_workspace(lapack_routine system, const lapack_call *call)
{
    lapack_call query = *call;
    query.lwork = WORKSPACE_QUERY;
    workspace_report(call, system && routine_run(system, &query) == 0);
}

/* The host's time over the GPU's. gelsd forms no vectors on the host, and an eigensolver needs under half of
 * an SVD's time there, while the card's latency falls by less. */
static double gpu_gain(const lapack_call *call)
{
    const svd_operands x = call_operands(call);
    const svd_shape shape = {call->dtype, call->m, call->n, 1, x.s.rows, x.u.cols, x.vh.rows};
    return shape_gain(&shape) * (call->driver == SYEVD ? 0.6 : 1);
}

/* `system` is NULL if it cannot take the call. */
static int32_t solve(lapack_routine system, const lapack_call *call)
{
    /* Decided here, so that a program with only small problems never loads CUDA. The margin is for that cost.
     */
    const bool may_choose = system && backend_is_auto();
    if (may_choose && gpu_gain(call) < 1.5)
        return leave_to_system(system, call, "too small to repay the trip");
    const resla_matrix b = call_b(call, call->m);
    if (system && !entries_are_finite(&b)) /* no error to LAPACK */
        return leave_to_system(system, call, "B holds a NaN or Inf");
    const char *place = NULL;
    message error;
    const solver_module *module = module_load(&error);
    if (system && is_reslas_own(module)) /* the program has loaded libresla itself */
        return routine_run(system, call);
    const resla_status status =
        module ? module->solve(call, may_choose, &place, &error) : RESLA_ERROR_UNSUPPORTED;
    if (status == RESLA_OK) {
        report_workspace(system, call);
        log_call(call, place, "");
        return 0;
    }
    if (status == RESLA_ERROR_NOT_FINITE)
        return answer_not_finite(system, call);
    if (!system) {
        report_once("a call to LAPACK failed", error.text);
        return fail(call, INFO_FAILED, error.text);
    }
    admit_fallback(error.text);
    return leave_to_system(system, call, error.text);
}

static int32_t answer(lapack_routine system, const lapack_call *call)
{
    const int32_t bad_argument = call_check(call, &last_error);
    if (bad_argument) {
        system_complain(call, bad_argument);
        return -bad_argument;
    }
    if (!workspace_suits_lapack(call))
        system = NULL;
    if (call_has_work(call))
        return solve(system, call);
    if (call->driver == GELSD && !call_is_query(call))
        *call->rank = 0;
    report_workspace(system, call);
    return 0;
}

void lapack_serve(const lapack_arguments *given, const void *caller)
{
    const lapack_call call = call_read(given);
    const system_lapack system = system_find(&call, caller);
    if (system.is_ilp64) {
        const char *why = "the program's LAPACK has 64-bit integers";
        admit_fallback(why);
        routine_forward(system.routine, given);
        if (!call_is_query(&call))
            log_call(&call, "system", why);
    } else if (is_reslas_own(module_if_loaded())) {
        routine_forward(system.routine, given);
    } else {
        *given->info = answer(system.routine, &call);
    }
}
