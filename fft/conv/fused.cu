/* Convolution by overlap-save (Stockham, 1966) with the whole of it on the chip. With FFTW it would be two
 * plans and a loop between them. A group of threads owns a window: it reads it into registers, transforms it,
 * multiplies by the filter's spectrum, transforms back and writes. Shared memory serves the exchanges between
 * the FFT's stages (butterflies.cuh). A real filter does not mix real and imaginary parts, so two real
 * windows make one complex.
 *
 * The group also finds its peak. If that is out of range, or some output may have only entries far below it
 * in reach, the whole block then looks for strays in the window and mends its outputs. That part is our
 * own.
 *
 * Kernels for PIXELS also take what is not plain: they read the border through its map, convert integers as
 * they read and write, and write a passed channel as they read it. */
#include "fft/common/tuning.h"
#include "fft/conv/border_map.cuh"
#include "fft/conv/butterflies.cuh"
#include "fft/conv/magnitude.cuh"
#include "fft/conv/mend_window.cuh"

/* A thread's points in one window. They share a column, unless the window is a row, and lie STEP apart on the
 * other axis. */
template <int LY, int LX>
struct thread_window {
    static constexpr int FFT_THREADS = (1 << (LY + LX)) / FUSED_HELD,
                         STEP = LY ? FFT_THREADS >> LX : FFT_THREADS;

    static constexpr unsigned ALL = (1U << FUSED_HELD) - 1;

    const conv_axis &moving;
    const window_axis &along;
    int64_t corner, column_corner = 0; /* the window's first output */
    int first, column = 0;             /* the thread's first point in it */
    bool exists;

    DEVICE thread_window(const conv_problem &p, const windows &w, unsigned number, bool wanted)
        : moving(LY ? p.y : p.x), along(LY ? w.y : w.x), first(threadIdx.x % FFT_THREADS)
    {
        if (LY) {
            const unsigned row = number / unsigned(w.x.count);
            column_corner = int64_t(number - row * unsigned(w.x.count)) * int(w.x.step);
            number = row;
            column = first % (1 << LX);
            first >>= LX;
        }
        corner = int64_t(number) * int(along.step);
        exists = wanted && number < unsigned(along.count);
    }

    /* A bit for each point whose place, counted from `begin`, is below `end`. */
    DEVICE static unsigned below(int64_t begin, int64_t end)
    {
        const int64_t count = end - begin;
        return count >= FUSED_HELD * STEP ? ALL
               : count <= 0               ? 0
                                          : (1U << (unsigned(count) + STEP - 1) / STEP) - 1;
    }

    /* For a place that is less than a period before the first, or a window after the last. */
    DEVICE static int64_t wrapped(int64_t at, int64_t period)
    {
        at = conv_wrapped(at, period);
        return at < period ? at : unsigned(at) % unsigned(period);
    }

    /* The place in the input of the thread's first point: along the moving axis, and across it. */
    DEVICE int64_t place() const { return corner + along.start + first; }
    DEVICE int64_t column_place(const windows &w) const { return column_corner + w.x.start + column; }

    /* Given a bit for each point that is quiet: whether a run of them, or one at an end, may be all that an
     * output has in reach. For a whole warp. */
    DEVICE bool has_quiet_reach(const conv_problem &p, const windows &w, unsigned quiet) const
    {
        const int64_t x = column_place(w);
        const unsigned ends = along.ends ? (below(place(), 1) | ~below(place(), moving.length - 1)) : 0;
        unsigned runs = quiet;
        for (int lanes = 1; lanes < w.x.run; lanes *= 2)
            runs &= from_partner(runs, lanes);
        if (!LY)
            return runs | (quiet & ends);
        if (w.x.ends && (x == 0 || x == p.x.length - 1))
            runs = quiet;
        const unsigned at_ends = runs & ends;
        for (int rows = STEP; rows < w.y.run; rows += STEP)
            runs &= runs >> 1;
        return runs | at_ends;
    }

