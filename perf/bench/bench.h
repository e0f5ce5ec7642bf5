/* What all rows of one run share: the context, the settings and the machine's ceilings. */
#ifndef RESLA_PERF_BENCH_BENCH_H
#define RESLA_PERF_BENCH_BENCH_H

#include "perf/bench/platform.h"
#include "perf/peers/peer_choice.h"
#include <resla/svd.h>

/* How long a call is repeated. */
typedef struct pace {
    size_t least_runs;
    double least_seconds;
    bool warm;   /* the same kernels have just run, so no untimed call is needed */
    bool primed; /* they have run at a smaller size, so a first call that takes seconds is the only one */
} pace;

/* For figures to be published. */
extern const pace careful_pace;

typedef struct bench {
    resla_context *ctx;
    const platform *on;
    svd_options options;
    bool no_peer;
    bool no_drivers;     /* the factorisations' peers could not be opened */
    double peer_seconds; /* the most that one call of a peer should take */
    peer_set peers;      /* empty leaves the choice to the case */
    bool check_peer, tsv;
    pace pace;
    double copy_rate;                /* bytes read and written a second */
    double single_rate, double_rate; /* GEMM flops a second */
} bench;

/* Seconds on a steady clock. */
double bench_now(void);

typedef resla_status (*bench_action)(const void *argument);

/* The median wall time from the call to a stream synchronisation, after one call that is not timed. */
resla_status bench_time(const bench *b, bench_action action, const void *argument, double *seconds);

typedef struct entrant {
    bench_action action;
    const void *argument;
    double seconds;
} entrant;

/* The same for two, in short alternating rounds, so that a drift in clocks or temperature falls on both. */
resla_status bench_time_in_turns(const bench *b, entrant pair[2]);

/* On smaller buffers where memory is short. */
resla_status bench_measure_ceilings(bench *b);

/* What the ceilings allow for the arithmetic that takes this many flops on real numbers. */
double bench_gemm_seconds(const bench *b, resla_dtype dtype, double flops);

#endif
