/* From the SVD of B = A D, where D is diagonal, to the solutions that are shortest in A's units.
 *
 * With B = U S V^H cut to its rank r, the columns of D V S^-1 U^H solve A's problem, and their projections on
 * A's row space are the shortest that do. That space is the span of D^-1 V S, whose rows may be of any sizes.
 * So its basis is found by elimination with complete pivoting (Peters and Wilkinson, 1970), which errs in
 * each row by that row's own rounding, and then by Gram-Schmidt. A row of which only noise is left is set to
 * zero (Hough and Vavasis, 1997): otherwise the noise of two large collinear columns would pass for a cheaper
 * way to do a small one's work.
 *
 * That takes n r^2 operations. Where the null space is much smaller it is tried first, from D times the rest
 * of V. Its noise grows with B's condition, so setting that to zero can spoil a null vector, and the result
 * is checked.
 *
 * What is short in A's units can be very long in B's, as when two nearly equal large columns do a small one's
 * work. B's noise then swamps the fit, so such a matrix keeps the solutions that are shortest in B's units.
 *
 * Everything is conjugated, as it is in Vh. */
#ifndef RESLA_RUNTIME_MIN_NORM_H
#define RESLA_RUNTIME_MIN_NORM_H

#include "runtime/fit_job.h"

enum {
    MIN_NORM_NULL_RATIO = 8, /* the null space is tried if MIN_NORM_NULL_RATIO * (n - r) <= r */
    MIN_NORM_NOISE = 32,     /* a column of B errs by MIN_NORM_NOISE * eps * s[0] + 4 * s[r] */
    MIN_NORM_LOSS = 128      /* the projection may always miss by MIN_NORM_LOSS * (eps * s[0] + s[r]) */
};

EITHER_SIDE fit_route min_norm_route(const fit_job *job, int64_t rank)
{
    const int64_t n = job->plain.a.cols;
    return n <= job->plain.a.rows && MIN_NORM_NULL_RATIO * (n - rank) <= rank ? FIT_NULL_SPACE
                                                                              : FIT_ROW_SPACE;
}

/* A double for each row of the basis: first the length of its noise, and then a column's squared length. */
EITHER_SIDE double *min_norm_note(const fit_job *job, int64_t j, int64_t b)
{
    return fit_entry(&job->sums, 0, j, b);
}

/* What brings row j of the basis to A's units. */
EITHER_SIDE double min_norm_weight(const fit_job *job, int64_t j, int64_t b)
{
    const double scale = fit_scale(job, j, b);
    return job->states[b].route == FIT_NULL_SPACE || scale == 0 ? scale : 1 / scale;
}

EITHER_SIDE double min_norm_noise(spectrum s, int64_t rank)
{
    return MIN_NORM_NOISE * (s.single ? FLT_EPSILON : DBL_EPSILON) * spectrum_at(s, 0) +
           (rank < s.count ? 4 * spectrum_at(s, rank) : 0);
}

/* No row's noise is so long that zeros could lower the rank. */
EITHER_SIDE void min_norm_set_noise(const fit_job *job, int64_t j, int64_t b, double noise)
{
    const double least = job->states[b].route == FIT_NULL_SPACE
                             ? 1
                             : element_get(&job->scaled.s, job->plain.info[b].rank - 1, 0, b).re;
    *min_norm_note(job, j, b) = fmin(noise, least / (4 * sqrt((double)job->basis.rows)));
}

/* When row j loses this multiple of the pivot's row. */
EITHER_SIDE void min_norm_inherit_noise(const fit_job *job, int64_t j, int64_t b, int64_t row,
                                        double multiple)
{
    min_norm_set_noise(job, j, b, *min_norm_note(job, j, b) + multiple * *min_norm_note(job, row, b));
}

