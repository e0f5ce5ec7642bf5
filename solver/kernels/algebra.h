/* The launchers behind solver/algebra.c. */
#ifndef RESLA_SOLVER_KERNELS_ALGEBRA_H
#define RESLA_SOLVER_KERNELS_ALGEBRA_H

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "runtime/failed_outputs.h"
#include "runtime/fit.h"
#include "runtime/pass.h"
#include "runtime/small_polar.h"

/* ---- algebra.cu ---- */

void launch_elements(void *stream, const pass *p);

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
