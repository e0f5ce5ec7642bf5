#include "tests/support/power.h"

#include "tests/support/dense.h"
#include "tests/support/measure.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* The spectrum of A + shift I, and f of it, which is zero where a value is dropped. Long double has the range
 * for any power of any scale. */
typedef struct spectrum {
    long double *shifted, *mapped;
    long double norm; /* |A|_F */
    int64_t n, kept;
} spectrum;

static long double cutoff_of(const eigh_options *options, long double largest, double eps)
{
    if (options->shift > 0 || options->relative_shift > 0 || options->absolute_cutoff >= 0 ||
        options->relative_cutoff >= 0)
        return fmaxl(0, fmaxl(options->absolute_cutoff, options->relative_cutoff * largest));
    return sqrt(eps) * largest;
}

/* `w` ascends, and is of `scale` times A. */
static spectrum map_spectrum(const resla_matrix *w, double scale, double eps, double exponent,
                             const eigh_options *options)
{
    const int64_t n = w->rows;
    const double *values = w->data;
    spectrum s = {must_alloc(n, sizeof *s.shifted), must_alloc(n, sizeof *s.mapped), 0, n, 0};
    const long double highest = (long double)values[n - 1] / scale,
                      shift = options->shift + options->relative_shift * highest,
                      cutoff = cutoff_of(options, highest + shift, eps);
    for (int64_t i = 0; i < n; i++) {
        const long double value = (long double)values[i] / scale;
        s.norm = hypotl(s.norm, value);
        s.shifted[i] = value + shift;
        if (s.shifted[i] > cutoff) {
            s.mapped[i] = powl(s.shifted[i], exponent);
            s.kept++;
        }
    }
    return s;
}

/* Between values that are both kept, or both dropped, f is smooth. */
static bool is_kept(const spectrum *s, int64_t i)
{
    return s->mapped[i] != 0;
}

/* |f(A)|_F + L |A|_F. */
static long double sensitivity(const spectrum *s, double exponent)
{
    long double norm = 0, slope = 0;
    for (int64_t i = 0; i < s->n; i++) {
        norm = hypotl(norm, s->mapped[i]);
        if (is_kept(s, i))
            slope = fmaxl(slope, fabsl(exponent * s->mapped[i] / s->shifted[i]));
        for (int64_t j = 0; is_kept(s, j) != is_kept(s, i); j++)
            slope = fmaxl(slope, fabsl((s->mapped[i] - s->mapped[j]) / (s->shifted[i] - s->shifted[j])));
    }
    return norm + slope * s->norm;
}

/* |out - V diag(mapped) Vh|_F / unit. */
static double distance(const resla_matrix *out, const resla_matrix *v, const long double *mapped,
                       long double unit)
{
    const int64_t n = v->rows;
    resla_matrix right = dense_new(v->dtype, n, n), off = dense_new(v->dtype, n, n);
    for (int64_t i = 0; i < n; i++) {
        const double weight = (double)(mapped[i] / unit);
        for (int64_t j = 0; j < n; j++) {
            matrix_set(&right, i, j, weight * conj(matrix_get(v, j, i)));
            matrix_set(&off, i, j, (double complex)(matrix_get(out, i, j) / unit));
        }
    }
    dense_multiply(-1, v, &right, 1, &off);
    const double error = measure_norm(&off);
    matrix_free(&right);
    matrix_free(&off);
    return error;
}

power_error measure_power(const resla_matrix *a, const resla_matrix *out, double exponent,
                          const eigh_options *options)
{
    if (a->rows == 0)
        return (power_error){0, 0};
    const double scale = dense_unit_scale(a), eps = type_eps(a->dtype);
    resla_matrix scaled = dense_new(a->dtype, a->rows, a->cols), w, v;
    matrix_assign(&scaled, a, scale);
    if (!reference_eigh(&scaled, &w, &v))
        give_up("LAPACK found no reference vectors");
    const spectrum s = map_spectrum(&w, scale, eps, exponent, options);
    /* If all is dropped, only zeros pass. */
    const long double unit = s.kept > 0 ? sensitivity(&s, exponent) : type_min(a->dtype) * eps;
    const power_error found = {distance(out, &v, s.mapped, unit) / eps, s.kept};
    free(s.shifted);
    free(s.mapped);
    matrix_free(&scaled);
    matrix_free(&w);
    matrix_free(&v);
    return found;
}
