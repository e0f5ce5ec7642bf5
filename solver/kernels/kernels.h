/* The kernels' launchers. Each works on every matrix of a batch, returns at once, and leaves any launch
 * error for device_submitted. What depends on the data is in the matrices' states and is read on the device.
 */
#ifndef RESLA_SOLVER_KERNELS_KERNELS_H
#define RESLA_SOLVER_KERNELS_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "runtime/base/view.h"
#include "runtime/device/caps.h"
#include "solver/common/svd_problem.h"
#include "solver/fused/fused_layout.h"
#include "solver/tuning.h"

/* The second dimension of a grid, which runs over the batch. */
enum { MAX_MATRICES = 65535 };

/* Steps that only some matrices need. Their kernels are always launched, and return at once if not due. */
enum {
    STEP_DIRECT = 1, /* the first Gram matrix sufficed */
    STEP_REFINE = 2, /* it did not */
    STEP_CHOLESKY_QR = 4,
    STEP_CHOLESKY_QR_AGAIN = 8,
    STEP_SHIFT = 16,     /* Cholesky broke down */
    STEP_TAIL = 32,      /* Jacobi on the unresolved columns alone */
    STEP_ALWAYS = 64,    /* even for a non-finite matrix, which every other kernel skips */
    STEP_EIGH = 128,     /* the rank is too high for Cholesky and Jacobi to be quick */
    STEP_JACOBI = 256,   /* it is not */
    STEP_OF_PASSES = 512 /* the first of two for each pass of cholesky_qr.c */
};

/* The measures of the last two sweeps: see rotation.cuh. */
typedef struct sweep_record {
    unsigned long long measures[2][2];
} sweep_record;

/* Starts as zeros. */
typedef struct matrix_state {
    unsigned long long largest; /* the bits, as a double, of the input's largest real or imaginary part */
    double noise;               /* a scaled column with no more squared length than this is rounding noise */
    double longest;             /* the largest diagonal entry of Cholesky QR's last Gram matrix */
    int columns;                /* that Jacobi works on */
    int rank;                   /* columns that stood above the noise */
    int resolved;               /* leading columns that the first Gram matrix told apart well */
    sweep_record whole, tail;   /* of Jacobi on all the columns, and on those after the resolved */
    int sweeps;
    unsigned steps;
    int code;
    bool masked; /* by launch_mask */
} matrix_state;

/* Where launches go, and for which matrices. */
typedef struct launch_context {
    void *stream;
    const device_caps *caps;
    matrix_state *states;
    int64_t batch;
    unsigned step; /* zero for every finite matrix */
} launch_context;

static inline launch_context only_for(launch_context q, unsigned step)
{
    q.step |= step;
    return q;
}

/* Whether matrices of n columns are so large that their workspace matters more than a few launches. */
static inline bool saves_memory(int64_t n)
{
    return n > LEAN_ABOVE_COLUMNS;
}

/* ---- probe.cu ---- */

const void *probe_kernel(void);

/* ---- elementwise.cu ---- */

/* Finds each matrix's largest entry, which sets its scale (a power of two) and shows if it is finite. */
void launch_amax(launch_context q, resla_matrix a);

/* The same for the Hermitian matrix that has this lower triangle. */
void launch_amax_lower(launch_context q, resla_matrix a);

/* The same from sums of squares that include every entry, for a largest entry that is overestimated
 * harmlessly. */
void launch_amax_of_squares(launch_context q, resla_matrix sums);

/* Makes every kernel skip the matrices that are false here, as it does those that are not finite. */
void launch_mask(launch_context q, const bool *mask);

void launch_identity(launch_context q, resla_matrix out);

/* out(i, j) = in(i, j), with these changes. */
typedef struct copy_scaled_args {
    resla_matrix out, in;
    bool scale, conjugate;
    resla_matrix order;  /* if not empty, column j comes from column order[j] (ints held in RESLA_F32) */
    resla_matrix values; /* if not empty, column j is divided by values[j], and only the rank is written */
} copy_scaled_args;
void launch_copy_scaled(launch_context q, copy_scaled_args how);

/* out = in, rounded from double precision. */
void launch_round_to_single(launch_context q, resla_matrix out, resla_matrix in);

/* ---- values.cu ---- */

