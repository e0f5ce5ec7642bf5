/* The transform through cuFFT, and an estimate of its time. */
#include "fft/block/tuning.h"
#include "fft/common/fft_route.h"
#include "fft/cufft/cufft_length.h"
#include "fft/fft.h"

static double cycles(const fft_problem *p, const device_caps *caps)
{
    if (p->basis != BASIS_FOURIER && p->axes)
        return INFINITY;
    const double bytes = (double)array_bytes(&p->in) + (double)array_bytes(&p->out);
    double all = fft_route_copies(&gpu_engine, p) * overlapped_cycles(0, bytes, caps);
    for (int i = 0; i < p->out.ndim; ++i)
        if (p->axes >> i & 1)
            all += overlapped_cycles(0, bytes, caps);
    return all;
}

static resla_status create(fft_solver *solver, device *gpu)
{
    return fft_route_solve(solver, &gpu_engine, gpu);
}

const fft_method cufft_fft_method = {.name = "cufft", .title = "cuFFT", .cycles = cycles, .create = create, FFT_ROUTE_METHOD};
