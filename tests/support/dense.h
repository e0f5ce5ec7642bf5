/* Linear algebra in double through BLAS. A "dense" matrix is one column-major RESLA_F64 or RESLA_C128
 * matrix, or a block of one. Every function here looks at the first matrix of a batch only. */
#ifndef RESLA_TESTS_SUPPORT_DENSE_H
#define RESLA_TESTS_SUPPORT_DENSE_H

#include "tests/support/matrix.h"

/* Zeroed; complex if `like` is. */
resla_matrix dense_new(resla_dtype like, int64_t rows, int64_t cols);

/* Writes scale * from into the corner of a dense `buffer`, and returns that corner. */
resla_matrix dense_load(const resla_matrix *buffer, const resla_matrix *from, double scale);

/* A power of two that brings the largest entry of any matrix near one. */
double dense_unit_scale(const resla_matrix *a);

/* c = alpha a b + beta c, all dense. */
void dense_multiply(double alpha, const resla_matrix *a, const resla_matrix *b, double beta,
                    const resla_matrix *c);

/* A new dense (x_scale x)h y, for any views. Its rounding error does not grow with the number of rows. */
resla_matrix dense_inner(const resla_matrix *x, double x_scale, const resla_matrix *y);

/* Replaces a dense matrix, no wider than tall, by the Q of its QR factorisation. */
void dense_orthonormalise(const resla_matrix *a);

#endif
