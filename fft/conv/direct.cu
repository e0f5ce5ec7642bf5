/* Convolution by its sums. A block holds a tile of the input and its border in shared memory. A thread slides
 * along it a vec at a time, so that each load serves a vec of taps for a vec of outputs. An output that is
 * not finite may come of an overflow on the way, or of a NaN among the taps times the border, so conv_sum
 * makes it again.
 *
 * A block owns a tile of the outputs, and a thread keeps its sums and its window of the input in registers.
 * Of three axes, it holds the tile of each slice in reach in turn. It is the definition, as in SciPy's
 * convolve with method 'direct'. */
#include "fft/conv/direct.h"
#include "fft/conv/signals.cuh"

#include <cuda_pipeline.h>

template <class T>
struct alignas(DIRECT_VEC_BYTES) vec16 {
    static constexpr int SIZE = DIRECT_VEC_BYTES / sizeof(T);
    T at[SIZE];
};

template <class T>
static __global__ void reverse_kernel(conv_problem p, tiling t, const T *filters, T *prepared)
{
    const int width = t.filter_width * vec16<T>::SIZE;
    const int64_t count = direct_filter_vecs(&p, &t) * vec16<T>::SIZE;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *reinterpret_cast<direct_job *>(prepared + count) = {p, t};
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count;
         i += int64_t(gridDim.x) * blockDim.x) {
        const int64_t slice = i / width / p.y.taps, z = p.z.taps - 1 - slice % p.z.taps;
        const int64_t y = p.y.taps - 1 - i / width % p.y.taps, x = p.x.taps - 1 - i % width;
        const T tap = x < 0 ? make<T>(0) : *given_filter(p, filters, slice / p.z.taps).slice(z).at(y, x);
        prepared[i] = p.flips ? conjugate(tap) : tap;
    }
}

template <class T>
DEVICE plane<T> prepared_filter(const conv_problem &p, const T *prepared, int width, int64_t number)
{
    return {prepared + ((number + 1) * p.z.taps * p.y.taps - 1) * width + p.x.taps - 1, -width, -1,
            -p.y.taps * width};
}

template <class T>
static __global__ void __launch_bounds__(DIRECT_MAX_THREADS)
    sums_kernel(conv_problem p, const T *in, const T *prepared, int width, T *out)
{
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < p.signals * conv_outputs(&p);
         i += int64_t(gridDim.x) * blockDim.x) {
        const int64_t row = i / p.x.outputs, slice = row / p.y.outputs, x = i % p.x.outputs,
                      y = row % p.y.outputs, z = slice % p.z.outputs;
        const conv_place at = conv_place_of(&p, slice / p.z.outputs, false);
        const signal_ends<T, true> ends(p, in, at.in, out, at.out);
        ends.write(z, y, x,
                   at.is_passed ? ends.read(z, y, x)
                                : ends.sum(prepared_filter(p, prepared, width, at.filter_number), z, y, x));
    }
}

/* The place in the input of entry i of what a tile holds, or a negative number for a zero. What no output
 * needs may be either. */
DEVICE int64_t source_of(const conv_axis &axis, conv_border border, int64_t i)
{
    i = conv_source(border, i, axis.length);
    return i < axis.length ? i : -1;
}

DEVICE int thread_row(const tiling &t)
{
    return threadIdx.x >> (__ffs(t.cols) - 1);
}

