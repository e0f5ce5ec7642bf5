/* An SVD of one shape on either executor, for any op that needs one. */
#ifndef RESLA_API_SVD_SVD_SOLVER_H
#define RESLA_API_SVD_SVD_SOLVER_H

#include "api/backends.h"
#include "host_fallback/svd/host_svd.h"

/* Only `options` may be part of a plan's key, so that changing the rules plans nothing anew. */
typedef struct svd_parameters {
    svd_options options; /* with defaults for all that a planner does not read, and no method */
    truncation rules;
    double ridge;
    bool caller_workspace;
} svd_parameters;

/* Reads the caller's options. The method goes to the problem. */
resla_status svd_parameters_read(svd_parameters *parameters, problem *p, const svd_options *given);

bool is_randomized(const problem *p);

/* An op's gpu_gain, given the sum of shape_gain for its trip. */
double svd_gain(const problem *p, double gain);

typedef union svd_solver {
    host_plan host;
    solver_plan gpu;
} svd_solver;

/* Refuses a method that the host lacks. */
resla_status svd_check_host_method(const problem *p, requirements *needs);

/* Under SVD_RETRY_ON_HOST, refuses a shape that the host could not take. */
resla_status svd_check_retry(const problem *p, const svd_shape *shape, const svd_options *options);

resla_status svd_solver_create(svd_solver *solver, const problem *p, const svd_shape *shape,
                               const svd_options *options, requirements *needs);

/* `x` has no longer a batch than was planned. If there is a `mask`, it says which matrices to solve. */
resla_status svd_solver_run(const svd_solver *solver, const problem *p, const truncation *rules,
                            svd_operands x, const bool *mask, void *workspace, status_sink sink);
size_t svd_solver_size(const svd_solver *solver, const problem *p, const truncation *rules,
                       const svd_operands *x);

/* The method and why, and then the promises, the truncation and the policies. */
void svd_solver_describe(const svd_solver *solver, const problem *p, const svd_parameters *parameters,
                         message *to);
void svd_describe_terms(const problem *p, const svd_parameters *parameters, bool silent, bool bounded,
                        bool may_use_vendor, message *to);

#endif
