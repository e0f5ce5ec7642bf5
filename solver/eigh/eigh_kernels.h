/* The launchers of eigh's kernels, which keep the rules of kernels.h. Each finds the values of the matrix
 * that the plan has conjugated or negated, in descending order, from its lower triangle. */
#ifndef RESLA_SOLVER_EIGH_EIGH_KERNELS_H
#define RESLA_SOLVER_EIGH_EIGH_KERNELS_H

#include "solver/eigh/tuning.h"
#include "solver/householder/reflectors.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- fused_jacobi.cu and fused_ql.cu: the whole solve in one launch, with no states ---- */

typedef struct fused_eigh {
    resla_matrix a, w, v;
    bool conjugated, negated;
    svd_info *info;
    int64_t first_matrix;
    status_word *word;
} fused_eigh;

/* For n <= EIGH_PER_THREAD_MAX. */
void launch_fused_jacobi(launch_context q, fused_eigh how);

bool fused_ql_fits(const device_caps *caps, resla_dtype dtype, int64_t n);
void launch_fused_ql(launch_context q, fused_eigh how);

/* ---- sytrd.cu ---- */

/* A = Q T Q^H, with T real and tridiagonal, for the scaled matrix. Sets the state's columns to n. */
typedef struct sytrd_args {
    resla_matrix a;
    bool conjugated, negated;
    reflectors q;       /* above their diagonal, the vectors hold what a phase leaves of the matrix */
    resla_matrix band;  /* as for launch_stedc */
    resla_matrix tiles; /* a column of sytrd_tile_elements */
    resla_matrix posts; /* and one of sytrd_post_elements */
} sytrd_args;

enum {
    SYTRD_MAX_THREADS = 512, /* a block has threads <= SYTRD_MAX_THREADS */
    SYTRD_STRIP = 8,         /* a warp takes SYTRD_STRIP vecs */
    SYTRD_GROUP = 16         /* of SYTRD_GROUP columns at a time */
};

/* A run of steps with one division of labour. Places in shared memory are in vecs. */
typedef struct sytrd_phase {
    int first, end;
    exchange way;
    int classes, blocks, threads;
    int side, vecs;             /* of a tile: its columns, which fill whole vecs, and those vecs */
    int resident;               /* columns in shared memory: all, or whole groups */
    int pitch;                  /* of the other columns */
    int strip_ways, group_ways; /* the warps that share the strips, and the groups of a strip */
    int factors_at, sums_at, dots_at, headers_at, posts_at, tile_at, size;
} sytrd_phase;

void launch_sytrd(launch_context q, sytrd_args how, sytrd_phase phase);

#ifdef __cplusplus
}
#endif
#endif
