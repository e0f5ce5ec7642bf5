#include "tests/support/fourier.h"

#include "tests/support/threads.h"
#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_SUMMED = 256, MIN_POINTS_A_THREAD = 1 << 13, ROOTS_A_SINE = 64 };

wide unit_root(int64_t k, int64_t n)
{
    const long double angle = 2 * acosl(-1) * (long double)(k % n) / (long double)n;
    return cosl(angle) + sinl(angle) * I;
}

int64_t power_of_two_from(int64_t least)
{
    int64_t n = 1;
    while (n < least)
        n *= 2;
    return n;
}

/* The first `count` powers. Each is one product from two sines, which are slow. */
static wide *new_roots(int64_t count, int64_t n, fft_direction direction)
{
    wide *roots = must_alloc(count, sizeof *roots);
    for (int64_t k = 0; k < count; k++) {
        const int64_t rest = k % ROOTS_A_SINE;
        roots[k] =
            k < ROOTS_A_SINE || rest == 0 ? unit_root(direction * k, n) : roots[k - rest] * roots[rest];
    }
    return roots;
}

/* The lines of one axis, and what their transforms share. */
typedef struct lines {
    const tensor *t;
    int64_t n, stride, count, tasks;
    int64_t room; /* of the buffer that `transform` works in, whose first n entries are the line */
    void (*transform)(const struct lines *all, wide *x);
    wide *roots, *chirp, *kernel;
} lines;

static lines lines_of(const tensor *t, int axis)
{
    const int64_t n = t->shape.n[axis], size = extents_size(&t->shape), count = size / n;
    return (lines){.t = t,
                   .n = n,
                   .stride = extents_strides(&t->shape).n[axis],
                   .count = count,
                   .tasks = smaller(smaller(count, MAX_THREADS), 1 + size / MIN_POINTS_A_THREAD)};
}

static double transform_some(const void *argument, int64_t task)
{
    const lines *all = argument;
    wide *x = must_alloc(all->room, sizeof *x);
    for (int64_t l = all->count * task / all->tasks; l < all->count * (task + 1) / all->tasks; l++) {
        wide *line = all->t->at + l / all->stride * all->stride * all->n + l % all->stride;
        for (int64_t i = 0; i < all->room; i++)
            x[i] = i < all->n ? line[i * all->stride] : 0;
        all->transform(all, x);
        for (int64_t i = 0; i < all->n; i++)
            line[i * all->stride] = x[i];
    }
    free(x);
    return 0;
}

static void transform_and_release(const lines *all)
{
    threads_for(all->tasks, transform_some, all);
    free(all->roots);
    free(all->chirp);
    free(all->kernel);
}

static void sums(const lines *all, wide *x)
{
    const int64_t n = all->n;
    for (int64_t k = 0; k < n; k++) {
        wide sum = 0;
        for (int64_t j = 0, turn = 0; j < n; j++, turn += turn + k < n ? k : k - n)
            sum += x[j] * all->roots[turn];
        x[n + k] = sum;
    }
    for (int64_t k = 0; k < n; k++)
        x[k] = x[n + k];
}

void fourier_by_sums(const tensor *t, int axis, fft_direction direction)
{
    lines all = lines_of(t, axis);
    all.room = 2 * all.n;
    all.transform = sums;
    all.roots = new_roots(all.n, all.n, direction);
    transform_and_release(&all);
}

/* Of the whole buffer. */
static void radix_2(const lines *all, wide *x)
{
    const int64_t n = all->room;
    for (int64_t i = 1, reversed = 0; i < n; i++) {
        for (int64_t bit = n / 2; !((reversed ^= bit) & bit);)
            bit /= 2;
        if (i < reversed) {
            const wide held = x[i];
            x[i] = x[reversed];
            x[reversed] = held;
        }
    }
    for (int64_t half = 1, step = n / 2; half < n; half *= 2, step /= 2)
        for (wide *low = x; low < x + n; low += 2 * half)
            for (int64_t j = 0; j < half; j++) {
                const wide odd = low[half + j] * all->roots[j * step];
                low[half + j] = low[j] - odd;
                low[j] += odd;
            }
}

static void bluestein(const lines *all, wide *x)
{
    for (int64_t i = 0; i < all->n; i++)
        x[i] *= all->chirp[i];
    radix_2(all, x);
    for (int64_t i = 0; i < all->room; i++)
        x[i] = conjl(x[i] * all->kernel[i]);
    radix_2(all, x);
    for (int64_t i = 0; i < all->n; i++)
        x[i] = conjl(x[i]) * all->chirp[i] / (long double)all->room;
}

