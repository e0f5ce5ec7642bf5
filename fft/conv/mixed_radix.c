/* "mixed-radix" for one axis, in windows of any smooth size, up to all that a block can hold. Like "fused",
 * it crosses memory once; its kernel is slower for a point, but may need far fewer. */
#include "fft/block/tables.h"
#include "fft/conv/rows.h"
#include "fft/conv/traffic.h"
#include "fft/conv/window_filters.h"
#include "fft/conv_method.h"

typedef struct mixed_radix {
    rows_job job;
    device_tables tables;
} mixed_radix;

static double cycles_with(const conv_problem *p, const device_caps *caps, const windows *w)
{
    const double transforms = (double)p->signals * (double)w->transforms;
    if (transforms > INT32_MAX)
        return INFINITY;
    const block_request wanted = rows_request(p, w);
    const double each = 2 * block_fft_cycles(&wanted, caps) + window_point_cycles(p);
    return one_pass_cycles(p, caps, each * w->x.size * (transforms + caps->multiprocessors),
                           (double)p->filters * w->x.size * (double)complex_size(p->dtype));
}

static double choose(windows *best, const conv_problem *p, const device_caps *caps)
{
    double least = INFINITY;
    if (!is_one_row(p) || !rows_can_do(p))
        return least;
    for (int64_t size = next_window_size(p, &p->x, 0); size; size = next_window_size(p, &p->x, size)) {
        const windows w = windows_cover(p, 1, size);
        const double own = cycles_with(p, caps, &w);
        if (own < least)
            least = own, *best = w;
    }
    return least;
}

static double cycles(const conv_problem *p, const device_caps *caps)
{
    return choose(&(windows){0}, p, caps);
}

static fused_filters partition(workspace_layout *room, const rows_job *job)
{
    return take_window_filters(room, &job->p, job->p.filters * job->f.spectrum_count);
}

static bool make_tables(void *self, workspace_layout *room, bool fills)
{
    rows_job *job = self;
    take_twiddles(&job->f, dtype_is_single(job->p.dtype), room, fills);
    return true;
}

static void destroy(conv_solver *solver, device *gpu)
{
    mixed_radix *s = solver->state;
    tables_destroy(&s->tables, gpu);
    free(s);
}

/* Any `run` entries in a row hold a pair that the kernel samples. It is no longer than what every output has
 * in reach, unless that is so little that testing the ends of the input is better. */
static void choose_run(window_axis *x, const conv_problem *p)
{
    enum { MIN_RUN = 64 };
    const int64_t reach = least_reach(&p->x, p->wraps);
    x->run = (int)min64(p->x.taps, max64(reach, MIN_RUN));
    x->ends = reach < x->run;
}

static resla_status create(conv_solver *solver, device *gpu)
{
    const conv_problem *p = &solver->problem;
    windows w = {0};
    (void)choose(&w, p, &gpu->caps);
    choose_run(&w.x, p);
    const block_request wanted = rows_request(p, &w);
    const block_fft f = block_fft_of(&wanted, &gpu->caps);
    mixed_radix *s = solver->state = malloc(sizeof *s);
    if (!s)
        return out_of_host_memory(gpu->error);
    s->job = rows_job_of(p, &w, &f);
    workspace_layout room = {NULL, 0};
    (void)partition(&room, &s->job);
    solver->prepared_size = room.size;
    solver->in_alignment = solver->out_alignment =
        dtype_is_complex(p->dtype) ? resla_dtype_size(p->dtype) : 0;
    const resla_status status = tables_create(&s->tables, gpu, make_tables, &s->job);
    solver->held_size = sizeof *s + s->tables.size;
    if (status != RESLA_OK)
        destroy(solver, gpu);
    return status;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    (void)workspace;
    const rows_job *job = &((const mixed_radix *)solver->state)->job, filters = rows_job_of_filters(job);
    const fused_filters at = partition(&(workspace_layout){prepared, 0}, job);
    launch_keep(gpu->stream, &job->p, &job->w, filter, &at, 0);
    launch_rows_forward(gpu->stream, &filters, at.survey.copy, at.spectra, NULL);
    return RESLA_OK;
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    (void)workspace;
    const rows_job *job = &((const mixed_radix *)solver->state)->job;
    const fused_filters at = partition(&(workspace_layout){(char *)prepared, 0}, job);
    launch_rows_conv(gpu->stream, job, in, &at, out);
    return RESLA_OK;
}

const conv_method mixed_radix_conv_method = {
    .name = "mixed-radix",
    .reason = "the filter fits a window of a smooth size that is transformed on the chip, in one pass",
    .limits =
        "the filter must have taps along at most two axes, and fit a window of 4096 x 16384 points: half as "
        "wide in double, and less on a card with little shared memory",
    .cycles = cycles,
    .create = create,
    .set_filter = set_filter,
    .run = run,
    .destroy = destroy};
