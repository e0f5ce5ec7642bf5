/* The steps before each of the refined method's two solves. The launchers keep the rules of kernels.h, but
 * need no states: `mask` is as in solver_plan. */
#ifndef RESLA_SOLVER_FUSED_WARM_START_H
#define RESLA_SOLVER_FUSED_WARM_START_H

#include "solver/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

bool warm_start_fits(const device_caps *caps, resla_dtype dtype, int64_t n);

/* out = a, scaled and rounded to single precision. */
void launch_rough_copy(launch_context q, const bool *mask, resla_matrix out, resla_matrix a);

/* Makes `v` unitary and near the conjugate of `guess`, which is in single precision and may lie in v's
 * memory, and product = a v. If the guess is not near unitary, or a's scale is extreme, v is the identity. */
void launch_warm_start(launch_context q, const bool *mask, resla_matrix product, resla_matrix v,
                       resla_matrix a, resla_matrix guess);

#ifdef __cplusplus
}
#endif
#endif
