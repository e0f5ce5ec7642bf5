/* The error of a computed power of a Hermitian matrix, against LAPACK's eigenvectors in double.
 */
#ifndef RESLA_TESTS_SUPPORT_POWER_H
#define RESLA_TESTS_SUPPORT_POWER_H

#include "tests/support/matrix.h"

#include <resla/eigh.h>

typedef struct power_error {
    /* |out - f(A)|_F over eps (|f(A)|_F + L |A|_F), where L is f's steepest slope between two values of A. So
     * it is at most about the backward error of an eigensolver, which contract_bound limits. */
    double eps;
    int64_t rank; /* the number of values that f keeps */
} power_error;

/* Of the first matrix, which has both triangles. Values below sqrt(eps) of the largest count as rounding. */
power_error measure_power(const resla_matrix *a, const resla_matrix *out, double exponent,
                          const eigh_options *options);

#endif
