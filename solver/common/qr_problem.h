/* A QR factorisation as the back ends receive it, after the API has checked it. */
#ifndef RESLA_SOLVER_COMMON_QR_PROBLEM_H
#define RESLA_SOLVER_COMMON_QR_PROBLEM_H

#include "solver/common/svd_problem.h"

/* All that a plan depends on. */
typedef struct qr_shape {
    resla_dtype dtype;
    int64_t m, n, batch;
    int64_t r_rows; /* min(m, n) or m */
    int64_t q_cols; /* the same, or 0 if q is skipped */
} qr_shape;

/* All in the back end's own memory. A skipped q is m x 0. */
typedef struct qr_operands {
    resla_matrix a, q, r;
    svd_info *info; /* may be NULL */
} qr_operands;

#endif
