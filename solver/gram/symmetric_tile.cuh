/* A thread's tile of a symmetric matrix, in a square of threads. It has a pair of rows from each band of
 * them, and likewise of columns, but leaves out the bands above the diagonal. */
#pragma once

#include "runtime/device/scalar.cuh"

struct symmetric_tile {
    static constexpr int SIDE = 8, BAND = 2 * SIDE;
    const int down = threadIdx.x % SIDE, across = threadIdx.x / SIDE;
    double at[SIDE][SIDE]; /* by column */

    DEVICE static int index(int thread, int e) { return e / 2 * BAND + 2 * thread + e % 2; }

    /* Calls with(entry, i, j). */
    template <class F>
    DEVICE void each(F with)
    {
#pragma unroll
        for (int e = 0; e < SIDE * SIDE; ++e)
            if (const int r = e % SIDE, c = e / SIDE; r / 2 >= c / 2)
                with(at[c][r], index(down, r), index(across, c));
    }

    /* Writes this thread's entries of column j, which is among its tile's columns [FIRST, END) or another's.
     */
    template <int FIRST = 0, int END = SIDE>
    DEVICE void share(double *to, unsigned j) const
    {
        if constexpr (FIRST + 1 < END) {
            constexpr int MIDDLE = (FIRST + END) / 2;
            j / BAND * 2 + j % 2 < MIDDLE ? share<FIRST, MIDDLE>(to, j) : share<MIDDLE, END>(to, j);
        } else {
#pragma unroll
            for (int e = 0; e < SIDE; ++e) {
                const bool below = e / 2 >= FIRST / 2;
                if (index(below ? across : down, FIRST) == int(j))
                    to[index(below ? down : across, e)] = below ? at[FIRST][e] : at[e][FIRST];
            }
        }
    }
};
