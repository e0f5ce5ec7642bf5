/* eigh_svd: its jobs, plans and refusals. */
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

static const int64_t sizes[] = {3, SCALED(20, 6), 1, 2, 70};

static problem new_problem(int i, family_list families)
{
    const int64_t n = sizes[i % COUNT(sizes)];
    return as_hermitian(problem_of(dtype_of(i), (shape){n, n}, families));
}

static resla_status compute(const call *c, const eigh_options *options)
{
    return eigh_svd(context, &c->a.view, view_or_null(&c->u), &c->s.view, view_or_null(&c->vh),
                    c->info.view.data, options);
}

static resla_status create(const call *c, eigh_plan **plan)
{
    return eigh_plan_create_svd(context, plan, &c->a.view, view_or_null(&c->u), &c->s.view,
                                view_or_null(&c->vh), NULL);
}

static resla_status execute(const call *c, eigh_plan *plan)
{
    return eigh_plan_execute_svd(plan, &c->a.view, view_or_null(&c->u), &c->s.view, view_or_null(&c->vh),
                                 c->info.view.data, NULL, 0);
}

/* The same data as a problem whose references are singular values. */
static problem as_general(problem p)
{
    p.is_hermitian = false;
    return p;
}

START_TEST(the_svd_keeps_its_contract)
{
    static const job jobs[] = {JOB_THIN, JOB_VALUES, JOB_THIN_U, JOB_THIN_VH};
    problem p = as_general(new_problem(_i, mixed_hermitian_families()));
    for (int j = 0; j < COUNT(jobs); j++) {
        call c = call_new(&p, (call_spec){.job = jobs[j],
                                          .on_host = j == _i % 8 ? HOST_ALL : 0,
                                          .input = (arrangement)((_i + j) % ARRANGEMENTS),
                                          .output = (arrangement)((_i + j) % REVERSED)});
        eigh_options options;
        eigh_options_init(&options);
        options.flags = (_i + j) % 2 ? EIGH_UPPER : 0;
        verify_outcome(&c, compute(&c, &options));
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* Every value has an opposite, or is zero, so the order must break ties without repeating a vector. */
START_TEST(opposite_values_each_get_a_place)
{
    const int n = 4 + _i;
    problem p = problem_of(dtype_of(_i), (shape){n, n}, only(&zero_family));
    for (int i = 0; i < n / 2; i++) {
        matrix_set(&p.a, i, n - 1 - i, 1 + i % 2);
        matrix_set(&p.a, n - 1 - i, i, 1 + i % 2);
    }
    call c = call_new(&p, (call_spec){0});
    eigh_plan *plan = NULL;
    REQUIRE_OK(create(&c, &plan));
    EXPECT(eigh_plan_is_silent(plan) == on_gpu(), "%s", eigh_plan_describe(plan));
    verify_outcome(&c, execute(&c, plan));
    eigh_plan_destroy(plan);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_nan_fails_one_svd)
{
    problem p = as_general(new_problem(_i, mixed_hermitian_families()));
    const resla_matrix spoilt = matrix_at(&p.a, 1);
    matrix_set(&spoilt, spoilt.rows - 1, 0, NAN);
    call c = call_new(&p, (call_spec){0});
    expect_reported_once(c.label, compute(&c, NULL), RESLA_ERROR_NOT_FINITE, on_gpu());
    call_fetch(&c);
    verify_not_finite(&c, 1);
    verify_matrix(&c, 0);
    verify_matrix(&c, 2);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(wrong_arguments_are_named)
{
    problem p = new_problem(0, only(&zero_family));
    call c = call_new(&p, (call_spec){0}), spoilt;
    eigh_plan *plan = NULL;
    spoilt = c, spoilt.s.view.rows--;
    expect_refused(compute(&spoilt, NULL), "s.rows");
    spoilt = c, spoilt.vh.view.rows--;
    expect_refused(compute(&spoilt, NULL), "vh.rows");
    spoilt = c, spoilt.u.view.dtype = RESLA_C64;
    expect_refused(compute(&spoilt, NULL), "u.dtype");
    REQUIRE_OK(create(&c, &plan));
    spoilt = c, spoilt.u.host = NULL;
    expect_refused(execute(&spoilt, plan), "u.cols is not what the plan");
    expect_refused(call_execute(&c, (svd_plan *)plan, NULL, 0), "only eigh_plan_execute_svd can");
    call_fetch(&c);
    EXPECT(call_outputs_are_untouched(&c), "a refused call wrote an output");
    eigh_plan_destroy(plan);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_eigh_svd_tests(Suite *suite)
{
    add_test(suite, the_svd_keeps_its_contract, SCALED(COUNT(sizes), 1) * DTYPES);
    add_test(suite, opposite_values_each_get_a_place, DTYPES);
    add_test(suite, a_nan_fails_one_svd, DTYPES);
    add_test(suite, wrong_arguments_are_named, 1);
}
