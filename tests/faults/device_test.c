/* A device that is full, or has failed. */
#include "api/stand_in/pool.h"
#include "tests/faults/fault_tests.h"
#include "tests/harness/verify.h"
#include "tests/lapack/trial.h"

#include <stdio.h>
#include <stdlib.h>

static const size_t mebibyte = (size_t)1 << 20;

typedef struct ballast {
    resla_context *owner;
    void *blocks[256];
    int count;
} ballast;

/* Takes all of the device's memory but about `spared` bytes. */
static void ballast_take(ballast *b, size_t spared)
{
    void *spare = NULL;
    REQUIRE_OK(resla_alloc(b->owner, &spare, spared));
    for (size_t bytes = (size_t)1 << 38; bytes >= mebibyte / 16; bytes /= 2)
        while (b->count < COUNT(b->blocks) && resla_alloc(b->owner, &b->blocks[b->count], bytes) == RESLA_OK)
            b->count++;
    REQUIRE_OK(resla_free(b->owner, spare));
}

static void ballast_drop(ballast *b)
{
    while (b->count > 0)
        REQUIRE_OK(resla_free(b->owner, b->blocks[--b->count]));
}

/* Here the other libraries' own allocations fail too, and they do not all call that a want of memory. */
START_TEST(a_nearly_full_device)
{
    scenario *s = scenario_new(_i);
    const resla_options options = scenario_options(s);
    ballast b = {0};
    REQUIRE_OK(resla_create(&b.owner, &options));
    resla_status status = RESLA_ERROR_MEMORY;
    for (size_t spared = 0; status != RESLA_OK && spared <= 2048; spared = spared ? 8 * spared : 4) {
        drop_context();
        const resources before = supply_resources();
        forget_messages();
        ballast_take(&b, spared * mebibyte);
        status = resla_create(&context, &options);
        if (status == RESLA_OK)
            status = scenario_run(s);
        ballast_drop(&b);
        char label[384];
        snprintf(label, sizeof label, "%s, with %zu MiB free", s->label, spared);
        if (status != RESLA_OK && status != RESLA_ERROR_DEVICE)
            EXPECT_STATUS(label, status, RESLA_ERROR_MEMORY);
        expect_recovery(s, status, label);
        drop_context();
        supply_expect_resources(before, label);
    }
    renew_context(&options);
    EXPECT_STATUS(s->label, status, RESLA_OK);
    resla_destroy(b.owner);
    scenario_free(s);
}
END_TEST

START_TEST(gesdd_on_a_full_device)
{
    trial t = trial_new(RESLA_F64, (shape){20000, SCALED(60, 6)}, (request){GESDD, 'O', 'O'}, &graded_family);
    ballast b = {.owner = context};
    ballast_take(&b, 0);
    trial_verify(&t, run_linked(&t.call));
    trial_reset(&t);
    setenv("RESLA_BACKEND", "auto", 1);
    trial_verify(&t, run_linked(&t.call));
    setenv("RESLA_BACKEND", "cuda", 1);
    ballast_drop(&b);
    trial_reset(&t);
    trial_verify(&t, run_linked(&t.call));
    pool_empty();
    trial_free(&t);
}
END_TEST

/* A larger workspace needs no room for the smaller beside it, and one that does not fit costs earlier plans
 * nothing. */
START_TEST(the_workspace_grows_in_a_full_device)
{
    problem p[3];
    call c[3];
    for (int i = 0; i < 3; i++) {
        p[i] = problem_of(RESLA_F32, (shape){300 << i, 200 << i}, only(&normal_family));
        c[i] = call_new(&p[i], (call_spec){0});
    }
    c[1].options.flags = SVD_CALLER_WORKSPACE;
    const size_t growth =
        svd_plan_workspace_size(call_plan(&c[1])) - svd_plan_workspace_size(call_plan(&c[0]));
    c[1].options.flags = 0;
    supply_limit_device(supply_resources().bytes[DEVICE_MEMORY] + (int64_t)growth);
    verify_outcome(&c[1], call_compute(&c[1]));
    EXPECT_STATUS(c[2].label, call_compute(&c[2]), RESLA_ERROR_MEMORY);
    EXPECT_TEXT(resla_last_error(context), "bytes on the device");
    const int64_t allocations = context_counts().allocations;
    verify_outcome(&c[1], call_compute(&c[1]));
    EXPECT(context_counts().allocations == allocations, "%s had to allocate again", c[1].label);
    supply_limit_device(0);
    for (int i = 0; i < 3; i++) {
        call_free(&c[i]);
        problem_free(&p[i]);
    }
}
END_TEST

