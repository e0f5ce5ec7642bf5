/* Room for the filters of the methods that work in windows. */
#ifndef RESLA_FFT_CONV_WINDOW_FILTERS_H
#define RESLA_FFT_CONV_WINDOW_FILTERS_H

#include "fft/conv/fused.h"
#include "fft/conv/survey.h"

/* With so many complex numbers for the spectra. */
static inline fused_filters take_window_filters(workspace_layout *room, const conv_problem *p,
                                                int64_t spectra)
{
    fused_filters at;
    at.spectra = layout_take(room, 1, spectra, complex_size(p->dtype));
    at.limits = layout_take(room, 1, p->filters, sizeof *at.limits);
    at.survey = take_filter_survey(room, p, 1);
    at.job = layout_take(room, 1, 1, sizeof *at.job);
    return at;
}

#endif
