/* Windows of any smooth size (fft/block/stages.h), for the method "mixed-radix". */
#ifndef RESLA_FFT_CONV_ROWS_H
#define RESLA_FFT_CONV_ROWS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/block/stages.h"
#include "fft/conv/fused.h"

/* What a block keeps of a row of a transform, which has one complex window or two real ones. */
typedef struct window_row {
    int64_t in[2], out[2]; /* the start of the signal's row, and the window's first output */
    int start[2], outputs[2];
    int64_t spectrum; /* where it starts */
    unsigned filter, piece, peak;
    bool is_suspect;
    bool is_passed; /* then `in` is the first output's own entry */
} window_row;

typedef struct rows_job {
    block_fft f;
    conv_problem p; /* as rows_can_do allows */
    windows w;
    int64_t y_period;
    int x_period;   /* with which the input repeats, or zero */
    int rows;       /* of each transform */
    double scale;   /* of the spectra that are written */
    bool in_tables; /* the spectra are the filters', laid out for multiply_spectra */
} rows_job;

/* Whether there is a kernel for it, which can index it. */
bool rows_can_do(const conv_problem *p);

/* Of reading and writing. */
double window_point_cycles(const conv_problem *p);

/* For all the rows of these windows. */
block_request rows_request(const conv_problem *p, const windows *w);

/* The sizes to try along an axis, in turn from zero and back to it. */
int64_t next_window_size(const conv_problem *p, const conv_axis *axis, int64_t size);

/* For all the rows of the problem's windows. */
rows_job rows_job_of(const conv_problem *p, const windows *w, const block_fft *f);

/* For the filters of that job, as a survey has copied them: each is one window, turned as window_axis says.
 */
rows_job rows_job_of_filters(const rows_job *signals);

/* The whole of a convolution along one axis. */
void launch_rows_conv(void *stream, const rows_job *job, const void *in, const fused_filters *filters,
                      void *out);

/* Its two halves, with the spectra of the rows in memory. `peaks` may be NULL; it gets each row's, as a word
 * (magnitude.cuh). The inverse reads only the passed channels of `in`. */
void launch_rows_forward(void *stream, const rows_job *job, const void *in, void *spectra, unsigned *peaks);
void launch_rows_inverse(void *stream, const rows_job *job, const void *in, void *spectra, void *out);

/* Convolves the columns of those spectra in place, or with no `filters` only transforms them. */
void launch_columns(void *stream, const rows_job *job, const block_fft *columns, const void *filters,
                    void *spectra);

#ifdef __cplusplus
}
#endif
#endif
