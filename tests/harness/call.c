#include "tests/harness/call.h"

#include <stdio.h>

typedef enum extent { SKIPPED, THIN, FULL } extent;

static const struct {
    const char *name;
    extent u, vh;
} jobs[JOBS] = {
    [JOB_THIN] = {"thin", THIN, THIN},
    [JOB_FULL] = {"full", FULL, FULL},
    [JOB_VALUES] = {"values", SKIPPED, SKIPPED},
    [JOB_THIN_U] = {"thin U", THIN, SKIPPED},
    [JOB_THIN_VH] = {"thin Vh", SKIPPED, THIN},
    [JOB_FULL_U] = {"full U", FULL, SKIPPED},
    [JOB_FULL_VH] = {"full Vh", SKIPPED, FULL},
    [JOB_FULL_U_THIN_VH] = {"full U + thin Vh", FULL, THIN},
    [JOB_THIN_U_FULL_VH] = {"thin U + full Vh", THIN, FULL},
    [JOB_LEADING] = {"leading", THIN, THIN},
    [JOB_LEADING_VALUES] = {"leading values", SKIPPED, SKIPPED},
    [JOB_LEADING_U] = {"leading U", THIN, SKIPPED},
    [JOB_LEADING_VH] = {"leading Vh", SKIPPED, THIN},
};

static operand new_output(const call *c, resla_dtype dtype, int64_t rows, int64_t cols, unsigned host_bit)
{
    return operand_new(resla_colmajor(NULL, dtype, rows, cols, c->problem->a.batch),
                       host_bit == HOST_INFO ? COLUMN_MAJOR : c->spec.output, !(c->spec.on_host & host_bit),
                       OUTPUT_FILL);
}

static void write_label(call *c)
{
    const resla_matrix *a = &c->problem->a;
    const call_spec *spec = &c->spec;
    const size_t used =
        (size_t)snprintf(c->label, sizeof c->label, "%s %s %lldx%lld batch %lld, %s",
                         spec->method ? spec->method : "auto", type_name(a->dtype), (long long)a->rows,
                         (long long)a->cols, (long long)a->batch, jobs[spec->job].name);
    if (used < sizeof c->label && (spec->on_host || spec->input || spec->output))
        snprintf(c->label + used, sizeof c->label - used, ", %s to %s, on_host %u",
                 arrangement_name(spec->input), arrangement_name(spec->output), spec->on_host);
}

static void place_input(const call *c)
{
    matrix_assign(&c->a.mirror, &c->problem->a, 1);
    operand_upload(&c->a);
}

call call_new(const problem *p, call_spec spec)
{
    _Static_assert(sizeof(svd_info) == 3 * sizeof(double), "info is placed as three doubles a matrix");
    const resla_dtype dtype = p->a.dtype;
    const int64_t m = p->a.rows, n = p->a.cols, k = smaller(m, n);
    const int64_t usual = spec.job >= JOB_LEADING ? (k + 2) / 3 : k;
    const int64_t triplets = spec.triplets ? larger(spec.triplets, 0) : usual;
    const extent u = jobs[spec.job].u, vh = jobs[spec.job].vh;
    call c = {.problem = p, .spec = spec, .options = method_options(spec.method)};
    c.a = operand_new(p->a, spec.input, !(spec.on_host & HOST_A), INPUT_FILL);
    c.s = new_output(&c, resla_real_dtype(dtype), triplets, 1, HOST_S);
    if (u != SKIPPED)
        c.u = new_output(&c, dtype, m, u == FULL ? m : triplets, HOST_U);
    if (vh != SKIPPED)
        c.vh = new_output(&c, dtype, vh == FULL ? n : triplets, n, HOST_VH);
    if (!spec.without_info)
        c.info = new_output(&c, RESLA_F64, 3, 1, HOST_INFO);
    const operand *all[] = {&c.a, &c.u, &c.s, &c.vh, &c.info};
    c.gathered = operand_for_gathering(all, COUNT(all));
    place_input(&c);
    write_label(&c);
    return c;
}

void call_free(call *c)
{
    operand *all[] = {&c->a, &c->u, &c->s, &c->vh, &c->info, &c->gathered};
    for (int i = 0; i < COUNT(all); i++)
        operand_free(all[i]);
}

void call_load(call *c, const problem *p)
{
    const operand *outputs[] = {&c->u, &c->s, &c->vh, &c->info};
    for (int i = 0; i < COUNT(outputs); i++)
        operand_clear(outputs[i]);
    c->problem = p;
    place_input(c);
}

const resla_matrix *view_or_null(const operand *x)
{
    return x->host ? &x->view : NULL;
}

resla_status call_compute_on(resla_context *ctx, const call *c)
{
    return svd_compute(ctx, &c->a.view, view_or_null(&c->u), &c->s.view, view_or_null(&c->vh),
                       c->info.view.data, &c->options);
}

resla_status call_compute(const call *c)
{
    return call_compute_on(context, c);
}

resla_status call_execute(const call *c, svd_plan *plan, void *workspace, size_t workspace_size)
{
    return svd_plan_execute(plan, &c->a.view, view_or_null(&c->u), &c->s.view, view_or_null(&c->vh),
                            c->info.view.data, workspace, workspace_size);
}

svd_plan *call_plan(const call *c)
{
    svd_plan *plan = NULL;
    require_ok(c->label, svd_plan_create(context, &plan, &c->a.view, view_or_null(&c->u), &c->s.view,
                                         view_or_null(&c->vh), &c->options));
    return plan;
}

void call_fetch(const call *c)
{
    const operand *all[] = {&c->a, &c->u, &c->s, &c->vh, &c->info};
    operands_download(all, COUNT(all), &c->gathered);
}

bool finish_work(const char *label, resla_status status)
{
    if (status == RESLA_OK)
        status = resla_synchronize(context);
    EXPECT_STATUS(label, status, RESLA_OK);
    /* One failed matrix leaves the others worth checking. */
    return status == RESLA_OK || status == RESLA_ERROR_NOT_FINITE || status == RESLA_ERROR_NO_CONVERGENCE ||
           status == RESLA_ERROR_OVERFLOW;
}

bool call_finish(const call *c, resla_status status)
{
    const bool ran = finish_work(c->label, status);
    if (ran)
        call_fetch(c);
    return ran;
}

void expect_reported_once(const char *label, resla_status status, resla_status code, bool deferred)
{
    EXPECT_STATUS(label, status, deferred ? RESLA_OK : code);
    EXPECT_STATUS(label, resla_synchronize(context), deferred ? code : RESLA_OK);
    EXPECT_STATUS(label, resla_synchronize(context), RESLA_OK);
}

void call_expect(const call *c, resla_status code)
{
    const bool deferred = on_gpu() && !c->spec.on_host && !(c->options.flags & SVD_RETRY_ON_HOST);
    expect_reported_once(c->label, call_compute(c), code, deferred);
    call_fetch(c);
}

const svd_info *call_info(const call *c, int64_t b)
{
    return (const svd_info *)c->info.mirror.data + b;
}

bool call_outputs_are_untouched(const call *c)
{
    return operand_is_untouched(&c->u) && operand_is_untouched(&c->s) && operand_is_untouched(&c->vh) &&
           operand_is_untouched(&c->info);
}

bool call_same_bits(const call *x, const call *y)
{
    return same_bits(&x->u.mirror, &y->u.mirror) && same_bits(&x->s.mirror, &y->s.mirror) &&
           same_bits(&x->vh.mirror, &y->vh.mirror) && same_bits(&x->info.mirror, &y->info.mirror);
}
