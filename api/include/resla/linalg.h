/* What usually follows an SVD, done where the data is: least squares, polar factors, filtering and PCA.
 *
 * A is a batch of m x n matrices, with k = min(m, n). Every operand has its batch, and its type or, where
 * that is said, the real type. Memory, ordering, `info` and failures are as in svd_compute, so a call on
 * device data is silent once the context's arena is large enough, and can be captured. `info` and `options`
 * may be NULL, as may each output that is called optional. The options choose the SVD's method, and their
 * truncation rules decide which triplets count. SVD_RETRY_ON_HOST is refused. No input is changed,
 * except by a filter that works in place.
 * Every output of a failed matrix is NaN, unless it only ran out of sweeps under a lowered max_sweeps. */
#ifndef RESLA_LINALG_H
#define RESLA_LINALG_H

#include <resla/svd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The pseudo-inverse x, n x m, from the triplets that are kept and whose values are not zero; info.rank
 * counts those. If the options set no rule, the values at the level of rounding are dropped: in single
 * precision, those of A with its columns scaled to like lengths. The optional `condition`, 1 x 1 and real, is
 * A's largest value over the smallest of all k: infinite if that is zero, and zero if k is.
 *
 * With options.ridge, each 1 / s becomes s / (s^2 + ridge), so x is (A^H A + ridge I)^-1 A^H if no triplet is
 * dropped. The work is then in double precision whatever the type, on the columns as they are given. */
RESLA_API resla_status svd_pinv(resla_context *ctx, const resla_matrix *a, const resla_matrix *x,
                                const resla_matrix *condition, svd_info *info, const svd_options *options);

/* The same for a Hermitian A, n x n, of which only the lower triangle is read; transposed views of a and x
 * read the upper. The diagonal's imaginary parts count as zeros. From n = 16 the eigensolver takes the place
 * of A's SVD, unless a method is named. */
RESLA_API resla_status svd_pinv_hermitian(resla_context *ctx, const resla_matrix *a, const resla_matrix *x,
                                          const resla_matrix *condition, svd_info *info,
                                          const svd_options *options);

/* That pseudo-inverse times b, m x r: the shortest x, n x r, that minimises each column of b - A x.
 *
 *     residuals   optional, 1 x r, real   the squared lengths of those columns
 *     s           optional, k x 1, real   all A's values, whatever is kept
 *
 * With options.ridge, each column of x minimises |b - A x|^2 + ridge |x|^2. The residuals are the first term.
 */
RESLA_API resla_status svd_lstsq(resla_context *ctx, const resla_matrix *a, const resla_matrix *b,
                                 const resla_matrix *x, const resla_matrix *residuals, const resla_matrix *s,
                                 const resla_matrix *condition, svd_info *info, const svd_options *options);

/* A = q h. At any rank q, m x n, has orthonormal columns or rows, and is the nearest such matrix to A. The
 * optional h, n x n, is Hermitian and positive semi-definite. Transposed views give A = h q. Truncation rules
 * are refused. */
RESLA_API resla_status svd_polar(resla_context *ctx, const resla_matrix *a, const resla_matrix *q,
                                 const resla_matrix *h, svd_info *info, const svd_options *options);

/* The nearest orthogonal or unitary matrix of determinant +1 to a square A, at any rank. For A = Y X^H, with
 * centred points as the columns of X and Y, it is the rotation that takes X nearest to Y. Truncation rules
 * are refused. */
RESLA_API resla_status svd_rotation(resla_context *ctx, const resla_matrix *a, const resla_matrix *r,
                                    svd_info *info, const svd_options *options);

/* As a count: to the last triplet. */
enum { SVD_REST = -1 };

/* out, m x n, is the sum of max(s[i] - shrink, 0) u[:, i] vh[i, :] over `count` triplets from number `first`.
 * The factors are shaped as svd_compute gives them, and `shrink` is zero or more. */
RESLA_API resla_status svd_rebuild(resla_context *ctx, const resla_matrix *u, const resla_matrix *s,
                                   const resla_matrix *vh, const resla_matrix *out, int64_t first,
                                   int64_t count, double shrink);

/* The same from A itself, of which the leading first + count triplets are computed and then truncated. `out`
 * may be the very view `a`, to work in place; any other overlap is refused. If `first` is not zero, the host
 * works in double precision, unless the method is randomized. */
RESLA_API resla_status svd_filter(resla_context *ctx, const resla_matrix *a, const resla_matrix *out,
                                  int64_t first, int64_t count, double shrink, svd_info *info,
                                  const svd_options *options);

/* ---- Thresholds for each matrix ---- */

