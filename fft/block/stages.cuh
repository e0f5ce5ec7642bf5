/* Running the stages of stages.h. A thread owns a butterfly at a time, in registers. The lines live in shared
 * memory between stages, but the first reads straight from memory and, retraced, writes straight to it.
 *
 * Retracing computes the forward transform too. So an inverse is given the conjugate of its spectrum, and
 * yields the conjugate of its result. */
#pragma once

#include "fft/block/small_dft.cuh"
#include "fft/block/stages.h"

template <class R>
constexpr int block_threads = BLOCK_THREAD_BYTES / sizeof(complex<R>);

/* Of a reference to a butterfly's points. */
template <class Points>
constexpr int radix_of = std::extent_v<std::remove_reference_t<Points>>;

/* Entries that lie `step` apart. Each address is one instruction from the first, and is not kept in a
 * register.
 */
template <class T>
struct spaced {
    T *first;
    int step;

    DEVICE spaced(T *start, int apart) : first(start), step(opaque(apart)) {}
    DEVICE T &operator[](int r) const { return first[int64_t(step) * r]; }
};

/* Complex numbers that are aligned as a whole. */
template <class R>
DEVICE const whole<complex<R>> *complex_at(const void *data, int64_t at)
{
    return static_cast<const whole<complex<R>> *>(data) + at;
}

template <class T>
DEVICE T loaded(whole<T> x)
{
    return x.value;
}

/* A peak that also counts the parts of x. It may miss a NaN. */
template <class R>
DEVICE R raised(R peak, complex<R> x)
{
    return larger(larger(fabs(x.re), fabs(x.im)), peak);
}

/* A line, and something along it. */
struct line_index {
    int line, index;
};

/* All the functions that run stages are for a whole block. */
template <class R>
struct block_lines {
    using C = complex<R>;

    const block_fft &f;
    whole<C> *const points = dynamic_shared<whole<C>>();

    /* What the kernel keeps for each line. */
    template <class Line>
    DEVICE Line *descriptions() const
    {
        return reinterpret_cast<Line *>(points + f.places);
    }

    /* Shares out `each` things of every line, so that neighbouring threads are neighbours in memory. */
    DEVICE line_index split(int number, divisor each) const
    {
        const divisor minor = f.interleaved ? f.lines : each;
        const int major = quotient(number, minor), rest = number - major * minor.by;
        return f.interleaved ? line_index{rest, major} : line_index{major, rest};
    }

    struct butterfly {
        const fft_stage &stage;
        int number, inner;
        spaced<whole<C>> places;

        template <int N>
        DEVICE void load(C (&x)[N]) const
        {
#pragma unroll
            for (int r = 0; r < N; ++r)
                x[r] = loaded(places[r]);
        }

        template <int N>
        DEVICE void store(const C (&x)[N]) const
        {
            /* A large butterfly has no registers to keep its addresses in. */
            const spaced<whole<C>> again = N > 10 ? spaced<whole<C>>(places.first, stage.step) : places;
#pragma unroll
            for (int r = 0; r < N; ++r)
                again[r] = {x[r]};
        }
    };

    template <int N>
    DEVICE void twiddle(const butterfly &own, C (&x)[N]) const
    {
        const int angle = quotient(own.inner, own.stage.sharers);
        const whole<C> *const row =
            complex_at<R>(f.twiddles, own.stage.twiddles + row_place(angle, twiddle_slot(N - 1) + 1));
        C w[N];
#pragma unroll
        for (int r = 1; r < N; ++r) {
            w[r] = r < 4 || r % 4 == 0 ? loaded(row[twiddle_slot(r) * TABLE_ROW]) : w[r % 4] * w[r & ~3];
            x[r] = x[r] * w[r];
        }
    }

    template <int N, class With>
    DEVICE void for_radix(const fft_stage &stage, With &with) const
    {
#pragma unroll 1
        for (int number = threadIdx.x; number < stage.butterflies; number += blockDim.x) {
            const int before = quotient(number, stage.span) * stage.span.by;
            C x[N];
            with(butterfly{stage,
                           number,
                           number - before,
                           {points + block_place(&f, number + before * (N - 1)), stage.step}},
                 x);
        }
    }

    /* Calls `with(butterfly, x)`, where x is room for its points. */
    template <class With>
    DEVICE void for_butterflies(const fft_stage &stage, With with) const
    {
        switch (stage.radix) {
#define RADIX_CASE(N)                                                                                        \
    case N:                                                                                                  \
        return for_radix<N>(stage, with);
            BLOCK_RADICES(RADIX_CASE)
#undef RADIX_CASE
        }
    }

