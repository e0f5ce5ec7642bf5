/* The solver's constants, for a batch of m x n matrices with m >= n on a card with `sms` multiprocessors.
 * Those that set speed were measured on an H100 with `resla-perf`. docs/dev/numerics.md derives those that
 * set accuracy. */
#ifndef RESLA_SOLVER_TUNING_H
#define RESLA_SOLVER_TUNING_H

/* ---- Every method ---- */

enum {
    /* A batch is solved in chunks with workspace <= CHUNK_BYTES, or one matrix at a time. */
    CHUNK_BYTES = 1 << 30,
    /* A kernel that loops over a matrix has blocks * batch <= ELEMENTWISE_BLOCKS * sms, rounded up. */
    ELEMENTWISE_BLOCKS = 8,
    /* A real tile product has TILE_BLOCKS_REAL resident blocks a multiprocessor. */
    TILE_BLOCKS_REAL = 3,
    /* A complex one has TILE_BLOCKS_COMPLEX. */
    TILE_BLOCKS_COMPLEX = 1,
    /* The FP16 product for a full U has COMPLEMENT_WARPS warps a block: 4 or 8. */
    COMPLEMENT_WARPS = 4,
    /* The QR that completes a basis has panels of min(n, HOUSEHOLDER_PANEL) columns. */
    HOUSEHOLDER_PANEL = 16,
    /* cuBLAS is given GEMM_WORKSPACE_BYTES of the workspace. */
    GEMM_WORKSPACE_BYTES = 64 << 10,
    /* A float product is split for the FP16 tensor cores if real terms >= SPLIT_MIN_DEPTH, */
    SPLIT_MIN_DEPTH = 128,
    /* min(rows, real columns) >= SPLIT_MIN_SIDE, */
    SPLIT_MIN_SIDE = 96
};
/* and tiles >= SPLIT_MIN_FILL * sms. */
#define SPLIT_MIN_FILL 0.4

/* ---- fused ---- */

enum {
    /* It takes a real matrix that fits on the chip if m * n <= FUSED_MAX_REAL, */
    FUSED_MAX_REAL = 64 * 64,
    /* a complex one if m * n <= FUSED_MAX_COMPLEX, */
    FUSED_MAX_COMPLEX = 56 * 56,
    /* and either if m * n^2 <= FUSED_MAX_WORK. */
    FUSED_MAX_WORK = 1 << 15,
    /* Where FP64 is fast, it leaves m <= 2 * n to bidiagonal if n * sizeof(element) > FUSED_MAX_ROW_BYTES */
    FUSED_MAX_ROW_BYTES = 320,
    /* and n > FUSED_ALWAYS_COLUMNS. */
    FUSED_ALWAYS_COLUMNS = 32,
    /* m <= FUSED_MAX_ROWS, since a row's number is kept in the low bits of a float. */
    FUSED_MAX_ROWS = 4096,
    /* A matrix is preconditioned only if n >= GRADED_MIN_COLUMNS, */
    GRADED_MIN_COLUMNS = 12,
    /* and after one sweep, short columns * GRADED_ONE_IN > n. */
    GRADED_ONE_IN = 3,
    /* A column is short if length^2 * GRADED_SHORTFALL < mean(length^2). */
    GRADED_SHORTFALL = 16,
    /* In the cost model, choosing a float rotation takes FUSED_CHOOSING instructions. */
    FUSED_CHOOSING = 35,
    /* Moving the edge of a thread's tile takes FUSED_MOVING * words instructions. */
    FUSED_MOVING = 2,
    /* The rest of a step takes FUSED_STEPPING instructions. */
    FUSED_STEPPING = 30,
    /* A step's critical path is FUSED_LATENCY + instructions cycles. */
    FUSED_LATENCY = 350,
    /* The per-thread kernel has resident blocks * threads <= FUSED_PER_THREAD_RESIDENT. */
    FUSED_PER_THREAD_RESIDENT = 512
};
/* Matrices that wait for one another take sweeps * (1 + FUSED_WAITING * log2(matrices)). */
#define FUSED_WAITING 0.04
/* Other resident blocks cost FUSED_CROWDING * instructions cycles. */
#define FUSED_CROWDING 1.5

/* ---- refined ---- */