/* Copies in units of WORD, which is an element or, if that is not aligned, its parts. */
template <class Word, class T>
DEVICE void hold_tile(const conv_problem &p, const tiling &t, conv_border border, const T *in, int64_t top,
                      int64_t left, T *held)
{
    const int width = t.held_width * vec16<T>::SIZE, thread_col = threadIdx.x & (t.cols - 1);
    const auto copy = [](T *to, const T *from) {
#pragma unroll
        for (int part = 0; part < int(sizeof(T) / sizeof(Word)); ++part)
            __pipeline_memcpy_async(reinterpret_cast<Word *>(to) + part,
                                    reinterpret_cast<const Word *>(from) + part, sizeof(Word));
    };
    /* The columns that lie within the input. */
    const int begin = int(min(max(-left, int64_t(0)), int64_t(width))),
              end = int(min(p.x.length - left, int64_t(width)));
#pragma unroll 1
    for (int row = thread_row(t); row < t.held_rows; row += t.rows) {
        const int64_t y = source_of(p.y, border, top + row);
        const T *const line = in + y * p.y.in_stride, *from = line + (left + thread_col) * p.x.in_stride;
        T *to = held + row * width + thread_col;
#pragma unroll 1
        for (int col = thread_col; col < width; col += t.cols, to += t.cols, from += t.cols * p.x.in_stride)
            if (y >= 0 && col >= begin && col < end)
                copy(to, from);
            else if (const int64_t x = source_of(p.x, border, left + col); y >= 0 && x >= 0)
                copy(to, line + x * p.x.in_stride);
            else
                *to = make<T>(0);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

/* The same for integers, which pass through registers, several at a time. */
template <class E, class T>
DEVICE void hold_levels(const conv_problem &p, const tiling &t, const E *in, int64_t top, int64_t left,
                        T *held)
{
    constexpr int BURST = 5;
    const int width = t.held_width * vec16<T>::SIZE;
#pragma unroll 1
    for (int first = threadIdx.x & (t.cols - 1); first < width; first += BURST * t.cols) {
        int64_t columns[BURST];
        unsigned present = 0;
#pragma unroll
        for (int k = 0; k < BURST; ++k) {
            const int64_t x = source_of(p.x, p.border, left + first + k * t.cols);
            present |= unsigned(x >= 0 && first + k * t.cols < width) << k;
            columns[k] = x * p.x.in_stride;
        }
#pragma unroll 1
        for (int row = thread_row(t); row < t.held_rows; row += t.rows) {
            const int64_t y = source_of(p.y, p.border, top + row);
            E levels[BURST];
#pragma unroll
            for (int k = 0; k < BURST; ++k)
                levels[k] = y >= 0 && present >> k & 1 ? in[y * p.y.in_stride + columns[k]] : 0;
#pragma unroll
            for (int k = 0; k < BURST; ++k)
                if (first + k * t.cols < width)
                    held[row * width + first + k * t.cols] = levels[k];
        }
    }
}

/* The thread's share of it. */
DEVICE double tile_peak(const double *tile, int entries)
{
    double peak = 0;
    for (int i = threadIdx.x; i < entries; i += blockDim.x)
        peak = larger(peak, fabs(tile[i]));
    return peak;
}

/* Whether the sums of a block, which all calls this, may drop digits of whole numbers. */
DEVICE bool is_inexact(double peak, const double *filter, int taps)
{
    double weight = 0;
    for (int i = 0; i < taps; ++i)
        weight += fabs(filter[i]);
    return __syncthreads_or(peak * weight >= CONV_EXACT_SUMS);
}

/* A running sum of n like products errs by up to n / 4 eps, so it is made in runs if n > MAX_PRODUCTS. */
constexpr int MAX_PRODUCTS = 64;
/* A run ends once its taps >= RUN_TAPS. */
constexpr int RUN_TAPS = 24;

/* A block's tile, and a thread's outputs in it. Unless GENERAL, the problem is plain and has no depth. */
template <class T, bool GENERAL>
struct tile_share {
    item own;
    unsigned z;
    int64_t top, left;
    int row, col;    /* of the thread */
    int down, along; /* from one of its vecs to the next */

    DEVICE tile_share(const conv_problem &p, const tiling &t)
        : own(p, blockIdx.x, unsigned(t.tiles)), z(GENERAL ? own.piece / unsigned(t.in_slice) : 0),
          row(thread_row(t)), col(threadIdx.x & (t.cols - 1)), down(t.height > t.rows ? t.rows : 0),
          along(down ? 0 : t.cols)
    {
        const unsigned piece = own.piece - z * unsigned(t.in_slice), tile_row = piece / unsigned(t.across);
        top = int64_t(tile_row) * t.height;
        left = int64_t(piece - tile_row * unsigned(t.across)) * (t.width * vec16<T>::SIZE);
    }

    /* Of output e in vec g. */
    DEVICE int64_t y(int g) const { return top + row + g * down; }
    DEVICE int64_t x(int g, int e) const { return left + (col + g * along) * vec16<T>::SIZE + e; }
};

/* Makes again the thread's outputs that have these bits. As a call, it takes no registers from the sums. */
template <class T>
static __device__ __noinline__ void redo(const direct_job &job, const T *in, const T *prepared, T *out,
                                         unsigned spoilt)
{
    constexpr int SIZE = vec16<T>::SIZE;
    const conv_problem &p = job.p;
    const tiling &t = job.t;
    const tile_share<T, true> share(p, t);
    const signal_ends<T, true> ends(p, in, share.own.in, out, share.own.out);
    for (; spoilt; spoilt &= spoilt - 1) {
        const int at = __ffs(spoilt) - 1;
        const int64_t y = share.y(at / SIZE), x = share.x(at / SIZE, at % SIZE);
        if (y < p.y.outputs && x < p.x.outputs)
            ends.write(share.z, y, x,
                       ends.sum(prepared_filter(p, prepared, t.filter_width * SIZE, share.own.filter),
                                share.z, y, x));
    }
}

template <class T, bool IN_RUNS, bool GENERAL>
static __global__ void __launch_bounds__(DIRECT_MAX_THREADS, IN_RUNS ? 3 : 4)
    direct_kernel(conv_problem p, tiling t, const T *in, const vec16<T> *prepared, T *out)
{
    using P = vec16<T>;
    const tile_share<T, GENERAL> share(p, t);
    const item &own = share.own;
    const unsigned z = share.z;
    T *const tile = dynamic_shared<T>();
    const auto hold = [&](auto *all, int64_t slice) {
        const auto *const first = all + own.in + slice * p.z.in_stride;
        const conv_border border = GENERAL ? p.border : p.wraps ? CONV_BORDER_WRAP : CONV_BORDER_ZERO;
        const int64_t y = share.top + p.y.offset + 1 - p.y.taps, x = share.left + p.x.offset + 1 - p.x.taps;
        if constexpr (std::is_integral_v<element_of<decltype(all)>>)
            hold_levels(p, t, first, y, x, tile);
        else if (!is_complex<T> || uintptr_t(in) % sizeof(T) == 0)
            hold_tile<T>(p, t, border, first, y, x, tile);
        else
            hold_tile<real_of<T>>(p, t, border, first, y, x, tile);
    };

    const int taps = int(p.x.taps), apart = share.down * t.held_width + share.along;
    const int slice_vecs = int(p.y.taps) * t.filter_width, slice_count = GENERAL ? int(p.z.taps) : 1;
    const P *const reversed = prepared + int64_t(own.filter) * slice_count * slice_vecs;
    P sums[DIRECT_GROUPS] = {}, earlier[DIRECT_GROUPS] = {};
    int run = 0;
    const auto end_run = [&](int more_taps) {
        if (!IN_RUNS || (run += more_taps) < RUN_TAPS)
            return;
        run = 0;
#pragma unroll
        for (int at = 0; at < DIRECT_GROUPS * P::SIZE; ++at) {
            T &sum = sums[at / P::SIZE].at[at % P::SIZE], &total = earlier[at / P::SIZE].at[at % P::SIZE];
            total = total + sum;
            sum = make<T>(0);
        }
    };
    const auto add_row = [&](const P *held, const P *filter) {
        P window[2][DIRECT_GROUPS];
        /* The padding is skipped, since zero times a NaN would spread it. */
        const auto slide = [&](int vec, int count, P(&now)[DIRECT_GROUPS], P(&next)[DIRECT_GROUPS]) {
            const P weights = filter[vec];
#pragma unroll
            for (int g = 0; g < DIRECT_GROUPS; ++g)
                next[g] = held[g * apart + vec + 1];
#pragma unroll
            for (int j = 0; j < P::SIZE; ++j) {
                if (j >= count)
                    break;
#pragma unroll
                for (int at = 0; at < DIRECT_GROUPS * P::SIZE; ++at) {
                    const int g = at / P::SIZE, e = at % P::SIZE;
                    sums[g].at[e] =
                        multiply_add(weights.at[j], (e + j < P::SIZE ? now : next)[g].at[(e + j) % P::SIZE],
                                     sums[g].at[e]);
                }
            }
        };
#pragma unroll
        for (int g = 0; g < DIRECT_GROUPS; ++g)
            window[0][g] = held[g * apart];
        int vec = 0;
#pragma unroll 1
        for (; (vec + 2) * P::SIZE <= taps; vec += 2) {
            slide(vec, P::SIZE, window[0], window[1]);
            slide(vec + 1, P::SIZE, window[1], window[0]);
            end_run(2 * P::SIZE);
        }
        if (vec * P::SIZE < taps)
            slide(vec, taps - vec * P::SIZE, window[0], window[1]);
        if ((vec + 1) * P::SIZE < taps)
            slide(vec + 1, taps - (vec + 1) * P::SIZE, window[1], window[0]);
        end_run(taps - vec * P::SIZE);
    };
    [[maybe_unused]] double peak = 0;
    const bool is_passed = GENERAL && own.is_passed;
#pragma unroll 1
    for (int k = 0; k < slice_count && !is_passed; ++k) {
        const int64_t slice = GENERAL ? source_of(p.z, p.border, z + p.z.offset + 1 - slice_count + k) : 0;
        if (slice < 0)
            continue;
        if (k > 0)
            __syncthreads();
        as_stored<GENERAL>(in, p.in_type, [&](auto *all) { hold(all, slice); });
        __syncthreads();
        const P *held = dynamic_shared<P>() + share.row * t.held_width + share.col,
                *filter = reversed + k * slice_vecs;
#pragma unroll 1
        for (int rows_left = int(p.y.taps); rows_left;
             --rows_left, held += t.held_width, filter += t.filter_width)
            add_row(held, filter);
        if constexpr (std::is_same_v<T, double>)
            if (p.integers)
                peak = larger(peak, tile_peak(tile, t.held_rows * t.held_width * P::SIZE));
    }
    end_run(RUN_TAPS);

    P(&made)[DIRECT_GROUPS] = IN_RUNS ? earlier : sums;
    if (is_passed)
        as_stored<GENERAL>(in, p.in_type, [&](auto *all) {
#pragma unroll
            for (int at = 0; at < DIRECT_GROUPS * P::SIZE; ++at)
                if (const int g = at / P::SIZE, e = at % P::SIZE;
                    share.y(g) < p.y.outputs && share.x(g, e) < p.x.outputs)
                    made[g].at[e] = T(all[own.in + z * p.z.in_stride + share.y(g) * p.y.in_stride +
                                          share.x(g, e) * p.x.in_stride]);
        });
    real_of<T> test = 0;
    as_stored<GENERAL>(out, p.out_type, [&](auto *all) {
        using E = element_of<decltype(all)>;
#pragma unroll
        for (int g = 0; g < DIRECT_GROUPS; ++g) {
            const int64_t y = share.y(g), x = share.x(g, 0);
            E *const to = all + own.out + z * p.z.out_stride + y * p.y.out_stride + x * p.x.out_stride;
            if (y >= p.y.outputs)
                break;
            struct alignas(P::SIZE * sizeof(E)) {
                E at[P::SIZE];
            } stored;
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e) {
                test = finite_test(made[g].at[e], test);
                stored.at[e] = stored_as<E>(made[g].at[e]);
            }
            if (p.x.out_stride == 1 && x + P::SIZE <= p.x.outputs && uintptr_t(to) % sizeof stored == 0) {
                *reinterpret_cast<decltype(stored) *>(to) = stored;
                continue;
            }
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                if (x + e < p.x.outputs)
                    to[e * p.x.out_stride] = stored.at[e];
        }
    });

    bool inexact = false;
    if constexpr (std::is_same_v<T, double>)
        inexact = p.integers && is_inexact(peak, reversed->at, slice_count * slice_vecs * P::SIZE);
    if ((test == 0 && !inexact) || is_passed)
        return;
    unsigned spoilt = 0;
#pragma unroll
    for (int at = 0; at < DIRECT_GROUPS * P::SIZE; ++at)
        spoilt |= unsigned(inexact || finite_test(made[at / P::SIZE].at[at % P::SIZE]) != 0) << at;
    redo(*reinterpret_cast<const direct_job *>(prepared + direct_filter_vecs(&p, &t)), in, prepared->at, out,
         spoilt);
}

void launch_direct_filter(void *stream, const conv_problem *p, const tiling *t, const void *filter,
                          void *prepared)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        launch_on({stream}, reverse_kernel<T>,
                  {filling_blocks(direct_filter_vecs(p, t) * vec16<T>::SIZE, DIRECT_MAX_THREADS),
                   DIRECT_MAX_THREADS},
                  *p, *t, static_cast<const T *>(filter), static_cast<T *>(prepared));
    });
}

