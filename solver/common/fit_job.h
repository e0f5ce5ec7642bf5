/* What the phases of solver/common/fit.h work on. A is m x n, k = min(m, n), and B is A with its columns
 * scaled. */
#ifndef RESLA_SOLVER_COMMON_FIT_JOB_H
#define RESLA_SOLVER_COMMON_FIT_JOB_H

#include "solver/common/element.h"
#include "solver/common/spectra.h"
#include "solver/common/svd_problem.h"
#include "solver/common/thread_group.h"

/* Levels are shares of the largest singular value. */
typedef struct fit_rules {
    truncation cut;    /* for A's values */
    double noise;      /* the level up to which an SVD's rounding may have made a value */
    bool by_noise;     /* `cut` is only a first guess, and all that is not noise in B counts, */
    double negligible; /* but for the columns of A that are no longer than this */
    double ridge;      /* in A's own units, so with one there is no B */
} fit_rules;

typedef enum fit_route {
    FIT_PLAIN,      /* A's own factors serve */
    FIT_UNSCALED,   /* B's do, since the solution is unique */
    FIT_ROW_SPACE,  /* B's, projected on A's row space */
    FIT_NULL_SPACE, /* B's, less their projection on A's null space */
} fit_route;

/* Of a matrix that has a B. */
typedef struct fit_state {
    double top_scale; /* the largest of its scales */
    int64_t live;     /* the columns whose scale is not zero */
    int64_t spanned;  /* the columns of its basis */
    fit_route route;
    bool is_suspect, is_swamped; /* the projection may have spoilt the fit, and has */
} fit_state;

typedef struct fit_job {
    fit_rules rules;
    svd_operands plain, scaled; /* A and B with their thin factors. A's u and vh are replaced by the fit's */
    resla_matrix kept;          /* k doubles: the fit's values up to its rank, and then zeros */
    resla_matrix condition;     /* may be empty */
    /* A double for each right-hand side: its largest part, which is replaced by a power of two to divide it
     * by.
     */
    resla_matrix b_scales;

    bool *is_scaled; /* whether there is a B */
    fit_state *states;
    resla_matrix scales; /* n doubles, each zero or a power of two: B = A fit_unit diag(scales) */
    int64_t run;         /* the rows of a partial sum */
    resla_matrix sums;   /* doubles: a row for each run, and max(n, fit_probes) columns */
    resla_matrix basis, coefficients; /* n x k and k x k, in double */
} fit_job;

static inline HOST_DEVICE double fit_epsilon(const fit_job *job)
{
    return job->plain.s.dtype == RESLA_F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* An entry of a dense matrix of doubles. */
static inline HOST_DEVICE double *fit_entry(const resla_matrix *v, int64_t i, int64_t j, int64_t b)
{
    return (double *)v->data + i + j * v->col_stride + b * v->batch_stride;
}

static inline HOST_DEVICE double fit_scale(const fit_job *job, int64_t j, int64_t b)
{
    return *fit_entry(&job->scales, j, 0, b);
}

/* The power of two that brings A's largest value near one. */
static inline HOST_DEVICE double fit_unit(const fit_job *job, int64_t b)
{
    return ldexp(1.0, -ilogb(fmax(element_get(&job->plain.s, 0, 0, b).re, DBL_MIN)));
}

/* An entry of B, given fit_unit and its column's fit_scale. Their product could overflow. */
static inline HOST_DEVICE element fit_scaled_entry(const fit_job *job, int64_t i, int64_t j, int64_t b,
                                                   double unit, double scale)
{
    return element_scaled(element_scaled(element_get(&job->plain.a, i, j, b), unit), scale);
}

/* Once A's values have been cut. */
static inline HOST_DEVICE bool fit_rank_is_in_doubt(const fit_job *job, int64_t b)
{
    const svd_info *info = &job->plain.info[b];
    return job->rules.by_noise && info->code == RESLA_OK && info->rank < job->kept.rows;
}

/* Whole warps, and about as many rows as a warp's lanes have runs to add. */
static inline int64_t fit_run_length(int64_t rows)
{
    return 32 * (1 + (int64_t)sqrt((double)rows) / 128);
}

/* The rows of a run end before this. */
static inline HOST_DEVICE int64_t fit_run_end(const fit_job *job, int64_t run)
{
    return run + 1 < job->sums.rows ? (run + 1) * job->run : job->plain.a.rows;
}

/* A column of the partial sums, by a warp. */
static inline HOST_DEVICE double fit_total(const fit_job *job, int64_t j, int64_t b, thread_group g)
{
    double sum = 0;
    FOR_LANE (g, run, 0, job->sums.rows)
        sum += *fit_entry(&job->sums, run, j, b);
    return group_warp_sum(g, sum);
}

#endif
