/* Convolution and correlation in long double, as conv.h defines them. Axes are not negative here. */
#ifndef RESLA_TESTS_SUPPORT_CONVOLUTION_H
#define RESLA_TESTS_SUPPORT_CONVOLUTION_H

#include "tests/support/tensor.h"
#include <resla/conv.h>

typedef struct convolution {
    const tensor *in, *filter;
    axis_list axes;
    conv_mode mode;
    bool correlate;
    conv_border border;
} convolution;

int64_t convolved_length(int64_t n, int64_t taps, conv_mode mode);

tensor convolution_by_sums(const convolution *c);
tensor convolution_by_transforms(const convolution *c);

/* By sums, unless they are many and transforms are quicker. */
tensor exact_convolution(const convolution *c);

#endif