/* Row j of V S, or of the rest of V. */
EITHER_SIDE void min_norm_load_row(const fit_job *job, int64_t j, int64_t b, int64_t width)
{
    const spectrum s = spectrum_of(&job->scaled.s, b);
    const int64_t rank = job->plain.info[b].rank;
    const bool null = job->states[b].route == FIT_NULL_SPACE;
    double inverse_square =
        0; /* of row j of B's pseudo-inverse, which magnifies the noise in a null vector */
    for (int64_t i = 0; null && i < rank; ++i)
        inverse_square +=
            element_square(element_scaled(element_get(&job->scaled.vh, i, j, b), 1 / spectrum_at(s, i)));
    for (int64_t i = 0; i < width; ++i) {
        const double by = fit_scale(job, j, b) == 0 ? 0 : null ? 1 : spectrum_at(s, i);
        const element x = element_scaled(element_get(&job->scaled.vh, null ? rank + i : i, j, b), by);
        element_set(&job->basis, j, i, b, x.re, x.im);
    }
    const double noise = min_norm_noise(s, rank);
    min_norm_set_noise(job, j, b, null ? noise * (sqrt(inverse_square) + 1 / spectrum_at(s, 0)) : noise);
}

/* What is left of row j from column `step` on, or zero if that is noise. With `clears` it is then set to
 * zero. */
EITHER_SIDE double min_norm_rest(const fit_job *job, int64_t j, int64_t b, int64_t step, int64_t width,
                                 bool clears)
{
    double square = 0;
    for (int64_t i = step; i < width; ++i)
        square += element_square(element_get(&job->basis, j, i, b));
    if (sqrt(square) > *min_norm_note(job, j, b))
        return sqrt(square);
    for (int64_t i = step; clears && square > 0 && i < width; ++i)
        element_set(&job->basis, j, i, b, 0, 0);
    return 0;
}

/* The row that has most left in A's units, or -1. A null vector keeps the noise that those do not magnify. */
EITHER_SIDE int64_t min_norm_pivot_row(const fit_job *job, int64_t b, thread_group g, int64_t step,
                                       int64_t width)
{
    const bool null = job->states[b].route == FIT_NULL_SPACE;
    double most = 0;
    int64_t row = -1;
    FOR_THREAD (g, j, 0, job->basis.rows) {
        const double rest = min_norm_rest(job, j, b, step, width, !null) * min_norm_weight(job, j, b);
        if (rest > most)
            most = rest, row = j;
    }
    row = (int64_t)group_max(g, most == group_max(g, most) ? (double)row : -1);
    FOR_THREAD (g, j, 0, null && row >= 0 ? job->basis.rows : 0)
        if (min_norm_weight(job, j, b) > min_norm_weight(job, row, b))
            (void)min_norm_rest(job, j, b, step, width, true);
    return row;
}

/* Brings the row's largest entry to column `step`, and clears the rest of the row with that column, which is
 * then finished and goes to A's units. */
EITHER_SIDE void min_norm_eliminate(const fit_job *job, int64_t b, thread_group g, int64_t step,
                                    int64_t width, int64_t row)
{
    const resla_matrix *w = &job->basis;
    int64_t col = step;
    element pivot = element_get(w, row, step, b);
    for (int64_t i = step + 1; i < width; ++i)
        if (element_square(element_get(w, row, i, b)) > element_square(pivot))
            pivot = element_get(w, row, col = i, b);
    const element inverse = element_scaled(element_conjugate(pivot), -1 / element_square(pivot));
    FOR_THREAD (g, i, step + 1, width) {
        const element factor = element_times(element_get(w, row, i == col ? step : i, b), inverse);
        element_set(&job->coefficients, i, 0, b, factor.re, factor.im);
    }
    group_sync(g);
    FOR_THREAD (g, j, 0, w->rows) {
        const element own = element_get(w, j, col, b), displaced = element_get(w, j, step, b);
        const double weight = min_norm_weight(job, j, b);
        if (j != row && job->states[b].route == FIT_ROW_SPACE)
            min_norm_inherit_noise(job, j, b, row, sqrt(element_square(own) / element_square(pivot)));
        element_set(w, j, col, b, displaced.re, displaced.im);
        element_set(w, j, step, b, own.re * weight, own.im * weight);
        for (int64_t i = step + 1; element_square(own) > 0 && i < width; ++i) {
            const element x =
                element_add_product(element_get(w, j, i, b), own, element_get(&job->coefficients, i, 0, b));
            element_set(w, j, i, b, j == row ? 0 : x.re, j == row ? 0 : x.im);
        }
    }
}

