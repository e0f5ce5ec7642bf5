#include "host_fallback/blas.h"

#include "runtime/base/view.h"

#include <cblas.h>
#include <lapacke.h>

/* The arguments that all four routines share, given alpha and beta as each takes them. */
#define GEMM_ARGUMENTS(alpha, beta)                                                                          \
    CblasColMajor, left, right, (int)c->rows, (int)c->cols, inner, alpha, a->data, view_either_leading(a),   \
        b->data, view_either_leading(b), beta, c->data, view_leading(c)

static void gemm(enum CBLAS_TRANSPOSE left, enum CBLAS_TRANSPOSE right, int inner, double alpha,
                 const resla_matrix *a, const resla_matrix *b, double beta, const resla_matrix *c)
{
    const float single[2][2] = {{(float)alpha}, {(float)beta}};
    const double twice[2][2] = {{alpha}, {beta}};
    if (c->dtype == RESLA_F32)
        cblas_sgemm(GEMM_ARGUMENTS((float)alpha, (float)beta));
    else if (c->dtype == RESLA_F64)
        cblas_dgemm(GEMM_ARGUMENTS(alpha, beta));
    else if (c->dtype == RESLA_C64)
        cblas_cgemm(GEMM_ARGUMENTS(single[0], single[1]));
    else
        cblas_zgemm(GEMM_ARGUMENTS(twice[0], twice[1]));
}

void blas_gemm(product which, const resla_matrix *a, const resla_matrix *b, double beta,
               const resla_matrix *c)
{
    gemm(which == ADJOINT_A_B ? CblasConjTrans : CblasNoTrans,
         which == A_ADJOINT_B ? CblasConjTrans : CblasNoTrans,
         (int)(which == ADJOINT_A_B ? a->rows : a->cols), 1, a, b, beta, c);
}

void blas_multiply_views(resla_matrix c, double alpha, resla_matrix a, resla_matrix b, double beta)
{
    gemm(view_leading(&a) ? CblasNoTrans : CblasTrans, view_leading(&b) ? CblasNoTrans : CblasTrans,
         (int)a.cols, alpha, &a, &b, beta, &c);
}

int64_t blas_basis_work(int64_t cols)
{
    return (1 + LAPACK_BLOCK) * cols;
}

/* These routines fail only on a bad argument. */
void blas_geqrf(const resla_matrix *a, void *tau, void *work, int64_t work_length)
{
    const lapack_int m = (lapack_int)a->rows;
    (void)BY_TYPE(a->dtype, LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work,
                  LAPACKE_zgeqrf_work, LAPACK_COL_MAJOR, m, (lapack_int)a->cols, a->data, m, tau, work,
                  (lapack_int)work_length);
}

void blas_orgqr(const resla_matrix *q, int64_t reflectors, const void *tau, void *work, int64_t work_length)
{
    const lapack_int m = (lapack_int)q->rows;
    (void)BY_TYPE(q->dtype, LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work,
                  LAPACKE_zungqr_work, LAPACK_COL_MAJOR, m, (lapack_int)q->cols, (lapack_int)reflectors,
                  q->data, m, tau, work, (lapack_int)work_length);
}

void blas_basis(const resla_matrix *a, void *work)
{
    void *tau = work, *rest = (char *)work + (size_t)a->cols * resla_dtype_size(a->dtype);
    blas_geqrf(a, tau, rest, LAPACK_BLOCK * a->cols);
    blas_orgqr(a, a->cols, tau, rest, LAPACK_BLOCK * a->cols);
}
