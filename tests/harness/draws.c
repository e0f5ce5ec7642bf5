#include "tests/harness/draws.h"

#include "tests/harness/factor_families.h"
#include "tests/harness/harness.h"
#include "tests/harness/program.h"
#include "tests/support/factors.h"
#include "tests/support/generate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

random_stream draws_for_call(int64_t number)
{
    random_stream random = {.state = (uint64_t)number};
    random.state = random_bits(&random); /* neighbouring seeds must not share a sequence */
    return random;
}

int64_t log_uniform(random_stream *random, int64_t most)
{
    return smaller(most, (int64_t)pow((double)most + 1, (random_uniform(random) + 1) / 2));
}

/* The parameter is a seed for all that is drawn here. The largest value and most entries stay normal numbers.
 */
static void fill_drawn(blank to, bool hermitian)
{
    random_stream random = {.state = (uint64_t)to.parameter};
    const int64_t k = to.a->cols, rank = random_below(&random, 2) ? k : random_below(&random, k + 1);
    const spacing how = (spacing)random_below(&random, SPACING_ONE_LARGE + 1);
    const double last = pow(type_eps(to.a->dtype), 0.75 * (random_uniform(&random) + 1));
    double *values = must_alloc(k, sizeof *values);
    for (int64_t i = 0; i < rank; i++)
        values[i] = spaced_value(how, last, i, rank) * (hermitian && random_below(&random, 2) ? -1 : 1);
    (hermitian ? generate_hermitian_spectrum : generate_spectrum)(to.a, values, random_bits(&random));
    free(values);
    const double highest = type_max(to.a->dtype) / 2, lowest = type_min(to.a->dtype) / type_eps(to.a->dtype),
                 share = random_uniform(&random);
    if (random_below(&random, 2))
        matrix_assign(to.a, to.a, share > 0 ? pow(highest, share) : pow(lowest, -share));
}

static void fill_at_random(blank to)
{
    fill_drawn(to, false);
}

static void fill_hermitian_at_random(blank to)
{
    fill_drawn(to, true);
}

family draw_family(random_stream *random)
{
    const int64_t kind = random_below(random, 4);
    if (kind >= 2)
        return (family){"random rank and scale", fill_at_random, (double)(random_bits(random) >> 11)};
    const family_list list = kind ? hard_families() : lapack_families();
    return list.members[random_below(random, list.count)];
}

family draw_hermitian_family(random_stream *random)
{
    if (random_below(random, 2))
        return (family){"random rank, signs and scale", fill_hermitian_at_random,
                        (double)(random_bits(random) >> 11)};
    const family_list list = eigh_families();
    return list.members[random_below(random, list.count)];
}

shape draw_shape(random_stream *random)
{
    const bool large = random_below(random, 40) == 0;
    const int64_t k = large ? 80 + random_below(random, 200) : log_uniform(random, 100);
    const int64_t most_added = random_below(random, 8) ? 2 * k + 4 : 40000 / k,
                  length = k + (random_below(random, 4) ? log_uniform(random, smaller(most_added, 5000)) : 0);
    return random_below(random, 2) ? (shape){length, k} : (shape){k, length};
}

void run_random_calls(int64_t (*verify_call)(int64_t number), int64_t usual)
{
    const int64_t first = variable_or("RESLA_TEST_SEED", 1),
                  wanted = variable_or("RESLA_TEST_MATRICES", usual);
    int64_t calls = 0, matrices = 0;
    for (; matrices < wanted; calls++)
        matrices += verify_call(first + calls);
    printf("%lld matrices in %lld calls from seed %lld\n", (long long)matrices, (long long)calls,
           (long long)first);
    EXPECT(matrices > 0 && (!on_gpu() || context_counts().gpu_calls == calls) &&
               context_counts().fallbacks == 0,
           "%lld calls were on the GPU, with %lld fallbacks", (long long)context_counts().gpu_calls,
           (long long)context_counts().fallbacks);
}
