/* A batch of factorisations on several threads, which take chunks of it as they become free. A matrix's
 * result depends neither on the thread that solves it nor on how many there are. */
#ifndef RESLA_HOST_FALLBACK_BATCH_H
#define RESLA_HOST_FALLBACK_BATCH_H

#include "runtime/base/error.h"
#include "runtime/base/layout.h"
#include "runtime/base/status_word.h"

#include <resla/svd.h>
#include <stdbool.h>

typedef struct thread_partition {
    int threads;       /* the most that a call uses, the caller's own included */
    int64_t chunk;     /* how many matrices a thread takes at a time */
    size_t share_size; /* of the workspace, that one thread needs */
} thread_partition;

static inline thread_partition partition_alone(int64_t batch)
{
    return (thread_partition){.threads = 1, .chunk = batch};
}

/* For matrices that take so long each, and whose every BLAS call stays on the calling thread. */
thread_partition partition_by_time(int64_t batch, int64_t nanoseconds);

/* Whether OpenBLAS runs a gemv or ger of so many elements on the calling thread, and a gemm of this m n k. */
bool update_stays_on_one_thread(resla_dtype dtype, int64_t elements);
bool product_stays_on_one_thread(resla_dtype dtype, int64_t terms);

/* Fails if the share for an m x n matrix has overflowed. */
resla_status partition_set_share(thread_partition *partition, workspace_layout sizing, int64_t m, int64_t n,
                                 message *error);

static inline size_t partition_workspace_size(const thread_partition *partition)
{
    return partition->share_size * (size_t)partition->threads;
}

/* Solves the matrices from `first` to before `end`, in one thread's share, and returns their first failure.
 */
typedef status_word chunk_solver(const void *job, workspace_layout share, int64_t first, int64_t end);

/* Solves every matrix, whatever becomes of its neighbours. */
status_word batch_solve(const thread_partition *partition, int64_t batch, void *workspace,
                        chunk_solver *solve, const void *job);

/* Keeps a matrix's outcome in `all`, which may be NULL, and in `first` if it is the first failure. */
static inline void batch_record(svd_info *all, int64_t index, svd_info outcome, status_word *first)
{
    if (all)
        all[index] = outcome;
    if (outcome.code != RESLA_OK && !*first)
        *first = STATUS_WORD(index, outcome.code);
}

#endif
