/* Every route through the solvers, in every type, on shapes small enough for compute-sanitizer. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

/* No size is a multiple of a tile. Odd strides and partial jobs ride along with the small shapes. */
static const struct {
    shape size;
    int64_t batch;
    call_spec spec;
} routes[] = {
    {{3, 2}, 301, {.job = JOB_FULL}},
    {{12, 10}, 140, {.job = JOB_VALUES}},
    {{13, 7}, 5, {.job = JOB_VALUES, .input = REVERSED}},
    {{7, 13}, 5, {.job = JOB_FULL, .input = ROW_MAJOR, .output = ROW_MAJOR}},
    {{21, 19}, 5, {.job = JOB_LEADING, .on_host = HOST_ALL, .output = PADDED_ROWS}},
    {{15, 9}, 5, {.job = JOB_FULL_U}},
    {{15, 9}, 5, {.job = JOB_THIN_VH}},
    {{1100, 5}, 3, {.job = JOB_THIN}},
    {{70, 35}, 3, {.job = JOB_FULL}},
};

START_TEST(small_routes)
{
    problem p =
        problem_new(dtype_of(_i), routes[_i / DTYPES].size, routes[_i / DTYPES].batch, mixed_families());
    call_spec spec = routes[_i / DTYPES].spec;
    for (int i = 0; i < method_count(); i++) {
        spec.method = method_name(i);
        solve_and_verify(&p, spec);
    }
    problem_free(&p);
}
END_TEST

/* Only these reach the repeated polish and the ends of the exponent range. */
START_TEST(hard_routes)
{
    problem p = problem_of(dtype_of(_i), (shape){23, 10}, hard_families());
    solve_and_verify(&p, (call_spec){.method = method_name(0)});
    problem_free(&p);
}
END_TEST

/* Few columns that are not zero select the wider kernels without paying for their sweeps. */
START_TEST(wide_kernels)
{
    const int64_t k = 1 + (64 << _i / DTYPES);
    const family sparse = {"few columns", fill_columns, 19.5 / (double)k};
    problem p = problem_of(dtype_of(_i), (shape){k + 2, k}, only(k == 65 ? &graded_family : &sparse));
    solve_and_verify(&p, (call_spec){.method = method_name(0)});
    problem_free(&p);
}
END_TEST

/* Only a batch that fills the card gets the large patches of registers. */
static const struct {
    shape size;
    int64_t batch;
} long_batches[] = {{{2, 2}, 500},   {{4, 4}, 500},    {{4, 7}, 20000},  {{6, 5}, 20000},
                    {{8, 7}, 20000}, {{12, 11}, 3000}, {{19, 20}, 1500}, {{16, 15}, 3000},
                    {{32, 31}, 700}, {{700, 3}, 10},   {{110, 41}, 140}};

START_TEST(long_routes)
{
    const family_list kinds = mixed_families();
    const int64_t rounds = on_gpu() ? long_batches[_i / DTYPES].batch / kinds.count : 1;
    problem p = problem_repeated(dtype_of(_i), long_batches[_i / DTYPES].size, kinds, rounds);
    solve_and_verify(&p, (call_spec){0});
    problem_free(&p);
}
END_TEST

/* Columns too long for a thin spread, in more bands than one block holds. */
START_TEST(banded_route)
{
    const family sparse = {"few columns", fill_columns, 0.08};
    problem p = problem_of(dtype_of(_i), (shape){521, 515}, only(&sparse));
    solve_and_verify(&p, (call_spec){.job = JOB_VALUES});
    problem_free(&p);
}
END_TEST

START_TEST(failed_matrices)
{
    problem p = problem_new(dtype_of(_i), (shape){12, 5}, 2, only(&normal_family));
    matrix_set(&p.a, 3, 2, NAN);
    for (int i = 0; i < method_count(); i++) {
        call c = call_new(&p, (call_spec){.method = method_name(i), .job = JOB_FULL, .on_host = HOST_INFO});
        EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_NOT_FINITE);
        call_fetch(&c);
        verify_not_finite(&c, 0);
        verify_matrix(&c, 1);
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

void add_kernel_tests(Suite *suite)
{
    add_test(suite, small_routes, DTYPES * COUNT(routes));
    add_test(suite, hard_routes, DTYPES);
    add_test(suite, wide_kernels, 3 * DTYPES + 1);
    add_test(suite, long_routes, DTYPES * COUNT(long_batches));
    add_test(suite, banded_route, DTYPES);
    add_test(suite, failed_matrices, DTYPES);
}