/* Entry j of column i of D V, over the largest of D. */
EITHER_SIDE element min_norm_unscaled(const fit_job *job, int64_t j, int64_t i, int64_t b, double over_top)
{
    return element_scaled(element_get(&job->scaled.vh, i, j, b), fit_scale(job, j, b) * over_top);
}

EITHER_SIDE element min_norm_warp_sum(thread_group g, element x)
{
    const element sum = {group_warp_sum(g, x.re), group_warp_sum(g, x.im)};
    return sum;
}

/* Of two columns of the basis, by a warp. */
EITHER_SIDE element min_norm_dot(const fit_job *job, int64_t b, thread_group g, int64_t left, int64_t right)
{
    element sum = {0, 0};
    FOR_LANE (g, j, 0, job->basis.rows)
        sum = element_add_product(sum, element_conjugate(element_get(&job->basis, j, left, b)),
                                  element_get(&job->basis, j, right, b));
    return min_norm_warp_sum(g, sum);
}

/* Modified Gram-Schmidt, with a warp for each column. It notes their lengths and does not normalise them. */
EITHER_SIDE void min_norm_orthogonalise(const fit_job *job, int64_t b, thread_group g, int64_t count)
{
    const resla_matrix *w = &job->basis;
    for (int64_t step = 0; step < count; ++step) {
        group_sync(g);
        const double square = min_norm_dot(job, b, g, step, step).re;
        if (g.thread == 0)
            *min_norm_note(job, step, b) = square;
        FOR_WARP (g, i, step + 1, count) {
            const element factor = element_scaled(min_norm_dot(job, b, g, step, i), -1 / square);
            FOR_LANE (g, j, 0, w->rows) {
                const element x =
                    element_add_product(element_get(w, j, i, b), factor, element_get(w, j, step, b));
                element_set(w, j, i, b, x.re, x.im);
            }
        }
    }
}

/* Fills the basis with columns in echelon form, and returns their number. Each thread owns some rows. */
EITHER_SIDE int64_t min_norm_echelon(const fit_job *job, int64_t b, thread_group g)
{
    const int64_t rank = job->plain.info[b].rank, n = job->basis.rows;
    const bool null = job->states[b].route == FIT_NULL_SPACE;
    const int64_t width = null ? n - rank : rank, most = null ? job->states[b].live - rank : rank;
    FOR_THREAD (g, j, 0, n)
        min_norm_load_row(job, j, b, width);
    int64_t step = 0;
    for (; step < most; ++step) {
        const int64_t row = min_norm_pivot_row(job, b, g, step, width);
        if (row < 0)
            break;
        min_norm_eliminate(job, b, g, step, width, row);
    }
    group_sync(g);
    return step;
}

/* Whether S V^H takes so many columns of the basis, in B's units, to no more than noise. */
EITHER_SIDE bool min_norm_is_null(const fit_job *job, int64_t b, thread_group g, int64_t count)
{
    const spectrum s = spectrum_of(&job->scaled.s, b);
    const int64_t rank = job->plain.info[b].rank;
    double worst = 0;
    FOR_WARP (g, e, 0, count * rank) {
        const int64_t i = e / count;
        element sum = {0, 0};
        FOR_LANE (g, j, 0, job->basis.rows)
            if (fit_scale(job, j, b) > 0)
                sum = element_add_product(
                    sum, element_conjugate(element_get(&job->scaled.vh, i, j, b)),
                    element_scaled(element_get(&job->basis, j, e % count, b), 1 / fit_scale(job, j, b)));
        worst = fmax(worst, spectrum_at(s, i) * sqrt(element_square(min_norm_warp_sum(g, sum))));
    }
    return group_max(g, worst) <= min_norm_noise(s, rank);
}

/* By at most one block. */
EITHER_SIDE void min_norm_find_basis(const fit_job *job, int64_t b, thread_group g)
{
    fit_state *state = &job->states[b];
    int64_t count;
    for (;;) {
        count = min_norm_echelon(job, b, g);
        if (state->route == FIT_ROW_SPACE || min_norm_is_null(job, b, g, count))
            break;
        if (g.thread == 0)
            state->route = FIT_ROW_SPACE;
        group_sync(g);
    }
    min_norm_orthogonalise(job, b, g, count);
    if (g.thread == 0)
        state->spanned = count;
}

