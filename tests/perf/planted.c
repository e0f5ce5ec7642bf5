/* resla-perf's measures of error pass a right answer, and fail it once any part is spoilt. On the host. */
#include "perf/bench/buffer.h"
#include "perf/ops/factor_case.h"
#include "perf/ops/table.h"
#include "tests/support/measure.h"
#include <math.h>
#include <resla/linalg.h>

static const double NUDGE = 1e-9;

static bool failed;

static void require(resla_status status)
{
    if (status != RESLA_OK)
        give_up(failure_message());
}

static void expect(const job *j, bool right, const char *what)
{
    accuracy found;
    require(j->c->op->judge(j, &found));
    if ((found.error <= contract_bound(case_k(j->c))) == right)
        return;
    printf("%s: %.3g eps for %s\n", j->c->name, found.error, what);
    failed = true;
}

/* The last entry of the last matrix. */
static void nudge(const job *j, const resla_matrix *v, const char *what)
{
    const resla_matrix last = matrix_at(v, v->batch - 1);
    const double _Complex entry = matrix_get(&last, v->rows - 1, v->cols - 1);
    matrix_set(&last, v->rows - 1, v->cols - 1, entry + NUDGE);
    expect(j, false, what);
    matrix_set(&last, v->rows - 1, v->cols - 1, entry);
}

static void nudge_input(const job *j)
{
    nudge(j, j->input, "another input");
}

static void nudge_operands(const job *j)
{
    const operands *x = j->state;
    for (int i = 1; i < MAX_OPERANDS && if_wanted(&x->at[i]); i++)
        nudge(j, &x->at[i], "a nudged operand");
}

/* -Q and -H satisfy every equation, and -Q is a rotation too if its order is even. */
static void negate(const job *j)
{
    const operands *x = j->state;
    for (int i = 1; i < MAX_OPERANDS && if_wanted(&x->at[i]); i++)
        matrix_assign(&x->at[i], &x->at[i], -1);
    expect(j, false, "the farthest answer");
}

static void ignore_determinant(const job *j)
{
    const operands *x = j->state;
    require(from_resla(j->ctx, svd_polar(j->ctx, &x->at[0], &x->at[1], NULL, NULL, NULL)));
    expect(j, false, "the polar factor");
}

/* Column 0 with the last, in every matrix. */
static void exchange_ends(const resla_matrix *v)
{
    for (int64_t b = 0; b < v->batch; b++) {
        const resla_matrix one = matrix_at(v, b);
        for (int64_t i = 0; i < v->rows; i++) {
            const double _Complex first = matrix_get(&one, i, 0);
            matrix_set(&one, i, 0, matrix_get(&one, i, v->cols - 1));
            matrix_set(&one, i, v->cols - 1, first);
        }
    }
}

/* Every pair is still right. */
static void unsort(const job *j)
{
    const operands *x = j->state;
    const resla_matrix values = matrix_transposed(&x->at[FACTOR_CORE]);
    exchange_ends(&values);
    exchange_ends(&x->at[FACTOR_BASIS]);
    expect(j, false, "values out of order");
}

/* Q R is unchanged. */
static void unbalance(const job *j)
{
    const operands *x = j->state;
    matrix_assign(&x->at[FACTOR_BASIS], &x->at[FACTOR_BASIS], 2);
    matrix_assign(&x->at[FACTOR_CORE], &x->at[FACTOR_CORE], 0.5);
    expect(j, false, "a long Q");
}

static void nudge_all(const job *j)
{
    nudge_input(j);
    nudge_operands(j);
}

static const struct {
    const char *name;
    void (*spoil)(const job *j);
} plants[] = {
    {"list-9x12x7-f64", nudge_input},
    {"pinv-3x12x7-c128", nudge_operands},
    {"lstsq-3x12x7-f64-k2", nudge_operands},
    {"lstsq-3x7x12-c128", nudge_operands},
    {"polar-3x12x7-f64", nudge_operands},
    {"polar-3x7x12-c128", nudge_operands},
    {"polar-3x7x12-f32", negate},
    {"rotation-2000x3x3-f64", nudge_operands},
    {"rotation-9x4x4-f32", negate},
    {"rotation-9x4x4-c64", negate},
    {"rotation-20x3x3-f32", ignore_determinant},
    {"rotation-20x3x3-c64", ignore_determinant},
    {"filter-3x12x7-c128-k3", nudge_operands},
    {"rebuild-3x12x7-f64-k3", nudge_operands},
    {"pca-3x12x7-c128-k3", nudge_operands},
    {"eigh-3x12x12-c128", nudge_all},
    {"eigh-3x12x12-f64-values", nudge_all},
    {"eigh-2x70x70-c128-rowmajor", nudge_all},
    {"eigh-1x70x70-f64-graded", nudge_all},
    {"eigh-3x12x12-f32", unsort},
    {"qr-3x12x7-c128", nudge_all},
    {"qr-3x7x12-f64-ronly", nudge_all},
    {"qr-2x90x70-f64-full", nudge_all},
    {"qr-2x70x90-c128-rowmajor", nudge_all},
    {"qr-3x12x7-c64", negate},
    {"qr-2x90x70-f32", unbalance},
};

static void try_plant(const bench *b, const perf_case *c, void (*spoil)(const job *j))
{
    resla_matrix input = c->op->generate(c);
    job j;
    require(job_open(&j, b, c, &input));
    require(c->op->run(&j));
    expect(&j, true, "Resla's answer");
    spoil(&j);
    job_close(&j);
    matrix_free(&input);
}

int main(void)
{
    bench b = {.on = &host_platform};
    require(from_resla(NULL, resla_create(&b.ctx, NULL)));
    svd_options_init(&b.options);
    memory_watch(b.on, INFINITY);
    for (size_t i = 0; i < sizeof plants / sizeof *plants; i++) {
        perf_case c;
        if (!case_parse(plants[i].name, &c))
            give_up(plants[i].name);
        try_plant(&b, &c, plants[i].spoil);
        c.quick = c.op->can_be_quick && c.op->can_be_quick(&c);
        if (c.quick)
            try_plant(&b, &c, plants[i].spoil);
    }
    resla_destroy(b.ctx);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
