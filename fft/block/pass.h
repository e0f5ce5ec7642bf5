/* One pass over memory that transforms lines on the chip. */
#ifndef RESLA_FFT_BLOCK_PASS_H
#define RESLA_FFT_BLOCK_PASS_H

#include "fft/block/pass_job.h"
#include "fft/block/tables.h"
#include "fft/common/fft_method.h"

typedef enum pass_kind {
    PASS_DIRECT, /* a DFT of smooth lengths, along up to three axes */
    PASS_CHIRP,  /* any transform along one axis, as a convolution with a chirp */
    PASS_COSINE  /* cosines or sines of twice a smooth length */
} pass_kind;

typedef struct block_pass {
    pass_kind kind;
    fft_problem problem;
    pass_job job;
    device_tables tables;
} block_pass;

/* As a method's, for a problem whose arrays are aligned, and lie alike if they are one. */
double pass_cycles(const fft_problem *problem, const device_caps *caps);
resla_status pass_create(block_pass *pass, const fft_problem *problem, device *gpu);
void pass_run(const block_pass *pass, device *gpu, const void *in, void *out);

#endif
