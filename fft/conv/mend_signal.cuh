/* Redoing the outputs of a whole signal that fft/common/conv_strays.h does not trust. A thread settles most
 * cells of outputs at once, by what all their outputs have in reach or by what any has. Its warp shares any
 * other cell, and looks at the fringe that each output adds to the former. A cell's outputs share their reach
 * along z. */
#pragma once

#include "fft/conv/survey.cuh"

enum loudness : unsigned { ALL_ZERO, QUIET, LOUD };

DEVICE box overlap(box a, box b)
{
    return {max(a.top, b.top), max(a.left, b.left), min(a.bottom, b.bottom), min(a.right, b.right)};
}

DEVICE bool is_empty(box b)
{
    return b.top >= b.bottom || b.left >= b.right;
}

/* The entries that stand at the places from `first` to before `end`, where a near border replicates or turns
 * back. They are a range too. */
DEVICE void fold(conv_border border, int64_t length, int64_t &first, int64_t &end)
{
    const int64_t one = conv_source(border, first, length), other = conv_source(border, end - 1, length);
    const bool has_start = first <= 0 && end > 0, has_end = first < length && end >= length;
    first = has_start ? 0 : min(one, other);
    end = has_end ? length : max(one, other) + 1;
}

/* A surveyed signal or filter, stored as E. */
template <class E>
struct operand {
    using R = real_of<value_of<E>>;

    plane<E> entries;
    cell_grid grid;
    const R *cells;
    R loud;              /* as loud_size gives it */
    box at_zero;         /* what output (0, 0, 0) has in reach, */
    int64_t front, back; /* in the slices from the first to before the second */
    conv_border border;

    /* The spans are the other operand's sides. */
    DEVICE operand(const conv_problem &p, plane<E> of, const plane_survey &survey, int64_t number,
                   double least, int64_t z_span, int64_t y_span, int64_t x_span)
        : entries(of), grid(survey.grid), cells(static_cast<const R *>(survey.cells) + number * grid.count),
          loud(R(least)), at_zero{p.y.offset + 1 - y_span, p.x.offset + 1 - x_span, p.y.offset + 1,
                                  p.x.offset + 1},
          front(p.z.offset + 1 - z_span), back(p.z.offset + 1), border(p.border)
    {
    }

    DEVICE bool wraps() const { return border == CONV_BORDER_WRAP; }

    DEVICE loudness loudness_of(R size) const { return size == 0 ? ALL_ZERO : size < loud ? QUIET : LOUD; }

    /* The louder of `found` and the entries in a box that lies within the first slice. */
    DEVICE loudness search(box b, loudness found) const
    {
        constexpr int BURST = 8;
        const unsigned left = unsigned(b.left >> grid.x_bits), right = unsigned((b.right - 1) >> grid.x_bits);
        for (unsigned row = unsigned(b.top >> grid.y_bits); row <= (b.bottom - 1) >> grid.y_bits; ++row)
            for (unsigned i = row * grid.across + left; i <= row * grid.across + right && found < LOUD; ++i) {
                const loudness most = loudness_of(cells[i]);
                if (most <= found)
                    continue;
                const box cell = cell_in_slice(grid, i), part = overlap(b, cell);
                const int rows = int(part.bottom - part.top), columns = int(part.right - part.left);
                if (rows == cell.bottom - cell.top && columns == cell.right - cell.left)
                    found = most;
                for (int y = 0; y < rows && found < most; ++y)
                    for (int first = 0; first < columns && found < most; first += BURST) {
                        const E *const line = entries.at(part.top + y, part.left);
                        R peak = 0;
#pragma unroll
                        for (int x = 0; x < BURST; ++x)
                            peak =
                                larger(peak, size_of(line[min(first + x, columns - 1) * entries.x_stride]));
                        found = loudness(max(found, loudness_of(peak)));
                    }
            }
        return found;
    }

    /* The same for any box of any slice. Around it is the border. */
    __device__ __noinline__ loudness loudness_in_slice(int64_t slice, box b, loudness found) const
    {
        operand own = *this;
        own.entries = entries.slice(slice), own.cells += slice * grid.in_slice;
        if (border != CONV_BORDER_ZERO && !wraps() && !is_empty(b))
            fold(border, grid.height, b.top, b.bottom), fold(border, grid.width, b.left, b.right);
        for (int64_t y = wraps() ? -grid.height : 0; y <= (wraps() ? grid.height : 0); y += grid.height)
            for (int64_t x = wraps() ? -grid.width : 0; x <= (wraps() ? grid.width : 0); x += grid.width) {
                const box part = overlap({b.top + y, b.left + x, b.bottom + y, b.right + x},
                                         {0, 0, grid.height, grid.width});
                if (found < LOUD && !is_empty(part))
                    found = own.search(part, found);
            }
        return found;
    }

