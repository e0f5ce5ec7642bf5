/* The cells by which the GPU looks for strays (fft/common/conv_strays.h). */
#ifndef RESLA_FFT_CONV_CELLS_H
#define RESLA_FFT_CONV_CELLS_H

#include "fft/common/conv_problem.h"

enum { CELL_BITS = 8 }; /* a cell has 2^CELL_BITS entries */

/* A signal or a filter in cells of 2^CELL_BITS entries, numbered by slices and then by rows. A cell lies in
 * one slice. It is one row, or else no wider than a warp. */
typedef struct cell_grid {
    int64_t depth, height, width;
    int y_bits, x_bits;
    unsigned across, in_slice, count;
} cell_grid;

static inline HOST_DEVICE cell_grid cell_grid_of(int64_t depth, int64_t height, int64_t width)
{
    int x_bits = height == 1 ? CELL_BITS : 5;
    while (height > 1 && x_bits > 0 && width <= 1 << (x_bits - 1))
        --x_bits;
    const unsigned across = (unsigned)((width - 1) >> x_bits) + 1;
    const unsigned down = (unsigned)((height - 1) >> (CELL_BITS - x_bits)) + 1;
    const cell_grid grid = {depth,  height, width,         CELL_BITS - x_bits,
                            x_bits, across, across * down, across * down * (unsigned)depth};
    return grid;
}

/* Of some entries. A NaN counts as Inf. */
typedef struct heights {
    double peak, cliff;
} heights;

/* Of each of several planes in turn: the heights of each of its `parts`, which is a block's share; the peak
 * of each cell; and, unless `copy` is NULL, its entries by rows of `pitch` and slices of `rows`, with `room`
 * elements for a plane. */
typedef struct plane_survey {
    cell_grid grid;
    int parts;
    heights *found;
    void *cells, *copy;
    int64_t pitch, rows, room;
} plane_survey;

#endif
