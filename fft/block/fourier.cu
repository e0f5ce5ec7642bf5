/* The direct and the chirp pass. A block owns some lines, which it reads once and writes once (stages.cuh).
 * Real data goes through as complex, so that no two lines ever meet. A real result is twice the real part of
 * the transform of the frequencies that are given, with those at the two ends halved.
 *
 * The chirp pass is Bluestein's algorithm (1970): a product with a chirp, a convolution with its conjugate,
 * and the product again. */
#include "fft/block/pass.cuh"

/* The first COUNT points of a butterfly, which start at this offset and at this place along the last axis. */
template <int COUNT, class R, int N>
DEVICE void read_points(pass_lines<R> &own, int line, int offset, int hop, int along, int along_hop,
                        complex<R> (&x)[N])
{
    const pass_job &job = own.job;
    const R *const in = own.input(line);
    const int left = job.inputs - along;
    if (COUNT == N && !job.real_in && !job.real_out) {
        const spaced<const whole<complex<R>>> entries(complex_at<R>(in, offset), hop);
#pragma unroll
        for (int r = 0; r < N; ++r)
            x[r] = loaded(entries[r]);
        return own.guard(line, x);
    }
#pragma unroll
    for (int r = 0; r < N; ++r)
        x[r] = {};
    if (job.real_in) {
        const spaced<const R> entries(in + offset, hop);
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * along_hop < left)
                x[r].re = entries[r];
    } else {
        const spaced<const whole<complex<R>>> entries(complex_at<R>(in, offset), hop);
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * along_hop < left)
                x[r] = loaded(entries[r]);
    }
    if (job.real_out && !job.real_in) {
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (const int k = along + r * along_hop; k == 0 || 2 * k == job.length)
                x[r] = {x[r].re / 2, along_hop ? 0 : x[r].im / 2};
    }
    own.guard(line, x, COUNT);
}

/* The first COUNT points, as far as `left` goes. */
template <int COUNT, class R, int N>
DEVICE void write_points(const pass_job &job, R *out, int offset, int hop, int left, const complex<R> (&x)[N])
{
    if (job.real_out) {
        const spaced<R> entries(out + offset, hop * job.out_stride);
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * hop < left)
                entries[r] = x[r].re;
    } else {
        const spaced<whole<complex<R>>> entries(reinterpret_cast<whole<complex<R>> *>(out) + offset,
                                                hop * job.out_stride);
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * hop < left)
                entries[r] = {x[r]};
    }
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) direct_kernel(pass_job job, const R *in, R *out)
{
    pass_lines<R> own(job, in, out);
    own.read_guarded([&] {
        own.first_stage([&](line_index at, auto &x) {
            const int plane = quotient(at.index, job.planes), rest = at.index - plane * job.planes.by,
                      row = quotient(rest, job.rows), along = rest - row * job.length;
            read_points<radix_of<decltype(x)>>(
                own, at.line, plane * job.plane_stride + row * job.row_stride + along * job.in_stride,
                job.in_hop, along, job.last_hop, x);
        });
    });
    own.template inner_stages<false>();
    own.for_teams([&](int line, int member) {
        const whole<complex<R>> *const points = own.points + line * job.f.line_step;
        const R scale = R(job.scale) * own.factor(line, true);
        const auto write = [&](auto *to) {
#pragma unroll 4
            for (int k = member; k < job.outputs; k += job.f.team.by) {
                const pass_visit visit = visit_at(job, k);
                to[visit.offset] = {convert<decltype(to->value)>(loaded(points[visit.place]) * scale)};
            }
        };
        if (own.exists(line) && job.real_out)
            write(reinterpret_cast<whole<R> *>(own.output(line)));
        else if (own.exists(line))
            write(reinterpret_cast<whole<complex<R>> *>(own.output(line)));
    });
}

/* The window is at least twice as long as the line, so half of a first butterfly's points are enough. */
template <class R>
static __global__ void __launch_bounds__(block_threads<R>) chirp_kernel(pass_job job, const R *in, R *out)
{
    pass_lines<R> own(job, in, out);
    const int hop = own.hop();
    own.read_guarded([&] {
        own.first_stage([&](line_index at, auto &x) {
            constexpr int HALF = (radix_of<decltype(x)> + 1) / 2;
            read_points<HALF>(own, at.line, at.index * job.in_stride, hop * job.in_stride, at.index, hop, x);
            const spaced<const whole<complex<R>>> chirp(complex_at<R>(job.before, at.index), hop);
#pragma unroll
            for (int r = 0; r < HALF; ++r)
                x[r] = x[r] * loaded(chirp[r]);
        });
    });
    own.template middle_stages<false>();
    own.template last_stage<true, true>(
        [&](line_index at, auto &x) { multiply_spectra(x, complex_at<R>(job.spectrum, 0), at.index); });
    own.template middle_stages<true>();
    own.retrace_first_stage([&](line_index at, auto &x) {
        constexpr int HALF = (radix_of<decltype(x)> + 1) / 2;
        const spaced<const whole<complex<R>>> chirp(complex_at<R>(job.after, at.index), hop);
#pragma unroll
        for (int r = 0; r < HALF; ++r)
            x[r] = conjugate(x[r]) * loaded(chirp[r]);
        if (own.now == own.SCALING) {
#pragma unroll
            for (int r = 0; r < HALF; ++r)
                x[r] = x[r] * own.factor(at.line, true);
        }
        write_points<HALF>(job, own.output(at.line), at.index * job.out_stride, hop,
                           own.exists(at.line) ? job.outputs - at.index : 0, x);
    });
}

void launch_direct_pass(void *stream, const pass_job *job, bool single, const void *in, void *out)
{
    if (single)
        launch_pass(direct_kernel<float>, stream, job, in, out);
    else
        launch_pass(direct_kernel<double>, stream, job, in, out);
}

void launch_chirp_pass(void *stream, const pass_job *job, bool single, const void *in, void *out)
{
    if (single)
        launch_pass(chirp_kernel<float>, stream, job, in, out);
    else
        launch_pass(chirp_kernel<double>, stream, job, in, out);
}
