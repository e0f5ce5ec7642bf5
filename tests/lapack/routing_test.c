/* Who answers a call, by the library's log; and callers in other threads and processes. */
#define _GNU_SOURCE
#include "tests/harness/verify.h"
#include "tests/lapack/lapack_tests.h"
#include "tests/support/measure.h"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const shape small = {20, 10}, large = {140, 120};
static const request thin = {GESDD, 'S', 'S'};

static int log_begin(void)
{
    const int file = memfd_create("log", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("RESLA_LAPACK_LOG", path, 1);
    return file;
}

static message log_end(int file)
{
    message lines = {""};
    ck_assert_int_ge(read(file, lines.text, sizeof lines.text - 1), 0);
    unsetenv("RESLA_LAPACK_LOG");
    close(file);
    return lines;
}

static const char *expected_place(bool is_large)
{
    if (backend_is_free() && !is_large)
        return "system too small";
    if (on_gpu())
        return "gpu\n";
    return backend_is_free() ? "system no usable GPU" : "host\n";
}

static void expect_one_line(message lines, const char *label, bool is_large)
{
    char wanted[128];
    snprintf(wanted, sizeof wanted, "%s %s", label, expected_place(is_large));
    EXPECT(strstr(lines.text, wanted) == lines.text && strchr(lines.text, '\n')[1] == '\0',
           "the log is \"%s\", not one line with \"%s\"", lines.text, wanted);
}

int32_t run_logged(const lapack_call *arguments, const char *label, bool is_large)
{
    const int file = log_begin();
    const int32_t info = run_linked(arguments);
    expect_one_line(log_end(file), label, is_large);
    return info;
}

int32_t run_in_its_place(const trial *t, bool is_large)
{
    return run_logged(&t->call, t->label, is_large);
}

START_TEST(each_call_is_solved_once_in_its_place)
{
    trial t =
        trial_new(dtype_of(_i / 2), _i % 2 ? large : small, request_of(_i / 2 / DTYPES), &normal_family);
    trial_verify(&t, run_in_its_place(&t, _i % 2));
    trial_free(&t);
}
END_TEST

START_TEST(lapacke_arrives_here)
{
    problem p = problem_of(RESLA_F64, large, only(&graded_family));
    call c = call_new(&p, (call_spec){.on_host = HOST_ALL, .input = ROW_MAJOR, .output = ROW_MAJOR});
    const int m = (int)large.m, n = (int)large.n, file = log_begin();
    const int info = LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', m, n, c.a.view.data, n, c.s.view.data,
                                    c.u.view.data, n, c.vh.view.data, n);
    expect_one_line(log_end(file), "dgesdd S 140x120", true);
    const double error = measure_svd(&p.a, &c.u.view, &c.s.view, &c.vh.view);
    EXPECT(info == 0 && error <= contract_bound(n), "INFO = %d, and an error of %g eps", info, error);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* A program may use both libraries. A batch brings in the host back end's own threads. */
START_TEST(the_host_back_end_reaches_the_real_lapack)
{
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_HOST;
    renew_context(&options);
    problem p = problem_new(dtype_of(_i), large, 12, mixed_families());
    call c = call_new(&p, (call_spec){0});
    openblas_set_num_threads(2);
    const int file = log_begin();
    const resla_status status = call_compute(&c);
    double ones[] = {1, 1, 1, 1}, values[2];
    const resla_matrix a = resla_colmajor(ones, RESLA_F64, 2, 2, 1),
                       w = resla_colmajor(values, RESLA_F64, 2, 1, 1);
    REQUIRE_OK(eigh_compute(context, &a, &w, NULL, NULL, NULL));
    const message lines = log_end(file);
    openblas_set_num_threads(1);
    EXPECT(!lines.text[0], "the log is \"%s\"", lines.text);
    verify_outcome(&c, status);
    call_free(&c);
    problem_free(&p);
}
END_TEST

typedef struct caller {
    trial alone, together;
    int32_t info;
    pthread_t thread;
} caller;

static void *call_repeatedly(void *argument)
{
    caller *self = argument;
    for (int i = 0; i < 10 && self->info == 0; i++) {
        trial_reset(&self->together);
        self->info = run_linked(&self->together.call);
    }
    return NULL;
}

START_TEST(eight_threads_agree_with_one)
{
    caller callers[8] = {0};
    for (int i = 0; i < COUNT(callers); i++) {
        const shape size = {large.m + i, i == 0 ? 3 : large.n - i};
        callers[i].alone = trial_new(dtype_of(i), size, request_of(REQUESTS - 1 - i), &graded_family);
        callers[i].together = trial_new(dtype_of(i), size, request_of(REQUESTS - 1 - i), &graded_family);
        trial_verify(&callers[i].alone, run_linked(&callers[i].alone.call));
    }
    for (int i = 0; i < COUNT(callers); i++)
        ck_assert_int_eq(pthread_create(&callers[i].thread, NULL, call_repeatedly, &callers[i]), 0);
    for (int i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i].thread, NULL);
    for (int i = 0; i < COUNT(callers); i++) {
        trial *x = &callers[i].alone, *y = &callers[i].together;
        trial_verify(y, callers[i].info);
        /* The system's LAPACK works in the caller's arrays, where alignment may change its sums. */
        if (!backend_is_free())
            EXPECT(same_bits(&x->a.view, &y->a.view) && same_bits(&x->s.view, &y->s.view) &&
                       same_bits(&x->u.view, &y->u.view) && same_bits(&x->vt.view, &y->vt.view),
                   "%s: other threads changed the result", x->label);
        trial_free(x);
        trial_free(y);
    }
}
END_TEST

/* CUDA does not survive a fork, so the system's LAPACK may have to give it. */
START_TEST(a_forked_child_gets_an_answer)
{
    trial t = trial_new(RESLA_F64, large, thin, &normal_family);
    trial_verify(&t, run_linked(&t.call));
    trial_reset(&t);
    const pid_t child = fork_for(20);
    if (child == 0) {
        const int32_t info = run_linked(&t.call);
        const bool solved =
            info == 0 && measure_svd(&t.input.a, &t.u.view, &t.s.view, &t.vt.view) <= contract_bound(large.n);
        _exit(!solved);
    }
    const int outcome = child_outcome(child);
    EXPECT(outcome == 0, "the child's outcome is %d", outcome);
    trial_verify(&t, run_linked(&t.call));
    trial_free(&t);
}
END_TEST

void add_routing_tests(Suite *suite)
{
    add_test(suite, each_call_is_solved_once_in_its_place, REQUESTS * DTYPES * 2);
    add_test(suite, lapacke_arrives_here, 1);
    add_test(suite, the_host_back_end_reaches_the_real_lapack, DTYPES);
    add_test(suite, eight_threads_agree_with_one, 1);
    add_test(suite, a_forked_child_gets_an_answer, 1);
}
