/* The GPU's methods of convolution. A new one is a file that defines a `conv_method`, and a row in conv.c. */
#ifndef RESLA_FFT_CONV_METHOD_H
#define RESLA_FFT_CONV_METHOD_H

#include "fft/common/conv_method.h"

extern const conv_method fused_conv_method, direct_conv_method, mixed_radix_conv_method,
    row_column_conv_method, cufft_conv_method;

#endif
