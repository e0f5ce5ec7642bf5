/* What every kernel shares: launching, typed views of a block's matrix, and that matrix's state.
 * A grid's second dimension always runs over the batch. */
#pragma once

#include "runtime/device/launch.cuh"
#include "solver/kernels/kernels.h"

/* A view of the matrix that this block works on. */
template <class T>
struct matrix {
    T *data;
    int64_t row_stride, col_stride;

    DEVICE matrix(const resla_matrix &v)
        : data(static_cast<T *>(v.data) + blockIdx.y * v.batch_stride), row_stride(v.row_stride),
          col_stride(v.col_stride)
    {
    }
    DEVICE T &operator()(int64_t i, int64_t j) const { return data[i * row_stride + j * col_stride]; }
};

/* Column j of a workspace view, whose columns are contiguous. */
template <class T>
DEVICE T *column(const resla_matrix &v, int64_t j = 0)
{
    return static_cast<T *>(v.data) + blockIdx.y * v.batch_stride + j * v.col_stride;
}

DEVICE matrix_state &state_of(const launch_context &q)
{
    return q.states[blockIdx.y];
}

/* Magnitudes order as their bits do, with NaN above Inf, where fmax would drop a NaN. */
template <class T>
DEVICE auto magnitude_bits(T x)
{
    if constexpr (is_complex<T>)
        return max(magnitude_bits(x.re), magnitude_bits(x.im));
    else if constexpr (is_single<T>)
        return __float_as_uint(x) & 0x7fffffffu;
    else
        return __double_as_longlong(x) & 0x7fffffffffffffffull;
}

/* The same magnitude in the bits of a double. */
DEVICE unsigned long long widened(unsigned bits)
{
    return magnitude_bits(double(__uint_as_float(bits)));
}

DEVICE unsigned long long widened(unsigned long long bits)
{
    return bits;
}

DEVICE bool is_finite(unsigned long long largest)
{
    return largest < 0x7ffull << 52;
}

/* Offers a warp's largest magnitude as the matrix's. */
DEVICE void post_largest(const launch_context &q, unsigned long long largest)
{
    if (lane_id() == 0 && largest > state_of(q).largest)
        atomicMax(&state_of(q).largest, largest);
}

DEVICE bool is_due(const launch_context &q)
{
    const matrix_state &state = state_of(q);
    return q.step == STEP_ALWAYS || (is_finite(state.largest) && (state.steps & q.step) == q.step);
}

DEVICE int64_t within_rank(const launch_context &q, int64_t count)
{
    return min(count, int64_t(state_of(q).rank));
}

/* The input is worked on times 2 to this power, which brings its largest entry near 2^10. From there, fourth
 * powers of all column lengths from the noise up to the whole matrix's norm fit in a float. */
DEVICE int scale_exponent(unsigned long long largest)
{
    return largest ? min(10 + 1023 - int(largest >> 52), 1023) : 0;
}

/* That of the square root of a positive, normal number. */
DEVICE int root_exponent(double x)
{
    return ((__double2hiint(x) >> 20) - 1023) >> 1;
}

/* The power of two that brings the longest column that Cholesky QR last saw to a length in [1/2, 1). */
DEVICE int unit_exponent(const launch_context &q)
{
    return -root_exponent(state_of(q).longest) - 1;
}

/* Multiplies by scale_exponent's power of two: in two halves for floats, where it may not be representable
 * itself. */
template <class T>
struct scaling {
    using R = real_of<T>;
    R first, second;

    DEVICE scaling(const launch_context &q, bool wanted)
        : scaling(wanted ? scale_exponent(state_of(q).largest) : 0)
    {
    }
    DEVICE explicit scaling(int exponent)
    {
        const int part = is_single<T> ? exponent / 2 : 0;
        first = R(power_of_two(exponent - part));
        second = R(power_of_two(part));
    }
    DEVICE T operator()(T x) const { return is_single<T> ? x * first * second : x * first; }
    DEVICE static double power_of_two(int exponent) { return __hiloint2double((exponent + 1023) << 20, 0); }
};

/* Undoes the scaling that had this exponent. */
template <class R>
struct unscaling {
    R first, second;

    DEVICE explicit unscaling(int exponent)
        : first(R(scaling<R>::power_of_two(-(exponent / 2)))),
          second(R(scaling<R>::power_of_two(exponent / 2 - exponent)))
    {
    }
    template <class T>
    DEVICE T operator()(T x) const
    {
        return x * first * second;
    }
};

/* A column shorter than eps times the root mean square of all columns' lengths can be dropped unnoticed. */
template <class T>
DEVICE double noise_level(double squared_norm, int64_t columns)
{
    return double(epsilon<T>) * epsilon<T> * squared_norm / columns;
}

/* For kernels that have no states, and whose grid's first dimension runs over the batch, since it has no
 * limit of 65535. */
inline launch_context stateless_context(void *stream)
{
    return {stream, nullptr, nullptr, 1, 0};
}

DEVICE int64_t own_item()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

inline launch_target target_of(const launch_context &q, launch_kind kind = LAUNCH_PLAIN)
{
    return {q.stream, q.batch, kind, q.caps ? q.caps->shared_memory : 0};
}

/* With `shape.blocks` for each matrix. Every kernel's first parameter is the launch context. */
template <class... Parameters>
void launch(void (*kernel)(launch_context, Parameters...), launch_context q, geometry shape,
            typename type_is<Parameters>::type... given)
{
    launch_on(target_of(q), kernel, shape, q, given...);
}
