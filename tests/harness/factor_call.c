#include "tests/harness/factor_call.h"

#include <stdio.h>

static const struct {
    const char *name;
    bool has_basis;
} jobs[FACTOR_JOBS] = {
    [JOB_EIGH] = {"eigh", true},
    [JOB_EIGH_VALUES] = {"eigh values", false},
    [JOB_SMALLEST] = {"eigh smallest", true},
    [JOB_LARGEST] = {"eigh largest", true},
    [JOB_LARGEST_VALUES] = {"eigh largest values", false},
    [JOB_POWER] = {"power", false},
    [JOB_QR] = {"thin QR", true},
    [JOB_QR_FULL] = {"full QR", true},
    [JOB_R] = {"thin R", false},
    [JOB_R_FULL] = {"full R", false},
};

/* Adds to the label. */
#define LABEL(c, ...)                                                                                        \
    snprintf((c)->label + strlen((c)->label), sizeof(c)->label - strlen((c)->label), __VA_ARGS__)

static const char *named_method(const factor_spec *spec)
{
    return on_gpu() ? spec->method : NULL;
}

static void write_label(factor_call *c)
{
    const resla_matrix *a = &c->a.view;
    const factor_spec *spec = &c->spec;
    const power_rule *rule = &spec->power;
    LABEL(c, "%s", jobs[spec->job].name);
    if (spec->job == JOB_POWER)
        LABEL(c, " %g (shift %g + %g, cut-off %g, %g)", rule->exponent, rule->shift, rule->relative_shift,
              rule->absolute_cutoff, rule->relative_cutoff);
    else if (!is_qr(spec->job) && c->result.view.rows < a->rows)
        LABEL(c, " %lld", (long long)c->result.view.rows);
    LABEL(c, ", %s %lldx%lld batch %lld%s", type_name(a->dtype), (long long)a->rows, (long long)a->cols,
          (long long)a->batch, spec->upper && !is_qr(spec->job) ? ", upper" : "");
    if (spec->on_host || spec->input || spec->output)
        LABEL(c, ", %s to %s, on_host %u", arrangement_name(spec->input), arrangement_name(spec->output),
              spec->on_host);
    LABEL(c, ", %s", named_method(spec) ? spec->method : "auto");
}

static void set_options(factor_call *c)
{
    const factor_spec *spec = &c->spec;
    if (is_qr(spec->job)) {
        qr_options_init(&c->options.qr);
        c->options.qr.method = named_method(spec);
        c->options.qr.flags = spec->own_workspace ? QR_CALLER_WORKSPACE : 0;
        return;
    }
    eigh_options *options = &c->options.eigh;
    eigh_options_init(options);
    options->method = named_method(spec);
    options->flags = (spec->upper ? EIGH_UPPER : 0U) | (spec->own_workspace ? EIGH_CALLER_WORKSPACE : 0U) |
                     (spec->job == JOB_LARGEST || spec->job == JOB_LARGEST_VALUES ? EIGH_LARGEST : 0U);
    if (spec->job != JOB_POWER)
        return;
    options->shift = spec->power.shift;
    options->relative_shift = spec->power.relative_shift;
    if (spec->power.absolute_cutoff > 0)
        options->absolute_cutoff = spec->power.absolute_cutoff;
    if (spec->power.relative_cutoff > 0)
        options->relative_cutoff = spec->power.relative_cutoff;
}

static resla_matrix result_like(const resla_matrix *a, const factor_spec *spec)
{
    if (spec->job == JOB_QR || spec->job == JOB_R)
        return resla_colmajor(NULL, a->dtype, smaller(a->rows, a->cols), a->cols, a->batch);
    if (spec->job >= JOB_POWER)
        return *a;
    const int64_t usual = spec->job >= JOB_SMALLEST ? (a->rows + 2) / 3 : a->rows;
    return resla_colmajor(NULL, resla_real_dtype(a->dtype), spec->count ? larger(spec->count, 0) : usual, 1,
                          a->batch);
}

factor_call factor_outline(resla_dtype dtype, shape size, int64_t batch, factor_spec spec)
{
    factor_call c = {.spec = spec};
    c.a.view = resla_colmajor(NULL, dtype, size.m, size.n, batch);
    c.result.view = result_like(&c.a.view, &spec);
    if (jobs[spec.job].has_basis)
        c.basis.view = resla_colmajor(NULL, dtype, size.m, c.result.view.rows, batch);
    set_options(&c);
    write_label(&c);
    return c;
}

static void place_input(const factor_call *c)
{
    if (c->triangle.data) {
        matrix_assign(&c->triangle, &c->problem->a, 1);
        hide_the_rest(&c->triangle, c->spec.upper);
    }
    matrix_assign(&c->a.mirror, c->triangle.data ? &c->triangle : &c->problem->a, 1);
    operand_upload(&c->a);
}

factor_call factor_new(const problem *p, factor_spec spec)
{
    const resla_matrix *a = &p->a;
    ck_assert(p->is_hermitian || is_qr(spec.job));
    factor_call c = factor_outline(a->dtype, (shape){a->rows, a->cols}, a->batch, spec);
    c.problem = p;
    c.a = operand_new(*a, spec.input, !(spec.on_host & HOST_A), INPUT_FILL);
    c.result = operand_new(c.result.view, spec.output, !(spec.on_host & HOST_S), OUTPUT_FILL);
    if (jobs[spec.job].has_basis)
        c.basis = operand_new(c.basis.view, spec.output, !(spec.on_host & HOST_U), OUTPUT_FILL);
    if (!spec.without_info)
        c.info = operand_new(resla_colmajor(NULL, RESLA_F64, 3, 1, a->batch), COLUMN_MAJOR,
                             !(spec.on_host & HOST_INFO), OUTPUT_FILL);
    const operand *all[] = {&c.a, &c.basis, &c.result, &c.info};
    c.gathered = operand_for_gathering(all, COUNT(all));
    if (!is_qr(spec.job))
        c.triangle = matrix_new(a->dtype, a->rows, a->cols, a->batch);
    place_input(&c);
    return c;
}

