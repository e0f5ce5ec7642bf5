/* The launchers that guard a convolution of whole signals by transforms, as runtime/conv_strays.h asks. */
#ifndef RESLA_FFT_KERNELS_STRAYS_H
#define RESLA_FFT_KERNELS_STRAYS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/kernels/cells.h"

enum { SURVEY_THREADS = 256 };

/* For each signal in turn: the heights of each of its `parts`, which is a block's share, and the peak of each
 * cell. */
typedef struct signal_survey {
    cell_grid grid;
    int parts;
    heights *found;
    void *cells;
    double points; /* of a transform */
} signal_survey;

void launch_keep_filters(void *stream, const conv_problem *p, const kept_filters *kept, const void *filter);

/* `out` is NULL unless every output has every entry in reach. It is then the transforms' result. */
void launch_survey(void *stream, const conv_problem *p, const kept_filters *kept, const signal_survey *survey,
                   const void *in, const void *out);

void launch_mend(void *stream, const conv_problem *p, const kept_filters *kept, const signal_survey *survey,
                 const void *in, void *out);

#ifdef __cplusplus
}
#endif
#endif