void fourier_by_halving(const tensor *t, int axis, fft_direction direction)
{
    lines all = lines_of(t, axis);
    const bool halves = power_of_two_from(all.n) == all.n;
    all.room = halves ? all.n : power_of_two_from(2 * all.n);
    all.transform = halves ? radix_2 : bluestein;
    all.roots = new_roots(all.room / 2, all.room, direction);
    if (!halves) {
        all.chirp = must_alloc(all.n, sizeof(wide));
        all.kernel = must_alloc(all.room, sizeof(wide));
        for (int64_t i = 0; i < all.n; i++) {
            all.chirp[i] = unit_root(direction * i * i, 2 * all.n);
            all.kernel[i] = all.kernel[i ? all.room - i : 0] = conjl(all.chirp[i]);
        }
        radix_2(&all, all.kernel);
    }
    transform_and_release(&all);
}

/* Fills each line's upper half with the conjugates of its lower. */
static void mirror(const tensor *t, int axis)
{
    const int64_t n = t->shape.n[axis], stride = extents_strides(&t->shape).n[axis];
    for (int64_t i = 0, size = extents_size(&t->shape); i < size; i++) {
        const int64_t k = i / stride % n;
        if (2 * k > n)
            t->at[i] = conjl(t->at[i + (n - 2 * k) * stride]);
    }
}

tensor exact_fft(const tensor *in, extents shape, axis_list axes, bool real, fft_direction direction,
                 fft_norm norm)
{
    const bool to_real = real && direction == FFT_INVERSE;
    tensor whole = tensor_padded(in, to_real ? shape : in->shape);
    long double points = 1;
    for (int i = 0; i < axes.count; i++) {
        const int64_t n = whole.shape.n[axes.at[i]];
        if (to_real && i == axes.count - 1)
            mirror(&whole, axes.at[i]);
        (n <= MAX_SUMMED ? fourier_by_sums : fourier_by_halving)(&whole, axes.at[i], direction);
        points *= (long double)n;
    }
    if (norm == FFT_NORM_ORTHO || (norm == FFT_NORM_FORWARD) == (direction == FFT_FORWARD))
        tensor_scale(&whole, 1 / (norm == FFT_NORM_ORTHO ? sqrtl(points) : points));
    for (int64_t i = 0, size = to_real ? extents_size(&shape) : 0; i < size; i++)
        whole.at[i] = creall(whole.at[i]);
    if (!real || to_real)
        return whole;
    const tensor half = tensor_window(&whole, shape, (extents){0});
    tensor_free(&whole);
    return half;
}

/* Sample j lies at 2 j + 1 on a circle of 4 n places, and frequency k at k, or k + 1 for sines. The line is
 * laid there with its mirror image, which is negated for sines. */
static void cosines_along(const tensor *t, int axis, cosine_kind kind)
{
    const bool from_samples = (kind.type == 2) == (kind.direction == FFT_FORWARD);
    const int64_t n = t->shape.n[axis], stride = extents_strides(&t->shape).n[axis],
                  size = extents_size(&t->shape);
    const int64_t end = kind.sines ? n - 1 : 0;
    const long double weight = kind.orthogonal ? sqrtl(0.5L) : from_samples ? 1 : 0.5L;
    const bool divides = (kind.norm == FFT_NORM_FORWARD) == (kind.direction == FFT_FORWARD);
    const long double scale =
        powl(2 * (long double)n, kind.norm == FFT_NORM_ORTHO ? -0.5L : -(long double)divides);
    tensor circles = tensor_new((extents){2, {size / n, 4 * n}});
    for (int back = 0; back < 2; back++) {
        for (int64_t i = 0; i < size; i++) {
            wide *circle = circles.at + (i / stride / n * stride + i % stride) * 4 * n;
            const int64_t j = i / stride % n, place = from_samples == back ? j + kind.sines : 2 * j + 1;
            const long double own = from_samples == back && j == end ? weight : 1;
            if (back) {
                t->at[i] = circle[place] * (kind.sines ? I : 1) * own * scale;
            } else {
                circle[place] += t->at[i] * own;
                circle[(4 * n - place) % (4 * n)] += t->at[i] * (kind.sines ? -own : own);
            }
        }
        if (!back)
            fourier_by_halving(&circles, 1, FFT_FORWARD);
    }
    tensor_free(&circles);
}

tensor exact_cosines(const tensor *in, axis_list axes, cosine_kind kind)
{
    const tensor made = tensor_padded(in, in->shape);
    for (int i = 0; i < axes.count; i++)
        cosines_along(&made, axes.at[i], kind);
    return made;
}
