#include "api/backends.h"

#include "api/context.h"

#include <strings.h>

/* A slice of a batch on the host gives each thread at least MIN_TURNS chunks. */
enum { MIN_TURNS = 32 };

resla_status require_lapack(const problem *p, requirements *needs)
{
    needs->method = LAPACK_METHOD;
    if (p->method && strcasecmp(p->method, LAPACK_METHOD) != 0)
        return FAIL(p->on.gpu->error, RESLA_ERROR_ARGUMENT,
                    "options.method is \"%s\", but %s is the only method on %s", p->method, LAPACK_METHOD,
                    p->on.ctx->description.text);
    return RESLA_OK;
}

void require_threads(const thread_partition *partition, requirements *needs)
{
    needs->grain = partition->threads > 1 ? MIN_TURNS * partition->chunk * partition->threads : 1;
}

void require_solver(const solver_plan *plan, requirements *needs)
{
    needs->method = plan->name;
    needs->vendor = plan->calls_vendor ? VENDOR_IN_WORKSPACE : VENDOR_UNUSED;
}

void describe_on_host(const problem *p, const char *method, const char *driver, message *to)
{
    message_append(to, "%s (%s) on the host: %s", method, driver, p->on.host_reason);
}

void describe_on_gpu(const solver_plan *plan, message *to)
{
    message_append(to, "%s on the GPU: %s", plan->name, plan->reason);
}

void describe_promises(const problem *p, message *to)
{
    message_append(to, "%s; within the error bounds", on_host(p) ? "" : "; silent");
}

void count_lapack_retries(device *gpu, int64_t retries)
{
    gpu->counts.lapack_retries += retries;
    gpu->counts.fallbacks += retries;
}
