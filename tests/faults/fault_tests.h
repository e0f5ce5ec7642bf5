#ifndef RESLA_TESTS_FAULTS_FAULT_TESTS_H
#define RESLA_TESTS_FAULTS_FAULT_TESTS_H

#include "tests/faults/scenario.h"
#include "tests/faults/supply.h"

void add_allocation_tests(Suite *suite);
void add_launch_tests(Suite *suite);
void add_rare_tests(Suite *suite);
void add_gesvdp_tests(Suite *suite);
void add_queue_tests(Suite *suite);
void add_soak_tests(Suite *suite);
void add_full_device_tests(Suite *suite);
void add_failed_device_tests(Suite *suite);

/* Runs a kernel that traps, and returns whether CUDA reports it. */
bool break_cuda(void);

/* Messages stay until the next failure. The first overwrites those of the thread, of `context` and of
 * libresla_lapack, and the second says whether a failure has explained itself since. */
void forget_messages(void);
bool is_explanation(const char *text);

/* Leaves `context` NULL. */
void drop_context(void);

/* After a run under want of memory: a success must be right, and a failure must explain itself and keep the
 * input. Then the same context must succeed. `context` is NULL if it could not be made. */
void expect_recovery(scenario *s, resla_status status, const char *label);

#endif
