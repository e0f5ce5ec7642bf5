/* Finding the peak, the tallest cliff and the peak of each cell, in a signal or a filter, while copying it. A
 * warp owns a cell and holds it in registers. Only a cell whose sizes lie far enough apart is searched for
 * cliffs. */
#pragma once

#include "fft/common/conv_strays.h"
#include "fft/conv/cells.h"
#include "fft/conv/signals.cuh"

/* What an entry that is stored as E is worked on as. */
template <class E>
using value_of = std::conditional_t<std::is_integral_v<E>, float, E>;

template <class E>
DEVICE real_of<value_of<E>> size_of(E entry)
{
    const value_of<E> x = entry;
    return is_complex<value_of<E>> ? larger(fabs(re(x)), fabs(im(x))) : fabs(re(x));
}

/* Rows from `top` to before `bottom`, and columns likewise. */
struct box {
    int64_t top, left, bottom, right;
};

DEVICE unsigned slice_of(const cell_grid &grid, unsigned number)
{
    return grid.depth > 1 ? number / grid.in_slice : 0;
}

DEVICE box cell_in_slice(const cell_grid &grid, unsigned number)
{
    const unsigned row = grid.y_bits ? number / grid.across : 0;
    const int64_t top = int64_t(row) << grid.y_bits, left = int64_t(number - row * grid.across)
                                                            << grid.x_bits;
    return {top, left, min(top + (1 << grid.y_bits), grid.height),
            min(left + (1 << grid.x_bits), grid.width)};
}

/* Within its slice, for a number among all the cells. */
DEVICE box cell_of(const cell_grid &grid, unsigned number)
{
    return cell_in_slice(grid, number - slice_of(grid, number) * grid.in_slice);
}

/* The greatest of the threads' heights. For a whole block, which passes a barrier first. */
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

/* The thread's tallest cliff among those with the foot in a cell of slice z, at which `entries` starts. */
template <class E, class T = value_of<E>>
DEVICE real_of<T> cliff_in(const cell_grid &grid, plane<E> entries, int64_t z, box cell, bool along_rows)
{
    real_of<T> cliff = 0;
    const auto look = [&](const E *entry, int64_t at, int64_t length, int64_t stride) {
        const real_of<T> before = size_of(entry[at > 0 ? -stride : 0]), own = size_of(*entry),
                         after = size_of(entry[at + 1 < length ? stride : 0]);
        cliff = larger(cliff, CLIFF_OF(before, own, after));
    };
#pragma unroll 2
    for (int point = lane_id(); along_rows && point < 1 << CELL_BITS; point += WARP) {
        const int64_t y = cell.top + (point >> grid.x_bits),
                      x = cell.left + (point & ((1 << grid.x_bits) - 1));
        if (y < cell.bottom && x < cell.right && cliff_may_lie_at(y, x, grid.height, grid.width))
            look(entries.at(y, x), x, grid.width, entries.x_stride);
    }
#pragma unroll 1
    for (int64_t y = cell.top + lane_id() / 4; grid.y_bits && y < cell.bottom; y += WARP / 4)
        if (const int64_t x = cliff_column(lane_id() % 4, grid.width); x >= cell.left && x < cell.right)
            look(entries.at(y, x), y, grid.height, entries.y_stride);
    if (grid.depth > 1) {
        const int64_t y = cliff_column(lane_id() / 4, grid.height),
                      x = cliff_column(lane_id() % 4, grid.width);
        if (y >= cell.top && y < cell.bottom && x >= cell.left && x < cell.right)
            look(entries.at(y, x), z, grid.depth, entries.z_stride);
    }
    return cliff;
}

/* Surveys a part of plane `number`, and returns its heights. For a whole block. */
template <class E, class T = value_of<E>>
DEVICE heights survey_part(const plane_survey &survey, int64_t number, unsigned part, plane<E> operand,
                           bool conjugates)
{
    using R = real_of<T>;
    constexpr int EACH = (1 << CELL_BITS) / WARP;
    const cell_grid &grid = survey.grid;
    R peak = 0, cliff = 0;
    for (unsigned i = part * warp_count() + warp_id(); i < grid.count; i += survey.parts * warp_count()) {
        const box cell = cell_of(grid, i);
        const unsigned z = slice_of(grid, i);
        const plane<E> entries = operand.slice(z);
        const int last_row = int(cell.bottom - cell.top) - 1, last_column = int(cell.right - cell.left) - 1;
        /* A thread's entries follow each other down a column, or along the cell's one row. */
        const bool down = grid.y_bits;
        const int column = down ? min(lane_id() & ((1 << grid.x_bits) - 1), last_column) : 0;
        const auto place = [&](int k) {
            return min((lane_id() + k * WARP) >> (down ? grid.x_bits : 0), down ? last_row : last_column);
        };
        const plane<E> own = {entries.at(cell.top, cell.left), entries.y_stride, entries.x_stride};
        T held[EACH];
#pragma unroll
        for (int k = 0; k < EACH; ++k)
            held[k] = own.at(0, column)[place(k) * (down ? own.y_stride : own.x_stride)];
        const R beside =
            size_of(*own.at(min(lane_id() / 2, last_row),
                            lane_id() % 2 ? last_column + (cell.right < grid.width) : -(cell.left > 0)));
        R largest = 0, least = beside, test = 0;
#pragma unroll
        for (int k = 0; k < EACH; ++k) {
            test = finite_test(held[k], test);
            largest = larger(largest, size_of(held[k]));
            least = -larger(-least, -size_of(held[k]));
        }
        if (survey.copy) {
            whole<T> *const copy = static_cast<whole<T> *>(survey.copy) + number * survey.room +
                                   (z * survey.rows + cell.top) * survey.pitch + cell.left;
#pragma unroll
            for (int k = 0; k < EACH; ++k)
                copy[column + place(k) * (down ? survey.pitch : 1)] = {conjugates ? conjugate(held[k])
                                                                                  : held[k]};
        }
        largest = warp_max(test == 0 ? largest : R(INFINITY));
        const R highest = warp_max(larger(largest, beside));
        peak = larger(peak, largest);
        if (lane_id() == 0)
            static_cast<R *>(survey.cells)[number * grid.count + i] = largest;
        cliff = larger(
            cliff, cliff_in(grid, entries, z, cell, __any_sync(ALL_LANES, least * R(CLIFF_RATIO) < highest)));
    }
    return block_heights({peak, cliff});
}

template <class T>
DEVICE plane<T> copy_of(const plane_survey &survey, int64_t number)
{
    return {static_cast<const T *>(survey.copy) + number * survey.room, survey.pitch, 1,
            survey.rows * survey.pitch};
}
