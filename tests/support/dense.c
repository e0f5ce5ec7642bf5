#include "tests/support/dense.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* Rows that BLAS sums on its own. Equal terms round the same way every time, so double gets few. */
enum { DOUBLE_RUN = 32, SINGLE_RUN = 512 };

resla_matrix dense_new(resla_dtype like, int64_t rows, int64_t cols)
{
    return matrix_new(type_is_complex(like) ? RESLA_C128 : RESLA_F64, rows, cols, 1);
}

resla_matrix dense_load(const resla_matrix *buffer, const resla_matrix *from, double scale)
{
    const resla_matrix corner = matrix_block(buffer, 0, 0, from->rows, from->cols);
    matrix_assign(&corner, from, scale);
    return corner;
}

double dense_unit_scale(const resla_matrix *a)
{
    if (type_is_single(a->dtype))
        return 1; /* double holds the fourth power of any float */
    const int64_t parts = type_is_complex(a->dtype) ? 2 : 1;
    const double *reals = a->data;
    double largest = 0;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            for (int64_t part = 0; part < parts; part++) {
                const double size = fabs(reals[parts * (i * a->row_stride + j * a->col_stride) + part]);
                largest = size > largest ? size : largest;
            }
    return largest > 0 && isfinite(largest) ? ldexp(1, (int)smaller(-ilogb(largest), 1000)) : 1;
}

static int leading(const resla_matrix *a)
{
    return (int)larger(a->col_stride, 1);
}

static void gemm(enum CBLAS_TRANSPOSE op, double alpha, const resla_matrix *a, const resla_matrix *b,
                 double beta, const resla_matrix *c)
{
    const int m = (int)c->rows, n = (int)c->cols, k = (int)b->rows;
    const double complex_alpha[2] = {alpha, 0}, complex_beta[2] = {beta, 0};
    if (type_is_complex(c->dtype))
        cblas_zgemm(CblasColMajor, op, CblasNoTrans, m, n, k, complex_alpha, a->data, leading(a), b->data,
                    leading(b), complex_beta, c->data, leading(c));
    else
        cblas_dgemm(CblasColMajor, op, CblasNoTrans, m, n, k, alpha, a->data, leading(a), b->data, leading(b),
                    beta, c->data, leading(c));
}

void dense_multiply(double alpha, const resla_matrix *a, const resla_matrix *b, double beta,
                    const resla_matrix *c)
{
    gemm(CblasNoTrans, alpha, a, b, beta, c);
}

/* Kahan's summation: `lost` carries what each addition rounded away. */
static void accumulate(double *restrict sum, double *restrict lost, const double *restrict term, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double corrected = term[i] + lost[i], next = sum[i] + corrected;
        lost[i] = corrected - (next - sum[i]);
        sum[i] = next;
    }
}

resla_matrix dense_inner(const resla_matrix *x, double x_scale, const resla_matrix *y)
{
    const resla_dtype dtype = x->dtype;
    const int64_t run = smaller(x->rows, type_is_single(dtype) ? SINGLE_RUN : DOUBLE_RUN);
    const resla_matrix sum = dense_new(dtype, x->cols, y->cols);
    resla_matrix lost = dense_new(dtype, x->cols, y->cols), term = dense_new(dtype, x->cols, y->cols);
    resla_matrix x_buffer = dense_new(dtype, run, x->cols), y_buffer = dense_new(dtype, run, y->cols);
    for (int64_t row = 0; row < x->rows; row += run) {
        const int64_t rows = smaller(run, x->rows - row);
        const resla_matrix x_rows = matrix_block(x, row, 0, rows, x->cols);
        const resla_matrix y_rows = matrix_block(y, row, 0, rows, y->cols);
        const resla_matrix left = dense_load(&x_buffer, &x_rows, x_scale);
        const resla_matrix right = x == y && x_scale == 1 ? left : dense_load(&y_buffer, &y_rows, 1);
        gemm(CblasConjTrans, 1, &left, &right, 0, &term);
        accumulate(sum.data, lost.data, term.data, matrix_bytes(&sum) / sizeof(double));
    }
    matrix_free(&lost);
    matrix_free(&term);
    matrix_free(&x_buffer);
    matrix_free(&y_buffer);
    return sum;
}

void dense_orthonormalise(const resla_matrix *a)
{
    const int m = (int)a->rows, n = (int)a->cols, order = LAPACK_COL_MAJOR;
    resla_matrix tau = dense_new(a->dtype, n, 1);
    const bool failed = type_is_complex(a->dtype)
                            ? LAPACKE_zgeqrf(order, m, n, a->data, leading(a), tau.data) ||
                                  LAPACKE_zungqr(order, m, n, n, a->data, leading(a), tau.data)
                            : LAPACKE_dgeqrf(order, m, n, a->data, leading(a), tau.data) ||
                                  LAPACKE_dorgqr(order, m, n, n, a->data, leading(a), tau.data);
    if (failed)
        give_up("LAPACK's QR failed");
    matrix_free(&tau);
}
