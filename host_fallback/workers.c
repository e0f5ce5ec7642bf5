#define _GNU_SOURCE
#include "host_fallback/workers.h"

#include "runtime/view.h"
#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256, MOST_CORES_IN_LINUX = 8192 };

/* Counted over the whole process. OpenBLAS has one table of buffers, with room for its own threads and about
 * as many callers; it prints, and finally exits, when that overflows. Callers in many threads therefore must
 * not each bring a full team, for which there would be no cores either. */
static atomic_int running_workers;

int workers_cores(void)
{
    cpu_set_t mask[MOST_CORES_IN_LINUX / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return 1;
    return (int)min64(CPU_COUNT_S(sizeof mask, mask), MOST_THREADS);
}

/* A sequential build of OpenBLAS has no locks, unless it was asked for them, and does not say which. */
static int openblas_limit(void)
{
    return openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : openblas_get_num_threads();
}

int workers_limit(void)
{
    return (int)min64(workers_cores(), openblas_limit());
}

/* Returns how many were granted. */
static int reserve_workers(int wanted)
{
    const int allowed = openblas_limit() - 1;
    int running = atomic_load(&running_workers), granted = 0;
    do
        granted = (int)max64(0, min64(wanted, allowed - running));
    while (!atomic_compare_exchange_weak(&running_workers, &running, running + granted));
    return granted;
}

/* Returns how many started. They inherit a mask that blocks every signal but their own faults, which would
 * bypass the program's handlers if blocked. */
static int start_workers(pthread_t *workers, int count, void *(*task)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    int started = 0;
    while (started < count && pthread_create(&workers[started], NULL, task, argument) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

void workers_run(int threads, void *(*task)(void *), void *argument)
{
    const int reserved = threads > 1 ? reserve_workers((int)min64(threads, workers_cores()) - 1) : 0;
    if (reserved == 0) {
        task(argument);
        return;
    }
    /* A caller that was cancelled while it waits would leave the workers running on its stack's data. */
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_t workers[MOST_THREADS];
    const int started = start_workers(workers, reserved, task, argument);
    task(argument);
    for (int i = 0; i < started; i++)
        pthread_join(workers[i], NULL);
    atomic_fetch_sub(&running_workers, reserved);
    pthread_setcancelstate(cancellation, NULL);
}

/* The verdict of an earlier matrix is the larger number. */
void workers_post_failure(_Atomic verdict *first, verdict failure)
{
    verdict posted = atomic_load(first);
    while (failure > posted && !atomic_compare_exchange_weak(first, &posted, failure))
        continue;
}
