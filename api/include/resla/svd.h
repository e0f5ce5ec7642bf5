/* The singular value decomposition A = U S Vh of a batch of m x n matrices, with k = min(m, n).
 *
 * Shapes select the job. With p the length of s, at most k:
 *
 *     s   p x 1, of the real type    the p leading values
 *     u   m x p, or m x m if p = k   NULL skips it
 *     vh  p x n, or n x n if p = k   NULL skips it
 *
 * Each operand, and info, may be in host or device memory. If any is on the host, the call is complete on
 * return and fails if a matrix fails. If all are on the device, it follows stream order, and the next
 * resla_synchronize reports a failed matrix, except under SVD_RETRY_ON_HOST. No output may overlap itself,
 * another output or the input. */
#ifndef RESLA_SVD_H
#define RESLA_SVD_H

#include <resla/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The outcome for one matrix. */
typedef struct svd_info {
    int32_t code;     /* 0, or RESLA_ERROR_NOT_FINITE, _NO_CONVERGENCE, _OVERFLOW or _INDEFINITE */
    int32_t sweeps;   /* Jacobi sweeps; 0 if the method does not report them */
    int64_t rank;     /* triplets kept: p or as truncated, and 0 for a non-finite matrix */
    double discarded; /* the share of the squared singular values' sum that lies beyond those kept */
} svd_info;

enum {
    /* The library may use the input as scratch space. */
    SVD_OVERWRITE_INPUT = 1,
    /* The caller will pass a workspace to svd_plan_execute, so svd_plan_create reserves none. */
    SVD_CALLER_WORKSPACE = 2,
    /* The planner may choose a cuSOLVER driver that is not silent, where that is faster and keeps the error
     * bounds. Lists ignore this. */
    SVD_ALLOW_VENDOR = 4,
    /* A matrix that does not converge on the GPU is downloaded and solved by LAPACKE. Every call then waits
     * for the device, so it is neither silent nor capturable. As with host data, it is complete on return and
     * itself returns the code of the first matrix that still fails; resla_synchronize does not repeat that.
     */
    SVD_RETRY_ON_HOST = 8
};

typedef struct svd_options {
    size_t size; /* set by svd_options_init */
    /* Default NULL, or "auto": the planner chooses. On the GPU: "fused", "refined", "bidiagonal", "gram",
     * "jacobi", cuSOLVER's "gesvdp", whose results are checked, and its "gesvdj", "gesvdjBatched" and
     * "gesvd", which are exempt from the error bounds. On the host: "lapack". On either: "randomized", which
     * approximates the p leading triplets and has no full factors.
     */
    const char *method;
    /* Of each Jacobi iteration, 0 to 1000; default 60. With fewer, an unconverged matrix keeps what it has
     * reached on the GPU, instead of getting NaNs. */
    int32_t max_sweeps;
    uint32_t flags; /* SVD_OVERWRITE_INPUT and the rest; default 0 */

    /* Truncation. Each matrix keeps the fewest triplets that any of these rules leaves it, and at most p. The
     * values beyond are written as zeros; their vectors are written as usual. A negative number, the default,
     * turns a rule off. NaN values stay, and only the first two rules apply if the largest overflows. */
    int64_t max_rank;
    double absolute_cutoff; /* drops the values at or below this */
    double relative_cutoff; /* drops the values at or below this times the largest */
    double max_discarded;   /* drops the smallest values while svd_info.discarded stays at or below this */

    /* For the randomized method. */
    uint64_t seed;            /* default 0 */
    int32_t oversampling;     /* random vectors beyond p; default 10 */
    int32_t power_iterations; /* 0 to 1000; default 2 */

    uint64_t initialized; /* set by svd_options_init; options without it are refused */

    /* For svd_lstsq and the pseudo-inverses of linalg.h; any other function refuses it. Finite, and zero (the
     * default) or more. */
    double ridge;
} svd_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call svd_options_init. */
RESLA_API void svd_options_init_size(svd_options *options, size_t size);

