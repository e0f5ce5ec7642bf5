#include "fft/common/conv_arrays.h"

static int64_t stride_of(const resla_array *a, int axis)
{
    return a->shape[axis] > 1 ? a->strides[axis] : 0;
}

/* With zeros before the input, a causal filter's taps beyond its length meet nothing. */
static conv_axis axis_of(const conv_arrays *given, int axis, conv_mode mode, bool correlates,
                         conv_border border)
{
    const bool is_cut = mode == CONV_CAUSAL && border == CONV_BORDER_ZERO && !correlates;
    const int64_t taps = min64(given->filter.shape[axis], is_cut ? given->in.shape[axis] : INT64_MAX);
    const bool from_end = mode == CONV_VALID || (mode == CONV_CIRCULAR && correlates);
    return (conv_axis){
        given->in.shape[axis],       taps,
        given->out.shape[axis],      mode == CONV_SAME ? (taps - 1) / 2 : from_end * (taps - 1),
        stride_of(&given->in, axis), stride_of(&given->filter, axis),
        stride_of(&given->out, axis)};
}

/* An axis with one output has no stride there, and counts as the slower. */
static bool is_faster(const conv_axis *a, const conv_axis *than)
{
    if (a->outputs > 1)
        return than->outputs == 1 || a->out_stride < than->out_stride;
    return conv_axis_is_trivial(than);
}

static void add_batch_axis(conv_problem *p, conv_batch_axis next)
{
    next.filter_step = next.filter_stride ? p->filters : 0;
    p->signals *= next.length;
    p->filters *= next.filter_stride ? next.length : 1;
    conv_batch_axis *last = p->batch_axes ? &p->batch[p->batch_axes - 1] : NULL;
    if (last && !last->passed && !next.passed && next.in_stride == last->in_stride * last->length &&
        next.filter_stride == last->filter_stride * last->length &&
        next.out_stride == last->out_stride * last->length)
        last->length *= next.length;
    else
        p->batch[p->batch_axes++] = next;
}

conv_problem conv_problem_of(const conv_arrays *given, conv_mode mode, unsigned flags, conv_extras extras)
{
    const bool correlates = flags & CONV_CORRELATE;
    const conv_border border = mode == CONV_CIRCULAR ? CONV_BORDER_WRAP
                               : mode == CONV_VALID  ? CONV_BORDER_ZERO
                                                     : extras.border;
    const conv_axis trivial = {.length = 1, .taps = 1, .outputs = 1};
    conv_axis sorted[] = {trivial, trivial, trivial};
    bool wraps = border == CONV_BORDER_WRAP;
    unsigned convolved = 0;
    for (int i = 0; i < given->count; ++i) {
        const int axis = given->axes[given->count - 1 - i];
        const conv_axis next = axis_of(given, axis, mode, correlates, border);
        int place = i;
        for (; place > 0 && is_faster(&next, &sorted[place - 1]); --place)
            sorted[place] = sorted[place - 1];
        sorted[place] = next;
        wraps &= next.outputs == next.length && next.taps <= next.length;
        convolved |= 1U << axis;
    }
    conv_problem p = {given->filter.dtype,
                      wraps,
                      correlates,
                      flags & CONV_INTEGERS,
                      sorted[2],
                      sorted[1],
                      sorted[0],
                      .signals = 1,
                      .filters = 1,
                      .in_type = given->in.dtype,
                      .out_type = given->out.dtype,
                      .border = border,
                      .passes = extras.passed != 0};
    const axis_order order = array_order(&given->out);
    for (int i = 0; i < given->out.ndim; ++i) {
        const int axis = order.at[i];
        const uint64_t passed = axis == extras.channel_axis ? extras.passed : 0;
        if (!(convolved >> axis & 1) && (given->out.shape[axis] > 1 || passed))
            add_batch_axis(&p, (conv_batch_axis){given->out.shape[axis], given->in.strides[axis],
                                                 stride_of(&given->filter, axis), given->out.strides[axis], 0,
                                                 passed});
    }
    return p;
}

static void append(resla_array *a, int64_t length, int64_t stride)
{
    a->shape[a->ndim] = length;
    a->strides[a->ndim++] = stride;
}

static void append_all(conv_arrays *to, conv_axis a)
{
    append(&to->in, a.length, a.in_stride);
    append(&to->filter, a.taps, a.filter_stride);
    append(&to->out, a.outputs, a.out_stride);
}

conv_arrays conv_arrays_of(const conv_problem *problem)
{
    const resla_array none = {.dtype = problem->dtype};
    conv_arrays made = {
        none, none, none, 1 + !conv_axis_is_trivial(&problem->y) + conv_has_depth(problem), {0, 1, 2}};
    for (int axis = 0; axis < made.count; ++axis)
        append_all(&made, *conv_axis_at(problem, axis));
    for (const conv_batch_axis *b = problem->batch; b < problem->batch + problem->batch_axes; ++b)
        append_all(&made, (conv_axis){b->length, b->filter_step ? b->length : 1, b->length, 0, b->in_stride,
                                      b->filter_stride, b->out_stride});
    return made;
}
