#include "tests/harness/program.h"

#include "tests/harness/harness.h"
#include "tests/support/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_SKIP = 77 };

bool variable_is(const char *name, const char *value)
{
    const char *found = getenv(name);
    return found && strcmp(found, value) == 0;
}

int64_t variable_or(const char *name, int64_t otherwise)
{
    const char *text = getenv(name);
    char *end = NULL;
    const int64_t value = text ? strtoll(text, &end, 10) : otherwise;
    if (text && (end == text || *end || value < 0))
        give_up("a variable that should be a count is not");
    return value;
}

double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int skip(const char *why)
{
    const bool required = variable_is("RESLA_REQUIRE_GPU", "1");
    printf("%s: %s\n", required ? "FAIL, since RESLA_REQUIRE_GPU=1" : "SKIP", why);
    return required ? EXIT_FAILURE : EXIT_SKIP;
}

int choose_tested_backend(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    resla_context *ctx = NULL;
    const resla_status created = resla_create(&ctx, NULL);
    if (created == RESLA_ERROR_NO_DEVICE)
        return skip(resla_last_error(NULL));
    if (created != RESLA_OK) {
        printf("FAIL: %s\n", resla_last_error(NULL));
        return EXIT_FAILURE;
    }
    tested_backend = resla_get_backend(ctx);
    printf("%s\n", resla_describe(ctx));
    resla_destroy(ctx);
    if (!on_gpu() && !variable_is("RESLA_BACKEND", "host") && variable_is("RESLA_REQUIRE_GPU", "1"))
        return skip("there is no usable GPU");
    return EXIT_SUCCESS;
}

int run_alone(Suite *suite)
{
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* neither CUDA nor OpenMP survives a fork */
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (run == 0)
        return skip("no test of that name can run on this back end");
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
