/* svd_filter_each and svd_truncate, against LAPACK's factors in double. */
#include "tests/harness/limits.h"
#include "tests/harness/operand.h"
#include "tests/harness/problem.h"
#include "tests/harness/trace.h"
#include "tests/suites/suites.h"
#include "tests/support/dense.h"
#include "tests/support/generate.h"
#include "tests/support/measure.h"
#include "tests/support/reference.h"
#ifdef RESLA_TESTS_CUDA
#include "tests/harness/stream.h"
#endif

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { FIRST, COUNT_OF, ABSOLUTE, RELATIVE, DISCARDED, SHRINK, KINDS };

/* For values that fall evenly from 1 to 1 / k. No cut-off is near a value. */
static const double settings[][KINDS] = {
    {-1, -1, -1, -1, -1, -1},  {1, 2, -1, -1, -1, 0},       {2, -7, -1, -1, -1, 0.07},
    {0, -1, 0.53, -1, -1, -3}, {1, 1e9, -1, 0.43, -1, 0.1}, {-5, -1, -1, -1, 0.11, -1},
    {1e9, 1, -1, -1, -1, 0},   {0, 0, -1, -1, -1, -1},      {0, -1, INFINITY, -1, -1, 0},
    {0, -1, 0.1, 0, 0, 0.71},  {3, -1, 0.93, -1, -1, 0},    {0, 3, -1, -1, -1, INFINITY}};

static const svd_threshold_type types[KINDS] = {SVD_INT32,  SVD_INT64, SVD_FLOAT,
                                                SVD_DOUBLE, SVD_FLOAT, SVD_DOUBLE};

/* It is svd_truncate if it has `factors`. */
typedef struct trial {
    resla_matrix original;
    operand a, out, u, s, vh, noise, info, arrays[KINDS];
    svd_thresholds thresholds;
    int turn; /* matrix b has setting b + turn */
    bool factors, in_place;
} trial;

static svd_threshold *threshold_in(svd_thresholds *t, int kind)
{
    svd_threshold *all[] = {&t->first,           &t->count,         &t->absolute_cutoff,
                            &t->relative_cutoff, &t->max_discarded, &t->shrink};
    return all[kind];
}

static const double *setting_of(const trial *t, int64_t b)
{
    return settings[(b + t->turn) % COUNT(settings)];
}

static void load(trial *t, int turn)
{
    t->turn = turn;
    for (int kind = 0; kind < KINDS; kind++) {
        for (int64_t b = 0; b < t->original.batch; b++) {
            const resla_matrix entry = matrix_at(&t->arrays[kind].mirror, b);
            if (kind == FIRST)
                *(int32_t *)entry.data = (int32_t)setting_of(t, b)[kind];
            else if (kind == COUNT_OF)
                *(int64_t *)entry.data = (int64_t)setting_of(t, b)[kind];
            else
                matrix_set(&entry, 0, 0, setting_of(t, b)[kind]);
        }
        operand_upload(&t->arrays[kind]);
    }
    matrix_assign(&t->a.mirror, &t->original, 1);
    operand_upload(&t->a);
}

static operand output(resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch, int layout, bool resident)
{
    return operand_new(resla_colmajor(NULL, dtype, rows, cols, batch), (arrangement)(layout % REVERSED),
                       resident, OUTPUT_FILL);
}

