#include "fft/common/conv_adapter.h"

/* An input is not extended if its points > MAX_POINTS. */
#define MAX_POINTS 0x1p54

static int64_t extended_length(const conv_problem *p, const conv_axis *a)
{
    return conv_has_border(p) ? a->outputs + a->taps - 1 : a->length;
}

conv_pass conv_pass_of(const conv_problem *given, bool finishes)
{
    return (conv_pass){*given, finishes,
                       .depth = finishes ? given->z.outputs : extended_length(given, &given->z),
                       .height = finishes ? given->y.outputs : extended_length(given, &given->y),
                       .width = finishes ? given->x.outputs : extended_length(given, &given->x)};
}

static double points_of(const conv_problem *given, bool finishes)
{
    const conv_pass pass = conv_pass_of(given, finishes);
    return (double)given->signals * (double)pass.depth * (double)pass.height * (double)pass.width;
}

bool conv_plain_problem(conv_problem *plain, const conv_problem *given)
{
    if (points_of(given, false) > MAX_POINTS)
        return false;
    const bool extends = conv_extends_input(given), rounds = given->out_type != given->dtype;
    *plain = *given;
    plain->in_type = plain->out_type = given->dtype;
    plain->border = given->wraps ? CONV_BORDER_WRAP : CONV_BORDER_ZERO;
    plain->passes = false;
    int64_t entries = 1, outputs = 1;
    conv_axis *const axes[] = {&plain->x, &plain->y, &plain->z};
    for (int i = 0; i < 3; ++i) {
        conv_axis *a = axes[i];
        a->length = extended_length(given, a);
        a->offset = conv_has_border(given) ? a->taps - 1 : a->offset;
        a->in_stride = extends ? entries : a->in_stride;
        a->out_stride = rounds ? outputs : a->out_stride;
        entries *= a->length, outputs *= a->outputs;
    }
    for (conv_batch_axis *b = plain->batch; b < plain->batch + plain->batch_axes; ++b) {
        b->passed = 0;
        b->in_stride = extends ? entries : b->in_stride;
        b->out_stride = rounds ? outputs : b->out_stride;
        entries *= b->length, outputs *= b->length;
    }
    return true;
}

double conv_adapter_cycles(const conv_adapter *adapter, const conv_problem *given, const device_caps *caps)
{
    double cycles = 0;
    for (int finishes = !conv_extends_input(given); finishes <= conv_finishes_output(given); ++finishes) {
        const size_t each =
            resla_dtype_size(given->dtype) + resla_dtype_size(finishes ? given->out_type : given->in_type);
        cycles +=
            adapter->cycles(points_of(given, finishes), points_of(given, finishes) * (double)each, caps);
    }
    return cycles;
}
