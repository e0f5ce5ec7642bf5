/* The factor that a reduction leaves in the entries of its band that step j makes. */
#pragma once

#include "runtime/device/scalar.cuh"

/* A vector's length makes no difference to its reflector, so step j's are scaled by this, which is in [1, 2).
 * Otherwise a matrix like a cyclic shift would repeat one rounding error in every step, and n of them would
 * add up. Its few bits leave powers of two exact. */
template <class R>
DEVICE R step_scale(int j)
{
    return R(__uint_as_float(0x3f800000 | (j * 1265 & 2047) << 12));
}
