/* Least squares, polar factors, rotations, filtering and PCA. */
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"
#include "tests/support/generate.h"

#include <complex.h>
#include <math.h>

static void compute_and_verify(const problem *p, linalg_spec spec)
{
    linalg_call c = linalg_new(p, spec);
    linalg_verify(&c, linalg_compute(&c));
    linalg_free(&c);
}

static shape shape_for(linalg_function function, shape size)
{
    return function == ROTATION ? (shape){size.n, size.n} : size;
}

/* On both sides of the sizes at which the SVD's method, a product and a sum change. */
static const shape sizes[] = {{1, 1},   {2, 2},   {3, 3},  {60, 3},  {4, 9},
                              {16, 16}, {17, 17}, {1, 40}, {30, 75}, {SCALED(9000, 4200), 5},
                              {130, 90}};

START_TEST(every_function_shape_and_layout)
{
    for (linalg_function f = 0; f < LINALG_FUNCTIONS; f++) {
        const int turn = _i + _i / DTYPES + (int)f;
        problem p = problem_of(dtype_of(_i), shape_for(f, sizes[_i / DTYPES]), gapped_families());
        compute_and_verify(&p, (linalg_spec){f, .input = turn % 2 ? ROW_MAJOR : COLUMN_MAJOR,
                                             .output = turn % 3 ? ROW_MAJOR : COLUMN_MAJOR});
        compute_and_verify(&p,
                           (linalg_spec){f, turn % 3 == 0, turn % 5 == 0, (arrangement)(turn % ARRANGEMENTS),
                                         .output = (arrangement)(turn % REVERSED)});
        problem_free(&p);
    }
}
END_TEST

START_TEST(polar_factors_of_hard_input)
{
    static const shape hard_sizes[] = {{2, 2}, {3, 3}, {4, 4}, {20, 20}, {40, 7}, {7, 40}};
    const shape size = hard_sizes[_i / DTYPES];
    for (int i = 0; i < 4; i++) {
        problem p = problem_of(dtype_of(_i), size, i % 2 ? hard_families() : lapack_families());
        compute_and_verify(&p, (linalg_spec){.function = i < 2 || size.m != size.n ? POLAR : ROTATION});
        problem_free(&p);
    }
}
END_TEST

