#define _GNU_SOURCE
#include "tests/host/spy.h"

#include "tests/support/matrix.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* After this long a meeting is given up, and the test finds too few workers. */
enum { PATIENCE_SECONDS = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static bool active;
static scene current;
static sightings seen;
static pthread_t director;
static pthread_key_t is_known;
static struct timespec deadline;

/* Stores the address of the function that this file hides. */
static void find_real(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    if (!address)
        give_up("a replaced function is in no shared library");
    memcpy(function, &address, sizeof address);
}

static void count(int *events)
{
    pthread_mutex_lock(&lock);
    ++*events;
    pthread_mutex_unlock(&lock);
}

static void note_end(void *unused)
{
    (void)unused;
    count(&seen.workers_ended);
}

void spy_begin(scene wanted)
{
    current = wanted;
    current.cores = (int)larger(wanted.cores, 1);
    current.openblas_threads = (int)larger(wanted.openblas_threads, 1);
    openblas_set_num_threads(current.openblas_threads);
    seen = (sightings){0};
    director = pthread_self();
    pthread_key_create(&is_known, note_end);
    timespec_get(&deadline, TIME_UTC);
    deadline.tv_sec += PATIENCE_SECONDS;
    active = true;
}

sightings spy_end(void)
{
    active = false;
    pthread_key_delete(is_known);
    seen.setting_changes += openblas_get_num_threads() != current.openblas_threads;
    openblas_set_num_threads(1);
    return seen;
}

static void note_worker(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    pthread_setspecific(is_known, &seen);
    seen.workers++;
    seen.workers_open_to_signals += !sigismember(&blocked, SIGINT) || !sigismember(&blocked, SIGALRM);
    pthread_cond_broadcast(&arrival);
}

static void note_call(int *calls)
{
    pthread_mutex_lock(&lock);
    ++*calls;
    seen.setting_changes += openblas_get_num_threads() != current.openblas_threads;
    if (!pthread_equal(pthread_self(), director) && !pthread_getspecific(is_known))
        note_worker();
    while (seen.workers + 1 < current.meeting)
        if (pthread_cond_timedwait(&arrival, &lock, &deadline) != 0)
            break;
    pthread_mutex_unlock(&lock);
}

static lapack_int break_down(fault how, double *a, lapack_int elements, double *s)
{
    for (lapack_int i = 0; i < elements; i++)
        a[i] = i;
    s[0] = how == RETURNS_NAN ? NAN : 1;
    return how == REPORTS_FAILURE;
}

lapack_int LAPACKE_dgesdd_work(int matrix_layout, char jobz, lapack_int m, lapack_int n, double *a,
                               lapack_int lda, double *s, double *u, lapack_int ldu, double *vt,
                               lapack_int ldvt, double *work, lapack_int lwork, lapack_int *iwork)
{
    if (active)
        note_call(&seen.gesdd_calls);
    if (active && current.gesdd)
        return break_down(current.gesdd, a, m * n, s);
    __typeof__(LAPACKE_dgesdd_work) *real = NULL;
    find_real(&real, __func__);
    return real(matrix_layout, jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork);
}

lapack_int LAPACKE_dgesvd_work(int matrix_layout, char jobu, char jobvt, lapack_int m, lapack_int n,
                               double *a, lapack_int lda, double *s, double *u, lapack_int ldu, double *vt,
                               lapack_int ldvt, double *work, lapack_int lwork)
{
    if (active)
        note_call(&seen.gesvd_calls);
    if (active && current.gesvd)
        return break_down(current.gesvd, a, m * n, s);
    __typeof__(LAPACKE_dgesvd_work) *real = NULL;
    find_real(&real, __func__);
    return real(matrix_layout, jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork);
}

lapack_int LAPACKE_dsbev_work(int matrix_layout, char jobz, char uplo, lapack_int n, lapack_int kd,
                              double *ab, lapack_int ldab, double *w, double *z, lapack_int ldz, double *work)
{
    if (active)
        note_call(&seen.sbev_calls);
    if (active && current.sbev)
        return break_down(current.sbev, ab, n * n, w);
    __typeof__(LAPACKE_dsbev_work) *real = NULL;
    find_real(&real, __func__);
    return real(matrix_layout, jobz, uplo, n, kd, ab, ldab, w, z, ldz, work);
}

lapack_int LAPACKE_dsyevd_work(int matrix_layout, char jobz, char uplo, lapack_int n, double *a,
                               lapack_int lda, double *w, double *work, lapack_int lwork, lapack_int *iwork,
                               lapack_int liwork)
{
    if (active)
        note_call(&seen.syevd_calls);
    if (active && current.syevd)
        return break_down(current.syevd, a, n * n, w);
    __typeof__(LAPACKE_dsyevd_work) *real = NULL;
    find_real(&real, __func__);
    return real(matrix_layout, jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork);
}

lapack_int LAPACKE_dsyev_work(int matrix_layout, char jobz, char uplo, lapack_int n, double *a,
                              lapack_int lda, double *w, double *work, lapack_int lwork)
{
    if (active)
        note_call(&seen.syev_calls);
    if (active && current.syev)
        return break_down(current.syev, a, n * n, w);
    __typeof__(LAPACKE_dsyev_work) *real = NULL;
    find_real(&real, __func__);
    return real(matrix_layout, jobz, uplo, n, a, lda, w, work, lwork);
}

/* OpenBLAS hands work to its pool through this. */
int exec_blas(long jobs, void *queue)
{
    if (jobs > 1)
        count(&seen.pool_uses);
    __typeof__(exec_blas) *real = NULL;
    find_real(&real, __func__);
    return real(jobs, queue);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask)
{
    if (!active) {
        __typeof__(sched_getaffinity) *real = NULL;
        find_real(&real, __func__);
        return real(thread, size, mask);
    }
    CPU_ZERO_S(size, mask);
    for (int core = 0; core < current.cores; core++)
        CPU_SET_S(core, size, mask);
    return 0;
}
