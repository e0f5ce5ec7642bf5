/* What the cost models of the GPU's methods share. Costs are as in tuning.h. */
#ifndef RESLA_FFT_COMMON_CYCLES_H
#define RESLA_FFT_COMMON_CYCLES_H

#include "fft/common/tuning.h"
#include "runtime/base/view.h"
#include "runtime/device/caps.h"

#include <math.h>

/* Of arithmetic, against float. */
static inline double precision_cost(resla_dtype dtype, const device_caps *caps)
{
    return dtype_is_single(dtype) ? 1 : caps->fast_fp64 ? CONV_FAST_DOUBLE_COST : CONV_SLOW_DOUBLE_COST;
}

/* Of one launch that does so much work and moves so many bytes. They overlap, but not perfectly. */
static inline double overlapped_cycles(double work, double bytes, const device_caps *caps)
{
    return pow(pow(work, 4) + pow(bytes / CONV_BYTES_A_CYCLE, 4), 0.25) +
           CONV_LAUNCH_CYCLES * caps->multiprocessors;
}

#endif
