/* Explicit plans for the functions of linalg.h. */
#include "tests/harness/linalg_call.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <string.h>

static problem problem_for(int i)
{
    const linalg_function f = (linalg_function)(i % LINALG_FUNCTIONS);
    return problem_of(dtype_of(i / LINALG_FUNCTIONS + i), (shape){f == ROTATION ? 20 : 45, 20},
                      gapped_families());
}

START_TEST(one_plan_serves_any_memory_and_strides)
{
    const linalg_function f = (linalg_function)(_i % LINALG_FUNCTIONS);
    const linalg_spec specs[] = {
        {.function = f}, {f, .input = REVERSED, .output = SCATTERED}, {f, .on_host = true}};
    problem p = problem_for(_i);
    svd_plan *plan = NULL;
    for (int j = 0; j < COUNT(specs); j++) {
        linalg_call c = linalg_new(&p, specs[(j + _i / LINALG_FUNCTIONS) % COUNT(specs)]);
        if (!plan)
            REQUIRE_OK(linalg_plan(&c, &plan));
        EXPECT(svd_plan_backend(plan) == tested_backend && svd_plan_is_silent(plan) == on_gpu() &&
                   strstr(svd_plan_describe(plan), svd_plan_method(plan)),
               "%s: %s", c.label, svd_plan_describe(plan));
        linalg_verify(&c, linalg_execute(&c, plan, NULL, 0));
        linalg_free(&c);
    }
    svd_plan_destroy(plan);
    problem_free(&p);
}
END_TEST

/* The workspace starts as NaN and is aligned to 16 bytes and no more. */
START_TEST(the_callers_workspace_is_enough)
{
    problem p = problem_for(_i);
    linalg_call c = linalg_new(
        &p, (linalg_spec){(linalg_function)(_i % LINALG_FUNCTIONS), .bare = _i >= LINALG_FUNCTIONS});
    svd_plan *plan = NULL;
    size_t held = 1;
    c.options.flags = SVD_CALLER_WORKSPACE;
    REQUIRE_OK(linalg_plan(&c, &plan));
    const size_t size = svd_plan_workspace_size(plan);
    guarded_workspace room = guarded_new(size);
    EXPECT_STATUS(c.label, linalg_execute(&c, plan, room.data, size - 1), RESLA_ERROR_ARGUMENT);
    linalg_verify(&c, linalg_execute(&c, plan, room.data, size));
    guarded_free(&room, c.label);
    REQUIRE_OK(resla_get_memory(context, &held, NULL));
    EXPECT(held == 0, "%s: the context holds %zu bytes beside the caller's workspace", c.label, held);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_call_must_be_as_planned)
{
    problem p = problem_for(LSTSQ);
    linalg_call c = linalg_new(&p, (linalg_spec){.function = LSTSQ}), spoilt;
    svd_plan *plan = NULL, *bare = NULL, *none = (svd_plan *)&c;
    REQUIRE_OK(linalg_plan(&c, &plan));
    spoilt = c, spoilt.b.view.cols--;
    expect_refused(linalg_execute(&spoilt, plan, NULL, 0), "b.cols is not what the plan");
    expect_refused(linalg_plan(&spoilt, &none), "x.cols");
    EXPECT(!none, "a refused plan was not cleared");
    spoilt = c, spoilt.outputs[1].host = NULL;
    expect_refused(linalg_execute(&spoilt, plan, NULL, 0), "residuals is NULL");
    REQUIRE_OK(linalg_plan(&spoilt, &bare));
    expect_refused(linalg_execute(&c, bare, NULL, 0), "residuals.");
    spoilt = c, spoilt.outputs[0].view.data = c.b.view.data;
    expect_refused(linalg_execute(&spoilt, plan, NULL, 0), "x.data overlaps b.data");
    spoilt = c, spoilt.spec.function = POLAR;
    expect_refused(linalg_execute(&spoilt, plan, NULL, 0), "only svd_plan_execute_lstsq can");
    expect_refused(linalg_plan(&c, NULL), "plan is NULL");
    EXPECT_STATUS("no plan", linalg_execute(&c, NULL, NULL, 0), RESLA_ERROR_ARGUMENT);
    linalg_fetch(&c);
    for (int i = 0; i < MAX_OUTPUTS; i++)
        EXPECT(operand_is_untouched(&c.outputs[i]), "a refused call wrote output %d", i);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_plan_rebuilds_from_thin_and_full_factors)
{
    problem p = problem_for(FILTER + _i * LINALG_FUNCTIONS);
    call f = call_new(&p, (call_spec){.job = _i % 2 ? JOB_FULL : JOB_THIN});
    linalg_call c = linalg_new(&p, (linalg_spec){FILTER, .bare = true});
    svd_plan *plan = NULL;
    REQUIRE_OK(svd_plan_create_rebuild(context, &plan, &f.u.view, &f.s.view, &f.vh.view, &c.outputs[0].view,
                                       c.first, c.count, c.shrink, NULL));
    REQUIRE_OK(call_compute(&f));
    linalg_verify(
        &c, svd_plan_execute_rebuild(plan, &f.u.view, &f.s.view, &f.vh.view, &c.outputs[0].view, NULL, 0));
    linalg_free(&c);
    call_free(&f);
    problem_free(&p);
}
END_TEST

void add_linalg_plan_tests(Suite *suite)
{
    add_test(suite, one_plan_serves_any_memory_and_strides, 3 * LINALG_FUNCTIONS);
    add_test(suite, the_callers_workspace_is_enough, 2 * LINALG_FUNCTIONS);
    add_test(suite, a_call_must_be_as_planned, 1);
    add_test(suite, a_plan_rebuilds_from_thin_and_full_factors, DTYPES);
}
