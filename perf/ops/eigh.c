/* eigh: a planned Hermitian eigendecomposition of operands that lie where the context computes. */
#include "perf/bench/buffer.h"
#include "perf/ops/factor_case.h"
#include <math.h>
#include <resla/eigh.h>

static bool take_mark(const char **text, perf_case *c)
{
    static const char *const methods[] = {"fused", "tridiagonal", "lapack", NULL};
    if (!c->want_u || !take_word(text, "-values"))
        return take_factor_mark(text, c, methods);
    c->want_u = false;
    return true;
}

static bool parse(const char *text, perf_case *c)
{
    if (!take_plain_matrices(&text, c) || c->rows != c->cols)
        return false;
    c->kind = FACTOR_EIGH;
    c->want_vh = false;
    return take_marks(text, c, take_mark);
}

static operands shape(const perf_case *c)
{
    return (operands){{[FACTOR_INPUT] = plain_view(c, c->rows, c->rows),
                       [FACTOR_CORE] = plain_real_column(c, c->rows),
                       [FACTOR_BASIS] = plain_view(c, c->rows, case_u_cols(c))}};
}

/* To tridiagonalise, and to multiply back. The tridiagonal problem is free. */
static double flops(const perf_case *c)
{
    return (4.0 / 3 + (c->want_u ? 2 : 0)) * pow((double)c->rows, 3);
}

static resla_status open_eigh(job *j)
{
    planned_factors *p = j->state;
    const resla_matrix *x = p->x.at;
    TRY(plain_open_operands(j));
    eigh_options options;
    eigh_options_init(&options);
    options.method = factor_method(j);
    options.flags = EIGH_CALLER_WORKSPACE;
    eigh_plan *plan = NULL;
    TRY(from_resla(j->ctx, eigh_plan_create(j->ctx, &plan, &x[FACTOR_INPUT], &x[FACTOR_CORE],
                                            if_wanted(&x[FACTOR_BASIS]), &options)));
    p->plan = plan;
    j->method = eigh_plan_method(plan);
    return job_take_workspace(j, eigh_plan_workspace_size(plan));
}

static resla_status call(const job *j, const resla_matrix *x)
{
    const planned_factors *p = j->state;
    return eigh_plan_execute(p->plan, &x[FACTOR_INPUT], &x[FACTOR_CORE], if_wanted(&x[FACTOR_BASIS]), NULL,
                             j->work, j->work_bytes);
}

static void close_eigh(job *j)
{
    const planned_factors *p = j->state;
    eigh_plan_destroy(p->plan);
}

const op eigh_op = {
    .name = "eigh",
    .usage = "BATCHxORDERxORDER-TYPE[-MARK]...: values and vectors of Hermitian matrices",
    .parse = parse,
    .generate = input_new_hermitian,
    .open = open_eigh,
    .close = close_eigh,
    PLANNED_FACTORS(.shape = shape, .call = call, .error = eigh_error, .flops = flops),
};