static inline void svd_options_init(svd_options *options)
{
    svd_options_init_size(options, sizeof *options);
}

/* Solves with a plan from the context's cache. `info` (one a matrix) and `options` may be NULL. */
RESLA_API resla_status svd_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *u,
                                   const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                                   const svd_options *options);

/* A choice of back end and method for one type, shape, batch and job. It belongs to its context, which
 * also holds its error messages. */
typedef struct svd_plan svd_plan;

/* No data is read. Pointers only tell host data from device data; NULL means the memory of resla_alloc. */
RESLA_API resla_status svd_plan_create(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                       const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                                       const svd_options *options);

/* Bytes of workspace, in the memory of the plan's back end. */
RESLA_API size_t svd_plan_workspace_size(const svd_plan *plan);

/* The views must have the planned types and shapes; pointers and strides are free, but a plan for the host
 * back end refuses device memory. With a NULL `workspace` the context provides it. Otherwise it is aligned to
 * 16 bytes and overlaps no operand. */
RESLA_API resla_status svd_plan_execute(svd_plan *plan, const resla_matrix *a, const resla_matrix *u,
                                        const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                                        void *workspace, size_t workspace_size);

/* One line for people: the method, why it was chosen, and what it promises. Lives as long as the plan. */
RESLA_API const char *svd_plan_describe(const svd_plan *plan);

/* The same facts for programs. A silent plan, given device data, makes no copy, synchronisation or
 * allocation, and can be captured in a CUDA graph. */
RESLA_API const char *svd_plan_method(const svd_plan *plan);
RESLA_API resla_backend svd_plan_backend(const svd_plan *plan);
RESLA_API int svd_plan_is_silent(const svd_plan *plan);

/* Never waits, and work that is already on the stream is not affected. NULL is ignored. */
RESLA_API void svd_plan_destroy(svd_plan *plan);

/* ---- Lists: matrices of unequal shapes in one call ----
 *
 * `a`, `u`, `s` and `vh` are arrays of `count` views. Entry i is the problem that svd_compute would make of
 * a[i], u[i], s[i] and vh[i], with its own shape, strides, batch and job; all have the type of a[0]. A NULL
 * `u` or `vh` skips that factor in every entry, and a u[i] with no columns or a vh[i] with no rows in one.
 *
 * No output may overlap another output or an input, of any entry. Inputs may overlap, and views may
 * interleave, as the blocks of one large matrix do. `info`, and the message about a failed matrix, number the
 * matrices through the whole list: entry 0's batch, then entry 1's, and so on.
 *
 * On the GPU, matrices of like shapes are padded and solved together, so the last bits of a result depend on
 * the other entries' shapes and jobs, though not on their data. cuSOLVER's methods are refused, and
 * "randomized" is on either back end. */

/* The plan is bound to the views' pointers and strides, so their memory must be allocated, but no data is
 * read and the arrays themselves are not kept. On the GPU, planning uploads a table and waits for the stream,
 * so it is refused during graph capture. The plan is silent if every view is in device memory. Its method is
 * "mixed" if it uses several. */
RESLA_API resla_status svd_plan_create_list(resla_context *ctx, svd_plan **plan, int64_t count,
                                            const resla_matrix *a, const resla_matrix *u,
                                            const resla_matrix *s, const resla_matrix *vh,
                                            const svd_options *options);

/* Solves what the planned views hold now. `info` and `workspace` are as in svd_plan_execute. */
RESLA_API resla_status svd_plan_execute_list(svd_plan *plan, svd_info *info, void *workspace,
                                             size_t workspace_size);

/* Plans, executes and destroys. Every call pays for planning, so it is neither silent nor capturable. */
RESLA_API resla_status svd_compute_list(resla_context *ctx, int64_t count, const resla_matrix *a,
                                        const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                                        svd_info *info, const svd_options *options);

#ifdef __cplusplus
}
#endif
#endif
