/* Divide and conquer on a real matrix with two diagonals. The launchers keep the rules of kernels.h. */
#ifndef RESLA_SOLVER_DIVIDE_DIVIDE_H
#define RESLA_SOLVER_DIVIDE_DIVIDE_H

#include "solver/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { DIVIDE_WORK_COLUMNS = 16 };

/* All the values in descending order, and for the state's columns, the leading `wanted` vectors of each
 * side. */
typedef struct divide_args {
    resla_matrix band; /* n x 2 doubles: the diagonal and the entries beside it */
    resla_matrix values;
    resla_matrix work;       /* n x DIVIDE_WORK_COLUMNS doubles */
    resla_matrix vectors[2]; /* real and n x n, or empty */
    resla_matrix scratch;    /* real and n x divide_scratch_columns */
    int wanted;
} divide_args;

int64_t divide_scratch_columns(int64_t n, int sides);

/* The SVD of an upper bidiagonal matrix, whose rows are times step_scale. */
void launch_bdsdc(launch_context q, divide_args how);

/* The eigenvalues of a symmetric tridiagonal matrix, whose entries beside the diagonal are times step_scale.
 * It has only the second side. */
void launch_stedc(launch_context q, divide_args how);

#ifdef __cplusplus
}
#endif
#endif
