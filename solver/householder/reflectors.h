/* Products of Householder reflectors, and the launchers of the kernels that apply them. These keep the rules
 * of kernels.h, except that some work on non-finite matrices too, whose results are never used. */
#ifndef RESLA_SOLVER_HOUSEHOLDER_REFLECTORS_H
#define RESLA_SOLVER_HOUSEHOLDER_REFLECTORS_H

#include "solver/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Long columns are moved in vecs (vec16.cuh) of this many bytes, and padded with zeros to whole vecs. */
enum { VEC_BYTES = 16 };

/* The product of the reflectors I - tau v v^H. Vector j is column j from the diagonal down. */
typedef struct reflectors {
    resla_matrix vectors;
    resla_matrix heads; /* the vectors' first entries, in place of the diagonal */
    resla_matrix taus;
} reflectors;

/* How the blocks that share a matrix pass their sums. */
typedef enum exchange {
    EXCHANGE_ON_CHIP, /* through a cluster's or one block's shared memory */
    EXCHANGE_GLOBAL,  /* within a cooperative grid or one block */
    EXCHANGE_LAUNCHED /* from one launch to the next */
} exchange;

/* ---- larft.cu ---- */

/* Leaves nothing but the vectors, heads included, and zeros in `padded`, which is their view with more
 * columns. If `unit`, each is multiplied by its unit_scale (larft.cuh), and its tau changed to suit. */
void launch_extract_v(launch_context q, reflectors how, resla_matrix padded, bool unit);

/* For one panel of vectors V, out = V^H with. If `with` is empty, for every panel, the upper triangle of V^H
 * V. cuBLAS's sums are too long for the error bound. */
typedef struct dot_products {
    resla_matrix out, vectors, with;
    int64_t short_side;
} dot_products;
void launch_dots(launch_context q, dot_products how);

/* For each panel, the triangle T that makes its product I - V T V^H. Both `grams`, which holds each V^H V,
 * and `t_factors` have the panels side by side. */
void launch_larft(launch_context q, resla_matrix t_factors, resla_matrix grams, resla_matrix taus);

/* The columns of [corner 0; 0 I] from `first` on. The corner is real, ends at the state's columns, and may be
 * part of `out`. */
void launch_embed(launch_context q, resla_matrix out, resla_matrix corner, int64_t first);

/* ---- orm2r.cu ---- */

enum { ORM2R_MAX_VECS = 256 }; /* a reflector has vecs <= ORM2R_MAX_VECS */

/* out = the reflectors times the leading columns of [corner 0; 0 I]. */
typedef struct larfb_target {
    resla_matrix out, corner;
    bool conjugate;   /* as for launch_copy_scaled */
    bool is_diagonal; /* the corner is, so a panel does nothing to the columns before it */
} larfb_target;

/* Factors of one shape, whose reflectors follow each other in the batch of `by`. */
typedef struct orm2r_args {
    reflectors by;
    larfb_target factors[2];
    int count;
} orm2r_args;
void launch_orm2r(launch_context q, orm2r_args how);

/* ---- larfb_fused.cu ---- */

enum {
    FUSED_LARFB_PANEL = 64,    /* a panel has FUSED_LARFB_PANEL reflectors */
    FUSED_LARFB_MAX_ROWS = 512 /* their length <= FUSED_LARFB_MAX_ROWS */
};

/* Float factors of one shape, whose isolated reflectors follow each other in the batch of `by`. */
typedef struct fused_larfb {
    reflectors by;
    resla_matrix packed; /* a column of larfb_packed_floats for each matrix of `by` */
    larfb_target factors[2];
    int count;
} fused_larfb;
int64_t larfb_packed_floats(int64_t length, int64_t count);

/* `grams` is as for launch_larft. Needs FP16 tensor cores. */
void launch_fused_larfb(launch_context q, fused_larfb how, resla_matrix grams);

#ifdef __cplusplus
}
#endif
#endif
