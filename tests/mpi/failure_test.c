/* A failure on any one rank comes back on all of them. `_i` is that rank. */
#include "tests/harness/verify.h"
#include "tests/mpi/split.h"
#include "tests/mpi/spy.h"

#include <math.h>
#include <stdio.h>

static const shape usual = {40, 6};

static void expect_blamed(const resla_context *ctx, int culprit)
{
    char prefix[32];
    sprintf(prefix, "rank %d: ", culprit);
    EXPECT_TEXT(resla_last_error(ctx), prefix);
}

/* A failed call leaves no message on its way, and the context as good as before. */
static void finish_by_solving(call *c, problem *p)
{
    call_load(c, p);
    if (split_solve(c, EVENLY, RESLA_OK))
        verify(c);
    call_free(c);
    problem_free(p);
}

typedef struct refusal {
    resla_status status; /* RESLA_OK after the last */
    const char *text;
} refusal;

/* Each ends a case of a switch over the part `p`. */
#define ARGUMENT(change, text)                                                                               \
    return (change), (refusal)                                                                               \
    {                                                                                                        \
        RESLA_ERROR_ARGUMENT, text                                                                           \
    }
#define UNSUPPORTED(change, text)                                                                            \
    return (change), (refusal)                                                                               \
    {                                                                                                        \
        RESLA_ERROR_UNSUPPORTED, text                                                                        \
    }

// clang-format off
static refusal spoil_one(part *p, int i)
{
    switch (i) {
    case 0: ARGUMENT(p->ctx = NULL, "ctx is NULL");
    case 1: ARGUMENT(p->a.dtype = 0, "a is NULL");
    case 2: ARGUMENT(p->s.dtype = 0, "s is NULL");
    case 3: ARGUMENT(p->a.data = NULL, "a.data is NULL");
    case 4: ARGUMENT(p->a.rows = -1, "a.rows is negative");
    case 5: ARGUMENT(p->a.rows = INT64_MAX, "a.rows");
    case 6: ARGUMENT(++p->u.rows, "u.rows");
    case 7: ARGUMENT(p->u.dtype = RESLA_F32, "u.dtype");
    case 8: ARGUMENT(p->s.dtype = RESLA_F32, "s.dtype");
    case 9: ARGUMENT(--p->vh.cols, "vh.cols");
    case 10: ARGUMENT(p->vh.row_stride = 0, "vh.row_stride");
    case 11: ARGUMENT(p->s.data = p->vh.data, "overlaps");
    case 12: ARGUMENT(p->options.size = 3, "options.size");
    case 13: UNSUPPORTED(p->a.batch = 2, "a.batch");
    case 14: UNSUPPORTED(p->options.method = "randomized", "options.method");
    default: return (refusal){RESLA_OK, NULL};
    }
}

static refusal spoil_likeness(part *p, int i)
{
    switch (i) {
    case 0: ARGUMENT(p->a.dtype = RESLA_F32, "a.dtype");
    case 1: ARGUMENT(--p->a.cols, "a.cols");
    case 2: ARGUMENT(--p->s.rows, "s.rows");
    case 3: ARGUMENT(p->u.dtype = 0, "u.cols");
    case 4: ARGUMENT(p->vh.dtype = 0, "vh.rows");
    case 5: ARGUMENT(p->options.max_sweeps = 9, "options.max_sweeps");
    case 6: ARGUMENT(p->options.flags = SVD_RETRY_ON_HOST, "options.flags");
    case 7: ARGUMENT(p->options.max_rank = 2, "options.max_rank");
    case 8: ARGUMENT(p->options.absolute_cutoff = 0, "options.absolute_cutoff");
    case 9: ARGUMENT(p->options.relative_cutoff = 0.5, "options.relative_cutoff");
    case 10: ARGUMENT(p->options.max_discarded = 0.5, "options.max_discarded");
    default: return (refusal){RESLA_OK, NULL};
    }
}

static refusal spoil_all(part *p, int i)
{
    switch (i) {
    case 0: ARGUMENT(p->comm = MPI_COMM_NULL, "comm is not");
    case 1: ARGUMENT(p->a.rows = p->u.rows = rank == 0, "a has only 1 singular values");
    case 2: ARGUMENT(--p->u.cols, "u.cols");
    case 3: UNSUPPORTED(p->u.cols = usual.m, "no full U");
    default: return (refusal){RESLA_OK, NULL};
    }
}
// clang-format on