/* Entries of -1, 0 and 1 give every kind of tie, reflection and lower rank: all of them for real 3 x 3. */
START_TEST(rotations_of_every_sign_pattern)
{
    const int64_t n = 2 + _i / DTYPES, batch = n == 2 ? 81 : 19683;
    problem p = problem_new(dtype_of(_i), (shape){n, n}, batch, only(&zero_family));
    for (int64_t b = 0; b < batch; b++) {
        const resla_matrix a = matrix_at(&p.a, b);
        for (int64_t e = 0, digits = b; e < n * n; e++, digits /= 3)
            matrix_set(&a, e % n, e / n,
                       (double)(digits % 3 - 1) * (type_is_complex(a.dtype) && e == b % 11 ? I : 1));
    }
    linalg_call c = linalg_new(&p, (linalg_spec){.function = ROTATION});
    linalg_verify(&c, linalg_compute(&c));
    for (int64_t b = 0; b < batch; b++)
        linalg_verify_matrix(&c, b);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_cutoff_sets_the_rank)
{
    const family kind = {"condition 1000", fill_condition, 1000};
    problem p = problem_of(dtype_of(_i), (shape){50, 7}, only(&kind));
    linalg_call c = linalg_new(&p, (linalg_spec){.function = _i < DTYPES ? PINV : LSTSQ});
    c.options.relative_cutoff = 0.05;
    linalg_verify(&c, linalg_compute(&c));
    EXPECT(((svd_info *)c.info.host)->rank == 3, "%s: the rank is not 3", c.label);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* In single precision, max(m, n) epsilons would be above the last two values of the first. */
START_TEST(long_matrices_keep_their_rank)
{
    const family kinds[] = {{"condition 1000", fill_condition, 1000}, tenths_family, ones_family};
    problem p = problem_of(dtype_of(2 * _i), (shape){200000, 4}, (family_list){kinds, COUNT(kinds)});
    linalg_call c = linalg_new(&p, (linalg_spec){.function = LSTSQ});
    const resla_status status = linalg_compute(&c);
    c.options.relative_cutoff = 1e-4; /* for the check */
    linalg_verify(&c, status);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(constant_columns_have_no_variance)
{
    for (int64_t m = 1; m < 3000; m += 1 + m / 3) {
        problem p = problem_of(dtype_of(_i), (shape){m, 3}, only(&tenths_family));
        linalg_call c = linalg_new(&p, (linalg_spec){.function = PCA});
        REQUIRE_OK(linalg_compute(&c));
        linalg_fetch(&c);
        EXPECT(matrix_get(&c.outputs[0].mirror, 0, 2) == matrix_get(&p.a, 0, 2) &&
                   matrix_get(&c.outputs[3].mirror, 0, 0) == 0 && matrix_get(&c.outputs[4].mirror, 0, 0) == 0,
               "%s: the mean is inexact", c.label);
        linalg_free(&c);
        problem_free(&p);
    }
}
END_TEST

START_TEST(pca_is_blind_to_an_offset)
{
    problem p = problem_of(dtype_of(_i), (shape){100003, 4}, only(&normal_family));
    for (int64_t i = 0; i < p.a.rows * p.a.cols; i++)
        matrix_set(&p.a, i, 0, matrix_get(&p.a, i, 0) + 1e5);
    compute_and_verify(&p, (linalg_spec){PCA, .input = _i % 2 ? ROW_MAJOR : COLUMN_MAJOR});
    problem_free(&p);
}
END_TEST

START_TEST(pca_zeroes_what_the_rules_drop)
{
    problem p = problem_of(dtype_of(_i), (shape){40, 8}, only(&normal_family));
    linalg_call whole = linalg_new(&p, (linalg_spec){.function = PCA}), cut = linalg_new(&p, whole.spec);
    cut.options.max_rank = 2;
    linalg_verify(&whole, linalg_compute(&whole));
    REQUIRE_OK(linalg_compute(&cut));
    linalg_fetch(&cut);
    for (int output = 2; output < MAX_OUTPUTS; output++)
        for (int64_t i = 0; i < 4; i++) {
            const int64_t row = output == 2 ? 5 : i, col = output == 2 ? i : 0;
            const double complex wanted = i < 2 ? matrix_get(&whole.outputs[output].mirror, row, col) : 0;
            EXPECT(cabs(matrix_get(&cut.outputs[output].mirror, row, col) - wanted) <=
                       8 * type_eps(p.a.dtype) * cabs(wanted),
                   "%s: entry %lld of output %d", cut.label, (long long)i, output);
        }
    linalg_free(&whole);
    linalg_free(&cut);
    problem_free(&p);
}
END_TEST

START_TEST(rebuilding_from_factors)
{
    problem p = problem_of(dtype_of(_i), _i < DTYPES ? (shape){70, 20} : (shape){6, 9}, gapped_families());
    call factors = call_new(&p, (call_spec){.job = _i % 2 ? JOB_FULL : JOB_THIN,
                                            .output = (arrangement)(_i % REVERSED),
                                            .on_host = _i % 3 ? 0 : HOST_ALL});
    linalg_call c = linalg_new(&p, (linalg_spec){FILTER, .bare = true});
    REQUIRE_OK(call_compute(&factors));
    const int64_t bands[][2] = {{0, SVD_REST}, {2, SVD_REST}, {1, 3}, {4, 0}};
    for (int i = 0; i < COUNT(bands); i++) {
        c.first = bands[i][0], c.count = bands[i][1], c.shrink = 0.3 * i;
        linalg_verify(&c, svd_rebuild(context, &factors.u.view, &factors.s.view, &factors.vh.view,
                                      &c.outputs[0].view, c.first, c.count, c.shrink));
        linalg_load(&c, &p);
        linalg_verify(&c, linalg_compute(&c));
    }
    linalg_free(&c);
    call_free(&factors);
    problem_free(&p);
}
END_TEST

/* Under a limit on the GPU, and in slices on the host. */
START_TEST(a_failed_matrix_in_a_long_batch)
{
    const linalg_function f = (linalg_function)(_i % LINALG_FUNCTIONS);
    const bool on_host = _i / LINALG_FUNCTIONS % 2, fused = _i / LINALG_FUNCTIONS < 2;
    problem p = problem_repeated(dtype_of(_i), shape_for(f, fused ? (shape){3, 3} : (shape){30, 20}),
                                 gapped_families(), fused ? 12000 : 100);
    const int64_t failing = p.a.batch - 77;
    const resla_matrix spoilt = matrix_at(&p.a, failing);
    matrix_set(&spoilt, 1, 2, NAN);
    linalg_call c = linalg_new(&p, (linalg_spec){f, .on_host = on_host});
    limit_context(matrix_bytes(&p.a) / 2, 2);
    const resla_status status = linalg_compute(&c);
    EXPECT_STATUS(c.label, on_gpu() && !on_host && status == RESLA_OK ? resla_synchronize(context) : status,
                  RESLA_ERROR_NOT_FINITE);
    EXPECT(number_after(resla_last_error(context), "matrix ") == failing, "%s: %s", c.label,
           resla_last_error(context));
    linalg_fetch(&c);
    for (int i = 0; i < MAX_OUTPUTS && c.outputs[i].host; i++) {
        const resla_matrix x = matrix_at(&c.outputs[i].mirror, failing);
        EXPECT(matrix_is_all_nan(&x), "%s: output %d is not all NaN", c.label, i);
    }
    for (int64_t b = 0; b<p.a.batch; b += b> failing - 20 ? 1 : p.a.batch / 50 + 1)
        if (b != failing)
            linalg_verify_matrix(&c, b);
    expect_peak_within(matrix_bytes(&p.a) / 2, c.label);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(empty_matrices)
{
    static const shape empty[] = {{0, 0}, {5, 0}, {0, 4}};
    const linalg_function f = (linalg_function)(_i % LINALG_FUNCTIONS);
    problem p =
        problem_new(dtype_of(_i), shape_for(f, f == ROTATION ? empty[0] : empty[_i / LINALG_FUNCTIONS]), 2,
                    only(&zero_family));
    linalg_call c = linalg_new(&p, (linalg_spec){.function = f});
    EXPECT_STATUS(c.label, linalg_compute(&c), RESLA_OK);
    linalg_fetch(&c);
    EXPECT(((svd_info *)c.info.host)[1].code == 0 && ((svd_info *)c.info.host)[1].rank == 0, "%s: the info",
           c.label);
    for (int i = 0; i < MAX_OUTPUTS; i++) {
        const resla_matrix *x = &c.outputs[i].mirror;
        const bool is_residual = f == LSTSQ && i == 1 && p.a.rows > 0;
        for (int64_t e = 0; e < x->rows * x->cols * x->batch; e++)
            EXPECT(is_residual ? creal(matrix_get(x, e, 0)) < 100 && creal(matrix_get(x, e, 0)) > 0
                               : matrix_get(x, e, 0) == 0,
                   "%s: output %d", c.label, i);
    }
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

static void expect_refusal(const linalg_call *spoilt, resla_status code, const char *words)
{
    EXPECT_STATUS(words, linalg_compute(spoilt), code);
    EXPECT_TEXT(resla_last_error(context), words);
}

START_TEST(bad_arguments_are_named)
{
    problem p = problem_of(RESLA_F32, (shape){6, 6}, gapped_families());
    linalg_call c = linalg_new(&p, (linalg_spec){.function = (linalg_function)_i}), spoilt;
    for (int i = 0; i < MAX_OUTPUTS && c.outputs[i].host; i++) {
        spoilt = c, spoilt.outputs[i].view.cols++;
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, ".cols");
        spoilt = c, spoilt.outputs[i].view.dtype = RESLA_C128;
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, ".dtype");
        spoilt = c, spoilt.outputs[i].view.batch--;
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, ".batch");
        spoilt = c, spoilt.outputs[i].view.data = (float *)c.a.view.data + (_i == FILTER); /* not in place */
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, "overlaps a.data");
    }
    spoilt = c, spoilt.outputs[_i == PCA ? 3 : 0].host = NULL;
    expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, "is NULL");
    spoilt = c, spoilt.options.flags = SVD_RETRY_ON_HOST;
    expect_refusal(&spoilt, RESLA_ERROR_UNSUPPORTED, "SVD_RETRY_ON_HOST");
    spoilt = c, spoilt.options.max_rank = 2, spoilt.count = 6, spoilt.b.view.rows = 5;
    if (_i != PINV && _i != PCA)
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT,
                       _i == FILTER  ? "count"
                       : _i == LSTSQ ? "b.rows"
                                     : "truncation");
    spoilt = c, spoilt.shrink = NAN, spoilt.a.view.cols = 5 + (_i == FILTER);
    if (_i == FILTER || _i == ROTATION)
        expect_refusal(&spoilt, RESLA_ERROR_ARGUMENT, _i == FILTER ? "shrink" : "a.cols");
    linalg_fetch(&c);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        EXPECT(operand_is_untouched(&c.outputs[i]), "%s: a refused call wrote output %d", c.label, i);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

