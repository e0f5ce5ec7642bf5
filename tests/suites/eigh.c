/* eigh_compute's accuracy and jobs, on both sides of each size at which a kernel changes. */
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/harness/structured.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"
#include "tests/support/factors.h"

#include <complex.h>
#include <stdlib.h>

/* The planner's choice, where every card makes the same. */
static const char *planners_method(int64_t n)
{
    if (n <= 32)
        return "fused";
    return n > 96 ? "tridiagonal" : NULL;
}

static problem new_problem(int i, int64_t n, family_list families)
{
    return as_hermitian(problem_of(dtype_of(i), (shape){n, n}, affordable(families, (shape){n, n}, i)));
}

/* A thread for each matrix, then 4 to 32 lanes, one block, and a cluster. The host stops before the last two.
 */
static const int64_t sides[] = {1,  2,  3,  4,  5,  8,  9,  16,  17,  31, 32,
                                33, 47, 63, 64, 65, 83, 97, 131, 203, 389};

START_TEST(every_family)
{
    const int64_t n = sides[_i / DTYPES];
    problem p = new_problem(_i, n, eigh_families());
    factor_solve(&p, (factor_spec){.expected = planners_method(n), .upper = (_i + _i / DTYPES) % 2});
    problem_free(&p);
}
END_TEST

/* Around one, two and three leaves of divide and conquer. */
static const int64_t reduced_sides[] = {1, 2, 3, 6, 31, 32, 33, 63, 64, 65, 95};

START_TEST(every_family_by_reduction)
{
    problem p = new_problem(_i + 1, reduced_sides[_i / DTYPES], eigh_families());
    factor_solve(&p, (factor_spec){.method = "tridiagonal", .upper = (_i + _i / DTYPES) % 2});
    problem_free(&p);
}
END_TEST

static const struct {
    int64_t n;
    const char *method;
} job_cases[] = {{3, "fused"}, {SCALED(27, 11), "fused"}, {SCALED(70, 35), "tridiagonal"}};

/* Values alone may take another algorithm. */
START_TEST(every_family_without_vectors)
{
    problem p = new_problem(_i + 2, job_cases[_i / DTYPES].n, eigh_families());
    const factor_spec spec = {.method = job_cases[_i / DTYPES].method, .upper = _i % 2};
    factor_call whole = factor_new(&p, spec),
                alone = factor_new(&p, (factor_spec){JOB_EIGH_VALUES, spec.method, .upper = !spec.upper});
    factor_verify_outcome(&alone, factor_compute(&alone));
    const int64_t n = p.a.rows, solved = factor_finish(&whole, factor_compute(&whole)) ? p.a.batch : 0;
    double *values = must_alloc(n, sizeof *values);
    for (int64_t b = 0; b < solved; b++) {
        const resla_matrix with = matrix_at(&whole.result.mirror, b),
                           without = matrix_at(&alone.result.mirror, b);
        for (int64_t i = 0; i < n; i++)
            values[i] = creal(matrix_get(&with, i, 0));
        const double error = measure_eigenvalues(&without, values, n, 0).eps;
        EXPECT(error <= contract_bound(n), "%s, matrix %lld (%s): %.4g eps from the values with vectors",
               alone.label, (long long)b, problem_family(&p, b), error);
    }
    free(values);
    factor_free(&whole);
    factor_free(&alone);
    problem_free(&p);
}
END_TEST

START_TEST(smallest_and_largest)
{
    const int64_t n = job_cases[_i / DTYPES].n, counts[] = {0, 1, n - 1, n};
    problem p = new_problem(_i, n, mixed_hermitian_families());
    for (int turn = 0; turn < SCALED(3, 1); turn++)
        factor_solve(&p, (factor_spec){(factor_job)(JOB_SMALLEST + (_i + turn) % 3),
                                       job_cases[_i / DTYPES].method,
                                       .count = counts[(_i + turn) % COUNT(counts)], .upper = turn % 2});
    problem_free(&p);
}
END_TEST

