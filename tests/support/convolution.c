#include "tests/support/convolution.h"

#include "tests/support/fourier.h"
#include <complex.h>

/* Three transforms of a padded signal take as long as this many taps. */
enum { TAPS_FOR_TRANSFORMS = 100, FEW_PRODUCTS = 1 << 20 };

int64_t convolved_length(int64_t n, int64_t taps, conv_mode mode)
{
    return mode == CONV_FULL ? n + taps - 1 : mode == CONV_VALID ? n - taps + 1 : n;
}

static extents output_shape(const convolution *c)
{
    extents shape = c->in->shape;
    for (const int *d = c->axes.at; d < c->axes.at + c->axes.count; d++)
        shape.n[*d] = convolved_length(shape.n[*d], c->filter->shape.n[*d], c->mode);
    return shape;
}

/* The entry of the input that output 0 takes from tap 0. Later taps go down from it, or up to correlate. */
static int64_t origin(const convolution *c, int axis)
{
    const int64_t last = c->filter->shape.n[axis] - 1;
    if (c->mode == CONV_CIRCULAR)
        return 0;
    return (c->mode == CONV_SAME ? last / 2 : c->mode == CONV_VALID ? last : 0) - (c->correlate ? last : 0);
}

/* Zero where one entry serves the whole axis. */
static extents broadcast_strides(const extents *shape)
{
    extents strides = extents_strides(shape);
    for (int d = 0; d < shape->ndim; d++)
        strides.n[d] *= shape->n[d] > 1;
    return strides;
}

typedef struct walk {
    int64_t n, taps, in_stride, filter_stride, start;
} walk;

/* Negative for the zeros around the input. */
static int64_t source(const convolution *c, const walk *w, int64_t tap)
{
    const int64_t i = w->start + (c->correlate ? tap : -tap);
    if (i >= 0 && i < w->n)
        return i;
    return c->mode == CONV_CIRCULAR ? (i + w->n) % w->n : -1;
}

static wide sum_in_slice(const convolution *c, const walk *y, const walk *x, const wide *in,
                         const wide *filter)
{
    wide sum = 0;
    for (int64_t p = 0; p < y->taps; p++)
        for (int64_t q = 0, row = source(c, y, p); q < x->taps && row >= 0; q++) {
            const int64_t column = source(c, x, q);
            const wide tap = filter[p * y->filter_stride + q * x->filter_stride];
            if (column >= 0)
                sum += (c->correlate ? conjl(tap) : tap) * in[row * y->in_stride + column * x->in_stride];
        }
    return sum;
}

static wide one_sum(const convolution *c, const walk walks[3], const wide *in, const wide *filter)
{
    const walk *z = &walks[2];
    wide sum = 0;
    for (int64_t tap = 0; tap < z->taps; tap++)
        if (source(c, z, tap) >= 0)
            sum += sum_in_slice(c, &walks[0], &walks[1], in + source(c, z, tap) * z->in_stride,
                                filter + tap * z->filter_stride);
    return sum;
}

/* Folds a place back at one end after another, until it is within the input. */
static int64_t folded(conv_border border, int64_t i, int64_t n)
{
    while (i < 0 || i >= n)
        if (border == CONV_BORDER_REPLICATE || n == 1)
            i = i < 0 ? 0 : n - 1;
        else if (border == CONV_BORDER_WRAP)
            i += i < 0 ? n : -n;
        else if (border == CONV_BORDER_MIRROR)
            i = i < 0 ? -i : 2 * n - 2 - i;
        else
            i = i < 0 ? -1 - i : 2 * n - 1 - i;
    return i;
}

/* The valid convolution of the input with as much of its border as the outputs have in reach. */
static tensor with_border(const convolution *c, tensor (*how)(const convolution *))
{
    const extents strides = extents_strides(&c->in->shape);
    extents shape = output_shape(c), first = {0}, index = {0};
    for (const int *d = c->axes.at; d < c->axes.at + c->axes.count; d++) {
        shape.n[*d] += c->filter->shape.n[*d] - 1;
        first.n[*d] = origin(c, *d) - (c->correlate ? 0 : c->filter->shape.n[*d] - 1);
    }
    tensor extended = tensor_new(shape);
    for (int64_t i = 0, size = extents_size(&shape); i < size; i++, index_advance(&index, &shape)) {
        int64_t from = 0;
        for (int d = 0; d < shape.ndim; d++)
            from += folded(c->border, index.n[d] + first.n[d], c->in->shape.n[d]) * strides.n[d];
        extended.at[i] = c->in->at[from];
    }
    const tensor out =
        how(&(convolution){&extended, c->filter, c->axes, CONV_VALID, c->correlate, CONV_BORDER_ZERO});
    tensor_free(&extended);
    return out;
}

