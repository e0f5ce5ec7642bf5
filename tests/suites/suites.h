/* One function for each file of this folder. main.c gives the suites their names. */
#ifndef RESLA_TESTS_SUITES_SUITES_H
#define RESLA_TESTS_SUITES_SUITES_H

#include <check.h>

void add_accuracy_tests(Suite *suite);
void add_job_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_known_fault_tests(Suite *suite);
void add_large_tests(Suite *suite);
void add_layout_tests(Suite *suite);

#endif
