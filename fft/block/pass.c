/* Choosing a pass's kind, and filling in its job. */
#include "fft/block/pass.h"

#include "fft/block/pass_tables.h"
#include "fft/block/tuning.h"
#include "fft/common/cycles.h"

#include <stdlib.h>

/* The transformed axes: the slowest first, but a halved one last. */
typedef struct line_axes {
    int count, at[MAX_RANK];
} line_axes;

static line_axes axes_of(const fft_problem *p)
{
    const axis_order order = array_order(&p->out);
    const int halved = fft_is_halved(p) ? p->last : -1;
    line_axes axes = {0};
    for (int64_t i = p->out.ndim - 1; i >= 0; --i)
        if (p->axes >> order.at[i] & 1 && order.at[i] != halved)
            axes.at[axes.count++] = order.at[i];
    if (halved >= 0)
        axes.at[axes.count++] = halved;
    return axes;
}

/* The kernels keep offsets within a line in 32 bits. */
static bool is_compact(const resla_array *a, unsigned axes)
{
    double span = 0;
    for (int i = 0; i < a->ndim; ++i)
        span += axes >> i & 1 ? 2 * (double)a->shape[i] * (double)llabs(a->strides[i]) : 0;
    return span < INT32_MAX / 2;
}

/* Lines interleave in the block if they do in the output, and enough of them to fill a sector. */
static int lines_abreast(const fft_problem *p, const pairing *batch)
{
    const int64_t in = (int64_t)resla_dtype_size(p->in.dtype), out = (int64_t)resla_dtype_size(p->out.dtype);
    for (int i = 0; i < p->out.ndim; ++i)
        if (p->axes >> i & 1 && p->out.strides[i] < batch->axes[0].out_stride)
            return 0;
    return batch->axes[0].length * out >= SECTOR_BYTES ? (int)(SECTOR_BYTES / min64(in, out)) : 0;
}

typedef struct choice {
    pass_kind kind;
    block_request request;
    double cycles; /* of arithmetic for a line */
} choice;

static choice choose(const fft_problem *p, const device_caps *caps)
{
    const line_axes axes = axes_of(p);
    const pairing batch = arrays_pair(&p->out, &p->in, p->axes);
    const bool is_fourier = p->basis == BASIS_FOURIER;
    choice made = {is_fourier ? PASS_DIRECT : PASS_COSINE,
                   {axes.count, .single = dtype_is_single(p->in.dtype), .lines = pairing_count(&batch),
                    .abreast = lines_abreast(p, &batch), .line_bytes = sizeof(pass_line), .in_order = true},
                   INFINITY};
    if (!is_compact(&p->in, p->axes) || !is_compact(&p->out, p->axes) || made.request.lines > INT32_MAX)
        return made;
    int64_t *const lengths = made.request.lengths, points = 1;
    const int64_t n = fft_signal(p)->shape[axes.at[0]];
    for (int i = 0; i < axes.count; ++i)
        points *= lengths[i] = fft_signal(p)->shape[axes.at[i]] / (is_fourier ? 1 : 2);
    if (is_fourier || (axes.count == 1 && n % 2 == 0 && n > 2))
        made.cycles = (double)points * (block_fft_cycles(&made.request, caps) + PASS_ORDER_CYCLES);
    if (!isinf(made.cycles) || axes.count > 1)
        return made;
    made.kind = PASS_CHIRP;
    made.request.in_order = false;
    lengths[0] = block_fft_length(made.request, 2 * n - 1, caps);
    if (lengths[0])
        made.cycles = 2 * (double)lengths[0] * block_fft_cycles(&made.request, caps);
    return made;
}

double pass_cycles(const fft_problem *problem, const device_caps *caps)
{
    const choice made = choose(problem, caps);
    return overlapped_cycles(made.cycles * ((double)made.request.lines + caps->multiprocessors),
                             (double)array_bytes(&problem->in) + (double)array_bytes(&problem->out), caps);
}

