/* The host's table of methods of convolution, and the one through FFTW. */
#include "host_fallback/host_fft.h"
#include "runtime/spectral.h"

#include <math.h>

static double cycles(const conv_problem *problem, const device_facts *facts)
{
    (void)facts;
    const spectral_shape shape = spectral_shape_of(problem, &host_engine);
    const double levels = log2((double)shape.lengths[0] * (double)shape.lengths[1]);
    const double parts = dtype_is_complex(problem->dtype) ? 2 : 1;
    return host_has_fftw ? 3000 + shape.points * parts * (4 + levels) : INFINITY;
}

static resla_status create(conv_solver *solver, device *gpu)
{
    return spectral_create(solver, &host_engine, gpu);
}

const conv_method fftw_conv_method = {.name = "fftw",
                                      .reason = "transforms take fewer operations than the sums",
                                      .cycles = cycles,
                                      .create = create,
                                      .set_filter = spectral_set_filter,
                                      .run = spectral_run,
                                      .destroy = spectral_destroy,
                                      .limits = WITHOUT_FFTW};

const conv_method *const host_conv_methods[] = {&sums_conv_method, &fftw_conv_method, NULL};
