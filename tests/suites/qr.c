/* qr_compute's accuracy and jobs, by each method, on long, square and wide matrices. */
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/harness/structured.h"
#include "tests/suites/suites.h"

#include <math.h>

typedef struct qr_case {
    shape size;
    const char *method, *expected;
} qr_case;

static void solve_case(int i, const qr_case *chosen, family_list families, factor_job which)
{
    problem p = problem_of(dtype_of(i), chosen->size, affordable(families, chosen->size, i));
    factor_solve(&p, (factor_spec){which, chosen->method, .expected = chosen->expected});
    problem_free(&p);
}

static const qr_case planned[] = {
    {{1, 1}, .expected = "fused"},
    {{2, 2}, .expected = "fused"},
    {{3, 3}, .expected = "fused"},
    {{4, 4}, .expected = "fused"},
    {{7, 1}, .expected = "fused"},
    {{1, 6}, .expected = "fused"},
    {{9, 5}, .expected = "fused"},
    {{5, 11}, .expected = "fused"},
    {{17, 16}, .expected = "fused"},
    {{31, 31}, .expected = "fused"},
    {{32, 32}, .expected = "fused"},
    {.size = {33, 33}},
    {.size = {257, 7}},
    {.size = {19, 70}},
    {.size = {63, 64}},
    {.size = {65, 63}},
    {.size = {1021, 13}},
    {.size = {128, 128}},
    {{2503, 33}, .expected = "cholesky"},
    {.size = {23, 2503}},
    /* The host stops here. */
    {{1301, 131}, .expected = "cholesky"},
    {{301, 283}, .expected = "householder"},
    {{197, 411}, .expected = "householder"},
    {{701, 193}, .method = "householder"},
};

START_TEST(every_family)
{
    solve_case(_i, &planned[_i / DTYPES], qr_families(), JOB_QR);
}
END_TEST

/* Around one and two panels, and shapes that the planner would give to another method. */
static const qr_case named[] = {
    {{1, 1}, .method = "householder"},     {{1, 1}, .method = "cholesky"},
    {{3, 7}, .method = "householder"},     {{5, 5}, .method = "cholesky"},
    {{37, 6}, .method = "householder"},    {{37, 6}, .method = "cholesky"},
    {{33, 31}, .method = "householder"},   {{33, 32}, .method = "cholesky"},
    {{63, 63}, .method = "householder"},   {{64, 64}, .method = "householder"},
    {{65, 65}, .method = "householder"},   {{263, 65}, .method = "cholesky"},
    {{64, 131}, .method = "householder"},  {{150, 129}, .method = "householder"},
    {{2503, 17}, .method = "householder"},
};

START_TEST(every_family_by_name)
{
    solve_case(_i + 1, &named[_i / DTYPES], qr_families(), JOB_QR);
}
END_TEST

static const qr_case job_cases[] = {
    {{4, 3}, .expected = "fused"},
    {{SCALED(30, 14), SCALED(13, 5)}, .expected = "fused"},
    {{6, 19}, .expected = "fused"},
    {{SCALED(101, 40), SCALED(19, 7)}, .method = "cholesky"},
    {{SCALED(99, 29), SCALED(67, 9)}, .method = "householder"},
    {{SCALED(41, 9), SCALED(75, 21)}, .method = "householder"},
};

START_TEST(every_job)
{
    for (int turn = 0; turn < SCALED(QR_JOBS - 1, 1); turn++)
        solve_case(_i + DTYPES * turn, &job_cases[_i / DTYPES], qr_families(),
                   (factor_job)(JOB_QR_FULL + (_i + turn) % (QR_JOBS - 1)));
}
END_TEST

START_TEST(full_q_of_a_long_matrix)
{
    const qr_case chosen = {{1103, 150}, .expected = "cholesky"};
    problem p = problem_of(dtype_of(_i), chosen.size, only(_i % 3 ? &ones_family : &graded_family));
    factor_solve(&p, (factor_spec){JOB_QR_FULL, .expected = chosen.expected});
    problem_free(&p);
}
END_TEST

/* Multiplies column j by 2^(sign * e), where e goes from -72 to 72, or in double precision from -880 to 880.
 */
static void change_units(const resla_matrix *a, int sign)
{
    const int step = resla_real_dtype(a->dtype) == RESLA_F32 ? 18 : 220;
    for (int64_t j = 0; j < a->cols; j++) {
        const resla_matrix column = matrix_block(a, 0, j, a->rows, 1);
        matrix_assign(&column, &column, ldexp(1, sign * (int)(j * 5 % 9 - 4) * step));
    }
}