enum {
    /* It takes a square that fused would if n >= REFINED_MIN_COLUMNS */
    REFINED_MIN_COLUMNS = 20,
    /* and batch >= REFINED_MIN_BATCH * sms. */
    REFINED_MIN_BATCH = 8
};

/* ---- Jacobi ---- */

enum {
    /* The distributed kernel runs if n <= DISTRIBUTED_ALWAYS, */
    DISTRIBUTED_ALWAYS = 16,
    /* or if n <= DISTRIBUTED_MAX_ROWS */
    DISTRIBUTED_MAX_ROWS = 512,
    /* and batch * n <= DISTRIBUTED_MAX_COLUMNS * sms. */
    DISTRIBUTED_MAX_COLUMNS = 32,
    /* Where the batch does not fill the card, a column block has about JACOBI_WIDTH columns. */
    JACOBI_WIDTH = 8,
    /* Partial products are summed in two rounds if sum_vecs > JACOBI_TILE_MAX_UNFOLDED. */
    JACOBI_TILE_MAX_UNFOLDED = 8,
    /* Without clusters or cooperative launch, a round gets its own launch while sweep <
     * JACOBI_LAUNCHED_SWEEPS. Rarely are more needed. */
    JACOBI_LAUNCHED_SWEEPS = 16
};
/* Accuracy: two columns are orthogonal if cosine <= JACOBI_TOLERANCE * eps. */
#define JACOBI_TOLERANCE 3
/* Accuracy: a sweep is the last if max(cosine) * max(cosine, sine) <= JACOBI_SETTLED * eps. */
#define JACOBI_SETTLED 2

/* ---- gram ---- */

enum {
    /* Cholesky has panels of PSTRF_PANEL columns, */
    PSTRF_PANEL = 32,
    /* or just one if n <= PSTRF_MAX_WHOLE. So has a batch > sms, if two matrices fit on the chip. */
    PSTRF_MAX_WHOLE = 64,
    /* Where FP64 is fast, a real one of those is in registers if n >= PSTRF_MIN_IN_REGISTERS. */
    PSTRF_MIN_IN_REGISTERS = 33,
    /* A Gram matrix in higher precision goes to the eigensolver if n >= GRAM_EIGH_MIN_COLUMNS */
    GRAM_EIGH_MIN_COLUMNS = 48,
    /* or for real data with batch >= sms, n >= GRAM_EIGH_MIN_BUSY_COLUMNS, */
    GRAM_EIGH_MIN_BUSY_COLUMNS = 65,
    /* and rank >= min(n / GRAM_EIGH_ONE_IN, PSTRF_PANEL). */
    GRAM_EIGH_ONE_IN = 6,
    /* Accuracy: an eigenvalue is then noise if value <= 2 * GRAM_EIGH_NOISE * DBL_EPSILON * the largest. */
    GRAM_EIGH_NOISE = 8,
    /* The unresolved columns get their own sweeps if n - resolved >= TAIL_MIN_COLUMNS. Fewer converge about
     * as fast as the resolved. */
    TAIL_MIN_COLUMNS = 4,
    /* Accuracy: floats have a Gram matrix in their own precision only if n <= GRAM_MAX_SINGLE_COLUMNS. */
    GRAM_MAX_SINGLE_COLUMNS = 512,
    /* Accuracy: a block sums rows <= GRAM_MAX_ROWS of a Gram matrix. */
    GRAM_MAX_ROWS = 1 << 14
};
/* A float vector is resolved if eps * (s[0] / s[j])^2 < RESOLVED_SINGLE. */
#define RESOLVED_SINGLE 3e-2
/* A double one is if eps * (s[0] / s[j])^2 < RESOLVED_DOUBLE. */
#define RESOLVED_DOUBLE 1e-3
/* Accuracy: on the worst input, a run's error <= GRAM_RUN_SHARE * the error bound. */
#define GRAM_RUN_SHARE 0.85F
/* Accuracy: Cholesky has broken down if a diagonal entry < -PSTRF_MAX_NEGATIVE * its rounding error. */
#define PSTRF_MAX_NEGATIVE 8
/* Accuracy: a Gram matrix in the data's precision is refined if s[0] / s[n - 1] > REFINE_ABOVE. */
#define REFINE_ABOVE 4.0
/* Accuracy: after such a Gram matrix, U = A V / S is orthogonalised if s[0] / s[rank - 1] >
 * CHOLESKY_QR_ABOVE. */
