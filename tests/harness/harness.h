/* What every test shares: a fresh context, and failures that do not hide one another. */
#ifndef RESLA_TESTS_HARNESS_HARNESS_H
#define RESLA_TESTS_HARNESS_HARNESS_H

#include <check.h>
#include <resla/resla.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))

/* A size or a count of iterations, and what takes its place on the emulated card, which is far slower. */
#if RESLA_TESTS_EMULATED
#define SCALED(full, emulated) (0 ? (full) : (emulated))
#else
#define SCALED(full, emulated) (full)
#endif

/* The back end under test, never "auto", which would send small host data past the GPU. */
extern resla_backend tested_backend;

/* Made before each test and destroyed after it. */
extern resla_context *context;

static inline bool on_gpu(void)
{
    return tested_backend == RESLA_BACKEND_CUDA;
}

/* The defaults, on the back end under test. */
resla_options tested_options(void);

/* Replaces `context` by a new one. */
void renew_context(const resla_options *options);

/* The same, with the defaults but for multiprocessor_limit. */
void limit_multiprocessors(int64_t limit);

/* What `context` has counted so far. */
resla_counts context_counts(void);

/* Adds a test as a Check case of its own name, run with _i from 0 to count - 1. If that name speaks of
 * threads, CK_INCLUDE_TAGS=threads selects it. With RESLA_TEST_SHARDS=n, processes whose RESLA_TEST_SHARD
 * goes from 0 to n - 1 share the iterations. */
void add_test(Suite *suite, const TTest *test, int count);

/* With tags for tests/CMakeLists.txt to select by: "alone" needs the card to itself, and "long" takes long.
 */
void add_tagged_test(Suite *suite, const TTest *test, int count, const char *tags);

/* Prints at once and lets the test go on; it fails when it ends. For the main thread only. */
void record_failure(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Evaluates to the condition. */
#define EXPECT(condition, ...) ((condition) ? true : (record_failure(__FILE__, __LINE__, __VA_ARGS__), false))

bool expect_status(const char *file, int line, const char *what, resla_status found, resla_status wanted);
#define EXPECT_STATUS(what, call, wanted) expect_status(__FILE__, __LINE__, what, call, wanted)

#define EXPECT_TEXT(text, part) EXPECT(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

/* Expects RESLA_ERROR_ARGUMENT, and these words in the last error. */
void expect_refused(resla_status status, const char *words);

/* For steps without which the test cannot go on. */
void require_ok(const char *what, resla_status status);
#define REQUIRE_OK(call) require_ok(#call, call)

/* Forks. The child gets zero, and is ended by an alarm if it hangs for that long. */
pid_t fork_for(unsigned seconds);

/* Waits, and returns the child's exit status, or minus the signal that ended it. */
int child_outcome(pid_t child);

/* Loop tests take the type from their index, and leave the rest of it for a table. */
enum { DTYPES = 4 };

static inline resla_dtype dtype_of(int i)
{
    return (resla_dtype)(RESLA_F32 + i % DTYPES);
}

/* The methods that the error bounds apply to on this back end; "auto" is the last. */
enum { MAX_METHODS = 4 };
int method_count(void);
const char *method_name(int i);

/* The defaults, with this method. */
svd_options method_options(const char *method);

#endif