    template <class E, class Use>
    DEVICE unsigned read_run(const E *in, unsigned wanted, Use use) const
    {
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r, in += STEP * moving.in_stride)
            use(r, wanted >> r & 1 ? *in : E{});
        return wanted;
    }

    /* Returns a bit for each point that is an entry of the input. */
    template <class E, class Use>
    DEVICE unsigned read(const conv_problem &p, const windows &w, const E *in, Use use) const
    {
        int64_t at = place(), x = column_place(w);
        if (LY && p.wraps)
            x = wrapped(x, p.x.length);
        const bool inside = exists && (!LY || (x >= 0 && x < p.x.length));
        const unsigned wanted = inside ? below(at, moving.length) & ~below(at, 0) : 0;
        in += LY ? x * p.x.in_stride : 0;
        if (p.wraps && inside && wanted != ALL) {
            const int64_t step = wrapped(STEP, moving.length);
            at = wrapped(at, moving.length);
#pragma unroll
            for (int r = 0; r < FUSED_HELD; ++r) {
                use(r, in[at * moving.in_stride]);
                at += at + step < moving.length ? step : step - moving.length;
            }
            return ALL;
        }
        return read_run(in + at * moving.in_stride, wanted, use);
    }

    /* The same with any near border, or with `unshifted` for the entries at the places of the outputs. */
    template <class E, class Use>
    DEVICE unsigned read_pixels(const conv_problem &p, const windows &w, const E *in, bool unshifted,
                                Use use) const
    {
        const bool extends = p.border != CONV_BORDER_ZERO;
        const int64_t at = place() - (unshifted ? along.start : 0);
        int64_t x = column_place(w) - (unshifted ? w.x.start : 0);
        bool inside = exists;
        if (LY && uint64_t(x) >= uint64_t(p.x.length))
            inside &= extends, x = border_map(p.border, p.x.length)(int(x));
        const unsigned wanted = inside ? below(at, moving.length) & ~below(at, 0) : 0;
        in += LY ? x * p.x.in_stride : 0;
        if (extends && inside && wanted != ALL) {
            const border_map source(p.border, moving.length);
#pragma unroll
            for (int r = 0; r < FUSED_HELD; ++r)
                use(r, in[source(int(at) + r * STEP) * moving.in_stride]);
            return ALL;
        }
        return read_run(in + at * moving.in_stride, wanted, use);
    }

    template <class E, class Get>
    DEVICE void write(const conv_problem &p, const windows &w, E *out, Get get) const
    {
        const bool inside = exists && (!LY || (column < w.x.step && column_corner + column < p.x.outputs));
        const unsigned wanted = inside ? below(first, min(along.step, moving.outputs - corner)) : 0;
        out += (corner + first) * moving.out_stride + (LY ? (column_corner + column) * p.x.out_stride : 0);
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r, out += STEP * moving.out_stride)
            if (wanted >> r & 1)
                *out = get(r);
    }
};

template <int BITS>
constexpr int fused_threads = (1 << BITS) / FUSED_HELD < FUSED_MIN_THREADS ? FUSED_MIN_THREADS
                                                                           : (1 << BITS) / FUSED_HELD;

template <class T, int BITS>
constexpr int fused_blocks = (!is_single<T> ? FUSED_DOUBLE_THREADS
                              : BITS < 12   ? FUSED_SMALL_THREADS
                                            : FUSED_LARGE_THREADS) /
                             fused_threads<BITS>;

/* The thread groups' peaks, as words in shared memory. Each warp posts its share, and a barrier comes before
 * any is read. */
template <int FFT_THREADS, int THREADS>
struct fft_peaks {
    static constexpr int GROUP = FFT_THREADS < WARP ? FFT_THREADS : WARP, GROUPS = FFT_THREADS / GROUP;
    unsigned of_group[THREADS / GROUP];

