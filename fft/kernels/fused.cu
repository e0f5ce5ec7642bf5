/* Convolution by overlap-save (Stockham, 1966) with the whole of it on the chip: a team of threads reads a
 * window, transforms it, multiplies by the filter's spectrum, transforms back and writes. A real filter does
 * not mix real and imaginary parts, so two real windows make one complex.
 *
 * The team also finds its peak. If that is out of range, or some output may have only entries far below it in
 * reach, the whole block then looks for strays in the window and mends its outputs. */
#include "fft/kernels/butterflies.cuh"
#include "fft/kernels/mend.cuh"
#include "fft/tuning.h"

constexpr int MAX_KEEPING_THREADS = 512;

/* A window's cells are small, since so are its filters. */
constexpr int WINDOW_CELL_BITS = 6;

/* Whether some output has no loud tap. For a whole block. */
template <class T>
DEVICE bool spoils_ends(const conv_problem &p, const surveyed<T> &g)
{
    bool spoils = !corners_use_fewest_taps(&p);
#pragma unroll 1
    for (int corner = warp_id(); corner < 4; corner += warp_count()) {
        const int64_t y = corner / 2 * (p.y.outputs - 1), x = corner % 2 * (p.x.outputs - 1);
        spoils |= cell_reach<T>(p, g, p.y.length, p.x.length, {y, x, y + 1, x + 1}).least != LOUD;
    }
    return __syncthreads_or(spoils);
}

/* A block keeps a filter. Those after the filters write the twiddles. */
template <class T>
static __global__ void __launch_bounds__(MAX_KEEPING_THREADS)
    keep_kernel(conv_problem p, windows w, const T *filters, fused_filters prepared, int twiddles)
{
    using R = real_of<T>;
    const int bits = w.y.log + w.x.log, team = (1 << bits) / FUSED_HELD;
    if (blockIdx.x >= p.filters) {
        const int i = int(blockIdx.x - p.filters) * blockDim.x + threadIdx.x;
        if (i == 0)
            *prepared.job = {p, w, prepared.kept};
        if (i >= twiddles)
            return;
        const double angle = stage_bits(bits - i / team / 4 * 4, w.x.log).angle(i / team % 4, i % team);
        static_cast<complex<R> *>(prepared.spectra)[i] = make<complex<R>>(cospi(angle), sinpi(angle));
        return;
    }
    heights found = keep_filter(p, prepared.kept, filters, blockIdx.x, 0);
    surveyed<T> g = kept_filter<T>(p, prepared.kept, blockIdx.x);
    g.loud = p.wraps ? 0 : loud_size(found.peak, found.cliff);
    const bool spoils = g.loud > 0 && spoils_ends(p, g);
    if (threadIdx.x > 0)
        return;
    const peak_range range = peak_range_of(&p, 1 << bits, found.peak);
    filter_limits &limits = prepared.limits[blockIdx.x];
    limits.spoils_ends = spoils;
    part_set(&limits.range, is_single<T>, 0, range.least);
    part_set(&limits.range, is_single<T>, 1, range.most);
    prepared.kept.found[blockIdx.x] = {found.peak, spoils ? found.cliff : 0};
}

/* Mends the outputs of one transform. `peak` is negative if it was out of range. For a whole block. */
template <class T>
static __device__ __noinline__ void mend_windows(const fused_job &job, unsigned number, real_of<T> peak,
                                                 const T *in, T *out, real_of<T> *cells)
{
    constexpr int WINDOWS = is_complex<T> ? 1 : 2;
    const conv_problem &p = job.p;
    const windows &w = job.w;
    const item own(p, number, unsigned(w.transforms));
    surveyed<T> g = kept_filter<T>(p, job.kept, own.filter);
    g.loud = peak < 0 ? 0 : loud_size(job.kept.found[own.filter].peak, job.kept.found[own.filter].cliff);
#pragma unroll 1
    for (unsigned i = WINDOWS * own.piece; i < WINDOWS * (own.piece + 1) && i < w.y.count * w.x.count; ++i) {
        const int64_t top = i / unsigned(w.x.count) * w.y.step, left = i % unsigned(w.x.count) * w.x.step;
        const box outputs = {top, left, min(top + w.y.step, p.y.outputs), min(left + w.x.step, p.x.outputs)};
        surveyed<T> window = surveyed_signal(
            p, in + own.in, cell_grid_of(entries_in_reach(&p, outputs), WINDOW_CELL_BITS), cells);
        if (peak > 0) {
            /* A peak that is not the window's own is as foreign to it as a stray. */
            const heights found = window.template survey<WINDOW_CELL_BITS>(cell_share());
            window.loud = loud_size(peak, found.peak < peak / CLIFF_SHARE ? peak : found.cliff);
        }
        mend(p, window, g, peak < 0, cell_grid_of(outputs, WINDOW_CELL_BITS), cell_share(), out + own.out);
        __syncthreads();
    }
}

/* A thread's points in one window. They share a column, unless the window is a row, and lie STEP apart on the
 * other axis. */