/* Bit 0 of `on_host` is for the matrices, and bit 1 for the thresholds. */
static trial trial_new(resla_dtype dtype, shape size, int64_t batch, int layout, int on_host)
{
    const int64_t k = smaller(size.m, size.n);
    const bool resident = !(on_host & 1);
    trial t = {.original = matrix_new(dtype, size.m, size.n, batch)};
    generate_spaced(&t.original, SPACING_EVEN, 1.0 / (double)k, 7);
    t.a = output(dtype, size.m, size.n, batch, layout, resident);
    t.out = output(dtype, size.m, size.n, batch, layout + 1, resident);
    t.u = output(dtype, size.m, k, batch, layout + 2, resident);
    t.s = output(resla_real_dtype(dtype), k, 1, batch, layout, resident);
    t.vh = output(dtype, k, size.n, batch, layout + 3, resident);
    t.noise = output(resla_real_dtype(dtype), 1, 1, batch, layout, resident);
    t.info = output(RESLA_F64, sizeof(svd_info) / sizeof(double), 1, batch, COLUMN_MAJOR, resident);
    svd_thresholds_init(&t.thresholds);
    for (int kind = 0; kind < KINDS; kind++) {
        t.arrays[kind] =
            operand_new(resla_colmajor(NULL, kind % 2 ? RESLA_F64 : RESLA_F32, 1, 1, batch),
                        (arrangement)((layout + kind) % ARRANGEMENTS), !(on_host & 2), INPUT_FILL);
        *threshold_in(&t.thresholds, kind) = svd_array(t.arrays[kind].view.data, types[kind], batch);
        threshold_in(&t.thresholds, kind)->stride = t.arrays[kind].view.batch_stride;
    }
    load(&t, 0);
    return t;
}

static void trial_free(trial *t)
{
    operand *all[] = {&t->a, &t->out, &t->u, &t->s, &t->vh, &t->noise, &t->info};
    for (int i = 0; i < COUNT(all); i++)
        operand_free(all[i]);
    for (int kind = 0; kind < KINDS; kind++)
        operand_free(&t->arrays[kind]);
    matrix_free(&t->original);
}

static const operand *result_of(const trial *t)
{
    return t->in_place ? &t->a : &t->out;
}

static resla_status compute(const trial *t, const svd_options *options)
{
    return t->factors ? svd_truncate(context, &t->a.view, &t->u.view, &t->s.view, &t->vh.view, &t->noise.view,
                                     &t->thresholds, t->info.view.data, options)
                      : svd_filter_each(context, &t->a.view, &result_of(t)->view, &t->s.view, &t->noise.view,
                                        &t->thresholds, t->info.view.data, options);
}

static resla_status plan_for(const trial *t, svd_plan **plan)
{
    return t->factors ? svd_plan_create_truncate(context, plan, &t->a.view, &t->u.view, &t->s.view,
                                                 &t->vh.view, &t->noise.view, &t->thresholds, NULL)
                      : svd_plan_create_filter_each(context, plan, &t->a.view, &t->out.view, &t->s.view,
                                                    &t->noise.view, &t->thresholds, NULL);
}

static resla_status execute(const trial *t, svd_plan *plan)
{
    return t->factors
               ? svd_plan_execute_truncate(plan, &t->a.view, &t->u.view, &t->s.view, &t->vh.view,
                                           &t->noise.view, &t->thresholds, t->info.view.data, NULL, 0)
               : svd_plan_execute_filter_each(plan, &t->a.view, &result_of(t)->view, &t->s.view,
                                              &t->noise.view, &t->thresholds, t->info.view.data, NULL, 0);
}

static void download(const trial *t)
{
    const operand *all[] = {&t->a, &t->out, &t->u, &t->s, &t->vh, &t->noise, &t->info};
    for (int i = 0; i < COUNT(all); i++)
        operand_download(all[i]);
}

static svd_info info_of(const trial *t, int64_t b)
{
    return ((const svd_info *)t->info.host)[b];
}

static double entry_of(const operand *x, int64_t i, int64_t b)
{
    const resla_matrix one = matrix_at(&x->mirror, b);
    return creal(matrix_get(&one, i, 0));
}

static double squares_from(const double *s, int64_t first, int64_t k)
{
    double sum = 0;
    for (int64_t i = k - 1; i >= first; i--)
        sum += s[i] * s[i];
    return sum;
}

