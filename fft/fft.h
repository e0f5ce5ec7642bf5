/* Transforms and convolution on the GPU. */
#ifndef RESLA_FFT_FFT_H
#define RESLA_FFT_FFT_H

#include "fft/common/conv_method.h"
#include "fft/common/fft_method.h"

extern const engine gpu_engine;
extern const fft_method cufft_fft_method, *const gpu_fft_methods[];
extern const conv_method *const gpu_conv_methods[];
extern const conv_adapter gpu_conv_adapter;

#endif
