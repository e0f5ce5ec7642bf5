/* The cells by which the GPU looks for strays (runtime/conv_strays.h), and what it keeps of a filter. */
#ifndef RESLA_FFT_KERNELS_CELLS_H
#define RESLA_FFT_KERNELS_CELLS_H

#include "runtime/conv_problem.h"

/* A cell of a filter or of a whole signal has 2^CELL_BITS entries, and belongs to a warp. */
enum { CELL_BITS = 8 };

/* Rows from `top` to before `bottom`, and columns likewise. */
typedef struct box {
    int64_t top, left, bottom, right;
} box;

/* An area in cells of 2^y_bits x 2^x_bits entries, numbered by rows. A cell is one row, or else no wider than
 * a warp. */
typedef struct cell_grid {
    box area;
    int y_bits, x_bits;
    unsigned across, count;
} cell_grid;

EITHER_SIDE cell_grid cell_grid_of(box area, int bits)
{
    const int64_t height = area.bottom - area.top, width = area.right - area.left;
    int x_bits = height == 1 ? bits : bits - 3;
    while (height > 1 && x_bits > 0 && width <= 1 << (x_bits - 1))
        --x_bits;
    const unsigned across = (unsigned)((width - 1) >> x_bits) + 1;
    const unsigned down = (unsigned)((height - 1) >> (bits - x_bits)) + 1;
    const cell_grid grid = {area, bits - x_bits, x_bits, across, across * down};
    return grid;
}

/* The entries of the input that these outputs have in reach. If it is periodic they may lie around it. */
EITHER_SIDE box entries_in_reach(const conv_problem *p, box outputs)
{
    box reach = {outputs.top + p->y.offset + 1 - p->y.taps, outputs.left + p->x.offset + 1 - p->x.taps,
                 outputs.bottom + p->y.offset, outputs.right + p->x.offset};
    if (!p->wraps) {
        reach.top = reach.top < 0 ? 0 : reach.top;
        reach.left = reach.left < 0 ? 0 : reach.left;
        reach.bottom = reach.bottom < p->y.length ? reach.bottom : p->y.length;
        reach.right = reach.right < p->x.length ? reach.right : p->x.length;
    }
    return reach;
}

/* Of some entries. A NaN counts as Inf. */
typedef struct heights {
    double peak, cliff;
} heights;

/* For each filter in turn: the heights of each of its `parts`; the peak of each cell; and g, by rows. */
typedef struct kept_filters {
    cell_grid grid;
    int parts;
    heights *found;
    void *cells, *taps;
} kept_filters;

#endif
