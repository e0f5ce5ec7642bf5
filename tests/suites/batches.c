/* Batches long enough to fill a card, for which the planner picks other kernels than it does for a few
 * matrices. */
#include "tests/harness/launches.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>
#include <string.h>

static bool repeats(const operand *x, int64_t period)
{
    if (!x->host)
        return true;
    resla_matrix earlier = x->mirror, later = matrix_at(&x->mirror, period);
    earlier.batch = later.batch = x->mirror.batch - period;
    return same_bits(&earlier, &later);
}

/* Measures one matrix of each family. Its copies, among other neighbours, must have the same bits. */
static void solve_long_batch(resla_dtype dtype, shape size, family_list families, call_spec spec)
{
    problem p = problem_filling(dtype, size, families);
    if (size.m == size.n && size.n <= 4 && spec.job == JOB_THIN && p.a.batch >= 10000)
        expect_svd_launches(&p, spec, (launches){.on_hopper = "fused_per_thread_kernel[^;]*, false>"});
    call c = call_new(&p, spec);
    if (call_finish(&c, call_compute(&c))) {
        for (int b = 0; b < families.count; b++)
            verify_matrix(&c, b);
        EXPECT(repeats(&c.u, families.count) && repeats(&c.s, families.count) &&
                   repeats(&c.vh, families.count),
               "%s: equal matrices have different results", c.label);
    }
    call_free(&c);
    problem_free(&p);
}

static const shape hard_shapes[] = {{2, 2},   {3, 3},   {4, 4},   {3, 7},   {6, 5},   {8, 8},    {9, 9},
                                    {12, 11}, {16, 16}, {19, 20}, {24, 23}, {32, 32}, {41, 41},  {64, 64},
                                    {60, 3},  {2, 256}, {4, 27},  {129, 4}, {5, 500}, {300, 14}, {600, 31}};

START_TEST(hard_inputs)
{
    solve_long_batch(dtype_of(_i), hard_shapes[_i / DTYPES], hard_families(), (call_spec){0});
}
END_TEST

static const shape lapack_shapes[] = {{3, 4}, {7, 7}, {15, 14}, {30, 32}, {64, 60}, {300, 14}, {100, 110}};

START_TEST(lapack_types)
{
    solve_long_batch(dtype_of(_i), lapack_shapes[_i / DTYPES], lapack_families(), (call_spec){0});
}
END_TEST

static void fill_spoilt(blank to)
{
    matrix_fill(to.a, 1);
    matrix_set(to.a, to.a->rows - 1, 0, to.parameter);
}

