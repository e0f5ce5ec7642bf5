/* The launchers that guard a convolution of whole signals by transforms, as fft/common/conv_strays.h asks. A
 * problem that is not plain must be in RESLA_F32, with a near border and no depth, and is not copied. */
#ifndef RESLA_FFT_CONV_STRAYS_H
#define RESLA_FFT_CONV_STRAYS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/conv/cells.h"

enum { SURVEY_THREADS = 256 }; /* in a block */

/* The signals' `pitch`, `rows` and `room` are those of the transforms. Their copy, if any, is padded as
 * spectral.h says. */
typedef struct conv_surveys {
    plane_survey signals, filters;

    /* Optional: the peaks that a method has found, as words, of so many rows in each of so many transforms of
     * a signal, which are numbered as items. A few samples then settle most signals. */
    unsigned *row_peaks;
    int transforms, rows;

    bool *are_gentle; /* optional: for each filter (gentle.cuh) */
} conv_surveys;

void launch_filter_survey(void *stream, const conv_problem *p, const plane_survey *survey,
                          const void *filter);

/* Fills in `are_gentle`, after the filters' survey. The filters must be in RESLA_F32. */
void launch_gentle_test(void *stream, const conv_problem *p, const conv_surveys *surveys);

/* `out` is NULL unless there is no copy and every output has every entry in reach. It is then the transforms'
 * result. */
void launch_signal_survey(void *stream, const conv_problem *p, const conv_surveys *surveys, const void *in,
                          const void *out);

void launch_mend(void *stream, const conv_problem *p, const conv_surveys *surveys, const void *in, void *out);

#ifdef __cplusplus
}
#endif
#endif
