/* OpenBLAS has one pool of threads for the process, and callers that need it at the same time spin while they
 * wait for one another. No thread can opt out: in the usual pthread build, openblas_set_num_threads_local
 * changes the whole process's setting too. So a batch is spread only if every BLAS call is small
 * enough for OpenBLAS to run it on the calling thread. Larger matrices go one at a time, on OpenBLAS's
 * threads. */
#include "host_fallback/batch.h"

#include "host_fallback/workers.h"
#include "runtime/base/view.h"
#include <inttypes.h>
#include <stdatomic.h>

/* The sizes are where OpenBLAS 0.3.21 to 0.3.34 first calls exec_blas, which is seen with
 *     gdb -ex 'break exec_blas' -ex run --args resla-perf --no-peer svd-1x91x91-f64
 * and checked by tests/host. */
static const struct {
    int64_t update, product;
} one_thread_limits[] = {
    [RESLA_F32] = {8192, 262144},
    [RESLA_F64] = {8192, 262144},
    [RESLA_C64] = {2304, 32768},
    [RESLA_C128] = {4095, 32768},
};

enum {
    /* The least work for a thread: several times what it costs to start and join one. */
    THREAD_NANOSECONDS = 250000,
    /* Long beside an atomic addition, and short beside the above, so that the threads finish together. */
    CHUNK_NANOSECONDS = 30000
};

bool update_stays_on_one_thread(resla_dtype dtype, int64_t elements)
{
    return elements <= one_thread_limits[dtype].update;
}

bool product_stays_on_one_thread(resla_dtype dtype, int64_t terms)
{
    return terms <= one_thread_limits[dtype].product;
}

thread_partition partition_by_time(int64_t batch, int64_t nanoseconds)
{
    const int64_t useful = batch / ceil_div(THREAD_NANOSECONDS, nanoseconds);
    if (useful < 2)
        return partition_alone(batch);
    /* Not OpenBLAS's limit, which the caller may raise while the plan is still in the cache. */
    return (thread_partition){.threads = (int)min64(useful, threads_cores()),
                              .chunk = ceil_div(CHUNK_NANOSECONDS, nanoseconds)};
}

resla_status partition_set_share(thread_partition *partition, workspace_layout sizing, int64_t m, int64_t n,
                                 message *error)
{
    if (sizing.size == SIZE_MAX)
        return FAIL(error, RESLA_ERROR_MEMORY,
                    "a: the workspace for %" PRId64 " x %" PRId64 " exceeds the address space", m, n);
    partition->share_size = sizing.size;
    return RESLA_OK;
}

typedef struct batch_run {
    const thread_partition *partition;
    int64_t batch;
    char *workspace;
    chunk_solver *solve;
    const void *job;
    atomic_size_t shares_taken;
    _Atomic uint64_t matrices_taken; /* unsigned, since it ends above the batch's length */
    _Atomic status_word first_failure;
} batch_run;

static void *solve_chunks(void *argument)
{
    batch_run *run = argument;
    const int64_t chunk = run->partition->chunk;
    const workspace_layout share = {.base = run->workspace + atomic_fetch_add(&run->shares_taken, 1) *
                                                                 run->partition->share_size};
    for (;;) {
        const uint64_t taken = atomic_fetch_add(&run->matrices_taken, (uint64_t)chunk);
        if (taken >= (uint64_t)run->batch)
            return NULL;
        const int64_t first = (int64_t)taken, end = first + min64(chunk, run->batch - first);
        workers_post_failure(&run->first_failure, run->solve(run->job, share, first, end));
    }
}

status_word batch_solve(const thread_partition *partition, int64_t batch, void *workspace,
                        chunk_solver *solve, const void *job)
{
    batch_run run = {
        .partition = partition, .batch = batch, .workspace = workspace, .solve = solve, .job = job};
    workers_run(partition->threads, solve_chunks, &run);
    return atomic_load(&run.first_failure);
}
