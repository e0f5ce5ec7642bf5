/* A vec, which is 16 bytes of a column that move in one access, and the ways that a warp adds vecs up. */
#pragma once

#include "runtime/device/scalar.cuh"
#include "solver/householder/reflectors.h"

template <class T>
struct alignas(VEC_BYTES) vec16 {
    static constexpr int SIZE = VEC_BYTES / sizeof(T);
    T at[SIZE];

    /* this + weight x */
    DEVICE vec16 plus(T weight, const vec16 &x) const
    {
        vec16 sum;
#pragma unroll
        for (int e = 0; e < SIZE; ++e)
            sum.at[e] = multiply_add(x.at[e], weight, at[e]);
        return sum;
    }

    /* sum + this^H x */
    DEVICE T dot(const vec16 &x, T sum) const
    {
#pragma unroll
        for (int e = 0; e < SIZE; ++e)
            sum = multiply_add(conjugate(at[e]), x.at[e], sum);
        return sum;
    }

    DEVICE vec16 operator+(vec16 x) const
    {
#pragma unroll
        for (int e = 0; e < SIZE; ++e)
            x.at[e] = x.at[e] + at[e];
        return x;
    }
};

template <class T>
DEVICE vec16<T> from_partner(vec16<T> x, int mask)
{
#pragma unroll
    for (int e = 0; e < vec16<T>::SIZE; ++e)
        x.at[e] = from_partner(x.at[e], mask);
    return x;
}

/* A warp's lanes as neighbouring rows, each shared several ways. */
struct subwarp {
    int ways, rows, way, row;

    DEVICE explicit subwarp(int log_ways)
        : ways(1 << log_ways), rows(WARP >> log_ways), way(lane_id() >> (5 - log_ways)),
          row(lane_id() & (rows - 1))
    {
    }

    template <class... X>
    DEVICE void total(X &...x) const
    {
#pragma unroll
        for (int mask = WARP / 2; mask; mask /= 2)
            if (mask >= rows)
                ((x = x + from_partner(x, mask)), ...);
    }
};

/* Four sums over each group of LANES lanes. Each quarter of the group gets one, since each exchange halves
 * what a lane is left with. */
template <int LANES = WARP, class T>
DEVICE T quarter_sums(const T *sums)
{
    const auto keep = [](T low, T high, int mask) {
        const bool upper = lane_id() & mask;
        return (upper ? high : low) + from_partner(upper ? low : high, mask);
    };
    return warp_sum<LANES / 4>(
        keep(keep(sums[0], sums[2], LANES / 2), keep(sums[1], sums[3], LANES / 2), LANES / 4));
}

/* Combines x over each group of `lanes` neighbouring lanes, of which there is a power of two. */
template <class T, class F>
DEVICE T over_lanes(int lanes, T x, F combined)
{
#pragma unroll
    for (int mask = WARP / 2; mask; mask /= 2)
        if (mask < lanes)
            x = combined(x, from_partner(x, mask));
    return x;
}

template <class T>
DEVICE T sum_over(int lanes, T x)
{
    return over_lanes(lanes, x, [](T a, T b) { return a + b; });
}

template <class T>
DEVICE T max_over(int lanes, T x)
{
    return over_lanes(lanes, x, [](T a, T b) { return max(a, b); });
}
