/* Redoing the outputs of a convolution by transforms that runtime/conv_strays.h does not trust. A warp owns a
 * cell of outputs. Most cells are settled at once, by what all their outputs have in reach or by what any
 * has; otherwise each thread looks at the fringe that its own output adds to the former. */
#pragma once

#include "fft/kernels/survey.cuh"

/* How loud one operand is for the outputs of a cell. Output i has its entries from i + offset - span + 1 to
 * i + offset, where `span` is the other operand's length. */
template <class T>
struct cell_reach {
    const surveyed<T> &operand;
    box at_zero, shared = {};
    loudness least = LOUD, most = LOUD;

    DEVICE box moved(int64_t top, int64_t left, int64_t bottom, int64_t right) const
    {
        return {at_zero.top + top, at_zero.left + left, at_zero.bottom + bottom, at_zero.right + right};
    }

    DEVICE cell_reach(const conv_problem &p, const surveyed<T> &of, int64_t y_span, int64_t x_span, box cell)
        : operand(of), at_zero{p.y.offset + 1 - y_span, p.x.offset + 1 - x_span, p.y.offset + 1,
                               p.x.offset + 1}
    {
        if (operand.loud == 0)
            return;
        shared = moved(cell.bottom - 1, cell.right - 1, cell.top, cell.left);
        least = operand.warp_loudness_in(shared);
        if (least != LOUD)
            most = operand.warp_loudness_in(moved(cell.top, cell.left, cell.bottom - 1, cell.right - 1));
    }

    DEVICE loudness at(int64_t y, int64_t x) const
    {
        const box own = moved(y, x, y, x);
        if (least == most)
            return least;
        if (shared.top >= shared.bottom || shared.left >= shared.right)
            return operand.loudness_in(own);
        const box fringe[] = {{own.top, own.left, shared.top, own.right},
                              {shared.bottom, own.left, own.bottom, own.right},
                              {shared.top, own.left, shared.bottom, shared.left},
                              {shared.top, shared.right, shared.bottom, own.right}};
        loudness found = least;
#pragma unroll
        for (int side = 0; side < 4; ++side)
            if (found < most)
                found = loudness(max(found, operand.loudness_in(fringe[side])));
        return found;
    }
};

template <class T>
DEVICE T rounded(const conv_problem &p, T x)
{
    if constexpr (std::is_same_v<T, double>)
        return p.integers ? conv_rounded(x) : x;
    else
        return x;
}

/* With `all`, no output is kept. `out` is the signal's output (0, 0). */
template <class T>
DEVICE void mend(const conv_problem &p, const surveyed<T> &in, const surveyed<T> &g, bool all,
                 const cell_grid &outputs, cell_share share, T *out)
{
    for (unsigned number = share.first; number < outputs.count; number += share.step) {
        const box cell = cell_of(outputs, number);
        const cell_reach<T> entries(p, in, p.y.taps, p.x.taps, cell),
            taps(p, g, p.y.length, p.x.length, cell);
        if (!all && entries.least == LOUD && taps.least == LOUD)
            continue;
#pragma unroll 1
        for (int point = lane_id(); point < 1 << (outputs.y_bits + outputs.x_bits); point += WARP) {
            const int64_t y = cell.top + (point >> outputs.x_bits),
                          x = cell.left + (point & ((1 << outputs.x_bits) - 1));
            if (y >= cell.bottom || x >= cell.right)
                continue;
            const unsigned quieter = all ? QUIET : min(entries.at(y, x), taps.at(y, x));
            if (quieter != LOUD)
                out[y * p.y.out_stride + x * p.x.out_stride] =
                    quieter == QUIET ? summed(p, in.entries, g.entries, y, x) : make<T>(0);
        }
    }
}
