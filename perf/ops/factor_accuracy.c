#include "perf/ops/factor_accuracy.h"

#include "perf/ops/exact.h"
#include "tests/support/factors.h"
#include <math.h>

static bool ascends(const resla_matrix *w)
{
    for (int64_t i = 1; i < w->rows; i++)
        if (exact_value(w, i) < exact_value(w, i - 1))
            return false;
    return true;
}

/* Of A = left diag(values) right, where `left` is the leading columns of `basis`. */
static double probed_error(const resla_matrix *a, const resla_matrix *basis, const resla_matrix *values,
                           const resla_matrix *right)
{
    const resla_matrix left = matrix_block(basis, 0, 0, a->rows, values->rows);
    return worse(screen_reconstruction(a, &left, values, right), measure_orthogonality_by_probes(basis));
}

double eigh_error(const perf_case *c, const resla_matrix *x)
{
    const resla_matrix *a = &x[FACTOR_INPUT], *w = &x[FACTOR_CORE], *v = if_wanted(&x[FACTOR_BASIS]);
    if (!ascends(w))
        return INFINITY;
    if (!c->quick || !v)
        return measure_eigh(a, w, v);
    /* A real V needs no copy. */
    const bool copied = type_is_complex(v->dtype);
    resla_matrix vh = copied ? exact_adjoint(v) : matrix_transposed(v);
    const double error = probed_error(a, v, w, &vh);
    if (copied)
        matrix_free(&vh);
    return error;
}

double qr_error(const perf_case *c, const resla_matrix *x)
{
    const resla_matrix *a = &x[FACTOR_INPUT], *r = &x[FACTOR_CORE], *q = if_wanted(&x[FACTOR_BASIS]);
    if (first_wrong_column(r) >= 0)
        return INFINITY;
    if (!c->quick || !q)
        return measure_qr(a, q, r);
    const resla_matrix top = matrix_block(r, 0, 0, case_k(c), a->cols);
    resla_matrix ones = matrix_new(resla_real_dtype(a->dtype), top.rows, 1, 1);
    matrix_fill(&ones, 1);
    const double error = probed_error(a, q, &ones, &top);
    matrix_free(&ones);
    return error;
}
