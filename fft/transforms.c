/* The table of methods of transforming. The one with the fewest cycles is chosen. */
#include "fft/block/fused_fft.h"
#include "fft/fft.h"

const fft_method *const gpu_fft_methods[] = {&cufft_fft_method, &cufft_cosine_method, &fused_fft_method,
                                             NULL};
