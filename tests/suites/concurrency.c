/* Contexts in other threads and other processes. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/launches.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef struct worker {
    problem input;
    call alone, together;
    factor_call factor_alone, factor_together; /* instead, if they have a problem */
    resla_status status;
    pthread_t thread;
} worker;

static void *solve_repeatedly(void *argument)
{
    enum { REPEATS = SCALED(10, 2) };
    worker *self = argument;
    const resla_options options = tested_options();
    resla_context *own = NULL;
    self->status = resla_create(&own, &options);
    /* cudaStreamPerThread, since on the default stream the threads' kernels would take turns. */
    if (self->status == RESLA_OK)
        self->status = resla_set_stream(own, (void *)2);
    for (int i = 0; i < REPEATS && self->status == RESLA_OK; i++)
        self->status = self->factor_together.problem ? factor_compute_on(own, &self->factor_together)
                                                     : call_compute_on(own, &self->together);
    if (self->status == RESLA_OK)
        self->status = resla_synchronize(own);
    resla_destroy(own);
    return NULL;
}

static void run_together(worker *workers, int count)
{
    for (int i = 0; i < count; i++)
        if (pthread_create(&workers[i].thread, NULL, solve_repeatedly, &workers[i]) != 0)
            give_up("cannot start a thread");
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

START_TEST(a_context_for_each_thread)
{
    /* The last few take clusters and the whole card at the same time. */
    const shape sizes[] = {{200, 24},  {201, 28},  {32, 202},  {12, 9},
                           {150, 140}, {330, 300}, {9000, 40}, {260, 270}};
    worker workers[SCALED(COUNT(sizes), 4)] = {0};
    for (int i = 0; i < COUNT(workers); i++) {
        worker *w = &workers[i];
        const call_spec spec = {.method = method_name(_i), .on_host = i == 0 ? HOST_ALL : 0};
        w->input = problem_of(dtype_of(i), sizes[i], i < DTYPES ? mixed_families() : only(&graded_family));
        if (sizes[i].n == 300)
            expect_svd_launches(&w->input, spec, (launches){.on_hopper = " (cluster|grid) "});
        w->alone = call_new(&w->input, spec);
        w->together = call_new(&w->input, spec);
        verify_outcome(&w->alone, call_compute(&w->alone));
    }
    run_together(workers, COUNT(workers));
    for (int i = 0; i < COUNT(workers); i++) {
        worker *w = &workers[i];
        call_finish(&w->together, w->status);
        EXPECT(call_same_bits(&w->alone, &w->together), "%s: other threads changed the result",
               w->alone.label);
        call_free(&w->alone);
        call_free(&w->together);
        problem_free(&w->input);
    }
}
END_TEST

/* Routes of eigh beside routes of QR, and then each operation beside itself. */
static const int pairs[][2] = {{1, 5}, {2, 7}, {8, 6}, {0, 4}, {3, 9}, {2, 2}, {7, 7}};

START_TEST(two_threads_run_eigh_and_qr)
{
    worker workers[2] = {0};
    for (int i = 0; i < COUNT(workers); i++) {
        worker *w = &workers[i];
        const factor_route route = route_of(pairs[_i][i] + (_i + i) * FACTOR_ROUTES);
        w->input = route_problem(&route, SCALED(5, 1));
        w->factor_alone = factor_new(&w->input, route.spec);
        w->factor_together = factor_new(&w->input, route.spec);
        factor_verify_outcome(&w->factor_alone, factor_compute(&w->factor_alone));
    }
    run_together(workers, COUNT(workers));
    for (int i = 0; i < COUNT(workers); i++) {
        worker *w = &workers[i];
        factor_finish(&w->factor_together, w->status);
        EXPECT(factor_same_bits(&w->factor_alone, &w->factor_together),
               "%s: the other thread changed the result", w->factor_alone.label);
        factor_free(&w->factor_alone);
        factor_free(&w->factor_together);
        problem_free(&w->input);
    }
}
END_TEST

static void *fail_to_create(void *made)
{
    resla_create(made, &(resla_options){.size = 0});
    return NULL;
}

START_TEST(errors_stay_in_their_thread)
{
    resla_context *made = NULL;
    pthread_t thread;
    ck_assert_int_ne(resla_create(&made, &(resla_options){.size = sizeof(resla_options), .device = -2}),
                     RESLA_OK);
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_to_create, &made), 0);
    pthread_join(thread, NULL);
    ck_assert_ptr_nonnull(strstr(resla_last_error(NULL), "options.device"));
}
END_TEST

/* Exits with the number of calls that were not refused. */
_Noreturn static void use_in_child(const call *c, svd_plan *plan)
{
    void *memory = NULL;
    const resla_status statuses[] = {
        call_compute(c),
        call_execute(c, plan, NULL, 0),
        svd_compute_list(context, 1, &c->a.view, NULL, &c->s.view, NULL, NULL, NULL),
        resla_synchronize(context),
        resla_alloc(context, &memory, 8),
        resla_set_stream(context, NULL)};
    int accepted = 0;
    for (int i = 0; i < COUNT(statuses); i++)
        accepted += statuses[i] != RESLA_ERROR_FORKED;
    resla_destroy(context);
    _exit(accepted);
}

START_TEST(a_forked_child_is_refused)
{
    problem p = problem_of(RESLA_F32, (shape){20, 10}, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    svd_plan *plan = call_plan(&c);
    const pid_t child = fork_for(10);
    if (child == 0)
        use_in_child(&c, plan);
    const int outcome = child_outcome(child);
    EXPECT(outcome == 0, "the child's outcome is %d", outcome);
    verify_outcome(&c, call_execute(&c, plan, NULL, 0));
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_concurrency_tests(Suite *suite)
{
    add_test(suite, a_context_for_each_thread, SCALED(method_count(), 1));
    add_test(suite, two_threads_run_eigh_and_qr, SCALED(COUNT(pairs), 2));
    add_test(suite, errors_stay_in_their_thread, 1);
    add_test(suite, a_forked_child_is_refused, 1);
}
