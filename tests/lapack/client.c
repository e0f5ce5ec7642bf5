/* A program, or a module of one, that knows only LAPACK. Its integers are INTEGER. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void dgesdd_(const char *jobz, const INTEGER *m, const INTEGER *n, double *a, const INTEGER *lda, double *s,
             double *u, const INTEGER *ldu, double *vt, const INTEGER *ldvt, double *work,
             const INTEGER *lwork, INTEGER *iwork, INTEGER *info, size_t jobz_length);

enum { LARGE = 120 };

/* Of diag(1, 2, ..., n). */
static int solves(INTEGER n)
{
    static double a[LARGE * LARGE], s[LARGE], u[LARGE * LARGE], vt[LARGE * LARGE];
    INTEGER iwork[8 * LARGE], lwork = -1, info = -1;
    for (INTEGER i = 0; i < n * n; i++)
        a[i] = i % (n + 1) ? 0 : (double)(i % n + 1);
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

int main(void)
{
    return solves(3) && solves(LARGE) ? EXIT_SUCCESS : EXIT_FAILURE;
}
