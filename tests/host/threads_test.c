/* Batches that are spread over threads. */
#define _GNU_SOURCE
#include "tests/harness/verify.h"
#include "tests/host/host_tests.h"
#include "tests/host/spy.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { CORES = 8 };
static const scene all_cores = {.cores = CORES, .openblas_threads = CORES};

/* Solves in a scene, and checks what must hold in any. */
static sightings watch(const call *c, scene where, resla_status wanted)
{
    spy_begin(where);
    const resla_status status = call_compute(c);
    const sightings seen = spy_end();
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    EXPECT_STATUS(c->label, status, wanted);
    EXPECT(seen.setting_changes == 0, "%s: OpenBLAS's thread count changed", c->label);
    EXPECT(seen.workers_ended == seen.workers, "%s: a worker outlived the call", c->label);
    EXPECT(seen.workers_open_to_signals == 0, "%s: a worker can take signals", c->label);
    EXPECT(!sigismember(&blocked, SIGALRM), "%s: the caller's signals stay blocked", c->label);
    call_fetch(c);
    return seen;
}

static void expect_same_as_one_by_one(const call *c)
{
    call single = call_new(c->problem, c->spec);
    for (int64_t b = 0; b < c->problem->a.batch; b++) {
        const resla_matrix a = matrix_at(&single.a.view, b), u = matrix_at(&single.u.view, b);
        const resla_matrix s = matrix_at(&single.s.view, b), vh = matrix_at(&single.vh.view, b);
        (void)svd_compute(context, &a, single.u.host ? &u : NULL, &s, single.vh.host ? &vh : NULL,
                          (svd_info *)single.info.view.data + b, NULL);
    }
    call_fetch(&single);
    EXPECT(call_same_bits(c, &single), "%s: the batch differs from its matrices one by one", c->label);
    call_free(&single);
}

static const struct {
    shape size;
    int64_t batch;
    call_spec spec;
} batches[] = {
    {{3, 3}, 3001, {0}},
    {{8, 8}, 503, {.input = INTERLEAVED, .output = INTERLEAVED}},
    {{7, 40}, 401, {.job = JOB_FULL, .input = REVERSED, .output = PADDED_ROWS}},
    {{32, 32}, 41, {.job = JOB_LEADING}},
    {{45, 45}, 41, {.job = JOB_VALUES}},
};

