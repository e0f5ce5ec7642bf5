/* The factorisation A = Q R of a batch of m x n matrices, with k = min(m, n). At any rank Q has orthonormal
 * columns, and R has zeros below a diagonal that is real and not negative. Shapes select the job:
 *
 *     r   k x n, or m x n for the full factorisation
 *     q   m x r.rows                                   NULL skips it
 *
 * Memory, ordering, `info` and failures are as in svd_compute. info.rank is k, or 0 for a non-finite matrix,
 * and info.sweeps and info.discarded are 0. An entry of R that overflows is infinite, and gives
 * RESLA_ERROR_OVERFLOW. `info` and `options` may be NULL. A is never changed. */
#ifndef RESLA_QR_H
#define RESLA_QR_H

#include <resla/svd.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* The caller will pass a workspace to qr_plan_execute, so qr_plan_create reserves none. */
    QR_CALLER_WORKSPACE = 2
};

typedef struct qr_options {
    size_t size; /* set by qr_options_init */
    /* Default NULL, or "auto": the planner chooses. On the GPU: "fused", "householder" or, if m >= n,
     * "cholesky". On the host: "lapack". */
    const char *method;
    uint32_t flags;       /* QR_CALLER_WORKSPACE; default 0 */
    uint32_t reserved;    /* must be zero */
    uint64_t initialized; /* set by qr_options_init; options without it are refused */
} qr_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call qr_options_init. */
RESLA_API void qr_options_init_size(qr_options *options, size_t size);

static inline void qr_options_init(qr_options *options)
{
    qr_options_init_size(options, sizeof *options);
}

RESLA_API resla_status qr_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *q,
                                  const resla_matrix *r, svd_info *info, const qr_options *options);

/* ---- Plans: each function is as svd.h's of the same name ---- */

typedef struct qr_plan qr_plan;

RESLA_API resla_status qr_plan_create(resla_context *ctx, qr_plan **plan, const resla_matrix *a,
                                      const resla_matrix *q, const resla_matrix *r,
                                      const qr_options *options);
RESLA_API resla_status qr_plan_execute(qr_plan *plan, const resla_matrix *a, const resla_matrix *q,
                                       const resla_matrix *r, svd_info *info, void *workspace,
                                       size_t workspace_size);

RESLA_API size_t qr_plan_workspace_size(const qr_plan *plan);
RESLA_API const char *qr_plan_describe(const qr_plan *plan);
RESLA_API const char *qr_plan_method(const qr_plan *plan);
RESLA_API resla_backend qr_plan_backend(const qr_plan *plan);
RESLA_API int qr_plan_is_silent(const qr_plan *plan);
RESLA_API void qr_plan_destroy(qr_plan *plan);

#ifdef __cplusplus
}
#endif
#endif