void factor_free(factor_call *c)
{
    factor_unplan(c);
    operand *all[] = {&c->a, &c->basis, &c->result, &c->info, &c->gathered};
    for (int i = 0; i < COUNT(all); i++)
        operand_free(all[i]);
    matrix_free(&c->triangle);
}

void factor_load(factor_call *c, const problem *p)
{
    const operand *outputs[] = {&c->basis, &c->result, &c->info};
    for (int i = 0; i < COUNT(outputs); i++)
        operand_clear(outputs[i]);
    c->problem = p;
    place_input(c);
}

static const resla_matrix *basis_or_null(const factor_call *c)
{
    return jobs[c->spec.job].has_basis ? &c->basis.view : NULL;
}

resla_status factor_compute_on(resla_context *ctx, const factor_call *c)
{
    const resla_matrix *a = &c->a.view, *basis = basis_or_null(c), *result = &c->result.view;
    if (is_qr(c->spec.job))
        return qr_compute(ctx, a, basis, result, c->info.view.data, &c->options.qr);
    if (c->spec.job == JOB_POWER)
        return eigh_power(ctx, a, result, c->spec.power.exponent, c->info.view.data, &c->options.eigh);
    return eigh_compute(ctx, a, result, basis, c->info.view.data, &c->options.eigh);
}

resla_status factor_compute(const factor_call *c)
{
    return factor_compute_on(context, c);
}

static resla_status create_plan(factor_call *c)
{
    const resla_matrix *a = &c->a.view, *basis = basis_or_null(c), *result = &c->result.view;
    if (is_qr(c->spec.job))
        return qr_plan_create(context, &c->qr, a, basis, result, &c->options.qr);
    if (c->spec.job == JOB_POWER)
        return eigh_plan_create_power(context, &c->eigh, a, result, c->spec.power.exponent, &c->options.eigh);
    return eigh_plan_create(context, &c->eigh, a, result, basis, &c->options.eigh);
}

resla_status factor_plan(factor_call *c)
{
    const resla_status status = create_plan(c);
    if (status != RESLA_OK)
        return status;
    const char *method = factor_plan_facts(c).method,
               *on_a_card = c->spec.method ? c->spec.method : c->spec.expected,
               *wanted = on_gpu() ? on_a_card : "lapack";
    EXPECT(!wanted || strcmp(method, wanted) == 0, "%s: the method is %s, not %s", c->label, method, wanted);
    if (!strstr(c->label, method))
        LABEL(c, " (%s)", method);
    return RESLA_OK;
}

void factor_unplan(factor_call *c)
{
    eigh_plan_destroy(c->eigh);
    qr_plan_destroy(c->qr);
    c->eigh = NULL;
    c->qr = NULL;
}

resla_status factor_execute(const factor_call *c, void *workspace, size_t workspace_size)
{
    const resla_matrix *a = &c->a.view, *basis = basis_or_null(c), *result = &c->result.view;
    if (is_qr(c->spec.job))
        return qr_plan_execute(c->qr, a, basis, result, c->info.view.data, workspace, workspace_size);
    if (c->spec.job == JOB_POWER)
        return eigh_plan_execute_power(c->eigh, a, result, c->info.view.data, workspace, workspace_size);
    return eigh_plan_execute(c->eigh, a, result, basis, c->info.view.data, workspace, workspace_size);
}

plan_facts factor_plan_facts(const factor_call *c)
{
    if (c->qr)
        return (plan_facts){qr_plan_method(c->qr), qr_plan_describe(c->qr), qr_plan_backend(c->qr),
                            qr_plan_is_silent(c->qr), qr_plan_workspace_size(c->qr)};
    return (plan_facts){eigh_plan_method(c->eigh), eigh_plan_describe(c->eigh), eigh_plan_backend(c->eigh),
                        eigh_plan_is_silent(c->eigh), eigh_plan_workspace_size(c->eigh)};
}

void factor_fetch(const factor_call *c)
{
    const operand *all[] = {&c->a, &c->basis, &c->result, &c->info};
    operands_download(all, COUNT(all), &c->gathered);
}

bool factor_finish(const factor_call *c, resla_status status)
{
    const bool ran = finish_work(c->label, status);
    if (ran)
        factor_fetch(c);
    return ran;
}

void factor_expect(const factor_call *c, resla_status code)
{
    const operand *all[] = {&c->a, &c->basis, &c->result, &c->info};
    bool deferred = on_gpu();
    for (int i = 0; i < COUNT(all); i++)
        deferred = deferred && (all[i]->resident || !all[i]->host);
    expect_reported_once(c->label, factor_compute(c), code, deferred);
    factor_fetch(c);
}

const svd_info *factor_info(const factor_call *c, int64_t b)
{
    return (const svd_info *)c->info.mirror.data + b;
}

bool factor_outputs_are_untouched(const factor_call *c)
{
    return operand_is_untouched(&c->basis) && operand_is_untouched(&c->result) &&
           operand_is_untouched(&c->info);
}

bool factor_same_bits(const factor_call *x, const factor_call *y)
{
    return same_bits(&x->basis.mirror, &y->basis.mirror) && same_bits(&x->result.mirror, &y->result.mirror) &&
           same_bits(&x->info.mirror, &y->info.mirror);
}
