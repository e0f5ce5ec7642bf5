#ifndef RESLA_FFT_BLOCK_FUSED_FFT_H
#define RESLA_FFT_BLOCK_FUSED_FFT_H

#include "fft/common/fft_method.h"

/* The second is for cosines and sines alone, and sends every axis through cuFFT. */
extern const fft_method fused_fft_method, cufft_cosine_method;

#endif
