/* Convolution through an FFT library: pad, transform, multiply, transform back, crop. It does any plain
 * problem. A back end makes a method of it by adding a cost, its engine, and a way to redo the outputs that
 * conv_strays.h does not trust. */
#ifndef RESLA_FFT_COMMON_SPECTRAL_H
#define RESLA_FFT_COMMON_SPECTRAL_H

#include "fft/common/conv_method.h"
#include "fft/common/engine.h"

typedef struct spectral_shape {
    int64_t lengths[3]; /* of the transforms, along x, y and z */
    bool pads, crops;
    double points; /* in all the padded signals */
} spectral_shape;

spectral_shape spectral_shape_of(const conv_problem *problem, const engine *on);

resla_status spectral_create(conv_solver *solver, const engine *on, device *gpu);
resla_status spectral_set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                                 void *workspace);
resla_status spectral_run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                          void *out, void *workspace);
void spectral_destroy(conv_solver *solver, device *gpu);

/* spectral_run in steps, for a back end that may pad the signals itself. They go to a dense array, whose
 * pointer is NULL if they need no padding. Along an axis the entries are followed by zeros. If the input is
 * periodic, those begin with the `offset` entries after its end, and end with the taps - 1 - offset before
 * its start. */
resla_array spectral_padded(const conv_solver *solver, void *workspace);
void spectral_pad(const conv_solver *solver, device *gpu, const void *in, void *padded);
resla_status spectral_run_padded(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                                 void *out, void *workspace);

/* In the transform of one signal. */
double spectral_points(const conv_solver *solver);

#endif
