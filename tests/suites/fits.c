/* Fits to columns in different units, and the outputs of a matrix that fails. */
#include "tests/harness/launches.h"
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/suites/suites.h"
#include "tests/support/measure.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* The matrices of a batch take these in turn. In a collinear one the last column is twice the first. */
enum { ALIKE, GRADED, COLLINEAR, KINDS };

/* Of each matrix with its columns alike. */
enum { CONDITION = 4 };

static double unit_of(int64_t b, int64_t j, int64_t n)
{
    if (b % KINDS == COLLINEAR && j == n - 1)
        return 2e4;
    return b % KINDS == ALIKE ? 1 : pow(1e4, (double)(1 - j % 3));
}

/* It is orthogonal to the null vector. */
static double solution(int64_t b, int64_t j, int64_t n)
{
    return (b % KINDS == COLLINEAR && j == n - 1 ? 4 : (double)(1 + j % 2)) / unit_of(b, j, n);
}

static double complex right_side(const resla_matrix *batch, int64_t b, int64_t i)
{
    const resla_matrix a = matrix_at(batch, b);
    double complex sum = 0;
    for (int64_t j = 0; j < a.cols; j++)
        sum += matrix_get(&a, i, j) * solution(b, j, a.cols);
    return sum;
}

static problem problem_in_units(resla_dtype dtype, shape size, int64_t batch)
{
    static const family kind = {"well conditioned", fill_condition, CONDITION};
    const problem p = problem_new(dtype, size, batch, only(&kind));
    for (int64_t b = 0; b < batch; b++) {
        const resla_matrix a = matrix_at(&p.a, b);
        for (int64_t j = size.n - 1; j >= 0; j--) {
            const bool repeats = b % KINDS == COLLINEAR && j == size.n - 1;
            const resla_matrix to = matrix_block(&a, 0, j, size.m, 1),
                               from = matrix_block(&a, 0, repeats ? 0 : j, size.m, 1);
            matrix_assign(&to, &from, unit_of(b, j, size.n));
        }
    }
    return p;
}

static void expect_solution(const linalg_call *c, int64_t b)
{
    const resla_matrix *a = &c->problem->a, x = matrix_at(&c->outputs[0].mirror, b);
    const bool is_inverse = c->spec.function == PINV;
    double complex *found = must_alloc(a->cols, sizeof *found);
    for (int64_t i = 0; i < (is_inverse ? a->rows : 1); i++) {
        const double complex weight = is_inverse ? right_side(a, b, i) : 1;
        for (int64_t j = 0; j < a->cols; j++)
            found[j] += matrix_get(&x, j, i) * weight;
    }
    const svd_info info = ((const svd_info *)c->info.host)[b];
    EXPECT(info.code == 0 && info.rank == a->cols - (b % KINDS == COLLINEAR), "%s, matrix %lld: rank %lld",
           c->label, (long long)b, (long long)info.rank);
    for (int64_t j = 0; j < a->cols; j++) {
        const double error = cabs(found[j] / solution(b, j, a->cols) - 1) / type_eps(a->dtype);
        EXPECT(error <= CONDITION * contract_bound(a->cols), "%s, matrix %lld: x[%lld] is off by %.3g eps",
               c->label, (long long)b, (long long)j, error);
    }
    free(found);
}

/* A thread, a block and several blocks for a matrix, each method of the SVD, and both ways to the shortest x.
 */
static const struct {
    shape size;
    int64_t batch;
    const char *owner;
} cases[] = {{{4, 4}, 600, "fit_per_thread_kernel"},
             {{13, 5}, 2400, "fit_per_thread_kernel"},
             {{20, 20}, 30, "fit_shared_kernel plain 30;"},
             {{5000, 7}, 3, "fit_shared_kernel plain [0-9][0-9]+;"},
             {{SCALED(150, 45), SCALED(130, 32)}, 3, SCALED("gebrd_kernel", "fused_tiled_kernel")}};

static resla_status compute(const void *fit)
{
    return linalg_compute(fit);
}

static void set_right_sides(const linalg_call *c)
{
    const resla_matrix *a = &c->problem->a;
    for (int64_t b = 0; c->b.host && b < a->batch; b++) {
        const resla_matrix sides = matrix_at(&c->b.mirror, b);
        for (int64_t i = 0; i < a->rows; i++)
            matrix_set(&sides, i, 0, right_side(a, b, i));
    }
    operand_upload(&c->b);
}

