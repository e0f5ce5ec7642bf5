/* What a method is. A new one is a file that defines a `method`, and a row in solver.c. */
#ifndef RESLA_SOLVER_METHOD_H
#define RESLA_SOLVER_METHOD_H

#include "runtime/base/layout.h"
#include "solver/kernels/kernels.h"
#include "solver/solver.h"

/* A chunk of tall matrices, m >= n >= 1, whose scale the method finds with launch_amax. A = left S right^T,
 * so `right` holds the conjugate of V. A factor that is skipped has no columns. */
typedef struct job {
    const solver_plan *plan;
    device *gpu;
    launch_context q;
    resla_matrix a, left, right;
    resla_matrix values; /* unless it is a QR, n doubles to fill: descending, and of the scaled matrix */
    sign_work signs;
} job;

typedef struct method {
    const char *name;
    bool silent, bounded;

    /* Why this is the method for the plan's shape and card, or NULL. The first in the table with a reason is
     * chosen, but one that is not silent only under SVD_ALLOW_VENDOR. */
    const char *(*suits)(const solver_plan *plan);

    /* Optional: refuses a shape that it cannot do, or adds to the plan. */
    resla_status (*prepare)(solver_plan *plan, device *gpu);

    /* Takes its workspace from `room`. If that has a base, it goes on to put the solve on the stream. */
    resla_status (*solve)(const job *work, workspace_layout *room);

    /* Instead of `solve`, for a method that scales and finishes for itself and has no workspace. In `tall`, u
     * and vh are a job's left and right. */
    void (*solve_whole)(const solver_plan *plan, device *gpu, const svd_operands *tall, int64_t first_matrix,
                        status_word *word);
} method;

/* The SVD, or another product u diag(s) vh that lacks some of its factors: eigh has s and vh, and QR has u
 * and vh. Only the SVD's jobs are always tall. */
typedef struct factorisation {
    const method *const *methods; /* up to a NULL */
    bool is_svd;
} factorisation;

/* A NULL `name` lets the planner choose. The plan is run by solver_execute. */
resla_status solver_plan_factorisation(solver_plan *plan, device *gpu, const factorisation *kind,
                                       const svd_shape *shape, const char *name);

extern const method refined_method, fused_method, bidiagonal_method, gram_method, jacobi_method,
    randomized_method, gesvdj_method, gesvdj_batched_method, gesvd_method, gesvdp_method;

/* A dense column-major matrix for each of a job's. */
static inline resla_matrix take_matrix(const job *work, workspace_layout *room, resla_dtype dtype,
                                       int64_t rows, int64_t cols)
{
    return layout_take_matrices(room, dtype, rows, cols, work->q.batch);
}

/* Columns start on cache lines. */
static inline resla_matrix take_aligned(workspace_layout *room, resla_dtype dtype, int64_t rows, int64_t cols,
                                        int64_t batch)
{
    const int64_t grain = 128 / (int64_t)resla_dtype_size(dtype);
    const resla_matrix taken = layout_take_matrices(room, dtype, ceil_div(rows, grain) * grain, cols, batch);
    return view_block(taken, 0, 0, rows, cols);
}

static inline resla_matrix leading_columns(resla_matrix v, int64_t cols)
{
    v.cols = min64(v.cols, cols);
    return v;
}

/* The plan's mask, if it has one, from the matrix that has this number in a status word. */
static inline const bool *solver_mask_from(const solver_plan *plan, int64_t first_matrix)
{
    return plan->mask ? plan->mask + (first_matrix - plan->first_matrix) : NULL;
}

/* Whether a Gram matrix can have twice the data's precision at little cost. */
static inline bool has_wide_gram(resla_dtype dtype, const device_caps *caps)
{
    return dtype_is_single(dtype) && caps->fast_fp64;
}

/* Whether a matrix is too wide for Jacobi on the chip to be quick, and too short for a Gram matrix to help.
 */
static inline bool is_beyond_fused(const solver_plan *plan)
{
    const svd_shape *tall = &plan->tall;
    return plan->caps.fast_fp64 && !plan->padded && tall->m <= 2 * tall->n &&
           tall->n > FUSED_ALWAYS_COLUMNS &&
           tall->n * (int64_t)resla_dtype_size(tall->dtype) > FUSED_MAX_ROW_BYTES;
}

#define ON_CHIP_REASON "each matrix stays on the chip for the whole of one launch"

/* The `prepare` of a method that calls cuBLAS. */
resla_status prepare_for_cublas(solver_plan *plan, device *gpu);

/* Refuses a shape whose matrices have too many elements for cuSOLVER. */
resla_status cusolver_check_size(const solver_plan *plan, device *gpu);

/* Finds the scales of the job's matrices and copies them, scaled, to `a`. A non-finite one becomes an
 * identity. */
void load_scaled(const job *work, resla_matrix a);

/* Applies the sign rule to finished factors. */
void orient_factors(const job *work);

#endif