#define CHOLESKY_QR_ABOVE 2.0
/* Accuracy: after one in higher precision, if s[0] / s[rank - 1] > CHOLESKY_QR_ABOVE_WIDE. */
#define CHOLESKY_QR_ABOVE_WIDE 8.0
/* The same for a basis to iterate on, which may lose this many eps of orthogonality. */
#define CHOLESKY_QR_ABOVE_ROUGH 1000.0
/* Accuracy: with V in that precision too, if the ratio^2 * DBL_EPSILON * (terms of a sum + n) >
 * CHOLESKY_QR_MAX_LOSS * eps. */
#define CHOLESKY_QR_MAX_LOSS 8.0
/* Accuracy: the rank ends at a unit column whose squared length outside its predecessors' span <=
 * CHOLESKY_QR_MIN_PIVOT. */
#define CHOLESKY_QR_MIN_PIVOT (1.0 / 16)
/* Accuracy: Cholesky QR is repeated if a column's variance inflation factor > CHOLESKY_QR_MAX_INFLATION. */
#define CHOLESKY_QR_MAX_INFLATION 4.0
/* Accuracy: it needs no factorisation if every column of U^H U - I has length^2 <= CHOLESKY_QR_FIRST_ORDER *
 * eps. */
#define CHOLESKY_QR_FIRST_ORDER 2

/* ---- Cholesky QR, to a triangle ---- */

enum {
    /* Accuracy: doubles take passes <= DOUBLE_PASSES, */
    DOUBLE_PASSES = 7,
    /* floats passes <= WIDE_PASSES with a Gram matrix in double, */
    WIDE_PASSES = 4,
    /* and before those, where FP64 is slow, NARROW_PASSES in float. */
    NARROW_PASSES = 4,
    /* Accuracy: after a breakdown, shift = SAFE_SHIFT * the usual. */
    SAFE_SHIFT = 1024,
    /* Accuracy: the noise in a column has length = PERTURBATION * eps * the column's. */
    PERTURBATION = 2,
    /* Accuracy: for unit columns, |inverse| <= 2 / (ACCEPTED_SHORTEST * sqrt(lowest)) < 4 * INVERSE_GAIN. */
    INVERSE_GAIN = 256,
    /* Cholesky has one block a multiprocessor if tasks <= POTRF_LONE_TASKS * sms. */
    POTRF_LONE_TASKS = 20
};
/* Accuracy: a pass is the last if the Gram matrix of unit columns has eigenvalues > ACCEPTED_LOWEST */
#define ACCEPTED_LOWEST (1.0 / 3)
/* and < ACCEPTED_HIGHEST. */
#define ACCEPTED_HIGHEST 2.0
/* Accuracy: in higher precision than the data's, > ACCEPTED_LOWEST_WIDE */
#define ACCEPTED_LOWEST_WIDE (1.0 / 16)
/* and < ACCEPTED_HIGHEST_WIDE. */
#define ACCEPTED_HIGHEST_WIDE 4.0
/* Accuracy: for that, a float column counts as having length >= ACCEPTED_SHORTEST * the longest's. */
#define ACCEPTED_SHORTEST (1.0 / 64)

/* ---- bidiagonal: when it is chosen. Here e = 2 where a Gram matrix needs refining, and otherwise 1 ---- */

