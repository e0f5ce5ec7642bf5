/* One Householder reflector. */
#pragma once

#include "solver/householder/vec16.cuh"
#include "solver/kernels/common.cuh"

/* LAPACK's larfg: the reflector that leaves `beta` of a vector, and nothing below. Its own vector differs
 * only in the head. */
template <class T>
struct householder {
    using R = real_of<T>;
    bool acts;
    R beta, inverse_beta;
    T head, inverse_head;

    DEVICE householder(T first, R squared_length)
    {
        /* Well below the rounding error of the scaled matrix's largest entry, even if that was a denormal. */
        constexpr R NEGLIGIBLE = is_single<T> ? 0x1p-17 : 0x1p-60;
        const roots<R> length(squared_length);
        const R sign = re(first) < 0 ? 1 : -1;
        acts = squared_length > NEGLIGIBLE * NEGLIGIBLE;
        beta = acts ? sign * length.root : 0;
        inverse_beta = acts ? sign * length.inverse : 0;
        head = first - make<T>(beta);
        R inverse = quick_reciprocal(squared(head));
        if constexpr (is_single<T>)
            inverse = fma(fma(-squared(head), inverse, 1.0F), inverse, inverse); /* so as to have no bias */
        inverse_head = acts ? conjugate(head) * inverse : make<T>(0);
    }

    DEVICE T tau() const { return conjugate(inverse_head) * -inverse_beta; }

    DEVICE void record(const reflectors &to, int j) const
    {
        column<T>(to.heads)[j] = head;
        column<T>(to.taus)[j] = tau();
    }
};
