/* The transforms as an op. */
#ifndef RESLA_API_SIGNAL_FFT_OP_H
#define RESLA_API_SIGNAL_FFT_OP_H

#include "api/signal/signal.h"

#include <resla/fft.h>

/* It has no padding, so that it compares as bytes. */
typedef struct fft_job {
    signal_job signal;
    transform_basis basis;
    int type, orthogonal; /* of cosines and sines */
} fft_job;

extern const op fft_op;

/* For a call that has its executor. */
resla_status fft_check_method(const problem *call, message *error);

#endif
