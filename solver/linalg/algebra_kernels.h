/* The launchers behind solver/linalg/algebra.c. */
#ifndef RESLA_SOLVER_LINALG_ALGEBRA_KERNELS_H
#define RESLA_SOLVER_LINALG_ALGEBRA_KERNELS_H

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "solver/common/eigen_pass.h"
#include "solver/common/elementwise_op.h"
#include "solver/common/failed_outputs.h"
#include "solver/common/fit.h"
#include "solver/common/small_polar.h"
#include "solver/common/thresholds.h"

/* ---- algebra.cu ---- */

void launch_elements(void *stream, const elementwise_op *p);
void launch_eigen_pass(void *stream, const eigen_pass *p);
void launch_thresholds(void *stream, const threshold_job *job);

void launch_fill_failed(void *stream, const failed_outputs *job);

/* Writes the address of each matrix. */
void launch_addresses(void *stream, void **addresses, const resla_matrix *a);

/* ---- fit.cu ---- */

void launch_fit(void *stream, int multiprocessors, const fit_job *job, fit_phase first, fit_phase last);

/* ---- small_polar.cu ---- */

void launch_small_polar(void *stream, const small_polar *job);

#ifdef __cplusplus
}
#endif
#endif
