/* Sizes as words, which the windows' kernels compare with filter_limits. */
#pragma once

#include "fft/common/kernels.cuh"

/* Magnitudes are in the order of their leading words. A float is its own, and takes fewer instructions as it
 * is. */
template <class R>
DEVICE auto magnitude(R x)
{
    if constexpr (is_single<R>)
        return fabsf(x);
    else
        return unsigned(__double2hiint(x)) & ~0U >> 1;
}

DEVICE unsigned word_of(float x)
{
    return __float_as_uint(x);
}

DEVICE unsigned word_of(unsigned x)
{
    return x;
}

template <class R>
DEVICE R from_word(unsigned word)
{
    return is_single<R> ? R(__uint_as_float(word)) : R(__hiloint2double(int(word), 0));
}
