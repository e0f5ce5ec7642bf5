/* Copying filters for the methods that work in windows, and finding their filter_limits. A block owns a
 * filter. */
#include "fft/conv/butterflies.cuh"
#include "fft/conv/gentle.cuh"
#include "fft/conv/magnitude.cuh"
#include "fft/conv/mend_window.cuh"

constexpr int MAX_KEEPING_THREADS = 512; /* keep_kernel has threads <= MAX_KEEPING_THREADS */

/* The loud tap that is nearest the middle, which the most outputs use. For a whole block. */
template <class T>
DEVICE int2 middle_loud_tap(const conv_problem &p, plane<T> g, double loud)
{
    constexpr int TAP_BITS = 16;
    __shared__ unsigned best;
    const int rows = int(p.y.taps), columns = int(p.x.taps);
    if (threadIdx.x == 0)
        best = ~0U;
    __syncthreads();
    unsigned own = ~0U;
    for (int i = threadIdx.x; i < rows * columns; i += blockDim.x)
        if (size_of(g.data[i]) >= real_of<T>(loud))
            own = min(own, unsigned(abs(i / columns - (rows - 1) / 2) + abs(i % columns - (columns - 1) / 2))
                                   << TAP_BITS |
                               i);
    atomicMin(&best, own);
    __syncthreads();
    const int number = best % (1 << TAP_BITS);
    return {number % columns, number / columns};
}

/* The blocks after the filters write the twiddles of butterflies.cuh. */
template <class T>
static __global__ void __launch_bounds__(MAX_KEEPING_THREADS, is_single<T> ? 2 : 1)
    keep_kernel(conv_problem p, windows w, const T *filters, fused_filters prepared, int twiddles)
{
    using R = real_of<T>;
    const int bits = w.y.log + w.x.log, fft_threads = (1 << bits) / FUSED_HELD;
    if (blockIdx.x >= p.filters) {
        const int i = int(blockIdx.x - p.filters) * blockDim.x + threadIdx.x;
        if (i >= twiddles)
            return;
        const double angle =
            stage_bits(bits - i / fft_threads / 4 * 4, w.x.log).angle(i / fft_threads % 4, i % fft_threads);
        static_cast<complex<R> *>(prepared.spectra)[i] = make<complex<R>>(cospi(angle), sinpi(angle));
        return;
    }
    const heights found =
        survey_part(prepared.survey, blockIdx.x, 0, given_filter(p, filters, blockIdx.x), p.flips);
    const double loud = p.border != CONV_BORDER_ZERO || p.integers || isinf(found.peak)
                            ? 0
                            : loud_size(found.peak, found.cliff);
    const int2 tap = loud > 0 ? middle_loud_tap(p, copy_of<T>(prepared.survey, blockIdx.x), loud) : int2{};
    const bool gentle = is_gentle(p, copy_of<T>(prepared.survey, blockIdx.x));
    if (threadIdx.x > 0)
        return;
    if (blockIdx.x == 0)
        *prepared.job = {p, w, prepared};
    const peak_range range = peak_range_of(&p, w.y.size * w.x.size, found.peak);
    const auto is_always_used = [](const conv_axis &axis, int at) {
        return nearest_tap(axis, 0, at) == at && nearest_tap(axis, axis.outputs - 1, at) == at;
    };
    prepared.limits[blockIdx.x] = {word_of(magnitude(R(range.least))),
                                   range.most < 0 ? 0 : word_of(magnitude(R(range.most))),
                                   tap.y,
                                   tap.x,
                                   loud > 0 && !(is_always_used(p.y, tap.y) && is_always_used(p.x, tap.x)),
                                   gentle,
                                   loud};
}

void launch_keep(void *stream, const conv_problem *p, const windows *w, const void *filter,
                 const fused_filters *prepared, int twiddles)
{
    const int threads =
        int(min64(doubled_to(WARP, int64_t(prepared->survey.grid.count) * WARP), MAX_KEEPING_THREADS));
    for_type(p->dtype, [&](auto t) {
        using T = TYPE_OF(t);
        launch_on({stream}, keep_kernel<T>, {p->filters + ceil_div(twiddles, threads), threads}, *p, *w,
                  static_cast<const T *>(filter), *prepared, twiddles);
    });
}