/* Sets the columns and the noise for Jacobi on a scaled matrix that no Cholesky factorisation has seen. */
void launch_measure(launch_context q, resla_matrix x);

/* After Jacobi: the columns' lengths in descending order as doubles, their order, the rank, and whether it
 * converged. Unless `cholesky_qr_above` is zero, the condition number then picks the steps that follow. Under
 * STEP_EIGH the values are there already, as squares; otherwise this sets STEP_JACOBI. */
typedef struct ranking {
    resla_matrix columns, lengths /* scratch */, values, order;
    int max_sweeps;
    double refine_above, cholesky_qr_above;
    double eigh_cholesky_qr_above; /* its place under STEP_EIGH */
} ranking;
void launch_rank(launch_context q, ranking how);

/* Takes over the values and the status that cuSOLVER wrote. */
void launch_adopt(launch_context q, resla_matrix values, resla_matrix vendor_values, const int *vendor_info);

/* The same from the fused kernel, whose vectors are all orthonormal. */
void launch_adopt_fused(launch_context q, resla_matrix values, resla_matrix fused_values,
                        const svd_info *info);

/* Writes the exponent of each matrix's scale, or NaN if the matrix is not finite. */
void launch_exponents(launch_context q, double *exponents);

/* Writes S, the info and the status word, and NaN over the outputs of a matrix that is not finite or, unless
 * it is kept, unconverged. */
typedef struct finish_args {
    resla_matrix values; /* min(m, n) */
    svd_operands out;    /* a QR has zeros for s */
    bool singular;       /* the values that S leaves out are measured, and may overflow */
    bool negated, keeps_unconverged;
    int64_t first_matrix;
    status_word *word;
} finish_args;
void launch_finish(launch_context q, finish_args how);

/* ---- gram.cu ---- */

/* Into how many runs of rows the product is split. `partials` holds that many n x n matrices in double. */
int64_t gram_splits(const device_caps *caps, resla_dtype dtype, int64_t m, int64_t n, int64_t batch);

/* g = x^H x, computed in g's type and, if g has 2n rows, written twice. `scale` is for the input itself,
 * whose largest entry this also finds if g's precision is the higher. `ranked` takes only the rank's
 * columns. */
typedef struct gram_product {
    resla_matrix g, x;
    void *partials;
    int64_t splits;
    bool scale, ranked;
} gram_product;
void launch_gram(launch_context q, gram_product how);

/* ---- gemm.cu ---- */

/* out = a b, with these changes. */
typedef struct gemm_args {
    resla_matrix out, a, b;
    bool scale;          /* a is the input */
    bool ranked_cols;    /* only the rank's columns of out are written */
    bool ranked_depth;   /* only the rank's columns of a are read */
    bool triangular;     /* b is upper triangular, and out may be a itself */
    bool complement;     /* out = eye I - a conj(b) */
    int eye;             /* 0 or 1 */
    resla_matrix values; /* if not empty, column j is divided by values[j] */
    resla_matrix phases; /* if not empty, and multiplied by conj(phases[j]) */
    resla_matrix wide_b; /* under STEP_EIGH, b in double precision, for cards with FP64 tensor cores */
} gemm_args;
void launch_gemm(launch_context q, gemm_args how);

/* ---- gemm_split.cu: single precision, on cards with FP16 tensor cores ---- */

/* Whether it beats the plain product. */
bool split_pays(const device_caps *caps, resla_dtype dtype, int64_t rows, int64_t cols, int64_t depth,
                int64_t batch);

/* out = weight a b, for factors whose parts are all below 4. With no states, it takes every matrix. */
typedef struct split_product {
    resla_matrix out, a, b;
    float weight;     /* a power of two, or its negative */
    bool adds;        /* to what out holds */
    bool conjugate;   /* a */
    bool scale, unit; /* a is multiplied by the input's scale, and by unit_exponent's */
} split_product;
void launch_gemm_split(launch_context q, split_product how);

/* ---- complement.cu: single precision, on cards with FP16 tensor cores ---- */

/* Room, in doubles, for one packed factor. */
int64_t complement_packed_doubles(resla_dtype dtype, int64_t length, int64_t depth);

/* out = [0; I] - [top; below] lower^H, over the rank's columns. */
typedef struct complement {
    resla_matrix out, top, below, lower;
    void *packed_tall, *packed_lower;
} complement;
void launch_complement(launch_context q, complement how);