/* As the papers have it, in eigenvalues of the covariance. */
static int64_t signal_rank(const double *s, int64_t k, int64_t q)
{
    int64_t r = 0;
    while ((s[r] * s[r] - s[k - 1] * s[k - 1]) / (double)q / (4 * sqrt((double)(k - r) / (double)(q - r))) >
           squares_from(s, r, k) / (double)q / (double)(k - r))
        r++;
    return r;
}

static bool is_kept(const double *own, const double *s, int64_t i, int64_t k)
{
    const double first = fmax(own[FIRST], 0);
    return (double)i >= first && (own[COUNT_OF] < 0 || (double)i < first + own[COUNT_OF]) &&
           s[i] > own[ABSOLUTE] && s[i] > own[RELATIVE] * s[0] && s[i] > own[SHRINK] &&
           squares_from(s, i, k) / squares_from(s, 0, k) > own[DISCARDED];
}

static double complex product_at(const resla_matrix *u, const double *s, const resla_matrix *vh, int64_t i,
                                 int64_t j)
{
    double complex sum = 0;
    for (int64_t l = 0; l < u->cols; l++)
        sum += matrix_get(u, i, l) * s[l] * matrix_get(vh, l, j);
    return sum;
}

/* The largest difference between matrix b's result and u diag(weights) vh. */
static double distance(const trial *t, int64_t b, const resla_matrix *u, const double *weights,
                       const resla_matrix *vh)
{
    const resla_matrix out = matrix_at(&result_of(t)->mirror, b), own_u = matrix_at(&t->u.mirror, b),
                       own_vh = matrix_at(&t->vh.mirror, b);
    double worst = 0, *values = must_alloc(u->cols, sizeof *values);
    for (int64_t l = 0; l < t->s.view.rows; l++)
        values[l] = entry_of(&t->s, l, b);
    for (int64_t e = 0; e < out.rows * out.cols; e++) {
        const int64_t i = e % out.rows, j = e / out.rows;
        const double error =
            cabs((t->factors ? product_at(&own_u, values, &own_vh, i, j) : matrix_get(&out, i, j)) -
                 product_at(u, weights, vh, i, j));
        worst = error > worst || isnan(error) ? error : worst;
    }
    free(values);
    return worst;
}

/* `most` is the options' max_rank, or k. */
static void verify_matrix(const trial *t, int64_t b, const double *own, int64_t most)
{
    const resla_matrix a = matrix_at(&t->original, b);
    const int64_t k = smaller(a.rows, a.cols), q = larger(a.rows, a.cols);
    resla_matrix wide = dense_new(a.dtype, a.rows, a.cols), u, values, vh;
    matrix_assign(&wide, &a, 1);
    ck_assert(reference_svd(&wide, &u, &values, &vh));
    const double *s = values.data, bound = contract_bound(k) * type_eps(a.dtype);
    const int64_t signal = signal_rank(s, k, q);
    double *weights = must_alloc(k, sizeof *weights), discarded = 0;
    int64_t rank = 0;
    most = t->thresholds.flags ? smaller(most, signal) : most;
    for (int64_t i = 0; i < k; i++) {
        const bool kept = i < most && is_kept(own, s, i, k);
        weights[i] = kept ? s[i] - fmax(own[SHRINK], 0) : 0;
        rank += kept;
        discarded += kept ? 0 : s[i] * s[i] / squares_from(s, 0, k);
        if (i < t->s.view.rows)
            EXPECT(fabs(entry_of(&t->s, i, b) - (t->factors ? weights[i] : s[i])) <= bound * s[0],
                   "matrix %d: value %d is %g", (int)b, (int)i, entry_of(&t->s, i, b));
    }
    const svd_info info = info_of(t, b);
    const double noise = sqrt(squares_from(s, signal, k) / (double)((k - signal) * (q - signal))),
                 error = distance(t, b, &u, weights, &vh);
    EXPECT(info.code == 0 && info.rank == rank && fabs(info.discarded - discarded) <= bound,
           "matrix %d: code %d, rank %d for %d, discarded %g for %g", (int)b, info.code, (int)info.rank,
           (int)rank, info.discarded, discarded);
    EXPECT(fabs(entry_of(&t->noise, 0, b) - noise) <= bound * s[0], "matrix %d: noise %g for %g", (int)b,
           entry_of(&t->noise, 0, b), noise);
    EXPECT(error <= bound * s[0], "matrix %d errs by %g", (int)b, error);
    free(weights);
    resla_matrix *all[] = {&wide, &u, &values, &vh};
    for (int i = 0; i < COUNT(all); i++)
        matrix_free(all[i]);
}

