/* Finding the peak, the tallest cliff and the peak of each cell, in a signal or a filter. A warp owns a cell,
 * and every function here is called by whole warps unless it says otherwise. */
#pragma once

#include "fft/kernels/cells.h"
#include "fft/kernels/signals.cuh"
#include "runtime/conv_strays.h"

template <class T>
DEVICE real_of<T> size_of(T x)
{
    return is_complex<T> ? larger(fabs(re(x)), fabs(im(x))) : fabs(re(x));
}

DEVICE box cell_of(const cell_grid &grid, unsigned number)
{
    const unsigned row = grid.y_bits ? number / grid.across : 0;
    const int64_t top = grid.area.top + (int64_t(row) << grid.y_bits),
                  left = grid.area.left + (int64_t(number - row * grid.across) << grid.x_bits);
    return {top, left, min(top + (1 << grid.y_bits), grid.area.bottom),
            min(left + (1 << grid.x_bits), grid.area.right)};
}

/* Which cells of a grid a warp takes: those of part `part` in `parts`, shared with the rest of its block. */
struct cell_share {
    unsigned first, step;

    DEVICE explicit cell_share(unsigned part = 0, unsigned parts = 1)
        : first(part * warp_count() + warp_id()), step(parts * warp_count())
    {
    }
};

/* The greatest of the threads' heights. For a whole block, which passes barriers before and after. */
DEVICE heights block_heights(heights own)
{
    __shared__ heights of_warp[WARP];
    own = {warp_max(own.peak), warp_max(own.cliff)};
    __syncthreads();
    if (lane_id() == 0)
        of_warp[warp_id()] = own;
    __syncthreads();
    own = of_warp[lane_id() % warp_count()];
    return {warp_max(own.peak), warp_max(own.cliff)};
}

enum loudness : unsigned { ALL_ZERO, QUIET, LOUD };

template <class T>
struct surveyed {
    using R = real_of<T>;

    plane<T> entries;
    int64_t height, width;
    bool wraps;
    cell_grid grid;
    R *cells;
    R loud; /* as loud_size gives it, once the heights are known */

    DEVICE const T *at(int64_t y, int64_t x) const
    {
        return entries.at(conv_wrapped(y, height), conv_wrapped(x, width));
    }

    /* Fills in the cells, and returns the block's heights. Beyond an end, the last entry counts again. */
    template <int BITS>
    DEVICE heights survey(cell_share share) const
    {
        const int64_t across = entries.x_stride, down = entries.y_stride;
        const int x_mask = (1 << grid.x_bits) - 1;
        R peak = 0, cliff = 0;
        for (unsigned number = share.first; number < grid.count; number += share.step) {
            const box cell = cell_of(grid, number);
            R largest = 0, test = 0;
            const auto look = [&](const T *entry, int64_t before, int64_t after) {
                const T value = *entry;
                test = finite_test(value, test);
                const R first = size_of(entry[-before]), own = size_of(value), last = size_of(entry[after]);
                largest = larger(largest, own);
                cliff = larger(cliff, CLIFF_OF(first, own, last));
            };
            if (cell.top >= 0 && cell.bottom <= height && cell.left > 0 && cell.right < width &&
                (cell.bottom - cell.top) * (cell.right - cell.left) == 1 << BITS) {
                const T *const first =
                    entries.at(cell.top + (lane_id() >> grid.x_bits), cell.left + (lane_id() & x_mask));
                const int64_t step = grid.y_bits ? (WARP >> grid.x_bits) * down : WARP * across;
#pragma unroll
                for (int i = 0; i < (1 << BITS) / WARP; ++i)
                    look(first + i * step, across, across);
            } else {
#pragma unroll
                for (int i = 0; i < (1 << BITS) / WARP; ++i) {
                    const int point = lane_id() + i * WARP;
                    const int64_t y = min(cell.top + (point >> grid.x_bits), cell.bottom - 1),
                                  x = conv_wrapped(min(cell.left + (point & x_mask), cell.right - 1), width);
                    look(at(y, x), x > 0 ? across : 0, x + 1 < width ? across : 0);
                }
            }
            /* What has no cliff along the rows spans them, and so shows in the first column. */
            if (cell.left == grid.area.left && height > 1)
                for (int64_t row = cell.top + lane_id(); row < cell.bottom; row += WARP) {
                    const int64_t y = conv_wrapped(row, height);
                    look(at(y, cell.left), y > 0 ? down : 0, y + 1 < height ? down : 0);
                }
            largest = warp_max(test == 0 ? largest : R(INFINITY));
            peak = larger(peak, largest);
            if (lane_id() == 0)
                cells[number] = largest;
        }
        return block_heights({peak, cliff});
    }

