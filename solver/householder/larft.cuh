/* Bringing reflectors to a length that suits half precision. */
#pragma once

#include "solver/kernels/common.cuh"

/* The power of two that brings a reflector's vector near unit length. Then |v| and |tau v| are below 3. */
template <class T>
DEVICE real_of<T> unit_scale(T tau)
{
    return re(tau) > 0 ? real_of<T>(scaling<T>::power_of_two(root_exponent(re(tau)))) : 1;
}
