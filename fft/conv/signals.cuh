/* Finding a batch's signals and filters, for the kernels that do a convolution in one pass. */
#pragma once

#include "fft/common/conv_sum.h"
#include "fft/common/kernels.cuh"

/* A signal is cut into pieces, and an item is one of fewer than 2^31. Items that are neighbours in memory are
 * neighbours in number, also where signals interleave. */
struct item {
    int64_t in = 0, out = 0;
    unsigned filter = 0, piece = 0;
    bool is_passed = false;

    DEVICE static bool interleaves(const conv_problem &p)
    {
        return p.batch_axes && llabs(p.batch[0].out_stride) < llabs(p.x.out_stride);
    }

    /* For a signal as conv_place_of numbers it. */
    DEVICE static int64_t number_of(const conv_problem &p, int64_t signal, int piece, int pieces)
    {
        const int64_t abreast = interleaves(p) ? p.batch[0].length : 1, outer = signal / abreast;
        return signal + (outer * (pieces - 1) + piece) * abreast;
    }

    DEVICE item(const conv_problem &p, unsigned number, unsigned pieces)
    {
        const auto take = [&](unsigned count, bool last) {
            const unsigned rest = last         ? 0
                                  : count == 1 ? number
                                               : number / count,
                           own = number - rest * count;
            number = rest;
            return own;
        };
        const int pieces_at = interleaves(p);
#pragma unroll 1
        for (int axis = 0; axis <= p.batch_axes; ++axis) {
            if (axis == pieces_at) {
                piece = take(pieces, axis == p.batch_axes);
                continue;
            }
            const conv_batch_axis &along = p.batch[axis - (axis > pieces_at)];
            const unsigned index = take(unsigned(along.length), axis == p.batch_axes);
            in += index * along.in_stride;
            out += index * along.out_stride;
            filter += index * unsigned(along.filter_step);
            is_passed |= conv_channel_is_passed(&along, index);
        }
    }
};

/* One signal or one filter, from its first slice on. */
template <class T>
struct plane {
    const T *data;
    int64_t y_stride, x_stride, z_stride = 0;

    DEVICE const T *at(int64_t y, int64_t x) const { return data + y * y_stride + x * x_stride; }
    DEVICE plane slice(int64_t z) const { return {data + z * z_stride, y_stride, x_stride, z_stride}; }

    DEVICE conv_plane in_parts() const
    {
        constexpr int PARTS = is_complex<T> ? 2 : 1;
        return {data, PARTS * z_stride, PARTS * y_stride, PARTS * x_stride, PARTS - 1};
    }
};

template <class T>
DEVICE plane<T> given_signal(const conv_problem &p, const T *first)
{
    return {first, p.y.in_stride, p.x.in_stride, p.z.in_stride};
}

/* The caller's filter with this number, as g but for the conjugate. */
template <class T>
DEVICE plane<T> given_filter(const conv_problem &p, const T *filters, int64_t number)
{
    const int sign = p.flips ? -1 : 1;
    return {filters + conv_first_tap(&p, number), sign * p.y.filter_stride, sign * p.x.filter_stride,
            sign * p.z.filter_stride};
}

/* Output (z, y, x) by conv_sum. `levels` is as in conv_terms. */
template <class T>
DEVICE T summed(const conv_problem &p, plane<T> in, plane<T> g, int64_t z, int64_t y, int64_t x,
                resla_dtype levels = {})
{
    const conv_terms terms = {in.in_parts(), g.in_parts(), is_single<T>, levels};
    real_of<T> real = 0, imaginary = 0;
#pragma unroll 1
    for (int part = 0; part <= is_complex<T>; ++part)
        (part ? imaginary : real) = real_of<T>(conv_sum(&p, &terms, z, y, x, part));
    return make<T>(real, imaginary);
}

/* An output as stored_set has it. A float from 2^23 to 2^24 is a
 * whole number, and has it in its last bits. */
template <class E, class T>
DEVICE E stored_as(T x)
{
    if constexpr (!std::is_integral_v<E>)
        return x;
    else if constexpr (is_single<T>)
        return E(__float_as_uint(fminf(fmaxf(x, 0), E(~0U)) + 0x1p23F));
    else
        return E(unsigned(rint(fmin(fmax(x, 0.0), double(E(~0U))))));
}

/* Calls `with` on an array's pointer as its own type, which is T unless LEVELS. */
template <bool LEVELS, class T, class F>
DEVICE void as_stored(T *data, resla_dtype type, F with)
{
    if constexpr (LEVELS && !is_complex<std::remove_const_t<T>>) {
        if (type == RESLA_U8)
            return with(
                reinterpret_cast<std::conditional_t<std::is_const_v<T>, const uint8_t, uint8_t> *>(data));
        if (type == RESLA_U16)
            return with(
                reinterpret_cast<std::conditional_t<std::is_const_v<T>, const uint16_t, uint16_t> *>(data));
    }
    with(data);
}

template <class Pointer>
using element_of = std::remove_const_t<std::remove_pointer_t<Pointer>>;

/* The input and the output of one signal, an element at a time. Unless GENERAL, the problem is plain and has
 * no depth. */
template <class T, bool GENERAL>
struct signal_ends {
    const conv_problem &p;
    const T *in;
    T *out;

    DEVICE signal_ends(const conv_problem &of, const T *all_in, int64_t first_in, T *all_out,
                       int64_t first_out)
        : p(of)
    {
        as_stored<GENERAL>(all_in, p.in_type,
                           [&](auto *data) { in = reinterpret_cast<const T *>(data + first_in); });
        as_stored<GENERAL>(all_out, p.out_type,
                           [&](auto *data) { out = reinterpret_cast<T *>(data + first_out); });
    }

    DEVICE T read(int64_t z, int64_t y, int64_t x) const
    {
        T entry;
        as_stored<GENERAL>(in, p.in_type, [&](auto *data) {
            entry = T(data[z * p.z.in_stride + y * p.y.in_stride + x * p.x.in_stride]);
        });
        return entry;
    }

    DEVICE void write(int64_t z, int64_t y, int64_t x, T value) const
    {
        as_stored<GENERAL>(out, p.out_type, [&](auto *data) {
            data[z * p.z.out_stride + y * p.y.out_stride + x * p.x.out_stride] =
                stored_as<element_of<decltype(data)>>(value);
        });
    }

    DEVICE T sum(plane<T> g, int64_t z, int64_t y, int64_t x) const
    {
        if constexpr (GENERAL)
            return summed(p, given_signal(p, in), g, z, y, x,
                          !is_complex<T> && p.in_type != p.dtype ? p.in_type : resla_dtype{});
        else {
            /* What is known is spelt out, which spares the caller's registers. */
            conv_problem flat = {};
            flat.z = {1, 1, 1}, flat.y = p.y, flat.x = p.x;
            flat.border = p.wraps ? CONV_BORDER_WRAP : CONV_BORDER_ZERO;
            return summed(flat, given_signal(p, in), g, 0, y, x);
        }
    }
};

/* Zero if x is finite, and otherwise NaN. */
template <class T>
DEVICE real_of<T> finite_test(T x, real_of<T> earlier = 0)
{
    earlier = fma(re(x), real_of<T>(0), earlier);
    return is_complex<T> ? fma(im(x), real_of<T>(0), earlier) : earlier;
}
