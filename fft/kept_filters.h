/* Room for what the methods that transform keep beside a filter's spectrum. */
#ifndef RESLA_FFT_KEPT_FILTERS_H
#define RESLA_FFT_KEPT_FILTERS_H

#include "fft/kernels/cells.h"
#include "runtime/layout.h"

static inline cell_grid filter_grid(const conv_problem *p)
{
    return cell_grid_of((box){0, 0, p->y.taps, p->x.taps}, CELL_BITS);
}

static inline kept_filters take_kept_filters(layout *room, const conv_problem *p, int parts)
{
    kept_filters kept = {filter_grid(p), .parts = parts};
    kept.found = layout_take(room, p->filters, parts, sizeof *kept.found);
    kept.cells = layout_take(room, p->filters, kept.grid.count, resla_dtype_size(resla_real_dtype(p->dtype)));
    kept.taps = layout_take(room, p->filters, p->y.taps * p->x.taps, resla_dtype_size(p->dtype));
    return kept;
}

#endif
