/* The constants of eigh, for a batch of n x n matrices on a card with `sms` multiprocessors. */
#ifndef RESLA_SOLVER_EIGH_TUNING_H
#define RESLA_SOLVER_EIGH_TUNING_H

/* ---- fused ---- */

enum {
    /* A thread owns a matrix if n <= EIGH_PER_THREAD_MAX. */
    EIGH_PER_THREAD_MAX = 4,
    /* The method takes a matrix that fits on the chip if n <= EIGH_FUSED_MAX, */
    EIGH_FUSED_MAX = 32,
    /* or for real floats, n <= EIGH_FUSED_MAX_FLOATS */
    EIGH_FUSED_MAX_FLOATS = 48,
    /* and batch >= EIGH_FUSED_BUSY * sms. */
    EIGH_FUSED_BUSY = 8,
    /* A matrix has failed after EIGH_MAX_SWEEPS Jacobi sweeps, or n times as many of QL. */
    EIGH_MAX_SWEEPS = 30
};

/* ---- sytrd ---- */

enum {
    /* A phase that is not the last has steps % SYTRD_PHASE_GRAIN == 0. */
    SYTRD_PHASE_GRAIN = 16,
    /* Unless its block group changes, it has steps >= SYTRD_PHASE_MIN_STEPS. */
    SYTRD_PHASE_MIN_STEPS = 256,
    /* Blocks that share a multiprocessor <= SYTRD_MAX_SHARING, or in clusters half that. */
    SYTRD_MAX_SHARING = 8,
    /* They have warps <= SYTRD_RESIDENT_WARPS, for their registers. */
    SYTRD_RESIDENT_WARPS = 18,
    /* A step takes wait + work cycles. wait = SYTRD_BLOCK_WAIT for one block, */
    SYTRD_BLOCK_WAIT = 1400,
    /* SYTRD_CLUSTER_WAIT for a cluster, */
    SYTRD_CLUSTER_WAIT = 2250,
    /* SYTRD_GRID_WAIT for a cooperative grid, */
    SYTRD_GRID_WAIT = 4900,
    /* and SYTRD_LAUNCH_WAIT where launches are the barriers. */
    SYTRD_LAUNCH_WAIT = 11000,
    /* work = SYTRD_BLOCK_CYCLES */
    SYTRD_BLOCK_CYCLES = 300,
    /* + (SYTRD_RESIDENT_CYCLES + SYTRD_LONE_CYCLES / lone blocks that share) * pieces in shared memory */
    SYTRD_RESIDENT_CYCLES = 45,
    SYTRD_LONE_CYCLES = 45,
    /* + SYTRD_GLOBAL_CYCLES * pieces in global memory. */
    SYTRD_GLOBAL_CYCLES = 170
};
/* A phase ends where another's cycles < SYTRD_PHASE_GAIN * its own. */
#define SYTRD_PHASE_GAIN 0.93

#endif