START_TEST(a_batch_equals_its_matrices)
{
    problem p =
        problem_new(dtype_of(_i), batches[_i / DTYPES].size, batches[_i / DTYPES].batch, mixed_families());
    call c = call_new(&p, batches[_i / DTYPES].spec);
    scene where = all_cores;
    where.meeting = CORES;
    const sightings seen = watch(&c, where, RESLA_OK);
    EXPECT(p.a.dtype != RESLA_F64 || seen.workers == CORES - 1, "%s: %d workers", c.label, seen.workers);
    expect_same_as_one_by_one(&c);
    verify(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* Every matrix from the middle on fails at once, so later failures tend to be posted before the first. */
START_TEST(the_first_failure_is_reported)
{
    enum { BATCH = 1000, FIRST = 503 };
    problem p = problem_new(RESLA_F64, (shape){8, 8}, BATCH, only(&normal_family));
    for (int64_t b = FIRST; b < BATCH - 1; b++) {
        const resla_matrix one = matrix_at(&p.a, b);
        matrix_set(&one, b % 8, 3, b == FIRST ? NAN : INFINITY);
    }
    call c = call_new(&p, (call_spec){0});
    scene where = all_cores;
    where.meeting = CORES;
    (void)watch(&c, where, RESLA_ERROR_NOT_FINITE);
    EXPECT(strstr(resla_last_error(context), "matrix 503:"), "%s", resla_last_error(context));
    verify_matrix(&c, FIRST - 1);
    verify_not_finite(&c, FIRST);
    verify_matrix(&c, BATCH - 1);
    expect_same_as_one_by_one(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

static const struct {
    int64_t side, batch;
    int cores, openblas_threads, threads;
    bool gesvd;
} teams[] = {
    {8, 1000, 3, 8, 3, true}, /* the affinity mask is a limit */
    {8, 1000, 8, 3, 3, true}, /* and so is OpenBLAS's setting */
    {8, 1000, 8, 1, 1, true}, /* which can rule out workers */
    {8, 20, 8, 8, 1, true},   /* too little work */
    {40, 16, 4, 4, 4, true},  /* gesdd would use OpenBLAS's pool */
    {40, 16, 2, 2, 1, false}, /* too few threads to make up for gesvd */
    {91, 4, 4, 4, 1, false},  /* both would use the pool */
};

START_TEST(thread_counts)
{
    problem p = problem_new(RESLA_F64, (shape){teams[_i].side, teams[_i].side}, teams[_i].batch,
                            only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    const scene where = {.cores = teams[_i].cores,
                         .openblas_threads = teams[_i].openblas_threads,
                         .meeting = teams[_i].threads};
    const sightings seen = watch(&c, where, RESLA_OK);
    EXPECT(seen.workers + 1 == teams[_i].threads, "%s: %d workers", c.label, seen.workers);
    EXPECT((teams[_i].gesvd ? seen.gesvd_calls : seen.gesdd_calls) == p.a.batch,
           "%s: gesdd ran %d times, gesvd %d", c.label, seen.gesdd_calls, seen.gesvd_calls);
    verify(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_cached_plan_follows_the_limit)
{
    problem p = problem_new(RESLA_F64, (shape){8, 8}, 1000, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    const int limits[] = {1, 4, 2};
    for (int i = 0; i < COUNT(limits); i++) {
        const scene where = {.cores = CORES, .openblas_threads = limits[i], .meeting = limits[i]};
        const int workers = watch(&c, where, RESLA_OK).workers;
        EXPECT(workers + 1 == limits[i], "%d workers under a limit of %d threads", workers, limits[i]);
    }
    call_free(&c);
    problem_free(&p);
}
END_TEST

static void *compute_in_own_context(void *c)
{
    const resla_options options = tested_options();
    resla_context *own = NULL;
    if (resla_create(&own, &options) == RESLA_OK)
        (void)call_compute_on(own, c);
    resla_destroy(own);
    return NULL;
}

/* The meeting keeps both calls running until each has asked for its workers. */
START_TEST(two_callers_share_one_team)
{
    problem p = problem_new(RESLA_F64, (shape){8, 8}, 5000, only(&normal_family));
    call mine = call_new(&p, (call_spec){0}), theirs = call_new(&p, (call_spec){0});
    pthread_t other;
    spy_begin((scene){.cores = CORES, .openblas_threads = CORES, .meeting = CORES + 1});
    if (pthread_create(&other, NULL, compute_in_own_context, &theirs) != 0)
        give_up("cannot start a thread");
    const resla_status status = call_compute(&mine);
    pthread_join(other, NULL);
    const int workers = spy_end().workers - 1;
    EXPECT(workers == CORES - 1, "%d workers beside the two callers", workers);
    verify_outcome(&mine, status);
    call_fetch(&theirs);
    EXPECT(call_same_bits(&mine, &theirs), "%s: the callers' results differ", mine.label);
    call_free(&mine);
    call_free(&theirs);
    problem_free(&p);
}
END_TEST

static void set_default_stack(size_t size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    EXPECT(pthread_setattr_default_np(&attributes) == 0, "cannot ask for stacks of %zu bytes", size);
    pthread_attr_destroy(&attributes);
}

START_TEST(threads_that_cannot_start_are_not_needed)
{
    problem p = problem_new(RESLA_F64, (shape){8, 8}, 1000, mixed_families());
    call c = call_new(&p, (call_spec){0});
    pthread_attr_t usual;
    pthread_getattr_default_np(&usual);
    spy_begin(all_cores); /* first, since OpenBLAS does need its threads */
    set_default_stack(SIZE_MAX / 4);
    const resla_status status = call_compute(&c);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
    EXPECT(spy_end().workers == 0, "a worker started");
    verify_outcome(&c, status);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* Of a plan that is made on all cores. */
static size_t workspace_size(resla_dtype dtype, shape size, int64_t batch, job wanted)
{
    const int64_t u_cols = wanted == JOB_FULL_U ? size.m : size.n;
    const resla_matrix a = resla_colmajor(NULL, dtype, size.m, size.n, batch);
    const resla_matrix u = resla_colmajor(NULL, dtype, size.m, u_cols, batch);
    const resla_matrix s = resla_colmajor(NULL, resla_real_dtype(dtype), size.n, 1, batch);
    svd_plan *plan = NULL;
    spy_begin(all_cores);
    const resla_status status =
        svd_plan_create(context, &plan, &a, wanted == JOB_VALUES ? NULL : &u, &s, NULL, NULL);
    (void)spy_end();
    REQUIRE_OK(status);
    const size_t bytes = svd_plan_workspace_size(plan);
    svd_plan_destroy(plan);
    return bytes;
}

START_TEST(the_workspace_is_a_share_for_each_thread)
{
    const shape size = {16, 16};
    const size_t share = workspace_size(dtype_of(_i), size, 1, JOB_THIN_U);
    EXPECT(workspace_size(dtype_of(_i), size, 1000000000, JOB_THIN_U) == CORES * share, "not %d shares",
           CORES);
}
END_TEST

static bool is_spread(resla_dtype dtype, shape size, job wanted)
{
    return workspace_size(dtype, size, 100000, wanted) > workspace_size(dtype, size, 1, wanted);
}

/* For each width, the tallest matrix that is spread. This fails on an OpenBLAS with lower thresholds. */
START_TEST(spread_matrices_leave_the_pool_alone)
{
    enum { BATCH = 2 * CORES, TOO_TALL = 10000 };
    const job jobs[] = {JOB_VALUES, JOB_THIN_U, JOB_FULL_U}, wanted = jobs[_i / DTYPES];
    const int64_t widths[] = {1, 2, 5, 8, 16, 24, 32, 33, 40, 48, 63, 72, 90};
    for (int i = 0; i < COUNT(widths); i++) {
        shape size = {widths[i], widths[i]};
        if (!is_spread(dtype_of(_i), size, wanted)) {
            EXPECT(size.n > 48, "squares of %lld are not spread", (long long)size.n);
            continue;
        }
        for (int64_t step = TOO_TALL; step > 0; step /= 2)
            while (is_spread(dtype_of(_i), (shape){size.m + step, size.n}, wanted))
                size.m += step;
        problem p = problem_new(dtype_of(_i), size, BATCH, mixed_families());
        call c = call_new(&p, (call_spec){.job = wanted});
        EXPECT(watch(&c, all_cores, RESLA_OK).pool_uses == 0, "%s: OpenBLAS used its threads", c.label);
        call_free(&c);
        problem_free(&p);
    }
}
END_TEST

/* The largest squares for which gesvd stands in for gesdd. */
START_TEST(gesvd_keeps_the_error_bounds)
{
    const int64_t sides[DTYPES] = {90, 90, 48, 63}, side = sides[_i % DTYPES];
    problem p =
        problem_of(dtype_of(_i), (shape){side, side}, _i < DTYPES ? hard_families() : lapack_families());
    call c = call_new(&p, (call_spec){0});
    spy_begin(all_cores);
    svd_plan *plan = call_plan(&c);
    const resla_status status = call_execute(&c, plan, NULL, 0);
    (void)spy_end();
    EXPECT(strstr(svd_plan_describe(plan), "(gesvd)"), "%s: %s", c.label, svd_plan_describe(plan));
    verify_outcome(&c, status);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_thread_tests(Suite *suite)
{
    add_test(suite, a_batch_equals_its_matrices, DTYPES * COUNT(batches));
    add_test(suite, the_first_failure_is_reported, 1);
    add_test(suite, thread_counts, COUNT(teams));
    add_test(suite, a_cached_plan_follows_the_limit, 1);
    add_test(suite, two_callers_share_one_team, 1);
    add_test(suite, threads_that_cannot_start_are_not_needed, 1);
    add_test(suite, the_workspace_is_a_share_for_each_thread, DTYPES);
    add_test(suite, spread_matrices_leave_the_pool_alone, DTYPES * 3);
    add_test(suite, gesvd_keeps_the_error_bounds, DTYPES * 2);
}
