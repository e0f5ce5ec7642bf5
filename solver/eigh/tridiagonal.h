/* The method for Hermitian matrices that do not fit on the chip. */
#ifndef RESLA_SOLVER_EIGH_TRIDIAGONAL_H
#define RESLA_SOLVER_EIGH_TRIDIAGONAL_H

#include "solver/method.h"

extern const method tridiagonal_method;

/* All but the signs. A matrix that is not the input has its scale already. If the job is a step that some
 * matrices skip, this calls no vendor's library and cannot fail, but it needs orm2r_fits. */
resla_status tridiagonal_solve(const job *work, workspace_layout *room, bool is_input);

#endif
