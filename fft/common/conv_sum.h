/* One output of a convolution from its definition, for either back end. It is slow, and is right where the
 * fast ways are not: no partial sum overflows, the zeros around the input are no terms, and double data is
 * summed in twice its precision (Dot2: Ogita, Rump and Oishi, "Accurate sum and dot product", 2005). */
#ifndef RESLA_FFT_COMMON_CONV_SUM_H
#define RESLA_FFT_COMMON_CONV_SUM_H

#include "fft/common/conv_levels.h"
#include "fft/common/conv_problem.h"

#include <float.h>
#include <math.h>

/* One signal, or one filter as g. Strides count real numbers; `part_stride` is zero for real data. */
typedef struct conv_plane {
    const void *data;
    int64_t z_stride, y_stride, x_stride, part_stride;
} conv_plane;

/* Double data is summed exactly while max|in| max|g| taps is at most this, if it is whole numbers. */
#define CONV_EXACT_SUMS 0x1p53

typedef struct conv_terms {
    conv_plane in, g;
    bool single;
    resla_dtype levels; /* the input's type if that is an integer; otherwise zero */
} conv_terms;

typedef struct double_double {
    double high, low;
} double_double;

/* Knuth's two-sum. */
static inline HOST_DEVICE void double_double_add(double_double *sum, double term)
{
    const double total = sum->high + term, added = total - sum->high;
    sum->low += (sum->high - (total - added)) + (term - added);
    sum->high = total;
}

static inline HOST_DEVICE double double_double_value(double_double sum)
{
    return fabs(sum.high) <= DBL_MAX ? sum.high + sum.low : sum.high;
}

/* The taps that an output uses along an axis. Tap j meets the place `origin` - j. */
typedef struct tap_range {
    int64_t origin, begin, end;
} tap_range;

static inline HOST_DEVICE tap_range tap_range_of(const conv_axis *a, conv_border border, int64_t output)
{
    const int64_t origin = output + a->offset;
    const bool all = border != CONV_BORDER_ZERO;
    const tap_range range = {origin, all || origin < a->length ? 0 : origin - a->length + 1,
                             all || origin >= a->taps ? a->taps : origin + 1};
    return range;
}

/* Adds terms whose entries are `step` apart from `at`, and whose taps follow each other from `g`. */
static inline HOST_DEVICE void conv_add_run(double_double *sum, const conv_terms *t, int64_t count,
                                            int64_t at, int64_t step, int64_t g, double in_scale,
                                            double g_scale)
{
    for (int64_t j = 0; j < count; ++j, at += step) {
        const double entry =
            t->levels ? level_get(t->in.data, t->levels, at) : part_get(t->in.data, t->single, at);
        const double tap = part_get(t->g.data, t->single, g + j * t->g.x_stride);
        if (t->single) {
            sum->high += entry * tap * g_scale;
            continue;
        }
        /* A plain product might be fused with the addition. */
        const double product = fma(entry * in_scale, tap * g_scale, 0.0);
        sum->low += fma(entry * in_scale, tap * g_scale, -product);
        double_double_add(sum, product);
    }
}

/* Adds terms of a row whose first entry and first tap are at these places. The entries are evenly spaced
 * after the row's end, within it, and before its start. */
static inline HOST_DEVICE void conv_add_row(double_double *sum, const conv_problem *p, const conv_terms *t,
                                            tap_range used, int64_t in, int64_t g, double in_scale,
                                            double g_scale)
{
    const int64_t n = p->x.length;
    for (int64_t j = used.begin, count = 0; j < used.end; j += count) {
        const int64_t place = used.origin - j, first = conv_source(p->border, place, n), left = used.end - j;
        count = place >= n ? place - n + 1 : place >= 0 ? place + 1 : left;
        count = count < left ? count : left;
        conv_add_run(sum, t, count, in + first * t->in.x_stride,
                     (conv_source(p->border, place - 1, n) - first) * t->in.x_stride, g + j * t->g.x_stride,
                     in_scale, g_scale);
    }
}

static inline HOST_DEVICE double conv_scaled_sum(const conv_problem *p, const conv_terms *t, int64_t z,
                                                 int64_t y, int64_t x, int part, double scale)
{
    double_double sum = {0, 0};
    const tap_range slices = tap_range_of(&p->z, p->border, z), rows = tap_range_of(&p->y, p->border, y);
    for (int64_t k = slices.begin; k < slices.end; ++k)
        for (int64_t j = rows.begin; j < rows.end; ++j) {
            const int64_t row = conv_source(p->border, slices.origin - k, p->z.length) * t->in.z_stride +
                                conv_source(p->border, rows.origin - j, p->y.length) * t->in.y_stride;
            for (int of_tap = 0; of_tap <= (t->in.part_stride != 0); ++of_tap)
                conv_add_row(&sum, p, t, tap_range_of(&p->x, p->border, x),
                             row + (part ^ of_tap) * t->in.part_stride,
                             k * t->g.z_stride + j * t->g.y_stride + of_tap * t->g.part_stride, scale,
                             of_tap > part ? -scale : scale);
        }
    return double_double_value(sum);
}

/* The real part of output (z, y, x), or with `part` 1 the imaginary. The border must be near. */
static inline HOST_DEVICE double conv_sum(const conv_problem *p, const conv_terms *t, int64_t z, int64_t y,
                                          int64_t x, int part)
{
    /* No sum of products of scaled operands overflows, and what underflows is far below its rounding. */
    const double scale = 0x1p-550, sum = conv_scaled_sum(p, t, z, y, x, part, 1);
    if (t->single || fabs(sum) <= DBL_MAX)
        return sum;
    const double scaled = conv_scaled_sum(p, t, z, y, x, part, scale);
    return fabs(scaled) <= DBL_MAX ? scaled / scale / scale : sum;
}

#endif