    DEVICE void post(unsigned own)
    {
        if constexpr (GROUP == WARP) {
            own = warp_max(own);
        } else {
#pragma unroll
            for (int lanes = 1; lanes < GROUP; lanes *= 2)
                own = max(own, from_partner(own, lanes));
        }
        if (threadIdx.x % GROUP == 0)
            of_group[threadIdx.x / GROUP] = own;
    }

    /* For a whole warp. */
    DEVICE unsigned of(unsigned own_fft) const
    {
        const unsigned share = of_group[own_fft * GROUPS + threadIdx.x % GROUPS];
        return GROUPS > 1 ? warp_max(share) : share;
    }
};

/* Of the real or the imaginary parts, or of whole points if T is complex. */
template <class T>
DEVICE auto magnitude_in(int part, complex<real_of<T>> x)
{
    return is_complex<T> ? max(magnitude(x.re), magnitude(x.im)) : magnitude(part ? x.im : x.re);
}

/* A bit for each point that is low enough for the foot of a cliff as tall as the peak. */
template <class T, class C>
DEVICE unsigned quiet_points(const C (&x)[FUSED_HELD], int part, unsigned peak)
{
    const auto level = magnitude(from_word<real_of<T>>(peak) * (real_of<T>(1) / CLIFF_RATIO));
    unsigned quiet = 0;
#pragma unroll
    for (int r = FUSED_HELD - 1; r >= 0; --r)
        quiet = __funnelshift_l(word_of(magnitude_in<T>(part, x[r]) - level), quiet, 1);
    return quiet;
}

/* The item of a group of threads. Interleaved channels that are passed go after all the rest: their blocks
 * only wait for memory, so they should take the room that the last transforms leave. */
DEVICE unsigned passed_last(const conv_problem &p, const windows &w, unsigned group)
{
    const conv_batch_axis &axis = p.batch[0];
    if (!p.passes || !axis.passed || axis.length >= WARP || axis.out_stride > p.x.out_stride)
        return group;
    const unsigned channels = unsigned(axis.length),
                   filtered = ~unsigned(axis.passed) & ((1U << channels) - 1);
    unsigned passed = 0;
    for (unsigned bits = unsigned(axis.passed); bits; bits &= bits - 1)
        ++passed;
    const unsigned early = unsigned(p.signals) / channels * unsigned(w.transforms) * (channels - passed);
    unsigned bits = group < early ? filtered : unsigned(axis.passed);
    const unsigned count = group < early ? channels - passed : passed;
    group -= group < early ? 0 : early;
    const unsigned rest = group / count;
    for (unsigned skipped = group - rest * count; skipped; --skipped)
        bits &= bits - 1;
    return rest * channels + __ffs(bits) - 1;
}

