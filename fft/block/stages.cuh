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
        whole<C> *first;

        template <int N>
        DEVICE void load(C (&x)[N]) const
        {
#pragma unroll
            for (int r = 0; r < N; ++r)
                x[r] = whole<C>(first[r * stage.step]).value;
        }

        template <int N>
        DEVICE void store(const C (&x)[N]) const
        {
#pragma unroll
            for (int r = 0; r < N; ++r)
                first[r * stage.step] = {x[r]};
        }
    };

    template <int N>
    DEVICE void twiddle(const butterfly &own, C (&x)[N]) const
    {
        const int angle = quotient(own.inner, own.stage.sharers);
        const whole<C> *const row = static_cast<const whole<C> *>(f.twiddles) +
                                    (own.stage.twiddles + angle + (angle & -TWIDDLE_ROW) * twiddle_slot(N - 1));
        C w[N];
#pragma unroll
        for (int r = 1; r < N; ++r) {
            w[r] = r < 4 || r % 4 == 0 ? whole<C>(row[twiddle_slot(r) * TWIDDLE_ROW]).value : w[r % 4] * w[r & ~3];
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
            with(butterfly{stage, number, number - before, points + block_place(&f, number + before * (N - 1))}, x);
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
    DEVICE int hop() const { return f.first_butterflies.by; }

    /* `read(line_index, x)` supplies the points. A barrier must follow. */
    template <class Read>
    DEVICE void first_stage(Read read) const
    {
        for_butterflies(f.stage[0], [&](const butterfly &own, auto &x) {
            read(split(own.number, f.first_butterflies), x);
            small_dft(x);
            if (own.stage.twiddles >= 0)
                twiddle(own, x);
            own.store(x);
        });
    }

    /* `write(line_index, x)` takes the points. */
    template <class Write>
    DEVICE void retrace_first_stage(Write write) const
    {
        for_butterflies(f.stage[0], [&](const butterfly &own, auto &x) {
            own.load(x);
            if (own.stage.twiddles >= 0)
                twiddle(own, x);
            small_dft(x);
            write(split(own.number, f.first_butterflies), x);
        });
    }

    /* Ends with a barrier. */
    DEVICE void inner_stage(int stage, bool retraced) const
    {
        for_butterflies(f.stage[stage], [&](const butterfly &own, auto &x) {
            own.load(x);
            if (own.stage.twiddles >= 0 && retraced)
                twiddle(own, x);
            small_dft(x);
            if (own.stage.twiddles >= 0 && !retraced)
                twiddle(own, x);
            own.store(x);
        });
        __syncthreads();
    }

    /* All that lies between the first stage and its retracing, if there are two or more. In the last, the
     * spectrum is in registers, and `with(line_index, x)` may change it. Its point r has the number index + r
     * last_butterflies among those of block_spectrum. Either half may be left out. */
    template <class With>
    DEVICE void there_and_back(bool there, bool back, With with) const
    {
        const int last = f.stages - 1;
#pragma unroll 1
        for (int i = there ? 1 : last; i < (back ? 2 * last : last + 1); ++i) {
            if (i != last) {
                inner_stage(i < last ? i : 2 * last - i, i > last);
                continue;
            }
            for_butterflies(f.stage[last], [&](const butterfly &own, auto &x) {
                if (there) {
                    own.load(x);
                    small_dft(x);
                }
                with(split(own.number, f.last_butterflies), x);
                if (back) {
                    small_dft(x);
                    own.store(x);
                }
            });
            __syncthreads();
        }
    }
};

template <class... Parameters>
void launch_blocks(void *stream, void (*kernel)(Parameters...), const block_fft &f, int64_t lines,
                   typename type_is<Parameters>::type... given)
{
    launch_on({stream, 1, LAUNCH_PLAIN, f.card_shared}, kernel, {ceil_div(lines, f.lines.by), f.threads, f.shared},
              given...);
}
