/* Products and orthonormal bases of packed matrices, behind one signature for the four types. */
#ifndef RESLA_HOST_FALLBACK_BLAS_H
#define RESLA_HOST_FALLBACK_BLAS_H

#include <resla/types.h>

enum {
    LAPACK_BLOCK = 64,              /* 2 * ilaenv's block size */
    LAPACK_BLOCK_TRIANGLE = 65 * 64 /* the triangular factor that ormqr keeps in its workspace */
};

typedef enum product { A_B, ADJOINT_A_B, A_ADJOINT_B } product;

/* c = that product + beta c. */
void blas_gemm(product which, const resla_matrix *a, const resla_matrix *b, double beta,
               const resla_matrix *c);

/* c = alpha a b + beta c, for views with view_leading. Those of a and b may be their transposes'. */
void blas_multiply_views(resla_matrix c, double alpha, resla_matrix a, resla_matrix b, double beta);

/* LAPACK's, in place. They need an element of `work` for each column, and LAPACK_BLOCK to run blocked. */
void blas_geqrf(const resla_matrix *a, void *tau, void *work, int64_t work_length);
void blas_orgqr(const resla_matrix *q, int64_t reflectors, const void *tau, void *work, int64_t work_length);

/* The elements of workspace that the next needs. */
int64_t blas_basis_work(int64_t cols);

/* Replaces a matrix, no wider than tall, by the Q of its Householder QR: orthonormal whatever its rank. */
void blas_basis(const resla_matrix *a, void *work);

#endif
