/* The whole contract of eigh, its powers and QR on calls drawn at random. The variables are those of
 * properties.c. */
#include "tests/harness/draws.h"
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/suites/suites.h"

#include <stdio.h>

/* Every matrix of a batch this long is measured. */
enum { MAX_BATCH = SCALED(128, 6) };

static shape draw_size(random_stream *random, factor_job which)
{
    shape size = draw_shape(random);
    if (!is_qr(which))
        size.m = size.n = smaller(size.m, size.n);
    /* Measuring a full Q, or a wide R alone, would take most of the time. */
    const int64_t most = SCALED(which == JOB_QR ? 6000 : 300, 36);
    return (shape){smaller(size.m, most), smaller(size.n, most)};
}

static const char *draw_method(random_stream *random, factor_job which, shape size)
{
    if (random_below(random, 3))
        return NULL;
    if (!is_qr(which))
        return "tridiagonal";
    return size.m >= size.n && random_below(random, 2) ? "cholesky" : "householder";
}

static factor_spec draw_spec(random_stream *random, factor_job which, shape size)
{
    factor_spec spec = {which, .method = draw_method(random, which, size)};
    spec.upper = random_below(random, 2);
    spec.on_host = random_below(random, 2) ? 0 : (unsigned)random_below(random, HOST_ALL + 1);
    spec.input = (arrangement)random_below(random, ARRANGEMENTS);
    spec.output = (arrangement)random_below(random, REVERSED);
    spec.without_info = random_below(random, 4) == 0;
    if (which >= JOB_SMALLEST && which <= JOB_LARGEST_VALUES)
        spec.count = 1 + random_below(random, size.n);
    spec.power.exponent = random_uniform(random);
    spec.power.relative_shift = random_below(random, 2) ? 0 : 0.51 + random_uniform(random) / 2;
    return spec;
}

static family draw_input(random_stream *random, factor_job which)
{
    if (which == JOB_POWER)
        return positive_families().members[random_below(random, positive_families().count)];
    return is_qr(which) ? draw_family(random) : draw_hermitian_family(random);
}

/* Returns the number of matrices. */
static int64_t verify_random_call(int64_t number)
{
    random_stream random = draws_for_call(number);
    const factor_job which = (factor_job)random_below(&random, FACTOR_JOBS);
    factor_route route = {.dtype = dtype_of((int)random_below(&random, DTYPES))};
    route.size = draw_size(&random, which);
    route.spec = draw_spec(&random, which, route.size);
    const int64_t batch =
        log_uniform(&random, larger(2, smaller(MAX_BATCH, 4000 / (route.size.m * route.size.n))));
    family kinds[MAX_BATCH];
    for (int b = 0; b < batch; b++)
        kinds[b] = draw_input(&random, which);
    problem p = route_problem_of(&route, batch, (family_list){kinds, (int)batch});
    factor_call c = factor_new(&p, route.spec);
    const factor_call unnamed = c;
    snprintf(c.label, sizeof c.label, "seed %lld, %.180s", (long long)number, unnamed.label);
    REQUIRE_OK(factor_plan(&c));
    factor_verify_outcome(&c, factor_execute(&c, NULL, 0));
    factor_free(&c);
    problem_free(&p);
    return batch;
}

START_TEST(random_factorisations)
{
    run_random_calls(verify_random_call, SCALED(2000, 50));
}
END_TEST

void add_factor_property_tests(Suite *suite)
{
    add_test(suite, random_factorisations, 1);
}
