/* Room for what the methods that transform find out about signals and filters. */
#ifndef RESLA_FFT_CONV_SURVEY_H
#define RESLA_FFT_CONV_SURVEY_H

#include "fft/conv/cells.h"
#include "runtime/base/layout.h"

static inline plane_survey take_survey(workspace_layout *room, resla_dtype dtype, int64_t planes,
                                       cell_grid grid, int parts)
{
    plane_survey survey = {grid, .parts = parts};
    survey.found = layout_take(room, planes, parts, sizeof *survey.found);
    survey.cells = layout_take(room, planes, grid.count, resla_dtype_size(resla_real_dtype(dtype)));
    return survey;
}

/* With a copy of each g, for the sums. */
static inline plane_survey take_filter_survey(workspace_layout *room, const conv_problem *p, int parts)
{
    plane_survey survey =
        take_survey(room, p->dtype, p->filters, cell_grid_of(p->z.taps, p->y.taps, p->x.taps), parts);
    survey.pitch = p->x.taps;
    survey.rows = p->y.taps;
    survey.room = conv_taps(p);
    survey.copy = layout_take(room, p->filters, survey.room, resla_dtype_size(p->dtype));
    return survey;
}

#endif
