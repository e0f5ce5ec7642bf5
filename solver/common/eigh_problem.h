/* A Hermitian eigenproblem as the back ends receive it, after the API has checked it. */
#ifndef RESLA_SOLVER_COMMON_EIGH_PROBLEM_H
#define RESLA_SOLVER_COMMON_EIGH_PROBLEM_H

#include "solver/common/svd_problem.h"

/* All that a plan depends on. */
typedef struct eigh_shape {
    resla_dtype dtype;
    int64_t n, batch;
    int64_t count; /* the length of w */
    bool vectors;
    bool upper, largest; /* EIGH_UPPER and EIGH_LARGEST */
} eigh_shape;

/* All in the back end's own memory. A skipped v is n x 0. */
typedef struct eigh_operands {
    resla_matrix a, w, v;
    svd_info *info; /* may be NULL */
} eigh_operands;

#endif
