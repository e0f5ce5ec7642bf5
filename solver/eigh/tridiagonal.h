/* The method for Hermitian matrices that do not fit on the chip. */
#ifndef RESLA_SOLVER_EIGH_TRIDIAGONAL_H
#define RESLA_SOLVER_EIGH_TRIDIAGONAL_H

#include "solver/method.h"

extern const method tridiagonal_method;

#endif
