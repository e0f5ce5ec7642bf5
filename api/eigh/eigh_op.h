/* The functions of eigh.h, as ops. */
#ifndef RESLA_API_EIGH_EIGH_OP_H
#define RESLA_API_EIGH_EIGH_OP_H

#include "api/eigh/eigh_solver.h"
#include "solver/common/power.h"

/* The operands of each. An output that is skipped is there, and empty. */
enum { EIGH_A, EIGH_W, EIGH_V };
enum { POWER_OUT = 1 };
enum { HERMITIAN_U = 1, HERMITIAN_S, HERMITIAN_VH };

extern const op eigh_op, eigh_power_op, eigh_svd_op;

/* Only the first two are part of a plan's key, so that a new exponent or shift plans nothing anew. */
typedef struct eigh_parameters {
    bool upper, largest;
    bool caller_workspace;
    power_rules power;
} eigh_parameters;

/* All that the ops have in common. */
#define EIGH_OP                                                                                              \
    .inputs = 1, .parameters_size = sizeof(eigh_parameters),                                                 \
    .key_size = offsetof(eigh_parameters, caller_workspace), .state_size = sizeof(eigh_solver),              \
    .prefix = "eigh", .host_method = LAPACK_METHOD, .is_cheap = true, .batch_axes = matrix_batch_axes,       \
    .describe = eigh_solver_describe

#endif