/* Each column is reproduced to its own length, so R in the first units must be right for A in them. */
START_TEST(columns_in_different_units)
{
    const qr_case *chosen = &job_cases[_i / DTYPES];
    const family kinds[] = {normal_family, graded_family, ones_family};
    const family_list families = affordable((family_list){kinds, COUNT(kinds)}, chosen->size, _i);
    problem plain = problem_of(dtype_of(_i), chosen->size, families),
            scaled = problem_of(dtype_of(_i), chosen->size, families);
    change_units(&scaled.a, 1);
    factor_call c = factor_new(&scaled, (factor_spec){JOB_QR, chosen->method, .expected = chosen->expected});
    REQUIRE_OK(factor_plan(&c));
    if (factor_finish(&c, factor_execute(&c, NULL, 0))) {
        change_units(&c.result.mirror, -1);
        c.problem = &plain;
        for (int64_t b = 0; b < plain.a.batch; b++)
            factor_verify_matrix(&c, b);
    }
    factor_free(&c);
    problem_free(&plain);
    problem_free(&scaled);
}
END_TEST

/* From about 16384 rows, plain sums of like terms cost Q its orthogonality. */
START_TEST(long_structured_matrices)
{
    const bool by_reflectors = _i >= DTYPES;
    const shape size = {20011, by_reflectors ? 9 : 12};
    problem p = problem_of(dtype_of(_i), size, structured_families());
    factor_solve(&p, (factor_spec){JOB_QR, by_reflectors ? "householder" : NULL, .expected = "cholesky"});
    problem_free(&p);
}
END_TEST

/* Many panels, each too tall for a block. Each case has two families. */
START_TEST(structured_in_panels)
{
    const shape sizes[] = {{1031, 1031}, {2503, 1027}};
    solve_case(_i, &(qr_case){sizes[_i % 4 == _i / 4], .method = "householder"}, structured_families(),
               JOB_QR);
}
END_TEST

/* They fill the card, so the planner picks other kernels than for a few matrices. */
static const shape batched_sizes[] = {{3, 3},   {2, 4},   {8, 7},     {16, 16},   {32, 32},
                                      {100, 9}, {64, 57}, {128, 128}, {1100, 20}, {140, 150}};

START_TEST(long_batches)
{
    const shape size = batched_sizes[_i / 2];
    problem p = problem_filling(dtype_of(_i + _i / DTYPES), size, mixed_families());
    factor_solve(&p, (factor_spec){_i % 4 == 3 ? JOB_R : JOB_QR, .expected = size.m <= 32 ? "fused" : NULL});
    problem_free(&p);
}
END_TEST

START_TEST(a_method_that_cannot_serve_is_refused)
{
    const qr_case cases[] = {{{5, 6}, .method = "cholesky"}, {{2000, 2000}, .method = "fused"}};
    factor_call c =
        factor_outline(RESLA_F32, cases[_i].size, 1, (factor_spec){JOB_QR, .method = cases[_i].method});
    EXPECT_STATUS(c.label, factor_plan(&c), RESLA_ERROR_UNSUPPORTED);
    EXPECT_TEXT(resla_last_error(context), cases[_i].method);
    factor_free(&c);
}
END_TEST

void add_qr_tests(Suite *suite)
{
    add_test(suite, every_family, DTYPES * SCALED(COUNT(planned) - (on_gpu() ? 0 : 4), 13));
    add_test(suite, every_job, DTYPES * COUNT(job_cases));
    add_test(suite, columns_in_different_units, DTYPES * COUNT(job_cases));
    add_test(suite, full_q_of_a_long_matrix, SCALED(on_gpu() ? DTYPES : 1, 0));
    add_test(suite, long_structured_matrices, SCALED(on_gpu() ? 2 * DTYPES : DTYPES, 0));
    add_test(suite, long_batches, SCALED(on_gpu() ? 2 * COUNT(batched_sizes) : 4, 4));
    if (on_gpu()) {
        add_test(suite, every_family_by_name, DTYPES * SCALED(COUNT(named), 8));
        add_test(suite, structured_in_panels, SCALED(8, 0));
        add_test(suite, a_method_that_cannot_serve_is_refused, 2);
    }
}
