/* qr: a planned QR factorisation of operands that lie where the context computes. */
#include "perf/bench/buffer.h"
#include "perf/ops/factor_case.h"
#include <math.h>
#include <resla/qr.h>

static bool take_mark(const char **text, perf_case *c)
{
    static const char *const methods[] = {"fused", "householder", "cholesky", "lapack", NULL};
    const bool thin = c->want_u && !c->full_u;
    if (thin && take_word(text, "-full"))
        c->full_u = true;
    else if (thin && take_word(text, "-ronly"))
        c->want_u = false;
    else
        return take_factor_mark(text, c, methods);
    return true;
}

static bool parse(const char *text, perf_case *c)
{
    if (!take_plain_matrices(&text, c))
        return false;
    c->kind = FACTOR_QR;
    c->want_vh = false;
    return take_marks(text, c, take_mark);
}

static operands shape(const perf_case *c)
{
    return (operands){{[FACTOR_INPUT] = plain_view(c, c->rows, c->cols),
                       [FACTOR_CORE] = plain_view(c, c->full_u ? c->rows : case_k(c), c->cols),
                       [FACTOR_BASIS] = plain_view(c, c->rows, case_u_cols(c))}};
}

/* R takes 4/3 k k k by reflectors near a square, and l k k by a Gram matrix if the longer side l is far
 * longer. So does Q, with its own length for l. The rest of a full Q is free, as the SVD's is. */
static double flops(const perf_case *c)
{
    const double k = (double)case_k(c), least = 4 * k / 3;
    return (fmax((double)larger(c->rows, c->cols), least) + (c->want_u ? fmax((double)c->rows, least) : 0)) *
           k * k;
}

static resla_status open_qr(job *j)
{
    planned_factors *p = j->state;
    const resla_matrix *x = p->x.at;
    TRY(plain_open_operands(j));
    qr_options options;
    qr_options_init(&options);
    options.method = factor_method(j);
    options.flags = QR_CALLER_WORKSPACE;
    qr_plan *plan = NULL;
    TRY(from_resla(j->ctx, qr_plan_create(j->ctx, &plan, &x[FACTOR_INPUT], if_wanted(&x[FACTOR_BASIS]),
                                          &x[FACTOR_CORE], &options)));
    p->plan = plan;
    j->method = qr_plan_method(plan);
    return job_take_workspace(j, qr_plan_workspace_size(plan));
}

static resla_status call(const job *j, const resla_matrix *x)
{
    const planned_factors *p = j->state;
    return qr_plan_execute(p->plan, &x[FACTOR_INPUT], if_wanted(&x[FACTOR_BASIS]), &x[FACTOR_CORE], NULL,
                           j->work, j->work_bytes);
}

static void close_qr(job *j)
{
    const planned_factors *p = j->state;
    qr_plan_destroy(p->plan);
}

const op qr_op = {
    .name = "qr",
    .usage = "BATCHxROWSxCOLS-TYPE[-MARK]...: thin Q and R",
    .parse = parse,
    .generate = input_new_long,
    .open = open_qr,
    .close = close_qr,
    PLANNED_FACTORS(.shape = shape, .call = call, .error = qr_error, .flops = flops),
};