static void expect_device_error(const char *what, resla_status status)
{
    EXPECT_STATUS(what, status, RESLA_ERROR_DEVICE);
    EXPECT(is_explanation(resla_last_error(context)), "%s: no message", what);
    forget_messages();
}

static void expect_the_host_to_take_over(const call *resident, const call *on_host, const trial *t)
{
    resla_options options = tested_options();
    EXPECT(resla_create(&context, &options) != RESLA_OK && is_explanation(resla_last_error(NULL)),
           "a GPU context was made");
    trial_verify(t, run_linked(&t->call));
    trial_reset(t);

    setenv("RESLA_BACKEND", "auto", 1);
    trial_verify(t, run_linked(&t->call));
    pool_empty();
    options.backend = RESLA_BACKEND_AUTO;
    renew_context(&options);
    EXPECT(resla_get_backend(context) == RESLA_BACKEND_HOST, "%s", resla_describe(context));
    verify_outcome(on_host, call_compute(on_host));
    EXPECT(call_compute(resident) != RESLA_OK, "%s was solved from lost memory", resident->label);
}

/* Like all of resla_alloc's memory, the pool's canary is beyond freeing once CUDA has failed. */
static void write_off_canary(void)
{
    pooled lent;
    message error;
    REQUIRE_OK(pool_take(&lent, true, &error));
    supply_forget(DEVICE_MEMORY, (uintptr_t)lent.mark.memory);
    pool_give_back(&lent, true);
}

START_TEST(a_sticky_error)
{
    problem p = problem_of(RESLA_F32, (shape){130, 100}, only(&normal_family));
    call resident = call_new(&p, (call_spec){0}), on_host = call_new(&p, (call_spec){.on_host = HOST_ALL});
    signal_call signal = signal_new(
        RESLA_F32,
        (signal_spec){.shape = SHAPE(90), .mode = CONV_FULL, .filter = SHAPE(9), .method = "cufft"});
    trial t = trial_new(RESLA_F64, (shape){90, 80}, (request){GESDD, 'O', 'O'}, &normal_family);
    const resla_options options = tested_options();
    drop_context();
    pool_empty();
    const resources before = supply_resources();
    renew_context(&options);
    svd_plan *plan = call_plan(&resident);
    REQUIRE_OK(call_compute(&on_host));
    REQUIRE_OK(signal_compute(&signal));
    trial_verify(&t, run_linked(&t.call));
    trial_reset(&t);
    write_off_canary();

    forget_messages();
    ck_assert(break_cuda());
    expect_device_error("host data", call_compute(&on_host));
    verify_memory(&on_host);
    expect_device_error("resident data", call_compute(&resident));
    expect_device_error("a plan", call_execute(&resident, plan, NULL, 0));
    expect_device_error("a convolution", signal_compute(&signal));
    expect_device_error("waiting", resla_synchronize(context));
    expect_device_error("copying", resla_copy(context, resident.s.host, resident.s.resident, sizeof(float)));
    drop_context();

    expect_the_host_to_take_over(&resident, &on_host, &t);
    drop_context();
    supply_expect_resources(before, "after destroying the contexts");
    /* The operands are left, since their device memory is beyond freeing. */
}
END_TEST

void add_full_device_tests(Suite *suite)
{
    add_tagged_test(suite, a_nearly_full_device, scenario_count(), "alone");
    add_tagged_test(suite, gesdd_on_a_full_device, 1, "alone");
    add_test(suite, the_workspace_grows_in_a_full_device, 1);
}

void add_failed_device_tests(Suite *suite)
{
    add_test(suite, a_sticky_error, 1);
}
