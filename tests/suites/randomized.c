/* The randomized method. Where its sketch holds the whole range, it is held to the usual bounds. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"
#include "tests/support/generate.h"
#include "tests/support/measure.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { RANK = 6 };

static call randomized_call(const problem *p, call_spec spec)
{
    spec.method = "randomized";
    return call_new(p, spec);
}

/* Values 1, 1/2, 1/3 and so on up to the rank, times the parameter. */
static void fill_low_rank(blank to)
{
    double *values = must_alloc(to.a->cols, sizeof *values);
    for (int64_t i = 0; i < smaller(RANK, to.a->cols); i++)
        values[i] = 1 / (double)(i + 1);
    generate_spectrum(to.a, values, to.seed);
    matrix_assign(to.a, to.a, to.parameter);
    free(values);
}

static const family low_rank = {"low rank", fill_low_rank, 1};

/* The bound on every error, as a plain number. */
static double tolerance(const call *c)
{
    return contract_bound(smaller(c->a.view.rows, c->a.view.cols)) * type_eps(c->a.view.dtype);
}

/* The discarded weight is a difference from one, so it has the bound itself, where other methods' roots do.
 */
static void verify_as_exact(const call *c)
{
    const int64_t k = smaller(c->a.view.rows, c->a.view.cols);
    for (int64_t b = 0; b < c->a.view.batch && c->info.host; b++) {
        const svd_info *info = call_info(c, b);
        const double wanted = problem_share_beyond(c->problem, b, c->s.view.rows);
        EXPECT(info->code == 0 && info->rank == c->s.view.rows && info->discarded >= 0 &&
                   fabs(info->discarded - wanted) <= (k ? tolerance(c) : 0),
               "%s, matrix %lld: code %d, rank %lld, discarded %g and not %g", c->label, (long long)b,
               info->code, (long long)info->rank, info->discarded, wanted);
    }
    call without_info = *c;
    without_info.info = (operand){0};
    verify(&without_info);
}

static void solve_as_exact(const problem *p, call_spec spec, int iterations)
{
    call c = randomized_call(p, spec);
    c.options.power_iterations = iterations;
    if (call_finish(&c, call_compute(&c)))
        verify_as_exact(&c);
    call_free(&c);
}

static const struct {
    shape size;
    call_spec spec;
} cases[] = {{{90, 40}, {.triplets = RANK}},
             {{37, 101}, {.triplets = 3, .input = ROW_MAJOR, .output = ROW_MAJOR}},
             {{50, 50}, {.triplets = 20, .input = REVERSED, .output = SCATTERED, .without_info = true}},
             {{60, 33}, {.triplets = 4, .job = JOB_THIN_U, .on_host = HOST_ALL}},
             {{33, 60}, {.triplets = 4, .job = JOB_THIN_U}},
             {{60, 33}, {.triplets = 8, .job = JOB_THIN_VH, .input = PADDED_ROWS}},
             {{33, 60}, {.triplets = 8, .job = JOB_THIN_VH, .output = INTERLEAVED}},
             {{1100, 70}, {.triplets = 1, .job = JOB_VALUES}},
             {{9, 7}, {.job = JOB_THIN}},
             {{1, 5}, {.job = JOB_THIN}},
             {{30, 20}, {.triplets = NO_TRIPLETS}},
             {{0, 4}, {.job = JOB_THIN}},
             {{4, 0}, {.job = JOB_THIN}}};

/* In most cases the rank is below the sketch's width, and in some below the number of triplets. */
START_TEST(low_rank_is_recovered)
{
    const family kinds[] = {low_rank, zero_family, ones_family, {"product", fill_product, 0}};
    problem p = problem_of(dtype_of(_i), cases[_i / DTYPES].size, (family_list){kinds, COUNT(kinds)});
    solve_as_exact(&p, cases[_i / DTYPES].spec, (_i + _i / DTYPES) % 3);
    problem_free(&p);
}
END_TEST