static void lay_direct(pass_job *job, const fft_problem *p, line_axes axes)
{
    const int hop = job->f.lengths[0] / job->f.stage[0].radix;
    job->rows = divisor_of(job->length);
    job->planes = divisor_of(axes.count > 1 ? job->length * job->f.lengths[axes.count - 2] : job->length);
    job->row_stride = axes.count > 1 ? (int)p->in.strides[axes.at[axes.count - 2]] : 0;
    job->plane_stride = axes.count > 2 ? (int)p->in.strides[axes.at[0]] : 0;
    job->in_hop = hop * (int)p->in.strides[axes.at[0]];
    job->last_hop = axes.count > 1 ? 0 : hop;
    job->outputs = job->f.points.by / job->length * job->outputs;
}

/* Sines are cosines with the frequencies reversed, and the sign of every other sample changed. */
static void lay_cosine(pass_job *job, const fft_problem *p)
{
    int *const stride = p->sign > 0 ? &job->in_stride : &job->out_stride;
    job->is_type_3 = p->sign > 0;
    job->alternates = p->basis == BASIS_SINE;
    job->outputs = job->length / 4 + 1;
    job->end_scale = (double)fft_end_weight(p);
    if (job->alternates) {
        *(job->is_type_3 ? &job->in_start : &job->out_start) = (int64_t)(job->length - 1) * *stride;
        *stride = -*stride;
    }
}

/* Lines are prefetched if they are small, dense and evenly spaced. A chirp has enough work to hide its loads.
 */
static void lay_prefetch(pass_job *job, const fft_problem *p, const device_caps *caps)
{
    const pairing line = arrays_pair(&p->in, &p->in, ~p->axes);
    if (job->batch.count > 1 || line.count > 1 || line.axes[0].in_stride != 1 ||
        job->f.shared > BLOCK_FILL_BYTES)
        return;
    job->dense_bytes = (int)(line.axes[0].length * (int64_t)resla_dtype_size(p->in.dtype));
    job->ahead = PASS_AHEAD_BYTES * caps->multiprocessors / job->dense_bytes;
    job->ahead_step = job->ahead * job->batch.axes[0].in_stride * (job->real_in ? 1 : 2) - job->in_start;
}

resla_status pass_create(block_pass *pass, const fft_problem *problem, device *gpu)
{
    const choice made = choose(problem, &gpu->caps);
    const line_axes axes = axes_of(problem);
    const int last = axes.at[axes.count - 1];
    *pass = (block_pass){
        made.kind, *problem,
        .job = {block_fft_of(&made.request, &gpu->caps),
                arrays_pair(&problem->out, &problem->in, problem->axes), made.request.lines,
                .real_in = !dtype_is_complex(problem->in.dtype),
                .real_out = !dtype_is_complex(problem->out.dtype),
                .length = (int)fft_signal(problem)->shape[last], .inputs = (int)problem->in.shape[last],
                .outputs = (int)problem->out.shape[last], .in_stride = (int)problem->in.strides[last],
                .out_stride = (int)problem->out.strides[last],
                .scale = problem->scale * (fft_makes_real(problem) ? 2 : 1)}};
    if (made.kind == PASS_DIRECT)
        lay_direct(&pass->job, problem, axes);
    if (made.kind == PASS_COSINE)
        lay_cosine(&pass->job, problem);
    if (made.kind != PASS_CHIRP)
        lay_prefetch(&pass->job, problem, &gpu->caps);
    return pass_tables_create(pass, axes.at, gpu);
}

void pass_run(const block_pass *pass, device *gpu, const void *in, void *out)
{
    (pass->kind == PASS_DIRECT ? launch_direct_pass
     : pass->kind == PASS_CHIRP
         ? launch_chirp_pass
         : launch_cosine_pass)(gpu->stream, &pass->job, dtype_is_single(pass->problem.in.dtype), in, out);
}
