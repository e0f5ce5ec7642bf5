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
    bool is_input; /* and so is yet to be scaled */
    bool conjugated, negated;
    reflectors q;       /* above their diagonal, the vectors hold what a phase leaves of the matrix */
    resla_matrix band;  /* as for launch_stedc */
    resla_matrix tiles; /* a column of sytrd_tile_elements */
    resla_matrix posts; /* and one of sytrd_post_elements */
} sytrd_args;

enum {
    SYTRD_WAYS = 4,                                   /* strip_ways <= SYTRD_WAYS, and so is group_ways */
    SYTRD_MAX_THREADS = 32 * SYTRD_WAYS * SYTRD_WAYS, /* in a block */
    SYTRD_MAX_CLUSTER_CLASSES = 5,                    /* a cluster has classes <= SYTRD_MAX_CLUSTER_CLASSES */
    SYTRD_STRIP = 8,                                  /* a warp takes a strip of SYTRD_STRIP vecs */
    SYTRD_GROUP = 16,                                 /* and a group of SYTRD_GROUP columns at a time */
    SYTRD_PIECE = SYTRD_STRIP * SYTRD_GROUP,
    SYTRD_RECORD = 3 + SYTRD_WAYS, /* vecs of shared memory for each vec of a side, */
    SYTRD_CLUSTER_RECORD = SYTRD_RECORD + 2 * (SYTRD_MAX_CLUSTER_CLASSES + 1), /* or in a cluster */
    SYTRD_HEADERS = 17 /* in shared memory, for the warps and for each set of a cluster's posts */
};

/* A run of steps with one division of labour. Places in shared memory are in vecs. */
typedef struct sytrd_phase {
    int first, end;
    exchange way;
    int classes, blocks, threads;
    int strips, groups;         /* of a tile */
    int side;                   /* elements that cover either */
    int resident;               /* groups in shared memory */
    int strip_ways, group_ways; /* the warps that share the strips, and the groups of a strip */
    int headers_at, barriers_at, tile_at, size;
} sytrd_phase;

void launch_sytrd(launch_context q, sytrd_args how, sytrd_phase phase);

#ifdef __cplusplus
}
#endif
#endif
