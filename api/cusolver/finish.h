/* The kernels that put Resla's results into cuSOLVER's forms. */
#ifndef RESLA_API_CUSOLVER_FINISH_H
#define RESLA_API_CUSOLVER_FINISH_H

#include "api/cusolver/call.h"
#include "api/cusolver/records.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The two may be one view. */
void launch_assign(void *stream, resla_matrix out, resla_matrix in, bool conjugates);

/* info[i] = `failure` if matrix i has no result, and otherwise 0. An overflow is a result, as in LAPACK. */
void launch_dev_info(void *stream, int *info, const svd_info *outcomes, int64_t batch, int failure);

/* Of one matrix. Its residual is the bound that Resla promises, (50 + 20 sqrt(k)) eps |s|. */
void launch_store_report(void *stream, int record, resla_matrix s, const svd_info *outcome);
void launch_load_report(void *stream, jacobi_report *out, int record);

/* gesvda's, in scratch.sums: |A - U S Vh|_F, or | |U S Vh|_F - |S|_F | if s is short. Without vectors it is
 * the bound above. */
void launch_residuals(void *stream, dn_operands x, dn_scratch scratch);

#ifdef __cplusplus
}
#endif
#endif
