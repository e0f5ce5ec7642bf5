/* Room for the surveys of whole signals and their filters (strays.h). */
#ifndef RESLA_FFT_CONV_WHOLE_SURVEYS_H
#define RESLA_FFT_CONV_WHOLE_SURVEYS_H

#include "fft/common/tuning.h"
#include "fft/conv/strays.h"
#include "fft/conv/survey.h"
#include "runtime/device/device.h"

/* Blocks for each of `count` operands: enough to fill the card, with a cell for each warp. The layout of a
 * plan's memory follows from this, so it must not depend on the stream. */
static inline int parts_for(const device *gpu, int64_t count, int64_t cells)
{
    return (int)min64(ceil_div(cells, SURVEY_THREADS / 32),
                      ceil_div((int64_t)SURVEY_BLOCKS * gpu->card.multiprocessors, count));
}

static inline plane_survey take_filters(workspace_layout *room, const conv_problem *p, const device *gpu)
{
    return take_filter_survey(
        room, p, parts_for(gpu, p->filters, cell_grid_of(p->z.taps, p->y.taps, p->x.taps).count));
}

static inline plane_survey take_signals(workspace_layout *room, const conv_problem *p, const device *gpu)
{
    const int parts = parts_for(
        gpu, p->signals,
        cell_grid_of(p->z.length + p->z.taps - 1, p->y.length + p->y.taps - 1, p->x.length + p->x.taps - 1)
            .count);
    return take_survey(room, p->dtype, p->signals, cell_grid_of(p->z.length, p->y.length, p->x.length),
                       parts);
}

#endif
