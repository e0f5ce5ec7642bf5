/* What the kernels of the passes share: finding their lines, and keeping their sums in range. A block that
 * meets a huge or a tiny entry reads its lines again to size them, and once more to scale them by a power of
 * two. The norm's factor comes last. */
#pragma once

#include "fft/block/pass_job.h"
#include "fft/block/stages.cuh"

template <class R>
struct pass_lines : block_lines<R> {
    using C = complex<R>;

    /* Nothing overflows or loses digits in a line whose peak is this factor inside the range. */
    static constexpr R MARGIN = 1 << 20, LARGE = R(is_single<R> ? FLT_MAX : DBL_MAX) / MARGIN,
                       SMALL = R(is_single<R> ? FLT_MIN : DBL_MIN) * MARGIN;
    enum reading { FIRST, SIZING, SCALING };

    const pass_job &job;
    const R *const in;
    R *const out;
    pass_line *const lines;
    reading now = FIRST;
    bool is_unusual = false;

    /* For a whole block. Lines beyond the last read that one again. */
    DEVICE pass_lines(const pass_job &of, const R *first_in, R *first_out)
        : block_lines<R>{of.f}, job(of), in(first_in), out(first_out),
          lines(this->template descriptions<pass_line>())
    {
        for (int i = threadIdx.x; i < job.f.lines.by; i += blockDim.x) {
            const int64_t number = int64_t(blockIdx.x) * job.f.lines.by + i;
            int64_t from = job.in_start, to = job.out_start;
            pairing_add_offsets(&job.batch, 0, min(number, job.lines - 1), &from, &to);
            lines[i] = {from * (job.real_in ? 1 : 2), to * (job.real_out ? 1 : 2), LINE_TINY};
        }
        __syncthreads();
    }

    DEVICE const R *input(int line) const { return in + lines[line].in; }
    DEVICE R *output(int line) const { return out + lines[line].out; }
    DEVICE bool exists(int line) const { return blockIdx.x * job.f.lines.by + line < unsigned(job.lines); }

    /* What the line's entries were multiplied by, or with `undone` its inverse. */
    DEVICE R factor(int line, bool undone = false) const
    {
        if (now != SCALING || lines[line].size == LINE_USUAL)
            return 1;
        return (lines[line].size == LINE_TINY) != undone ? MARGIN : 1 / MARGIN;
    }

    /* Every entry that is read counts toward a peak that comes here. */
    DEVICE void report(int line, R peak)
    {
        is_unusual |= peak > LARGE || (peak < SMALL && peak > 0);
        if (now == SIZING)
            atomicMax(&lines[line].size, peak > LARGE ? LINE_HUGE : peak < SMALL ? LINE_TINY : LINE_USUAL);
    }

    /* Reports the first points of a butterfly, and scales them if their line needs it. */
    template <int N>
    DEVICE void guard(int line, C (&x)[N], int count = N)
    {
        R peak = 0;
#pragma unroll
        for (int r = 0; r < count; ++r)
            peak = raised(peak, x[r]);
        report(line, peak);
        if (now == SCALING) {
#pragma unroll
            for (int r = 0; r < count; ++r)
                x[r] = x[r] * factor(line);
        }
    }

    /* Calls `read` once or three times. Ends with a barrier. */
    template <class Read>
    DEVICE void read_guarded(Read read)
    {
#pragma unroll 1
        for (;; now = reading(now + 1)) {
            read();
            if (!__syncthreads_or(is_unusual) || now == SCALING)
                break;
        }
        prefetch_lines();
    }

    DEVICE void prefetch_lines() const
    {
        constexpr int CACHE_LINE = 128;
        if (!job.dense_bytes || (blockIdx.x + 1) * int64_t(job.f.lines.by) + job.ahead > job.lines)
            return;
        this->for_teams([&](int line, int member) {
#pragma unroll 1
            for (int at = member * CACHE_LINE; at < job.dense_bytes; at += job.f.team.by * CACHE_LINE)
                prefetch(reinterpret_cast<const char *>(input(line) + job.ahead_step) + at);
        });
    }
};

template <class R>
DEVICE complex<R> looked_up(const void *table, int at)
{
    return loaded(*complex_at<R>(table, at));
}

DEVICE pass_visit visit_at(const pass_job &job, int at)
{
    return loaded(reinterpret_cast<const whole<pass_visit> *>(job.visits)[at]);
}

template <class R>
void launch_pass(void (*kernel)(pass_job, const R *, R *), void *stream, const pass_job *job, const void *in,
                 void *out)
{
    launch_blocks(stream, kernel, job->f, job->lines, *job, static_cast<const R *>(in),
                  static_cast<R *>(out));
}
