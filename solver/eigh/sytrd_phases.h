/* Dividing a tridiagonal reduction into phases, as the part of the matrix that is left shrinks. */
#ifndef RESLA_SOLVER_EIGH_SYTRD_PHASES_H
#define RESLA_SOLVER_EIGH_SYTRD_PHASES_H

#include "solver/eigh/eigh_kernels.h"

/* A chunk of n x n matrices on a card. */
typedef struct sytrd_size {
    const device_caps *caps;
    resla_dtype dtype;
    int64_t n, batch;
} sytrd_size;

/* What a matrix needs in any phase, on this card or any part of it. */
int64_t sytrd_tile_elements(const sytrd_size *size);
int64_t sytrd_post_elements(const sytrd_size *size);

/* The phase that begins with step `first`. The last ends at n - 1. */
sytrd_phase sytrd_phase_from(const sytrd_size *size, int first);

#endif
