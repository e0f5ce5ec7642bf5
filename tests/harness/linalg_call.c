#include "tests/harness/linalg_call.h"

#include "tests/support/generate.h"

#include <math.h>
#include <stdio.h>

static const char *const names[LINALG_FUNCTIONS] = {"pinv", "lstsq", "polar", "rotation", "filter", "pca"};

/* The parameter is a share of the type's range of exponents. */
static void fill_scaled(blank to)
{
    fill_condition((blank){to.a, 8, to.seed});
    matrix_assign(to.a, to.a, pow(type_max(to.a->dtype), to.parameter));
}

family_list gapped_families(void)
{
    static const family members[] = {
        {"condition 8", fill_scaled, 0}, {"half of the columns", fill_columns, 0.5},
        {"rank one", fill_product, 0},   {"zero", fill_columns, 0},
        {"huge", fill_scaled, 0.45},     {"tiny", fill_scaled, -0.4}};
    return (family_list){members, COUNT(members)};
}

typedef struct output_shape {
    int64_t rows, cols;
    bool real, optional;
} output_shape;

static operand new_operand(const linalg_call *c, output_shape size, arrangement how, int fill)
{
    const resla_matrix *a = &c->problem->a;
    if (size.optional && c->spec.bare)
        return (operand){0};
    return operand_new(resla_colmajor(NULL, size.real ? resla_real_dtype(a->dtype) : a->dtype, size.rows,
                                      size.cols, a->batch),
                       how, !c->spec.on_host, fill);
}

static void add_outputs(linalg_call *c)
{
    static const int counts[LINALG_FUNCTIONS] = {2, 4, 2, 1, 1, 5};
    const int64_t m = c->problem->a.rows, n = c->problem->a.cols, k = smaller(m, n), p = (k + 1) / 2;
    const output_shape condition = {1, 1, true, true}, like_a = {m, n, false, false};
    const output_shape shapes[LINALG_FUNCTIONS][MAX_OUTPUTS] = {[PINV] = {{n, m, false, false}, condition},
                                                                [LSTSQ] = {{n, RIGHT_SIDES, false, false},
                                                                           {1, RIGHT_SIDES, true, true},
                                                                           {k, 1, true, true},
                                                                           condition},
                                                                [POLAR] = {like_a, {n, n, false, true}},
                                                                [ROTATION] = {like_a},
                                                                [FILTER] = {like_a},
                                                                [PCA] = {{1, n, false, true},
                                                                         {p, n, false, true},
                                                                         {m, p, false, true},
                                                                         {p, 1, true, false},
                                                                         {p, 1, true, true}}};
    for (int i = 0; i < counts[c->spec.function]; i++)
        c->outputs[i] = new_operand(c, shapes[c->spec.function][i], c->spec.output, OUTPUT_FILL);
}

linalg_call linalg_new(const problem *p, linalg_spec spec)
{
    const resla_matrix *a = &p->a;
    const int64_t k = smaller(a->rows, a->cols);
    linalg_call c = {p, spec, method_options(NULL), .first = k / 4, .count = (k + 1) / 2, .shrink = 0.25};
    c.a = operand_new(*a, spec.input, !spec.on_host, INPUT_FILL);
    if (spec.function == LSTSQ) {
        c.b = new_operand(&c, (output_shape){.rows = a->rows, .cols = RIGHT_SIDES}, spec.input, INPUT_FILL);
        generate_normal(&c.b.mirror, 7);
        operand_upload(&c.b);
    }
    if (!spec.bare)
        c.info = operand_new(resla_colmajor(NULL, RESLA_F64, 3, 1, a->batch), COLUMN_MAJOR, !spec.on_host,
                             OUTPUT_FILL);
    add_outputs(&c);
    linalg_load(&c, p);
    snprintf(c.label, sizeof c.label, "%s %s %lldx%lld batch %lld, %s to %s, on_host %d",
             spec.hermitian ? "pinv_hermitian" : names[spec.function], type_name(a->dtype),
             (long long)a->rows, (long long)a->cols, (long long)a->batch, arrangement_name(spec.input),
             arrangement_name(spec.output), spec.on_host);
    return c;
}

void linalg_free(linalg_call *c)
{
    operand_free(&c->a);
    operand_free(&c->b);
    operand_free(&c->info);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        operand_free(&c->outputs[i]);
}

static void write_input(const linalg_call *c, const resla_matrix *to)
{
    matrix_assign(to, &c->problem->a, 1);
    if (c->spec.hermitian)
        hide_the_rest(to, false);
}

