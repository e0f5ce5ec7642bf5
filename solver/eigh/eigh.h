/* Hermitian eigenproblems on the GPU. */
#ifndef RESLA_SOLVER_EIGH_EIGH_H
#define RESLA_SOLVER_EIGH_EIGH_H

#include "solver/common/eigh_problem.h"
#include "solver/solver.h"

/* These are as solver_plan_create and solver_execute. A NULL `name` lets the planner choose the method. */
resla_status solver_plan_create_eigh(solver_plan *plan, device *gpu, const eigh_shape *shape,
                                     const char *name);
resla_status solver_execute_eigh(const solver_plan *plan, device *gpu, const eigh_operands *x,
                                 void *workspace, status_word *word);

#endif
