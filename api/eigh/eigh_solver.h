/* A Hermitian eigenproblem of one shape on either executor, for any op that needs one. */
#ifndef RESLA_API_EIGH_EIGH_SOLVER_H
#define RESLA_API_EIGH_EIGH_SOLVER_H

#include "api/backends.h"
#include "host_fallback/eigh/host_eigh.h"

typedef union eigh_solver {
    host_eigh_plan host;
    solver_plan gpu;
} eigh_solver;

/* An op's gpu_gain. */
double eigh_gain(const problem *p, const eigh_shape *shape);

resla_status eigh_solver_create(eigh_solver *solver, const problem *p, const eigh_shape *shape,
                                requirements *needs);
size_t eigh_solver_size(const eigh_solver *solver, const problem *p);

/* `x` has no longer a batch than was planned. */
resla_status eigh_solver_run(const eigh_solver *solver, const problem *p, const eigh_operands *x,
                             void *workspace, status_sink sink);

/* An op's describe, if its state is an eigh_solver. */
void eigh_solver_describe(const void *state, const problem *p, message *to);

#endif
