/* The host's "direct" convolution: the sums as they are defined, in double. Signals and filters are first
 * unpacked into a plane of real parts and one of imaginary parts, so that one loop serves every type. */
#include "fft/common/conv_sum.h"
#include "host_fallback/entries.h"
#include "host_fallback/fft/host_fft.h"

#include <math.h>
#include <string.h>

enum {
    PIECE = 512, /* outputs that are summed together, in the nearest cache */
    RUN = 32,    /* a run ends once its terms >= RUN */
    GROUP = 8    /* one pass over a piece adds taps <= GROUP */
};

/* A running sum of n like terms errs by up to n / 4 eps. So for double data, runs are added with
 * compensation. */
typedef struct piece {
    int64_t first, count; /* of a row's outputs */
    int64_t terms;        /* in `sums` */
    bool has_run;
    double sums[PIECE], earlier[PIECE], lost[PIECE]; /* the last two only after a whole run */
} piece;

static int parts_of(const conv_problem *p)
{
    return dtype_is_complex(p->dtype) ? 2 : 1;
}

static double cycles(const conv_problem *p, const device_caps *caps)
{
    (void)caps;
    if (!conv_is_plain(p))
        return INFINITY;
    const double rows = (double)p->z.outputs * (double)min64(p->z.taps, p->z.length) * (double)p->y.outputs *
                        (double)min64(p->y.taps, p->y.length);
    const double products = (double)p->x.taps * (8 + 0.8 * (double)min64(p->x.outputs, p->x.length));
    const double entries = (double)(conv_entries(p) + conv_outputs(p));
    return (double)p->signals * parts_of(p) * (rows * products * parts_of(p) + 2 * entries);
}

static resla_status create(conv_solver *solver, device *gpu)
{
    (void)gpu;
    const conv_problem *p = &solver->problem;
    const size_t entry = (size_t)parts_of(p) * sizeof(double);
    solver->prepared_size = (size_t)(p->filters * conv_taps(p)) * entry;
    solver->workspace_size = (size_t)conv_entries(p) * entry;
    return RESLA_OK;
}

/* `from` has a matrix for each slice, with x down its columns, and starts `first` elements on. */
static void unpack(double *to, const resla_matrix *from, int64_t first, int parts, double imaginary_sign)
{
    const bool single = dtype_is_single(from->dtype);
    for (int part = 0; part < parts; ++part)
        for (int64_t z = 0; z < from->batch; ++z)
            for (int64_t y = 0; y < from->cols; ++y)
                for (int64_t x = 0; x < from->rows; ++x)
                    *to++ = (part ? imaginary_sign : 1) *
                            part_get(from->data, single,
                                     (first + x * from->row_stride + y * from->col_stride +
                                      z * from->batch_stride) *
                                             parts +
                                         part);
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    (void)gpu, (void)workspace;
    const conv_problem *p = &solver->problem;
    const int sign = p->flips ? -1 : 1, parts = parts_of(p);
    const resla_matrix taps = {(void *)filter,
                               p->dtype,
                               0,
                               p->x.taps,
                               p->y.taps,
                               p->z.taps,
                               sign * p->x.filter_stride,
                               sign * p->y.filter_stride,
                               sign * p->z.filter_stride};
    for (int64_t f = 0; f < p->filters; ++f)
        unpack((double *)prepared + f * parts * conv_taps(p), &taps, conv_first_tap(p, f), parts, sign);
    return RESLA_OK;
}

static void end_run(piece *to)
{
    if (!to->has_run) {
        memset(to->earlier, 0, (size_t)to->count * sizeof *to->earlier);
        memset(to->lost, 0, (size_t)to->count * sizeof *to->lost);
    }
    for (int64_t i = 0; i < to->count; ++i) {
        const double total = to->earlier[i] + to->sums[i], added = total - to->earlier[i];
        to->lost[i] += (to->earlier[i] - (total - added)) + (to->sums[i] - added);
        to->earlier[i] = total;
        to->sums[i] = 0;
    }
    to->terms = 0, to->has_run = true;
}

static void add_runs(piece *to)
{
    for (int64_t i = 0; i < to->count && to->has_run; ++i)
        to->sums[i] = to->earlier[i] + (to->sums[i] + to->lost[i]);
}

/* To the sums from `begin` to before `end`, where tap j meets entry i + shift - j. */
static inline void add_taps(double *restrict sums, int64_t begin, int64_t end, const double *restrict row,
                            int64_t shift, const double *restrict taps, int count)
{
    for (int64_t i = begin; i < end; ++i) {
        double sum = sums[i];
        for (int j = 0; j < count; ++j)
            sum += taps[j] * row[i + shift - j];
        sums[i] = sum;
    }
}

/* Where all the taps meet entries, they are added in one pass. */
static void add_group(piece *to, const double *row, int64_t length, int64_t shift, const double *taps,
                      int count)
{
    const int64_t begin = max64(0, count - 1 - shift), end = max64(begin, min64(to->count, length - shift));
    if (count == GROUP)
        add_taps(to->sums, begin, end, row, shift, taps, GROUP);
    else if (count == GROUP / 2)
        add_taps(to->sums, begin, end, row, shift, taps, GROUP / 2);
    else
        add_taps(to->sums, begin, end, row, shift, taps, 1);
    for (int j = 0; j < count && (begin > 0 || end < to->count); ++j) {
        const int64_t first = max64(0, j - shift), last = min64(to->count, length - shift + j);
        add_taps(to->sums, first, min64(begin, last), row, shift - j, taps + j, 1);
        add_taps(to->sums, max64(end, first), last, row, shift - j, taps + j, 1);
    }
}

