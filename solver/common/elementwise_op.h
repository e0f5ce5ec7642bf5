/* Passes over batches of matrices of any type and strides, written once for both back ends. Each element of
 * `out` is made on its own, in double precision. */
#ifndef RESLA_SOLVER_COMMON_ELEMENTWISE_OP_H
#define RESLA_SOLVER_COMMON_ELEMENTWISE_OP_H

#include "solver/common/element.h"
#include "solver/common/spectra.h"

typedef enum elementwise_kind {
    /* `in` and `by` have out's shape, or zero strides. `in` may be `out`. */
    EW_COPY,
    EW_WEIGH,    /* in max(by - number, 0) */
    EW_DIVIDE,   /* in / (by + number / by), or zero if `by` is */
    EW_DAMP,     /* -in number / (by^2 + number) */
    EW_MASK,     /* in, or zero if `by` is */
    EW_TURN,     /* in by */
    EW_ADD,      /* in + by */
    EW_SUBTRACT, /* in - by */
    EW_SCALE,    /* in times 2 to the power of `number` times by's exponent, if that has one */

    EW_PRODUCT,          /* the matrix product in by */
    EW_SUBTRACT_PRODUCT, /* from what `out` holds */

    /* Down the columns of `in`: row i of `out` takes rows i, i + out.rows and so on. */
    EW_SUM,     /* over `number`; less the first row of `by` each, if that has data */
    EW_SQUARES, /* of their magnitudes times the first row of `by` */
    EW_LARGEST, /* not a sum, but their largest real or imaginary part */

    /* These make each matrix of `out` as a whole, from the singular values `in`. */
    EW_VARIANCE, /* their squares over `number` */
    EW_SHARE,    /* of the sum of all squares, of which the info says how much is missing */
    EW_OVERFLOW, /* only fails the matrix in the info, if a float cannot hold the largest */
    EW_PHASES /* for the columns of U, that give U Vh determinant 1; `by` and `pivots` are its LU factors */
} elementwise_kind;

typedef struct elementwise_op {
    elementwise_kind kind;
    resla_matrix out, in, by;
    double number;
    bool conjugates; /* the result */
    svd_info *info;
    const int *pivots;
    /* `in` is Hermitian, and only its lower triangle is read. EW_COPY mirrors it; to the others the rest is
     * zero. */
    bool is_lower;
} elementwise_op;

/* Of the power of two that EW_SCALE multiplies by. */
static inline HOST_DEVICE int scale_exponent(double by, double number)
{
    return by > 0 && by <= DBL_MAX ? (int)(number * ilogb(by)) : 0;
}

static inline HOST_DEVICE element elementwise_input(const elementwise_op *p, int64_t i, int64_t j, int64_t b)
{
    element x = {0, 0};
    if (!p->is_lower || i >= j)
        x = element_get(&p->in, i, j, b);
    else if (p->kind == EW_COPY)
        x = element_conjugate(element_get(&p->in, j, i, b));
    if (p->is_lower && i == j)
        x.im = 0;
    return x;
}

static inline HOST_DEVICE element elementwise_pairwise(const elementwise_op *p, int64_t i, int64_t j,
                                                       int64_t b)
{
    const element zero = {0, 0};
    element x = elementwise_input(p, i, j, b);
    const element by = p->kind == EW_COPY ? zero : element_get(&p->by, i, j, b);
    if (p->kind == EW_TURN)
        return element_times(x, by);
    if (p->kind == EW_WEIGH) {
        const double weight = by.re <= p->number ? 0 : by.re - p->number;
        x.re *= weight, x.im *= weight;
    } else if (p->kind == EW_COPY || p->kind == EW_SUBTRACT) {
        x.re -= by.re, x.im -= by.im;
    } else if (p->kind == EW_ADD) {
        x.re += by.re, x.im += by.im;
    } else if (p->kind == EW_SCALE) {
        const int exponent = scale_exponent(by.re, p->number);
        x.re = ldexp(x.re, exponent), x.im = ldexp(x.im, exponent);
    } else if (p->kind == EW_DAMP) {
        const double ratio = by.re / sqrt(p->number);
        x = element_scaled(x, -1 / (1 + ratio * ratio));
    } else if (by.re == 0) {
        return zero;
    } else if (p->kind == EW_DIVIDE) {
        const double divisor = p->number > 0 ? by.re + p->number / by.re : by.re;
        x.re /= divisor, x.im = p->out.dtype >= RESLA_C64 ? x.im / divisor : 0;
    }
    return x;
}