    /* Of the entries in a box. With `first` and `step`, of only those of its cells. For one thread. */
    __device__ __noinline__ loudness loudness_in(box b, unsigned first = 0, unsigned step = 1) const
    {
        const box &area = grid.area;
        b = {max(b.top, area.top), max(b.left, area.left), min(b.bottom, area.bottom),
             min(b.right, area.right)};
        if (b.top >= b.bottom || b.left >= b.right)
            return ALL_ZERO;
        const unsigned top = unsigned((b.top - area.top) >> grid.y_bits),
                       left = unsigned((b.left - area.left) >> grid.x_bits);
        const unsigned rows = unsigned((b.bottom - 1 - area.top) >> grid.y_bits) - top + 1,
                       columns = unsigned((b.right - 1 - area.left) >> grid.x_bits) - left + 1;
        loudness found = ALL_ZERO;
        for (unsigned i = first; i < rows * columns; i += step) {
            const unsigned row = rows > 1 ? i / columns : 0,
                           number = (top + row) * grid.across + left + i - row * columns;
            const loudness most = loudness_of(cells[number]);
            if (most <= found)
                continue;
            const box cell = cell_of(grid, number);
            const box part = {max(b.top, cell.top), max(b.left, cell.left), min(b.bottom, cell.bottom),
                              min(b.right, cell.right)};
            if (part.top == cell.top && part.left == cell.left && part.bottom == cell.bottom &&
                part.right == cell.right)
                found = most;
            for (int64_t y = part.top; y < part.bottom && found < most; ++y)
                for (int64_t x = part.left; x < part.right && found < most; ++x)
                    found = loudness(max(found, loudness_of(size_of(*at(y, x)))));
            if (found == LOUD)
                break;
        }
        return found;
    }

    DEVICE loudness loudness_of(R size) const
    {
        return size == 0 ? ALL_ZERO : size < loud ? QUIET : LOUD;
    }

    DEVICE loudness warp_loudness_in(box b) const
    {
        return loudness(warp_max(unsigned(loudness_in(b, lane_id(), WARP))));
    }
};

template <class T>
DEVICE surveyed<T> surveyed_signal(const conv_problem &p, const T *in, const cell_grid &grid,
                                   real_of<T> *cells)
{
    return {{in, p.y.in_stride, p.x.in_stride}, p.y.length, p.x.length, p.wraps, grid, cells, 0};
}

template <class T>
DEVICE surveyed<T> kept_filter(const conv_problem &p, const kept_filters &kept, int64_t number)
{
    return {{static_cast<const T *>(kept.taps) + number * p.y.taps * p.x.taps, p.x.taps, 1},
            p.y.taps,
            p.x.taps,
            false,
            kept.grid,
            static_cast<real_of<T> *>(kept.cells) + number * kept.grid.count,
            0};
}

/* Keeps a part of one of the caller's filters, and returns its heights. For a whole block. */
template <class T>
DEVICE heights keep_filter(const conv_problem &p, const kept_filters &kept, const T *filters, int64_t number,
                           unsigned part)
{
    surveyed<T> g = kept_filter<T>(p, kept, number);
    T *const taps = const_cast<T *>(g.entries.data);
    g.entries = given_filter(p, filters, number);
#pragma unroll 4
    for (int64_t i = int64_t(part) * blockDim.x + threadIdx.x; i < p.y.taps * p.x.taps;
         i += int64_t(kept.parts) * blockDim.x) {
        const int64_t y = p.y.taps > 1 ? i / p.x.taps : 0;
        taps[i] = tap(p, g.entries, y, i - y * p.x.taps);
    }
    return g.template survey<CELL_BITS>(cell_share(part, kept.parts));
}
