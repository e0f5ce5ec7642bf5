/* The passes that follow the eigensolver in the functions of eigh.h, written once for both back ends. Each
 * visits the elements of `out`, in any order. */
#ifndef RESLA_SOLVER_COMMON_EIGEN_PASS_H
#define RESLA_SOLVER_COMMON_EIGEN_PASS_H

#include "solver/common/elementwise_op.h"
#include "solver/common/power.h"

typedef enum eigen_pass_kind {
    POWER_SURVEY, /* `out`, 1 x 1, has the largest entry, by which EW_SCALE divided A; makes the state */
    POWER_WEIGH,  /* `out` is w, and becomes the weights */
    POWER_FINISH, /* scales out's lower triangle by the unit's power, and mirrors it */
    EIGEN_TO_SVD  /* `out` has an element for each entry of a vector, or just one, and a column for each value
                   */
} eigen_pass_kind;

typedef struct eigen_pass {
    eigen_pass_kind kind;
    resla_matrix out;
    resla_matrix w, v; /* the eigensolver's */
    svd_info *info;

    power_rules rules;
    power_state *states;

    resla_matrix u, s, vh; /* u and vh may have no columns */
} eigen_pass;

static inline HOST_DEVICE void power_finish(const eigen_pass *p, int64_t i, int64_t j, int64_t b)
{
    const power_state *state = &p->states[b];
    const element x = element_scaled(element_get(&p->out, i, j, b), state->mantissa);
    const double re = ldexp(x.re, state->exponent), im = i == j ? 0 : ldexp(x.im, state->exponent);
    element_set(&p->out, j, i, b, re, -im);
    element_set(&p->out, i, j, b, re, im);
    const element written = element_get(&p->out, i, j, b);
    if (fmax(fabs(written.re), fabs(written.im)) > DBL_MAX)
        p->info[b].code = RESLA_ERROR_OVERFLOW;
}

/* Which of the ascending values is number `place` by falling magnitude. That order merges the two ends, so a
 * bisection finds how many of those before it came from the bottom. */
static inline HOST_DEVICE int64_t index_by_magnitude(spectrum w, int64_t place)
{
    int64_t low = 0, high = place;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (-spectrum_at(w, middle) > spectrum_at(w, w.count - place + middle))
            low = middle + 1;
        else
            high = middle;
    }
    const int64_t top = w.count - 1 - (place - low);
    return -spectrum_at(w, low) > spectrum_at(w, top) ? low : top;
}

/* U takes the values' signs, so that Vh keeps the sign rule. */
static inline HOST_DEVICE void eigen_to_svd(const eigen_pass *p, int64_t i, int64_t j, int64_t b)
{
    const spectrum w = spectrum_of(&p->w, b);
    const int64_t index = index_by_magnitude(w, j);
    const double value = spectrum_at(w, index), sign = value < 0 ? -1 : 1;
    if (i == 0)
        element_set(&p->s, j, 0, b, fabs(value), 0);
    if (p->v.cols == 0)
        return;
    const element x = element_get(&p->v, i, index, b);
    if (p->u.cols)
        element_set(&p->u, i, j, b, sign * x.re, sign * x.im);
    if (p->vh.cols)
        element_set(&p->vh, j, i, b, x.re, -x.im);
}

/* A failed matrix gets a state too, which drops every value. */
static inline HOST_DEVICE void power_begin(const eigen_pass *p, int64_t b)
{
    const power_state drops_all = {0, 0, 0, (double)INFINITY, 1, 0, 0};
    p->states[b] = drops_all;
    if (p->info[b].code == RESLA_OK)
        power_survey(&p->rules, spectrum_of(&p->w, b), scale_exponent(element_get(&p->out, 0, 0, b).re, 1),
                     &p->states[b], &p->info[b]);
}

static inline HOST_DEVICE void eigen_pass_element(const eigen_pass *p, int64_t i, int64_t j, int64_t b)
{
    if (p->kind == EIGEN_TO_SVD)
        eigen_to_svd(p, i, j, b);
    else if (p->kind == POWER_SURVEY)
        power_begin(p, b);
    else if (p->kind == POWER_WEIGH)
        element_set(&p->out, i, 0, b,
                    power_weight(&p->rules, &p->states[b], element_get(&p->out, i, 0, b).re), 0);
    else if (i >= j)
        power_finish(p, i, j, b);
}

#endif