enum {
    /* It takes what fused leaves to it, and a matrix with e * n >= BIDIAGONAL_MIN_COLUMNS, */
    BIDIAGONAL_MIN_COLUMNS = 65,
    /* and m <= e * BIDIAGONAL_MAX_ASPECT * growth * n, */
    BIDIAGONAL_MAX_ASPECT = 4,
    /* where growth = max(1, n / BIDIAGONAL_GROWING_COLUMNS). */
    BIDIAGONAL_GROWING_COLUMNS = 512,
    /* If batch >= sms, the limit is instead m <= e * n * max(n / BIDIAGONAL_CROWDED_COLUMNS,
     * BIDIAGONAL_CROWDED_ASPECT). */
    BIDIAGONAL_CROWDED_COLUMNS = 64,
    /* Neither limit on m holds if e * n > GRAM_MAX_COLUMNS. */
    GRAM_MAX_COLUMNS = 2048,
    /* Accuracy: in any case m <= GEBRD_MAX_ASPECT * n, */
    GEBRD_MAX_ASPECT = 8,
    /* or m * sizeof(element) <= GEBRD_SHORT_COLUMN_BYTES. */
    GEBRD_SHORT_COLUMN_BYTES = 48 << 10,
    /* Beyond those limits it goes through a triangle, and is chosen if n > JACOBI_MAX_COLUMNS, */
    JACOBI_MAX_COLUMNS = 96,
    /* or where e = 1, n > JACOBI_MAX_COLUMNS_WIDE, */
    JACOBI_MAX_COLUMNS_WIDE = 128,
    /* or there if batch < JACOBI_FEW, */
    JACOBI_FEW = 8,
    /* n > JACOBI_MAX_COLUMNS_FEW. Jacobi's work follows the rank, which repays some loss at full rank. */
    JACOBI_MAX_COLUMNS_FEW = 256,
    /* Within them it does so if n >= TRIANGLE_MIN_COLUMNS */
    TRIANGLE_MIN_COLUMNS = 80,
    /* and m >= max(aspect * n, n + TRIANGLE_ROWS / b), */
    TRIANGLE_ROWS = 512,
    /* where b = min(batch, TRIANGLE_BUSY_BATCH). */
    TRIANGLE_BUSY_BATCH = 2,
    /* It spends launches to save memory if n > LEAN_ABOVE_COLUMNS, */
    LEAN_ABOVE_COLUMNS = 1500,
    /* and then ormbr has panels >= LEAN_MIN_PANELS. */
    LEAN_MIN_PANELS = 8
};
#define BIDIAGONAL_CROWDED_ASPECT 1.25
/* For a triangle, aspect = TRIANGLE_MIN_ASPECT, from which random floats take one pass, */
#define TRIANGLE_MIN_ASPECT 1.8
/* or TRIANGLE_SPILLED_ASPECT for a matrix that the chip cannot hold. */
#define TRIANGLE_SPILLED_ASPECT 1.3

/* ---- bidiagonal: gebrd ---- */

enum {
    /* A phase that is not the last has steps % GEBRD_PHASE_GRAIN == 0. */
    GEBRD_PHASE_GRAIN = 16,
    /* Unless its block group changes, it has steps >= GEBRD_PHASE_MIN_STEPS. */
    GEBRD_PHASE_MIN_STEPS = 96,
    /* A matrix on the whole card has blocks <= ceil(n / GEBRD_MIN_COLUMNS). */
    GEBRD_MIN_COLUMNS = 4,
    /* A block reads columns * bytes <= GEBRD_CHUNK_BYTES from global memory before it updates them. All
     * blocks' chunks must fit in the cache. */
    GEBRD_CHUNK_BYTES = 128 << 10,
    /* In an update, the lanes that share a row <= columns / GEBRD_LANE_COLUMNS. */
    GEBRD_LANE_COLUMNS = 8,
    /* The lanes that add up a row's partial sums <= ceil(blocks / GEBRD_LANE_SUMS). */
    GEBRD_LANE_SUMS = 4,
    /* The lanes that share a dot product <= vecs / GEBRD_LANE_VECS, or one warp. */
    GEBRD_LANE_VECS = 2,
    /* A block has warps >= GEBRD_MIN_WARPS. */
    GEBRD_MIN_WARPS = 4,
    /* Blocks that share a multiprocessor divide their work as if for GEBRD_MAX_THREADS / GEBRD_CROWD
     * threads. */
    GEBRD_CROWD = 4,
    /* They have threads <= GEBRD_RESIDENT_THREADS in all, for their registers. */
    GEBRD_RESIDENT_THREADS = 1024,
    /* A step takes wait + work cycles. wait = GEBRD_BLOCK_WAIT for one block with the matrix on the chip, */
    GEBRD_BLOCK_WAIT = 1400,
    /* GEBRD_LONE_WAIT for one with the matrix in global memory, */
    GEBRD_LONE_WAIT = 3500,
    /* GEBRD_CLUSTER_WAIT for a cluster, */
    GEBRD_CLUSTER_WAIT = 2000,
    /* GEBRD_GRID_WAIT for a cooperative grid, */
    GEBRD_GRID_WAIT = 7500,
    /* and GEBRD_LAUNCH_WAIT where launches are the barriers. */
    GEBRD_LAUNCH_WAIT = 16000,
    /* Updates are deferred if some columns must stay in global memory, and have vecs >= LABRD_MIN_VECS, */
    LABRD_MIN_VECS = 128,
    /* A block then asks the L2 cache to keep about LABRD_CACHED_BYTES of its columns from step to step. */
    LABRD_CACHED_BYTES = 90 << 10
};
/* It has its part of the update on the chip if that takes <= LABRD_MAX_PANEL_SHARE * shared memory. */
#define LABRD_MAX_PANEL_SHARE 0.15
/* work = GEBRD_RESIDENT_CYCLES * vecs in shared memory */
#define GEBRD_RESIDENT_CYCLES 0.45
/* + GEBRD_GLOBAL_CYCLES * vecs in global memory. */
#define GEBRD_GLOBAL_CYCLES 1.8
/* A phase ends where the next would take the batch in waves <= GEBRD_WAVE_GAIN * its own. */
#define GEBRD_WAVE_GAIN 0.7

