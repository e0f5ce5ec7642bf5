/* The method for QR factorisations that are neither small nor long. */
#ifndef RESLA_SOLVER_QR_GEQRF_H
#define RESLA_SOLVER_QR_GEQRF_H

#include "solver/method.h"

extern const method householder_method;

/* launch_scale_columns for the job's matrices. */
resla_status scale_columns(const job *work, resla_matrix out, resla_matrix sizes);

#endif
