/* The launchers of the direct convolution. */
#ifndef RESLA_FFT_CONV_DIRECT_H
#define RESLA_FFT_CONV_DIRECT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/common/conv_problem.h"

enum {
    DIRECT_VEC_BYTES = 16,   /* a vec of neighbouring entries, which moves in one access */
    DIRECT_GROUPS = 4,       /* a thread makes DIRECT_GROUPS vecs of outputs */
    DIRECT_MAX_THREADS = 256 /* a block has threads <= DIRECT_MAX_THREADS */
};

/* A block's share of the outputs. Widths are in vecs. */
typedef struct tiling {
    int cols, rows;            /* of threads: powers of two */
    int width, height;         /* a thread's vecs follow each other in the one that is the greater multiple */
    int filter_width;          /* of the prepared filter, which is reversed and padded */
    int held_width, held_rows; /* of the input in shared memory */
    int64_t across, in_slice, tiles; /* the last in one signal */
} tiling;

/* A copy of the kernel's arguments, for the rare call that it makes. It follows the prepared filters. */
typedef struct direct_job {
    conv_problem p;
    tiling t;
} direct_job;

static inline HOST_DEVICE int64_t direct_filter_vecs(const conv_problem *p, const tiling *t)
{
    return p->filters * p->z.taps * p->y.taps * t->filter_width;
}

void launch_direct_filter(void *stream, const conv_problem *p, const tiling *t, const void *filter,
                          void *prepared);
void launch_direct_conv(void *stream, const conv_problem *p, const tiling *t, const void *in,
                        const void *prepared, void *out);

/* With a thread for each output. Of the tiling it uses only the filter's width. */
void launch_direct_sums(void *stream, const conv_problem *p, const tiling *t, const void *in,
                        const void *prepared, void *out);

#ifdef __cplusplus
}
#endif
#endif
