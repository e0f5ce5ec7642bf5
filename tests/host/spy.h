/* Stands between the library and LAPACKE's drivers for doubles, OpenBLAS's thread pool and the affinity
 * mask, so that tests can watch them, make them fail, and have more cores than the machine. */
#ifndef RESLA_TESTS_HOST_SPY_H
#define RESLA_TESTS_HOST_SPY_H

#include <stdbool.h>

/* A broken driver first overwrites A, as a real one would have. */
typedef enum fault { NO_FAULT, REPORTS_FAILURE, RETURNS_NAN } fault;

typedef struct scene {
    int cores, openblas_threads; /* zero means one */
    int meeting;                 /* the drivers wait until this many threads have called them */
    fault gesdd, gesvd, sbev, syevd, syev;
} scene;

/* Workers are the threads that called a driver, other than the one that set the scene. */
typedef struct sightings {
    int gesdd_calls, gesvd_calls, sbev_calls, syevd_calls, syev_calls;
    int workers, workers_ended, workers_open_to_signals;
    int pool_uses;       /* BLAS calls that OpenBLAS spread over its own threads */
    int setting_changes; /* times that OpenBLAS's thread count was not the scene's */
} sightings;

/* Outside a scene everything is passed on, and OpenBLAS has one thread. */
void spy_begin(scene wanted);
sightings spy_end(void);

#endif
