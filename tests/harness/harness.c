#include "tests/harness/harness.h"

#include "tests/harness/program.h"
#include "tests/support/matrix.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough to see a pattern, without one broken kernel burying every other message. */
enum { MAX_PRINTED = 12 };

resla_backend tested_backend;
resla_context *context;

static int failures;
static char first_failure[1024];

resla_options tested_options(void)
{
    resla_options options;
    resla_options_init(&options);
    options.backend = tested_backend;
    return options;
}

void renew_context(const resla_options *options)
{
    resla_destroy(context);
    context = NULL;
    REQUIRE_OK(resla_create(&context, options));
}

void limit_multiprocessors(int64_t limit)
{
    resla_options options = tested_options();
    options.multiprocessor_limit = limit;
    renew_context(&options);
}

resla_counts context_counts(void)
{
    resla_counts counts;
    REQUIRE_OK(resla_get_counts(context, &counts, sizeof counts));
    return counts;
}

static void start_test(void)
{
    const resla_options options = tested_options();
    failures = 0;
    renew_context(&options);
}

static void finish_test(void)
{
    resla_destroy(context);
    context = NULL;
    ck_assert_msg(failures == 0, "%d failed, the first: %s", failures, first_failure);
}

void add_tagged_test(Suite *suite, const TTest *test, int count, const char *tags)
{
    TCase *test_case = tcase_create(test->name);
    tcase_set_tags(test_case, tags);
    tcase_add_checked_fixture(test_case, start_test, finish_test);
    /* Tests start at different shards, so that those with one iteration are spread too. */
    const int64_t shards = larger(1, variable_or("RESLA_TEST_SHARDS", 1)),
                  first = (variable_or("RESLA_TEST_SHARD", 0) + (int64_t)strlen(test->name)) % shards;
    for (int64_t i = first; i < count; i += shards)
        tcase_add_loop_test(test_case, test, (int)i, (int)i + 1);
    suite_add_tcase(suite, test_case);
}

void add_test(Suite *suite, const TTest *test, int count)
{
    add_tagged_test(suite, test, count, strstr(test->name, "thread") ? "threads" : "");
}

void record_failure(const char *file, int line, const char *format, ...)
{
    char text[sizeof first_failure];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (failures++ == 0)
        memcpy(first_failure, text, sizeof text);
    const char *slash = strrchr(file, '/');
    if (failures <= MAX_PRINTED)
        printf("FAIL %s (%s:%d): %s\n", tcase_name(), slash ? slash + 1 : file, line, text);
}

bool expect_status(const char *file, int line, const char *what, resla_status found, resla_status wanted)
{
    if (found != wanted)
        record_failure(file, line, "%s: \"%s\" instead of \"%s\"; last error: %s", what,
                       resla_status_string(found), resla_status_string(wanted), resla_last_error(context));
    return found == wanted;
}

void expect_refused(resla_status status, const char *words)
{
    EXPECT_STATUS(words, status, RESLA_ERROR_ARGUMENT);
    EXPECT_TEXT(resla_last_error(context), words);
}

void require_ok(const char *what, resla_status status)
{
    if (status != RESLA_OK)
        ck_abort_msg("%s: %s: %s", what, resla_status_string(status), resla_last_error(context));
}

pid_t fork_for(unsigned seconds)
{
    const pid_t child = fork();
    if (child == 0)
        alarm(seconds);
    return child;
}

int child_outcome(pid_t child)
{
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int method_count(void)
{
    return on_gpu() ? MAX_METHODS : 1;
}

const char *method_name(int i)
{
    static const char *const names[MAX_METHODS] = {"gram", "jacobi", "bidiagonal", "auto"};
    return names[MAX_METHODS - method_count() + i];
}

svd_options method_options(const char *method)
{
    svd_options options;
    svd_options_init(&options);
    options.method = method;
    return options;
}
