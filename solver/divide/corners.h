/* The step between a reduction and ormbr. */
#ifndef RESLA_SOLVER_DIVIDE_CORNERS_H
#define RESLA_SOLVER_DIVIDE_CORNERS_H

#include "solver/divide/divide.h"
#include "solver/householder/ormbr.h"

/* Fills the job's values, and the corners of a left and a right factor, by launch_bdsdc or launch_stedc. */
static inline void divide_and_conquer(const job *work, workspace_layout *room,
                                      void (*launch)(launch_context, divide_args), resla_matrix band,
                                      const larfb_target *factors)
{
    const int64_t n = work->a.cols;
    const int sides = (factors[0].out.cols > 0) + (factors[1].out.cols > 0);
    divide_args how = {band, work->values, .vectors = {factors[0].corner, factors[1].corner},
                       .wanted = (int)min64(n, max64(factors[0].out.cols, factors[1].out.cols))};
    how.work = take_matrix(work, room, RESLA_F64, n, DIVIDE_WORK_COLUMNS);
    how.scratch =
        take_matrix(work, room, resla_real_dtype(work->a.dtype), n, divide_scratch_columns(n, sides));
    if (room->base)
        launch(work->q, how);
}

#endif
