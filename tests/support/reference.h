/* LAPACK's answers for one finite host matrix, without going through the library under test. */
#ifndef RESLA_TESTS_SUPPORT_REFERENCE_H
#define RESLA_TESTS_SUPPORT_REFERENCE_H

#include "tests/support/matrix.h"

/* The min(m, n) singular values of the first matrix, computed in double. The caller frees them. */
double *reference_values(const resla_matrix *a);

/* gesdd's thin factors of the first matrix, in its own precision, as new matrices for the caller to free.
 * False if gesdd fails. */
bool reference_svd(const resla_matrix *a, resla_matrix *u, resla_matrix *s, resla_matrix *vh);

/* The eigenvalues of the first matrix, which is Hermitian: ascending, and computed in double. The caller
 * frees them. */
double *reference_eigenvalues(const resla_matrix *a);

/* As reference_svd: heevd's values and vectors, and the thin factors of geqrf and ungqr. */
bool reference_eigh(const resla_matrix *a, resla_matrix *w, resla_matrix *v);
bool reference_qr(const resla_matrix *a, resla_matrix *q, resla_matrix *r);

#endif