/* Adds `sign` times one row convolved with one row of taps. */
static void add_row(const conv_problem *p, piece *restrict to, const double *row, const double *taps,
                    double sign)
{
    const conv_axis *x = &p->x;
    for (int period = -p->wraps; period <= p->wraps; ++period) {
        const int64_t origin = to->first + x->offset + period * x->length,
                      end = min64(x->taps, origin + to->count);
        for (int64_t j = max64(0, origin - x->length + 1); j < end;) {
            const int count = end - j >= GROUP ? GROUP : end - j >= GROUP / 2 ? GROUP / 2 : 1;
            double group[GROUP];
            for (int i = 0; i < count; ++i)
                group[i] = sign * taps[j + i];
            add_group(to, row, x->length, origin - j, group, count);
            j += count;
            to->terms += count;
            if (!dtype_is_single(p->dtype) && to->terms >= RUN)
                end_run(to);
        }
    }
}

/* One part of a piece of output row (z, y). */
static void sum_piece(const conv_problem *p, piece *to, int64_t z, int64_t y, int part, const double *signal,
                      const double *filter)
{
    to->terms = 0, to->has_run = false;
    memset(to->sums, 0, (size_t)to->count * sizeof *to->sums);
    const tap_range slices = tap_range_of(&p->z, p->border, z), rows = tap_range_of(&p->y, p->border, y);
    for (int64_t k = slices.begin; k < slices.end; ++k)
        for (int64_t j = rows.begin; j < rows.end; ++j) {
            const int64_t row = conv_source(p->border, slices.origin - k, p->z.length) * p->y.length +
                                conv_source(p->border, rows.origin - j, p->y.length);
            for (int of_tap = 0; of_tap < parts_of(p); ++of_tap)
                add_row(p, to, signal + (part ^ of_tap) * conv_entries(p) + row * p->x.length,
                        filter + of_tap * conv_taps(p) + (k * p->y.taps + j) * p->x.taps,
                        of_tap > part ? -1 : 1);
        }
    add_runs(to);
}

static double largest(const double *values, int64_t count)
{
    double most = 0;
    for (int64_t i = 0; i < count; ++i)
        most = fabs(values[i]) > most ? fabs(values[i]) : most;
    return most;
}

/* A full exponent carries into the sign's place, which compilers test a vector at a time. */
static bool are_finite(const double *values, int64_t count)
{
    uint64_t carries = 0;
    for (int64_t i = 0; i < count; ++i) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & INT64_MAX) + ((uint64_t)1 << (DBL_MANT_DIG - 1));
    }
    return carries <= INT64_MAX;
}

/* Sums of doubles may overflow on the way, or drop the last digits of whole numbers. Those are made again. */
static void sum_signal(const conv_problem *p, const double *signal, const double *filter, void *out,
                       int64_t first_out)
{
    const int parts = parts_of(p);
    const bool single = dtype_is_single(p->dtype);
    const int64_t entries = conv_entries(p), taps = conv_taps(p);
    const conv_terms terms = {
        .in = {signal, p->y.length * p->x.length, p->x.length, 1, (parts - 1) * entries},
        .g = {filter, p->y.taps * p->x.taps, p->x.taps, 1, (parts - 1) * taps}};
    const bool inexact =
        p->integers && largest(signal, entries) * largest(filter, taps) * (double)taps >= CONV_EXACT_SUMS;
    piece made;
    for (int64_t row = 0; row < p->z.outputs * p->y.outputs; ++row)
        for (int64_t first = 0; first < p->x.outputs; first += PIECE)
            for (int part = 0; part < parts; ++part) {
                const int64_t z = row / p->y.outputs, y = row % p->y.outputs;
                made.first = first;
                made.count = min64(PIECE, p->x.outputs - first);
                const int64_t start =
                    first_out + z * p->z.out_stride + y * p->y.out_stride + first * p->x.out_stride;
                sum_piece(p, &made, z, y, part, signal, filter);
                if (!single && (inexact || !are_finite(made.sums, made.count)))
                    for (int64_t i = 0; i < made.count; ++i)
                        if (inexact || !isfinite(made.sums[i]))
                            made.sums[i] = conv_sum(p, &terms, z, y, first + i, part);
                for (int64_t i = 0; i < made.count; ++i)
                    part_set(out, single, (start + i * p->x.out_stride) * parts + part, made.sums[i]);
            }
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    (void)gpu;
    const conv_problem *p = &solver->problem;
    const int parts = parts_of(p);
    const resla_matrix signal = {(void *)in,     p->dtype,       0,
                                 p->x.length,    p->y.length,    p->z.length,
                                 p->x.in_stride, p->y.in_stride, p->z.in_stride};
    for (int64_t s = 0; s < p->signals; ++s) {
        const conv_place at = conv_place_of(p, s, false);
        unpack(workspace, &signal, at.in, parts, 1);
        sum_signal(p, workspace, (const double *)prepared + at.filter_number * parts * conv_taps(p), out,
                   at.out);
    }
    return RESLA_OK;
}

const conv_method host_direct_conv_method = {
    .name = "direct",
    .reason = "the filter is small, or sums are the cheapest way that this build has",
    .cycles = cycles,
    .create = create,
    .set_filter = set_filter,
    .run = run};
