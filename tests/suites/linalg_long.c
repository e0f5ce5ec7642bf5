/* The functions of linalg.h on long matrices on the host that do not fit on the card. */
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>
#include <time.h>

enum { LENGTH = SCALED(12003, 2003), WIDTH = SCALED(12, 6) };

static size_t limit_for(const problem *p)
{
    return matrix_bytes(&p->a) / (size_t)p->a.batch * 3 / 2;
}

static void solve_beyond_the_limit(const problem *p, linalg_spec spec, int device_count, const char *route)
{
    linalg_call c = linalg_new(p, spec);
    svd_plan *plan = NULL;
    limit_context(limit_for(p), device_count);
    REQUIRE_OK(linalg_plan(&c, &plan));
    EXPECT_TEXT(svd_plan_describe(plan), route);
    linalg_verify(&c, device_count > 1 ? linalg_execute(&c, plan, NULL, 0) : linalg_compute(&c));
    expect_peak_within(limit_for(p), c.label);
    EXPECT(context_counts().host_calls == 0, "%s: it counts as the host's", c.label);
    linalg_free(&c);
}

START_TEST(tall_fits_and_pca_go_in_blocks)
{
    problem p = problem_of(dtype_of(_i / 2), (shape){LENGTH, WIDTH}, gapped_families());
    solve_beyond_the_limit(&p,
                           (linalg_spec){_i % 2 ? PCA : LSTSQ, true, _i / 2 % 3 == 2,
                                         (arrangement)(_i / 2 % ARRANGEMENTS),
                                         .output = (arrangement)(_i % REVERSED)},
                           1 + _i / 4 % 2, "blocks of rows");
    problem_free(&p);
}
END_TEST

/* Blocks of the usual size, which overlap their copies. */
START_TEST(a_large_design_goes_in_blocks)
{
    problem p = problem_of(dtype_of(_i), (shape){400009, 80}, only(&gapped_families().members[_i / 2]));
    solve_beyond_the_limit(&p, (linalg_spec){_i % 2 ? PCA : LSTSQ, true, .input = (arrangement)(_i / 2)}, 1,
                           "blocks of rows");
    problem_free(&p);
}
END_TEST

START_TEST(the_rest_stream_their_svd)
{
    static const linalg_function functions[] = {LSTSQ, PCA, PINV, POLAR, FILTER};
    const linalg_function f = functions[_i % COUNT(functions)];
    const bool wide = f == LSTSQ || f == PCA || (f != POLAR && _i % 2);
    problem p =
        problem_of(dtype_of(_i), wide ? (shape){WIDTH, LENGTH} : (shape){LENGTH, WIDTH}, gapped_families());
    solve_beyond_the_limit(&p, (linalg_spec){f, true, .input = (arrangement)(_i % ARRANGEMENTS)}, 1,
                           "the host does the rest");
    problem_free(&p);
}
END_TEST

