/* Whether a matrix is worth scaling, and the powers of two that bring its columns' lengths near one. */
#ifndef RESLA_SOLVER_COMMON_FIT_SCALES_H
#define RESLA_SOLVER_COMMON_FIT_SCALES_H

#include "solver/common/fit_job.h"

enum {
    FIT_MIN_GAIN = 16, /* B is worth making if longest > FIT_MIN_GAIN * shortest, */
    FIT_ALIKE = 2      /* or if the rank is in doubt and longest > FIT_ALIKE * shortest */
};

/* No scaling could do much for a matrix that is well conditioned already. */
static inline HOST_DEVICE bool fit_may_gain(const fit_job *job, int64_t b)
{
    const spectrum s = spectrum_of(&job->plain.s, b);
    return s.count > 1 && job->rules.ridge == 0 && job->plain.info[b].code == RESLA_OK &&
           spectrum_at(s, 0) > FIT_MIN_GAIN * spectrum_at(s, s.count - 1);
}

/* A thread that owns a short matrix measures a column whenever it needs to, which is faster than storing. */
static inline HOST_DEVICE bool fit_stores_lengths(const fit_job *job, thread_group g)
{
    return g.threads > 1 || job->sums.rows > 1;
}

/* Of column j over a run of rows, with A times `unit`. */
static inline HOST_DEVICE double fit_square(const fit_job *job, int64_t run, int64_t j, int64_t b,
                                            double unit)
{
    double sum = 0;
    for (int64_t i = run * job->run; i < fit_run_end(job, run); ++i)
        sum += element_square(element_scaled(element_get(&job->plain.a, i, j, b), unit));
    return sum;
}

static inline HOST_DEVICE void fit_measure(const fit_job *job, int64_t b, thread_group g)
{
    if (!fit_stores_lengths(job, g) || !fit_may_gain(job, b))
        return;
    const int64_t n = job->plain.a.cols;
    const double unit = fit_unit(job, b);
    FOR_THREAD (g, e, 0, job->sums.rows * n)
        *fit_entry(&job->sums, e / n, e % n, b) = fit_square(job, e / n, e % n, b, unit);
}

/* The squared lengths wait in the scales' place. */
static inline HOST_DEVICE void fit_add_runs(const fit_job *job, int64_t b, thread_group g)
{
    if (!fit_stores_lengths(job, g) || !fit_may_gain(job, b))
        return;
    FOR_WARP (g, j, 0, job->plain.a.cols) {
        const double square = fit_total(job, j, b, g);
        if (group_is_first_lane(g))
            *fit_entry(&job->scales, j, 0, b) = square;
    }
}

static inline HOST_DEVICE double fit_column_square(const fit_job *job, int64_t j, int64_t b, thread_group g,
                                                   double unit)
{
    return fit_stores_lengths(job, g) ? fit_scale(job, j, b) : fit_square(job, 0, j, b, unit);
}

/* The level at and below which the rules want nothing, in fit_unit. */
static inline HOST_DEVICE double fit_floor(const fit_job *job, int64_t b)
{
    const fit_rules *rules = &job->rules;
    const double unit = fit_unit(job, b), largest = element_get(&job->plain.s, 0, 0, b).re * unit;
    return rules->by_noise ? rules->negligible * largest
                           : fmax(rules->cut.relative_cutoff * largest, rules->cut.absolute_cutoff * unit);
}

/* The power of two that brings a length with this square nearest to one. */
static inline HOST_DEVICE double fit_scale_for(double square)
{
    return ldexp(1.0, -ilogb(sqrt(2 * square)));
}

/* Returns whether the lengths differ enough for a B. A column counts as zero if neither the rules nor A's SVD
 * can see it, or if the type could not hold its scale with digits to spare. */
static inline HOST_DEVICE bool fit_find_scales(const fit_job *job, int64_t b, thread_group g)
{
    const int64_t n = job->plain.a.cols;
    const double unit = fit_unit(job, b), least = fmax(fmin(fit_floor(job, b), fit_epsilon(job)),
                                                       job->plain.s.dtype == RESLA_F32 ? 1e-30 : 1e-100);
    double longest = 0, shortest = DBL_MAX; /* squared */
    FOR_THREAD (g, j, 0, n) {
        const double square = fit_column_square(job, j, b, g, unit);
        longest = fmax(longest, square);
        shortest = square > least * least ? fmin(shortest, square) : shortest;
    }
    longest = group_max(g, longest);
    shortest = -group_max(g, -shortest);
    const double ratio = fit_rank_is_in_doubt(job, b) ? FIT_ALIKE : FIT_MIN_GAIN;
    if (!(longest > ratio * ratio * shortest))
        return false;
    FOR_THREAD (g, j, 0, n) {
        const double square = fit_column_square(job, j, b, g, unit);
        *fit_entry(&job->scales, j, 0, b) = square > least * least ? fit_scale_for(square) : 0;
    }
    if (g.thread == 0)
        job->states[b].top_scale = fit_scale_for(shortest);
    return true;
}

static inline HOST_DEVICE void fit_equilibrate(const fit_job *job, int64_t b, thread_group g)
{
    if (!job->is_scaled[b])
        return;
    const resla_matrix *out = &job->scaled.a;
    const bool down = out->row_stride == 1;
    const int64_t length = down ? out->rows : out->cols;
    const double unit = fit_unit(job, b);
    FOR_THREAD (g, e, 0, out->rows * out->cols) {
        const int64_t i = down ? e % length : e / length, j = down ? e / length : e % length;
        const element x = fit_scaled_entry(job, i, j, b, unit, fit_scale(job, j, b));
        element_set(out, i, j, b, x.re, x.im);
    }
}

#endif
