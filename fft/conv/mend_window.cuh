/* Redoing the outputs of a fused window that fft/common/conv_strays.h does not trust. A block marks the
 * entries in the outputs' reach, a bit each in shared memory, and widens the marks by the filter's sides to
 * learn what each output has in reach. */
#pragma once

#include "fft/conv/fused.h"
#include "fft/conv/survey.cuh"

/* Of 32 entries in a row. The zeros around the input count as entries. */
struct marks {
    unsigned nonzero, loud, faint;
};

/* A cliff is taken to be a loud entry beside two faint ones: size < peak / FAINT_SHARE. */
constexpr int FAINT_SHARE = 8 * CLIFF_RATIO;

/* Rows of marks, end to end. Its functions are for a whole block. */
struct bitmap {
    marks *words, *spare;
    int pitch, count;

    /* The marks that start so many bits on from word i. */
    DEVICE marks shifted(int i, int bits) const
    {
        i += bits >> 5;
        const marks low = i >= 0 && i < count ? words[i] : marks{},
                    high = i >= -1 && i + 1 < count ? words[i + 1] : marks{};
        return {__funnelshift_r(low.nonzero, high.nonzero, bits), __funnelshift_r(low.loud, high.loud, bits),
                __funnelshift_r(low.faint, high.faint, bits)};
    }

    template <class T, bool PIXELS>
    DEVICE void mark(const signal_ends<T, PIXELS> &ends, box reach, real_of<T> peak) const
    {
        const conv_problem &p = ends.p;
        constexpr int BURST = 4;
        for (int first = warp_id() * BURST; first < count; first += warp_count() * BURST) {
            real_of<T> sizes[BURST];
#pragma unroll
            for (int k = 0; k < BURST; ++k) {
                const int row = count > pitch ? (first + k) / pitch : 0;
                int64_t y = reach.top + row, x = reach.left + (first + k - row * pitch) * WARP + lane_id();
                const bool wanted = y < reach.bottom && x < reach.right;
                y = conv_source(p.border, y, p.y.length), x = conv_source(p.border, x, p.x.length);
                sizes[k] = wanted && y >= 0 && x >= 0 ? size_of(ends.read(0, y, x)) : wanted ? 0 : NAN;
            }
#pragma unroll
            for (int k = 0; k < BURST; ++k) {
                const marks own = {__ballot_sync(ALL_LANES, sizes[k] > 0),
                                   __ballot_sync(ALL_LANES, sizes[k] >= peak / LOUD_SHARE),
                                   __ballot_sync(ALL_LANES, sizes[k] < peak / FAINT_SHARE)};
                if (first + k < count && lane_id() == 0)
                    words[first + k] = own;
            }
        }
        __syncthreads();
    }

    /* A peak that is the other window's is as foreign to this one as a stray. */
    DEVICE bool is_steep() const
    {
        unsigned loud = 0, cliffs = 0;
        for (int i = threadIdx.x; i < count; i += blockDim.x) {
            loud |= words[i].loud;
#pragma unroll 1
            for (int way = 0; way < 4; ++way) {
                const int step = (way % 2 ? -1 : 1) * (way < 2 ? 1 : pitch * WARP);
                cliffs |= words[i].loud & shifted(i, step).faint & shifted(i, 2 * step).faint;
            }
        }
        return __syncthreads_or(cliffs) || !__syncthreads_or(loud);
    }

    /* Each bit comes to stand for the `span` that start there, `step` apart. */
    DEVICE void widen(int span, int step)
    {
        for (int done = 1; done < span; done *= 2) {
            for (int i = threadIdx.x; i < count; i += blockDim.x) {
                const marks next = shifted(i, min(done, span - done) * step);
                spare[i] = {words[i].nonzero | next.nonzero, words[i].loud | next.loud, 0};
            }
            marks *const made = spare;
            spare = words, words = made;
            __syncthreads();
        }
    }
};

/* Of the taps that an output uses along an axis, the nearest to this one. */
DEVICE int64_t nearest_tap(const conv_axis &axis, int64_t output, int64_t tap)
{
    return max(min(tap, output + axis.offset), output + axis.offset + 1 - axis.length);
}

/* Only one tap is tried, so this may say no in error. */
template <class T>
DEVICE bool has_loud_tap(const conv_problem &p, plane<T> g, const filter_limits &limits, int64_t y, int64_t x)
{
    return size_of(*g.at(nearest_tap(p.y, y, limits.loud_y), nearest_tap(p.x, x, limits.loud_x))) >=
           real_of<T>(limits.loud);
}

/* `peak` is the transform's, or negative if that was out of range. For a whole block. */
template <class T, bool PIXELS>
DEVICE void mend_window(const signal_ends<T, PIXELS> &ends, plane<T> g, const filter_limits &limits,
                        real_of<T> peak, box outputs, marks *memory)
{
    const conv_problem &p = ends.p;
    const box reach = {outputs.top + p.y.offset + 1 - p.y.taps, outputs.left + p.x.offset + 1 - p.x.taps,
                       outputs.bottom + p.y.offset, outputs.right + p.x.offset};
    const int pitch = int(reach.right - reach.left + WARP - 1) / WARP,
              count = int(reach.bottom - reach.top) * pitch;
    bitmap seen = {memory, memory + count, pitch, count};
    bool steep = true;
    if (peak >= 0) {
        seen.mark(ends, reach, peak);
        /* Fewer than four entries may have no room for a cliff. */
        steep = seen.is_steep() || max(reach.bottom - reach.top, reach.right - reach.left) < 4;
        seen.widen(int(p.x.taps), 1);
        seen.widen(int(p.y.taps), pitch * WARP);
    }
    const bool spoils_ends = limits.spoils_ends;
#pragma unroll 1
    for (int i = warp_id(); i < int(outputs.bottom - outputs.top) * pitch; i += warp_count()) {
        const marks own = peak < 0 ? marks{~0U, 0, 0} : seen.words[i];
        const unsigned kept = steep ? own.loud : own.nonzero;
        if (kept == ~0U && !spoils_ends)
            continue;
        const int64_t y = outputs.top + i / pitch, x = outputs.left + i % pitch * WARP + lane_id();
        if (x < outputs.right &&
            !(kept >> lane_id() & 1 && (!spoils_ends || has_loud_tap(p, g, limits, y, x))))
            ends.write(0, y, x, own.nonzero >> lane_id() & 1 ? ends.sum(g, 0, y, x) : make<T>(0));
    }
    __syncthreads();
}

/* Mends the one or two windows of transform `number`. */
template <class T, bool PIXELS>
static __device__ __noinline__ void mend_transform(const fused_job &job, unsigned number, real_of<T> peak,
                                                   const T *in, T *out, void *memory)
{
    constexpr int WINDOWS = is_complex<T> ? 1 : 2;
    const conv_problem &p = job.p;
    const windows &w = job.w;
    const item own(p, number, unsigned(w.transforms));
#pragma unroll 1
    for (unsigned i = WINDOWS * own.piece; i < WINDOWS * (own.piece + 1) && i < w.y.count * w.x.count; ++i) {
        const int64_t top = i / unsigned(w.x.count) * w.y.step, left = i % unsigned(w.x.count) * w.x.step;
        mend_window<T, PIXELS>(
            {p, in, own.in, out, own.out}, copy_of<T>(job.filters.survey, own.filter),
            job.filters.limits[own.filter], peak,
            {top, left, min(top + w.y.step, p.y.outputs), min(left + w.x.step, p.x.outputs)},
            static_cast<marks *>(memory));
    }
}
