/* A build without CUDA. No device opens there, so the API never uses these. */
#include "fft/fft.h"

const engine gpu_engine = {0};
const fft_method *const gpu_fft_methods[] = {NULL};
const conv_method *const gpu_conv_methods[] = {NULL};
const conv_adapter gpu_conv_adapter = {0};