static bool has_border(const convolution *c)
{
    return c->border != CONV_BORDER_ZERO && c->mode != CONV_CIRCULAR && extents_size(&c->in->shape) > 0;
}

static tensor by_sums(const convolution *c)
{
    const tensor out = tensor_new(output_shape(c));
    const int ndim = out.shape.ndim;
    const extents in_strides = extents_strides(&c->in->shape),
                  filter_strides = broadcast_strides(&c->filter->shape);
    extents index = {0};
    for (int64_t i = 0, size = extents_size(&out.shape); i < size; i++, index_advance(&index, &out.shape)) {
        walk walks[3] = {{.n = 1, .taps = 1}, {.n = 1, .taps = 1}, {.n = 1, .taps = 1}};
        extents signal = index;
        for (int a = 0; a < c->axes.count; a++) {
            const int d = c->axes.at[a];
            walks[a] = (walk){c->in->shape.n[d], c->filter->shape.n[d], in_strides.n[d], filter_strides.n[d],
                              index.n[d] + origin(c, d)};
            signal.n[d] = 0;
        }
        out.at[i] = one_sum(c, walks, c->in->at + index_offset(&signal, ndim, in_strides.n),
                            c->filter->at + index_offset(&signal, ndim, filter_strides.n));
    }
    return out;
}

static void transform(const tensor *t, axis_list axes, fft_direction direction)
{
    for (int a = 0; a < axes.count; a++)
        fourier_by_halving(t, axes.at[a], direction);
}

static tensor by_transforms(const convolution *c)
{
    extents shape = c->in->shape, filter_shape = c->filter->shape, from = {0}, index = {0};
    long double points = 1;
    for (const int *d = c->axes.at; d < c->axes.at + c->axes.count; d++) {
        if (c->mode != CONV_CIRCULAR)
            shape.n[*d] = power_of_two_from(shape.n[*d] + filter_shape.n[*d] - 1);
        filter_shape.n[*d] = shape.n[*d];
        from.n[*d] = (origin(c, *d) + shape.n[*d]) % shape.n[*d];
        points *= (long double)shape.n[*d];
    }
    tensor x = tensor_padded(c->in, shape), filter = tensor_padded(c->filter, filter_shape);
    transform(&x, c->axes, FFT_FORWARD);
    transform(&filter, c->axes, FFT_FORWARD);
    const extents strides = broadcast_strides(&filter_shape);
    for (int64_t i = 0, size = extents_size(&shape); i < size; i++, index_advance(&index, &shape)) {
        const wide gain = filter.at[index_offset(&index, shape.ndim, strides.n)] / points;
        x.at[i] *= c->correlate ? conjl(gain) : gain;
    }
    transform(&x, c->axes, FFT_INVERSE);
    const tensor out = tensor_window(&x, output_shape(c), from);
    tensor_free(&filter);
    tensor_free(&x);
    return out;
}

tensor convolution_by_sums(const convolution *c)
{
    return has_border(c) ? with_border(c, by_sums) : by_sums(c);
}

tensor convolution_by_transforms(const convolution *c)
{
    return has_border(c) ? with_border(c, by_transforms) : by_transforms(c);
}

tensor exact_convolution(const convolution *c)
{
    const extents shape = output_shape(c);
    int64_t taps = 1;
    for (int a = 0; a < c->axes.count; a++)
        taps *= c->filter->shape.n[c->axes.at[a]];
    const bool few = taps <= TAPS_FOR_TRANSFORMS || taps * extents_size(&shape) <= FEW_PRODUCTS;
    return few ? convolution_by_sums(c) : convolution_by_transforms(c);
}