START_TEST(extreme_scales)
{
    const resla_dtype dtype = dtype_of(_i);
    const double far = type_is_single(dtype) ? 1e25 : 1e200;
    const family kinds[] = {{"huge", fill_low_rank, far},
                            {"tiny", fill_low_rank, 1 / far},
                            {"near overflow", fill_low_rank, type_max(dtype) / 2},
                            {"near underflow", fill_low_rank, type_min(dtype) / type_eps(dtype)}};
    problem p = problem_of(dtype, _i < DTYPES ? (shape){70, 30} : (shape){30, 70},
                           (family_list){kinds, COUNT(kinds)});
    solve_as_exact(&p, (call_spec){.triplets = RANK}, 2);
    problem_free(&p);
}
END_TEST

/* However poor the approximation, the factors are orthonormal and no value is too large. */
START_TEST(hard_inputs_give_orthonormal_factors)
{
    problem p = problem_of(dtype_of(_i), _i < DTYPES ? (shape){60, 36} : (shape){36, 60}, hard_families());
    call c = randomized_call(&p, (call_spec){.triplets = 9});
    call_expect(&c, RESLA_OK);
    for (int64_t b = 0; b < p.a.batch; b++) {
        const resla_matrix u = matrix_at(&c.u.mirror, b), s = matrix_at(&c.s.mirror, b),
                           vh = matrix_at(&c.vh.mirror, b), v = matrix_transposed(&vh);
        const double error = worse(measure_orthogonality(&u).eps, measure_orthogonality(&v).eps);
        EXPECT(error <= contract_bound(36) && first_wrong_sign(&vh) < 0,
               "%s, %s: %g eps from orthonormal, or a wrong sign", c.label, problem_family(&p, b), error);
        const double *exact = problem_reference(&p, b);
        for (int64_t i = 0; i < s.rows; i++) {
            const double value = creal(matrix_get(&s, i, 0));
            EXPECT(value >= 0 && value <= exact[i] + tolerance(&c) * exact[0] &&
                       (i == 0 || value <= creal(matrix_get(&s, i - 1, 0))),
                   "%s, %s: value %lld is %g, for %g", c.label, problem_family(&p, b), (long long)i, value,
                   exact[i]);
        }
    }
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* |A - U S Vh|_F^2 / |A|_F^2 for the first matrix. */
static double missed_share(const call *c)
{
    const resla_matrix *a = &c->problem->a, *u = &c->u.mirror, *vh = &c->vh.mirror;
    double missed = 0, all = 0;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            double complex rest = matrix_get(a, i, j);
            all += pow(cabs(rest), 2);
            for (int64_t t = 0; t < u->cols; t++)
                rest -= matrix_get(u, i, t) * matrix_get(&c->s.mirror, t, 0) * matrix_get(vh, t, j);
            missed += pow(cabs(rest), 2);
        }
    return missed / all;
}

/* With no iterations, the mean missed share is at most 1 + p / (oversampling - 1) times the least possible:
 * theorem 10.5 of Halko, Martinsson and Tropp. Each iteration then shrinks the excess by about the fourth
 * power of the ratio of value l + 1 to value p, which is 0.6 or less here. */
