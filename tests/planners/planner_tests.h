#ifndef RESLA_TESTS_PLANNERS_PLANNER_TESTS_H
#define RESLA_TESTS_PLANNERS_PLANNER_TESTS_H

#include "runtime/base/error.h"

#include <check.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))
#define MIB ((int64_t)1 << 20)

/* The linker's --wrap calls a test's stand-in by this name. */
#define WRAPPER(name) __wrap_##name

/* Names the case of a sweep that is being checked. */
extern message current_case;

/* Unlike ck_assert, it costs no system call when it holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s: %s", current_case.text, #condition))

void add_chunk_tests(TCase *tests);
void add_group_tests(TCase *tests);
void add_solver_tests(TCase *tests);
void add_gebrd_phase_tests(TCase *tests);
void add_sytrd_phase_tests(TCase *tests);

#endif
