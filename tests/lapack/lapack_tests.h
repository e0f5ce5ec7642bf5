#ifndef RESLA_TESTS_LAPACK_LAPACK_TESTS_H
#define RESLA_TESTS_LAPACK_LAPACK_TESTS_H

#include "tests/harness/program.h"
#include "tests/lapack/trial.h"

/* Whether RESLA_BACKEND leaves the choice to the library. */
bool backend_is_free(void);

/* Returns INFO, and expects the log to name the place where a small or a large call belongs. */
int32_t run_in_its_place(const trial *t, bool is_large);

/* The same for any call, whose line in the log begins with the label. */
int32_t run_logged(const lapack_call *arguments, const char *label, bool is_large);

void add_convention_tests(Suite *suite);
void add_cuda_program_tests(Suite *suite);
void add_gelsd_tests(Suite *suite);
void add_routing_tests(Suite *suite);
void add_syevd_tests(Suite *suite);
void add_workspace_tests(Suite *suite);

#endif
