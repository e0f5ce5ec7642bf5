/* What eigh's fused kernels share: a block's matrices in shared memory, and their way in and out. */
#pragma once

#include "solver/eigh/eigh_kernels.h"
#include "solver/kernels/batch_traversal.cuh"
#include "solver/kernels/sign_rule.cuh"

/* Below this, an entry of a scaled matrix is far less than the rounding error of the largest. */
template <class T>
constexpr real_of<T> NEGLIGIBLE_ENTRY = is_single<T> ? 0x1p-24 : 0x1p-60;

/* Whether an entry with this square can be dropped from between two on the diagonal. */
template <class R>
DEVICE bool is_negligible(R square, R one, R other)
{
    return square <=
           fma(fabs(one * other), epsilon<R> * epsilon<R> / 4, NEGLIGIBLE_ENTRY<R> * NEGLIGIBLE_ENTRY<R>);
}

struct eigh_chip {
    batch_traversal a, w, v;
    batch_outcome outcome;
    int n, matrices;
    int pitch, values_at, stride; /* in elements: of a column, of the values to be written, and of a matrix */
    bool conjugated, negated;

    eigh_chip(const fused_eigh &how, int threads, int matrices, int pitch, int values_at, int stride)
        : a(how.a, {pitch, stride}, threads, matrices),
          w(how.w, {0, dtype_is_complex(how.a.dtype) ? 2 * stride : stride}, threads, matrices),
          v(how.v, {pitch, stride}, threads, matrices), outcome{how.info, how.first_matrix, how.word},
          n(int(how.a.rows)), matrices(matrices), pitch(pitch), values_at(values_at), stride(stride),
          conjugated(how.conjugated), negated(how.negated)
    {
    }

    DEVICE int64_t first() const { return int64_t(blockIdx.x) * matrices; }
    DEVICE int count() const { return int(min(int64_t(matrices), a.view.batch - first())); }

    template <class T>
    DEVICE T *matrix_at(int b) const
    {
        return dynamic_shared<T>() + b * stride;
    }

    template <class T>
    DEVICE real_of<T> *values_of(int b) const
    {
        return reinterpret_cast<real_of<T> *>(matrix_at<T>(b) + values_at);
    }

    /* The lower triangles, as they are. */
    template <class T>
    DEVICE void read() const
    {
        a.each<T>(first(), count(), [](const T &x, T &kept, batch_traversal::place at) {
            if (at.i >= at.j)
                fetch(kept, x);
        });
        await_fetches();
    }

    /* Entry (i, j) of the matrix to be solved, before it is scaled. */
    template <class T>
    DEVICE T entry(int b, int i, int j) const
    {
        const T x = matrix_at<T>(b)[max(i, j) + min(i, j) * pitch] * real_of<T>(negated ? -1 : 1);
        return i == j ? make<T>(re(x)) : (i < j) != conjugated ? conjugate(x) : x;
    }

    /* Sets the value that has this place, and says whether it is written and has overflowed. */
    template <class T>
    DEVICE bool set_value(int b, int place, real_of<T> scaled, int exponent, int code) const
    {
        const real_of<T> value = unscaling<real_of<T>>(exponent)(negated ? 0 - scaled : scaled);
        values_of<T>(b)[place] = code ? NAN : value;
        return !code && place < w.view.rows && isinf(value);
    }

    /* The vector that has place p is in column column_of(b, p). */
    template <class T, class F>
    DEVICE void write(F column_of) const
    {
        __syncthreads();
        w.each<real_of<T>>(first(), count(),
                           [&](real_of<T> &x, const real_of<T> &kept, batch_traversal::place) {
                               x = (&kept)[values_at * (1 + is_complex<T>)];
                           });
        v.each<T>(first(), count(), [&](T &x, const T &kept, batch_traversal::place at) {
            x = (&kept)[(column_of(at.b, at.j) - at.j) * pitch];
        });
    }
};

/* Gives a vector unit length and the rule's sign, or NaNs if there is a code. `each(with)` calls with(x, i)
 * for every entry, from the last to the first. */
template <class T, class Each>
DEVICE void finish_vector(int code, Each each)
{
    pivot_search<T> search;
    real_of<T> length = 0;
    each([&](T &x, int) {
        search.weigh(x);
        length += squared(x);
    });
    each([&](T &x, int i) { search.offer(x, i); });
    const T factor = code ? make<T>(NAN, NAN) : search.turn() * roots<real_of<T>>(length).inverse;
    each([&](T &x, int i) {
        x = x * factor;
        if (is_complex<T> && i == search.row && !code)
            x = make<T>(re(x));
    });
}
