/* The host's one method of transforming. */
#include "fft/common/fft_route.h"
#include "host_fallback/fft/host_fft.h"

static double cycles(const fft_problem *problem, const device_caps *caps)
{
    (void)problem, (void)caps;
    return 0;
}

static resla_status create(fft_solver *solver, device *gpu)
{
    return fft_route_solve(solver, &host_engine, gpu);
}

static const fft_method fftw_method = {
    .name = "fftw", .title = "FFTW", .cycles = cycles, .create = create, FFT_ROUTE_METHOD};

const fft_method *const host_fft_methods[] = {&fftw_method, NULL};
