/* A = Q R for a long matrix of any rank, by products. Q is left as two factors, for its user to multiply. */
#ifndef RESLA_SOLVER_CHOLESKY_QR_CHOLESKY_QR_H
#define RESLA_SOLVER_CHOLESKY_QR_CHOLESKY_QR_H

#include "solver/method.h"

typedef struct qr_factors {
    resla_matrix r;          /* of the scaled matrix */
    resla_matrix x, inverse; /* Q = x inverse, where A itself stands for x under STEP_DIRECT */
    bool split;              /* and they are scaled for the FP16 tensor cores */
} qr_factors;

/* For products with this many columns. */
qr_factors cholesky_qr_take(const job *work, workspace_layout *room, int64_t cols);

/* Factors the job's matrices, which may be `f->x`, and finds their scales. */
resla_status cholesky_qr(const job *work, workspace_layout *room, const qr_factors *f);

/* out = x w, where `w` is scaled as the inverse is. With the inverse itself, that is Q. */
void cholesky_qr_multiply(const job *work, const qr_factors *f, resla_matrix out, resla_matrix w);

/* out = Q times `small`, whose columns are no longer than one. */
void cholesky_qr_apply(const job *work, workspace_layout *room, const qr_factors *f, resla_matrix out,
                       resla_matrix small);

#endif
