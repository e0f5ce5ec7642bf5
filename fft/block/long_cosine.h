/* Cosines or sines along one axis that is too long for the chip: Makhoul's reordering (cosine.cu) as copies
 * around cuFFT's real transform. */
#ifndef RESLA_FFT_BLOCK_LONG_COSINE_H
#define RESLA_FFT_BLOCK_LONG_COSINE_H

#include "fft/block/tables.h"
#include "fft/common/fft_route.h"

typedef struct long_cosine {
    fft_problem problem; /* whose `last` is the axis */
    resla_array samples, spectrum, twiddles;
    fft_route route;
    device_tables tables;
    size_t workspace_size;
} long_cosine;

/* The arrays may overlap in any way. long_cosine_destroy follows even a failure, and accepts zeros. */
resla_status long_cosine_create(long_cosine *made, const fft_problem *problem, device *gpu);
resla_status long_cosine_run(const long_cosine *c, device *gpu, const void *in, void *out, void *workspace);
void long_cosine_destroy(long_cosine *c, device *gpu);

#endif
