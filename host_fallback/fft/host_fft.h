/* Transforms and convolution on the host. */
#ifndef RESLA_HOST_FALLBACK_FFT_HOST_FFT_H
#define RESLA_HOST_FALLBACK_FFT_HOST_FFT_H

#include "fft/common/conv_method.h"
#include "fft/common/fft_method.h"

extern const engine host_engine;
extern const fft_method *const host_fft_methods[];

/* Their cycles are one core's, and need no facts. */
extern const conv_method *const host_conv_methods[];
extern const conv_method host_direct_conv_method, fftw_conv_method;
extern const conv_adapter host_conv_adapter;

#define WITHOUT_FFTW "this build has no FFTW (RESLA_FFTW=OFF), so the host cannot transform"

/* ---- fftw.c, or no_fftw.c: the library's part of the engine ---- */

extern const bool host_has_fftw;

resla_status host_transform_create(library_plan *plan, const transform *job, device *gpu);
resla_status host_transform_run(void *state, device *gpu, void *in, void *out, void *work);
void host_transform_destroy(void *state);

#endif
