/* Any problem as a plain one, for the methods that take no other. One pass converts the input and extends it
 * by its border, so that the convolution is a valid one. Another rounds the sums and passes channels. Each is
 * left out if it has nothing to do. They go by rows, which are written here once for both back ends. */
#ifndef RESLA_FFT_COMMON_CONV_ADAPTER_H
#define RESLA_FFT_COMMON_CONV_ADAPTER_H

#include "fft/common/conv_levels.h"
#include "fft/common/conv_problem.h"
#include "runtime/device/device.h"

/* The arrays between the passes are dense, in the order x, y, z and batch. */
typedef struct conv_pass {
    conv_problem given;
    bool finishes;                /* it is the second pass */
    int64_t depth, height, width; /* of a signal that it writes */
    const void *in;
    void *between; /* the extended input; or the sums, or NULL if they are in `out` */
    void *out;
} conv_pass;

/* What a back end supplies. */
typedef struct conv_adapter {
    double (*cycles)(double elements, double bytes, const device_caps *caps);
    void (*run)(device *gpu, const conv_pass *pass);
} conv_adapter;

/* False if its size overflows. */
bool conv_plain_problem(conv_problem *plain, const conv_problem *given);

/* Of the passes alone. */
double conv_adapter_cycles(const conv_adapter *adapter, const conv_problem *given, const device_caps *caps);

static inline bool conv_extends_input(const conv_problem *p)
{
    return p->in_type != p->dtype || conv_has_border(p);
}

static inline bool conv_finishes_output(const conv_problem *p)
{
    return p->out_type != p->dtype || p->passes;
}

/* With no pointers. */
conv_pass conv_pass_of(const conv_problem *given, bool finishes);

static inline HOST_DEVICE int64_t conv_pass_rows(const conv_pass *pass)
{
    return pass->given.signals * pass->depth * pass->height;
}

static inline HOST_DEVICE int64_t conv_extended_source(const conv_problem *p, const conv_axis *a, int64_t at)
{
    return conv_has_border(p) ? conv_far_source(p->border, at + a->offset + 1 - a->taps, a->length) : at;
}

/* One side of a row. Places count real numbers. */
typedef struct conv_row {
    const void *data;
    resla_dtype type;
    int64_t first, stride;
} conv_row;

/* The loads of this many elements come before their stores. */
enum { CONV_PASS_BURST = 4 };

static inline HOST_DEVICE void conv_move_row(const conv_pass *pass, conv_row to, conv_row from, int64_t first,
                                             int64_t end, int64_t step)
{
    for (int64_t left = first; left < end; left += CONV_PASS_BURST * step) {
        int64_t at[CONV_PASS_BURST];
        double held[CONV_PASS_BURST];
        for (int k = 0; k < CONV_PASS_BURST; ++k) {
            const int64_t x = left + k * step < end ? left + k * step : left;
            at[k] =
                from.first +
                (pass->finishes ? x : conv_extended_source(&pass->given, &pass->given.x, x)) * from.stride;
        }
        stored_gather(held, from.data, from.type, at, CONV_PASS_BURST);
        for (int k = 0; k < CONV_PASS_BURST; ++k)
            if (left + k * step < end)
                stored_set((void *)to.data, to.type, to.first + (left + k * step) * to.stride, held[k]);
    }
}

/* Does every `step`th element of a row, from `first` to before `end`. */
static inline HOST_DEVICE void conv_pass_row(const conv_pass *pass, int64_t row, int64_t first, int64_t end,
                                             int step)
{
    const conv_problem *p = &pass->given;
    const int64_t parts = p->dtype == RESLA_C64 || p->dtype == RESLA_C128 ? 2 : 1;
    const int64_t slice = row / pass->height, signal = slice / pass->depth;
    int64_t y = row - slice * pass->height, z = slice - signal * pass->depth;
    if (!pass->finishes)
        y = conv_extended_source(p, &p->y, y), z = conv_extended_source(p, &p->z, z);
    const conv_place at = conv_place_of(p, signal, false);
    const conv_row in = {pass->in, p->in_type, (at.in + z * p->z.in_stride + y * p->y.in_stride) * parts,
                         p->x.in_stride * parts},
                   out = {pass->out, p->out_type,
                          (at.out + z * p->z.out_stride + y * p->y.out_stride) * parts,
                          p->x.out_stride * parts},
                   between = {pass->between, p->dtype, row * pass->width * parts, parts};
    conv_row from = !pass->finishes || at.is_passed ? in : between, to = pass->finishes ? out : between;
    for (int part = 0; part < parts && from.data; ++part, ++from.first, ++to.first)
        conv_move_row(pass, to, from, first, end, step);
}

#endif
