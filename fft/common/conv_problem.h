/* A convolution as the back ends receive it, after the API has checked it. */
#ifndef RESLA_FFT_COMMON_CONV_PROBLEM_H
#define RESLA_FFT_COMMON_CONV_PROBLEM_H

#include "runtime/base/parts.h"

#include <resla/conv.h>

/* Along it, out[i] is the sum over j < taps of g[j] in[i + offset - j], with 0 <= offset < taps. */
typedef struct conv_axis {
    int64_t length, taps, outputs, offset;
    int64_t in_stride, filter_stride, out_stride;
} conv_axis;

/* The filters are numbered densely; `filter_step` is what this axis adds to that number, and is zero, like
 * `filter_stride`, where one filter serves the whole axis. */
typedef struct conv_batch_axis {
    int64_t length;
    int64_t in_stride, filter_stride, out_stride, filter_step;
    uint64_t passed; /* bits for the channels that go from input to output unfiltered */
} conv_batch_axis;

/* Nothing is empty. Strides are those of the arrays in the back end's own memory. */
typedef struct conv_problem {
    resla_dtype dtype; /* of the filter and the arithmetic */
    bool wraps; /* the border wraps, and the input is as long as the output and no shorter than the filter */
    bool flips; /* g is the filter reversed and conjugated; otherwise it is the filter */
    bool integers; /* the operands are whole numbers in double, and the outputs must be exact */

    /* x has the output's smallest stride. An axis that is not needed is trivial: it has one entry, one tap
     * and one output. If y is, so is z. */
    conv_axis z, y, x;

    /* Axes of length 1 are left out, and those that run on from one another are merged, unless they have
     * passed channels. The first varies fastest, and has the output's smallest stride. */
    int batch_axes;
    conv_batch_axis batch[RESLA_MOST_AXES - 1];
    int64_t signals, filters;

    resla_dtype in_type, out_type; /* each is `dtype`, or if that is real may be an integer type */
    conv_border border;
    bool passes; /* some channel is passed, and the output has the input's shape */
} conv_problem;

static inline HOST_DEVICE bool conv_axis_is_trivial(const conv_axis *a)
{
    return a->length == 1 && a->taps == 1;
}

/* Axis 0 is x, 1 is y, and 2 is z. */
static inline HOST_DEVICE const conv_axis *conv_axis_at(const conv_problem *p, int axis)
{
    return axis == 0 ? &p->x : axis == 1 ? &p->y : &p->z;
}

/* Of one signal. */
static inline HOST_DEVICE int64_t conv_entries(const conv_problem *p)
{
    return p->z.length * p->y.length * p->x.length;
}

static inline HOST_DEVICE int64_t conv_taps(const conv_problem *p)
{
    return p->z.taps * p->y.taps * p->x.taps;
}

static inline HOST_DEVICE int64_t conv_outputs(const conv_problem *p)
{
    return p->z.outputs * p->y.outputs * p->x.outputs;
}

/* Whether it has three axes. */
static inline HOST_DEVICE bool conv_has_depth(const conv_problem *p)
{
    return !conv_axis_is_trivial(&p->z);
}

/* Whether the input has more around it than zeros or what `wraps` stands for. */
static inline HOST_DEVICE bool conv_has_border(const conv_problem *p)
{
    return p->border != CONV_BORDER_ZERO && !p->wraps;
}

/* A method may decline any problem that is not plain, and is then offered it as conv_adapter.h recasts it. */
static inline HOST_DEVICE bool conv_is_plain(const conv_problem *p)
{
    return p->in_type == p->dtype && p->out_type == p->dtype && !p->passes && !conv_has_border(p);
}

/* From integers to integers. */
static inline HOST_DEVICE bool conv_maps_levels(const conv_problem *p)
{
    return p->in_type != p->dtype && p->out_type != p->dtype;
}

/* For a place that is less than a period to either side. */
static inline HOST_DEVICE int64_t conv_wrapped(int64_t at, int64_t period)
{
    return at + (at < 0 ? period : at >= period ? -period : 0);
}

/* The entry that stands at a place along an axis, or a negative number for a zero. The place is less than
 * `length` beyond an end, where the map is affine, unless the border is zero or replicates. */
static inline HOST_DEVICE int64_t conv_source(conv_border border, int64_t at, int64_t length)
{
    if ((uint64_t)at < (uint64_t)length)
        return at;
    if (border == CONV_BORDER_ZERO)
        return -1;
    if (border == CONV_BORDER_WRAP)
        return conv_wrapped(at, length);
    const int64_t end = at < 0 ? 0 : length - 1, outwards = at < 0 ? -1 : 1;
    return border == CONV_BORDER_REPLICATE ? end
                                           : 2 * end - at + (border == CONV_BORDER_REFLECT ? outwards : 0);
}

/* The same for any place. */
static inline HOST_DEVICE int64_t conv_far_source(conv_border border, int64_t at, int64_t length)
{
    if ((at > -length && at < 2 * length - 1) || border == CONV_BORDER_ZERO ||
        border == CONV_BORDER_REPLICATE)
        return conv_source(border, at, length);
    const int64_t period =
        border == CONV_BORDER_WRAP ? length : 2 * (length - (border == CONV_BORDER_MIRROR));
    return length == 1 ? 0 : conv_source(border, conv_wrapped(at % period, period), length);
}

/* Whether conv_source serves all that the outputs have in reach, and a border's places fit an int. */
static inline bool conv_border_is_near(const conv_problem *p)
{
    if (p->border == CONV_BORDER_ZERO || conv_is_plain(p))
        return true;
    for (int axis = 0; axis < 3; ++axis) {
        const conv_axis *a = conv_axis_at(p, axis);
        const bool is_narrow = a->taps - a->offset <= a->length && a->outputs + a->offset < 2 * a->length;
        if (!(is_narrow || p->border == CONV_BORDER_REPLICATE) || a->length > INT32_MAX / 2)
            return false;
    }
    return true;
}

static inline HOST_DEVICE bool conv_channel_is_passed(const conv_batch_axis *a, int64_t channel)
{
    return channel < 64 && a->passed >> channel & 1;
}

/* Where a signal's operands start, in elements. */
typedef struct conv_place {
    int64_t in, filter, out, filter_number;
    bool is_passed;
} conv_place;

/* Of a signal, or with `by_filter` of the first signal that a filter serves. */
static inline HOST_DEVICE conv_place conv_place_of(const conv_problem *p, int64_t number, bool by_filter)
{
    conv_place at = {0, 0, 0, 0, false};
    for (int axis = 0; axis < p->batch_axes; ++axis) {
        const conv_batch_axis a = p->batch[axis];
        if (by_filter && !a.filter_step)
            continue;
        const int64_t i = number % a.length;
        number /= a.length;
        at.in += i * a.in_stride, at.filter += i * a.filter_stride, at.out += i * a.out_stride;
        at.filter_number += i * a.filter_step;
        at.is_passed = at.is_passed || conv_channel_is_passed(&a, i);
    }
    return at;
}

/* Where the first tap of g for the filter with this number is. If the problem flips, g runs backwards from
 * there. */
static inline HOST_DEVICE int64_t conv_first_tap(const conv_problem *p, int64_t number)
{
    const int64_t last = (p->z.taps - 1) * p->z.filter_stride + (p->y.taps - 1) * p->y.filter_stride +
                         (p->x.taps - 1) * p->x.filter_stride;
    return conv_place_of(p, number, true).filter + (p->flips ? last : 0);
}

#endif
