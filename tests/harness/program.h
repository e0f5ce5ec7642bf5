/* What the main functions of test programs share. Each exits with 0 for a pass, 1 for a failure and 77 for a
 * skip, which RESLA_REQUIRE_GPU=1 turns into a failure. */
#ifndef RESLA_TESTS_HARNESS_PROGRAM_H
#define RESLA_TESTS_HARNESS_PROGRAM_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

bool variable_is(const char *name, const char *value);

/* The variable's value, or `otherwise` if it is unset. */
int64_t variable_or(const char *name, int64_t otherwise);

double seconds_now(void);

/* Says why, and returns the exit status. */
int skip(const char *why);

/* Sets tested_backend as RESLA_BACKEND says: if unset or auto, the GPU where there is one. Returns zero, or
 * the status to exit with. */
int choose_tested_backend(void);

/* Runs and frees a program's only suite, and returns the exit status. */
int run_alone(Suite *suite);

#endif