static void verify(const trial *t)
{
    REQUIRE_OK(resla_synchronize(context));
    download(t);
    for (int64_t b = 0; b < t->original.batch; b++)
        verify_matrix(t, b, setting_of(t, b), INT64_MAX);
    EXPECT(operand_gaps_are_untouched(result_of(t)) && operand_gaps_are_untouched(&t->s),
           "a gap was written");
    EXPECT(t->in_place || same_bits(&t->a.mirror, &t->original), "the input has changed");
}

/* svd_filter_each, the same in place, and svd_truncate. */
enum { JOBS = 3 };

static void choose_job(trial *t, int i)
{
    t->in_place = i % JOBS == 1;
    t->factors = i % JOBS == 2;
}

START_TEST(each_matrix_has_its_own_thresholds)
{
    static const shape sizes[] = {{9, 6}, {5, 12}, {4, 4}, {SCALED(300, 90), SCALED(40, 8)}, {7, 1}};
    trial t = trial_new(dtype_of(_i), sizes[_i % COUNT(sizes)], COUNT(settings), _i, _i / DTYPES % 4);
    choose_job(&t, _i);
    REQUIRE_OK(compute(&t, NULL));
    verify(&t);
    trial_free(&t);
}
END_TEST

/* Only the leading triplets are computed, so a plan of the cache must not serve a wider band. */
START_TEST(constants_agree_with_svd_filter)
{
    trial t = trial_new(dtype_of(_i), (shape){9, 6}, 3, _i, 0);
    svd_options options = method_options(NULL);
    options.max_rank = 4;
    svd_thresholds_init(&t.thresholds);
    for (int count = 0; count < 5; count++) {
        const double own[KINDS] = {1, count, -1, -1, -1, 0.25};
        t.thresholds.first = svd_constant(1);
        t.thresholds.count = svd_constant(count);
        t.thresholds.shrink = svd_constant(0.25);
        load(&t, 0);
        REQUIRE_OK(compute(&t, &options));
        download(&t);
        verify_matrix(&t, 2, own, options.max_rank);
        operand_clear(&t.out);
        REQUIRE_OK(
            svd_filter_each(context, &t.a.view, &t.out.view, NULL, NULL, &t.thresholds, NULL, &options));
        REQUIRE_OK(svd_filter(context, &t.a.view, &t.a.view, 1, count, 0.25, NULL, &options));
        download(&t);
        t.in_place = true;
        verify_matrix(&t, 2, own, options.max_rank);
        t.in_place = false;
        verify_matrix(&t, 2, own, options.max_rank);
    }
    trial_free(&t);
}
END_TEST

/* Matrix b is of rank b, with values from 3 times the noise's largest, plus noise of level `unit`. */
static void plant_signals(trial *t, double unit)
{
    const resla_matrix *all = &t->original;
    const int64_t k = smaller(all->rows, all->cols);
    resla_matrix noise = matrix_new(all->dtype, all->rows, all->cols, 1);
    double *values = must_alloc(k, sizeof *values);
    for (int64_t b = 0; b < all->batch; b++) {
        const resla_matrix a = matrix_at(all, b);
        for (int64_t i = 0; i < b; i++)
            values[i] = (double)(2 + b - i) * (sqrt((double)a.rows) + sqrt((double)a.cols));
        generate_spectrum(&a, values, (uint64_t)b);
        generate_normal(&noise, 100 + (uint64_t)b);
        for (int64_t e = 0; e < a.rows * a.cols; e++)
            matrix_set(&a, e % a.rows, e / a.rows,
                       unit * (matrix_get(&a, e % a.rows, e / a.rows) +
                               matrix_get(&noise, e % a.rows, e / a.rows) *
                                   (type_is_complex(a.dtype) ? sqrt(0.5) : 1)));
    }
    free(values);
    matrix_free(&noise);
    load(t, 0);
}

