/* The SVD on the GPU, and the plan that eigh and QR share with it. */
#ifndef RESLA_SOLVER_SOLVER_H
#define RESLA_SOLVER_SOLVER_H

#include "runtime/device/device.h"
#include "solver/common/svd_problem.h"
#include "solver/fused/fused_layout.h"

/* Holds no device memory, so a captured graph does not depend on it. */
typedef struct solver_plan {
    const struct factorisation *kind;
    const struct method *method;
    const char *name, *reason;
    bool named, silent;
    bool bounded;           /* keeps the library's error bounds */
    bool calls_vendor;      /* on operands that are all in the workspace */
    bool keeps_unconverged; /* instead of writing NaNs */
    size_t workspace_size;
    device_caps caps; /* of the stream that it was made on, which size its workspace */

    /* The problem as methods see it. A wide SVD is transposed, so that m >= n, and a square one may be. */
    svd_shape tall;
    bool transposed;
    bool conjugated, negated; /* an eigenproblem is solved for the matrix so changed */
    bool padded;              /* null vectors must keep out of rows and columns of zeros at a matrix's end */
    bool any_signs;           /* the sign rule is not needed */
    bool is_rough;            /* U is a basis to iterate on, and need only be nearly orthonormal */
    int64_t chunk;            /* matrices solved together */
    int64_t first_matrix;     /* the number of the first in a status word */
    /* If not NULL, the matrices to solve, for the refined, fused and gram methods. The rest cannot fail, and
     * their outputs are undefined. */
    const bool *mask;
    int max_sweeps;
    uint64_t seed;
    int oversampling, power_iterations;
    int cusolver_work;                    /* elements of workspace that cuSOLVER asked for */
    size_t gesvdp_work, gesvdp_host_work; /* and the bytes that its gesvdp did */
    fused_layout fused, fused_single;     /* the second is for the refined method's first solve */

    /* For a method that solves smaller problems: the first plans one, as a step whose codes the method reads
     * and whose workspace it gives, and the second is solver_execute. */
    resla_status (*plan_step)(struct solver_plan *step, const struct solver_plan *whole, device *gpu,
                              const svd_shape *shape);
    resla_status (*execute)(const struct solver_plan *step, device *gpu, const svd_operands *operands,
                            void *workspace, status_word *word);
} solver_plan;

/* Fails if this build has no kernels for the card, and narrows the capabilities to what its kernels can use.
 */
resla_status solver_attach(device *gpu);

/* A NULL options->method lets the planner choose. */
resla_status solver_plan_create(solver_plan *plan, device *gpu, const svd_shape *shape,
                                const svd_options *options);

/* The same for matrices that are padded with zeros. */
resla_status solver_plan_create_padded(solver_plan *plan, device *gpu, const svd_shape *shape,
                                       const svd_options *options);

/* Puts the work on the stream, for a batch no longer than the planned one. A failed matrix is posted to
 * `word`, which is device memory like the rest. The caller follows it with device_submitted. */
resla_status solver_execute(const solver_plan *plan, device *gpu, const svd_operands *operands,
                            void *workspace, status_word *word);

#endif