/* ---- Divide and conquer ---- */

enum {
    /* If leaves > sms, one of over 32 columns has bytes <= shared memory / DIVIDE_LEAF_SHARING. */
    DIVIDE_LEAF_SHARING = 2
};

/* ---- ormbr ---- */

enum {
    /* Short reflectors act one at a time if n <= ORM2R_MAX_COUNT, */
    ORM2R_MAX_COUNT = 160,
    /* or where they could use FP16 tensor cores, n <= ORM2R_MAX_FLOATS. */
    ORM2R_MAX_FLOATS = 80,
    /* A panel has width <= ORMBR_PANEL, */
    ORMBR_PANEL = 128,
    /* or twice that if n > ORMBR_NARROW_COLUMNS, */
    ORMBR_NARROW_COLUMNS = 512,
    /* or else half that if n * batch > ORMBR_BUSY_COLUMNS. */
    ORMBR_BUSY_COLUMNS = 4096,
    /* A full factor is made max(n, ORMBR_MIN_BLOCK_COLUMNS) columns at a time. */
    ORMBR_MIN_BLOCK_COLUMNS = 1024
};

/* ---- gesvdp ---- */

enum {
    /* It is faster in double precision if n^2 * sizeof(element) >= VENDOR_MIN_CHIPS * sms * shared memory. */
    VENDOR_MIN_CHIPS = 96
};

/* ---- randomized ---- */

enum {
    /* A block of the split-K product takes time in proportion to depth + SPLITK_START_DEPTH + 2 * columns. */
    SPLITK_START_DEPTH = 128,
    /* It has depth <= SPLITK_MAX_DEPTH. */
    SPLITK_MAX_DEPTH = 1 << 14
};

/* ---- Lists. Only the ratios matter; example-blocks shows their effect ---- */

/* A group takes GROUP_SECONDS */
#define GROUP_SECONDS 15e-6
/* + GROUP_COLUMN_SECONDS * n */
#define GROUP_COLUMN_SECONDS 5e-6
/* + GROUP_PRODUCT_SECONDS * work for each float matrix, */
#define GROUP_PRODUCT_SECONDS 2e-12
/* where work = m * n * (n + GROUP_MOVING_COLUMNS). */
#define GROUP_MOVING_COLUMNS 30

/* ---- After the SVD ---- */

enum {
    /* cuSOLVER factors the matrices in turn if batch <= (n / LU_EVEN_SIDE)^2, and otherwise cuBLAS takes the
     * batch. On an H100 they break even in float at a batch of 5 for n = 400, 26 for 1024 and 133 for 2048;
     * in double at 6, 12 and 30. */
    LU_EVEN_SIDE = 200,
    /* In a fit, a thread owns a matrix if m * n <= FIT_THREAD_ALWAYS, */
    FIT_THREAD_ALWAYS = 16,
    /* or if m * n <= FIT_THREAD_MAX and 32 * m * n <= batch. */
    FIT_THREAD_MAX = 256,
    /* Otherwise a matrix has m * n / FIT_THREAD_ENTRIES threads, */
    FIT_THREAD_ENTRIES = 16,
    /* in blocks <= FIT_BLOCKS * sms / batch. */
    FIT_BLOCKS = 8
};

#endif