    __device__ __noinline__ loudness loudness_in_depth(int64_t z, box b, loudness found) const
    {
        const int64_t end = wraps() ? z + back : min(z + back, grid.depth);
        for (int64_t slice = wraps() ? z + front : max(z + front, int64_t(0)); slice < end && found < LOUD;
             ++slice)
            found = loudness_in_slice(conv_wrapped(slice, grid.depth), b, found);
        return found;
    }

    /* In all the slices that the outputs of slice z have in reach. */
    DEVICE loudness loudness_in(int64_t z, box b, loudness found) const
    {
        return grid.depth == 1 ? loudness_in_slice(0, b, found) : loudness_in_depth(z, b, found);
    }

    /* From where the reach of one output starts to where that of another ends. */
    DEVICE box reach(int64_t y, int64_t x, int64_t other_y, int64_t other_x) const
    {
        return {at_zero.top + y, at_zero.left + x, at_zero.bottom + other_y, at_zero.right + other_x};
    }

    DEVICE box shared_reach(box cell) const
    {
        return reach(cell.bottom - 1, cell.right - 1, cell.top, cell.left);
    }

    /* The least and the most that an output of a cell may find. */
    DEVICE uint2 bounds(int64_t z, box cell) const
    {
        const loudness least = loud == 0 ? LOUD : loudness_in(z, shared_reach(cell), ALL_ZERO);
        return {least,
                least == LOUD
                    ? LOUD
                    : loudness_in(z, reach(cell.top, cell.left, cell.bottom - 1, cell.right - 1), least)};
    }

    DEVICE unsigned loudness_at(int64_t z, int64_t y, int64_t x, box cell, uint2 within) const
    {
        const box own = reach(y, x, y, x), shared = shared_reach(cell);
        if (within.x == within.y)
            return within.x;
        if (is_empty(shared))
            return loudness_in(z, own, ALL_ZERO);
        const box fringe[] = {{own.top, own.left, shared.top, own.right},
                              {shared.bottom, own.left, own.bottom, own.right},
                              {shared.top, own.left, shared.bottom, shared.left},
                              {shared.top, shared.right, shared.bottom, own.right}};
        loudness found = loudness(within.x);
#pragma unroll
        for (int side = 0; side < 4; ++side)
            if (found < within.y && !is_empty(fringe[side]))
                found = loudness_in(z, fringe[side], found);
        return found;
    }
};

/* Calls `redo(z, y, x, is_zero)` for those of a part of the outputs that are not kept. With `all`, none is.
 * For a whole block. */
template <class E, class T, class Redo>
DEVICE void mend_part(const conv_problem &p, const operand<E> &in, const operand<T> &g, bool all,
                      unsigned part, unsigned parts, Redo redo)
{
    const cell_grid outputs = cell_grid_of(p.z.outputs, p.y.outputs, p.x.outputs);
    const int64_t step = parts * warp_count();
    for (int64_t first = part * warp_count() + warp_id(); first < outputs.count; first += WARP * step) {
        uint2 own[2] = {{LOUD, LOUD}, {LOUD, LOUD}};
        if (const int64_t number = first + lane_id() * step; number < outputs.count) {
            const unsigned z = slice_of(outputs, unsigned(number));
            own[0] = all ? uint2{QUIET, QUIET} : in.bounds(z, cell_of(outputs, unsigned(number)));
            own[1] = g.bounds(z, cell_of(outputs, unsigned(number)));
        }
        for (unsigned left = __ballot_sync(ALL_LANES, min(own[0].x, own[1].x) != LOUD); left;
             left &= left - 1) {
            const int owner = __ffs(left) - 1;
            const box cell = cell_of(outputs, unsigned(first + owner * step));
            const unsigned z = slice_of(outputs, unsigned(first + owner * step));
            const uint2 entries = {from_lane(own[0].x, owner), from_lane(own[0].y, owner)},
                        taps = {from_lane(own[1].x, owner), from_lane(own[1].y, owner)};
#pragma unroll 1
            for (int point = lane_id(); point < 1 << CELL_BITS; point += WARP) {
                const int64_t y = cell.top + (point >> outputs.x_bits),
                              x = cell.left + (point & ((1 << outputs.x_bits) - 1));
                if (y >= cell.bottom || x >= cell.right)
                    continue;
                const unsigned quieter =
                    min(in.loudness_at(z, y, x, cell, entries), g.loudness_at(z, y, x, cell, taps));
                if (quieter != LOUD)
                    redo(z, y, x, quieter == ALL_ZERO);
            }
        }
    }
}
