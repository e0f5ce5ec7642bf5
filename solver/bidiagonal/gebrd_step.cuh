/* What a step of a bidiagonal reduction makes of its two reflectors. */
#pragma once

#include "solver/bidiagonal/bidiagonal.h"
#include "solver/householder/larfg.cuh"
#include "solver/householder/step_scale.cuh"

/* What step j's right reflector makes of a vec that begins at row `top`: the next column c, and the vector x
 * that it subtracts from the others. `before` is that column so far, and `sum` all columns weighed by the
 * row. */
template <class T>
struct next_vectors {
    vec16<T> c, x;

    DEVICE next_vectors(const householder<T> &right, const vec16<T> &before, const vec16<T> &sum, int top,
                        int j)
    {
#pragma unroll
        for (int e = 0; e < vec16<T>::SIZE; ++e) {
            const bool below = top + e > j;
            const T after = right.acts ? sum.at[e] * right.inverse_beta : before.at[e];
            c.at[e] = below ? after * step_scale<real_of<T>>(j + 1) : make<T>(0);
            x.at[e] = below ? (before.at[e] - after) * conjugate(right.inverse_head) : make<T>(0);
        }
    }
};

template <class T>
DEVICE void record_left(const householder<T> &left, const gebrd_args &how, matrix_state &state, int j)
{
    left.record(how.left, j);
    column<double>(how.band)[j] = left.beta;
    if (left.acts || j == 0)
        atomicMax(&state.columns, j + 1);
}

template <class T>
DEVICE void record_right(const householder<T> &right, const gebrd_args &how, matrix_state &state, int j)
{
    right.record(how.right, j + 1);
    column<double>(how.band, 1)[j] = right.beta;
    if (right.acts)
        atomicMax(&state.columns, j + 2);
}
