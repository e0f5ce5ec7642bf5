/* A program, or a module of one, that knows only LAPACK. Its integers are INTEGER. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void dgesdd_(const char *jobz, const INTEGER *m, const INTEGER *n, double *a, const INTEGER *lda, double *s,
             double *u, const INTEGER *ldu, double *vt, const INTEGER *ldvt, double *work,
             const INTEGER *lwork, INTEGER *iwork, INTEGER *info, size_t jobz_length);

void dgelsd_(const INTEGER *m, const INTEGER *n, const INTEGER *nrhs, double *a, const INTEGER *lda,
             double *b, const INTEGER *ldb, double *s, const double *rcond, INTEGER *rank, double *work,
             const INTEGER *lwork, INTEGER *iwork, INTEGER *info);
void dsyevd_(const char *jobz, const char *uplo, const INTEGER *n, double *a, const INTEGER *lda, double *w,
             double *work, const INTEGER *lwork, INTEGER *iwork, const INTEGER *liwork, INTEGER *info,
             size_t jobz_length, size_t uplo_length);

enum { LARGE = 120, AMPLE = 3 * LARGE * LARGE };

static void fill_diagonal(double *a, INTEGER n)
{
    for (INTEGER i = 0; i < n * n; i++)
        a[i] = i % (n + 1) ? 0 : (double)(i % n + 1);
}

/* Of diag(1, 2, ..., n). */
static int solves(INTEGER n)
{
    static double a[LARGE * LARGE], s[LARGE], u[LARGE * LARGE], vt[LARGE * LARGE];
    INTEGER iwork[8 * LARGE], lwork = -1, info = -1;
    fill_diagonal(a, n);
    double wanted = 0;
    dgesdd_("S", &n, &n, a, &n, s, u, &n, vt, &n, &wanted, &lwork, iwork, &info, 1);
    lwork = (INTEGER)wanted;
    double *work = info ? NULL : malloc((size_t)lwork * sizeof *work);
    info = -1;
    if (work)
        dgesdd_("S", &n, &n, a, &n, s, u, &n, vt, &n, work, &lwork, iwork, &info, 1);
    free(work);
    int right = info == 0;
    for (INTEGER i = 0; i < n; i++)
        right = right && fabs(s[i] - (double)(n - i)) < 1e-11;
    if (!right)
        printf("order %d: INFO = %lld, and the largest value is %g\n", (int)n, (long long)info, s[0]);
    return right;
}

/* The same matrix has the eigenvalues 1, 2, ..., n, and takes ones to them. */
static int diagonalises_and_fits(INTEGER n)
{
    static double a[LARGE * LARGE], w[LARGE], s[LARGE], work[AMPLE];
    static INTEGER iwork[AMPLE];
    const INTEGER ample = AMPLE, one = 1;
    const double rcond = -1;
    INTEGER rank = -1, info = -1, fit_info = -1;
    fill_diagonal(a, n);
    dsyevd_("V", "U", &n, a, &n, w, work, &ample, iwork, &ample, &info, 1, 1);
    fill_diagonal(a, n);
    dgelsd_(&n, &n, &one, a, &n, w, &n, s, &rcond, &rank, work, &ample, iwork, &fit_info);
    int right = info == 0 && fit_info == 0 && rank == n;
    for (INTEGER i = 0; i < n; i++)
        right = right && fabs(w[i] - 1) < 1e-11;
    if (!right)
        printf("order %d: INFO = %lld and %lld, RANK = %lld\n", (int)n, (long long)info, (long long)fit_info,
               (long long)rank);
    return right;
}

int main(void)
{
    return solves(3) && solves(LARGE) && diagonalises_and_fits(3) && diagonalises_and_fits(LARGE)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
