/* Transforms and convolutions as the process's circumstances change: a fork, a free choice of back end, and
 * little memory. */
#include "tests/harness/limits.h"
#include "tests/harness/signal_routes.h"
#include "tests/suites/suites.h"

#include <stdlib.h>
#include <unistd.h>

/* Returns the number of calls that were not refused. */
static int use_inherited_context(signal_call *c)
{
    int accepted =
        (signal_compute(c) != RESLA_ERROR_FORKED) + (signal_execute(c, NULL, 0) != RESLA_ERROR_FORKED);
    if (c->convolution)
        accepted +=
            conv_plan_execute(c->convolution, &c->in.view, &c->out.view, NULL, 0) != RESLA_ERROR_FORKED;
    accepted += signal_plan(c) != RESLA_ERROR_FORKED; /* which destroys the inherited plan */
    resla_destroy(context);
    return accepted;
}

static void use_before_and_after_fork(int route)
{
    signal_call c = route_new(route, 0);
    REQUIRE_OK(signal_plan(&c));
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_verify(&c, signal_compute(&c));
    const pid_t child = fork_for(30);
    if (child == 0)
        _exit(use_inherited_context(&c));
    const int outcome = child_outcome(child);
    EXPECT(outcome == 0, "%s: the child's outcome is %d", c.label, outcome);
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_free(&c);
}

START_TEST(a_forked_child_cannot_transform)
{
    use_before_and_after_fork(0);
}
END_TEST

START_TEST(a_forked_child_cannot_convolve)
{
    use_before_and_after_fork(FFT_ROUTES + _i);
}
END_TEST

/* Where there is no GPU, both sides of the threshold are the host's. */
static void expect_auto_to_choose(signal_spec spec, bool small)
{
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_AUTO;
    renew_context(&options);
    const bool has_gpu = resla_get_backend(context) == RESLA_BACKEND_CUDA;
    const bool on_host = small || !has_gpu;
    signal_call c = signal_new(RESLA_C64, spec);
    REQUIRE_OK(signal_plan(&c));
    const resla_backend chosen =
        c.transform ? fft_plan_backend(c.transform) : conv_plan_backend(c.convolution);
    EXPECT((chosen == RESLA_BACKEND_HOST) == on_host, "%s: on back end %d", c.label, (int)chosen);
    signal_verify(&c, signal_compute(&c));
    const resla_counts seen = context_counts();
    EXPECT(seen.host_calls == on_host && seen.gpu_calls == !on_host &&
               seen.small_calls == (small && has_gpu) && seen.no_gpu_calls == !has_gpu,
           "%s: %lld calls on the host, %lld as small", c.label, (long long)seen.host_calls,
           (long long)seen.small_calls);
    signal_free(&c);
}

/* For this length, the threshold lies between the first two. */
START_TEST(auto_keeps_small_host_transforms_on_the_host)
{
    const signal_spec specs[] = {{.shape = SHAPE(427, 256), .on_host = ON_HOST_ALL},
                                 {.shape = SHAPE(428, 256), .on_host = ON_HOST_ALL},
                                 {.shape = SHAPE(3, 16), .on_host = ON_HOST_IN}};
    expect_auto_to_choose(specs[_i], _i == 0 && RESLA_TESTS_FFTW);
}
END_TEST

/* The sums for the first two are modelled at 1.0e5 and 1.2e5 cycles, and the threshold is 1.1e5. */
START_TEST(auto_keeps_small_host_convolutions_on_the_host)
{
    const int64_t lengths[] = {5800, 6700, 50};
    expect_auto_to_choose((signal_spec){.shape = SHAPE(lengths[_i]),
                                        .filter = SHAPE(3),
                                        .mode = CONV_SAME,
                                        .on_host = _i < 2 ? ON_HOST_ALL : ON_HOST_FILTER},
                          _i == 0);
}
END_TEST

#ifndef SANITIZED
/* Takes up what the heap has free, and then lets the process grow by so much. */
static bool leave_only(int megabytes)
{
    static void *ballast;
    if (!limit_growth(0))
        return false;
    for (void **block; (block = malloc(1 << 20)); ballast = block)
        *block = ballast;
    return limit_growth(-1) && limit_growth(megabytes);
}

/* If the number is negative, the plan is made before the limit. */
static int transform_in_little_memory(signal_call *c, int megabytes)
{
    const resla_options options = tested_options();
    if (resla_create(&context, &options) != RESLA_OK || (megabytes < 0 && signal_plan(c) != RESLA_OK) ||
        !leave_only(abs(megabytes)))
        return UINT8_MAX;
    return (int)(megabytes < 0 ? signal_execute(c, NULL, 0) : signal_compute(c));
}

/* FFTW takes 21 MB to plan this prime, and 9 more to run it. */
START_TEST(a_lack_of_memory_does_not_reach_fftw)
{
    static const int megabytes[] = {2, 26, 28, 64, -2, -64};
    signal_call c = signal_new(RESLA_C128, (signal_spec){.shape = SHAPE(262147)});
    for (int i = 0; i < COUNT(megabytes); i++) {
        const pid_t child = fork_for(30);
        if (child == 0)
            _exit(transform_in_little_memory(&c, megabytes[i]));
        const int outcome = child_outcome(child);
        EXPECT(outcome == RESLA_OK || (outcome == RESLA_ERROR_MEMORY && abs(megabytes[i]) < 64),
               "%d MiB: outcome %d", megabytes[i], outcome);
    }
    signal_free(&c);
}
END_TEST
#endif

void add_fft_process_tests(Suite *suite)
{
    add_test(suite, a_forked_child_cannot_transform, 1);
    add_test(suite, auto_keeps_small_host_transforms_on_the_host, 3);
#ifndef SANITIZED
    if (!on_gpu())
        add_test(suite, a_lack_of_memory_does_not_reach_fftw, 1);
#endif
}

void add_conv_process_tests(Suite *suite)
{
    add_test(suite, a_forked_child_cannot_convolve, conv_route_count());
    add_test(suite, auto_keeps_small_host_convolutions_on_the_host, 3);
}
