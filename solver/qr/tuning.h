/* The constants of QR, for a batch of m x n matrices on a card with `sms` multiprocessors. */
#ifndef RESLA_SOLVER_QR_TUNING_H
#define RESLA_SOLVER_QR_TUNING_H

enum {
    /* A thread owns a matrix if max(m, n) <= QR_PER_THREAD_MAX. */
    QR_PER_THREAD_MAX = 4,
    /* A block of the fused kernel takes matrices while its threads <= QR_FUSED_THREADS. */
    QR_FUSED_THREADS = 128,
    /* Cholesky QR is chosen if m >= TRIANGLE_MIN_ASPECT * n, or where memory is saved, m >= QR_LEAN_ASPECT *
       n. */
    QR_LEAN_ASPECT = 5,
    /* A block that shares a panel has vecs >= GEQR2_MIN_VECS of each column. */
    GEQR2_MIN_VECS = 64,
    /* One block takes a panel that it can hold if that has vecs <= GEQR2_LONE_VECS. */
    GEQR2_LONE_VECS = 96
};

#endif
