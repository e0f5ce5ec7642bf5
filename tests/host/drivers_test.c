/* Which of LAPACK's drivers is used, and what happens when it fails. */
#include "tests/harness/factor_routes.h"
#include "tests/harness/verify.h"
#include "tests/host/host_tests.h"
#include "tests/host/spy.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static const struct {
    shape size;
    job job;
    scene faults;
} retries[] = {
    {{30, 20}, JOB_THIN, {.gesdd = REPORTS_FAILURE}},   {{20, 90}, JOB_FULL, {.gesdd = REPORTS_FAILURE}},
    {{30, 20}, JOB_VALUES, {.gesdd = REPORTS_FAILURE}}, {{30, 20}, JOB_THIN, {.gesdd = RETURNS_NAN}},
    {{3, 3}, JOB_THIN, {.gesvd = REPORTS_FAILURE}},
};

START_TEST(the_other_driver_starts_from_the_input)
{
    problem p = problem_of(RESLA_F64, retries[_i].size, mixed_families());
    call c = call_new(&p, (call_spec){.job = retries[_i].job});
    spy_begin(retries[_i].faults);
    const resla_status status = call_compute(&c);
    const sightings seen = spy_end();
    EXPECT(seen.gesdd_calls == p.a.batch && seen.gesvd_calls == p.a.batch, "%s: gesdd ran %d times, gesvd %d",
           c.label, seen.gesdd_calls, seen.gesvd_calls);
    verify_outcome(&c, status);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(both_drivers_fail)
{
    problem p = problem_new(RESLA_F64, (shape){9, 7}, 2, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    spy_begin((scene){.gesdd = REPORTS_FAILURE, .gesvd = _i ? RETURNS_NAN : REPORTS_FAILURE});
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_NO_CONVERGENCE);
    (void)spy_end();
    call_fetch(&c);
    const operand *outputs[] = {&c.u, &c.s, &c.vh};
    for (int64_t b = 0; b < p.a.batch; b++) {
        EXPECT_STATUS("info", call_info(&c, b)->code, RESLA_ERROR_NO_CONVERGENCE);
        for (int i = 0; i < COUNT(outputs); i++) {
            const resla_matrix x = matrix_at(&outputs[i]->mirror, b);
            EXPECT(isnan(creal(matrix_get(&x, x.rows - 1, x.cols - 1))), "output %d is not NaN", i);
        }
    }
    verify_memory(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

static const struct {
    factor_route route;
    scene faults;
} eigh_retries[] = {
    {{RESLA_F64, {9, 9}, {.job = JOB_EIGH}}, {.sbev = REPORTS_FAILURE}},
    {{RESLA_F64, {9, 9}, {JOB_EIGH_VALUES, .upper = true}}, {.sbev = RETURNS_NAN}},
    {{RESLA_F64, {40, 40}, {JOB_LARGEST, .upper = true}}, {.syevd = REPORTS_FAILURE}},
    {{RESLA_F64, {40, 40}, {.job = JOB_EIGH}}, {.syevd = RETURNS_NAN}},
    {{RESLA_F64, {40, 40}, {JOB_POWER, .power = {.exponent = -0.5}}}, {.syevd = REPORTS_FAILURE}},
};

START_TEST(the_other_eigensolver_starts_from_the_input)
{
    const int batch = 3, by_band = eigh_retries[_i].faults.sbev ? batch : 0;
    problem p = route_problem(&eigh_retries[_i].route, batch);
    factor_call c = factor_new(&p, eigh_retries[_i].route.spec);
    spy_begin(eigh_retries[_i].faults);
    const resla_status status = factor_compute(&c);
    const sightings seen = spy_end();
    EXPECT(seen.sbev_calls == by_band && seen.syevd_calls == batch && seen.syev_calls == batch - by_band,
           "%s: sbev ran %d times, syevd %d, syev %d", c.label, seen.sbev_calls, seen.syevd_calls,
           seen.syev_calls);
    EXPECT(context_counts().lapack_retries == batch, "%s: %lld retries were counted", c.label,
           (long long)context_counts().lapack_retries);
    factor_verify_outcome(&c, status);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(both_eigensolvers_fail)
{
    const fault how = _i % 2 ? RETURNS_NAN : REPORTS_FAILURE;
    problem p = route_problem(&eigh_retries[_i].route, 2);
    factor_call c = factor_new(&p, eigh_retries[_i].route.spec);
    spy_begin((scene){.sbev = how, .syevd = how, .syev = how});
    factor_expect(&c, RESLA_ERROR_NO_CONVERGENCE);
    (void)spy_end();
    for (int64_t b = 0; b < p.a.batch; b++) {
        const resla_matrix result = matrix_at(&c.result.mirror, b);
        EXPECT_STATUS(c.label, factor_info(&c, b)->code, RESLA_ERROR_NO_CONVERGENCE);
        EXPECT(isnan(creal(matrix_get(&result, result.rows - 1, 0))), "%s: the result is not NaN", c.label);
        if (c.basis.host) {
            const resla_matrix v = matrix_at(&c.basis.mirror, b);
            EXPECT(isnan(creal(matrix_get(&v, v.rows - 1, v.cols - 1))), "%s: v is not NaN", c.label);
        }
    }
    factor_verify_memory(&c);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

/* `says` is part of the description, or of the refusal. */
static const struct {
    shape size;
    resla_dtype dtype;
    bool vectors, refused;
    const char *says;
} limits[] = {
    {{26700, 26700}, RESLA_F64, true, false, "(gesdd)"},
    {{26754, 26754}, RESLA_F64, true, false, "(gesvd)"},
    {{26754, 26754}, RESLA_F32, true, false, "(gesvd)"},
    {{20723, 20723}, RESLA_C64, true, false, "(gesdd)"},
    {{20724, 20724}, RESLA_C128, true, false, "(gesvd)"},
    {{100000, 100000}, RESLA_F64, false, false, "(gesdd)"},
    {{60000, 26754}, RESLA_F32, true, true, "gesdd and gesvd both index their workspace beyond 2147483647"},
    {{26754, 60000}, RESLA_C64, true, true, "gesdd and gesvd both index their workspace beyond 2147483647"},
    {{2147483648, 1}, RESLA_F32, false, true, "a side of 2147483648 is above 2147483647"},
};

START_TEST(limits_of_32_bit_integers)
{
    const resla_dtype dtype = limits[_i].dtype;
    const int64_t m = limits[_i].size.m, n = limits[_i].size.n, k = smaller(m, n);
    const resla_matrix a = resla_colmajor(NULL, dtype, m, n, 1), u = resla_colmajor(NULL, dtype, m, k, 1);
    const resla_matrix s = resla_colmajor(NULL, resla_real_dtype(dtype), k, 1, 1);
    svd_plan *plan = NULL;
    EXPECT_STATUS("planning",
                  svd_plan_create(context, &plan, &a, limits[_i].vectors ? &u : NULL, &s, NULL, NULL),
                  limits[_i].refused ? RESLA_ERROR_UNSUPPORTED : RESLA_OK);
    const char *text = plan ? svd_plan_describe(plan) : resla_last_error(context);
    EXPECT(strstr(text, limits[_i].says), "\"%s\" lacks \"%s\"", text, limits[_i].says);
}
END_TEST

void add_driver_tests(Suite *suite)
{
    add_test(suite, the_other_driver_starts_from_the_input, COUNT(retries));
    add_test(suite, both_drivers_fail, 2);
    add_test(suite, the_other_eigensolver_starts_from_the_input, COUNT(eigh_retries));
    add_test(suite, both_eigensolvers_fail, COUNT(eigh_retries));
    add_test(suite, limits_of_32_bit_integers, COUNT(limits));
}
