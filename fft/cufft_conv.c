/* Convolution through cuFFT, which does any problem in three or more passes over memory. */
#include "fft/conv_method.h"
#include "fft/cufft_length.h"
#include "fft/fft.h"
#include "fft/kept_filters.h"
#include "fft/kernels/strays.h"
#include "fft/tuning.h"
#include "runtime/conv_strays.h"
#include "runtime/spectral.h"

static double cycles(const conv_problem *p, const device_facts *facts)
{
    const spectral_shape shape = spectral_shape_of(p, &gpu_engine);
    const double element = (double)resla_dtype_size(p->dtype);
    const bool real = !dtype_is_complex(p->dtype);
    int passes = real; /* of one transform; real data takes another to be unpacked */
    for (int i = 0; i < 2; ++i)
        passes += (shape.lengths[i] > 1) + cufft_axis_is_long(shape.lengths[i], p->dtype);
    double moved = shape.points * (2 * (2 * passes + 1) + (double)p->filters / (double)p->signals);
    int launches = 2 * passes + 1 + real;
    if (shape.pads) {
        moved += (double)(p->signals * p->y.length * p->x.length) + shape.points;
        launches +=
            1 + (1 + p->wraps) * ((shape.lengths[0] > p->x.length) + (shape.lengths[1] > p->y.length));
    }
    if (shape.crops) {
        moved += 2 * (double)(p->signals * p->y.outputs * p->x.outputs);
        launches += 1;
    }
    return moved * element / CONV_BYTES_A_CYCLE +
           (double)launches * CONV_LAUNCH_CYCLES * facts->multiprocessors;
}

/* Blocks for each of `count` operands: enough to fill the card, with a cell for each warp. */
static int parts_for(const device *gpu, int64_t count, int64_t cells)
{
    return (int)min64(ceil_div(cells, SURVEY_THREADS / 32),
                      ceil_div((int64_t)SURVEY_BLOCKS * gpu->facts.multiprocessors, count));
}

/* These take the first pieces of the prepared filter and of the workspace. The rest is for the transforms. */
static kept_filters take_filters(layout *room, const conv_problem *p, const device *gpu)
{
    return take_kept_filters(room, p, parts_for(gpu, p->filters, filter_grid(p).count));
}

static signal_survey take_survey(layout *room, const conv_solver *solver, const device *gpu)
{
    const conv_problem *p = &solver->problem;
    const box outputs = {0, 0, p->y.outputs, p->x.outputs};
    signal_survey survey = {cell_grid_of(entries_in_reach(p, outputs), CELL_BITS),
                            .points = spectral_points(solver)};
    survey.parts =
        parts_for(gpu, p->signals, max64(survey.grid.count, cell_grid_of(outputs, CELL_BITS).count));
    survey.found = layout_take(room, p->signals, survey.parts, sizeof *survey.found);
    survey.cells =
        layout_take(room, p->signals, survey.grid.count, resla_dtype_size(resla_real_dtype(p->dtype)));
    return survey;
}

static resla_status create(conv_solver *solver, device *gpu)
{
    TRY(spectral_create(solver, &gpu_engine, gpu));
    layout prepared = {NULL, 0}, workspace = {NULL, 0};
    (void)take_filters(&prepared, &solver->problem, gpu);
    (void)take_survey(&workspace, solver, gpu);
    (void)layout_take_rest(&prepared, solver->prepared_size);
    (void)layout_take_rest(&workspace, solver->workspace_size);
    solver->prepared_size = prepared.size;
    solver->workspace_size = workspace.size;
    return RESLA_OK;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    layout room = {prepared, 0};
    const kept_filters kept = take_filters(&room, &solver->problem, gpu);
    launch_keep_filters(gpu->stream, &solver->problem, &kept, filter);
    return spectral_set_filter(solver, gpu, filter, layout_take_rest(&room, 0), workspace);
}

/* The survey comes first if it can, since it leaves the input in the cache. */
static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    const conv_problem *p = &solver->problem;
    layout filters = {(char *)prepared, 0}, room = {workspace, 0};
    const kept_filters kept = take_filters(&filters, p, gpu);
    const signal_survey survey = take_survey(&room, solver, gpu);
    const bool reaches_all =
        least_reach(&p->y, p->wraps) == p->y.length && least_reach(&p->x, p->wraps) == p->x.length;
    if (!reaches_all)
        launch_survey(gpu->stream, p, &kept, &survey, in, NULL);
    TRY(spectral_run(solver, gpu, in, layout_take_rest(&filters, 0), out, layout_take_rest(&room, 0)));
    if (reaches_all)
        launch_survey(gpu->stream, p, &kept, &survey, in, out);
    launch_mend(gpu->stream, p, &kept, &survey, in, out);
    return RESLA_OK;
}

const conv_method cufft_conv_method = {.name = "cufft",
                                       .reason = "no method of one pass is faster for these shapes",
                                       .cycles = cycles,
                                       .create = create,
                                       .set_filter = set_filter,
                                       .run = run,
                                       .destroy = spectral_destroy};