/* It is held to all that svd_compute is. */
START_TEST(the_svd_from_eigenvalues)
{
    const job jobs[] = {JOB_THIN, JOB_VALUES, JOB_THIN, JOB_THIN_U, JOB_THIN_VH};
    problem p = new_problem(_i + 3, job_cases[_i / DTYPES].n, eigh_families());
    p.is_hermitian = false; /* its references are singular values */
    call c =
        call_new(&p, (call_spec){"eigh_svd", jobs[_i % COUNT(jobs)], .output = (arrangement)(_i % REVERSED)});
    eigh_options options;
    eigh_options_init(&options);
    options.method = on_gpu() ? job_cases[_i / DTYPES].method : NULL;
    options.flags = _i % 2 ? EIGH_UPPER : 0;
    verify_outcome(&c, eigh_svd(context, &c.a.view, view_or_null(&c.u), &c.s.view, view_or_null(&c.vh),
                                c.info.view.data, &options));
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* They fill the card, so the planner picks other kernels than for a few matrices. */
static const int64_t batched_sides[] = {2, 3, 4, 7, 13, 30, 57, 90, 128, 150};

START_TEST(long_batches)
{
    const int64_t n = batched_sides[_i / 2];
    problem p =
        as_hermitian(problem_filling(dtype_of(_i + _i / DTYPES), (shape){n, n}, mixed_hermitian_families()));
    factor_solve(&p,
                 (factor_spec){n > 60 && _i % 2 ? JOB_LARGEST : JOB_EIGH, .expected = planners_method(n)});
    problem_free(&p);
}
END_TEST

/* Beyond a cluster, and beyond the fused back-transformation. Each case has two families. */
START_TEST(structured_on_a_grid)
{
    const int64_t n = _i % 4 == 3 ? 531 : 1031;
    problem p = as_hermitian(problem_of(dtype_of(_i + _i / DTYPES), (shape){n, n},
                                        affordable(structured_families(), (shape){n, n}, _i)));
    factor_solve(&p, (factor_spec){.expected = "tridiagonal", .upper = _i % 2});
    problem_free(&p);
}
END_TEST

/* From 33 to 128 it depends on the type and the card whether a matrix fits. */
START_TEST(fused_is_right_or_refused)
{
    const int64_t n = (const int64_t[]){129, 33, 64, 65, 96}[_i / DTYPES];
    problem p = new_problem(_i, n, mixed_hermitian_families());
    factor_call c = factor_new(&p, (factor_spec){.method = "fused"});
    const resla_status status = factor_plan(&c);
    if (n > 128 || status != RESLA_OK) {
        EXPECT_STATUS(c.label, status, RESLA_ERROR_UNSUPPORTED);
        EXPECT_TEXT(resla_last_error(context), "fused");
    } else {
        factor_verify_outcome(&c, factor_execute(&c, NULL, 0));
    }
    factor_free(&c);
    problem_free(&p);
}
END_TEST

void add_eigh_tests(Suite *suite)
{
    add_test(suite, every_family, DTYPES * SCALED(COUNT(sides) - (on_gpu() ? 0 : 2), 12));
    add_test(suite, every_family_without_vectors, DTYPES * COUNT(job_cases));
    add_test(suite, smallest_and_largest, DTYPES * COUNT(job_cases));
    add_test(suite, the_svd_from_eigenvalues, SCALED(DTYPES * COUNT(job_cases), 6));
    add_test(suite, long_batches, SCALED(on_gpu() ? 2 * COUNT(batched_sides) : 4, 4));
    if (on_gpu()) {
        add_test(suite, every_family_by_reduction, DTYPES * SCALED(COUNT(reduced_sides), 7));
        add_test(suite, structured_on_a_grid, SCALED(8, 0));
        add_test(suite, fused_is_right_or_refused, DTYPES * SCALED(5, 1));
    }
}
