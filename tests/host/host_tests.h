#ifndef RESLA_TESTS_HOST_HOST_TESTS_H
#define RESLA_TESTS_HOST_HOST_TESTS_H

#include <check.h>

void add_driver_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_ring_tests(Suite *suite);
void add_thread_tests(Suite *suite);

#endif
