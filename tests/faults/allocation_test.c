/* Every allocation fails in turn: alone, and then with all that follow it. */
#include "api/stand_in/pool.h"
#include "tests/faults/fault_tests.h"
#include "tests/lapack/trial.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns whether the request of that number was made. */
static bool fail_scenario(scenario *s, int64_t number, bool lasting)
{
    const resla_options options = scenario_options(s);
    drop_context();
    const resources before = supply_resources();
    forget_messages();
    supply_cut(number, lasting);
    resla_status status = resla_create(&context, &options);
    if (status == RESLA_OK)
        status = scenario_run(s);
    const char *refused = supply_restore();
    char label[384];
    snprintf(label, sizeof label, "%s, refusing request %lld%s (%s)", s->label, (long long)number,
             lasting ? " and on" : "", refused ? refused : "none");
    /* The library can do without some things, such as another thread. */
    if (status != RESLA_OK)
        EXPECT_STATUS(label, status, refused ? RESLA_ERROR_MEMORY : RESLA_OK);
    expect_recovery(s, status, label);
    drop_context();
    supply_expect_resources(before, label);
    renew_context(&options);
    return refused;
}

START_TEST(every_allocation_of_the_library)
{
    scenario *s = scenario_new(_i / 2);
    int64_t requests = 0;
    while (fail_scenario(s, requests, _i % 2))
        requests++;
    /* A context, a workspace and, but for linalg.h, a plan. */
    EXPECT(requests >= (s->linalg.problem ? 2 : 3), "%s: only %lld requests were seen", s->label,
           (long long)requests);
    scenario_free(s);
}
END_TEST

/* Job O needs room of its own, and must leave A for the system's LAPACK until it has a result. */
START_TEST(every_allocation_of_gesdd)
{
    trial t = trial_new(RESLA_C64, (shape){70, SCALED(50, 5)}, (request){GESDD, 'O', 'O'}, &graded_family);
    const bool is_auto = _i / 2;
    const char *backend = on_gpu() ? "cuda" : "host";
    setenv("RESLA_BACKEND", is_auto ? "auto" : backend, 1);
    int64_t requests = 0;
    for (const char *refused = ""; refused; requests++) {
        pool_empty();
        const resources before = supply_resources();
        supply_cut(requests, _i % 2);
        const int32_t info = run_linked(&t.call);
        refused = supply_restore();
        trial_verify(&t, info);
        trial_reset(&t);
        if (on_gpu()) { /* a passing failure must not turn the GPU off */
            trial_verify(&t, run_linked(&t.call));
            trial_reset(&t);
            EXPECT(supply_resources().bytes[DEVICE_MEMORY] > before.bytes[DEVICE_MEMORY],
                   "%s stayed on the host", t.label);
        }
        pool_empty();
        supply_expect_resources(before, t.label);
    }
    EXPECT(requests > (is_auto ? 1 : 3), "%s: only %lld requests were seen", t.label, (long long)requests);
    setenv("RESLA_BACKEND", backend, 1);
    trial_free(&t);
}
END_TEST

/* The program has no way to free it. */
START_TEST(gesdd_keeps_no_large_workspace)
{
    trial t = trial_new(RESLA_F64, (shape){1100000, 4}, (request){GESDD, 'S', 'S'}, &normal_family);
    pool_empty();
    const resources before = supply_resources();
    trial_verify(&t, run_linked(&t.call));
    supply_expect_resources(before, t.label);
    trial_free(&t);
}
END_TEST

void add_allocation_tests(Suite *suite)
{
    add_test(suite, every_allocation_of_the_library, 2 * scenario_count());
    add_test(suite, every_allocation_of_gesdd, SCALED(4, 2));
    add_test(suite, gesdd_keeps_no_large_workspace, SCALED(1, 0));
}