template <int LY, int LX>
struct lane_window {
    static constexpr int TEAM = (1 << (LY + LX)) / FUSED_HELD, STEP = LY ? TEAM >> LX : TEAM;

    static constexpr unsigned ALL = (1U << FUSED_HELD) - 1;

    const conv_axis &moving;
    const window_axis &along;
    int64_t corner, column_corner = 0; /* the window's first output */
    int first, column = 0;             /* the thread's first point in it */
    bool exists;

    DEVICE lane_window(const conv_problem &p, const windows &w, unsigned number, bool wanted)
        : moving(LY ? p.y : p.x), along(LY ? w.y : w.x), first(threadIdx.x % TEAM)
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

    /* A bit for each point that is an entry of an input that is not periodic. */
    DEVICE unsigned present(const conv_problem &p, int64_t x) const
    {
        return exists && (!LY || (x >= 0 && x < p.x.length))
                   ? below(place(), moving.length) & ~below(place(), 0)
                   : 0;
    }

    /* Given a bit for each point that is quiet: whether a run of them, or one at an end, may be all that an
     * output has in reach. For a whole warp. */
    DEVICE bool has_quiet_reach(const conv_problem &p, const windows &w, unsigned quiet) const
    {
        const int64_t x = column_place(w);
        quiet &= !p.wraps ? present(p, x) : exists ? ALL : 0;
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
    DEVICE void read(const conv_problem &p, const windows &w, const E *in, Use use) const
    {
        int64_t at = place(), x = column_place(w);
        if (LY && p.wraps)
            x = wrapped(x, p.x.length);
        const unsigned wanted = present(p, x);
        in += LY ? x * p.x.in_stride : 0;
        if (p.wraps && exists && wanted != ALL) {
            const int64_t step = wrapped(STEP, moving.length);
            at = wrapped(at, moving.length);
#pragma unroll
            for (int r = 0; r < FUSED_HELD; ++r) {
                use(r, in[at * moving.in_stride]);
                at += at + step < moving.length ? step : step - moving.length;
            }
            return;
        }
        in += at * moving.in_stride;
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r, in += STEP * moving.in_stride)
            use(r, wanted >> r & 1 ? *in : E{});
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
constexpr int fused_threads = (1 << BITS) / FUSED_HELD < FUSED_LEAST_THREADS ? FUSED_LEAST_THREADS
                                                                             : (1 << BITS) / FUSED_HELD;

template <class T, int BITS>
constexpr int fused_blocks = (!is_single<T> ? FUSED_DOUBLE_THREADS
                              : BITS < 12   ? FUSED_SMALL_THREADS
                                            : FUSED_LARGE_THREADS) /
                             fused_threads<BITS>;

/* The largest of a team's values. For a whole block, once. */
template <int TEAM, class R>
DEVICE R team_max(R x)
{
    if constexpr (TEAM >= WARP && is_single<R>) {
        x = __uint_as_float(warp_max(__float_as_uint(x)));
    } else {
#pragma unroll
        for (int lanes = 1; lanes < (TEAM < WARP ? TEAM : WARP); lanes *= 2)
            x = larger(x, from_partner(x, lanes));
    }
    if constexpr (TEAM > WARP) {
        __shared__ R of_warp[WARP];
        if (lane_id() == 0)
            of_warp[warp_id()] = x;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < TEAM / WARP; ++i)
            x = larger(x, of_warp[threadIdx.x / TEAM * (TEAM / WARP) + i]);
    }
    return x;
}

/* With no `out`, it makes the spectra of the kept filters instead. */
template <class T, int LY, int LX>
static __global__ void __launch_bounds__(fused_threads<LY + LX>, fused_blocks<T, LY + LX>)
    fused_kernel(conv_problem p, windows w, const T *in, fused_filters filters, T *out)
{
    using R = real_of<T>;
    using C = complex<R>;
    using fft = window_fft<R, LY, LX>;
    extern __shared__ double2 window_memory[];
    constexpr int TEAMS = fused_threads<LY + LX> / fft::TEAM, WINDOWS = is_complex<T> ? 1 : 2;
    whole<C> *const prepared = static_cast<whole<C> *>(filters.spectra);
    fft points = {reinterpret_cast<whole<C> *>(window_memory), prepared};
    const unsigned number = blockIdx.x * TEAMS + threadIdx.x / fft::TEAM;
    const bool exists = number < (out ? unsigned(p.signals) * unsigned(w.transforms) : unsigned(p.filters));
    const item own(p, exists && out ? number : 0, unsigned(w.transforms));
    whole<C> *const spectrum = prepared + 12 * fft::TEAM +
                               (int64_t(out || !exists ? own.filter : number) << fft::BITS) +
                               threadIdx.x % fft::TEAM;
    const bool aligned = (uintptr_t(in) | uintptr_t(out)) % sizeof(T) == 0;
    const auto window = [&](unsigned part) {
        return lane_window<LY, LX>(p, w, WINDOWS * own.piece + part, exists);
    };

    if (!out) {
        const T *const taps = kept_filter<T>(p, filters.kept, number).entries.data;
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r) {
            const int point = threadIdx.x % fft::TEAM + r * fft::TEAM;
            const int y = ((point >> LX) + int(w.y.turn)) % (1 << LY),
                      x = (point + int(w.x.turn)) % (1 << LX);
            points.x[r] = exists && y < int(p.y.taps) && x < int(p.x.taps)
                              ? convert<C>(taps[y * int(p.x.taps) + x]) * (R(1) / (1 << fft::BITS))
                              : make<C>(0);
        }
    } else if constexpr (!is_complex<T>) {
        window(0).read(p, w, in + own.in, [&](int r, T x) { points.x[r].re = x; });
        window(1).read(p, w, in + own.in, [&](int r, T x) { points.x[r].im = x; });
    } else if (aligned) {
        window(0).read(p, w, reinterpret_cast<const whole<T> *>(in + own.in),
                       [&](int r, whole<T> x) { points.x[r] = x.value; });
    } else {
        window(0).read(p, w, in + own.in, [&](int r, T x) { points.x[r] = x; });
    }