/* ---- pstrf.cu ---- */

/* For an n x n Gram matrix, which is the first n rows of `g`, or under STEP_SHIFT the last. Unless
 * pstrf_keeps_g, it is destroyed.
 * With `invert` false, out out^H = g by pivoting down to the noise; this sets the columns for Jacobi, and
 * rows of `out` beyond n are zeroed. With it true, g is of the rank's nearly orthonormal columns, and out^H g
 * out = I with `out` upper triangular; this may lower the rank and ask for a second Cholesky QR. */
typedef struct pstrf_args {
    resla_matrix out, g;
    resla_matrix panel; /* n x PSTRF_PANEL, of g's type */
    resla_matrix work;  /* n x 3 doubles */
    bool invert;
    bool gives_up; /* after a few columns, or a breakdown: it then leaves no columns, and sets STEP_EIGH */
} pstrf_args;
bool pstrf_can_give_up(const device_caps *caps, resla_dtype sums, int64_t n);
bool pstrf_keeps_g(const device_caps *caps, resla_dtype sums, int64_t n);
void launch_pstrf(launch_context q, pstrf_args how);

/* ---- jacobi_*.cu: each rotates the columns of a dense matrix until they are orthogonal ---- */

/* Only the first `length` rows count. Any further rows are rotated along with them. */
void launch_jacobi_global(launch_context q, resla_matrix x, int64_t length, int max_sweeps);

/* The other two take a square matrix whose columns are padded with zeros to this length. */
int64_t jacobi_padded_length(int64_t length);

/* For up to DISTRIBUTED_MAX_ROWS rows. */
void launch_jacobi_distributed(launch_context q, resla_matrix x, int max_sweeps);

/* Returns false, having done nothing, if the columns are too long for a block. */
bool launch_jacobi_tiled(launch_context q, resla_matrix x, int max_sweeps);

/* ---- fused.cu: the whole solve in one launch, with no states ---- */

/* The fastest way to hold this shape on the chip, with the kernel of `like` if that has matrices. It has none
 * itself if there is no way. */
fused_layout fused_choose(const svd_shape *tall, const device_caps *caps, fused_layout like);

typedef struct fused_solve {
    svd_shape shape;
    fused_layout layout;
    svd_operands tall; /* vh is the right factor: a column a vector */
    bool transposed, keeps_unconverged;
    int max_sweeps;
    int64_t first_matrix;
    status_word *word; /* or NULL */
    const bool *mask;  /* as in solver_plan */
    /* These two are for more than 8 columns. */
    bool stops_if_graded; /* after one sweep, and leaves such a matrix's U far from orthogonal */
    bool has_start;       /* vh holds a V, not conjugated, that a has been multiplied by */
} fused_solve;
void launch_fused(launch_context q, fused_solve solve);

/* ---- householder.cu ---- */

/* The QR factorisation Z R of the top p rows of the rank's columns of an orthonormal, p-column `basis`. */
typedef struct geqrf_args {
    resla_matrix basis;
    resla_matrix work;  /* p x 2p: receives R and Z^H */
    resla_matrix panel; /* p x HOUSEHOLDER_PANEL */
    bool even_if_complete;
} geqrf_args;

/* Factors, and fills the basis's columns beyond the rank with the same columns of Z over zeros. */
void launch_complete(launch_context q, geqrf_args how);

/* From that factorisation, with D the phases of R's diagonal: top = basis + Z D, inverse = (I + D^H R)^-1. */
void launch_block_reflector(launch_context q, geqrf_args how, resla_matrix top, resla_matrix inverse);

/* ---- signs.cu ---- */

enum { SIGN_SEGMENT = 256 }; /* a vector has ceil(length / SIGN_SEGMENT) segments */

typedef struct sign_work {
    resla_matrix phases;   /* one a vector */
    resla_matrix pivots;   /* one int64_t a vector, held in RESLA_F64 */
    resla_matrix segments; /* a double for every SIGN_SEGMENT entries of each vector */
} sign_work;

/* Turns each column of `right` so that it keeps the sign rule, and the same column of `left` the other way.
 */
void launch_signs(launch_context q, sign_work room, resla_matrix right, resla_matrix left);

#ifdef __cplusplus
}
#endif
#endif
