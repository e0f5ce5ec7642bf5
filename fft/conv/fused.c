/* The method for filters that fit a window on the chip: memory is crossed once. This file picks the window.
 */
#include "fft/conv/traffic.h"
#include "fft/conv/window_filters.h"
#include "fft/conv_method.h"

#include <limits.h>

#define AS_SIDES(log_y, log_x) {log_y, log_x},
static const struct {
    int y, x;
} sides[] = {FUSED_WINDOWS(AS_SIDES)};
enum { SIZES = sizeof sides / sizeof *sides };

/* It has no windows if the filter does not fit one. */
static window_axis cover(const conv_problem *p, const conv_axis *axis, int size)
{
    const int64_t step = size - axis->taps + 1;
    const int log = __builtin_ctz((unsigned)size);
    if (step < 1)
        return (window_axis){log, .size = size};
    /* One window serves if its own wrapping is the one that is wanted, or brings only zeros to the outputs.
     */
    if (p->wraps ? axis->length == size
                 : !conv_has_border(p) && axis->outputs + axis->offset <= size &&
                       axis->length + axis->taps - 1 - axis->offset <= size)
        return (window_axis){log, size, 1, 0, axis->outputs, .turn = axis->offset};
    return (window_axis){log,
                         size,
                         ceil_div(axis->outputs, step),
                         axis->offset + 1 - axis->taps,
                         step,
                         .turn = axis->taps - 1};
}

windows windows_cover(const conv_problem *p, int64_t height, int64_t width)
{
    windows w = {cover(p, &p->y, (int)height), cover(p, &p->x, (int)width), 0,
                 !p->integers && !reaches_all_entries(p)};
    w.transforms = ceil_div(w.y.count * w.x.count, dtype_is_complex(p->dtype) ? 1 : 2);
    return w;
}

/* Runs are as long as a warp can test, or down a column as a few of a thread's points span. Longer ones are
 * more rarely quiet by chance. */
static void choose_runs(windows *w, const conv_problem *p)
{
    enum {
        MAX_ROW_RUN = 32,   /* x.run <= MAX_ROW_RUN */
        MAX_COLUMN_RUN = 16 /* y.run <= MAX_COLUMN_RUN */
    };
    const int64_t lanes = min64(MAX_ROW_RUN, fused_points(w) / FUSED_HELD);
    w->x.run = 1;
    while (w->x.run < lanes && 4 * w->x.run - 1 <= p->x.taps)
        w->x.run *= 2;
    w->y.run = (int)min64(MAX_COLUMN_RUN, p->wraps ? ceil_div(p->y.taps, 2) : p->y.taps);
    w->x.ends = least_reach(&p->x, p->border != CONV_BORDER_ZERO) < 2 * w->x.run - 1;
    w->y.ends = least_reach(&p->y, p->border != CONV_BORDER_ZERO) < w->y.run;
}

static windows windows_of(const conv_problem *p, int variant)
{
    windows w = windows_cover(p, 1 << sides[variant].y, 1 << sides[variant].x);
    choose_runs(&w, p);
    return w;
}

static double cycles_with(const conv_problem *p, const device_caps *caps, int variant)
{
    const windows w = windows_of(p, variant);
    const int log = w.y.log + w.x.log;
    const double size = (double)fused_points(&w), points = (double)p->signals * (double)w.transforms * size;
    if (conv_has_depth(p) || (!conv_is_plain(p) && !(p->dtype == RESLA_F32 && conv_border_is_near(p) &&
                                                     FUSED_TAKES_PIXELS(w.y.log, w.x.log))))
        return INFINITY;
    if (!w.transforms || (w.y.log == 0) != is_one_row(p) ||
        (log >= FUSED_LARGE_LOG && !dtype_is_single(p->dtype)) ||
        (size_t)fused_shared(&w) * complex_size(p->dtype) > caps->shared_memory || points / size > INT_MAX)
        return INFINITY;
    const double each =
        (FUSED_POINT_CYCLES * (dtype_is_complex(p->dtype) ? 1 : 2) + FUSED_LEVEL_CYCLES * log) *
        pow(FUSED_LARGE_COST, fmax(log + 1 - FUSED_LARGE_LOG, 0)) * precision_cost(p->dtype, caps);
    /* Large windows leave multiprocessors idle, and a spectrum for each signal must be read. */
    const double work = each * (points + size * caps->multiprocessors);
    const double spectra = (double)p->filters * size * (double)complex_size(p->dtype);
    return one_pass_cycles(p, caps, work, spectra);
}

static int best_variant(const conv_problem *p, const device_caps *caps)
{
    int best = 0;
    for (int variant = 1; variant < SIZES; ++variant)
        best = cycles_with(p, caps, variant) < cycles_with(p, caps, best) ? variant : best;
    return best;
}

static double cycles(const conv_problem *p, const device_caps *caps)
{
    return cycles_with(p, caps, best_variant(p, caps));
}

static fused_filters partition(workspace_layout *room, const conv_problem *p, const windows *w)
{
    return take_window_filters(room, p, fused_twiddles(w) + p->filters * fused_points(w));
}

static resla_status create(conv_solver *solver, device *gpu)
{
    const conv_problem *p = &solver->problem;
    solver->variant = best_variant(p, &gpu->caps);
    const windows w = windows_of(p, solver->variant);
    workspace_layout room = {NULL, 0};
    (void)partition(&room, p, &w);
    solver->prepared_size = room.size;
    return RESLA_OK;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    (void)workspace;
    const windows w = windows_of(&solver->problem, solver->variant);
    const fused_filters at = partition(&(workspace_layout){prepared, 0}, &solver->problem, &w);
    launch_fused_filter(gpu->stream, &solver->problem, &w, filter, &at);
    return RESLA_OK;
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    (void)workspace;
    const windows w = windows_of(&solver->problem, solver->variant);
    const fused_filters at = partition(&(workspace_layout){(char *)prepared, 0}, &solver->problem, &w);
    launch_fused_conv(gpu->stream, &solver->problem, &w, in, &at, out);
    return RESLA_OK;
}

const conv_method fused_conv_method = {
    .name = "fused",
    .reason = "the filter fits a window that is transformed on the chip, in one pass",
    .limits = "the filter must have taps along at most two axes, and fit a window of 16384 or 64 x 128 "
              "points: 4096 in "
              "double, or on a card with little shared memory",
    .cycles = cycles,
    .create = create,
    .set_filter = set_filter,
    .run = run};
