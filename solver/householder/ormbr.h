/* Multiplying by a product of Householder reflectors, a panel at a time. */
#ifndef RESLA_SOLVER_HOUSEHOLDER_ORMBR_H
#define RESLA_SOLVER_HOUSEHOLDER_ORMBR_H

#include "solver/householder/reflectors.h"
#include "solver/method.h"

/* Room for a reflector of this length for each of the job's columns, and `sides` times its batch. The vectors
 * have spare rows and columns around them, and are the first of at least `cols`. */
reflectors reflectors_take(const job *work, workspace_layout *room, int64_t length, int64_t cols, int sides);

/* Some of the batch. */
reflectors reflectors_slice(reflectors all, int64_t first, int64_t count);

/* Only reflectors that fit can be applied as a step that some matrices skip. */
static inline bool orm2r_fits(resla_dtype dtype, int64_t length)
{
    return length * (int64_t)resla_dtype_size(dtype) <= (int64_t)ORM2R_MAX_VECS * VEC_BYTES;
}

/* Gives corners to `count` factors of one shape, unless they are skipped. */
void ormbr_take_corners(const job *work, workspace_layout *room, larfb_target *factors, int count);

/* Makes `count` factors of one shape, whose reflectors follow each other in the batch of `by`. Their corners
 * are lost. */
resla_status ormbr_apply(const job *work, workspace_layout *room, reflectors by, const larfb_target *factors,
                         int count);

#endif
