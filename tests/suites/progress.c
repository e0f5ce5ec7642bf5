/* The progress callback, and cancelling. */
#include "tests/harness/limits.h"
#include "tests/harness/signal_call.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

typedef struct listener {
    double cancel_from, first, last;
    int calls, steps_back;
} listener;

static int hear(double done, void *user)
{
    listener *l = user;
    l->steps_back += l->calls > 0 && !(done > l->last);
    l->first = l->calls++ ? l->first : done;
    l->last = done;
    return done >= l->cancel_from;
}

static void listen_from(listener *l, double cancel_from)
{
    *l = (listener){.cancel_from = cancel_from};
    REQUIRE_OK(resla_set_progress_callback(context, hear, l));
}

static void expect_whole_course(const listener *l, int least_calls, const char *label)
{
    EXPECT(l->calls >= least_calls && l->first == 0 && l->last == 1 && l->steps_back == 0,
           "%s: %d calls from %g to %g, of which %d did not rise", label, l->calls, l->first, l->last,
           l->steps_back);
}

static void expect_cancelled(const listener *l, resla_status status, const char *label)
{
    EXPECT_STATUS(label, status, RESLA_ERROR_CANCELLED);
    EXPECT_TEXT(resla_last_error(context), "cancelled");
    EXPECT(l->last < 1, "%s: it went on to the end", label);
}

/* On the GPU the second is solved by TSQR. */
static call long_call(problem *p, int i)
{
    *p = i % 2 ? problem_new(RESLA_F64, (shape){SCALED(20000, 9000), 8}, 6, only(&graded_family))
               : problem_repeated(RESLA_F32, (shape){120, SCALED(100, 10)}, mixed_families(), 12);
    limit_context(matrix_bytes(&p->a) / (i % 2 ? 12 : 1), 1 + i / 2);
    return call_new(p, (call_spec){.on_host = HOST_ALL});
}

START_TEST(progress_rises_and_a_cancelled_call_can_be_repeated)
{
    problem p;
    listener l;
    call c = long_call(&p, _i);
    listen_from(&l, 0);
    expect_cancelled(&l, call_compute(&c), c.label);
    EXPECT(call_outputs_are_untouched(&c), "%s: it began", c.label);
    listen_from(&l, 0.3);
    expect_cancelled(&l, call_compute(&c), c.label);
    verify_memory(&c);
    call_load(&c, &p);
    listen_from(&l, 1);
    verify_outcome(&c, call_compute(&c));
    expect_whole_course(&l, 5, c.label);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_failed_matrix_keeps_its_number_in_slices)
{
    problem p = problem_new(RESLA_F64, (shape){100, 100}, 9, only(&normal_family));
    const resla_matrix spoilt = matrix_at(&p.a, 7);
    matrix_set(&spoilt, 1, 1, NAN);
    call c = call_new(&p, (call_spec){.on_host = HOST_ALL});
    listener l;
    listen_from(&l, 2);
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_NOT_FINITE);
    EXPECT_TEXT(resla_last_error(context), "matrix 7:");
    expect_whole_course(&l, 2, c.label);
    verify_matrix(&c, 8);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(convolutions_tell_of_progress)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(300, 100),
                                                        .filter = SHAPE(1, 5),
                                                        .mode = CONV_SAME,
                                                        .on_host = ON_HOST_ALL});
    listener l;
    limit_context(100000, 1);
    listen_from(&l, on_gpu() ? 0.5 : 0);
    expect_cancelled(&l, signal_compute(&c), c.label);
    listen_from(&l, 2);
    signal_verify(&c, signal_compute(&c));
    expect_whole_course(&l, on_gpu() ? 5 : 2, c.label);
    signal_free(&c);
}
END_TEST

START_TEST(resident_calls_and_removed_callbacks_hear_nothing)
{
    problem p = problem_of(RESLA_F32, (shape){9, 5}, mixed_families());
    listener l;
    listen_from(&l, 0);
    if (on_gpu())
        solve_and_verify(&p, (call_spec){0});
    REQUIRE_OK(resla_set_progress_callback(context, NULL, NULL));
    solve_and_verify(&p, (call_spec){.on_host = HOST_ALL});
    EXPECT(l.calls == 0, "the callback ran %d times", l.calls);
    problem_free(&p);
}
END_TEST

void add_progress_tests(Suite *suite)
{
    add_test(suite, progress_rises_and_a_cancelled_call_can_be_repeated, on_gpu() ? 4 : 2);
    add_test(suite, a_failed_matrix_keeps_its_number_in_slices, 1);
    add_test(suite, convolutions_tell_of_progress, 1);
    add_test(suite, resident_calls_and_removed_callbacks_hear_nothing, 1);
}
