/* eigh_power: roots and inverse roots at any rank and scale, with shifts and cut-offs. */
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>

static const struct {
    int64_t n;
    const char *method;
} cases[] = {{3, NULL}, {SCALED(19, 6), NULL}, {SCALED(50, 9), "tridiagonal"}, {1, NULL}, {150, NULL}};
enum { SMALL_CASES = 3 };

/* The cut-offs lie in the families' gap. */
static const power_rule rules[] = {
    {.exponent = -0.5},
    {.exponent = 0.5},
    {.exponent = -1},
    {.exponent = 0},
    {.exponent = 1},
    {.exponent = -0.25, .shift = 0.01},
    {.exponent = -0.5, .relative_shift = 0.01},
    {.exponent = 0.5, .shift = 0.5, .relative_shift = 0.25},
    {.exponent = -0.5, .relative_cutoff = 0.05},
    {.exponent = -1, .absolute_cutoff = 0.05},
    {.exponent = -1.0 / 3, .relative_shift = 0.05, .relative_cutoff = 0.09},
    {.exponent = 0.5, .shift = 0.05, .absolute_cutoff = 0.09},
};

static problem new_problem(resla_dtype dtype, int row, family_list families)
{
    return as_hermitian(problem_of(dtype, (shape){cases[row].n, cases[row].n}, families));
}

static factor_spec new_spec(int row, power_rule rule)
{
    return (factor_spec){JOB_POWER, cases[row].method, .power = rule};
}

/* Each rule meets each size, and each type. */
START_TEST(every_rule)
{
    const int rule = _i % COUNT(rules), row = _i / COUNT(rules);
    const shape size = {cases[row].n, cases[row].n};
    problem p = new_problem(dtype_of(rule + row), row, affordable(positive_families(), size, _i));
    factor_spec spec = new_spec(row, rules[rule]);
    spec.upper = _i / DTYPES % 2;
    factor_solve(&p, spec);
    problem_free(&p);
}
END_TEST

START_TEST(larger_exponents)
{
    family_list families = positive_families();
    families.count -= FAR_FAMILIES;
    problem p = new_problem(dtype_of(_i), _i % SMALL_CASES, families);
    factor_solve(&p, new_spec(_i % SMALL_CASES, (power_rule){.exponent = _i < SMALL_CASES ? 2 : -2.5}));
    problem_free(&p);
}
END_TEST

/* The value overflows, and its root does not. */
START_TEST(roots_of_values_beyond_the_range)
{
    const int row = _i % SMALL_CASES;
    problem p = new_problem(dtype_of(_i), row, only(&ones_family));
    matrix_assign(&p.a, &p.a, type_max(p.a.dtype) / 2);
    factor_solve(&p, new_spec(row, (power_rule){.exponent = _i < SMALL_CASES ? 0.5 : -0.5}));
    problem_free(&p);
}
END_TEST

START_TEST(an_indefinite_matrix_fails_alone)
{
    const int row = _i % SMALL_CASES;
    const family kinds[] = {positive_families().members[1], signed_families().members[0],
                            positive_families().members[0]};
    problem p = new_problem(dtype_of(_i), row, (family_list){kinds, COUNT(kinds)});
    factor_spec spec =
        new_spec(row, (power_rule){.exponent = _i % 2 ? 0.5 : -0.5, .shift = _i < 6 ? 0 : 0.25});
    spec.on_host = _i % 5 == 4 ? HOST_ALL : 0;
    factor_call c = factor_new(&p, spec);
    factor_expect(&c, RESLA_ERROR_INDEFINITE);
    EXPECT_TEXT(resla_last_error(context), "matrix 1");
    factor_verify_matrix(&c, 0);
    factor_verify_failed(&c, 1, RESLA_ERROR_INDEFINITE);
    factor_verify_matrix(&c, 2);

    /* The cache must not serve this with the plan for the other shift. */
    c.options.eigh.shift = 1.5;
    factor_verify_outcome(&c, factor_compute(&c));
    factor_free(&c);
    problem_free(&p);
}
END_TEST

/* One shape, so that the calls could share a plan. None waits for the one before. */
START_TEST(each_call_has_its_own_rule)
{
    problem p = new_problem(dtype_of(_i), _i, only(&positive_families().members[2]));
    const int chosen[] = {0, 1, 6, 8, 9};
    factor_call calls[COUNT(chosen)];
    for (int i = 0; i < COUNT(calls); i++)
        calls[i] = factor_new(&p, new_spec(_i, rules[chosen[i]]));
    for (int i = 0; i < COUNT(calls); i++)
        EXPECT_STATUS(calls[i].label, factor_compute(&calls[i]), RESLA_OK);
    for (int i = 0; i < COUNT(calls); i++) {
        factor_verify_outcome(&calls[i], RESLA_OK);
        factor_free(&calls[i]);
    }
    problem_free(&p);
}
END_TEST

/* Diagonal values are found exactly, so the one at the cut-off must go and the next must stay. */
START_TEST(a_value_at_the_cutoff_is_dropped)
{
    problem p = new_problem(dtype_of(_i), 0, only(&zero_family));
    const double values[] = {4, 0.25, 1}, wanted[] = {0.5, 0, 1};
    for (int i = 0; i < COUNT(values); i++)
        matrix_set(&p.a, i, i, values[i]);
    const power_rule absolute = {-0.5, .absolute_cutoff = 0.25}, relative = {-0.5, .relative_cutoff = 0.0625};
    factor_call c = factor_new(&p, new_spec(0, _i < DTYPES ? absolute : relative));
    if (factor_finish(&c, factor_compute(&c))) {
        EXPECT(factor_info(&c, 0)->rank == 2, "%s: rank %lld", c.label, (long long)factor_info(&c, 0)->rank);
        for (int i = 0; i < COUNT(values); i++) {
            const double found = creal(matrix_get(&c.result.mirror, i, i));
            EXPECT(fabs(found - wanted[i]) <= 8 * type_eps(p.a.dtype), "%s: entry %d is %.17g", c.label, i,
                   found);
        }
    }
    factor_free(&c);
    problem_free(&p);
}
END_TEST

void add_power_tests(Suite *suite)
{
    add_test(suite, every_rule, COUNT(rules) * SCALED(COUNT(cases), SMALL_CASES));
    add_test(suite, larger_exponents, SCALED(2, 1) * SMALL_CASES);
    add_test(suite, roots_of_values_beyond_the_range, 2 * SMALL_CASES);
    add_test(suite, an_indefinite_matrix_fails_alone, SCALED(DTYPES, 2) * SMALL_CASES);
    add_test(suite, each_call_has_its_own_rule, SMALL_CASES);
    add_test(suite, a_value_at_the_cutoff_is_dropped, 2 * DTYPES);
}
