/* Thresholds that differ from matrix to matrix, and the Marchenko-Pastur rule: a pass over the values of a
 * solved batch, written once for both back ends. */
#ifndef RESLA_SOLVER_COMMON_THRESHOLDS_H
#define RESLA_SOLVER_COMMON_THRESHOLDS_H

#include "solver/common/element.h"
#include "solver/common/truncation.h"

enum {
    THRESHOLD_FIRST,
    THRESHOLD_COUNT,
    THRESHOLD_ABSOLUTE,
    THRESHOLD_RELATIVE,
    THRESHOLD_DISCARDED,
    THRESHOLD_SHRINK,
    THRESHOLDS
};

/* A negative number turns a threshold off. */
typedef struct threshold_rules {
    truncation cut;               /* these apply as well */
    double constants[THRESHOLDS]; /* for those that have no array */
    bool is_integer[THRESHOLDS];  /* its array has integers of the size of its view's type */
    bool marchenko_pastur;
} threshold_rules;

typedef struct threshold_job {
    threshold_rules rules;
    resla_matrix arrays[THRESHOLDS]; /* 1 x 1, or empty */
    resla_matrix s;                  /* all k values, if there is a noise or the Marchenko-Pastur rule */
    int64_t long_side;
    resla_matrix kept;  /* as many doubles: the values that are kept, shrunk, and zeros for the others */
    resla_matrix noise; /* 1 x 1, or empty */
    svd_info *info;
} threshold_job;

typedef struct noise_estimate {
    int64_t rank;
    double level; /* the standard deviation of an entry */
} noise_estimate;

/* Beyond a signal of rank r lies a (k - r) x (q - r) matrix of noise. By the Marchenko-Pastur law its squared
 * values span 4 sqrt((k - r) / (q - r)) times their mean, and the rank is the least at which they span no
 * more (Veraart et al., 2016, with the aspect ratio of Cordero-Grande et al., 2019). The level is the root
 * mean square of that matrix's entries. */
static inline HOST_DEVICE noise_estimate marchenko_pastur(spectrum s, int64_t long_side)
{
    noise_estimate found = {0, 0};
    if (s.count == 0)
        return found;
    const double largest = spectrum_at(s, 0), bottom = spectrum_weight(spectrum_at(s, s.count - 1), largest);
    double tail = 0;
    for (int64_t r = s.count - 1; r >= 0; --r) {
        const double top = spectrum_weight(spectrum_at(s, r), largest), width = (double)(s.count - r),
                     length = (double)(long_side - r);
        tail += top;
        if (top - bottom <= 4 * tail / sqrt(width * length)) {
            found.rank = r;
            found.level = largest * sqrt(tail / (width * length));
        }
    }
    return found;
}

static inline HOST_DEVICE double threshold_of(const threshold_job *job, int which, int64_t b)
{
    const resla_matrix *v = &job->arrays[which];
    const int64_t at = b * v->batch_stride;
    if (v->rows == 0)
        return job->rules.constants[which];
    if (!job->rules.is_integer[which])
        return part_get(v->data, v->dtype == RESLA_F32, at);
    return v->dtype == RESLA_F32 ? ((const int32_t *)v->data)[at] : (double)((const int64_t *)v->data)[at];
}

/* The options' rules, tightened by a matrix's own thresholds. Its band ends before triplet `end`. */
static inline HOST_DEVICE truncation thresholds_as_rules(truncation all, const double *own, double end)
{
    const double shrunk_away = own[THRESHOLD_SHRINK] > 0 ? own[THRESHOLD_SHRINK] : -1;
    const truncation rules = {(int64_t)(all.max_rank < 0 ? end : fmin(end, (double)all.max_rank)),
                              fmax(fmax(all.absolute_cutoff, own[THRESHOLD_ABSOLUTE]), shrunk_away),
                              fmax(all.relative_cutoff, own[THRESHOLD_RELATIVE]),
                              fmax(all.max_discarded, own[THRESHOLD_DISCARDED])};
    return rules;
}

/* Drops the `first` leading values of a truncated spectrum, and shrinks the others. */
static inline HOST_DEVICE void thresholds_cut_band(spectrum kept, int64_t first, double shrink,
                                                   svd_info *info)
{
    const double largest = info->rank > 0 ? spectrum_at(kept, 0) : 0;
    double total = 0, skipped = 0;
    for (int64_t i = info->rank - 1; i >= 0; --i) {
        const double value = spectrum_at(kept, i), weight = spectrum_weight(value, largest);
        total += weight;
        skipped += i < first ? weight : 0;
        spectrum_set(kept, i, i < first ? 0 : value - shrink);
    }
    info->rank = info->rank > first ? info->rank - first : 0;
    if (skipped > 0)
        info->discarded += (1 - info->discarded) * (skipped / total);
}

/* A NaN among its thresholds fails a matrix, as one among its entries does. */
static inline HOST_DEVICE void thresholds_apply(const threshold_job *job, int64_t b)
{
    const spectrum s = spectrum_of(&job->s, b), kept = spectrum_of(&job->kept, b);
    svd_info *info = &job->info[b];
    double own[THRESHOLDS];
    for (int64_t i = 0; i < s.count; ++i)
        spectrum_set(kept, i, spectrum_at(s, i));
    for (int which = 0; which < THRESHOLDS; ++which) {
        own[which] = threshold_of(job, which, b);
        if (isnan(own[which])) {
            info->code = RESLA_ERROR_NOT_FINITE;
            info->rank = 0;
            info->discarded = NAN;
            return;
        }
    }
    const double first = fmin(fmax(own[THRESHOLD_FIRST], 0.0), (double)s.count);
    double end = fmin(own[THRESHOLD_COUNT] < 0 ? HUGE_VAL : first + own[THRESHOLD_COUNT], (double)s.count);
    if (job->rules.marchenko_pastur || job->noise.rows) {
        const noise_estimate found = marchenko_pastur(s, job->long_side);
        if (job->noise.rows)
            element_set(&job->noise, 0, 0, b, found.level, 0);
        if (job->rules.marchenko_pastur)
            end = fmin(end, (double)found.rank);
    }
    const truncation rules = thresholds_as_rules(job->rules.cut, own, end);
    truncation_apply(&rules, kept, info);
    thresholds_cut_band(kept, (int64_t)first, fmax(own[THRESHOLD_SHRINK], 0.0), info);
}

#endif
