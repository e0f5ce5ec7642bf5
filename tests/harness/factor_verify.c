#include "tests/harness/factor_verify.h"

#include "tests/harness/verify.h"
#include "tests/support/factors.h"
#include "tests/support/power.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <stdio.h>

/* The results for one matrix. A skipped basis has no data. */
typedef struct factors {
    resla_matrix basis, result;
} factors;

typedef struct errors {
    svd_error values, residual, basis;
} errors;

static factors factors_of(const factor_call *c, int64_t b)
{
    factors f = {.result = matrix_at(&c->result.mirror, b)};
    if (c->basis.host)
        f.basis = matrix_at(&c->basis.mirror, b);
    return f;
}

static int64_t first_value(const factor_call *c)
{
    return c->options.eigh.flags & EIGH_LARGEST ? c->a.view.rows - c->result.view.rows : 0;
}

static errors measure(const factor_call *c, int64_t b, const factors *f)
{
    const resla_matrix a = matrix_at(&c->problem->a, b);
    errors found = {{0, 0}, {0, 0}, {0, 0}};
    if (f->basis.data)
        found.basis = measure_orthogonality(&f->basis);
    if (is_qr(c->spec.job)) {
        found.residual =
            f->basis.data ? measure_qr_residual(&a, &f->basis, &f->result) : measure_triangle(&a, &f->result);
        return found;
    }
    found.values = measure_eigenvalues(&f->result, problem_reference(c->problem, b), a.rows, first_value(c));
    if (f->basis.data)
        found.residual = measure_eigh_residual(&a, &f->result, &f->basis);
    return found;
}

/* LAPACK's errors on the same matrix, for as much of the job as thin factors cover. */
static errors measure_lapack(const factor_call *c, int64_t b)
{
    const resla_matrix a = matrix_at(&c->problem->a, b);
    const bool qr = is_qr(c->spec.job);
    errors found = {{0, 0}, {0, 0}, {0, 0}};
    factors all;
    if (qr ? reference_qr(&a, &all.basis, &all.result) : reference_eigh(&a, &all.result, &all.basis)) {
        factors f = all;
        if (!qr) {
            f.result = matrix_block(&all.result, first_value(c), 0, c->result.view.rows, 1);
            f.basis = matrix_block(&all.basis, 0, first_value(c), a.rows, f.result.rows);
        }
        if (!c->basis.host)
            f.basis.data = NULL;
        found = measure(c, b, &f);
    }
    matrix_free(&all.basis);
    matrix_free(&all.result);
    return found;
}

static double bound_of(const factor_call *c)
{
    return contract_bound(smaller(c->a.view.rows, c->a.view.cols));
}

static bool all_within(errors ours, errors lapack, double bound)
{
    return within(ours.values, lapack.values, bound) && within(ours.residual, lapack.residual, bound) &&
           within(ours.basis, lapack.basis, bound);
}

static void verify_errors(const factor_call *c, int64_t b, const factors *f, const char *where)
{
    const errors ours = measure(c, b, f);
    if (all_within(ours, (errors){{0, 0}, {0, 0}, {0, 0}}, bound_of(c)))
        return;
    const errors lapack = measure_lapack(c, b);
    EXPECT(all_within(ours, lapack, bound_of(c)),
           "%s: in eps (ratio; LAPACK's eps): values %.4g (%.3g; %.3g), residual %.4g (%.3g; %.3g), "
           "orthogonality %.4g (%.3g; %.3g); bound %.0f",
           where, ours.values.eps, ours.values.ratio, lapack.values.eps, ours.residual.eps,
           ours.residual.ratio, lapack.residual.eps, ours.basis.eps, ours.basis.ratio, lapack.basis.eps,
           bound_of(c));
}

static void verify_by_probes(const factor_call *c, int64_t b, const factors *f, const char *where)
{
    const resla_matrix a = matrix_at(&c->problem->a, b);
    const bool qr = is_qr(c->spec.job);
    const double error = qr ? measure_qr(&a, &f->basis, &f->result) : measure_eigh(&a, &f->result, &f->basis);
    /* Probes overstate the residual, so the whole measure decides where that takes only seconds. */
    if (!(error <= bound_of(c)) && (double)a.rows * (double)f->basis.cols * (double)a.cols < 1e10) {
        verify_errors(c, b, f, where);
        return;
    }
    EXPECT(error <= bound_of(c), "%s: probes find %.4g eps, and %.4g in orthogonality alone; bound %.0f",
           where, error, measure_orthogonality_by_probes(&f->basis), bound_of(c));
    for (int64_t i = 1; !qr && i < f->result.rows; i++)
        if (!EXPECT(creal(matrix_get(&f->result, i - 1, 0)) <= creal(matrix_get(&f->result, i, 0)),
                    "%s: value %lld is out of order", where, (long long)i))
            break;
}

