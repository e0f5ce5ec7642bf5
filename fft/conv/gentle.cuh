/* A filter is gentle if it goes from integers to integers, and no input could make a transform err by more
 * than a small part of a level. Strays then do no harm, and are not looked for. */
#pragma once

#include "fft/conv/survey.cuh"

/* That is so if highest level * sum of |taps| <= GENTLE_SUM. A transform errs by a few 2^-24 of that product.
 */
constexpr double GENTLE_SUM = 0x1p17;

/* Of a survey's copy. For a whole block. */
template <class T>
DEVICE bool is_gentle(const conv_problem &p, plane<T> g)
{
    if (!std::is_same_v<T, float> || !conv_maps_levels(&p))
        return false;
    double weight = 0;
    for (int64_t i = threadIdx.x; i < conv_taps(&p); i += blockDim.x)
        weight += size_of(g.data[i]);
    return block_sum(weight) * highest_level(p.in_type) <= GENTLE_SUM;
}
