#include "tests/cli/support.h"

#include <stdlib.h>

int main(void)
{
    Suite *suite = suite_create("cli");
    suite_add_tcase(suite, market_tests());
    suite_add_tcase(suite, npy_tests());
    suite_add_tcase(suite, table_tests());
    suite_add_tcase(suite, format_tests());
    suite_add_tcase(suite, program_tests());
    suite_add_tcase(suite, large_tests());
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
