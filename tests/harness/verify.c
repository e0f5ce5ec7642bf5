#include "tests/harness/verify.h"

#include "tests/harness/trace.h"
#include "tests/support/measure.h"
#include "tests/support/reference.h"

#include <math.h>
#include <stdio.h>

enum { MEASURED_AT_EACH_END = 64, MAX_VECTORS_IN_FULL = 4096 };

const char *const measure_names[MEASURES] = {"S", "residual", "UhU-I", "VhV-I"};

static worst_errors *kept_worst;

void verify_keep_worst(worst_errors *in)
{
    kept_worst = in;
}

/* The results for one matrix. A skipped factor has no data. */
typedef struct factors {
    resla_matrix u, s, vh;
} factors;

static factors factors_of(const call *c, int64_t b)
{
    factors f = {.s = matrix_at(&c->s.mirror, b)};
    if (c->u.host)
        f.u = matrix_at(&c->u.mirror, b);
    if (c->vh.host)
        f.vh = matrix_at(&c->vh.mirror, b);
    return f;
}

static svd_error basis_error(const resla_matrix *q)
{
    if (!q->data)
        return (svd_error){0, 0};
    return q->cols > MAX_VECTORS_IN_FULL ? (svd_error){measure_orthogonality_by_probes(q), 0}
                                         : measure_orthogonality(q);
}

static void measure(const problem *p, int64_t b, const factors *f, svd_error errors[MEASURES])
{
    const resla_matrix a = matrix_at(&p->a, b), v = matrix_transposed(&f->vh);
    errors[VALUES] = measure_values(&f->s, problem_reference(p, b), smaller(a.rows, a.cols));
    errors[RESIDUAL] = measure_residual(&a, f->u.data ? &f->u : NULL, &f->s, f->vh.data ? &f->vh : NULL);
    errors[U_BASIS] = basis_error(&f->u);
    errors[V_BASIS] = basis_error(&v);
}

/* gesdd's errors on the same matrix, for as much of the job as thin factors cover. */
static void measure_lapack(const problem *p, int64_t b, const factors *ours, svd_error errors[MEASURES])
{
    const resla_matrix a = matrix_at(&p->a, b);
    factors all;
    if (reference_svd(&a, &all.u, &all.s, &all.vh)) {
        const int64_t triplets = ours->s.rows;
        factors f = {.s = matrix_block(&all.s, 0, 0, triplets, 1)};
        if (ours->u.data)
            f.u = matrix_block(&all.u, 0, 0, a.rows, triplets);
        if (ours->vh.data)
            f.vh = matrix_block(&all.vh, 0, 0, triplets, a.cols);
        measure(p, b, &f, errors);
    }
    matrix_free(&all.u);
    matrix_free(&all.s);
    matrix_free(&all.vh);
}

bool within(svd_error ours, svd_error lapack, double bound)
{
    const bool excused = isfinite(lapack.eps) && lapack.eps > bound && ours.eps <= 2 * lapack.eps;
    const bool ratio_excused =
        isfinite(lapack.ratio) && lapack.ratio >= LAPACK_THRESHOLD && ours.ratio <= 2 * lapack.ratio;
    return (ours.eps <= bound || excused) && (ours.ratio < LAPACK_THRESHOLD || ratio_excused);
}

static void keep_worst(resla_dtype dtype, const svd_error *ours, const svd_error *lapack)
{
    double *our_worst = kept_worst->ours[dtype - RESLA_F32],
           *lapacks_worst = kept_worst->lapack[dtype - RESLA_F32];
    for (int i = 0; i < MEASURES; i++) {
        our_worst[i] = worse(our_worst[i], ours[i].eps);
        lapacks_worst[i] = worse(lapacks_worst[i], lapack[i].eps);
    }
}

static void verify_errors(const call *c, int64_t b, const factors *f, const char *where)
{
    const double bound = contract_bound(smaller(c->a.view.rows, c->a.view.cols));
    svd_error ours[MEASURES], lapack[MEASURES] = {{0, 0}};
    measure(c->problem, b, f, ours);
    bool good = true;
    for (int i = 0; i < MEASURES; i++)
        good = good && within(ours[i], lapack[i], bound);
    if (good && !kept_worst)
        return;
    measure_lapack(c->problem, b, f, lapack);
    if (kept_worst)
        keep_worst(c->a.view.dtype, ours, lapack);
    char text[512] = "";
    size_t used = 0;
    for (int i = 0; i < MEASURES; i++)
        if (!within(ours[i], lapack[i], bound))
            used += (size_t)snprintf(text + used, sizeof text - used,
                                     " %s %.4g eps (ratio %.3g, gesdd %.3g eps);", measure_names[i],
                                     ours[i].eps, ours[i].ratio, lapack[i].eps);
    EXPECT(used == 0, "%s:%s bound %.0f", where, text, bound);
}

