/* The launchers of the fused convolution. */
#ifndef RESLA_FFT_CONV_FUSED_H
#define RESLA_FFT_CONV_FUSED_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/common/conv_strays.h"
#include "fft/conv/cells.h"
#include "runtime/base/view.h"

enum {
    FUSED_HELD = 16,        /* a window has points / FUSED_HELD threads */
    FUSED_MIN_THREADS = 128 /* a block has threads >= FUSED_MIN_THREADS */
};

/* The windows for which there are kernels, as logarithms of their sides. Double precision has no large
 * ones. */
#define FUSED_WINDOWS(with)                                                                                  \
    with(0, 6) with(0, 7) with(0, 8) with(0, 9) with(0, 10) with(0, 11) with(0, 12) with(0, 13) with(0, 14)  \
        with(5, 5) with(6, 6) with(6, 7)
enum { FUSED_LARGE_LOG = 13 }; /* a window is large if points >= 2^FUSED_LARGE_LOG */

/* The windows that also have a kernel for problems in RESLA_F32 that are not plain. */
#define FUSED_TAKES_PIXELS(log_y, log_x) ((log_y) > 0 || ((log_x) >= 8 && (log_x) <= 12 && (log_x) % 2 == 0))

/* Along it, window w holds `size` inputs from start + w step, and its first `step` results are outputs from
 * w step on. The filter is turned back by `turn` to make that so. Every output has in reach an aligned
 * run of `run` entries (along y, any run), or else if `ends` the first or the last entry of the input. */
typedef struct window_axis {
    int log, size; /* the first is for the kernels of FUSED_WINDOWS */
    int64_t count, start, step, turn;
    int run;
    bool ends;
} window_axis;

/* Real windows are transformed two at a time, if one signal has two. */
typedef struct windows {
    window_axis y, x;
    int64_t transforms; /* for each signal */
    bool tests_runs;    /* false if a stray could do no harm */
} windows;

static inline int64_t fused_points(const windows *w)
{
    return (int64_t)w->y.size * w->x.size;
}

/* In complex numbers: a block's shared memory; and the twiddles, which the filters' spectra follow. */
static inline int64_t fused_shared(const windows *w)
{
    return max64(fused_points(w), (int64_t)FUSED_HELD * FUSED_MIN_THREADS) / FUSED_HELD * (FUSED_HELD + 1);
}

static inline int64_t fused_twiddles(const windows *w)
{
    return 12 * fused_points(w) / FUSED_HELD;
}

/* What a window needs to know of its filter: peak_range_of it, as leading words of the data's precision; and,
 * if the filter has a cliff, a loud tap, whether some output does not use it, and loud_size. For the rest see
 * gentle.cuh. */
typedef struct filter_limits {
    unsigned least, beyond; /* least <= peak < beyond */
    int loud_y, loud_x;
    bool spoils_ends, is_gentle;
    double loud;
} filter_limits;

/* The pieces of the prepared filters. */
typedef struct fused_filters {
    void *spectra; /* after the twiddles */
    filter_limits *limits;
    plane_survey survey;
    struct fused_job *job;
} fused_filters;

/* A copy of the kernel's arguments, for the rare call that it makes. */
typedef struct fused_job {
    conv_problem p;
    windows w;
    fused_filters filters;
} fused_job;

/* The windows of these sides that cover a problem of one or two axes, with no runs. There are no transforms
 * if the filter does not fit. */
windows windows_cover(const conv_problem *p, int64_t height, int64_t width);

/* Fills in all of `prepared` but the spectra, and so many twiddles before those. */
void launch_keep(void *stream, const conv_problem *p, const windows *w, const void *filter,
                 const fused_filters *prepared, int twiddles);

void launch_fused_filter(void *stream, const conv_problem *p, const windows *w, const void *filter,
                         const fused_filters *prepared);
void launch_fused_conv(void *stream, const conv_problem *p, const windows *w, const void *in,
                       const fused_filters *prepared, void *out);

#ifdef __cplusplus
}
#endif
#endif
