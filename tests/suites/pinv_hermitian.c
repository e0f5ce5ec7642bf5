/* svd_pinv_hermitian, against LAPACK and against svd_pinv. */
#include "tests/harness/factor_families.h"
#include "tests/harness/linalg_call.h"
#include "tests/suites/suites.h"
#include "tests/support/measure.h"

#include <complex.h>
#include <math.h>

/* The eigensolver's two methods on the GPU, and the SVD. */
static const int64_t sides[] = {16, 5, 70, 1, 33};

static problem new_problem(int i, family_list families)
{
    const int64_t n = sides[i / DTYPES];
    return as_hermitian(problem_of(dtype_of(i), (shape){n, n}, families));
}

static svd_info info_of(const linalg_call *c, int64_t b)
{
    return ((const svd_info *)c->info.host)[b];
}

START_TEST(values_of_either_sign)
{
    problem p = new_problem(_i, signed_families());
    linalg_call c = linalg_new(&p, (linalg_spec){PINV, .on_host = _i % 3 == 1, .bare = _i % 5 == 2,
                                                 .input = (arrangement)(_i % ARRANGEMENTS),
                                                 .output = (arrangement)(_i % REVERSED), .hermitian = true});
    if (p.a.rows < 16)
        c.options.relative_cutoff = 0.01;
    linalg_verify(&c, linalg_compute(&c));
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* The variances are 1e6 and 1, or 1e4 and 1e-8. */
static double unit_of(int64_t b, int64_t j)
{
    return (const double[][2]){{1e3, 1}, {1e2, 1e-4}}[b % 2][j % 2];
}

/* Variables of unlike units are uncorrelated. From the third matrix on, the last variable repeats the last
 * but two. */
static problem covariances(resla_dtype dtype, int64_t n)
{
    const problem p = as_hermitian(problem_new(dtype, (shape){n, n}, 4, only(&normal_family)));
    for (int64_t b = 0; b < p.a.batch; b++) {
        const resla_matrix a = matrix_at(&p.a, b);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++) {
                const double complex correlation = i == j        ? 1
                                                   : (i + j) % 2 ? 0
                                                                 : matrix_get(&a, i, j) / (double)(4 * n);
                matrix_set(&a, i, j, correlation * (unit_of(b, i) * unit_of(b, j)));
            }
        for (int64_t i = 0; b >= 2 && i < n; i++) {
            const double complex repeated = matrix_get(&a, i < n - 1 ? i : n - 3, n - 3);
            matrix_set(&a, i, n - 1, repeated);
            matrix_set(&a, n - 1, i, conj(repeated));
        }
    }
    return p;
}

/* With the units taken out, the entries of each inverse are at most about 1. */
static void expect_same_inverse(const linalg_call *c, const linalg_call *plain, int64_t b)
{
    const resla_matrix x = matrix_at(&c->outputs[0].mirror, b), y = matrix_at(&plain->outputs[0].mirror, b);
    EXPECT(info_of(c, b).rank == x.rows - (b >= 2), "%s, matrix %lld: rank %lld", c->label, (long long)b,
           (long long)info_of(c, b).rank);
    int wrong = 0;
    for (int64_t j = 0; j < x.cols; j++)
        for (int64_t i = 0; i < x.rows; i++)
            wrong += !(cabs(matrix_get(&x, i, j) - matrix_get(&y, i, j)) * unit_of(b, i) * unit_of(b, j) <=
                       contract_bound(x.rows) * type_eps(x.dtype));
    EXPECT(wrong == 0, "%s, matrix %lld: %d entries are not svd_pinv's", c->label, (long long)b, wrong);
}

START_TEST(small_variances_are_kept)
{
    problem p = covariances(dtype_of(_i), sides[_i / DTYPES]);
    linalg_call calls[2];
    for (int i = 0; i < COUNT(calls); i++) {
        calls[i] = linalg_new(&p, (linalg_spec){PINV, .hermitian = i});
        finish_work(calls[i].label, linalg_compute(&calls[i]));
        linalg_fetch(&calls[i]);
    }
    for (int64_t b = 0; b < p.a.batch; b++)
        expect_same_inverse(&calls[1], &calls[0], b);
    for (int i = 0; i < COUNT(calls); i++)
        linalg_free(&calls[i]);
    problem_free(&p);
}
END_TEST

START_TEST(a_nan_fails_one_inverse)
{
    problem p = new_problem(_i, signed_families());
    const resla_matrix spoilt = matrix_at(&p.a, 1);
    matrix_set(&spoilt, spoilt.rows - 1, 0, NAN);
    linalg_call c = linalg_new(&p, (linalg_spec){PINV, .hermitian = true});
    expect_reported_once(c.label, linalg_compute(&c), RESLA_ERROR_NOT_FINITE, on_gpu());
    linalg_fetch(&c);
    const resla_matrix x = matrix_at(&c.outputs[0].mirror, 1);
    EXPECT_STATUS(c.label, info_of(&c, 1).code, RESLA_ERROR_NOT_FINITE);
    EXPECT(isnan(creal(matrix_get(&x, 0, 1))), "%s: x is not NaN", c.label);
    linalg_verify_matrix(&c, 0);
    linalg_verify_matrix(&c, 2);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* The second names a method, which is then the SVD's. */
START_TEST(a_plan_keeps_to_its_workspace)
{
    problem p = new_problem(_i, signed_families());
    linalg_call c = linalg_new(&p, (linalg_spec){PINV, .hermitian = true}), spoilt;
    svd_plan *plan = NULL;
    c.options.flags = SVD_CALLER_WORKSPACE;
    c.options.method = !_i ? NULL : on_gpu() ? "gram" : "lapack";
    REQUIRE_OK(linalg_plan(&c, &plan));
    EXPECT_TEXT(svd_plan_describe(plan), on_gpu() ? (_i ? "gram" : "fused") : _i ? "gesvd" : "sbev");
    spoilt = c, spoilt.a.view.cols--;
    expect_refused(linalg_compute(&spoilt), "a.cols");
    spoilt = c, spoilt.spec.hermitian = false;
    expect_refused(linalg_execute(&spoilt, plan, NULL, 0), "svd_plan_execute_pinv_hermitian");
    guarded_workspace room = guarded_new(svd_plan_workspace_size(plan));
    linalg_verify(&c, linalg_execute(&c, plan, room.data, room.size));
    guarded_free(&room, c.label);
    svd_plan_destroy(plan);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

void add_pinv_hermitian_tests(Suite *suite)
{
    add_test(suite, values_of_either_sign, SCALED(COUNT(sides), 3) * DTYPES);
    add_test(suite, small_variances_are_kept, SCALED(3, 1) * DTYPES);
    add_test(suite, a_nan_fails_one_inverse, SCALED(DTYPES, 1));
    add_test(suite, a_plan_keeps_to_its_workspace, 2);
}
