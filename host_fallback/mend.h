/* Redoing the outputs of a convolution through FFTW that runtime/conv_strays.h does not trust. */
#ifndef RESLA_HOST_FALLBACK_MEND_H
#define RESLA_HOST_FALLBACK_MEND_H

#include "host_fallback/survey.h"
#include "runtime/conv_method.h"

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

/* `out` is the signal's output (0, 0). */
resla_status mend_signal(mender *m, device *gpu, const surveyed *in, const mended_filter *g, void *out);
void mender_destroy(mender *m, device *gpu);

#endif
