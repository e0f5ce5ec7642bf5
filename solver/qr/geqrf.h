/* The method for QR factorisations that are neither small nor long. */
#ifndef RESLA_SOLVER_QR_GEQRF_H
#define RESLA_SOLVER_QR_GEQRF_H

#include "solver/method.h"

extern const method householder_method;

#endif