/* They share warps and blocks with good matrices. The types take turns, to save time. */
START_TEST(neighbours_that_are_not_finite)
{
    const family kinds[] = {normal_family,
                            {"ones and an Inf", fill_spoilt, INFINITY},
                            graded_family,
                            ones_family,
                            {"ones and a NaN", fill_spoilt, NAN}};
    problem p = problem_filling(dtype_of(_i), hard_shapes[_i], (family_list){kinds, COUNT(kinds)});
    call c = call_new(&p, (call_spec){0});
    call_expect(&c, RESLA_ERROR_NOT_FINITE);
    for (int64_t b = 0; b < COUNT(kinds); b++)
        (kinds[b].fill == fill_spoilt ? verify_not_finite : verify_matrix)(&c, p.a.batch - COUNT(kinds) + b);
    for (int64_t b = 0; b < p.a.batch; b++)
        EXPECT(!call_info(&c, b)->code == (kinds[b % COUNT(kinds)].fill != fill_spoilt),
               "%s, matrix %lld: code %d", c.label, (long long)b, call_info(&c, b)->code);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* The types take turns, to save time. */
static const shape medium_shapes[] = {{90, 81}, {97, 97}, {128, 128}, {130, 137}, {260, 100}, {161, 161}};

START_TEST(hard_and_medium)
{
    solve_long_batch(dtype_of(_i), medium_shapes[_i], hard_families(), (call_spec){0});
    solve_long_batch(dtype_of(_i + 2), medium_shapes[_i], mixed_families(), (call_spec){0});
}
END_TEST

/* Enough matrices to rotate in registers, and few enough that each has several blocks. */
START_TEST(shared_among_blocks)
{
    problem p =
        problem_repeated(dtype_of(_i), (shape){190, 170}, mixed_families(), 40 / mixed_families().count);
    call c = call_new(&p, (call_spec){.method = "gram"});
    expect_svd_launches(&p, c.spec, (launches){.on_hopper = "tiled_policy[^;]* [2-9];"});
    if (call_finish(&c, call_compute(&c)))
        for (int b = 0; b < mixed_families().count; b++)
            verify_matrix(&c, p.a.batch - 1 - b);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(every_job)
{
    const shape sizes[] = {{4, 3}, {2, 4}, {19, 3}, {3, 21}, {21, 15}, {13, 18}};
    for (int i = 0; i < COUNT(sizes); i++)
        solve_long_batch(dtype_of(_i + i), sizes[i], mixed_families(),
                         (call_spec){.job = (job)_i,
                                     .input = (arrangement)((_i + i) % ARRANGEMENTS),
                                     .output = (arrangement)((_i + 2 * i) % REVERSED)});
}
END_TEST

static double mean_sweeps(resla_dtype dtype, int64_t n, const family *kind)
{
    problem p = problem_new(dtype, (shape){n, n}, 4, only(kind));
    call c = call_new(&p, (call_spec){.method = "fused"});
    double sum = 0;
    call_finish(&c, call_compute(&c));
    for (int64_t b = 0; b < p.a.batch; b++)
        sum += call_info(&c, b)->sweeps;
    call_free(&c);
    problem_free(&p);
    return sum / 4;
}

/* Unaided, it takes twice as many. */
START_TEST(graded_input_is_preconditioned)
{
    const double normal = mean_sweeps(dtype_of(_i), 32, &normal_family),
                 graded = mean_sweeps(dtype_of(_i), 32, &graded_family);
    EXPECT(normal > 0 && graded <= normal + 1, "%g sweeps on graded input, %g on normal", graded, normal);
}
END_TEST

static svd_plan *plan_for(resla_dtype dtype, shape size, int64_t batch, const char *method,
                          resla_status wanted)
{
    const int64_t k = smaller(size.m, size.n);
    const resla_matrix a = resla_colmajor(NULL, dtype, size.m, size.n, batch),
                       u = resla_colmajor(NULL, dtype, size.m, k, batch),
                       s = resla_colmajor(NULL, resla_real_dtype(dtype), k, 1, batch),
                       vh = resla_colmajor(NULL, dtype, k, size.n, batch);
    svd_options options = method_options(method);
    options.flags = SVD_CALLER_WORKSPACE;
    svd_plan *plan = NULL;
    EXPECT_STATUS("planning", svd_plan_create(context, &plan, &a, &u, &s, &vh, &options), wanted);
    return plan;
}

START_TEST(small_shapes_are_fused)
{
    for (int64_t m = 1; m <= 32; m++)
        for (int64_t n = 1; n <= 32; n++) {
            svd_plan *plan = plan_for(dtype_of(_i), (shape){m, n}, 1000, "auto", RESLA_OK);
            const char *method = svd_plan_method(plan);
            EXPECT((strcmp(method, "fused") == 0 || strcmp(method, "refined") == 0) &&
                       svd_plan_workspace_size(plan) == 0,
                   "%d x %d: %s", (int)m, (int)n, svd_plan_describe(plan));
            svd_plan_destroy(plan);
        }
    plan_for(dtype_of(_i), (shape){300, 300}, 10, "fused", RESLA_ERROR_UNSUPPORTED);
    EXPECT(strstr(resla_last_error(context), "options.method"), "the message is: %s",
           resla_last_error(context));
}
END_TEST

START_TEST(workspace_grows_no_faster_than_the_batch)
{
    const shape sizes[] = {{3, 3}, {1024, 32}, {100, 900}, {256, 256}, {512, 512}};
    for (int i = 0; i < COUNT(sizes); i++)
        for (int64_t batch = 1; batch <= 100000; batch *= 10) {
            const size_t few =
                svd_plan_workspace_size(plan_for(dtype_of(_i), sizes[i], batch, "auto", RESLA_OK));
            const size_t many =
                svd_plan_workspace_size(plan_for(dtype_of(_i), sizes[i], 10 * batch, "auto", RESLA_OK));
            EXPECT(many <= 10 * few && many <= (size_t)1 << 30,
                   "%d x %d: %zu bytes for %d matrices, %zu for ten times as many", (int)sizes[i].m,
                   (int)sizes[i].n, few, (int)batch, many);
        }
}
END_TEST

void add_batch_tests(Suite *suite)
{
    add_test(suite, hard_inputs, SCALED(DTYPES * COUNT(hard_shapes), 48));
    add_test(suite, lapack_types, SCALED(DTYPES * COUNT(lapack_shapes), 12));
    add_test(suite, neighbours_that_are_not_finite, COUNT(hard_shapes));
    add_test(suite, hard_and_medium, SCALED(COUNT(medium_shapes), 0));
    add_test(suite, shared_among_blocks, SCALED(DTYPES, 0));
    add_test(suite, every_job, JOBS);
    add_test(suite, graded_input_is_preconditioned, DTYPES);
    add_test(suite, small_shapes_are_fused, DTYPES);
    add_test(suite, workspace_grows_no_faster_than_the_batch, SCALED(DTYPES, 0));
}
