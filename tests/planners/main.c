/* test-planners: the decisions that are made from shapes and a card's facts alone. It needs no CUDA. */
#include "tests/planners/planner_tests.h"

#include <stdlib.h>

message current_case;

int main(void)
{
    TCase *tests = tcase_create("planners");
    tcase_set_timeout(tests, 120); /* for a planner that never ends */
    add_gebrd_phase_tests(tests);
    add_sytrd_phase_tests(tests);
    add_group_tests(tests);
    add_chunk_tests(tests);
    add_solver_tests(tests);
    Suite *suite = suite_create("planners");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
