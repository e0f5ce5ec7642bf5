/* The error bounds, over families of input and on both sides of every size at which a solver changes. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>

static const shape lapack_shapes[] = {{1, 1},   {2, 2},   {3, 3},   {5, 1},   {1, 6},    {4, 3},   {7, 12},
                                      {16, 16}, {32, 32}, {40, 33}, {20, 70}, {300, 24}, {66, 65}, {100, 90}};

START_TEST(lapack_types)
{
    solve_families(dtype_of(_i), lapack_shapes[_i / DTYPES], lapack_families());
}
END_TEST

static const shape hard_shapes[] = {{2, 2},   {3, 3},   {9, 4},    {16, 16},
                                    {31, 32}, {64, 64}, {20, 300}, {200, 70}};

START_TEST(hard_batches)
{
    solve_families(dtype_of(_i), hard_shapes[_i / DTYPES], hard_families());
}
END_TEST

/* A matrix on its own is spread over many blocks, which one in a batch is not. */
START_TEST(hard_and_tall)
{
    solve_families(dtype_of(_i), (shape){2500, 24}, only(&hard_families().members[_i / DTYPES]));
}
END_TEST

/* Three tiles across. The types take turns, to save time. */
START_TEST(hard_and_broad)
{
    solve_families(dtype_of(_i), (shape){330, 130}, only(&hard_families().members[_i]));
}
END_TEST

static const shape boundaries[] = {{256, 32},  {257, 32},  {32, 256}, {32, 257}, {256, 33},
                                   {33, 33},   {127, 63},  {128, 64}, {65, 129}, {191, 127},
                                   {128, 128}, {129, 129}, {1025, 17}};

START_TEST(size_boundaries)
{
    const family kinds[] = {normal_family, graded_family};
    solve_families(dtype_of(_i), boundaries[_i / DTYPES], (family_list){kinds, COUNT(kinds)});
}
END_TEST

static const struct {
    resla_dtype dtype;
    shape size;
    const family *kind;
} broad_cases[] = {
    {RESLA_F32, {256, 256}, &normal_family}, {RESLA_C128, {300, 256}, &graded_family},
    {RESLA_F64, {257, 600}, &graded_family}, {RESLA_C64, {400, 257}, &normal_family},
    {RESLA_F32, {600, 513}, &graded_family}, {RESLA_F32, {2000, 232}, &ramp_family},
};

START_TEST(broad_boundaries)
{
    solve_families(broad_cases[_i].dtype, broad_cases[_i].size, only(broad_cases[_i].kind));
}
END_TEST

START_TEST(every_small_size)
{
    for (int64_t k = 1; k <= 33; k += SCALED(1, 8))
        solve_families(dtype_of(_i), (shape){k + k % 2 * k / 2, k + k % 3}, mixed_families());
}
END_TEST

/* Long enough for a plain running sum of equal terms to lose several digits. */
START_TEST(long_constant_columns)
{
    const family kinds[] = {tenths_family, ones_family};
    solve_families(dtype_of(_i), _i < DTYPES ? (shape){100000, 2} : (shape){1, 100003}, only(&kinds[0]));
    solve_families(dtype_of(_i), _i < DTYPES ? (shape){30000, 5} : (shape){3, 30000},
                   only(&kinds[_i / DTYPES]));
}
END_TEST

/* Two rows with this condition number, over a floor whose squares are each lost in a running sum of theirs.
 */
static void fill_spikes_over_floor(blank to)
{
    const double c = to.parameter, spike = sqrt(1.001 / (1 + 1 / (c * c))),
                 low = sqrt(0.24 * type_eps(to.a->dtype));
    for (int64_t i = 0; i < to.a->rows; i++)
        for (int64_t j = 0; j < 2; j++)
            matrix_set(to.a, i, j, i == 0 ? spike : (j ? -1 : 1) * (i == 1 ? spike / c : low * (1 + I)));
    for (int64_t j = 2; j < to.a->cols; j++)
        matrix_set(to.a, j, j, spike);
}

/* The condition numbers lie just under those at which the Gram method takes a further step. */
START_TEST(spikes_over_a_floor)
{
    const family kinds[] = {{"spikes, 1.98", fill_spikes_over_floor, 1.98},
                            {"spikes, 3.9", fill_spikes_over_floor, 3.9}};
    const int64_t cols[] = {2, 20, 70};
    problem p =
        problem_of(dtype_of(_i), (shape){8192, cols[_i / DTYPES]}, (family_list){kinds, COUNT(kinds)});
    solve_and_verify(&p, (call_spec){0});
    problem_free(&p);
}
END_TEST

/* More matrices than a card has multiprocessors, and then more than a grid's second dimension holds. */
START_TEST(long_batches)
{
    problem p = _i < DTYPES ? problem_new(dtype_of(_i), (shape){70, 9}, 1201, mixed_families())
                            : problem_new(RESLA_F32, (shape){3, 2}, 66000, only(&normal_family));
    solve_with_every_method(&p, (call_spec){0});
    problem_free(&p);
}
END_TEST

void add_accuracy_tests(Suite *suite)
{
    add_test(suite, lapack_types, SCALED(DTYPES * COUNT(lapack_shapes), 28));
    add_test(suite, hard_batches, SCALED(DTYPES * COUNT(hard_shapes), 12));
    add_test(suite, hard_and_tall, SCALED(DTYPES * HARD_FAMILIES, 4));
    add_test(suite, hard_and_broad, SCALED(HARD_FAMILIES, 0));
    add_test(suite, size_boundaries, SCALED(DTYPES * COUNT(boundaries), 4));
    add_test(suite, broad_boundaries, SCALED(COUNT(broad_cases), 0));
    add_test(suite, every_small_size, SCALED(DTYPES, 2));
    add_test(suite, long_constant_columns, SCALED(2 * DTYPES, 0));
    add_test(suite, spikes_over_a_floor, SCALED(3 * DTYPES, 4));
    add_test(suite, long_batches, SCALED(DTYPES + 1, 0));
}
