/* The state of a transform or convolution. Every array is batch x rows x columns, row-major. */
#ifndef RESLA_PERF_OPS_SIGNAL_H
#define RESLA_PERF_OPS_SIGNAL_H

#include "perf/bench/job.h"
#include <resla/fft.h>

typedef struct signal_state {
    resla_matrix filter; /* on the host */
    resla_array in, out;
    resla_array taps; /* the filter, where `in` is */
    fft_plan *transform;
    conv_plan *convolution;
} signal_state;

static inline const signal_state *signals_of(const job *j)
{
    return j->state;
}

static inline resla_array signal_array(void *data, resla_dtype dtype, int64_t batch, int64_t rows,
                                       int64_t cols)
{
    return resla_array_rowmajor(data, dtype, 3, (int64_t[]){batch, rows, cols});
}

/* With a volume's planes along an axis of their own. */
static inline resla_array in_planes(resla_array a, const perf_case *c)
{
    return !c->planes
               ? a
               : resla_array_rowmajor(a.data, a.dtype, 4,
                                      (int64_t[]){a.shape[0], c->planes, a.shape[1] / c->planes, a.shape[2]});
}

#endif
