/* Each function writes matrix `index` of an output, which may be empty. */
#ifndef RESLA_HOST_FALLBACK_OUTPUTS_H
#define RESLA_HOST_FALLBACK_OUTPUTS_H

#include <resla/types.h>

/* With the leading block of `from`. */
void output_copy(const resla_matrix *output, int64_t index, resla_matrix from);

/* Sets both parts of every entry. */
void output_fill(const resla_matrix *output, int64_t index, double value);

/* For a square output. */
void output_identity(const resla_matrix *output, int64_t index);

#endif
