/* With a GPU present: which back end gets a call, and that device data stays where it is unless allowed. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <string.h>

/* The host is reached either by naming its method, or through a context of its own. */
START_TEST(downloads_need_permission)
{
    const bool allowed = _i % 2, named = _i / 2;
    resla_options options = tested_options();
    options.backend = named ? RESLA_BACKEND_CUDA : RESLA_BACKEND_HOST;
    options.flags = allowed ? RESLA_ALLOW_DOWNLOAD : 0;
    resla_context *other = NULL;
    REQUIRE_OK(resla_create(&other, &options));
    problem p = problem_of(dtype_of(_i), (shape){9, 6}, mixed_families());
    const call_spec specs[] = {{.input = COLUMN_MAJOR},
                               {.input = REVERSED, .output = PADDED_ROWS},
                               {.on_host = HOST_ALL - HOST_A},
                               {.on_host = HOST_ALL - HOST_INFO}};
    for (int i = 0; i < COUNT(specs); i++) {
        call c = call_new(&p, specs[i]);
        c.options.method = named ? "lapack" : NULL;
        const resla_status status = call_compute_on(other, &c);
        if (allowed) {
            verify_outcome(&c, status);
        } else {
            call_fetch(&c);
            EXPECT(status == RESLA_ERROR_UNSUPPORTED &&
                       strstr(resla_last_error(other), "RESLA_ALLOW_DOWNLOAD") &&
                       call_outputs_are_untouched(&c),
                   "%s: %s: %s", c.label, resla_status_string(status), resla_last_error(other));
        }
        call_free(&c);
    }
    problem_free(&p);
    resla_destroy(other);
}
END_TEST

static const struct {
    shape size;
    unsigned on_host;
    resla_backend wanted;
} choices[] = {{{4, 4}, HOST_ALL, RESLA_BACKEND_HOST},
               {{4, 4}, 0, RESLA_BACKEND_CUDA},
               {{4, 4}, HOST_ALL - HOST_U, RESLA_BACKEND_CUDA},
               {{3000, 64}, HOST_ALL, RESLA_BACKEND_CUDA}};

START_TEST(auto_keeps_only_small_host_data_on_the_host)
{
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_AUTO;
    renew_context(&options);
    problem p = problem_of(RESLA_F32, choices[_i].size, only(&normal_family));
    call c = call_new(&p, (call_spec){.on_host = choices[_i].on_host});
    const svd_plan *plan = call_plan(&c);
    EXPECT(svd_plan_backend(plan) == choices[_i].wanted, "%s: %s", c.label, svd_plan_describe(plan));
    verify_outcome(&c, call_compute(&c));
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* Starting allocates the status words. After the table's calls comes a question. */
START_TEST(the_gpu_starts_when_it_is_needed)
{
    const int row = _i % COUNT(choices);
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_AUTO;
    options.flags = RESLA_START_WHEN_NEEDED;
    resla_context *late = NULL;
    resla_counts counts;
    REQUIRE_OK(resla_create(&late, &options));
    problem p = problem_of(RESLA_F32, choices[row].size, only(&normal_family));
    call c = call_new(&p, (call_spec){.on_host = choices[row].on_host});
    REQUIRE_OK(call_compute_on(late, &c));
    verify_outcome(&c, resla_synchronize(late));
    if (_i == COUNT(choices))
        EXPECT(resla_get_backend(late) == RESLA_BACKEND_CUDA && !strstr(resla_describe(late), "host"), "%s",
               resla_describe(late));
    REQUIRE_OK(resla_get_counts(late, &counts, sizeof counts));
    EXPECT(counts.gpu_calls == (choices[row].wanted == RESLA_BACKEND_CUDA) &&
               (counts.allocations > 0) == (_i > 0),
           "%s: %d calls on the GPU, and %d allocations", c.label, (int)counts.gpu_calls,
           (int)counts.allocations);
    resla_destroy(late);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(running_out_of_memory_is_survived)
{
    void *memory = NULL;
    EXPECT_STATUS("allocating a petabyte", resla_alloc(context, &memory, (size_t)1 << 50),
                  RESLA_ERROR_MEMORY);
    solve_families(RESLA_F32, (shape){8, 8}, only(&normal_family));
}
END_TEST

void add_backend_tests(Suite *suite)
{
    add_test(suite, downloads_need_permission, 4);
    add_test(suite, auto_keeps_only_small_host_data_on_the_host, COUNT(choices));
    add_test(suite, the_gpu_starts_when_it_is_needed, COUNT(choices) + 1);
    add_test(suite, running_out_of_memory_is_survived, 1);
}
