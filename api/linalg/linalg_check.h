/* The ops of linalg.h. Each function's reader checks its arguments, and fills in a problem and its call. */
#ifndef RESLA_API_LINALG_LINALG_CHECK_H
#define RESLA_API_LINALG_LINALG_CHECK_H

#include "api/linalg/op_builder.h"

#include <resla/linalg.h>

extern const op pinv_op, pinv_hermitian_op, lstsq_op, polar_op, rotation_op, rebuild_op, filter_op,
    filter_each_op, truncate_op, pca_op;

typedef struct linalg_request {
    resla_context *ctx;
    svd_info *info;
    const svd_options *options;
    problem call;
    linalg_call parameters;
} linalg_request;

/* Follows a reader: places the call, and settles what depends on its executor. */
resla_status linalg_place(linalg_request *in, bool executed);

resla_status read_pinv(linalg_request *in, const resla_matrix *a, const resla_matrix *x,
                       const resla_matrix *condition);
resla_status read_pinv_hermitian(linalg_request *in, const resla_matrix *a, const resla_matrix *x,
                                 const resla_matrix *condition);
resla_status read_lstsq(linalg_request *in, const resla_matrix *a, const resla_matrix *b,
                        const resla_matrix *x, const resla_matrix *residuals, const resla_matrix *s,
                        const resla_matrix *condition);
resla_status read_polar(linalg_request *in, const resla_matrix *a, const resla_matrix *q,
                        const resla_matrix *h);
resla_status read_rotation(linalg_request *in, const resla_matrix *a, const resla_matrix *r);
resla_status read_rebuild(linalg_request *in, const resla_matrix *u, const resla_matrix *s,
                          const resla_matrix *vh, const resla_matrix *out, int64_t first, int64_t count,
                          double shrink);
resla_status read_filter(linalg_request *in, const resla_matrix *a, const resla_matrix *out, int64_t first,
                         int64_t count, double shrink);
resla_status read_filter_each(linalg_request *in, const resla_matrix *a, const resla_matrix *out,
                              const resla_matrix *s, const resla_matrix *noise,
                              const svd_thresholds *thresholds);
resla_status read_truncate(linalg_request *in, const resla_matrix *a, const resla_matrix *u,
                           const resla_matrix *s, const resla_matrix *vh, const resla_matrix *noise,
                           const svd_thresholds *thresholds);
resla_status read_pca(linalg_request *in, const resla_matrix *a, const resla_matrix *mean,
                      const resla_matrix *components, const resla_matrix *scores,
                      const resla_matrix *variance, const resla_matrix *share);

#endif
