/* What a back end supplies for composite ops. On the host, `gpu` only takes the message. Each
 * function with a `room` takes its scratch space there, and does no more unless that has a base. */
#ifndef RESLA_SOLVER_COMMON_ALGEBRA_H
#define RESLA_SOLVER_COMMON_ALGEBRA_H

#include "runtime/base/layout.h"
#include "runtime/device/device.h"
#include "solver/common/eigen_pass.h"
#include "solver/common/elementwise_op.h"
#include "solver/common/failed_outputs.h"
#include "solver/common/fit.h"
#include "solver/common/small_polar.h"
#include "solver/common/thresholds.h"

typedef struct algebra {
    void (*run_elementwise)(device *gpu, const elementwise_op *p);

    void (*run_eigen_pass)(device *gpu, const eigen_pass *p);

    /* The phases from `first` to `last`. */
    void (*run_fit)(device *gpu, const fit_job *job, fit_phase first, fit_phase last);

    void (*run_thresholds)(device *gpu, const threshold_job *job);

    void (*fill_failed)(device *gpu, const failed_outputs *job);

    /* out = alpha a b + beta out. Each has view_leading, or for a and b its transpose has, and is not empty.
     */
    resla_status (*gemm)(device *gpu, workspace_layout *room, resla_matrix out, double alpha, resla_matrix a,
                         resla_matrix b, double beta);

    /* Optional: out = a b for factors with no entry above one, in any layout. Returns false, having done
     * nothing, unless that is faster than gemm. */
    bool (*unit_gemm)(device *gpu, resla_matrix out, resla_matrix a, resla_matrix b);

    /* LAPACK's getrf, on dense square matrices. */
    resla_status (*getrf)(device *gpu, workspace_layout *room, resla_matrix a, int *pivots);

    /* Optional: in one pass, without an SVD's factors. */
    void (*small_polar)(device *gpu, const small_polar *job);
} algebra;

#endif