void launch_direct_conv(void *stream, const conv_problem *p, const tiling *t, const void *in,
                        const void *prepared, void *out)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        const bool in_runs = conv_taps(p) * (is_complex<T> ? 2 : 1) > MAX_PRODUCTS;
        /* Only floats are worth all four kernels. */
        constexpr bool OTHER = !std::is_same_v<T, float>;
        auto *kernel = in_runs ? direct_kernel<T, true, OTHER> : direct_kernel<T, false, false>;
        if (!conv_is_plain(p) || conv_has_depth(p))
            kernel = in_runs ? direct_kernel<T, true, true> : direct_kernel<T, OTHER, true>;
        launch_on({stream}, kernel,
                  {p->signals * t->tiles, t->cols * t->rows,
                   size_t(t->held_width) * t->held_rows * DIRECT_VEC_BYTES},
                  *p, *t, static_cast<const T *>(in), static_cast<const vec16<T> *>(prepared),
                  static_cast<T *>(out));
    });
}

void launch_direct_sums(void *stream, const conv_problem *p, const tiling *t, const void *in,
                        const void *prepared, void *out)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        launch_on({stream}, sums_kernel<T>,
                  {filling_blocks(p->signals * conv_outputs(p), DIRECT_MAX_THREADS), DIRECT_MAX_THREADS}, *p,
                  static_cast<const T *>(in), static_cast<const T *>(prepared),
                  t->filter_width * vec16<T>::SIZE, static_cast<T *>(out));
    });
}
