/* "mixed-radix" for filters of two axes that are too large for a window on the chip. A window's rows are
 * transformed as they are read and padded; its columns are convolved; and the rows are transformed back as
 * they are cropped and written. The spectra in between are never put in order. Strays are looked for in whole
 * signals (strays.h). */
#include "fft/block/tables.h"
#include "fft/conv/rows.h"
#include "fft/conv/traffic.h"
#include "fft/conv/whole_surveys.h"
#include "fft/conv_method.h"

typedef struct row_column {
    rows_job job;
    block_fft columns;
    device_tables tables;
} row_column;

static block_request columns_of(const conv_problem *p, const windows *w)
{
    return (block_request){1,
                           {w->y.size},
                           dtype_is_single(p->dtype),
                           p->signals * w->transforms * w->x.size,
                           .abreast = SECTOR_BYTES / (int)complex_size(p->dtype)};
}

static double cycles_with(const conv_problem *p, const device_caps *caps, const windows *w)
{
    const double transforms = (double)p->signals * (double)w->transforms,
                 points = transforms * (double)fused_points(w);
    if (transforms * (w->y.size + w->x.size) > INT32_MAX)
        return INFINITY;
    const block_request rows = rows_request(p, w), columns = columns_of(p, w);
    const double spectra = points * (double)complex_size(p->dtype);
    const double in = (double)p->signals * (double)conv_entries(p) * moved_bytes(p->in_type, p->x.in_stride),
                 out =
                     (double)p->signals * (double)conv_outputs(p) * moved_bytes(p->out_type, p->x.out_stride);
    const double along = points * (block_fft_cycles(&rows, caps) + window_point_cycles(p));
    return 2 * overlapped_cycles(0, 0, caps) + overlapped_cycles(along, in + spectra, caps) +
           overlapped_cycles(2 * points * block_fft_cycles(&columns, caps),
                             spectra * block_narrow_cost(&columns) * (2 + (double)p->filters / transforms),
                             caps) +
           overlapped_cycles(along, spectra + out, caps);
}

enum { FINALISTS = 5 };

/* The sizes that would be quickest along an axis by itself. Those left over stay zero. */
static void shortlist(int64_t sizes[FINALISTS], const conv_problem *p, const conv_axis *axis,
                      const device_caps *caps)
{
    const bool down = axis == &p->y;
    double times[FINALISTS] = {0};
    for (int64_t size = next_window_size(p, axis, 0); size; size = next_window_size(p, axis, size)) {
        windows w = windows_cover(p, size, size);
        const double points = (double)size * (double)(down ? w.y.count : w.x.count);
        w.transforms = 1;
        const block_request wanted = down ? columns_of(p, &w) : rows_request(p, &w);
        const double own = points * (block_fft_cycles(&wanted, caps) + window_point_cycles(p));
        int worst = 0;
        for (int i = 1; i < FINALISTS; ++i)
            worst = sizes[worst] && (!sizes[i] || times[i] > times[worst]) ? i : worst;
        if (!isinf(own) && (!sizes[worst] || own < times[worst]))
            sizes[worst] = size, times[worst] = own;
    }
}

static double choose(windows *best, const conv_problem *p, const device_caps *caps)
{
    double least = INFINITY;
    if (is_one_row(p) || !rows_can_do(p))
        return least;
    int64_t tall[FINALISTS] = {0}, broad[FINALISTS] = {0};
    shortlist(tall, p, &p->y, caps);
    shortlist(broad, p, &p->x, caps);
    for (int i = 0; i < FINALISTS && tall[i]; ++i)
        for (int j = 0; j < FINALISTS && broad[j]; ++j) {
            const windows w = windows_cover(p, tall[i], broad[j]);
            const double own = cycles_with(p, caps, &w);
            if (own < least)
                least = own, *best = w;
        }
    return least;
}

static double cycles(const conv_problem *p, const device_caps *caps)
{
    return ROW_COLUMN_COST * choose(&(windows){0}, p, caps);
}

static void *take_spectra(workspace_layout *room, const rows_job *job, int64_t count)
{
    return layout_take(room, count, fused_points(&job->w), complex_size(job->p.dtype));
}

typedef struct pieces {
    conv_surveys surveys;
    void *filters, *spectra;
} pieces;

