/* When a convolution by transforms is to be trusted, on either back end. The rules are our own.
 *
 * A transform's rounding errors follow the largest entry that it holds, its peak, and fall on all its
 * outputs. That is unfair to the outputs that the peak cannot reach if it is a stray or a fill value, which
 * shows as a cliff: an entry beside two in a row that are far smaller.
 *
 *     entries   1 1 1 1 1 1 1 1e20 1 1 1 1 1 1 1 0 0 0 0 0 0 0 0
 *     outputs   redone     |  kept  |  redone       |  zero
 *
 * Where a cliff is loud, an output is kept only if it has a loud entry in reach. The same goes for the taps,
 * of which the outputs near the ends of the input use only some. Data that fades smoothly has no cliff. An
 * entry's size is the larger magnitude of its parts. */
#ifndef RESLA_FFT_COMMON_CONV_STRAYS_H
#define RESLA_FFT_COMMON_CONV_STRAYS_H

#include "fft/common/conv_problem.h"
#include "runtime/base/parts.h"

#include <float.h>
#include <math.h>

enum {
    CLIFF_RATIO = 1 << 14, /* a cliff's height > CLIFF_RATIO * the entries at its foot */
    LOUD_SHARE = 1 << 10   /* an entry is loud if size * LOUD_SHARE >= peak */
};

/* Whole numbers come out of a transform to within a quarter while peak * tap * sqrt(points * taps) is at most
 * this: the error is a few eps times the product of the operands' 2-norms. */
#define CONV_EXACT_TRANSFORMS 0x1p45

/* Such a result, made whole and never a negative zero. */
static inline HOST_DEVICE double conv_rounded(double x)
{
    return rint(x) + 0.0;
}

/* The height of the cliff that three sizes in a row make, or zero. */
#define CLIFF_OF(before, own, after)                                                                         \
    ((own)*CLIFF_RATIO < (before) && (after)*CLIFF_RATIO < (before)  ? (before)                              \
     : (own)*CLIFF_RATIO < (after) && (before)*CLIFF_RATIO < (after) ? (after)                               \
                                                                     : 0)

/* Whether a cliff along a row may have its foot here. At the end of a row the foot is one entry, which chance
 * would often provide, so that counts only in the corners. */
static inline HOST_DEVICE bool cliff_may_lie_at(int64_t y, int64_t x, int64_t height, int64_t width)
{
    return (x > 0 && x < width - 1) || y == 0 || y == height - 1;
}

/* Whatever shows no cliff along the rows all but spans them. So it is enough to look down these few columns,
 * and likewise through the slices where they meet as few rows. */
enum { CLIFF_COLUMNS = 3 };

static inline HOST_DEVICE int64_t cliff_column(int which, int64_t width)
{
    return which < CLIFF_COLUMNS - 1 && which < width ? which : width - 1;
}

/* The least size that an output needs in its reach; zero if any will do. */
static inline HOST_DEVICE double loud_size(double peak, double cliff)
{
    return cliff >= peak / LOUD_SHARE ? peak / LOUD_SHARE : 0;
}

/* Beside zero, the peaks of a signal at which nothing in a convolution by transforms overflows or is
 * denormal. `most` is negative if the filter itself is out of range. */
typedef struct peak_range {
    double least, most;
} peak_range;

static inline HOST_DEVICE peak_range peak_range_of(const conv_problem *p, double points, double tap)
{
    const bool single = p->dtype == RESLA_F32 || p->dtype == RESLA_C64;
    const double taps = (double)conv_taps(p);
    const double low = (single ? FLT_MIN : DBL_MIN) * points, high = (single ? FLT_MAX : DBL_MAX) / 16;
    peak_range range = {tap > 0 ? low / fmin(tap, 1.0) : 0, high / fmax(points, tap * taps)};
    if (p->integers)
        range.most = fmin(range.most, CONV_EXACT_TRANSFORMS / sqrt(points * taps) / fmax(tap, 1.0));
    if (!(tap <= high / taps) || (tap > 0 && tap < low))
        range.least = 0, range.most = -1;
    return range;
}

static inline HOST_DEVICE bool peak_is_in(peak_range range, double peak)
{
    return peak <= range.most && (peak >= range.least || peak == 0);
}

/* The fewest entries along an axis that an output has in reach, counting any border that is not zero. */
static inline HOST_DEVICE int64_t least_reach(const conv_axis *a, bool has_border)
{
    const int64_t first = a->offset + 1, last = a->length + a->taps - a->outputs - a->offset;
    const int64_t fewer = first < last ? first : last;
    return has_border ? a->taps : fewer < a->length ? fewer : a->length;
}

/* If so, nothing is beyond the reach of a stray. */
static inline HOST_DEVICE bool reaches_all_entries(const conv_problem *p)
{
    return !conv_has_border(p) && least_reach(&p->z, p->wraps) == p->z.length &&
           least_reach(&p->y, p->wraps) == p->y.length && least_reach(&p->x, p->wraps) == p->x.length;
}

#endif
