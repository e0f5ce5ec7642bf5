/* The whole contract on calls drawn at random: shape, batch, type, method, job, layout, place, rank and
 * scale.
 *
 *     RESLA_TEST_MATRICES   at least this many; default 3000
 *     RESLA_TEST_SEED       the first call's number, and each later call's is one more; default 1
 *
 * A failure names its call, which that seed and one matrix repeat. */
#include "tests/harness/draws.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <stdio.h>

/* Every matrix of a batch this long is measured. */
enum { MAX_BATCH = 128 };

static call_spec draw_spec(random_stream *random, shape size)
{
    call_spec spec = {0};
    spec.method = random_below(random, 3) ? NULL : method_name((int)random_below(random, method_count()));
    spec.job = (job)random_below(random, JOBS);
    spec.on_host = random_below(random, 2) ? 0 : (unsigned)random_below(random, HOST_ALL + 1);
    spec.input = (arrangement)random_below(random, ARRANGEMENTS);
    spec.output = (arrangement)random_below(random, REVERSED);
    spec.without_info = random_below(random, 4) == 0;
    if (spec.job >= JOB_LEADING)
        spec.triplets = 1 + random_below(random, smaller(size.m, size.n));
    else if (larger(size.m, size.n) > 400) /* measuring a full factor would take most of the time */
        spec.job = spec.job == JOB_VALUES ? JOB_VALUES : JOB_THIN;
    return spec;
}

/* Returns the number of matrices. */
static int64_t verify_random_call(int64_t number)
{
    random_stream random = draws_for_call(number);
    const resla_dtype dtype = dtype_of((int)random_below(&random, DTYPES));
    const shape size = draw_shape(&random);
    const int64_t most = larger(2, smaller(MAX_BATCH, 4000 / (size.m * size.n))),
                  batch = random_below(&random, 2) ? 1 : log_uniform(&random, most);
    family kinds[MAX_BATCH];
    for (int b = 0; b < batch; b++)
        kinds[b] = draw_family(&random);
    problem p = problem_of(dtype, size, (family_list){kinds, (int)batch});
    call c = call_new(&p, draw_spec(&random, size));
    const call unnamed = c;
    snprintf(c.label, sizeof c.label, "seed %lld, %.120s", (long long)number, unnamed.label);
    verify_outcome(&c, call_compute(&c));
    call_free(&c);
    problem_free(&p);
    return batch;
}

static void print_worst(const worst_errors *worst)
{
    printf("Worst errors in eps, with gesdd's on the same matrices in brackets\n");
    for (int type = 0; type < DTYPES; type++) {
        printf("%-5s", type_name(dtype_of(type)));
        for (int i = 0; i < MEASURES; i++)
            printf("  %s %.3g (%.3g)", measure_names[i], worst->ours[type][i], worst->lapack[type][i]);
        printf("\n");
    }
}

START_TEST(random_calls)
{
    worst_errors worst = {0};
    verify_keep_worst(&worst);
    run_random_calls(verify_random_call, SCALED(3000, 150));
    verify_keep_worst(NULL);
    print_worst(&worst);
}
END_TEST

void add_property_tests(Suite *suite)
{
    add_test(suite, random_calls, 1);
}
