/* The DCT of types 2 and 3 by a complex FFT of half the length (Makhoul, "A fast cosine transform in one and
 * two dimensions", 1980); in FFTW, REDFT10 and REDFT01. A block owns some lines, which it reads once and
 * writes once (stages.cuh). The n samples make n / 2 points, the even ones going up and then the odd ones
 * coming down:
 *
 *     x0 + i x2,  x4 + i x6,  ...,  x7 + i x5,  x3 + i x1
 *
 * Frequencies k and n / 2 - k of those are one thread's, and give cosines k, n - k, n / 2 - k and n / 2 + k.
 * Type 3 takes the same steps backwards. */
#include "fft/block/pass.cuh"

/* A first butterfly's points. The first half of those are even samples. */
template <class R, int N>
DEVICE void read_samples(const pass_job &job, const R *line, int index, complex<R> (&x)[N])
{
    const int hop = job.f.first_butterflies.by, stride = job.in_stride;
    const R odd_sign = job.alternates ? -1 : 1;
#pragma unroll
    for (int part = 0; part < 2; ++part) {
        const auto own = [&](int r) -> R & { return part ? x[r].im : x[r].re; };
        const int first = 4 * index + 2 * part, middle = first + 4 * (N / 2) * hop;
        const spaced<const R> even(line + first * stride, 4 * hop * stride),
            odd(line + (4 * hop - 1 - first) * stride, 4 * hop * stride);
#pragma unroll
        for (int r = 0; r < N / 2; ++r)
            own(r) = even[r], own(N - 1 - r) = odd[r] * odd_sign;
        if (N % 2)
            own(N / 2) = line[min(middle, 2 * job.length - 1 - middle) * stride] *
                         (middle < job.length ? 1 : odd_sign);
    }
}

/* From their conjugates in shared memory. Points m and n / 2 - 1 - m make four samples in a row. */
template <class R>
DEVICE void write_samples(const pass_lines<R> &own, int line, int member)
{
    using four = vecs_of<R, 4>;
    const pass_job &job = own.job;
    R *const to = own.output(line);
    const R scale = R(job.scale) * own.factor(line, true), odd_scale = job.alternates ? -scale : scale;
    const bool in_vecs = job.out_stride == 1 && uintptr_t(to) % four::BYTES == 0;
    const auto point = [&](int m) {
        return loaded(own.points[line * job.f.line_step +
                                 block_place(&job.f, job.f.interleaved ? m * job.f.lines.by : m)]);
    };
#pragma unroll 2
    for (int m = member; 4 * m < job.length; m += job.f.team.by) {
        const complex<R> even = point(m), odd = point(job.f.points.by - 1 - m);
        const R samples[] = {even.re * scale, -odd.im * odd_scale, -even.im * scale, odd.re * odd_scale};
        const spaced<R> places(to + 4 * m * job.out_stride, job.out_stride);
        const bool all = 4 * m + 2 < job.length;
        if (in_vecs && all) {
            four::store(samples, reinterpret_cast<typename four::vec *>(places.first), 1);
            continue;
        }
        places[0] = samples[0], places[1] = samples[1];
        if (all)
            places[2] = samples[2], places[3] = samples[3];
    }
}

/* The twiddle of frequency n / 2 - k, from that of k. */
template <class R>
DEVICE complex<R> mirrored(complex<R> twiddle)
{
    return rotated<8>(conjugate(twiddle), 1);
}

template <class R>
DEVICE void write_cosines(const pass_lines<R> &own, int line, int member)
{
    using C = complex<R>;
    const pass_job &job = own.job;
    const whole<C> *const points = own.points + line * job.f.line_step;
    const R scale = R(job.scale) * own.factor(line, true);
    R *const to = own.output(line);
    const int half = job.f.points.by * job.out_stride;
#pragma unroll 2
    for (int k = member; k < job.outputs; k += job.f.team.by) {
        const pass_visit places = visit_at(job, k);
        const C low = loaded(points[places.place]), high = conjugate(loaded(points[places.offset]));
        const C even = low + high, odd = (low - high) * looked_up<R>(job.before, k),
                twiddle = looked_up<R>(job.after, k) * scale;
        const C outer = (even + odd) * twiddle, inner = conjugate(even - odd) * mirrored(twiddle);
        const int at = k * job.out_stride;
        to[at] = k ? outer.re : outer.re * R(job.end_scale);
        to[half - at] = inner.re;
        if (k)
            to[2 * half - at] = -outer.im, to[half + at] = -inner.im;
    }
}

/* To the conjugate of the spectrum in shared memory. */
template <class R>
DEVICE void read_cosines(pass_lines<R> &own, int line, int member)
{
    using C = complex<R>;
    constexpr int BURST = 3; /* of pairs of frequencies whose loads are in flight together */
    const pass_job &job = own.job;
    whole<C> *const points = own.points + line * job.f.line_step;
    const R *const from = own.input(line);
    const R factor = own.factor(line);
    const int half = job.f.points.by * job.in_stride;
    R peak = 0;
#pragma unroll 1
    for (int first = member; first < job.outputs; first += BURST * job.f.team.by) {
        const auto frequency = [&](int i) { return min(first + i * job.f.team.by, job.outputs - 1); };
        C outer[BURST], inner[BURST];
#pragma unroll
        for (int i = 0; i < BURST; ++i) {
            const int at = frequency(i) * job.in_stride;
            outer[i] = {from[at], frequency(i) ? from[2 * half - at] : 0};
            inner[i] = {from[half - at], from[half + at]};
        }
#pragma unroll
        for (int i = 0; i < BURST; ++i) {
            const int k = frequency(i);
            const pass_visit places = visit_at(job, k);
            const C twiddle = looked_up<R>(job.after, k) * factor;
            const C low = outer[i] * (k ? twiddle : twiddle * R(job.end_scale)),
                    high = conjugate(inner[i] * mirrored(twiddle));
            const C even = low + high, odd = (low - high) * looked_up<R>(job.before, k);
            peak = raised(raised(peak, outer[i]), inner[i]);
            if (first + i * job.f.team.by < job.outputs)
                points[places.place] = {even + odd}, points[places.offset] = {conjugate(even - odd)};
        }
    }
    own.report(line, peak);
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) type_2_kernel(pass_job job, const R *in, R *out)
{
    pass_lines<R> own(job, in, out);
    own.read_guarded([&] {
        own.first_stage([&](line_index at, auto &x) {
            read_samples(job, own.input(at.line), at.index, x);
            own.guard(at.line, x);
        });
    });
    own.template inner_stages<false>();
    own.for_teams([&](int line, int member) {
        if (own.exists(line))
            write_cosines(own, line, member);
    });
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) type_3_kernel(pass_job job, const R *in, R *out)
{
    pass_lines<R> own(job, in, out);
    own.read_guarded([&] { own.for_teams([&](int line, int member) { read_cosines(own, line, member); }); });
    own.template inner_stages<true>();
    own.for_teams([&](int line, int member) {
        if (own.exists(line))
            write_samples(own, line, member);
    });
}

void launch_cosine_pass(void *stream, const pass_job *job, bool single, const void *in, void *out)
{
    if (single)
        launch_pass(job->is_type_3 ? type_3_kernel<float> : type_2_kernel<float>, stream, job, in, out);
    else
        launch_pass(job->is_type_3 ? type_3_kernel<double> : type_2_kernel<double>, stream, job, in, out);
}