void linalg_load(linalg_call *c, const problem *p)
{
    c->problem = p;
    write_input(c, &c->a.mirror);
    operand_upload(&c->a);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        operand_clear(&c->outputs[i]);
}

static void list_outputs(const linalg_call *c, const resla_matrix *x[MAX_OUTPUTS])
{
    for (int i = 0; i < MAX_OUTPUTS; i++)
        x[i] = view_or_null(&c->outputs[i]);
}

resla_status linalg_compute(const linalg_call *c)
{
    const resla_matrix *a = &c->a.view, *x[MAX_OUTPUTS];
    svd_info *info = c->info.view.data;
    list_outputs(c, x);
    switch (c->spec.function) {
    case PINV:
        return (c->spec.hermitian ? svd_pinv_hermitian : svd_pinv)(context, a, x[0], x[1], info, &c->options);
    case LSTSQ:
        return svd_lstsq(context, a, &c->b.view, x[0], x[1], x[2], x[3], info, &c->options);
    case POLAR:
        return svd_polar(context, a, x[0], x[1], info, &c->options);
    case ROTATION:
        return svd_rotation(context, a, x[0], info, &c->options);
    case FILTER:
        return svd_filter(context, a, x[0], c->first, c->count, c->shrink, info, &c->options);
    default:
        return svd_pca(context, a, x[0], x[1], x[2], x[3], x[4], info, &c->options);
    }
}

resla_status linalg_plan(const linalg_call *c, svd_plan **plan)
{
    const resla_matrix *a = &c->a.view, *x[MAX_OUTPUTS];
    list_outputs(c, x);
    switch (c->spec.function) {
    case PINV:
        return (c->spec.hermitian ? svd_plan_create_pinv_hermitian
                                  : svd_plan_create_pinv)(context, plan, a, x[0], x[1], &c->options);
    case LSTSQ:
        return svd_plan_create_lstsq(context, plan, a, &c->b.view, x[0], x[1], x[2], x[3], &c->options);
    case POLAR:
        return svd_plan_create_polar(context, plan, a, x[0], x[1], &c->options);
    case ROTATION:
        return svd_plan_create_rotation(context, plan, a, x[0], &c->options);
    case FILTER:
        return svd_plan_create_filter(context, plan, a, x[0], c->first, c->count, c->shrink, &c->options);
    default:
        return svd_plan_create_pca(context, plan, a, x[0], x[1], x[2], x[3], x[4], &c->options);
    }
}

resla_status linalg_execute(const linalg_call *c, svd_plan *plan, void *workspace, size_t size)
{
    const resla_matrix *a = &c->a.view, *x[MAX_OUTPUTS];
    svd_info *info = c->info.view.data;
    list_outputs(c, x);
    switch (c->spec.function) {
    case PINV:
        return (c->spec.hermitian ? svd_plan_execute_pinv_hermitian
                                  : svd_plan_execute_pinv)(plan, a, x[0], x[1], info, workspace, size);
    case LSTSQ:
        return svd_plan_execute_lstsq(plan, a, &c->b.view, x[0], x[1], x[2], x[3], info, workspace, size);
    case POLAR:
        return svd_plan_execute_polar(plan, a, x[0], x[1], info, workspace, size);
    case ROTATION:
        return svd_plan_execute_rotation(plan, a, x[0], info, workspace, size);
    case FILTER:
        return svd_plan_execute_filter(plan, a, x[0], info, workspace, size);
    default:
        return svd_plan_execute_pca(plan, a, x[0], x[1], x[2], x[3], x[4], info, workspace, size);
    }
}

void linalg_fetch(const linalg_call *c)
{
    operand_download(&c->a);
    operand_download(&c->b);
    operand_download(&c->info);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        operand_download(&c->outputs[i]);
}

void linalg_verify(const linalg_call *c, resla_status status)
{
    const int64_t batch = c->a.view.batch, step = batch / 100 | 1;
    if (!EXPECT_STATUS(c->label, status == RESLA_OK ? resla_synchronize(context) : status, RESLA_OK))
        return;
    linalg_fetch(c);
    resla_matrix given = matrix_new(c->a.view.dtype, c->a.view.rows, c->a.view.cols, batch);
    write_input(c, &given);
    EXPECT(same_bits(&c->a.mirror, &given), "%s: the input was changed", c->label);
    matrix_free(&given);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        EXPECT(operand_gaps_are_untouched(&c->outputs[i]), "%s: a gap in output %d was written", c->label, i);
    for (int64_t b = batch - 1; b >= 0; b -= step)
        linalg_verify_matrix(c, b);
}
