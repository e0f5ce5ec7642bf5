/* Who answers a call, Resla or the system's LAPACK, and how the outcome is reported. */
#define _GNU_SOURCE
#include "api/lapack/loader.h"
#include "api/lapack/other.h"
#include "api/lapack/workspace.h"
#include "host_fallback/entries.h"
#include "runtime/svd_work.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <resla/lapack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A positive INFO is LAPACK's only word for a failure that is not an argument's. */
enum { INFO_FAILED = 1 };

static _Thread_local message last_error;

const char *resla_lapack_last_error(void)
{
    return last_error.text;
}

/* Any other setting, a wrong one included, is for resla_create to read. */
static bool backend_is_auto(void)
{
    const char *name = getenv("RESLA_BACKEND"); // NOLINT(concurrency-mt-unsafe): only read
    return !name || !*name || strcmp(name, "auto") == 0;
}

/* Opened for each line, since the program may close descriptors that it does not know. */
static void log_call(const lapack_call *call, const char *place, const char *why)
{
    const char *path = secure_getenv("RESLA_LAPACK_LOG");
    const int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    const char jobs[] = {call->jobu, (char)(call->driver == GESVD ? call->jobvt : '\0'), '\0'};
    (void)dprintf(file, "%s %s %dx%d %s%s%s\n", routine_name(call->driver, call->dtype), jobs, call->m,
                  call->n, place, *why ? " " : "", why);
    (void)close(file);
}

/* A LAPACK that came with a dlopen'ed module is out of sight, and Resla's OpenBLAS then takes its place. */
static void *library_with(void *scope, const char *symbol)
{
    message unused;
    const solver_module *module = dlsym(scope, symbol) ? NULL : module_load(&unused);
    return module ? module->library : scope;
}

static lapack_routine system_routine(const lapack_call *call)
{
    static _Atomic lapack_routine found[RESLA_C128 + 1][LAPACK_DRIVERS];
    if (!found[call->dtype][call->driver])
        found[call->dtype][call->driver] = routine_find(library_with(RTLD_NEXT, "dgesvd_"), call);
    return found[call->dtype][call->driver];
}

static int32_t refuse(const lapack_call *call, int32_t argument)
{
    char name[sizeof "DGESVD"];
    for (size_t i = 0; i < sizeof name; ++i)
        name[i] = (char)toupper((unsigned char)routine_name(call->driver, call->dtype)[i]);
    void (*xerbla)(const char *routine, const int32_t *argument, size_t routine_length) = NULL;
    *(void **)&xerbla = dlsym(library_with(RTLD_DEFAULT, "xerbla_"), "xerbla_");
    if (xerbla)
        xerbla(name, &argument, sizeof name - 1);
    return -argument;
}

static void fill_with_nan(const resla_matrix *v)
{
    for (int64_t j = 0; j < v->cols; ++j)
        for (int64_t i = 0; i < v->rows; ++i)
            entry_set(v, i, j, NAN, NAN);
}

/* Many programs never look at INFO, so no output is left looking like a result. */
static int32_t fail(const lapack_call *call, resla_status status, const message *why)
{
    const svd_operands x = call_operands(call);
    fill_with_nan(&x.s);
    if (x.u.data != x.a.data)
        fill_with_nan(&x.u);
    if (x.vh.data != x.a.data)
        fill_with_nan(&x.vh);
    last_error = *why;
    log_call(call, "failed", why->text);
    return status == RESLA_ERROR_NOT_FINITE ? call_not_finite_info(call) : INFO_FAILED;
}

static int32_t leave_to_system(lapack_routine system, const lapack_call *call, const char *why)
{
    const resla_matrix a = call_operands(call).a;
    message error;
    if (!entries_are_finite(&a)) { /* LAPACK may never return */
        message_set(&error, "%s", resla_status_string(RESLA_ERROR_NOT_FINITE));
        return fail(call, RESLA_ERROR_NOT_FINITE, &error);
    }
    const int32_t info = routine_run(system, call);
    if (info != 0)
        message_set(&last_error, "the system's LAPACK returned INFO = %d", info);
    log_call(call, "system", why);
    return info;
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

/* `system` is NULL if it may not have the call. */
static int32_t solve(lapack_routine system, const lapack_call *call)
{
    /* Decided here, so that a program with only small problems never loads CUDA. The margin is for that cost.
     */
    const svd_operands x = call_operands(call);
    const svd_shape shape = {call->dtype, call->m, call->n, 1, x.s.rows, x.u.cols, x.vh.rows};
    if (system && shape_gain(&shape) < 1.5)
        return leave_to_system(system, call, "too small to repay the trip");
    const char *place = NULL;
    message error;
    const solver_module *module = module_load(&error);
    if (is_reslas_own(module)) /* the program has loaded libresla itself */
        return routine_run(system_routine(call), call);
    const resla_status status =
        module ? module->solve(call, system != NULL, &place, &error) : RESLA_ERROR_UNSUPPORTED;
    if (status != RESLA_OK)
        return system && status != RESLA_ERROR_NOT_FINITE ? leave_to_system(system, call, error.text)
                                                          : fail(call, status, &error);
    report_workspace(system, call);
    log_call(call, place, "");
    return 0;
}

int32_t lapack_serve(const lapack_call *call)
{
    if (is_reslas_own(module_if_loaded()))
        return routine_run(system_routine(call), call);
    const int32_t bad_argument = call_check(call, &last_error);
    if (bad_argument)
        return refuse(call, bad_argument);
    const lapack_routine system =
        backend_is_auto() && workspace_suits_lapack(call) ? system_routine(call) : NULL;
    if (call->lwork != WORKSPACE_QUERY && call->m > 0 && call->n > 0)
        return solve(system, call);
    report_workspace(system, call);
    return 0;
}