/* The coefficients of D V in the basis. */
EITHER_SIDE void min_norm_project(const fit_job *job, int64_t b, thread_group g)
{
    const int64_t count = job->states[b].spanned;
    const double over_top = 1 / job->states[b].top_scale;
    FOR_WARP (g, e, 0, count * job->plain.info[b].rank) {
        const int64_t along = e % count, i = e / count;
        element sum = {0, 0};
        FOR_LANE (g, j, 0, job->basis.rows)
            sum = element_add_product(sum, element_conjugate(element_get(&job->basis, j, along, b)),
                                      min_norm_unscaled(job, j, i, b, over_top));
        sum = element_scaled(min_norm_warp_sum(g, sum), 1 / *min_norm_note(job, along, b));
        if (group_is_first_lane(g))
            element_set(&job->coefficients, along, i, b, sum.re, sum.im);
    }
}

/* Entry j of the shortest column that can stand for column i of D V, over the largest of D. */
EITHER_SIDE element min_norm_entry(const fit_job *job, int64_t j, int64_t i, int64_t b)
{
    const fit_state *state = &job->states[b];
    element sum = {0, 0};
    for (int64_t along = 0; along < state->spanned; ++along)
        sum = element_add_product(sum, element_get(&job->basis, j, along, b),
                                  element_get(&job->coefficients, along, i, b));
    if (state->route == FIT_ROW_SPACE)
        return sum;
    const element x = min_norm_unscaled(job, j, i, b, 1 / state->top_scale),
                  rest = {x.re - sum.re, x.im - sum.im};
    return rest;
}

/* Entry j of the fit's column i, in B's units. */
EITHER_SIDE element min_norm_adopted(const fit_job *job, int64_t j, int64_t i, int64_t b)
{
    const double scale = fit_scale(job, j, b);
    return element_scaled(element_get(&job->plain.vh, i, j, b),
                          scale > 0 ? job->states[b].top_scale / scale : 0);
}

/* How far B takes that column from s[i] times U's, by a warp: as measured in S V^H, and from B's `noise`. */
EITHER_SIDE double min_norm_miss(const fit_job *job, int64_t b, thread_group g, int64_t i, double noise)
{
    const spectrum s = spectrum_of(&job->scaled.s, b);
    double length = 0, miss = 0; /* squared */
    FOR_LANE (g, j, 0, job->basis.rows)
        length += element_square(min_norm_adopted(job, j, i, b));
    for (int64_t along = 0; along < job->plain.info[b].rank; ++along) {
        element sum = {0, 0};
        FOR_LANE (g, j, 0, job->basis.rows)
            sum = element_add_product(sum, element_conjugate(element_get(&job->scaled.vh, along, j, b)),
                                      min_norm_adopted(job, j, i, b));
        sum = min_norm_warp_sum(g, sum);
        sum.re -= along == i;
        miss += element_square(element_scaled(sum, spectrum_at(s, along)));
    }
    return sqrt(miss) + noise * sqrt(group_warp_sum(g, length));
}

/* Notes whether the projection has cost the fit more than half its digits. Where no triplet was dropped, the
 * columns' lengths are the problem's own, and only one digit need be left. */
EITHER_SIDE void min_norm_check(const fit_job *job, int64_t b, thread_group g)
{
    const spectrum s = spectrum_of(&job->scaled.s, b);
    const int64_t rank = job->plain.info[b].rank;
    const double noise = fit_epsilon(job) * spectrum_at(s, 0) + (rank < s.count ? spectrum_at(s, rank) : 0);
    const double share = rank < s.count ? 8 * sqrt(fit_epsilon(job)) : 1.0 / 16;
    FOR_WARP (g, i, 0, rank) {
        const double miss = min_norm_miss(job, b, g, i, noise);
        if (group_is_first_lane(g) && !(miss <= fmax(MIN_NORM_LOSS * noise, share * spectrum_at(s, i))))
            job->states[b].is_swamped = true;
    }
}

#endif
