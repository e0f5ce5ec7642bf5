/* What the cost models of the one-pass methods share. */
#ifndef RESLA_FFT_CONV_TRAFFIC_H
#define RESLA_FFT_CONV_TRAFFIC_H

#include "fft/common/conv_problem.h"
#include "fft/common/cycles.h"

#include <stdlib.h>

static inline bool is_one_row(const conv_problem *p)
{
    return p->y.length == 1 && p->y.taps == 1;
}

/* For each element. One that has a sector to itself moves all 32 bytes between the caches. */
static inline double moved_bytes(resla_dtype type, int64_t stride)
{
    const double size = (double)resla_dtype_size(type);
    return fmax(size, fmin(size * (double)llabs(stride), 32) / 2);
}

/* The cycles of one launch that does so much work, and reads so many bytes beside the input. */
static inline double one_pass_cycles(const conv_problem *p, const device_caps *caps, double work,
                                     double bytes)
{
    const double in = (double)conv_entries(p) * moved_bytes(p->in_type, p->x.in_stride);
    const double out = (double)conv_outputs(p) * moved_bytes(p->out_type, p->x.out_stride);
    return overlapped_cycles(work, (double)p->signals * (in + out) + bytes, caps);
}

#endif
