/* The DCT of types 2 and 3 by a complex FFT of half the length (Makhoul, "A fast cosine transform in one and two
 * dimensions", 1980); in FFTW, REDFT10 and REDFT01. A block owns some lines, which it reads once and writes once
 * (stages.cuh). The n samples make n / 2 points, the even ones going up and then the odd ones coming down:
 *
 *     x0 + i x2,  x4 + i x6,  ...,  x7 + i x5,  x3 + i x1
 *
 * Frequencies k and n / 2 - k of those are one thread's, and give cosines k, n - k, n / 2 - k and n / 2 + k. Type
 * 3 takes the same steps backwards. */
#include "fft/block/pass.cuh"

/* Whose is real number `part` of the points. */
DEVICE int sample_of(const pass_job &job, int part)
{
    return min(2 * part, 2 * job.length - 1 - 2 * part);
}

/* Changes the signs of the odd samples in a first butterfly, if the job is for sines. */
template <class C, int N>
DEVICE void alternate(const pass_job &job, int index, int hop, C (&x)[N])
{
    if (!job.alternates)
        return;
#pragma unroll
    for (int r = 0; r < N; ++r) {
        const int part = 2 * (index + r * hop);
        x[r] = {2 * part < job.length ? x[r].re : -x[r].re, 2 * part + 2 < job.length ? x[r].im : -x[r].im};
    }
}

/* The twiddle of frequency n / 2 - k, from that of k. */
template <class R>
DEVICE complex<R> mirrored(complex<R> twiddle)
{
    return rotated<8>(conjugate(twiddle), 1);
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) type_2_kernel(pass_job job, const R *in, R *out)
{
    using C = complex<R>;
    pass_lines<R> own(job, in, out);
    own.read_guarded([&] {
        own.first_stage([&](line_index at, auto &x) {
            const R *const from = own.input(at.line);
#pragma unroll
            for (int r = 0; r < radix_of<decltype(x)>; ++r) {
                const int part = 2 * (at.index + r * own.hop());
                x[r] = {from[sample_of(job, part) * job.in_stride], from[sample_of(job, part + 1) * job.in_stride]};
            }
            alternate(job, at.index, own.hop(), x);
            own.guard(at.line, x);
        });
    });
#pragma unroll 1
    for (int stage = 1; stage < job.f.stages; ++stage)
        own.inner_stage(stage, false);
#pragma unroll 2
    for (int i = threadIdx.x; i < job.f.lines.by * job.outputs.by; i += blockDim.x) {
        const line_index at = own.split(i, job.outputs);
        const pass_visit places = visit_at(job, at.index);
        const whole<C> *const line = own.points + at.line * job.f.line_step;
        const C low = looked_up<R>(line, places.place), high = conjugate(looked_up<R>(line, places.offset));
        const C even = low + high, odd = (low - high) * looked_up<R>(job.before, at.index),
                twiddle = looked_up<R>(job.after, at.index);
        const R scale = R(job.scale) * own.growth(at.line);
        const C outer = (even + odd) * twiddle * scale, inner = conjugate(even - odd) * mirrored(twiddle) * scale;
        if (!own.exists(at.line))
            continue;
        R *const to = own.output(at.line);
        const int k = at.index * job.out_stride, half = job.f.points.by * job.out_stride;
        to[k] = at.index ? outer.re : outer.re * R(job.end_scale);
        to[half - k] = inner.re;
        if (at.index)
            to[2 * half - k] = -outer.im, to[half + k] = -inner.im;
    }
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) type_3_kernel(pass_job job, const R *in, R *out)
{
    using C = complex<R>;
    constexpr int BURST = 4; /* of frequencies whose loads are in flight together */
    pass_lines<R> own(job, in, out);
    const int count = job.f.lines.by * job.outputs.by, half = job.f.points.by * job.in_stride;
    own.read_guarded([&] {
#pragma unroll 1
        for (int first = threadIdx.x; first < count; first += BURST * blockDim.x) {
            C x[BURST][2];
#pragma unroll
            for (int i = 0; i < BURST; ++i) {
                const line_index at = own.split(min(first + i * int(blockDim.x), count - 1), job.outputs);
                const R *const from = own.input(at.line);
                const int k = at.index * job.in_stride;
                x[i][0] = {from[k], at.index ? from[2 * half - k] : 0}, x[i][1] = {from[half - k], from[half + k]};
            }
#pragma unroll
            for (int i = 0; i < BURST && first + i * int(blockDim.x) < count; ++i) {
                const line_index at = own.split(first + i * blockDim.x, job.outputs);
                own.guard(at.line, x[i]);
                const C twiddle = looked_up<R>(job.after, at.index);
                const C low = x[i][0] * (at.index ? twiddle : C{R(job.end_scale), 0}),
                        high = conjugate(x[i][1] * mirrored(twiddle));
                const C even = low + high, odd = (low - high) * looked_up<R>(job.before, at.index);
                const pass_visit places = visit_at(job, at.index);
                whole<C> *const line = own.points + at.line * job.f.line_step;
                line[places.place] = {even + odd};
                line[places.offset] = {conjugate(even - odd)};
            }
        }
    });
#pragma unroll 1
    for (int stage = job.f.stages - 1; stage > 0; --stage)
        own.inner_stage(stage, true);
    own.retrace_first_stage([&](line_index at, auto &x) {
        if (!own.exists(at.line))
            return;
        R *const to = own.output(at.line);
        const R scale = R(job.scale) * own.growth(at.line);
        alternate(job, at.index, own.hop(), x);
#pragma unroll
        for (int r = 0; r < radix_of<decltype(x)>; ++r) {
            const int part = 2 * (at.index + r * own.hop());
            to[sample_of(job, part) * job.out_stride] = x[r].re * scale;
            to[sample_of(job, part + 1) * job.out_stride] = -x[r].im * scale;
        }
    });
}

void launch_cosine_pass(void *stream, const pass_job *job, bool single, const void *in, void *out)
{
    if (single)
        launch_pass(job->is_type_3 ? type_3_kernel<float> : type_2_kernel<float>, stream, job, in, out);
    else
        launch_pass(job->is_type_3 ? type_3_kernel<double> : type_2_kernel<double>, stream, job, in, out);
}