/* On a GPU, "lapack" makes the host back end fetch device operands. */
START_TEST(named_methods)
{
    resla_options options = tested_options();
    options.flags = RESLA_ALLOW_DOWNLOAD;
    renew_context(&options);
    problem p = problem_of(dtype_of(_i), (shape){3, 3}, gapped_families());
    linalg_call c = linalg_new(&p, (linalg_spec){(linalg_function)_i, .output = PADDED_ROWS});
    for (int i = 0; i < method_count(); i++) {
        c.options.method = i + 1 < method_count() ? method_name(i) : "lapack";
        linalg_load(&c, &p);
        linalg_verify(&c, linalg_compute(&c));
    }
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

void add_linalg_tests(Suite *suite)
{
    add_test(suite, every_function_shape_and_layout, SCALED(DTYPES * COUNT(sizes), 37));
    add_test(suite, polar_factors_of_hard_input, 6 * DTYPES);
    add_test(suite, rotations_of_every_sign_pattern, 2 * DTYPES);
    add_test(suite, a_cutoff_sets_the_rank, 2 * DTYPES);
    add_test(suite, long_matrices_keep_their_rank, SCALED(2, 0));
    add_test(suite, constant_columns_have_no_variance, DTYPES);
    add_test(suite, pca_is_blind_to_an_offset, DTYPES);
    add_test(suite, pca_zeroes_what_the_rules_drop, DTYPES);
    add_test(suite, rebuilding_from_factors, 2 * DTYPES);
    add_test(suite, a_failed_matrix_in_a_long_batch, SCALED(4 * LINALG_FUNCTIONS, 7));
    add_test(suite, empty_matrices, 3 * LINALG_FUNCTIONS);
    add_test(suite, bad_arguments_are_named, LINALG_FUNCTIONS);
    add_test(suite, named_methods, LINALG_FUNCTIONS);
}