/* Only the scores need a second pass. */
START_TEST(a_tall_matrix_goes_up_once)
{
    problem p = problem_of(RESLA_F64, (shape){(int64_t)4 * LENGTH, WIDTH}, only(gapped_families().members));
    linalg_call c = linalg_new(&p, (linalg_spec){_i ? PCA : LSTSQ, true, .bare = _i < 2});
    const double once = (double)(matrix_bytes(&p.a) * (_i == 2 ? 2 : 1) + (_i ? 0 : matrix_bytes(&c.b.view)));
    limit_context(limit_for(&p), 1);
    linalg_verify(&c, linalg_compute(&c));
    const resla_counts counts = context_counts();
    EXPECT(counts.htod_bytes >= once && counts.htod_bytes < 1.05 * once &&
               (_i == 2 || counts.dtoh_bytes < 0.05 * once),
           "%s: %lld bytes up and %lld down", c.label, (long long)counts.htod_bytes,
           (long long)counts.dtoh_bytes);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* A NaN in the second matrix, values that overflow in the third, and a NaN in one column of the fourth's b.
 */
START_TEST(failures_stay_where_they_are)
{
    static const linalg_function functions[] = {LSTSQ, PCA, PINV};
    problem p = problem_new(dtype_of(_i), (shape){LENGTH, WIDTH}, 4, only(gapped_families().members));
    const resla_matrix spoilt = matrix_at(&p.a, 1), huge = matrix_at(&p.a, 2);
    matrix_set(&spoilt, LENGTH - 2, 1, NAN);
    for (int64_t i = 0; i < LENGTH; i++)
        matrix_set(&huge, i, 0, type_max(huge.dtype) / sqrt(LENGTH) * (i % 2 ? 1.1 : -1.1));
    linalg_call c = linalg_new(&p, (linalg_spec){functions[_i % COUNT(functions)], .on_host = true});
    const resla_matrix b = c.b.host ? matrix_at(&c.b.mirror, 3) : c.b.mirror,
                       x = matrix_at(&c.outputs[0].mirror, 3);
    if (b.data)
        matrix_set(&b, 7, 1, NAN);
    limit_context(limit_for(&p), 1);
    EXPECT_STATUS(c.label, linalg_compute(&c), RESLA_ERROR_NOT_FINITE);
    EXPECT_TEXT(resla_last_error(context), "matrix 1:");
    EXPECT(((svd_info *)c.info.host)[2].code == RESLA_ERROR_OVERFLOW, "%s: code %d", c.label,
           ((svd_info *)c.info.host)[2].code);
    for (int i = 0; i < MAX_OUTPUTS && c.outputs[i].host; i++) {
        const resla_matrix failed[] = {matrix_at(&c.outputs[i].mirror, 1),
                                       matrix_at(&c.outputs[i].mirror, 2)};
        EXPECT(matrix_is_all_nan(failed) && matrix_is_all_nan(failed + 1), "%s: output %d is not all NaN",
               c.label, i);
    }
    linalg_verify_matrix(&c, 0);
    for (int64_t j = 0; j < b.cols; j++)
        EXPECT(!isnan(creal(matrix_get(&x, 0, j))) == (j != 1), "%s: column %lld of x", c.label,
               (long long)j);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_refusal_names_the_least_that_will_do)
{
    problem p = problem_of(dtype_of(_i), _i < 2 ? (shape){300, WIDTH} : (shape){WIDTH, 1200},
                           only(gapped_families().members));
    linalg_call c = linalg_new(&p, (linalg_spec){_i % 2 ? PCA : LSTSQ, .on_host = true});
    limit_context(100, 1);
    EXPECT_STATUS(c.label, linalg_compute(&c), RESLA_ERROR_MEMORY);
    const size_t needed = bytes_needed();
    limit_context(needed - 1, 1);
    EXPECT_STATUS(c.label, linalg_compute(&c), RESLA_ERROR_MEMORY);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        EXPECT(operand_is_untouched(&c.outputs[i]), "%s: a refused call wrote output %d", c.label, i);
    limit_context(needed, 1);
    linalg_verify(&c, linalg_compute(&c));
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* Only planning, which must not try every division of every stack. */
START_TEST(a_huge_fit_is_refused_at_once)
{
    static float never_read;
    const resla_matrix a = resla_colmajor(&never_read, RESLA_F32, 10000000, 1000, 1),
                       b = resla_colmajor(&never_read, RESLA_F32, a.rows, 1, 1),
                       x = resla_colmajor(&never_read, RESLA_F32, a.cols, 1, 1);
    svd_plan *plan = NULL;
    limit_context(100 << 20, 1);
    const clock_t start = clock();
    EXPECT_STATUS("planning", svd_plan_create_lstsq(context, &plan, &a, &b, &x, NULL, NULL, NULL, NULL),
                  RESLA_ERROR_MEMORY);
    EXPECT(clock() - start < 3 * CLOCKS_PER_SEC && bytes_needed() < 1 << 30, "%s", resla_last_error(context));
}
END_TEST

void add_long_linalg_tests(Suite *suite)
{
    add_test(suite, tall_fits_and_pca_go_in_blocks, 2 * ARRANGEMENTS);
    add_tagged_test(suite, a_large_design_goes_in_blocks, SCALED(2, 0), "long");
    add_test(suite, the_rest_stream_their_svd, 10);
    add_test(suite, a_tall_matrix_goes_up_once, 3);
    add_test(suite, a_huge_fit_is_refused_at_once, 1);
    add_test(suite, failures_stay_where_they_are, 6);
    add_test(suite, a_refusal_names_the_least_that_will_do, 4);
}