/* With no `out`, it makes the spectra of the kept filters instead. */
template <class T, int LY, int LX, bool PIXELS = false>
static __global__ void __launch_bounds__(fused_threads<LY + LX>, fused_blocks<T, LY + LX>)
    fused_kernel(conv_problem p, windows w, const T *in, fused_filters filters, T *out)
{
    using R = real_of<T>;
    using C = complex<R>;
    using fft = window_fft<R, LY, LX>;
    constexpr int FFTS_PER_BLOCK = fused_threads<LY + LX> / fft::FFT_THREADS, WINDOWS = is_complex<T> ? 1 : 2;
    whole<C> *const prepared = static_cast<whole<C> *>(filters.spectra);
    fft points = {dynamic_shared<whole<C>>(), prepared};
    const auto number_of = [&](unsigned own_fft) {
        const unsigned group = blockIdx.x * FFTS_PER_BLOCK + own_fft;
        return PIXELS ? passed_last(p, w, group) : group;
    };
    const unsigned number = number_of(threadIdx.x / fft::FFT_THREADS);
    const bool convolves = PIXELS || out;
    bool exists = number < (convolves ? unsigned(p.signals) * unsigned(w.transforms) : unsigned(p.filters));
    const item own(p, exists && convolves ? number : 0, unsigned(w.transforms));
    whole<C> *const spectrum = prepared + 12 * fft::FFT_THREADS +
                               (int64_t(convolves || !exists ? own.filter : number) << fft::BITS) +
                               threadIdx.x % fft::FFT_THREADS;
    const bool aligned = (uintptr_t(in) | uintptr_t(out)) % sizeof(T) == 0;
    const auto window = [&](unsigned part) {
        return thread_window<LY, LX>(p, w, WINDOWS * own.piece + part, exists);
    };

    [[maybe_unused]] const auto write_real = [&](auto *all) {
        using E = element_of<decltype(all)>;
        window(0).write(p, w, all + own.out, [&](int r) { return stored_as<E>(points.x[r].re); });
        window(1).write(p, w, all + own.out, [&](int r) { return stored_as<E>(points.x[r].im); });
    };
    bool trusted = PIXELS && filters.limits[own.filter].is_gentle;
    if (PIXELS && FFTS_PER_BLOCK > 1)
        trusted = !__syncthreads_or(!trusted);

    unsigned present[WINDOWS] = {};
    if (!convolves) {
        const T *const taps = copy_of<T>(filters.survey, number).data;
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r) {
            const int point = threadIdx.x % fft::FFT_THREADS + r * fft::FFT_THREADS;
            const int y = ((point >> LX) + int(w.y.turn)) % (1 << LY),
                      x = (point + int(w.x.turn)) % (1 << LX);
            points.x[r] = exists && y < int(p.y.taps) && x < int(p.x.taps)
                              ? convert<C>(taps[y * int(p.x.taps) + x]) * (R(1) / (1 << fft::BITS))
                              : make<C>(0);
        }
    } else if constexpr (PIXELS) {
        as_stored<true>(in, p.in_type, [&](auto *all) {
            present[0] = window(0).read_pixels(p, w, all + own.in, own.is_passed,
                                               [&](int r, T x) { points.x[r].re = x; });
            present[1] = window(1).read_pixels(p, w, all + own.in, own.is_passed,
                                               [&](int r, T x) { points.x[r].im = x; });
        });
        if (own.is_passed) {
            as_stored<true>(out, p.out_type, write_real);
            if (FFTS_PER_BLOCK == 1)
                return;
            exists = false;
        }
    } else if constexpr (!is_complex<T>) {
        present[0] = window(0).read(p, w, in + own.in, [&](int r, T x) { points.x[r].re = x; });
        present[1] = window(1).read(p, w, in + own.in, [&](int r, T x) { points.x[r].im = x; });
    } else if (aligned) {
        present[0] = window(0).read(p, w, reinterpret_cast<const whole<T> *>(in + own.in),
                                    [&](int r, whole<T> x) { points.x[r] = x.value; });
    } else {
        present[0] = window(0).read(p, w, in + own.in, [&](int r, T x) { points.x[r] = x; });
    }

    __shared__ fft_peaks<fft::FFT_THREADS, fused_threads<LY + LX>> peaks;
    const unsigned own_fft = threadIdx.x / fft::FFT_THREADS;
    if (!trusted) {
        auto largest = magnitude(R(0));
#pragma unroll
        for (int at = 0; at < WINDOWS * FUSED_HELD; ++at)
            largest = max(largest, magnitude_in<T>(at % WINDOWS, points.x[at / WINDOWS]));
        peaks.post(word_of(largest));
    }
    bool suspect = false;
    if (convolves && w.tests_runs && !trusted) {
        fft::synchronise();
        const unsigned peak = peaks.of(own_fft);
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part)
            if (const unsigned quiet = quiet_points<T>(points.x, part, peak) & present[part];
                __any_sync(ALL_LANES, quiet))
                suspect |= window(part).has_quiet_reach(p, w, quiet);
    }
    const bool at_an_end = (present[0] & present[WINDOWS - 1]) != thread_window<LY, LX>::ALL;
    points.forward();
    if (!convolves) {
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r)
            if (exists)
                spectrum[r * fft::FFT_THREADS] = {points.x[r]};
        return;
    }
