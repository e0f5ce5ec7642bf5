/* The launchers of QR's kernels, which keep the rules of kernels.h, except that some work on non-finite
 * matrices too, whose results are never used. */
#ifndef RESLA_SOLVER_QR_QR_KERNELS_H
#define RESLA_SOLVER_QR_QR_KERNELS_H

#include "solver/householder/reflectors.h"
#include "solver/qr/tuning.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- small_qr.cu and fused_qr.cu: the whole factorisation in one launch, with no states ---- */

typedef struct fused_qr {
    resla_matrix a, q, r;
    svd_info *info;
    int64_t first_matrix;
    status_word *word;
} fused_qr;

/* For sides <= QR_PER_THREAD_MAX. */
void launch_small_qr(launch_context q, fused_qr how);

/* For a matrix of m rows, where neither A nor Q has more than `cols` columns. */
bool fused_qr_fits(const device_caps *caps, resla_dtype dtype, int64_t m, int64_t cols);
void launch_fused_qr(launch_context q, fused_qr how);

/* ---- geqr2.cu ---- */

enum { GEQRF_PANEL = 64 }; /* a panel has columns <= GEQRF_PANEL */

/* Factors the columns from `first` on, and leaves their vectors whole: with heads, and zeros above those. */
typedef struct geqr2_args {
    reflectors by;          /* the vectors start as A, padded with zeros to whole vecs */
    resla_matrix triangles; /* GEQRF_PANEL x k: receives each panel's own rows of R */
    resla_matrix posts;     /* GEQRF_PANEL x 2 (geqr2_max_blocks + 1) */
    int first, width;
} geqr2_args;
int64_t geqr2_max_blocks(const device_caps *caps, int64_t batch);
void launch_geqr2(launch_context q, geqr2_args how);

/* `dots` is V^H [V X] for a panel's vectors V. Its columns after V's become T^H V^H X. */
void launch_solve_dots(launch_context q, resla_matrix dots, resla_matrix taus);

/* ---- triangle.cu ---- */

/* Copies `a` with each column's largest entry brought near 2^10, and pads the columns with zeros to whole
 * vecs. `sizes`, n words that start as zeros, records the scales. Also sees whether the matrix is finite. */
void launch_scale_columns(launch_context q, resla_matrix out, resla_matrix a, resla_matrix sizes);

/* Writes R, unscaled, and with any row turned whose diagonal is negative. */
typedef struct triangle_args {
    resla_matrix r, from, sizes;
    resla_matrix triangles; /* if empty, all of R is in `from` */
    resla_matrix turns;     /* if not empty, receives the k x k diagonal matrix of those signs */
} triangle_args;
void launch_write_triangle(launch_context q, triangle_args how);

#ifdef __cplusplus
}
#endif
#endif
