#define _GNU_SOURCE
#include "api/cusolver/serve.h"

#include "api/cusolver/module.h"
#include "api/stand_in/report.h"
#include "runtime/base/backend_name.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

static const dn_module *_Atomic module;
static message load_failure;

static void load_module(void)
{
    void *library = dlopen(RESLA_CUSOLVER_MODULE, RTLD_NOW | RTLD_LOCAL);
    module = library ? dlsym(library, "resla_cusolver_module") : NULL;
    if (!module)
        message_set(&load_failure, "cannot load Resla: %s", dlerror());
}

static char printable(char job)
{
    return (char)(isgraph((unsigned char)job) ? job : '?');
}

static void log_call(const dn_call *call, const char *place, const char *why)
{
    report_log("RESLA_CUSOLVER_LOG", place, why, "%s %c%c %" PRId64 "x%" PRId64 "x%" PRId64, call->name,
               call_is_eigh(call) && call->jobu == 'O' ? 'V' : printable(call->jobu), printable(call->jobv),
               call->batch, call->m, call->n);
}

/* The host back end has nothing to offer data that is on a GPU. */
static bool is_turned_on(message *why)
{
    resla_backend backend = RESLA_BACKEND_DEFAULT;
    if (backend_from_environment(&backend, why) != RESLA_OK) {
        report_once("using cuSOLVER", why->text);
        return false;
    }
    if (backend == RESLA_BACKEND_HOST)
        message_set(why, "RESLA_BACKEND is host");
    return backend != RESLA_BACKEND_HOST;
}

size_t serve_workspace(real_cusolver real, const dn_call *shape, size_t units, size_t unit, size_t most)
{
    message unused;
    const size_t bytes = call_scratch_bytes(shape);
    if (real.is_called_by_resla || bytes == SIZE_MAX || !is_turned_on(&unused))
        return units;
    const size_t own = (bytes + unit - 1) / unit;
    return own > units && own <= most ? own : units;
}

static dn_outcome solve(real_cusolver real, dn_call *call, bool suits_cusolver, message *why)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_turned_on(why))
        return DECLINED;
    cudaStream_t stream = NULL;
    if (!call_is_regular(call))
        return FAIL(why, DECLINED, "an argument is invalid, or the problem is empty");
    if (!suits_cusolver ||
        REAL(real, cusolverDnGetStream, call->handle, &stream) != CUSOLVER_STATUS_SUCCESS || !call->work ||
        call->work_bytes < call_scratch_bytes(call))
        return FAIL(why, DECLINED, "the workspace query refuses the call, or asks for more");
    call->stream = stream;
    const int record = call->params ? record_claim(call->params, call->is_batched) : NO_RECORD;
    if (call->params && record == NO_RECORD)
        return FAIL(why, DECLINED, "over %d gesvdjInfo and syevjInfo are in use", MAX_RECORDS);
    pthread_once(&once, load_module);
    const dn_outcome outcome = module ? module->solve(call, call->is_batched ? NO_RECORD : record, why)
                                      : FAIL(why, DECLINED, "%s", load_failure.text);
    if (outcome != SERVED)
        report_once(outcome == FAILED ? "a call failed" : "using cuSOLVER", why->text);
    return outcome;
}

bool serve_solve(real_cusolver real, dn_call *call, bool suits_cusolver, cusolverStatus_t *status)
{
    static const char *const places[] = {[SERVED] = "gpu", [DECLINED] = "cusolver", [FAILED] = "failed"};
    if (real.is_called_by_resla)
        return false;
    message why;
    const dn_outcome outcome = solve(real, call, suits_cusolver, &why);
    if (outcome != SERVED && call->params)
        record_release(call->params);
    log_call(call, places[outcome], outcome == SERVED ? "" : why.text);
    *status = outcome == SERVED ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_EXECUTION_FAILED;
    return outcome != DECLINED;
}

bool serve_report(real_cusolver real, cusolverDnHandle_t handle, const void *params, jacobi_report *report,
                  cusolverStatus_t *status)
{
    bool is_batched = false;
    const int record = record_find(params, &is_batched);
    if (record == NO_RECORD || !handle || !module)
        return false;
    cudaStream_t stream = NULL;
    message why;
    *status = is_batched ? CUSOLVER_STATUS_NOT_SUPPORTED : REAL(real, cusolverDnGetStream, handle, &stream);
    if (*status == CUSOLVER_STATUS_SUCCESS &&
        module->fetch(handle, stream, record, report, &why) != RESLA_OK) {
        report_once("a call failed", why.text);
        *status = CUSOLVER_STATUS_EXECUTION_FAILED;
    }
    return true;
}

void serve_forget(cusolverDnHandle_t handle)
{
    if (module)
        module->forget(handle);
}
