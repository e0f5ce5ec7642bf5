/* The eigenvalues and eigenvectors A = V diag(w) V^H of a batch of n x n Hermitian or real symmetric
 * matrices, their powers and their SVD.
 *
 * Only one triangle of A is read, and the imaginary parts of its diagonal count as zeros. Memory, ordering,
 * `info` and failures are as in svd_compute. `info` and `options` may be NULL. A is never changed. */
#ifndef RESLA_EIGH_H
#define RESLA_EIGH_H

#include <resla/svd.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Reads the upper triangle, and not the lower. */
    EIGH_UPPER = 1,
    /* The caller will pass a workspace to the plan, so planning reserves none. */
    EIGH_CALLER_WORKSPACE = 2,
    /* A short w gets the largest values, and not the smallest. They ascend either way. */
    EIGH_LARGEST = 4
};

typedef struct eigh_options {
    size_t size; /* set by eigh_options_init */
    /* Default NULL, or "auto": the planner chooses. On the GPU: "fused" or "tridiagonal". On the host:
     * "lapack". */
    const char *method;
    uint32_t flags;    /* EIGH_UPPER and the rest; default 0 */
    uint32_t reserved; /* must be zero */

    /* For eigh_power. A negative cut-off, the default, is off. */
    double shift;           /* added to every value; zero or more, default 0 */
    double relative_shift;  /* the same, times the largest value */
    double absolute_cutoff; /* drops the shifted values at or below this */
    double relative_cutoff; /* drops those at or below this times the largest of them */

    uint64_t initialized; /* set by eigh_options_init; options without it are refused */
} eigh_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call eigh_options_init. */
RESLA_API void eigh_options_init_size(eigh_options *options, size_t size);

static inline void eigh_options_init(eigh_options *options)
{
    eigh_options_init_size(options, sizeof *options);
}

/* Shapes select the job. With p the length of w, at most n:
 *
 *     w   p x 1, of the real type   the p smallest values, ascending
 *     v   n x p                     their vectors, with the signs of svd_compute's V; NULL skips it
 *
 * info.rank is p, or 0 for a non-finite matrix, and info.sweeps and info.discarded are 0. A value in w that
 * overflows is infinite, and gives RESLA_ERROR_OVERFLOW. */
RESLA_API resla_status eigh_compute(resla_context *ctx, const resla_matrix *a, const resla_matrix *w,
                                    const resla_matrix *v, svd_info *info, const eigh_options *options);

/* out = (A + shift I)^exponent, n x n and Hermitian, for a positive semi-definite A and a finite exponent.
 *
 * Values that rounding has made negative count as zeros. A value that is dropped, as a zero always is, adds
 * nothing to out, so a negative exponent gives a power of the pseudo-inverse; info.rank counts those that are
 * kept. If the options set neither a shift nor a cut-off, the values at the level of rounding are dropped:
 * up to (8 + 2 sqrt(n)) eps times the largest, or twice the magnitude of the most negative.
 *
 * A matrix fails, and its out is NaN, with RESLA_ERROR_INDEFINITE if a shifted value is below -sqrt(eps)
 * times A's largest magnitude, and with RESLA_ERROR_OVERFLOW if an entry of out overflows. */
RESLA_API resla_status eigh_power(resla_context *ctx, const resla_matrix *a, const resla_matrix *out,
                                  double exponent, svd_info *info, const eigh_options *options);

/* The SVD of a Hermitian A from its eigenvalues: s, n x 1, has their magnitudes, and u their signs. u and vh
 * are n x n, or NULL. The order and the signs are svd_compute's. */
RESLA_API resla_status eigh_svd(resla_context *ctx, const resla_matrix *a, const resla_matrix *u,
                                const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                                const eigh_options *options);

/* ---- Plans: each function is as svd.h's of the same name ---- */

typedef struct eigh_plan eigh_plan;

RESLA_API resla_status eigh_plan_create(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                                        const resla_matrix *w, const resla_matrix *v,
                                        const eigh_options *options);
RESLA_API resla_status eigh_plan_execute(eigh_plan *plan, const resla_matrix *a, const resla_matrix *w,
                                         const resla_matrix *v, svd_info *info, void *workspace,
                                         size_t workspace_size);

RESLA_API resla_status eigh_plan_create_power(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                                              const resla_matrix *out, double exponent,
                                              const eigh_options *options);
RESLA_API resla_status eigh_plan_execute_power(eigh_plan *plan, const resla_matrix *a,
                                               const resla_matrix *out, svd_info *info, void *workspace,
                                               size_t workspace_size);

RESLA_API resla_status eigh_plan_create_svd(resla_context *ctx, eigh_plan **plan, const resla_matrix *a,
                                            const resla_matrix *u, const resla_matrix *s,
                                            const resla_matrix *vh, const eigh_options *options);
RESLA_API resla_status eigh_plan_execute_svd(eigh_plan *plan, const resla_matrix *a, const resla_matrix *u,
                                             const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                                             void *workspace, size_t workspace_size);

RESLA_API size_t eigh_plan_workspace_size(const eigh_plan *plan);
RESLA_API const char *eigh_plan_describe(const eigh_plan *plan);
RESLA_API const char *eigh_plan_method(const eigh_plan *plan);
RESLA_API resla_backend eigh_plan_backend(const eigh_plan *plan);
RESLA_API int eigh_plan_is_silent(const eigh_plan *plan);
RESLA_API void eigh_plan_destroy(eigh_plan *plan);

#ifdef __cplusplus
}
#endif
#endif