static void keep_leading(operand *x, int64_t rows, int64_t cols)
{
    x->view = matrix_block(&x->view, 0, 0, rows, cols);
    x->mirror = matrix_block(&x->mirror, 0, 0, rows, cols);
}

START_TEST(marchenko_pastur_finds_the_planted_rank_and_noise)
{
    static const double units[] = {1, 1e-25, 1e25};
    const shape tall = {SCALED(125, 50), SCALED(60, 24)}, size = _i / 2 % 2 ? (shape){tall.n, tall.m} : tall;
    const double unit = units[_i / 2 % COUNT(units)];
    trial t = trial_new(dtype_of(_i), size, SCALED(8, 4), _i, 0);
    const int64_t p = t.original.batch - 2;
    choose_job(&t, _i);
    plant_signals(&t, unit);
    svd_thresholds_init(&t.thresholds);
    t.thresholds.flags = SVD_MARCHENKO_PASTUR;
    keep_leading(&t.u, size.m, p);
    keep_leading(&t.s, p, 1);
    keep_leading(&t.vh, p, size.n);
    REQUIRE_OK(compute(&t, NULL));
    download(&t);
    for (int64_t b = 0; b < t.original.batch; b++) {
        const int64_t least = t.factors ? smaller(b, p) : b;
        const double level = entry_of(&t.noise, 0, b) / unit;
        verify_matrix(&t, b, settings[0], t.factors ? p : INT64_MAX);
        EXPECT(info_of(&t, b).rank >= least && info_of(&t, b).rank <= b + 2 &&
                   fabs(level - 1) < 4 / sqrt((double)(size.m * size.n)),
               "rank %d and level 1 were found as %d and %g", (int)b, (int)info_of(&t, b).rank, level);
    }
    trial_free(&t);
}
END_TEST

START_TEST(matrices_of_zeros_or_of_nothing_have_no_rank_and_no_noise)
{
    trial t = trial_new(dtype_of(_i), (shape){6, 4}, 2, _i, 0);
    choose_job(&t, _i);
    matrix_fill(&t.original, 0);
    load(&t, 0);
    t.thresholds.flags = SVD_MARCHENKO_PASTUR;
    if (_i >= JOBS) {
        keep_leading(&t.a, 6, 0);
        keep_leading(&t.out, 6, 0);
        keep_leading(&t.u, 6, 0);
        keep_leading(&t.s, 0, 1);
        keep_leading(&t.vh, 0, 0);
    }
    REQUIRE_OK(compute(&t, NULL));
    download(&t);
    for (int64_t b = 0; b < 2; b++)
        EXPECT(info_of(&t, b).code == 0 && info_of(&t, b).rank == 0 && info_of(&t, b).discarded == 0 &&
                   entry_of(&t.noise, 0, b) == 0,
               "rank %d and noise %g", (int)info_of(&t, b).rank, entry_of(&t.noise, 0, b));
    EXPECT(t.factors || _i >= JOBS || same_bits(&result_of(&t)->mirror, &t.original), "zeros have changed");
    trial_free(&t);
}
END_TEST

