/* Convolution through cuFFT, which does any plain problem in three or more passes over memory. */
#include "fft/common/conv_strays.h"
#include "fft/common/spectral.h"
#include "fft/common/tuning.h"
#include "fft/conv/whole_surveys.h"
#include "fft/conv_method.h"
#include "fft/cufft/cufft_length.h"
#include "fft/fft.h"

#include <stdlib.h>

static double cycles(const conv_problem *p, const device_caps *caps)
{
    if (!conv_is_plain(p))
        return INFINITY;
    const spectral_shape shape = spectral_shape_of(p, &gpu_engine);
    const double element = (double)resla_dtype_size(p->dtype);
    const bool real = !dtype_is_complex(p->dtype);
    int passes = real; /* of one transform; real data takes another to be unpacked */
    for (int i = 0; i < 3; ++i)
        passes += (shape.lengths[i] > 1) + cufft_axis_is_long(shape.lengths[i], p->dtype);
    double moved = shape.points * (2 * (2 * passes + 1) + (double)p->filters / (double)p->signals);
    int launches = 2 * passes + 1 + real;
    if (shape.pads) {
        moved += (double)(p->signals * conv_entries(p)) + shape.points;
        launches +=
            1 + (1 + p->wraps) * ((shape.lengths[0] > p->x.length) + (shape.lengths[1] > p->y.length) +
                                  (shape.lengths[2] > p->z.length));
    }
    if (shape.crops) {
        moved += 2 * (double)(p->signals * conv_outputs(p));
        launches += 1;
    }
    return moved * element / CONV_BYTES_A_CYCLE +
           (double)launches * CONV_LAUNCH_CYCLES * caps->multiprocessors;
}

/* The surveys take the first pieces of the prepared filters and of the workspace. The rest is for the
 * transforms. */
static resla_status create(conv_solver *solver, device *gpu)
{
    TRY(spectral_create(solver, &gpu_engine, gpu));
    workspace_layout prepared = {NULL, 0}, workspace = {NULL, 0};
    (void)take_filters(&prepared, &solver->problem, gpu);
    (void)take_signals(&workspace, &solver->problem, gpu);
    (void)layout_take_rest(&prepared, solver->prepared_size);
    (void)layout_take_rest(&workspace, solver->workspace_size);
    solver->prepared_size = prepared.size;
    solver->workspace_size = workspace.size;
    return RESLA_OK;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    workspace_layout room = {prepared, 0};
    const plane_survey survey = take_filters(&room, &solver->problem, gpu);
    launch_filter_survey(gpu->stream, &solver->problem, &survey, filter);
    return spectral_set_filter(solver, gpu, filter, layout_take_rest(&room, 0), workspace);
}

/* The survey pads contiguous rows as it reads them. Others would waste most of each access, so a pass that
 * turns its tiles pads them, and the survey reads the result. */
static void survey_and_pad(const conv_solver *solver, device *gpu, conv_surveys surveys, const void *in,
                           void *padded)
{
    conv_problem p = solver->problem;
    if (!padded || llabs(p.x.in_stride) <= 1) {
        surveys.signals.copy = padded;
        launch_signal_survey(gpu->stream, &p, &surveys, in, NULL);
        return;
    }
    spectral_pad(solver, gpu, in, padded);
    p.x.in_stride = 1, p.y.in_stride = surveys.signals.pitch,
    p.z.in_stride = p.y.in_stride * surveys.signals.rows;
    for (int i = 0; i < p.batch_axes; ++i)
        p.batch[i].in_stride = i ? p.batch[i - 1].in_stride * p.batch[i - 1].length : surveys.signals.room;
    launch_signal_survey(gpu->stream, &p, &surveys, padded, NULL);
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    const conv_problem *p = &solver->problem;
    workspace_layout filters = {(char *)prepared, 0}, room = {workspace, 0};
    conv_surveys surveys = {take_signals(&room, p, gpu), .filters = take_filters(&filters, p, gpu)};
    void *rest = layout_take_rest(&room, 0);
    const resla_array padded = spectral_padded(solver, rest);
    surveys.signals.pitch = padded.shape[0];
    surveys.signals.rows = conv_axis_is_trivial(&p->y) ? 1 : padded.shape[1];
    surveys.signals.room = array_count(&padded) / p->signals;
    const bool samples = !padded.data && !p->integers && reaches_all_entries(p);
    if (!samples)
        survey_and_pad(solver, gpu, surveys, in, padded.data);
    TRY(spectral_run_padded(solver, gpu, in, layout_take_rest(&filters, 0), out, rest));
    if (samples)
        launch_signal_survey(gpu->stream, p, &surveys, in, out);
    launch_mend(gpu->stream, p, &surveys, in, out);
    return RESLA_OK;
}

const conv_method cufft_conv_method = {.name = "cufft",
                                       .reason = "no method of one pass is faster for these shapes",
                                       .cycles = cycles,
                                       .create = create,
                                       .set_filter = set_filter,
                                       .run = run,
                                       .destroy = spectral_destroy};