START_TEST(iterations_approach_the_best_approximation)
{
    enum { TRIPLETS = 10 };
    const family decaying = {"decaying", fill_condition, 50};
    problem p = problem_of(dtype_of(_i), _i < DTYPES ? (shape){150, 80} : (shape){80, 150}, only(&decaying));
    call c = randomized_call(&p, (call_spec){.triplets = TRIPLETS});
    const double least = problem_share_beyond(&p, 0, TRIPLETS);
    double limit = TRIPLETS / (c.options.oversampling - 1.0);
    for (c.options.power_iterations = 0; c.options.power_iterations <= 2; c.options.power_iterations++) {
        call_expect(&c, RESLA_OK);
        const double missed = missed_share(&c), excess = missed / least - 1;
        EXPECT(excess > -tolerance(&c) && excess <= limit &&
                   fabs(call_info(&c, 0)->discarded - missed) <= tolerance(&c),
               "%s, %d iterations: an excess of %g, with a limit of %g; discarded %g for %g", c.label,
               c.options.power_iterations, excess, limit, call_info(&c, 0)->discarded, missed);
        limit = excess / 4;
    }
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* Through one cache, which must tell the options apart. */
START_TEST(the_options_fix_the_bits)
{
    problem p = problem_new(dtype_of(_i), (shape){50, 40}, 2, only(&normal_family));
    call first = randomized_call(&p, (call_spec){.triplets = 5}), next = randomized_call(&p, first.spec);
    call_expect(&first, RESLA_OK);
    for (int changed = 0; changed <= 4; changed++) {
        next.options = first.options;
        next.options.seed += (changed == 0) + ((uint64_t)(changed == 1) << 40);
        next.options.oversampling += changed == 2;
        next.options.power_iterations += changed == 3;
        call_expect(&next, RESLA_OK);
        EXPECT(call_same_bits(&first, &next) == (changed == 4), "%s: change %d", next.label, changed);
    }
    call_free(&first);
    call_free(&next);
    problem_free(&p);
}
END_TEST

START_TEST(no_oversampling)
{
    problem p = problem_of(dtype_of(_i), (shape){40, 30}, only(&low_rank));
    call c = randomized_call(&p, (call_spec){.triplets = _i % 2 ? RANK : NO_TRIPLETS});
    c.options.oversampling = 0;
    call_expect(&c, RESLA_OK);
    verify_as_exact(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

static double largest_difference(const resla_matrix *x, const resla_matrix *y)
{
    double largest = 0;
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++)
            largest = worse(largest, cabs(matrix_get(x, i, j) - matrix_get(y, i, j)));
    return largest;
}

/* So slow a decay leaves errors near 1% that depend on the seed. A vector moves by the rounding over the gap
 * between values, which is above 1 / 50. */
START_TEST(the_gpu_agrees_with_the_host)
{
    static const shape sizes[] = {{90, 40}, {40, 90}, {40, 40}};
    const family decaying = {"decaying", fill_condition, 30};
    problem p = problem_of(dtype_of(_i), sizes[_i / DTYPES], only(&decaying));
    call gpu = randomized_call(&p, (call_spec){.triplets = 4}),
         host = randomized_call(&p, (call_spec){.triplets = 4, .on_host = HOST_ALL});
    gpu.options.seed = 1234567890123;
    gpu.options.oversampling = 3;
    gpu.options.power_iterations = _i % 3;
    host.options = gpu.options;
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_HOST;
    resla_context *other = NULL;
    REQUIRE_OK(resla_create(&other, &options));
    EXPECT_STATUS(host.label, call_compute_on(other, &host), RESLA_OK);
    call_expect(&gpu, RESLA_OK);
    const double values = worse(largest_difference(&gpu.s.mirror, &host.s.mirror),
                                fabs(call_info(&gpu, 0)->discarded - call_info(&host, 0)->discarded));
    const double vectors = worse(largest_difference(&gpu.u.mirror, &host.u.mirror),
                                 largest_difference(&gpu.vh.mirror, &host.vh.mirror));
    EXPECT(values <= tolerance(&gpu) && vectors <= 50 * tolerance(&gpu),
           "%s: the values differ by %g and the vectors by %g", gpu.label, values, vectors);
    resla_destroy(other);
    call_free(&gpu);
    call_free(&host);
    problem_free(&p);
}
END_TEST

START_TEST(failures_have_their_codes)
{
    problem p = problem_new(dtype_of(_i), (shape){40, 25}, 4, only(&low_rank));
    const resla_matrix bad = matrix_at(&p.a, 1), huge = matrix_at(&p.a, 2);
    matrix_set(&bad, 39, 24, _i % 2 ? NAN : INFINITY);
    matrix_fill(&huge, type_max(p.a.dtype) / 2);
    call c = randomized_call(&p, (call_spec){.triplets = _i < DTYPES ? 3 : NO_TRIPLETS});
    call_expect(&c, RESLA_ERROR_NOT_FINITE);
    verify_not_finite(&c, 1);
    EXPECT(call_info(&c, 2)->code == RESLA_ERROR_OVERFLOW || c.s.view.rows == 0, "%s: code %d", c.label,
           call_info(&c, 2)->code);
    verify_matrix(&c, 0);
    verify_matrix(&c, 3);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(full_factors_and_lists_are_refused)
{
    problem p = problem_of(RESLA_F32, _i ? (shape){4, 9} : (shape){9, 4}, only(&normal_family));
    call c = randomized_call(&p, (call_spec){.job = JOB_FULL});
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_UNSUPPORTED);
    EXPECT_TEXT(resla_last_error(context), _i ? "vh.rows is 9" : "u.cols is 9");
    EXPECT_STATUS("a list", svd_compute_list(context, 1, &c.a.view, NULL, &c.s.view, NULL, NULL, &c.options),
                  RESLA_ERROR_UNSUPPORTED);
    EXPECT_TEXT(resla_last_error(context), "options.method");
    call_fetch(&c);
    EXPECT(call_outputs_are_untouched(&c), "%s: an output was written", c.label);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(it_is_described_and_only_used_by_name)
{
    const resla_matrix a = resla_colmajor(NULL, RESLA_F32, 4000, 2000, 1),
                       s = resla_colmajor(NULL, RESLA_F32, 2, 1, 1);
    svd_options options = method_options(NULL);
    options.flags = SVD_CALLER_WORKSPACE;
    options.seed = UINT64_MAX;
    svd_plan *plan = NULL;
    REQUIRE_OK(svd_plan_create(context, &plan, &a, NULL, &s, NULL, &options));
    EXPECT_TEXT(svd_plan_describe(plan), "within the error bounds");
    ck_assert_str_ne(svd_plan_method(plan), "randomized");
    options.method = "randomized";
    REQUIRE_OK(svd_plan_create(context, &plan, &a, NULL, &s, NULL, &options));
    ck_assert_str_eq(svd_plan_method(plan), "randomized");
    EXPECT_TEXT(svd_plan_describe(plan), "approximate, exempt from the error bounds; seed "
                                         "18446744073709551615, oversampling 10, power_iterations 2");
    EXPECT(svd_plan_backend(plan) == tested_backend && !svd_plan_is_silent(plan) == !on_gpu(), "%s",
           svd_plan_describe(plan));
}
END_TEST

START_TEST(auto_keeps_small_host_data_on_the_host)
{
    resla_options options = tested_options();
    options.backend = RESLA_BACKEND_AUTO;
    renew_context(&options);
    problem p = problem_of(RESLA_F32, _i ? (shape){300, 100} : (shape){20, 20}, only(&low_rank));
    call c = randomized_call(&p, (call_spec){.triplets = 2, .on_host = HOST_ALL});
    const svd_plan *plan = call_plan(&c);
    EXPECT(svd_plan_backend(plan) == (_i ? RESLA_BACKEND_CUDA : RESLA_BACKEND_HOST) &&
               strcmp(svd_plan_method(plan), "randomized") == 0,
           "%s", svd_plan_describe(plan));
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_randomized_tests(Suite *suite)
{
    add_test(suite, low_rank_is_recovered, SCALED(DTYPES * COUNT(cases), 16));
    add_test(suite, extreme_scales, 2 * DTYPES);
    add_test(suite, hard_inputs_give_orthonormal_factors, SCALED(2 * DTYPES, 1));
    add_test(suite, iterations_approach_the_best_approximation, 2 * DTYPES);
    add_test(suite, the_options_fix_the_bits, DTYPES);
    add_test(suite, no_oversampling, DTYPES);
    add_test(suite, failures_have_their_codes, 2 * DTYPES);
    add_test(suite, full_factors_and_lists_are_refused, 2);
    add_test(suite, it_is_described_and_only_used_by_name, 1);
    if (on_gpu()) {
        add_test(suite, the_gpu_agrees_with_the_host, 3 * DTYPES);
        add_test(suite, auto_keeps_small_host_data_on_the_host, 2);
    }
}