START_TEST(units_cost_no_digits)
{
    problem p = problem_in_units(dtype_of(_i), cases[_i / DTYPES].size, cases[_i / DTYPES].batch);
    for (int turn = 0; turn < 4; turn++) {
        const bool streamed = turn >= 2 && p.a.batch > 100;
        linalg_call c = linalg_new(&p, (linalg_spec){turn % 2 ? LSTSQ : PINV, .on_host = turn >= 2,
                                                     .input = (arrangement)((_i + turn) % ARRANGEMENTS),
                                                     .output = (arrangement)((_i + turn) % REVERSED)});
        set_right_sides(&c);
        if (streamed)
            limit_context(4 * matrix_bytes(&p.a), 2);
        REQUIRE_OK(linalg_compute(&c));
        REQUIRE_OK(resla_synchronize(context));
        linalg_fetch(&c);
        for (int64_t b = 0; b < p.a.batch; b++)
            expect_solution(&c, b);
        if (turn == 0)
            expect_launches(compute, &c, c.label, (launches){.on_hopper = cases[_i / DTYPES].owner});
        linalg_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* Nor does it cost the rank, that the matrix does not fit on the card. */
START_TEST(units_cost_a_streamed_fit_no_digits)
{
    problem p = problem_in_units(dtype_of(_i), (shape){SCALED(50001, 3001), 7}, KINDS);
    linalg_call c = linalg_new(&p, (linalg_spec){_i < DTYPES ? LSTSQ : PINV, .on_host = true});
    set_right_sides(&c);
    limit_context(matrix_bytes(&p.a) / KINDS, 1);
    REQUIRE_OK(linalg_compute(&c));
    for (int64_t b = 0; b < KINDS; b++)
        expect_solution(&c, b);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* x is linear in b, and a power of two changes no digit of it. */
START_TEST(a_streamed_fit_takes_the_largest_b)
{
    problem p = problem_in_units(dtype_of(_i), (shape){3001, 4}, 1);
    matrix_assign(&p.a, &p.a, 1 << 20);
    linalg_call c = linalg_new(&p, (linalg_spec){LSTSQ, .on_host = true});
    const double factor = exp2(ilogb(type_max(p.a.dtype)) - 3);
    limit_context(matrix_bytes(&p.a), 1);
    REQUIRE_OK(linalg_compute(&c));
    const double complex plain = matrix_get(&c.outputs[0].mirror, 2, 1);
    matrix_assign(&c.b.mirror, &c.b.mirror, factor);
    REQUIRE_OK(linalg_compute(&c));
    const double complex scaled = matrix_get(&c.outputs[0].mirror, 2, 1) / factor;
    EXPECT(cabs(scaled / plain - 1) <= type_eps(p.a.dtype), "%s: %g for %g", c.label, cabs(scaled),
           cabs(plain));
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* Polar factors and rotations scale their input, and do not overflow. */
START_TEST(an_overflow_shows_in_every_output)
{
    static const linalg_function functions[] = {PINV, LSTSQ, FILTER, PCA};
    static const shape sizes[] = {{4, 3}, {9, 20}, {130, 100}};
    problem p = problem_new(dtype_of(_i), sizes[_i / DTYPES], 3, only(gapped_families().members));
    const resla_matrix huge = matrix_at(&p.a, 1);
    for (int64_t i = 0; i < huge.rows; i++)
        for (int64_t j = 0; j < huge.cols; j++)
            matrix_set(&huge, i, j, type_max(huge.dtype) / (i % 2 ? 2 : -2));
    for (int f = 0; f < COUNT(functions); f++) {
        linalg_call c = linalg_new(&p, (linalg_spec){functions[f], .bare = f % 2 != _i % 2});
        const resla_status status = linalg_compute(&c);
        EXPECT_STATUS(c.label, status == RESLA_OK ? resla_synchronize(context) : status,
                      RESLA_ERROR_OVERFLOW);
        linalg_fetch(&c);
        for (int i = 0; i < MAX_OUTPUTS; i++) {
            const resla_matrix x = c.outputs[i].host ? matrix_at(&c.outputs[i].mirror, 1) : (resla_matrix){0};
            EXPECT(!x.data || matrix_is_all_nan(&x), "%s: output %d is not all NaN", c.label, i);
        }
        linalg_verify_matrix(&c, 0);
        linalg_verify_matrix(&c, 2);
        linalg_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* LAPACK has no sweeps. */
START_TEST(a_lowered_limit_on_sweeps_keeps_the_numbers)
{
    problem p = problem_of(RESLA_F32, (shape){_i % 2 ? 3 : 12, _i % 2 ? 3 : 12}, only(&normal_family));
    linalg_call c = linalg_new(&p, (linalg_spec){.function = (linalg_function)(_i / 2), .on_host = true});
    c.options.max_sweeps = 1;
    EXPECT_STATUS(c.label, linalg_compute(&c), on_gpu() ? RESLA_ERROR_NO_CONVERGENCE : RESLA_OK);
    linalg_fetch(&c);
    EXPECT(isfinite(measure_norm(&c.outputs[0].mirror)), "%s: the first output is not finite", c.label);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

void add_fit_tests(Suite *suite)
{
    add_test(suite, units_cost_no_digits, DTYPES * COUNT(cases));
    add_test(suite, units_cost_a_streamed_fit_no_digits, on_gpu() ? 2 * DTYPES : 0);
    add_test(suite, a_streamed_fit_takes_the_largest_b, on_gpu() ? DTYPES : 0);
    add_test(suite, an_overflow_shows_in_every_output, SCALED(3 * DTYPES, 8));
    add_test(suite, a_lowered_limit_on_sweeps_keeps_the_numbers, 2 * LINALG_FUNCTIONS);
}