    R peak = 0;
    bool suspect = false;
    if (out) {
        const auto size = [&](int part, int r) {
            return is_complex<T> ? size_of(points.x[r]) : fabs(part ? points.x[r].im : points.x[r].re);
        };
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r)
            peak = larger(peak, size_of(points.x[r]));
        peak = team_max<fft::TEAM>(peak);
        const filter_limits &limits = filters.limits[own.filter];
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part) {
            unsigned quiet = 0;
#pragma unroll
            for (int r = 0; r < FUSED_HELD; ++r)
                quiet |= size(part, r) < peak * (R(1) / CLIFF_RATIO) ? 1 << r : 0;
            if (__any_sync(ALL_LANES, quiet))
                suspect |= window(part).has_quiet_reach(p, w, quiet);
            if (limits.spoils_ends)
                suspect |= window(part).exists &&
                           window(part).present(p, window(part).column_place(w)) != window(part).ALL;
        }
        const R *const range = reinterpret_cast<const R *>(&limits.range);
        if (!(peak <= range[1] && (peak >= range[0] || peak == 0)))
            peak = -1;
    }
    points.forward();
    if (!out) {
#pragma unroll
        for (int r = 0; r < FUSED_HELD; ++r)
            if (exists)
                spectrum[r * fft::TEAM] = {points.x[r]};
        return;
    }
#pragma unroll
    for (int r = 0; r < FUSED_HELD; ++r)
        points.x[r] = points.x[r] * whole<C>(spectrum[r * fft::TEAM]).value;
    points.inverse();
    /* The peak may have missed a NaN, but that has spread to every point. */
    if (finite_test(points.x[0]) != 0)
        peak = -1;
    if constexpr (!is_complex<T>) {
        window(0).write(p, w, out + own.out, [&](int r) { return rounded(p, points.x[r].re); });
        window(1).write(p, w, out + own.out, [&](int r) { return rounded(p, points.x[r].im); });
    } else if (aligned) {
        window(0).write(p, w, reinterpret_cast<whole<T> *>(out + own.out),
                        [&](int r) { return whole<T>{points.x[r]}; });
    } else {
        window(0).write(p, w, out + own.out, [&](int r) { return points.x[r]; });
    }

    suspect = exists && (peak < 0 || (suspect && !p.integers));
    if (!__syncthreads_or(suspect))
        return;
    __shared__ R peaks[TEAMS];
    if (threadIdx.x % fft::TEAM == 0)
        peaks[threadIdx.x / fft::TEAM] = peak;
#pragma unroll 1
    for (unsigned team = 0; team < TEAMS; ++team)
        if (__syncthreads_or(suspect && threadIdx.x / fft::TEAM == team))
            mend_windows(*filters.job, blockIdx.x * TEAMS + team, peaks[team], in, out,
                         reinterpret_cast<R *>(window_memory));
}

template <class T, int LY, int LX>
static void launch_sized(void *stream, const conv_problem &p, const windows &w, const void *in,
                         const fused_filters *prepared, void *out)
{
    using C = whole<complex<real_of<T>>>;
    constexpr int THREADS = fused_threads<LY + LX>, TEAMS = THREADS * FUSED_HELD >> (LY + LX);
    if constexpr (is_single<T> || LY + LX < FUSED_MOST_LOG)
        launch_on(stream, fused_kernel<T, LY, LX>,
                  ceil_div(out ? p.signals * w.transforms : p.filters, TEAMS), THREADS,
                  fused_shared(&w) * sizeof(C), p, w, static_cast<const T *>(in), *prepared,
                  static_cast<T *>(out));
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
    const int threads =
        int(min64(doubled_to(2 * WARP, int64_t(prepared->kept.grid.count) * WARP), MAX_KEEPING_THREADS));
    for_type(p->dtype, [&](auto t) {
        using T = TYPE_OF(t);
        launch_on(stream, keep_kernel<T>, p->filters + ceil_div(fused_twiddles(w), threads), threads, 0, *p,
                  *w, static_cast<const T *>(filter), *prepared, int(fused_twiddles(w)));
    });
    launch_fused_conv(stream, p, w, nullptr, prepared, nullptr);
}
