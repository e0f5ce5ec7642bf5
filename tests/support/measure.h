/* The errors of a computed SVD, in units of the type's eps. All operands are host views with any strides.
 * A NaN or Inf in them gives a NaN or Inf error, so compare with !(error <= limit).
 * In a residual, a denormal singular value stands for whichever real that rounds to it suits the vectors. */
#ifndef RESLA_TESTS_SUPPORT_MEASURE_H
#define RESLA_TESTS_SUPPORT_MEASURE_H

#include "tests/support/matrix.h"

/* LAPACK's ratios must stay below this. */
#define LAPACK_THRESHOLD 50.0

/* What the library promises for k = min(m, n): 50 + 20 sqrt(k). */
double contract_bound(int64_t k);

/* The larger error; NaN if either is. */
double worse(double a, double b);

/* One error by the library's measure, and by LAPACK's: a 1-norm divided by a dimension. */
typedef struct svd_error {
    double eps, ratio;
} svd_error;

/* The worst of residual and orthogonality over the batch: the one number that contract_bound limits.
 * `u` or `vh` may be NULL. A factor with thousands of vectors is checked by probes. */
double measure_svd(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                   const resla_matrix *vh);

/* The rest look at the first matrix of a batch only. */

/* Almost surely no less than measure_svd, for thin factors of a matrix far from overflow and underflow, in
 * time proportional to its size. It multiplies each error by standard normal vectors, so it may be sqrt(k)
 * times more. */
double screen_svd(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                  const resla_matrix *vh);

/* Its residual alone, which may be twice measure_reconstruction. The factors need not be orthonormal. */
double screen_reconstruction(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                             const resla_matrix *vh);

/* |A - U S Vh|_F / |A|_F, or |A V - U S|_F / |A|_F (and no ratio) if s has fewer than k values. With one
 * factor NULL: how far A's images of the other are from orthogonal vectors of lengths S. */
svd_error measure_residual(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                           const resla_matrix *vh);

/* |A - U S Vh|_F / |A|_F, however few values s has. */
double measure_reconstruction(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                              const resla_matrix *vh);

/* |Uh A - S Vh|_F / |A|_F, where u has a column for each value. */
double measure_projection(const resla_matrix *a, const resla_matrix *u, const resla_matrix *s,
                          const resla_matrix *vh);

/* |A|_F itself, not in eps. */
double measure_norm(const resla_matrix *a);

/* |error|_F / |whole|_F in this type's eps, for dense matrices with entries that are safe to square. */
svd_error measure_relative(const resla_matrix *error, const resla_matrix *whole, resla_dtype dtype);

/* The largest entry of XhY. */
double measure_overlap(const resla_matrix *x, const resla_matrix *y);

/* The largest entry of QhQ - I. For Vh, pass its matrix_transposed. */
svd_error measure_orthogonality(const resla_matrix *q);

/* The same in time proportional to Q's size: some columns of QhQ - I, and random combinations of all. */
double measure_orthogonality_by_probes(const resla_matrix *q);

/* max |s - reference| / |A|_F, given all k reference values. Infinite unless s is non-negative and
 * descending. */
svd_error measure_values(const resla_matrix *s, const double *reference, int64_t k);

/* The first row of Vh that breaks the sign rule, or -1. */
int64_t first_wrong_sign(const resla_matrix *vh);

#endif