static void expect_only_failure(const trial *t, resla_status status, int64_t spoilt)
{
    EXPECT_STATUS("a NaN", status == RESLA_OK ? resla_synchronize(context) : status, RESLA_ERROR_NOT_FINITE);
    EXPECT(number_after(resla_last_error(context), "matrix ") == spoilt, "%s", resla_last_error(context));
    download(t);
    const operand *outputs[] = {t->factors ? &t->u : result_of(t), t->factors ? &t->vh : &t->s, &t->s,
                                &t->noise};
    for (int i = 0; i < COUNT(outputs); i++) {
        const resla_matrix failed = matrix_at(&outputs[i]->mirror, spoilt);
        EXPECT(matrix_is_all_nan(&failed), "output %d is not all NaN", i);
    }
    EXPECT(info_of(t, spoilt).code == RESLA_ERROR_NOT_FINITE && info_of(t, spoilt).rank == 0,
           "the info is wrong");
    for (int64_t b = 0; b < t->original.batch; b++)
        if (b != spoilt)
            verify_matrix(t, b, setting_of(t, b), INT64_MAX);
}

static void spoil(const operand *x, int64_t b)
{
    const resla_matrix one = matrix_at(&x->mirror, b);
    matrix_set(&one, 0, 0, NAN);
    operand_upload(x);
}

START_TEST(a_nan_fails_only_its_matrix)
{
    trial t = trial_new(dtype_of(_i), (shape){9, 6}, 5, _i, _i % 2 * 3);
    choose_job(&t, _i);
    spoil(_i % 5 < 4 ? &t.arrays[ABSOLUTE + _i % 5] : &t.a, 3);
    expect_only_failure(&t, compute(&t, NULL), 3);
    trial_free(&t);
}
END_TEST

static void expect_threshold_refused(trial t, int kind, svd_threshold given, const char *words)
{
    *threshold_in(&t.thresholds, kind) = given;
    expect_refused(compute(&t, NULL), words);
}

START_TEST(bad_thresholds_are_refused_by_name)
{
    trial t = trial_new(RESLA_F32, (shape){6, 6}, 4, 0, 3), bad;
    const double numbers[5] = {0};
    choose_job(&t, 2 * _i);
    expect_threshold_refused(t, SHRINK, svd_array(numbers, SVD_DOUBLE, 5), "thresholds.shrink.length is 5");
    expect_threshold_refused(t, COUNT_OF, svd_array(numbers, SVD_DOUBLE, 4), "thresholds.count.type");
    expect_threshold_refused(t, FIRST, svd_array(NULL, SVD_INT32, 4), "thresholds.first.data is NULL");
    expect_threshold_refused(t, FIRST, svd_array(numbers, SVD_UNSET, 4),
                             "thresholds.first.type is SVD_UNSET");
    expect_threshold_refused(t, SHRINK, svd_array(t.s.host, SVD_FLOAT, 4), "overlaps thresholds.shrink.data");
    expect_threshold_refused(t, SHRINK, svd_array(t.a.host + 4, SVD_DOUBLE, 4), "shrink.data is not aligned");
    expect_threshold_refused(t, RELATIVE, svd_constant(NAN), "thresholds.relative_cutoff.value is NaN");
    expect_threshold_refused(t, SHRINK, svd_constant(-1), "thresholds.shrink.value is -1");
    expect_threshold_refused(t, FIRST, svd_constant(-1), "thresholds.first.value is -1");
    expect_threshold_refused(t, COUNT_OF, svd_constant(1.5), "thresholds.count.value is 1.5");
    bad = t;
    memset(&bad.thresholds.max_discarded.type, 1, sizeof(svd_threshold_type));
    expect_refused(compute(&bad, NULL), "thresholds.max_discarded.type");
    bad.thresholds.flags = 2;
    expect_refused(compute(&bad, NULL), "thresholds.flags");
    bad.thresholds.size = 0;
    expect_refused(compute(&bad, NULL), "thresholds.size is 0");
    bad = t;
    bad.noise.view.rows = 2;
    expect_refused(compute(&bad, NULL), "noise.rows");
    bad = t;
    bad.out.view = bad.u.view = t.factors ? t.a.view : matrix_transposed(&t.a.view);
    expect_refused(compute(&bad, NULL), "overlaps a.data");

    svd_plan *plan = NULL;
    REQUIRE_OK(plan_for(&t, &plan));
    bad = t;
    bad.thresholds.shrink = svd_constant(1);
    expect_refused(execute(&bad, plan), "thresholds.shrink is not what the plan");
    bad.thresholds.shrink = svd_array(numbers, SVD_FLOAT, 4);
    expect_refused(execute(&bad, plan), "thresholds.shrink.dtype is not what the plan");
    bad.thresholds.flags = SVD_MARCHENKO_PASTUR;
    expect_refused(execute(&bad, plan), "thresholds.flags is not what the plan");
    EXPECT(operand_is_untouched(&t.out) && operand_is_untouched(&t.s) && operand_is_untouched(&t.info),
           "an output was touched");
    REQUIRE_OK(execute(&t, plan));
    verify(&t);
    trial_free(&t);
}
END_TEST

