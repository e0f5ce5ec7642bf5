/* What eigh_power makes of one matrix's eigenvalues, on either back end.
 *
 * The values come from A over a power of two. Those that are kept are divided by a unit, which is the one
 * with the largest power, so the weights (value / unit)^exponent are at most 1. The unit's own power is kept
 * as a mantissa and an exponent until the last pass. So nothing overflows unless the result does. */
#ifndef RESLA_SOLVER_COMMON_POWER_H
#define RESLA_SOLVER_COMMON_POWER_H

#include "solver/common/truncation.h"

typedef struct power_rules {
    double exponent;
    double shift, relative_shift, absolute_cutoff, relative_cutoff; /* as in eigh_options */
} power_rules;

/* One matrix's. */
typedef struct power_state {
    int lift; /* a shifted value is max(w, floor) 2^lift + shift, in a scale of its own */
    double floor, shift;
    double cutoff, unit; /* in that scale */
    double mantissa;     /* the unit's power, in the caller's scale, is mantissa 2^exponent */
    int exponent;
} power_state;

enum {
    /* The larger of A and its shift is brought to 2^POWER_HEADROOM, so that the smaller does not underflow.
     */
    POWER_HEADROOM = 1016,
    /* 2^POWER_MAX_EXPONENT overflows beside any number, and its inverse underflows. */
    POWER_MAX_EXPONENT = 4096
};

/* The share of the largest magnitude up to which rounding, of A or in the eigensolver, may have made a value.
 * LAPACK's noise stays under a third of it; the usual n eps would take in real values of large float data. */
static inline HOST_DEVICE double power_noise(int64_t n, double eps)
{
    return (8 + 2 * sqrt((double)n)) * eps;
}

static inline HOST_DEVICE double power_shifted(const power_state *state, double value)
{
    return ldexp(fmax(value, state->floor), state->lift) + state->shift;
}

/* Zero if it is dropped. */
static inline HOST_DEVICE double power_kept(const power_state *state, double value)
{
    const double shifted = power_shifted(state, value);
    return shifted > state->cutoff ? shifted : 0;
}

static inline HOST_DEVICE double power_weight(const power_rules *rules, const power_state *state,
                                              double value)
{
    const double kept = power_kept(state, value), ratio = kept / state->unit;
    if (kept == 0)
        return 0;
    return ratio >= DBL_MIN && ratio <= DBL_MAX ? pow(ratio, rules->exponent)
                                                : exp2(rules->exponent * (log2(kept) - log2(state->unit)));
}

/* Sets the state to (unit 2^scale)^p. The large part of its logarithm is taken exactly, by fma. */
static inline HOST_DEVICE void power_of_unit(power_state *state, int scale, double p)
{
    const int near = (int)rint(log2(state->unit));
    const double whole = near + scale, part = log2(ldexp(state->unit, -near)), estimate = p * (whole + part);
    state->mantissa = 1;
    state->exponent = estimate > 0 ? POWER_MAX_EXPONENT : -POWER_MAX_EXPONENT;
    if (fabs(estimate) < POWER_MAX_EXPONENT) {
        state->exponent = (int)rint(estimate);
        state->mantissa = exp2(fma(p, whole, -(double)state->exponent) + p * part);
    }
}

/* Chooses the state's scale, which it returns, and the shift. `w` is too small by 2^scale, and has the
 * largest value `top` and the largest magnitude `size`. */
static inline HOST_DEVICE int power_choose_shift(const power_rules *rules, power_state *state, int scale,
                                                 double top, double size)
{
    const double relative_size = fmax(1.0, rules->relative_shift);
    int larger = size > 0 ? scale + ilogb(size) + ilogb(relative_size) : DBL_MIN_EXP;
    if (rules->shift > 0 && ilogb(rules->shift) > larger)
        larger = ilogb(rules->shift);
    const int own = larger - POWER_HEADROOM;
    state->lift = scale - own;
    state->shift = ldexp(rules->shift, -own) + rules->relative_shift * ldexp(fmax(top, 0.0), state->lift);
    return own;
}

/* Fills in the state and the rank from the ascending values of A 2^-scale, or fails the matrix. */
static inline HOST_DEVICE void power_survey(const power_rules *rules, spectrum w, int scale,
                                            power_state *state, svd_info *info)
{
    const double eps = w.single ? (double)FLT_EPSILON : DBL_EPSILON, noise = power_noise(w.count, eps);
    const double bottom = spectrum_at(w, 0), top = spectrum_at(w, w.count - 1);
    const int own = power_choose_shift(rules, state, scale, top, fmax(-bottom, top));
    const double least = ldexp(bottom, state->lift), size = ldexp(fmax(-bottom, top), state->lift);
    const double doubt = fmax(-least, 0.0);
    if (doubt - state->shift > sqrt(eps) * size) {
        info->code = RESLA_ERROR_INDEFINITE;
        info->rank = 0;
        return;
    }
    /* Slightly negative values are zeros before the shift, unless they are above the noise and it covers them
     * well. So the shift bounds a negative power. */
    const bool is_rounding = doubt <= noise * size || (doubt <= sqrt(eps) * size && 2 * doubt > state->shift);
    state->floor = is_rounding ? 0 : -DBL_MAX;
    const double largest = power_shifted(state, top);
    state->cutoff =
        fmax(0.0, fmax(ldexp(rules->absolute_cutoff, -own), fmax(rules->relative_cutoff, 0.0) * largest));
    /* Noise has either sign, so a negative value shows how large A's own is. */
    if (rules->shift == 0 && rules->relative_shift == 0 && rules->absolute_cutoff < 0 &&
        rules->relative_cutoff < 0)
        state->cutoff = fmax(noise * size, 2 * doubt);

    state->unit = largest;
    info->rank = 0;
    for (int64_t i = 0; i < w.count; ++i) {
        const double kept = power_kept(state, spectrum_at(w, i));
        info->rank += kept > 0;
        if (kept > 0 && rules->exponent < 0)
            state->unit = fmin(state->unit, kept);
    }
    if (info->rank == 0)
        state->unit = 1;
    power_of_unit(state, own, rules->exponent);
}

#endif
