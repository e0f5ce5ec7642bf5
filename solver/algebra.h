#ifndef RESLA_SOLVER_ALGEBRA_H
#define RESLA_SOLVER_ALGEBRA_H

#include "runtime/algebra.h"

extern const algebra gpu_algebra;

#endif