static void verify_signs(const factor_call *c, const factors *f, const char *where)
{
    const resla_matrix rows = matrix_transposed(&f->basis);
    const bool qr = is_qr(c->spec.job);
    const int64_t column = qr ? first_wrong_column(&f->result) : first_wrong_sign(&rows);
    EXPECT(column < 0, "%s: column %lld of %s", where, (long long)column,
           qr ? "R has a wrong diagonal entry, or more below it" : "V breaks the sign rule");
}

/* A negative rank stands for any. */
static void verify_info(const factor_call *c, int64_t b, resla_status code, int64_t rank)
{
    if (!c->info.host)
        return;
    const svd_info *info = factor_info(c, b);
    const bool is_plain = c->spec.job == JOB_POWER || (info->sweeps == 0 && info->discarded == 0);
    EXPECT(
        info->code == (int32_t)code && (rank < 0 || info->rank == rank) && is_plain,
        "%s, matrix %lld (%s): info has code %d, sweeps %d, rank %lld, discarded %g; not code %d, rank %lld",
        c->label, (long long)b, problem_family(c->problem, b), info->code, info->sweeps,
        (long long)info->rank, info->discarded, code, (long long)rank);
}

static int64_t full_rank(const factor_call *c)
{
    if (c->spec.job == JOB_POWER)
        return -1;
    return is_qr(c->spec.job) ? smaller(c->a.view.rows, c->a.view.cols) : c->result.view.rows;
}

static void verify_power(const factor_call *c, int64_t b, const resla_matrix *out, const char *where)
{
    const resla_matrix a = matrix_at(&c->problem->a, b);
    const power_error found = measure_power(&a, out, c->spec.power.exponent, &c->options.eigh);
    EXPECT(found.eps <= bound_of(c), "%s: off by %.4g eps times its condition; bound %.0f", where, found.eps,
           bound_of(c));
    EXPECT(is_hermitian(out), "%s: the power is not Hermitian", where);
    verify_info(c, b, RESLA_OK, found.rank);
}

void factor_verify_matrix(const factor_call *c, int64_t b)
{
    char where[320];
    snprintf(where, sizeof where, "%s, matrix %lld (%s)", c->label, (long long)b,
             problem_family(c->problem, b));
    const factors f = factors_of(c, b);
    if (c->spec.job == JOB_POWER) {
        verify_power(c, b, &f.result, where);
        return;
    }
    verify_info(c, b, RESLA_OK, full_rank(c));
    (needs_probes(&f.basis) ? verify_by_probes : verify_errors)(c, b, &f, where);
    verify_signs(c, &f, where);
}

void factor_verify_memory(const factor_call *c)
{
    EXPECT(same_bits(&c->a.mirror, c->triangle.data ? &c->triangle : &c->problem->a),
           "%s: the input was changed", c->label);
    const operand *all[] = {&c->a, &c->basis, &c->result};
    const char *const names[] = {"a", "v or q", "w, r or out"};
    for (int i = 0; i < COUNT(all); i++)
        EXPECT(operand_gaps_are_untouched(all[i]), "%s: a gap in %s was written", c->label, names[i]);
}

void factor_verify_outcome(const factor_call *c, resla_status status)
{
    if (!factor_finish(c, status))
        return;
    for (int64_t b = 0, batch = c->a.view.batch; b < batch; b++)
        if (is_measured(b, batch))
            factor_verify_matrix(c, b);
        else
            verify_info(c, b, RESLA_OK, full_rank(c));
    factor_verify_memory(c);
}

void factor_verify_failed(const factor_call *c, int64_t b, resla_status code)
{
    const factors f = factors_of(c, b);
    EXPECT(matrix_is_all_nan(&f.basis) && matrix_is_all_nan(&f.result),
           "%s, failed matrix %lld: all NaN in v or q %d, in w, r or out %d", c->label, (long long)b,
           matrix_is_all_nan(&f.basis), matrix_is_all_nan(&f.result));
    verify_info(c, b, code, 0);
}

void factor_solve(const problem *p, factor_spec spec)
{
    factor_call c = factor_new(p, spec);
    const resla_status status = factor_plan(&c);
    factor_verify_outcome(&c, status == RESLA_OK ? factor_execute(&c, NULL, 0) : status);
    factor_free(&c);
}