    /* Of the first stage: point r of butterfly `index` of a line is its point index + r hop(). */
    DEVICE int hop() const
    {
        return f.first_butterflies.by;
    }

    /* `read(line_index, x)` supplies the points, and `see(line_index, sum)` is then shown their sum. A
     * barrier must follow. */
    template <class Read, class See>
    DEVICE void first_stage(Read read, See see) const
    {
        for_butterflies(f.stage[0], [&](const butterfly &own, auto &x) {
            const line_index at = split(own.number, f.first_butterflies);
            read(at, x);
            small_dft(x);
            see(at, x[0]);
            twiddle(own, x);
            own.store(x);
        });
    }

    template <class Read>
    DEVICE void first_stage(Read read) const
    {
        first_stage(read, [](line_index, C) {});
    }

    /* `write(line_index, x)` takes the points. */
    template <class Write>
    DEVICE void retrace_first_stage(Write write) const
    {
        for_butterflies(f.stage[0], [&](const butterfly &own, auto &x) {
            own.load(x);
            twiddle(own, x);
            small_dft(x);
            write(split(own.number, f.first_butterflies), x);
        });
    }

    /* Ends with a barrier. */
    template <bool TWIDDLES_BEFORE, bool TWIDDLES_AFTER>
    DEVICE void inner_stage(const fft_stage &stage) const
    {
        for_butterflies(stage, [&](const butterfly &own, auto &x) {
            own.load(x);
            if (TWIDDLES_BEFORE)
                twiddle(own, x);
            small_dft(x);
            if (TWIDDLES_AFTER)
                twiddle(own, x);
            own.store(x);
        });
        __syncthreads();
    }

    /* The stages after the first, or all of them retraced. */
    template <bool RETRACED>
    DEVICE void inner_stages() const
    {
#pragma unroll 1
        for (int i = !RETRACED; i < f.stages; ++i) {
            const fft_stage &stage = f.stage[RETRACED ? f.stages - 1 - i : i];
            if (stage.ends_axis)
                inner_stage<false, false>(stage);
            else
                inner_stage<RETRACED, !RETRACED>(stage);
        }
    }

    /* Calls `with(line, member)` for each member of each line's team. */
    template <class With>
    DEVICE void for_teams(With with) const
    {
#pragma unroll 1
        for (int i = threadIdx.x; i < f.lines.by * f.team.by; i += blockDim.x) {
            const line_index own = split(i, f.team);
            with(own.line, own.index);
        }
    }

    /* The stages between the first and the last, or those retraced. */
    template <bool RETRACED>
    DEVICE void middle_stages() const
    {
#pragma unroll 1
        for (int i = 1; i < f.stages - 1; ++i)
            inner_stage<RETRACED, !RETRACED>(f.stage[RETRACED ? f.stages - 1 - i : i]);
    }

    /* The last stage of two or more along one axis, then its retracing, or only one of those. In between, the
     * spectrum is in registers for `with(line_index, x)`. Ends with a barrier. */
    template <bool THERE, bool BACK, class With>
    DEVICE void last_stage(With with) const
    {
        for_butterflies(f.stage[f.stages - 1], [&](const butterfly &own, auto &x) {
            if (THERE) {
                own.load(x);
                small_dft(x);
            }
            with(split(own.number, f.last_butterflies), x);
            if (BACK) {
                small_dft(x);
                own.store(x);
            }
        });
        __syncthreads();
    }
};

/* Makes a last butterfly's points the conjugates of their products with a stored spectrum. */
template <class C, int N>
DEVICE void multiply_spectra(C (&x)[N], const whole<C> *spectrum, int butterfly)
{
    spectrum += row_place(butterfly, N);
#pragma unroll
    for (int r = 0; r < N; ++r)
        x[r] = conjugate(x[r] * loaded(spectrum[r * TABLE_ROW]));
}

template <class... Parameters>
void launch_blocks(void *stream, void (*kernel)(Parameters...), const block_fft &f, int64_t lines,
                   typename type_is<Parameters>::type... given)
{
    launch_on({stream, 1, LAUNCH_PLAIN, f.card_shared}, kernel,
              {ceil_div(lines, f.lines.by), f.threads, f.shared}, given...);
}
