/* Running an SVD plan on the GPU. All of it is for an entered context. */
#ifndef RESLA_API_SVD_GPU_H
#define RESLA_API_SVD_GPU_H

#include "api/svd_plan.h"

/* `workspace` may be NULL. */
resla_status gpu_solve(const svd_plan *plan, const svd_call *call, void *workspace);

/* The same for a call that has passed its checks and is to be complete on return. */
resla_status gpu_solve_and_wait(const svd_plan *plan, const svd_call *call, void *workspace);

/* Puts the work for operands that are all on this card on its stream. */
resla_status gpu_submit(const svd_plan *plan, device *gpu, const resla_matrix local[OPERAND_COUNT],
                        void *workspace, verdict *word);

/* Loads the kernels of an explicit plan, on an entered device. `call` is what it was made for. */
resla_status gpu_rehearse(const svd_plan *plan, const svd_call *call);

#endif
