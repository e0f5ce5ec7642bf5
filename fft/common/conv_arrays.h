/* From arrays to a conv_problem, and back. */
#ifndef RESLA_FFT_COMMON_CONV_ARRAYS_H
#define RESLA_FFT_COMMON_CONV_ARRAYS_H

#include "fft/common/conv_problem.h"
#include "runtime/base/array.h"

#include <resla/conv.h>

typedef struct conv_arrays {
    resla_array in, filter, out;
    int count; /* of convolved axes */
    int axes[3];
} conv_arrays;

/* What conv_options says of the border and the channels, with the axis counted from the start. It has no
 * padding, so that it compares as bytes. */
typedef struct conv_extras {
    conv_border border;
    int channel_axis;
    uint64_t passed;
} conv_extras;

/* For arrays that the API has checked, and that are not empty. */
conv_problem conv_problem_of(const conv_arrays *given, conv_mode mode, unsigned flags, conv_extras extras);

/* For a plain problem. With no pointers, and the axes in this order: x, y and z unless they are trivial, the
 * batch. The filter has length 1 where it is shared, so that packing it in that order numbers the filters as
 * the problem does. */
conv_arrays conv_arrays_of(const conv_problem *problem);

#endif
