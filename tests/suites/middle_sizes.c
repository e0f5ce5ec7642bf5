/* The SVD's routes between the smallest matrices and the largest: the refined method, and the gram method's
 * eigensolver. */
#include "tests/harness/launches.h"
#include "tests/harness/structured.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

static resla_dtype double_type(int i)
{
    return i % 2 ? RESLA_C128 : RESLA_F64;
}

static resla_dtype single_type(int i)
{
    return i % 2 ? RESLA_C64 : RESLA_F32;
}

enum { LISTS = 3 };

static family_list list_of(int i)
{
    const family_list all = i == 0 ? hard_families() : i == 1 ? lapack_families() : structured_families();
    return SCALED(all, ((family_list){all.members + i, 4}));
}

START_TEST(refined_squares)
{
    const int64_t n = (const int64_t[]){12, 21, 28}[_i / 2 % 3];
    problem p = problem_of(double_type(_i), (shape){n, n}, list_of(_i / 6));
    solve_by(&p,
             (call_spec){.method = "refined",
                         .input = _i % 3 ? COLUMN_MAJOR : ROW_MAJOR,
                         .output = _i % 4 ? COLUMN_MAJOR : SCATTERED},
             (launches){.always = "fused_tiled_kernel.*warm_start_kernel.*fused_tiled_kernel"});
    problem_free(&p);
}
END_TEST

/* The sweeps in double precision, for the first of two matrices. */
static int sweeps_of(const problem *p, const char *method)
{
    call c = call_new(p, (call_spec){.method = method});
    verify_outcome(&c, call_compute(&c));
    const int sweeps = call_info(&c, 0)->sweeps;
    call_free(&c);
    return sweeps;
}

START_TEST(a_solve_in_single_precision_saves_sweeps)
{
    problem p = problem_new(double_type(_i), (shape){24, 24}, 2, only(&normal_family));
    const int refined = sweeps_of(&p, "refined"), fused = sweeps_of(&p, "fused");
    EXPECT(refined <= 3 && fused >= 6, "%d sweeps against %d", refined, fused);
    problem_free(&p);
}
END_TEST

START_TEST(refined_fails_one_matrix_alone)
{
    problem p = problem_new(double_type(_i), (shape){13, 13}, 2, only(&normal_family));
    matrix_set(&p.a, 3, 2, _i ? INFINITY : NAN);
    call c = call_new(&p, (call_spec){.method = "refined"});
    verify_failed_neighbour(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(refined_refuses_other_jobs)
{
    const shape sizes[] = {{20, 20}, {21, 20}, {20, 20}, {5, 5}, {100, 100}};
    problem p = problem_of(_i ? RESLA_F64 : RESLA_F32, sizes[_i], only(&zero_family));
    call c = call_new(&p, (call_spec){.method = "refined", .job = _i == 2 ? JOB_THIN_U : JOB_THIN});
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_UNSUPPORTED);
    EXPECT_TEXT(resla_last_error(context), "refined");
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(the_planner_refines_a_long_batch)
{
    const int64_t rounds = 8 * (int64_t)tested_card().multiprocessors / mixed_families().count + 1;
    problem p = problem_repeated(double_type(_i), (shape){20, 20}, mixed_families(), rounds);
    const launches wanted = {.always = "warm_start_kernel"};
    SCALED(solve_by, expect_svd_launches)(&p, (call_spec){0}, wanted);
    problem_free(&p);
}
END_TEST

static const launches by_eigensolver = {.on_hopper = "pstf2_kernel.*sytrd_kernel.*orm2r_kernel",
                                        .under_small = "sytrd_kernel"};

START_TEST(gram_matrices_of_any_rank)
{
    const shape size =
        (const shape[]){{SCALED(700, 90), 49}, {SCALED(133, 50), SCALED(1500, 70)}}[_i / 2 % 2];
    problem p = problem_of(single_type(_i), size, list_of(_i / 4));
    solve_by(&p, (call_spec){.method = "gram"},
             _i % 2 ? by_eigensolver : (launches){.on_hopper = "sytrd_kernel"});
    problem_free(&p);
}
END_TEST

/* On both sides of where U needs orthogonalising, where a first-order correction serves for that, and where
 * the values are noise. A low rank stays with Jacobi. */
START_TEST(gram_matrices_of_any_condition)
{
    const family kinds[] = {
        {"a tenth of the columns", fill_columns, 0.1}, {"condition 500", fill_condition, 500},
        {"condition 5e3", fill_condition, 5e3},        {"condition 1e5", fill_condition, 1e5},
        {"condition 1e7", fill_condition, 1e7},        {"condition 1e10", fill_condition, 1e10}};
    const job jobs[] = {JOB_THIN, JOB_FULL, JOB_VALUES, JOB_LEADING, JOB_THIN_U};
    problem p = problem_of(single_type(_i), (shape){SCALED(600, 80), SCALED(70, 48)},
                           (family_list){kinds, COUNT(kinds)});
    call c = call_new(&p, (call_spec){.method = "gram", .job = jobs[_i % COUNT(jobs)]});
    verify_outcome(&c, call_compute(&c));
    if (tested_card().tensor_fp64 && tested_card().multiprocessors > p.a.batch)
        EXPECT(call_info(&c, 0)->sweeps > 0 && call_info(&c, 1)->sweeps == 0, "%s: %d and %d sweeps", c.label,
               call_info(&c, 0)->sweeps, call_info(&c, 1)->sweeps);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_middle_size_tests(Suite *suite)
{
    add_test(suite, refined_squares, 6 * LISTS);
    add_test(suite, a_solve_in_single_precision_saves_sweeps, 2);
    add_test(suite, refined_fails_one_matrix_alone, 2);
    add_test(suite, refined_refuses_other_jobs, 5);
    add_test(suite, the_planner_refines_a_long_batch, 2);
    add_test(suite, gram_matrices_of_any_rank, SCALED(4 * LISTS, 4));
    add_test(suite, gram_matrices_of_any_condition, SCALED(10, 5));
}
