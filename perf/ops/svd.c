/* svd and topk: a planned SVD of operands that lie where the context computes. */
#include "perf/bench/buffer.h"
#include "perf/bench/input.h"
#include "perf/ops/svd_accuracy.h"
#include "perf/ops/svd_case.h"
#include "perf/peers/drivers.h"
#include <float.h>

/* What cuSOLVER's manual recommends for gesvdr. */
enum { OVERSAMPLING_PER_TRIPLET = 2, POWER_ITERATIONS = 2 };

typedef struct planned_svd {
    solution x;
    svd_plan *plan;
} planned_svd;

static bool parse_topk(const char *text, perf_case *c)
{
    if (!take_matrices(&text, c) || !take_triplets(&text, c))
        return false;
    c->topk = true;
    case_set_sampling(c, OVERSAMPLING_PER_TRIPLET * c->triplets, POWER_ITERATIONS);
    return take_marks(text, c, take_input_mark);
}

static resla_status fits(const bench *b, const perf_case *c)
{
    return svd_fits_with(b, c, svd_bytes(c));
}

/* What probes.h takes. */
static bool can_be_quick(const perf_case *c)
{
    return c->batch == 1 && !type_is_complex(c->dtype) && c->rows >= c->cols && c->want_u && c->want_vh &&
           !c->full_u && !c->row_major;
}

static resla_matrix generate(const perf_case *c)
{
    return c->quick ? input_new_long(c) : input_new(c);
}

static resla_status open_svd(job *j)
{
    planned_svd *p = j->state;
    p->x = svd_operands(j->c);
    TRY(svd_plan_for(j->ctx, j->b, j->c, &p->x, &p->plan));
    j->method = svd_plan_method(p->plan);
    j->work_bytes = svd_plan_workspace_size(p->plan);
    TRY(memory_require(svd_bytes(j->c) + (double)j->work_bytes, 0, "operands and workspace"));
    TRY(job_alloc(j, &j->work, j->work_bytes));
    TRY(job_alloc_solution(j, &p->x));
    return buffer_upload(j->ctx, p->x.a.data, j->c->batch, j->input);
}

static resla_status run(const void *opened)
{
    const job *j = opened;
    const planned_svd *p = j->state;
    const solution *x = &p->x;
    return from_resla(j->ctx, svd_plan_execute(p->plan, &x->a, if_wanted(&x->u), &x->s, if_wanted(&x->vh),
                                               NULL, j->work, j->work_bytes));
}

static resla_status judge(const job *j, accuracy *found)
{
    const planned_svd *p = j->state;
    return svd_accuracy(j, &p->x, found);
}

static void close_svd(job *j)
{
    const planned_svd *p = j->state;
    svd_plan_destroy(p->plan);
}

static void peers(row *r, const bench *b)
{
    drivers_time(r, b, NULL);
}

static double no_bound(const perf_case *c)
{
    (void)c;
    return DBL_MAX;
}

static void describe_topk(const row *r, size_t line)
{
    char theirs[24] = "-";
    if (r->peers[line].judged)
        snprintf(theirs, sizeof theirs, "%#.9g", r->peers[line].accuracy.approximation);
    printf("    |A - U S Vh| / |A|: Resla %#.9g, peer %s; oversampling %d, power iterations %d\n",
           r->accuracy.approximation, theirs, r->problem.oversampling, r->problem.iterations);
}

#define PLANNED_SVD                                                                                          \
    .bytes = svd_bytes, .generate = generate, .state_size = sizeof(planned_svd), .open = open_svd,           \
    .run = run, .judge = judge, .close = close_svd, .fits = fits, .floor = svd_floor, .peers = peers

const op svd_op = {
    .name = "svd",
    .usage = "BATCHxROWSxCOLS-TYPE[-MARK]...; TYPE is f32, f64, c64 or c128",
    .parse = svd_parse,
    .can_be_quick = can_be_quick,
    PLANNED_SVD,
};

const op topk_op = {
    .name = "topk",
    .usage = "BATCHxROWSxCOLS-TYPE-kN[-MARK]...: N triplets by the randomized method",
    .parse = parse_topk,
    .bound = no_bound,
    .describe = describe_topk,
    PLANNED_SVD,
};