#pragma unroll
    for (int r = 0; r < FUSED_HELD; ++r)
        points.x[r] = points.x[r] * whole<C>(spectrum[r * fft::FFT_THREADS]).value;
    points.inverse();
    const filter_limits limits = filters.limits[own.filter];
    /* The peak may have missed a NaN, but that has spread to every point. */
    const bool finite = word_of(magnitude(points.x[0].re)) < word_of(magnitude(R(INFINITY)));
    if constexpr (std::is_same_v<T, double>) {
        if (p.integers) {
#pragma unroll
            for (int r = 0; r < FUSED_HELD; ++r)
                points.x[r] = {conv_rounded(points.x[r].re), conv_rounded(points.x[r].im)};
        }
    }
    if constexpr (!is_complex<T>) {
        as_stored<PIXELS>(out, p.out_type, write_real);
    } else if (aligned) {
        window(0).write(p, w, reinterpret_cast<whole<T> *>(out + own.out),
                        [&](int r) { return whole<T>{points.x[r]}; });
    } else {
        window(0).write(p, w, out + own.out, [&](int r) { return points.x[r]; });
    }
    if (trusted)
        return;

    const unsigned peak = peaks.of(own_fft);
    const bool spoilt = !finite || peak >= limits.beyond || (peak < limits.least && peak > 0);
    suspect = exists && (suspect || spoilt || (at_an_end && limits.spoils_ends));
    if (!__syncthreads_or(suspect))
        return;
#pragma unroll 1
    for (unsigned next = 0; next < FFTS_PER_BLOCK; ++next)
        if (__syncthreads_or(suspect && own_fft == next))
            mend_transform<T, PIXELS>(
                *filters.job, number_of(next),
                __syncthreads_or(spoilt && own_fft == next) ? -1 : from_word<R>(peaks.of(next)), in, out,
                dynamic_shared<double2>());
}

template <class T, int LY, int LX>
static void launch_sized(void *stream, const conv_problem &p, const windows &w, const void *in,
                         const fused_filters *prepared, void *out)
{
    using C = whole<complex<real_of<T>>>;
    constexpr int THREADS = fused_threads<LY + LX>, FFTS_PER_BLOCK = THREADS * FUSED_HELD >> (LY + LX);
    [[maybe_unused]] constexpr bool HAS_PIXELS = std::is_same_v<T, float> && FUSED_TAKES_PIXELS(LY, LX);
    if constexpr (is_single<T> || LY + LX < FUSED_LARGE_LOG)
        launch_on({stream},
                  out && !conv_is_plain(&p) ? fused_kernel<T, LY, LX, HAS_PIXELS> : fused_kernel<T, LY, LX>,
                  {ceil_div(out ? p.signals * w.transforms : p.filters, FFTS_PER_BLOCK), THREADS,
                   fused_shared(&w) * sizeof(C)},
                  p, w, static_cast<const T *>(in), *prepared, static_cast<T *>(out));
}

void launch_fused_conv(void *stream, const conv_problem *p, const windows *w, const void *in,
                       const fused_filters *prepared, void *out)
{
    for_type(p->dtype, [&](auto t) {
#define LAUNCH_IF_CHOSEN(LY, LX)                                                                             \
    if (w->y.log == LY && w->x.log == LX)                                                                    \
        launch_sized<TYPE_OF(t), LY, LX>(stream, *p, *w, in, prepared, out);
        FUSED_WINDOWS(LAUNCH_IF_CHOSEN)
    });
}

void launch_fused_filter(void *stream, const conv_problem *p, const windows *w, const void *filter,
                         const fused_filters *prepared)
{
    launch_keep(stream, p, w, filter, prepared, int(fused_twiddles(w)));
    launch_fused_conv(stream, p, w, nullptr, prepared, nullptr);
}
