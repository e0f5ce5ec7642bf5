/* LU factors with row pivoting. */
#ifndef RESLA_SOLVER_LU_H
#define RESLA_SOLVER_LU_H

#include "runtime/device.h"
#include "runtime/layout.h"
#include "runtime/view.h"

/* As algebra's `factor`. A shorter batch never takes more of `room`. */
resla_status lu_factor(device *gpu, layout *room, resla_matrix a, int *pivots);

#endif