/* `blamed` is negative if the message need name no rank. */
static void expect_refusals(refusal (*spoil)(part *, int), bool is_culprit, int blamed)
{
    problem p = problem_of(RESLA_F64, usual, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    for (int i = 0;; i++) {
        part sound = part_of(&c, EVENLY), spoilt = sound;
        const refusal wanted = spoil(&spoilt, i);
        if (wanted.status == RESLA_OK)
            break;
        const part *mine = is_culprit ? &spoilt : &sound;
        EXPECT_STATUS(wanted.text, part_compute(mine), wanted.status);
        EXPECT_TEXT(resla_last_error(mine->ctx), wanted.text);
        if (blamed >= 0)
            expect_blamed(mine->ctx, blamed);
        call_fetch(&c);
        EXPECT(call_outputs_are_untouched(&c), "%s: an output was written", wanted.text);
    }
    finish_by_solving(&c, &p);
}

START_TEST(a_bad_argument_is_refused_by_all)
{
    expect_refusals(spoil_one, rank == _i, _i);
}
END_TEST

START_TEST(calls_that_differ_are_refused_by_all)
{
    expect_refusals(spoil_likeness, rank == _i, _i ? _i : 1);
}
END_TEST

START_TEST(a_job_that_cannot_be_done_is_refused)
{
    expect_refusals(spoil_all, true, -1);
}
END_TEST

START_TEST(a_nan_on_one_rank_gives_nans_on_all)
{
    for (int i = 0; i < 2 * DTYPES; i++) {
        const shape size = i == 0 ? (shape){40000, 2} : usual; /* longer than a tile of NaNs */
        problem p = problem_of(dtype_of(i), size, only(&normal_family));
        matrix_set(&p.a, first_row(EVENLY, size.m, _i + 1) - 1, 1, i % 3 ? NAN : INFINITY);
        call c = call_new(&p, (call_spec){.on_host = i % 3 == 2 ? HOST_ALL : 0, .output = i % REVERSED});
        if (split_solve(&c, EVENLY, RESLA_ERROR_NOT_FINITE)) {
            expect_blamed(context, _i);
            verify_not_finite(&c, 0);
            EXPECT(operand_gaps_are_untouched(&c.u), "%s: a gap in u was written", c.label);
        }
        call_free(&c);
        problem_free(&p);
    }
}
END_TEST

START_TEST(running_out_of_memory_at_any_stage_fails_all)
{
    problem p = problem_of(RESLA_F32, usual, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    for (stage at = FIRST_PASS; at <= SECOND_PASS; at++) {
        const int culprit = at == LAST_SOLVE ? 0 : _i;
        failing_stage = rank == culprit ? at : NO_STAGE;
        if (split_solve(&c, EVENLY, RESLA_ERROR_MEMORY))
            expect_blamed(context, culprit);
    }
    failing_stage = NO_STAGE;
    finish_by_solving(&c, &p);
}
END_TEST

static int cancel(double done, void *user)
{
    (void)done, (void)user;
    return 1;
}

START_TEST(one_rank_can_cancel_for_all)
{
    problem p = problem_of(RESLA_F32, usual, only(&normal_family));
    call c = call_new(&p, (call_spec){.on_host = HOST_ALL});
    REQUIRE_OK(resla_set_progress_callback(context, rank == _i ? cancel : NULL, NULL));
    if (split_solve(&c, EVENLY, RESLA_ERROR_CANCELLED))
        expect_blamed(context, _i);
    REQUIRE_OK(resla_set_progress_callback(context, NULL, NULL));
    finish_by_solving(&c, &p);
}
END_TEST

START_TEST(a_memory_limit_that_is_too_small_on_one_rank_fails_all)
{
    resla_options options = tested_options();
    if (rank == _i)
        options.memory_limit = 16 << 10;
    renew_context(&options);
    problem p = problem_of(RESLA_F64, (shape){800, 100}, only(&normal_family));
    call c = call_new(&p, (call_spec){.on_host = HOST_ALL});
    if (split_solve(&c, EVENLY, RESLA_ERROR_MEMORY))
        expect_blamed(context, _i);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_failure_tests(Suite *suite)
{
    add_test(suite, a_bad_argument_is_refused_by_all, ranks);
    if (ranks > 1)
        add_test(suite, calls_that_differ_are_refused_by_all, ranks);
    add_test(suite, a_job_that_cannot_be_done_is_refused, 1);
    add_test(suite, a_nan_on_one_rank_gives_nans_on_all, ranks);
    add_test(suite, running_out_of_memory_at_any_stage_fails_all, ranks);
    add_test(suite, one_rank_can_cancel_for_all, ranks);
    if (on_gpu())
        add_test(suite, a_memory_limit_that_is_too_small_on_one_rank_fails_all, ranks);
}