static inline HOST_DEVICE element elementwise_product(const elementwise_op *p, int64_t i, int64_t j,
                                                      int64_t b)
{
    element sum = {0, 0};
    for (int64_t k = 0; k < p->in.cols; ++k)
        sum = element_add_product(sum, element_get(&p->in, i, k, b), element_get(&p->by, k, j, b));
    if (p->kind == EW_SUBTRACT_PRODUCT) {
        const element old = element_get(&p->out, i, j, b);
        sum.re = old.re - sum.re, sum.im = old.im - sum.im;
    }
    return sum;
}

/* Terms are made smaller by a power of two first, so that the sum of a mean does not overflow. */
static inline HOST_DEVICE element elementwise_sum(const elementwise_op *p, int64_t i, int64_t j, int64_t b)
{
    const double scale = fabs(p->number) > 1 ? ldexp(1.0, -ilogb(p->number) - 2) : 1;
    const element zero = {0, 0}, origin = p->by.data ? element_get(&p->by, 0, j, b) : zero;
    element sum = zero;
    for (; i < p->in.rows; i += p->out.rows) {
        const element x = element_get(&p->in, i, j, b);
        sum.re += x.re * scale - origin.re * scale, sum.im += x.im * scale - origin.im * scale;
    }
    sum.re /= p->number * scale, sum.im /= p->number * scale;
    return sum;
}

static inline HOST_DEVICE element elementwise_squares(const elementwise_op *p, int64_t i, int64_t j,
                                                      int64_t b)
{
    const double scale = element_get(&p->by, 0, j, b).re;
    element sum = {0, 0};
    for (; i < p->in.rows; i += p->out.rows)
        sum.re += element_square(element_scaled(element_get(&p->in, i, j, b), scale));
    return sum;
}

static inline HOST_DEVICE element elementwise_largest(const elementwise_op *p, int64_t i, int64_t j,
                                                      int64_t b)
{
    element largest = {0, 0};
    for (; i < p->in.rows; i += p->out.rows) {
        const element x = elementwise_input(p, i, j, b);
        largest.re = fmax(largest.re, fmax(fabs(x.re), fabs(x.im)));
    }
    return largest;
}

static inline HOST_DEVICE void elementwise_phases(const elementwise_op *p, spectrum s, int64_t b)
{
    element determinant = {1, 0};
    for (int64_t i = 0; i < s.count; ++i) {
        const element pivot = element_get(&p->by, i, i, b);
        const double size = hypot(pivot.re, pivot.im) * (p->pivots[b * s.count + i] == i + 1 ? 1 : -1);
        const element phase = {pivot.re / size, pivot.im / size};
        determinant = element_times(determinant, phase);
    }
    /* A real matrix has only the choice of a sign, which costs least at the smallest value. */
    const bool real = p->out.dtype < RESLA_C64;
    double left = -atan2(determinant.im, determinant.re);
    const double pull = real ? 0 : spectrum_pull(s, left);
    for (int64_t i = 0; i < s.count; ++i) {
        const double angle = i + 1 < s.count ? spectrum_angle(s, i, pull) : left;
        element_set(&p->out, i, 0, b, cos(angle), sin(angle));
        left -= angle;
    }
}

static inline HOST_DEVICE void elementwise_matrix(const elementwise_op *p, int64_t b)
{
    const spectrum s = spectrum_of(&p->in, b);
    if (p->kind == EW_SHARE)
        spectrum_shares(spectrum_of(&p->out, b), s, p->info[b].discarded);
    else if (p->kind == EW_PHASES)
        elementwise_phases(p, s, b);
    else if (p->kind == EW_VARIANCE)
        for (int64_t i = 0; i < s.count; ++i)
            element_set(&p->out, i, 0, b, spectrum_at(s, i) * (spectrum_at(s, i) / p->number), 0);
    else if (p->info[b].code == RESLA_OK && spectrum_at(s, 0) > FLT_MAX)
        p->info[b].code = RESLA_ERROR_OVERFLOW;
}

static inline HOST_DEVICE bool elementwise_is_by_matrix(const elementwise_op *p)
{
    return p->kind >= EW_VARIANCE;
}

static inline HOST_DEVICE void elementwise_element(const elementwise_op *p, int64_t i, int64_t j, int64_t b)
{
    const element x = p->kind == EW_LARGEST   ? elementwise_largest(p, i, j, b)
                      : p->kind == EW_SQUARES ? elementwise_squares(p, i, j, b)
                      : p->kind == EW_SUM     ? elementwise_sum(p, i, j, b)
                      : p->kind >= EW_PRODUCT ? elementwise_product(p, i, j, b)
                                              : elementwise_pairwise(p, i, j, b);
    element_set(&p->out, i, j, b, x.re, p->conjugates ? -x.im : x.im);
}

#endif
