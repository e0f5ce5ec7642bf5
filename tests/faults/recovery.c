/* What the tests of faults share: a clean start, and the checks after a failure. */
#include "tests/faults/fault_tests.h"
#include "tests/lapack/trial.h"

void forget_messages(void)
{
    (void)resla_create(NULL, NULL);
    (void)resla_alloc(context, NULL, 1);
    (void)run_linked(&(lapack_call){GESDD, RESLA_F32, 'N', 'N', .m = -1});
}

bool is_explanation(const char *text)
{
    return *text && !strstr(text, " is NULL") && !strstr(text, "M is -1");
}

void drop_context(void)
{
    resla_destroy(context);
    context = NULL;
}

void expect_recovery(scenario *s, resla_status status, const char *label)
{
    EXPECT(status == RESLA_OK || is_explanation(resla_last_error(context)), "%s: no message", label);
    const resla_options options = scenario_options(s);
    if (!context)
        renew_context(&options);
    if (status == RESLA_OK)
        scenario_verify(s, status);
    else
        scenario_verify_input(s);
    scenario_verify(s, scenario_run(s));
}
