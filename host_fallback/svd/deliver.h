/* Writing one matrix's results. Each function writes matrix `index` of u, s and vh, and nothing else. */
#ifndef RESLA_HOST_FALLBACK_SVD_DELIVER_H
#define RESLA_HOST_FALLBACK_SVD_DELIVER_H

#include "runtime/base/view.h"
#include "solver/common/svd_problem.h"

/* Matrix `index` of the input, or its plain transpose if it is wide. */
static inline resla_matrix tall_input(const svd_operands *operands, int64_t index)
{
    const resla_matrix a = view_slice(operands->a, index, 1);
    return a.rows < a.cols ? view_transposed(a) : a;
}

/* Finite factors of tall_input times `scale`, with at least the triplets that are wanted. S is packed. */
typedef struct tall_factors {
    resla_matrix u, s, vh;
    double scale;
} tall_factors;

/* Undoes the scale and applies the sign rule, in place. Returns the matrix's code. */
resla_status deliver_factors(const svd_shape *shape, const tall_factors *found, const svd_operands *operands,
                             int64_t index);

/* NaNs. */
svd_info deliver_failure(const svd_operands *operands, int64_t index, resla_status code);

/* The factors of a matrix with no entries. */
svd_info deliver_empty(const svd_operands *operands, int64_t index);

#endif
