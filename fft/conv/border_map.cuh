/* conv_source along an axis with a near border, in few instructions. A place that is too far out for it, or
 * that stands for a zero, gives some entry. */
#pragma once

#include "fft/common/conv_problem.h"
#include "fft/common/kernels.cuh"

struct border_map {
    int length, before, after, slope;

    DEVICE border_map(conv_border border, int64_t of)
        : length(int(of)), before(int(conv_source(border, -1, of))), after(int(conv_source(border, of, of))),
          slope(int(conv_source(border, -2, of)) - before)
    {
    }

    DEVICE unsigned operator()(int at) const
    {
        const int source = at < 0        ? before - slope * (at + 1)
                           : at < length ? at
                                         : after - slope * (at - length);
        return min(unsigned(source), unsigned(length - 1));
    }
};
