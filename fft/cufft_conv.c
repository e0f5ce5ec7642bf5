/* Convolution through cuFFT, which does any problem in three or more passes over memory. */
#include "fft/conv_method.h"
#include "fft/cufft_length.h"
#include "fft/fft.h"
#include "fft/tuning.h"
#include "runtime/spectral.h"

static double cycles(const conv_problem *p, const device_facts *facts)
{
    const spectral_shape shape = spectral_shape_of(p, &gpu_engine);
    const double element = (double)resla_dtype_size(p->dtype);
    const bool real = !dtype_is_complex(p->dtype);
    int passes = real; /* of one transform; real data takes another to be unpacked */
    for (int i = 0; i < 2; ++i)
        passes += (shape.lengths[i] > 1) + cufft_axis_is_long(shape.lengths[i], p->dtype);
    double moved = shape.points * (2 * (2 * passes + 1) + (double)p->filters / (double)p->signals);
    int launches = 2 * passes + 1 + real;
    if (shape.pads) {
        moved += (double)(p->signals * p->y.length * p->x.length) + shape.points;
        launches +=
            1 + (1 + p->wraps) * ((shape.lengths[0] > p->x.length) + (shape.lengths[1] > p->y.length));
    }
    if (shape.crops) {
        moved += 2 * (double)(p->signals * p->y.outputs * p->x.outputs);
        launches += 1;
    }
    return moved * element / CONV_BYTES_A_CYCLE +
           (double)launches * CONV_LAUNCH_CYCLES * facts->multiprocessors;
}

static resla_status create(conv_solver *solver, device *gpu)
{
    return spectral_create(solver, &gpu_engine, gpu);
}

const conv_method cufft_conv_method = {.name = "cufft",
                                       .reason = "no method of one pass is faster for these shapes",
                                       .cycles = cycles,
                                       .create = create,
                                       .set_filter = spectral_set_filter,
                                       .run = spectral_run,
                                       .destroy = spectral_destroy};
