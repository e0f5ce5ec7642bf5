#include "tests/support/reference.h"

#include "tests/support/dense.h"

#include <lapacke.h>

/* OpenBLAS 0.3.21's complex gemv on x86 reads one element past a strided vector, and LAPACK passes it rows.
 * Without a spare column, that read can fault. */
static resla_matrix new_for_lapack(resla_dtype dtype, int64_t rows, int64_t cols)
{
    const resla_matrix roomy = matrix_new(dtype, rows, cols + 1, 1);
    return matrix_block(&roomy, 0, 0, rows, cols);
}

/* Destroys `a`. */
static bool gesdd(char job, const resla_matrix *a, void *u, void *s, void *vh)
{
    const int m = (int)a->rows, n = (int)a->cols, k = m < n ? m : n, order = LAPACK_COL_MAJOR;
    if (k == 0)
        return true;
    switch (a->dtype) {
    case RESLA_F32:
        return LAPACKE_sgesdd(order, job, m, n, a->data, m, s, u, m, vh, k) == 0;
    case RESLA_F64:
        return LAPACKE_dgesdd(order, job, m, n, a->data, m, s, u, m, vh, k) == 0;
    case RESLA_C64:
        return LAPACKE_cgesdd(order, job, m, n, a->data, m, s, u, m, vh, k) == 0;
    default:
        return LAPACKE_zgesdd(order, job, m, n, a->data, m, s, u, m, vh, k) == 0;
    }
}

double *reference_values(const resla_matrix *a)
{
    /* The transpose has the same values, and LAPACK is much faster on tall matrices. */
    const resla_matrix tall = a->rows < a->cols ? matrix_transposed(a) : *a;
    const double scale = dense_unit_scale(a);
    resla_matrix copy =
        new_for_lapack(type_is_complex(a->dtype) ? RESLA_C128 : RESLA_F64, tall.rows, tall.cols);
    matrix_assign(&copy, &tall, scale);
    double *values = must_alloc(tall.cols, sizeof *values);
    if (!gesdd('N', &copy, NULL, values, NULL))
        give_up("LAPACK found no reference values");
    for (int64_t i = 0; i < tall.cols; i++)
        values[i] /= scale;
    matrix_free(&copy);
    return values;
}

bool reference_svd(const resla_matrix *a, resla_matrix *u, resla_matrix *s, resla_matrix *vh)
{
    const int64_t k = smaller(a->rows, a->cols);
    resla_matrix copy = new_for_lapack(a->dtype, a->rows, a->cols);
    matrix_assign(&copy, a, 1);
    *u = new_for_lapack(a->dtype, a->rows, k);
    *s = matrix_new(resla_real_dtype(a->dtype), k, 1, 1);
    *vh = new_for_lapack(a->dtype, k, a->cols);
    const bool solved = gesdd('S', &copy, u->data, s->data, vh->data);
    matrix_free(&copy);
    return solved;
}

/* Overwrites `a`, with the vectors if the job is 'V'. */
static bool heevd(char job, const resla_matrix *a, void *w)
{
    const int n = (int)a->rows, order = LAPACK_COL_MAJOR;
    if (n == 0)
        return true;
    switch (a->dtype) {
    case RESLA_F32:
        return LAPACKE_ssyevd(order, job, 'L', n, a->data, n, w) == 0;
    case RESLA_F64:
        return LAPACKE_dsyevd(order, job, 'L', n, a->data, n, w) == 0;
    case RESLA_C64:
        return LAPACKE_cheevd(order, job, 'L', n, a->data, n, w) == 0;
    default:
        return LAPACKE_zheevd(order, job, 'L', n, a->data, n, w) == 0;
    }
}

double *reference_eigenvalues(const resla_matrix *a)
{
    const double scale = dense_unit_scale(a);
    resla_matrix copy = new_for_lapack(type_is_complex(a->dtype) ? RESLA_C128 : RESLA_F64, a->rows, a->rows);
    matrix_assign(&copy, a, scale);
    double *values = must_alloc(a->rows, sizeof *values);
    if (!heevd('N', &copy, values))
        give_up("LAPACK found no reference eigenvalues");
    for (int64_t i = 0; i < a->rows; i++)
        values[i] /= scale;
    matrix_free(&copy);
    return values;
}

bool reference_eigh(const resla_matrix *a, resla_matrix *w, resla_matrix *v)
{
    *w = matrix_new(resla_real_dtype(a->dtype), a->rows, 1, 1);
    *v = new_for_lapack(a->dtype, a->rows, a->rows);
    matrix_assign(v, a, 1);
    return heevd('V', v, w->data);
}

static bool geqrf(const resla_matrix *a, void *tau)
{
    const int m = (int)a->rows, n = (int)a->cols, order = LAPACK_COL_MAJOR;
    switch (a->dtype) {
    case RESLA_F32:
        return LAPACKE_sgeqrf(order, m, n, a->data, m, tau) == 0;
    case RESLA_F64:
        return LAPACKE_dgeqrf(order, m, n, a->data, m, tau) == 0;
    case RESLA_C64:
        return LAPACKE_cgeqrf(order, m, n, a->data, m, tau) == 0;
    default:
        return LAPACKE_zgeqrf(order, m, n, a->data, m, tau) == 0;
    }
}

static bool ungqr(const resla_matrix *q, const void *tau)
{
    const int m = (int)q->rows, k = (int)q->cols, order = LAPACK_COL_MAJOR;
    switch (q->dtype) {
    case RESLA_F32:
        return LAPACKE_sorgqr(order, m, k, k, q->data, m, tau) == 0;
    case RESLA_F64:
        return LAPACKE_dorgqr(order, m, k, k, q->data, m, tau) == 0;
    case RESLA_C64:
        return LAPACKE_cungqr(order, m, k, k, q->data, m, tau) == 0;
    default:
        return LAPACKE_zungqr(order, m, k, k, q->data, m, tau) == 0;
    }
}

bool reference_qr(const resla_matrix *a, resla_matrix *q, resla_matrix *r)
{
    const int64_t k = smaller(a->rows, a->cols);
    resla_matrix tau = matrix_new(a->dtype, k, 1, 1);
    *q = new_for_lapack(a->dtype, a->rows, a->cols);
    *r = matrix_new(a->dtype, k, a->cols, 1);
    matrix_assign(q, a, 1);
    bool solved = k == 0 || geqrf(q, tau.data);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < smaller(j + 1, k); i++)
            matrix_set(r, i, j, matrix_get(q, i, j));
    q->cols = k;
    solved = solved && (k == 0 || ungqr(q, tau.data));
    matrix_free(&tau);
    return solved;
}