static void verify_discarded(const call *c, int64_t b, const char *where)
{
    const int64_t k = smaller(c->a.view.rows, c->a.view.cols), kept = c->s.view.rows;
    /* The root of the share is a relative distance between matrices, so the residual's bound is its own. */
    const double wanted = problem_share_beyond(c->problem, b, kept), found = call_info(c, b)->discarded;
    const double limit = kept == k ? 0 : contract_bound(k) * type_eps(c->a.view.dtype);
    EXPECT(fabs(sqrt(found) - sqrt(wanted)) <= limit, "%s: info.discarded is %.17g, not %.17g", where, found,
           wanted);
}

static bool info_shows_success(const call *c, int64_t b)
{
    const svd_info *info = call_info(c, b);
    return EXPECT(info->code == 0 && info->rank == c->s.view.rows && info->sweeps >= 0 &&
                      info->sweeps <= 1000,
                  "%s, matrix %lld (%s): info has code %d, sweeps %d, rank %lld", c->label, (long long)b,
                  problem_family(c->problem, b), info->code, info->sweeps, (long long)info->rank);
}

void verify_matrix(const call *c, int64_t b)
{
    char where[256];
    snprintf(where, sizeof where, "%s, matrix %lld (%s)", c->label, (long long)b,
             problem_family(c->problem, b));
    if (c->info.host && info_shows_success(c, b))
        verify_discarded(c, b, where);
    const factors f = factors_of(c, b);
    verify_errors(c, b, &f, where);
    const int64_t row = first_wrong_sign(&f.vh);
    EXPECT(row < 0, "%s: row %lld of Vh breaks the sign rule", where, (long long)row);
}

void verify_memory(const call *c)
{
    if (!(c->options.flags & SVD_OVERWRITE_INPUT))
        EXPECT(same_bits(&c->a.mirror, &c->problem->a), "%s: the input was changed", c->label);
    const operand *all[] = {&c->a, &c->u, &c->s, &c->vh};
    const char *const names[] = {"a", "u", "s", "vh"};
    for (int i = 0; i < COUNT(all); i++)
        EXPECT(operand_gaps_are_untouched(all[i]), "%s: a gap in %s was written", c->label, names[i]);
}

bool is_measured(int64_t b, int64_t batch)
{
    return b < MEASURED_AT_EACH_END || b >= batch - MEASURED_AT_EACH_END ||
           b % (batch / MEASURED_AT_EACH_END | 1) == 0;
}

void verify(const call *c)
{
    const int64_t batch = c->a.view.batch;
    for (int64_t b = 0; b < batch; b++)
        if (is_measured(b, batch))
            verify_matrix(c, b);
        else if (c->info.host)
            info_shows_success(c, b);
    verify_memory(c);
}

void verify_outcome(const call *c, resla_status status)
{
    if (call_finish(c, status))
        verify(c);
}

void verify_not_finite(const call *c, int64_t b)
{
    const factors f = factors_of(c, b);
    EXPECT(matrix_is_all_nan(&f.u) && matrix_is_all_nan(&f.s) && matrix_is_all_nan(&f.vh),
           "%s, non-finite matrix %lld: all NaN in u %d, s %d, vh %d", c->label, (long long)b,
           matrix_is_all_nan(&f.u), matrix_is_all_nan(&f.s), matrix_is_all_nan(&f.vh));
    if (!c->info.host)
        return;
    const svd_info *info = call_info(c, b);
    EXPECT(info->code == RESLA_ERROR_NOT_FINITE && info->rank == 0,
           "%s, non-finite matrix %lld: info has code %d, rank %lld", c->label, (long long)b, info->code,
           (long long)info->rank);
}

void verify_failed_neighbour(call *c)
{
    call_expect(c, RESLA_ERROR_NOT_FINITE);
    verify_not_finite(c, 0);
    verify_matrix(c, 1);
}

void solve_and_verify(const problem *p, call_spec spec)
{
    call c = call_new(p, spec);
    verify_outcome(&c, call_compute(&c));
    call_free(&c);
}

void solve_with_every_method(const problem *p, call_spec spec)
{
    call calls[MAX_METHODS];
    const int count = method_count();
    for (int i = 0; i < count; i++) {
        spec.method = method_name(i);
        calls[i] = call_new(p, spec);
        if (!call_finish(&calls[i], call_compute(&calls[i])))
            continue;
        /* "auto" repeats another method, and measuring costs more than solving. */
        bool measured = false;
        for (int earlier = 0; earlier < i; earlier++)
            measured = measured || call_same_bits(&calls[earlier], &calls[i]);
        if (measured)
            verify_memory(&calls[i]);
        else
            verify(&calls[i]);
    }
    for (int i = 0; i < count; i++)
        call_free(&calls[i]);
}

void solve_families(resla_dtype dtype, shape size, family_list families)
{
    problem p = problem_of(dtype, size, families);
    solve_with_every_method(&p, (call_spec){0});
    problem_free(&p);
}

void verify_silent_execution(call *c)
{
    svd_plan *plan = call_plan(c);
    REQUIRE_OK(resla_trace_begin(context));
    const resla_status status = call_execute(c, plan, NULL, 0);
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), c->label, seen);
    verify_outcome(c, status);
}
