/* What each kind of pass looks up. An inverse transform differs from a forward one only here. */
#include "fft/block/pass_tables.h"

#include <stdlib.h>

typedef struct draft {
    block_pass *pass;
    const int *axes;
    bool single;
} draft;

/* Output k of an inverse is frequency -k. */
static void fill_visits(const draft *d, pass_visit *visits)
{
    const fft_problem *p = &d->pass->problem;
    const block_fft *f = &d->pass->job.f;
    for (int i = 0; i < d->pass->job.outputs; ++i) {
        int frequency = 0, offset = 0;
        for (int axis = f->rank - 1, rest = i, later = 1; axis >= 0; later *= f->lengths[axis--]) {
            const int count = (int)p->out.shape[d->axes[axis]], k = rest % count;
            rest /= count;
            frequency += (p->sign > 0 && k ? f->lengths[axis] - k : k) * later;
            offset += k * (int)p->out.strides[d->axes[axis]];
        }
        visits[i] = (pass_visit){block_frequency_place(f, frequency), offset};
    }
}

static bool make_direct(void *self, workspace_layout *room, bool fills)
{
    const draft *d = self;
    pass_job *job = &d->pass->job;
    take_twiddles(&job->f, d->single, room, fills);
    pass_visit *visits = layout_take(room, 1, job->outputs, sizeof *visits);
    job->visits = visits;
    if (fills)
        fill_visits(d, visits);
    return true;
}

/* Every transform here sums x[j] exp(-2 pi i (k + a)(j + b) / period), and then perhaps keeps the real part.
 * With 2 k j = k^2 + j^2 - (k - j)^2, that is a convolution (Bluestein, 1970). Angles count eighths of a turn
 * over the period. */
typedef struct chirp {
    int64_t period;
    int twice_a, twice_b, sign;
} chirp;

static chirp chirp_of(const fft_problem *p, int64_t n)
{
    const int whole = p->basis == BASIS_SINE ? 2 : 0;
    if (p->basis == BASIS_FOURIER)
        return (chirp){n, 0, 0, -p->sign};
    return (chirp){2 * n, p->sign < 0 ? whole : 1, p->sign < 0 ? 1 : whole, 1};
}

static exact chirp_root(chirp c, long double size, int64_t eighths)
{
    return exact_root(size, c.sign * eighths, 8 * c.period);
}

/* The sine is the real part of i times the exponential. */
static void fill_chirps(const draft *d, chirp c, void *before, void *after)
{
    const fft_problem *p = &d->pass->problem;
    const pass_job *job = &d->pass->job;
    const int64_t end = p->basis == BASIS_SINE ? job->length - 1 : p->basis == BASIS_COSINE ? 0 : -1;
    const long double size = job->scale * (p->basis == BASIS_FOURIER ? 1 : 2);
    const int64_t quarter = p->basis == BASIS_SINE ? 2 * c.period : 0;
    for (int64_t i = 0; i < job->length; ++i) {
        const long double weight = i == end ? fft_end_weight(p) : 1;
        table_set(before, d->single, i,
                  chirp_root(c, p->sign > 0 && i == end ? weight / 2 : 1, 4 * i * (i + c.twice_a)));
        if (after != before)
            table_set(after, d->single, i,
                      chirp_root(c, size * (p->sign < 0 ? weight : 1),
                                 4 * i * (i + c.twice_b) + 2 * (int64_t)c.twice_a * c.twice_b - quarter));
    }
}

static bool make_chirp(void *self, workspace_layout *room, bool fills)
{
    const draft *d = self;
    pass_job *job = &d->pass->job;
    const int64_t n = job->length, window = job->f.points.by;
    take_twiddles(&job->f, d->single, room, fills);
    /* The kernel reads a chirp for every point that a butterfly might have. */
    void *before = take_complex(room, d->single, window),
         *spectrum = take_complex(room, d->single, job->f.spectrum_count);
    const bool is_alike = d->pass->problem.basis == BASIS_FOURIER && job->scale == 1;
    void *after = is_alike ? before : take_complex(room, d->single, window);
    job->before = before, job->spectrum = spectrum, job->after = after;
    exact *line = fills ? calloc((size_t)(2 * window), sizeof *line) : NULL;
    if (!line)
        return false;
    const chirp c = chirp_of(&d->pass->problem, n);
    fill_chirps(d, c, before, after);
    for (int64_t i = 0; i < n; ++i)
        line[i] = line[(window - i) % window] = chirp_root(c, 1.0L / (long double)window, -4 * i * i);
    block_spectrum(&job->f, d->single, line, spectrum);
    free(line);
    return true;
}

/* For frequencies k and n / 2 - k: their places, -i exp(-2 pi i k / n), and exp(-2 pi i k / 4 n). */
static bool make_cosine(void *self, workspace_layout *room, bool fills)
{
    const draft *d = self;
    pass_job *job = &d->pass->job;
    const int64_t n = job->length;
    const int half = job->f.points.by;
    take_twiddles(&job->f, d->single, room, fills);
    pass_visit *visits = layout_take(room, 1, job->outputs, sizeof *visits);
    void *before = take_complex(room, d->single, job->outputs),
         *after = take_complex(room, d->single, job->outputs);
    job->visits = visits, job->before = before, job->after = after;
    for (int k = 0; fills && k < job->outputs; ++k) {
        visits[k] = (pass_visit){block_frequency_place(&job->f, k),
                                 block_frequency_place(&job->f, (half - k) % half)};
        table_set(before, d->single, k, exact_root(1, 4 * (int64_t)k + n, 4 * n));
        table_set(after, d->single, k, exact_root(1, k, 4 * n));
    }
    return true;
}

resla_status pass_tables_create(block_pass *pass, const int *axes, device *gpu)
{
    table_maker *const makers[] = {
        [PASS_DIRECT] = make_direct, [PASS_CHIRP] = make_chirp, [PASS_COSINE] = make_cosine};
    return tables_create(&pass->tables, gpu, makers[pass->kind],
                         &(draft){pass, axes, dtype_is_single(pass->problem.in.dtype)});
}