static pieces partition(const rows_job *job, const device *gpu, workspace_layout *prepared,
                        workspace_layout *room)
{
    pieces at = {
        .surveys = {take_signals(room, &job->p, gpu), .filters = take_filters(prepared, &job->p, gpu)}};
    at.surveys.signals.room = fused_points(&job->w);
    at.surveys.transforms = (int)job->w.transforms, at.surveys.rows = job->rows;
    at.surveys.row_peaks = layout_take(room, job->p.signals * job->w.transforms, job->rows, sizeof(unsigned));
    if (conv_maps_levels(&job->p))
        at.surveys.are_gentle = layout_take(prepared, 1, job->p.filters, sizeof(bool));
    at.filters = take_spectra(prepared, job, job->p.filters);
    at.spectra = take_spectra(room, job, job->p.signals * job->w.transforms);
    return at;
}

static bool make_tables(void *self, workspace_layout *room, bool fills)
{
    row_column *s = self;
    take_twiddles(&s->job.f, dtype_is_single(s->job.p.dtype), room, fills);
    take_twiddles(&s->columns, dtype_is_single(s->job.p.dtype), room, fills);
    return true;
}

static void destroy(conv_solver *solver, device *gpu)
{
    row_column *s = solver->state;
    tables_destroy(&s->tables, gpu);
    free(s);
}

static resla_status create(conv_solver *solver, device *gpu)
{
    const conv_problem *p = &solver->problem;
    windows w = {0};
    (void)choose(&w, p, &gpu->caps);
    const block_request rows = rows_request(p, &w), columns = columns_of(p, &w);
    const block_fft f = block_fft_of(&rows, &gpu->caps);
    row_column *s = solver->state = malloc(sizeof *s);
    if (!s)
        return out_of_host_memory(gpu->error);
    *s = (row_column){rows_job_of(p, &w, &f), .columns = block_fft_of(&columns, &gpu->caps)};
    workspace_layout prepared = {NULL, 0}, room = {NULL, 0};
    (void)partition(&s->job, gpu, &prepared, &room);
    solver->prepared_size = prepared.size;
    solver->workspace_size = room.size;
    solver->in_alignment = solver->out_alignment =
        dtype_is_complex(p->dtype) ? resla_dtype_size(p->dtype) : 0;
    const resla_status status = tables_create(&s->tables, gpu, make_tables, s);
    solver->held_size = sizeof *s + s->tables.size;
    if (status != RESLA_OK)
        destroy(solver, gpu);
    return status;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    const row_column *s = solver->state;
    const rows_job filters = rows_job_of_filters(&s->job);
    const pieces at =
        partition(&s->job, gpu, &(workspace_layout){prepared, 0}, &(workspace_layout){workspace, 0});
    launch_filter_survey(gpu->stream, &s->job.p, &at.surveys.filters, filter);
    if (conv_maps_levels(&s->job.p))
        launch_gentle_test(gpu->stream, &s->job.p, &at.surveys);
    launch_rows_forward(gpu->stream, &filters, at.surveys.filters.copy, at.filters, NULL);
    launch_columns(gpu->stream, &filters, &s->columns, NULL, at.filters);
    return RESLA_OK;
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    const row_column *s = solver->state;
    const pieces at =
        partition(&s->job, gpu, &(workspace_layout){(char *)prepared, 0}, &(workspace_layout){workspace, 0});
    rows_job back = s->job;
    back.rows = (int)min64(back.w.y.step, back.p.y.outputs);
    launch_rows_forward(gpu->stream, &s->job, in, at.spectra, at.surveys.row_peaks);
    launch_columns(gpu->stream, &back, &s->columns, at.filters, at.spectra);
    launch_rows_inverse(gpu->stream, &back, in, at.spectra, out);
    launch_signal_survey(gpu->stream, &s->job.p, &at.surveys, in, NULL);
    launch_mend(gpu->stream, &s->job.p, &at.surveys, in, out);
    return RESLA_OK;
}

const conv_method row_column_conv_method = {
    .name = "mixed-radix",
    .reason = "the filter is too large for one pass, and its rows and columns each fit the chip",
    .cycles = cycles,
    .create = create,
    .set_filter = set_filter,
    .run = run,
    .destroy = destroy};
