/* The transform through cuFFT, and an estimate of its time. */
#include "fft/common/cycles.h"
#include "fft/common/fft_route.h"
#include "fft/fft.h"

static int64_t largest_factor(int64_t n)
{
    int64_t largest = 1;
    for (int64_t factor = 2; factor <= CUFFT_LARGEST_RADIX; ++factor)
        for (; n % factor == 0; n /= factor)
            largest = factor;
    return max64(largest, n);
}

static double point_cycles(int64_t length)
{
    const int64_t prime = largest_factor(length);
    return prime <= CUFFT_QUICK_PRIME     ? 0
           : prime <= CUFFT_LARGEST_RADIX ? CUFFT_PRIME_CYCLES + (double)prime / CUFFT_PRIMES_A_CYCLE
                                          : CUFFT_CHIRP_CYCLES * log2((double)length);
}

/* Real data has half the points, unless it must go as complex data. */
static double cycles(const fft_problem *p, const device_caps *caps)
{
    if (p->basis != BASIS_FOURIER && p->axes)
        return INFINITY;
    const resla_array *signal = fft_signal(p);
    const bool halves = fft_is_halved(p) && signal->shape[p->last] % 2 == 0;
    const double points = (double)array_count(signal) / (halves ? 2 : 1),
                 bytes = CUFFT_TRAFFIC_SHARE * 2 * points * (double)complex_size(signal->dtype);
    double all = fft_route_copies(&gpu_engine, p) * overlapped_cycles(0, bytes, caps);
    for (int i = 0; i < signal->ndim; ++i)
        if (p->axes >> i & 1 && signal->shape[i] > 1)
            all += overlapped_cycles(
                points * point_cycles(signal->shape[i]) * precision_cost(signal->dtype, caps), bytes, caps);
    return all;
}

static resla_status create(fft_solver *solver, device *gpu)
{
    return fft_route_solve(solver, &gpu_engine, gpu);
}

const fft_method cufft_fft_method = {
    .name = "cufft", .title = "cuFFT", .cycles = cycles, .create = create, FFT_ROUTE_METHOD};