/* In chunks of a batch, on one card or two, or as long matrices that do not fit. */
START_TEST(thresholds_follow_their_matrices_under_a_memory_limit)
{
    const bool is_long = _i >= 4 * JOBS;
    trial t = is_long ? trial_new(dtype_of(_i), (shape){SCALED(12003, 2003), 6}, 5, _i, 3)
                      : trial_new(dtype_of(_i), (shape){9, 6}, SCALED(401, 151), _i, _i % 4);
    svd_plan *plan = NULL;
    choose_job(&t, _i);
    REQUIRE_OK(plan_for(&t, &plan));
    const size_t limit = is_long ? matrix_bytes(&t.original) / 4 : svd_plan_workspace_size(plan) / 2;
    limit_context(limit, 1 + _i % 2);
    REQUIRE_OK(plan_for(&t, &plan));
    EXPECT_TEXT(svd_plan_describe(plan), is_long ? "the host does the rest" : "chunks");
    spoil(&t.arrays[SHRINK], t.original.batch - 2);
    expect_only_failure(&t, execute(&t, plan), t.original.batch - 2);
    expect_peak_within(limit, "thresholds");
    trial_free(&t);
}
END_TEST

void add_threshold_tests(Suite *suite)
{
    add_test(suite, each_matrix_has_its_own_thresholds, SCALED(60, 15));
    add_test(suite, constants_agree_with_svd_filter, SCALED(DTYPES, 1));
    add_test(suite, marchenko_pastur_finds_the_planted_rank_and_noise, SCALED(12, 3));
    add_test(suite, matrices_of_zeros_or_of_nothing_have_no_rank_and_no_noise, 2 * JOBS);
    add_test(suite, a_nan_fails_only_its_matrix, SCALED(15, 5));
    add_test(suite, bad_thresholds_are_refused_by_name, 2);
    if (on_gpu())
        add_test(suite, thresholds_follow_their_matrices_under_a_memory_limit, 5 * JOBS);
}

#ifdef RESLA_TESTS_CUDA
START_TEST(silent_and_replayed_with_new_thresholds)
{
    trial t = trial_new(dtype_of(_i), _i < JOBS ? (shape){9, 6} : (shape){300, 40}, COUNT(settings), _i, 0);
    cudaStream_t stream = enter_new_stream();
    svd_plan *plan = NULL;
    choose_job(&t, _i);
    t.thresholds.flags = _i % 2 ? SVD_MARCHENKO_PASTUR : 0;
    REQUIRE_OK(plan_for(&t, &plan));
    REQUIRE_OK(resla_trace_begin(context));
    EXPECT_STATUS("the plan", execute(&t, plan), RESLA_OK);
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), "the first execution", seen);
    verify(&t);

    start_capture(stream);
    EXPECT_STATUS("the capture", compute(&t, NULL), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, "thresholds");
    for (int turn = 1; turn < 3; turn++) {
        load(&t, turn);
        REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
        verify(&t);
    }
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    trial_free(&t);
    leave_stream(stream);
}
END_TEST

void add_threshold_silence_tests(Suite *suite)
{
    add_test(suite, silent_and_replayed_with_new_thresholds, SCALED(2, 1) * JOBS);
}
#endif