typedef enum svd_threshold_type {
    SVD_UNSET,
    SVD_CONSTANT, /* `value` serves every matrix */
    SVD_FLOAT,    /* this and the rest: matrix b has data[b * stride] */
    SVD_DOUBLE,
    SVD_INT32,
    SVD_INT64
} svd_threshold_type;

/* An array is an input like any other: it may be in host or device memory, and is read when the work runs. */
typedef struct svd_threshold {
    svd_threshold_type type;
    const void *data;
    int64_t length; /* a.batch */
    int64_t stride; /* in elements; may be zero or negative */
    double value;
} svd_threshold;

RESLA_API svd_threshold svd_constant(double value);
RESLA_API svd_threshold svd_array(const void *data, svd_threshold_type type, int64_t length);

enum {
    /* Drops the values that look like those of white noise, whose level is found from the values themselves.
     * The smallest is always among them. It needs all k triplets, and subtracts no mean. */
    SVD_MARCHENKO_PASTUR = 1
};

/* A matrix keeps `count` triplets from number `first`, less those that any rule here or in the options drops.
 * The rules are svd_options', and look at all the values, those before `first` too. The values that are kept
 * lose `shrink`; if that is positive, any at or below it is dropped.
 *
 * A band ends at the last triplet, wherever first and count put it. A negative entry of an array turns that
 * threshold off for its matrix, and a NaN fails the matrix with RESLA_ERROR_NOT_FINITE. A constant is refused
 * if it is NaN, or a negative first or shrink. */
typedef struct svd_thresholds {
    size_t size;                /* set by svd_thresholds_init */
    uint32_t flags;             /* SVD_MARCHENKO_PASTUR; default 0 */
    uint32_t reserved;          /* must be zero */
    svd_threshold first, count; /* whole constants, or arrays of integers */
    svd_threshold absolute_cutoff, relative_cutoff, max_discarded, shrink;
} svd_thresholds;

/* Fills the first `size` bytes with defaults, which keep everything. C and C++ call svd_thresholds_init. */
RESLA_API void svd_thresholds_init_size(svd_thresholds *thresholds, size_t size);

static inline void svd_thresholds_init(svd_thresholds *thresholds)
{
    svd_thresholds_init_size(thresholds, sizeof *thresholds);
}

/* svd_filter under these thresholds, which may be NULL. `out` may be `a`, as there.
 *
 *     s       optional, p x 1, real   A's p <= k leading values, whatever is kept
 *     noise   optional, 1 x 1, real   the standard deviation of the noise in an entry of A, as the
 *                                     Marchenko-Pastur rule finds it, whether or not that rule is on
 *
 * For a complex A that is of both parts together. info.rank counts the triplets that are kept, and
 * info.discarded is the share of all the others. */
RESLA_API resla_status svd_filter_each(resla_context *ctx, const resla_matrix *a, const resla_matrix *out,
                                       const resla_matrix *s, const resla_matrix *noise,
                                       const svd_thresholds *thresholds, svd_info *info,
                                       const svd_options *options);

/* The same, as factors: A's p <= k leading triplets, with the values shrunk, and zeros for those that are
 * dropped. s is p x 1 and real; u, m x p, and vh, p x n, are optional. */
RESLA_API resla_status svd_truncate(resla_context *ctx, const resla_matrix *a, const resla_matrix *u,
                                    const resla_matrix *s, const resla_matrix *vh, const resla_matrix *noise,
                                    const svd_thresholds *thresholds, svd_info *info,
                                    const svd_options *options);

/* ---- PCA ---- */

/* The p leading principal components of m samples, which are A's rows, with p at most k.
 *
 *     mean         optional, 1 x n
 *     components   optional, p x n         Vh of the centred matrix, with svd_compute's signs
 *     scores       optional, m x p         the centred matrix times V
 *     variance     p x 1, real             of the scores, over max(m - 1, 1)
 *     share        optional, p x 1, real   of the variance of all k components; zero if there is none
 *
 * A component that the truncation rules drop has zeros for its scores, variance and share. */
RESLA_API resla_status svd_pca(resla_context *ctx, const resla_matrix *a, const resla_matrix *mean,
                               const resla_matrix *components, const resla_matrix *scores,
                               const resla_matrix *variance, const resla_matrix *share, svd_info *info,
                               const svd_options *options);

/* ---- Plans ----
 *
 * Each function has an explicit plan, which is made and executed as by svd_plan_create and svd_plan_execute,
 * and is described and destroyed by the same functions. It keeps its options, its band and which outputs it
 * has. Pointers and strides are free, but if those of an execution need more workspace than the planned ones
 * did, the context provides it. A plan for svd_rebuild has no SVD, and takes options only for
 * SVD_CALLER_WORKSPACE. Thresholds must be the planned ones, but for their arrays' pointers and strides. */

