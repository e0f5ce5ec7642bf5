/* The table of methods of convolution. The one with the fewest cycles is chosen. */
#include "fft/conv_method.h"
#include "fft/fft.h"

const conv_method *const gpu_conv_methods[] = {&direct_conv_method,      &fused_conv_method,
                                               &mixed_radix_conv_method, &row_column_conv_method,
                                               &cufft_conv_method,       NULL};
