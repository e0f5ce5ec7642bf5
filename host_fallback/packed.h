/* Passes over one packed, column-major matrix in the workspace. */
#ifndef RESLA_HOST_FALLBACK_PACKED_H
#define RESLA_HOST_FALLBACK_PACKED_H

#include "runtime/base/view.h"

/* As view_copy, for one matrix, and quicker if both are packed. */
void packed_copy(const resla_matrix *to, const resla_matrix *from);

/* Multiplies by *scale, a power of two that brings the entries near one. False if they are not finite. */
bool packed_normalise(const resla_matrix *packed, double *scale);

/* The same for a copy of `from`. */
bool packed_load(const resla_matrix *packed, const resla_matrix *from, double *scale);

/* The largest magnitude of any real or imaginary part; not finite if one of them is not. */
double packed_largest(const resla_matrix *packed);

/* The squared Frobenius norm. */
double packed_squares(const resla_matrix *packed);

void packed_scale(const resla_matrix *packed, double factor);
void packed_conjugate(const resla_matrix *packed);

#endif
