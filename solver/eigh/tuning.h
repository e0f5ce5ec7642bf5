/* The constants of eigh, for a batch of n x n matrices on a card with `sms` multiprocessors. */
#ifndef RESLA_SOLVER_EIGH_TUNING_H
#define RESLA_SOLVER_EIGH_TUNING_H

/* ---- fused ---- */

enum {
    /* A thread owns a matrix if n <= EIGH_PER_THREAD_MAX. */
    EIGH_PER_THREAD_MAX = 4,
    /* The method takes a matrix that fits on the chip if n <= EIGH_FUSED_MAX. */
    EIGH_FUSED_MAX = 64,
    /* A matrix has failed after EIGH_MAX_SWEEPS Jacobi sweeps, or n times as many of QL. */
    EIGH_MAX_SWEEPS = 30
};

/* ---- sytrd ---- */

enum {
    /* A phase that is not the last has steps % SYTRD_PHASE_GRAIN == 0. */
    SYTRD_PHASE_GRAIN = 16,
    /* Unless its block group changes, it has steps >= SYTRD_PHASE_MIN_STEPS. */
    SYTRD_PHASE_MIN_STEPS = 256,
    /* Blocks that share a multiprocessor <= SYTRD_MAX_SHARING. */
    SYTRD_MAX_SHARING = 4,
    /* A step takes wait + work cycles. wait = SYTRD_BLOCK_WAIT for one block, */
    SYTRD_BLOCK_WAIT = 1100,
    /* SYTRD_CLUSTER_WAIT for a cluster, */
    SYTRD_CLUSTER_WAIT = 1800,
    /* SYTRD_GRID_WAIT for a cooperative grid, */
    SYTRD_GRID_WAIT = 3800,
    /* and SYTRD_LAUNCH_WAIT where launches are the barriers. */
    SYTRD_LAUNCH_WAIT = 9000
};
/* work = SYTRD_RESIDENT_CYCLES * vecs in shared memory */
#define SYTRD_RESIDENT_CYCLES 0.35
/* + SYTRD_GLOBAL_CYCLES * vecs in global memory. */
#define SYTRD_GLOBAL_CYCLES 1.2

#endif
