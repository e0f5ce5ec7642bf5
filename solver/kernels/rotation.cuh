/* The plane rotation of one-sided Jacobi (Hestenes, 1958), the round-robin order for the pairs, and the rule
 * for when to stop. */
#pragma once

#include "runtime/device/scalar.cuh"
#include "solver/kernels/kernels.h"

/* The pair at `slot` in a round of the round-robin order, for an even `count` of indices. */
DEVICE int2 round_robin_pair(int count, int round, int slot)
{
    const int last = count - 1, up = round + slot, down = round - slot;
    return {slot == 0 ? last : up - (up >= last ? last : 0), down + (down < 0 ? last : 0)};
}

/* As three shears (Paeth, 1986): one operation fewer than the usual form, and no cosine that rounds to one
 * and makes lengths drift when angles are tiny. */
template <class T>
struct alignas(2 * sizeof(T) < 16 ? 2 * sizeof(T) : 16) rotation {
    T sine, half_tangent;

    DEVICE void apply(T &x, T &y) const
    {
        x = multiply_add(-conjugate(half_tangent), y, x);
        y = multiply_add(sine, x, y);
        x = multiply_add(-conjugate(half_tangent), y, x);
    }

    DEVICE void apply_and_swap(T &x, T &y) const
    {
        T first = x;
        x = y;
        apply(first, x);
        y = first;
    }
};

/* The rotation that makes [xx, xy; conj(xy), yy] diagonal, given gap = (yy - xx) / 2 and coupling = |xy|^2,
 * or if it is not needed the identity. It takes `moved` from xx to yy. */
template <class T>
struct jacobi_rotation : rotation<T> {
    using R = real_of<T>;
    R moved;

    DEVICE jacobi_rotation(R gap, T xy, R coupling, bool needed)
    {
        const R inverse_radius = quick_rsqrt(fma(gap, gap, R(is_single<T> ? FLT_MIN : DBL_MIN)) + coupling);
        const R cosine_squared = fma(fabs(gap) / 2, inverse_radius, R(0.5)),
                secant = quick_rsqrt(cosine_squared);
        const R factor = (needed ? copysign(R(0.5), gap) : 0) * inverse_radius * secant;
        this->sine = xy * factor;
        this->half_tangent = this->sine * quick_reciprocal(fma(cosine_squared, secant, R(1)));
        moved = coupling * factor * secant;
    }
};

/* Whether a sweep with these largest squared cosines and sines leaves nothing for another to do. Each pair
 * was orthogonal after its turn, and later turns disturbed it by about a cosine times a sine. */
template <class T>
DEVICE bool is_settled(float cosine_squared, float sine_squared)
{
    constexpr double LIMIT = JACOBI_SETTLED * double(epsilon<T>);
    return double(cosine_squared) * fmaxf(cosine_squared, sine_squared) <= LIMIT * LIMIT;
}

/* Whether a column of this squared length counts towards the rank. The margin keeps out any that a rotator,
 * with its own rounding, took for noise. */
template <class R>
DEVICE bool is_above_noise(R length, R noise)
{
    return length > 2 * noise;
}

/* Free of branches, each of which would cost a lone warp as much as a square root. */
template <class T>
struct rotator {
    using R = real_of<T>;

    R noise;
    float max_cosine = 0, max_sine = 0; /* squared, over the rotations so far */

    DEVICE explicit rotator(R noise) : noise(noise) {}

    /* Chooses the rotation for columns with squared lengths xx and yy and product xy = x^H y, and updates the
     * lengths. It is the identity if there is nothing to do. */
    DEVICE rotation<T> choose(R &xx, R &yy, T xy)
    {
        constexpr R TOLERANCE = JACOBI_TOLERANCE * epsilon<T>, TINY = is_single<T> ? FLT_MIN : DBL_MIN;
        const R coupling = squared(xy), lengths = fma(xx, yy, TINY), gap = (yy - xx) / 2;
        const R threshold = (xx > noise) & (yy > noise) ? TOLERANCE * TOLERANCE * lengths : R(INFINITY);
        const bool needed = coupling > threshold;
        const jacobi_rotation<T> chosen(gap, xy, coupling, needed);
        max_cosine = fmaxf(max_cosine, float((needed ? coupling : 0) * approximate_reciprocal(lengths)));
        max_sine = fmaxf(max_sine, float(squared(chosen.sine)));
        /* Cancellation must not make a length look like noise. */
        xx = larger(xx - chosen.moved, xx * epsilon<T>);
        yy = larger(yy + chosen.moved, yy * epsilon<T>);
        return chosen;
    }

    DEVICE void keep_warps_largest()
    {
        max_cosine = __uint_as_float(warp_max(__float_as_uint(max_cosine)));
        max_sine = __uint_as_float(warp_max(__float_as_uint(max_sine)));
    }
};

/* A matrix's record of its sweeps. Each measure is posted with the sweep's number above it, to the slot of
 * that number's parity, so nothing need be cleared, and the last sweep can be read while the next is written.
 */
DEVICE void post_sweep(sweep_record &record, int sweep, float max_cosine, float max_sine)
{
    atomicMax(&record.measures[sweep % 2][0], (sweep + 1ull) << 32 | __float_as_uint(max_cosine));
    atomicMax(&record.measures[sweep % 2][1], (sweep + 1ull) << 32 | __float_as_uint(max_sine));
}

DEVICE int sweeps_posted(const sweep_record &record)
{
    return int(max(record.measures[0][0], record.measures[1][0]) >> 32);
}

/* Whether sweep number `sweep` is called for: the one before it ran and did not settle the matrix. */
template <class T>
DEVICE bool needs_sweep(const sweep_record &record, int sweep)
{
    if (sweep == 0)
        return true;
    const unsigned long long cosine = record.measures[(sweep - 1) % 2][0],
                             sine = record.measures[(sweep - 1) % 2][1];
    return int(cosine >> 32) == sweep &&
           !is_settled<T>(__uint_as_float(unsigned(cosine)), __uint_as_float(unsigned(sine)));
}
