/* Hermitian test matrices, and the errors of eigh and QR in the units of measure.h. All operands are host
 * views. The measures take a Hermitian matrix whole, with both triangles. */
#ifndef RESLA_TESTS_SUPPORT_FACTORS_H
#define RESLA_TESTS_SUPPORT_FACTORS_H

#include "tests/support/measure.h"

/* These fill every matrix of the batch. */

/* Mirrors the lower triangle into the upper, and makes the diagonal real. */
void make_hermitian(const resla_matrix *a);

/* Standard normal entries. */
void generate_hermitian(const resla_matrix *a, uint64_t seed);

/* V diag(values) Vh with a random unitary V; `values` has n entries, in any order. */
void generate_hermitian_spectrum(const resla_matrix *a, const double *values, uint64_t seed);

/* The worst of residual and orthogonality over the batch: the one number that contract_bound limits. With a
 * NULL `v` it is the error of the values, which are the smallest, and with a NULL `q` that of RhR. Whole
 * factors of over a thousand columns, or of millions of entries, are checked by probes, in time proportional
 * to their size. */
double measure_eigh(const resla_matrix *a, const resla_matrix *w, const resla_matrix *v);
double measure_qr(const resla_matrix *a, const resla_matrix *q, const resla_matrix *r);

/* Whether V or Q is that large. */
bool needs_probes(const resla_matrix *q);

/* The rest look at the first matrix of a batch only. A denormal result stands for any real that rounds to it.
 */

/* Exactly. */
bool is_hermitian(const resla_matrix *a);

/* |A V - V W|_F / |A|_F, however few values w has. */
svd_error measure_eigh_residual(const resla_matrix *a, const resla_matrix *w, const resla_matrix *v);

/* max |w - reference| / |A|_F, given all n reference values, of which w begins at `first`. Infinite unless w
 * ascends. */
svd_error measure_eigenvalues(const resla_matrix *w, const double *reference, int64_t n, int64_t first);

/* |A - Q R|_F / |A|_F, from the first k columns of Q and rows of R. */
svd_error measure_qr_residual(const resla_matrix *a, const resla_matrix *q, const resla_matrix *r);

/* The residual that R alone implies: |AhA - RhR|_F / 2 |A|_F^2. It has no ratio. */
svd_error measure_triangle(const resla_matrix *a, const resla_matrix *r);

/* The first column of R with a diagonal entry that is not real and non-negative, or anything but zeros below
 * it; or -1. */
int64_t first_wrong_column(const resla_matrix *r);

#endif
