/* QR factorisations on the GPU. */
#ifndef RESLA_SOLVER_QR_QR_H
#define RESLA_SOLVER_QR_QR_H

#include "solver/common/qr_problem.h"
#include "solver/solver.h"

/* These are as solver_plan_create and solver_execute. A NULL `name` lets the planner choose the method. */
resla_status solver_plan_create_qr(solver_plan *plan, device *gpu, const qr_shape *shape, const char *name);
resla_status solver_execute_qr(const solver_plan *plan, device *gpu, const qr_operands *x, void *workspace,
                               status_word *word);

#endif
