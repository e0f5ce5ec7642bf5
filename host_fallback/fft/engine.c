/* The host's passes over arrays, which make an engine of FFTW. */
#include "host_fallback/entries.h"
#include "host_fallback/fft/host_fft.h"

#include <string.h>

/* A NULL `from` is zeros. */
static inline void scale_column(void *to, const void *from, const array_walk *w, double scale, bool single,
                                int parts)
{
    const int64_t count = w->out.rows, out = w->out.row_stride, in = w->in.row_stride;
    if (out == 1 && in == 1 && from && single) {
        for (int64_t i = 0; i < count * parts; ++i)
            ((float *)to)[i] = ((const float *)from)[i] * (float)scale;
    } else if (out == 1 && in == 1) {
        for (int64_t i = 0; i < count * parts; ++i)
            part_set(to, single, i, from ? part_get(from, single, i) * scale : 0);
    } else {
        for (int64_t i = 0; i < count; ++i)
            for (int part = 0; part < parts; ++part)
                part_set(to, single, i * out * parts + part,
                         from ? part_get(from, single, i * in * parts + part) * scale : 0);
    }
}

/* Arrays that lie differently are first copied, which minds the cache. */
static void copy_alike(const resla_array *to, const resla_array *from, double scale)
{
    if (from && from->data != to->data && (scale == 1 || !arrays_lie_alike(to, from))) {
        array_copy(to, from);
        from = to;
    }
    if (from && scale == 1)
        return;
    for (array_walk w = walk_begin(to, from ? from : to); walk_next(&w);)
        for (int64_t b = 0; b < w.out.batch; ++b)
            for (int64_t j = 0; j < w.out.cols; ++j)
                scale_column(view_at(&w.out, 0, j, b), from ? view_at(&w.in, 0, j, b) : NULL, &w, scale,
                             dtype_is_single(to->dtype), dtype_is_complex(to->dtype) ? 2 : 1);
}

static void copy(device *gpu, const resla_array *to, const resla_array *from, double scale)
{
    (void)gpu;
    if (!from && dtype_is_integer(to->dtype)) {
        resla_array zeros = array_at(*to, &(uint16_t){0});
        memset(zeros.strides, 0, sizeof zeros.strides);
        array_copy(to, &zeros);
        return;
    }
    if (!from || from->dtype == to->dtype) {
        copy_alike(to, from, scale);
        return;
    }
    const resla_array real_to = array_real_parts(*to), real_from = array_real_parts(*from);
    if (dtype_is_complex(to->dtype))
        copy_alike(to, NULL, 0);
    copy_alike(&real_to, &real_from, scale);
}

static resla_array item_of(resla_array a, unsigned axes, int64_t number)
{
    for (int i = 0; i < a.ndim; ++i)
        if (!(axes >> i & 1)) {
            const int64_t length = a.shape[i];
            a = array_slice(a, i, number % length, 1);
            number /= length;
        }
    return a;
}

/* The largest part of an item, or the first that is not below `enough`. */
static double largest_part(const resla_array *item, double enough)
{
    double most = 0;
    for (array_walk w = walk_begin(item, item); walk_next(&w);)
        for (int64_t b = 0; b < w.in.batch; ++b)
            for (int64_t j = 0; j < w.in.cols; ++j) {
                resla_matrix column = w.in;
                column.data = view_at(&w.in, 0, j, b);
                for (int64_t i = 0; i < column.rows; ++i) {
                    const double complex entry = entry_get(&column, i, 0);
                    if (!(fabs(creal(entry)) < enough && fabs(cimag(entry)) < enough))
                        return enough;
                    if (entry != 0)
                        most = fmax(most, fmax(fabs(creal(entry)), fabs(cimag(entry))));
                }
            }
    return most;
}

/* Most items are settled by their first number. */
static void lift(device *gpu, const resla_array *to, const resla_array *from, unsigned axes, double least,
                 double factor, bool *lifted)
{
    const pairing batch = arrays_batch(to, from, axes);
    const int parts = dtype_is_complex(from->dtype) ? 2 : 1;
    for (int64_t number = 0, count = pairing_count(&batch); number < count; ++number) {
        int64_t first = 0, unused = 0;
        pairing_add_offsets(&batch, 0, (uint64_t)number, &first, &unused);
        lifted[number] = false;
        if (!(fabs(part_get(from->data, dtype_is_single(from->dtype), first * parts)) < least))
            continue;
        const resla_array item = item_of(*from, axes, number), target = item_of(*to, axes, number);
        const double most = largest_part(&item, least);
        lifted[number] = most > 0 && most < least;
        if (lifted[number])
            copy(gpu, &target, &item, factor);
    }
}

static void lower(device *gpu, const resla_array *a, unsigned axes, double factor, const bool *lifted)
{
    const pairing batch = arrays_batch(a, a, axes);
    for (int64_t number = 0, count = pairing_count(&batch); number < count; ++number)
        if (lifted[number]) {
            const resla_array item = item_of(*a, axes, number);
            copy(gpu, &item, &item, factor);
        }
}

static void multiply_column(const array_walk *w, int64_t column, int64_t matrix, double sign)
{
    const bool single = dtype_is_single(w->out.dtype);
    void *to = view_at(&w->out, 0, column, matrix);
    const void *by = view_at(&w->in, 0, column, matrix);
    for (int64_t i = 0; i < w->out.rows; ++i) {
        const int64_t here = 2 * i * w->out.row_stride, there = 2 * i * w->in.row_stride;
        const double a = part_get(to, single, here), b = part_get(to, single, here + 1);
        const double c = part_get(by, single, there), d = sign * part_get(by, single, there + 1);
        part_set(to, single, here, a * c - b * d);
        part_set(to, single, here + 1, a * d + b * c);
    }
}

static void multiply(device *gpu, const resla_array *to, const resla_array *by, bool conjugated)
{
    (void)gpu;
    for (array_walk w = walk_begin(to, by); walk_next(&w);)
        for (int64_t b = 0; b < w.out.batch; ++b)
            for (int64_t j = 0; j < w.out.cols; ++j)
                multiply_column(&w, j, b, conjugated ? -1 : 1);
}

/* With negative strides, FFTW's planner can recurse without end. */
static bool takes(const transform *job)
{
    bool ascending = true;
    for (int i = 0; i < job->rank; ++i)
        ascending &= job->axes[i].in_stride > 0;
    for (int i = 0; i < job->batch.count; ++i)
        ascending &= job->batch.axes[i].in_stride > 0;
    return ascending;
}

/* FFTW's vector code wants 16 bytes. It ignores the same imaginary parts as NumPy by itself. */
const engine host_engine = {.alignment = 16,
                            .takes = takes,
                            .create = host_transform_create,
                            .run = host_transform_run,
                            .destroy = host_transform_destroy,
                            .copy = copy,
                            .lift = lift,
                            .lower = lower,
                            .multiply = multiply};
