/* The direct and the chirp pass. A block owns some lines, which it reads once and writes once (stages.cuh). Real
 * data goes through as complex, so that no two lines ever meet. A real result is twice the real part of the
 * transform of the frequencies that are given, with those at the two ends halved.
 *
 * The chirp pass is Bluestein's algorithm (1970): a product with a chirp, a convolution with its conjugate, and
 * the product again. */
#include "fft/block/pass.cuh"

/* The first COUNT points of a butterfly, which start at this offset and at this place along the last axis. */
template <int COUNT, class R, int N>
DEVICE void read_points(pass_lines<R> &own, int line, int offset, int hop, int along, int along_hop,
                        complex<R> (&x)[N])
{
    const pass_job &job = own.job;
    const R *const in = own.input(line);
    const int left = job.inputs - along;
#pragma unroll
    for (int r = 0; r < N; ++r)
        x[r] = {};
    if (job.real_in) {
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * along_hop < left)
                x[r].re = in[offset + r * hop];
    } else {
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (r * along_hop < left)
                x[r] = looked_up<R>(in, offset + r * hop);
    }
    if (job.real_out && !job.real_in) {
#pragma unroll
        for (int r = 0; r < COUNT; ++r)
            if (const int k = along + r * along_hop; k == 0 || 2 * k == job.length)
                x[r] = {x[r].re / 2, along_hop ? 0 : x[r].im / 2};
    }
    own.guard(line, x, COUNT);
}

template <class R>
DEVICE void write_point(const pass_job &job, void *out, int offset, complex<R> x)
{
    if (job.real_out)
        static_cast<R *>(out)[offset] = x.re;
    else
        static_cast<whole<complex<R>> *>(out)[offset] = {x};
}

template <class R>
static __global__ void __launch_bounds__(block_threads<R>) direct_kernel(pass_job job, const R *in, R *out)
{
    pass_lines<R> own(job, in, out);
    own.read_guarded([&] {
        own.first_stage([&](line_index at, auto &x) {
            const int plane = quotient(at.index, job.planes), rest = at.index - plane * job.planes.by,
                      row = quotient(rest, job.rows), along = rest - row * job.length;
            read_points<radix_of<decltype(x)>>(own, at.line,
                                     plane * job.plane_stride + row * job.row_stride + along * job.in_stride,
                                     job.in_hop, along, job.last_hop, x);
        });
    });
#pragma unroll 1
    for (int stage = 1; stage < job.f.stages; ++stage)
        own.inner_stage(stage, false);
#pragma unroll 4
    for (int i = threadIdx.x; i < job.f.lines.by * job.outputs.by; i += blockDim.x) {
        const line_index at = own.split(i, job.outputs);
        const pass_visit visit = visit_at(job, at.index);
        const complex<R> x = looked_up<R>(own.points, at.line * job.f.line_step + visit.place);
        if (own.exists(at.line))
            write_point(job, own.output(at.line), visit.offset, x * (R(job.scale) * own.growth(at.line)));
    }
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
#pragma unroll
            for (int r = 0; r < HALF; ++r)
                x[r] = x[r] * looked_up<R>(job.before, at.index + r * hop);
        });
    });
    own.there_and_back(true, true, [&](line_index at, auto &x) {
#pragma unroll
        for (int r = 0; r < radix_of<decltype(x)>; ++r)
            x[r] = conjugate(x[r] * looked_up<R>(job.spectrum, at.index + r * job.f.last_butterflies.by));
    });
    own.retrace_first_stage([&](line_index at, auto &x) {
        constexpr int HALF = (radix_of<decltype(x)> + 1) / 2;
        R *const to = own.output(at.line);
        const int left = own.exists(at.line) ? job.outputs.by - at.index : 0;
#pragma unroll
        for (int r = 0; r < HALF; ++r)
            x[r] = conjugate(x[r]) * looked_up<R>(job.after, at.index + r * hop);
        if (own.any_shrunk) {
#pragma unroll
            for (int r = 0; r < HALF; ++r)
                x[r] = x[r] * own.growth(at.line);
        }
#pragma unroll
        for (int r = 0; r < HALF; ++r)
            if (r * hop < left)
                write_point(job, to, (at.index + r * hop) * job.out_stride, x[r]);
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
