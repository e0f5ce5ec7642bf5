#include "fft/conv/rows.h"

#include "fft/conv/traffic.h"

#include <stdlib.h>

bool rows_can_do(const conv_problem *p)
{
    const double most = INT32_MAX / 4;
    const bool takes_pixels = p->dtype == RESLA_F32 && !is_one_row(p) && conv_border_is_near(p);
    return (conv_is_plain(p) || takes_pixels) && !conv_has_depth(p) && p->x.taps <= BLOCK_MAX_BYTES &&
           (double)(p->x.length + BLOCK_MAX_BYTES) * (double)(llabs(p->x.in_stride) + p->x.out_stride) < most;
}

double window_point_cycles(const conv_problem *p)
{
    return dtype_is_complex(p->dtype) ? WINDOW_COMPLEX_CYCLES : WINDOW_REAL_CYCLES;
}

block_request rows_request(const conv_problem *p, const windows *w)
{
    return (block_request){1,
                           {w->x.size},
                           dtype_is_single(p->dtype),
                           p->signals * w->transforms * w->y.size,
                           .line_bytes = sizeof(window_row),
                           .keeps_words = true};
}

/* Multiples of the largest radix are the quickest, but a periodic input is best in a window of its own size.
 */
int64_t next_window_size(const conv_problem *p, const conv_axis *axis, int64_t size)
{
    const int64_t most =
        min64(BLOCK_MAX_BYTES / (2 * sizeof(float)), 2 * (axis->length + axis->taps + MAX_RADIX));
    for (size = max64(max64(size, MAX_RADIX) + 1, axis->taps); size <= most; ++size)
        if ((size % MAX_RADIX == 0 || (p->wraps && size == axis->length)) && length_is_smooth(size))
            return size;
    return 0;
}

rows_job rows_job_of(const conv_problem *p, const windows *w, const block_fft *f)
{
    return (rows_job){*f,
                      *p,
                      *w,
                      p->wraps ? p->y.length : 0,
                      p->wraps ? (int)p->x.length : 0,
                      w->y.size,
                      .scale = 1,
                      .in_tables = is_one_row(p)};
}

rows_job rows_job_of_filters(const rows_job *signals)
{
    rows_job job = *signals;
    const conv_problem *p = &signals->p;
    job.p.x = (conv_axis){p->x.taps, .in_stride = 1};
    job.p.y = (conv_axis){p->y.taps, .in_stride = p->x.taps};
    job.p.batch_axes = 1;
    job.p.batch[0] = (conv_batch_axis){p->filters, .in_stride = conv_taps(p), .filter_step = 1};
    job.p.signals = p->filters;
    job.p.in_type = job.p.out_type = p->dtype;
    job.p.border = CONV_BORDER_ZERO, job.p.passes = false;
    job.w.x.start = job.w.x.turn, job.w.y.start = job.w.y.turn;
    job.w.transforms = job.w.x.count = job.w.y.count = 1;
    job.x_period = job.w.x.size, job.y_period = job.w.y.size;
    job.scale = 1 / (double)fused_points(&job.w);
    return job;
}