RESLA_API resla_status svd_plan_create_pinv(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                            const resla_matrix *x, const resla_matrix *condition,
                                            const svd_options *options);
RESLA_API resla_status svd_plan_execute_pinv(svd_plan *plan, const resla_matrix *a, const resla_matrix *x,
                                             const resla_matrix *condition, svd_info *info, void *workspace,
                                             size_t workspace_size);

RESLA_API resla_status svd_plan_create_pinv_hermitian(resla_context *ctx, svd_plan **plan,
                                                      const resla_matrix *a, const resla_matrix *x,
                                                      const resla_matrix *condition,
                                                      const svd_options *options);
RESLA_API resla_status svd_plan_execute_pinv_hermitian(svd_plan *plan, const resla_matrix *a,
                                                       const resla_matrix *x, const resla_matrix *condition,
                                                       svd_info *info, void *workspace,
                                                       size_t workspace_size);

RESLA_API resla_status svd_plan_create_lstsq(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                             const resla_matrix *b, const resla_matrix *x,
                                             const resla_matrix *residuals, const resla_matrix *s,
                                             const resla_matrix *condition, const svd_options *options);
RESLA_API resla_status svd_plan_execute_lstsq(svd_plan *plan, const resla_matrix *a, const resla_matrix *b,
                                              const resla_matrix *x, const resla_matrix *residuals,
                                              const resla_matrix *s, const resla_matrix *condition,
                                              svd_info *info, void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_polar(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                             const resla_matrix *q, const resla_matrix *h,
                                             const svd_options *options);
RESLA_API resla_status svd_plan_execute_polar(svd_plan *plan, const resla_matrix *a, const resla_matrix *q,
                                              const resla_matrix *h, svd_info *info, void *workspace,
                                              size_t workspace_size);

RESLA_API resla_status svd_plan_create_rotation(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                                const resla_matrix *r, const svd_options *options);
RESLA_API resla_status svd_plan_execute_rotation(svd_plan *plan, const resla_matrix *a, const resla_matrix *r,
                                                 svd_info *info, void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_rebuild(resla_context *ctx, svd_plan **plan, const resla_matrix *u,
                                               const resla_matrix *s, const resla_matrix *vh,
                                               const resla_matrix *out, int64_t first, int64_t count,
                                               double shrink, const svd_options *options);
RESLA_API resla_status svd_plan_execute_rebuild(svd_plan *plan, const resla_matrix *u, const resla_matrix *s,
                                                const resla_matrix *vh, const resla_matrix *out,
                                                void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_filter(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                              const resla_matrix *out, int64_t first, int64_t count,
                                              double shrink, const svd_options *options);
RESLA_API resla_status svd_plan_execute_filter(svd_plan *plan, const resla_matrix *a, const resla_matrix *out,
                                               svd_info *info, void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_filter_each(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                                   const resla_matrix *out, const resla_matrix *s,
                                                   const resla_matrix *noise,
                                                   const svd_thresholds *thresholds,
                                                   const svd_options *options);
RESLA_API resla_status svd_plan_execute_filter_each(svd_plan *plan, const resla_matrix *a,
                                                    const resla_matrix *out, const resla_matrix *s,
                                                    const resla_matrix *noise,
                                                    const svd_thresholds *thresholds, svd_info *info,
                                                    void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_truncate(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                                const resla_matrix *u, const resla_matrix *s,
                                                const resla_matrix *vh, const resla_matrix *noise,
                                                const svd_thresholds *thresholds, const svd_options *options);
RESLA_API resla_status svd_plan_execute_truncate(svd_plan *plan, const resla_matrix *a, const resla_matrix *u,
                                                 const resla_matrix *s, const resla_matrix *vh,
                                                 const resla_matrix *noise, const svd_thresholds *thresholds,
                                                 svd_info *info, void *workspace, size_t workspace_size);

RESLA_API resla_status svd_plan_create_pca(resla_context *ctx, svd_plan **plan, const resla_matrix *a,
                                           const resla_matrix *mean, const resla_matrix *components,
                                           const resla_matrix *scores, const resla_matrix *variance,
                                           const resla_matrix *share, const svd_options *options);
RESLA_API resla_status svd_plan_execute_pca(svd_plan *plan, const resla_matrix *a, const resla_matrix *mean,
                                            const resla_matrix *components, const resla_matrix *scores,
                                            const resla_matrix *variance, const resla_matrix *share,
                                            svd_info *info, void *workspace, size_t workspace_size);

#ifdef __cplusplus
}
#endif
#endif
