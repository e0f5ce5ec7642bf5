/* Redoing the outputs of a convolution through FFTW that fft/common/conv_strays.h does not trust. */
#ifndef RESLA_HOST_FALLBACK_FFT_MEND_H
#define RESLA_HOST_FALLBACK_FFT_MEND_H

#include "fft/common/conv_method.h"
#include "host_fallback/fft/survey.h"

typedef struct mended_filter {
    surveyed taps;
    double peak;
    bool spoils_ends;
} mended_filter;

/* A convolution of one dense signal, made when it is first needed. It starts as zeros but for `whole`. */
typedef struct mender {
    const conv_solver *whole; /* the one whose outputs are mended */
    conv_solver solver;
    void *in, *filter, *out, *prepared, *workspace;
} mender;

/* `out` is the signal's first output. */
resla_status mend_signal(mender *m, device *gpu, const surveyed *in, const mended_filter *g, void *out);
void mender_destroy(mender *m, device *gpu);

#endif
