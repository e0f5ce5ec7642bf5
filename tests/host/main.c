/* test-host: what the host back end asks of LAPACK, and from which threads. */
#include "tests/harness/harness.h"
#include "tests/harness/program.h"
#include "tests/host/host_tests.h"

#include <cblas.h>
#include <stdio.h>

int main(void)
{
    tested_backend = RESLA_BACKEND_HOST;
    openblas_set_num_threads(1);
    Suite *suite = suite_create("host");
    add_memory_tests(suite); /* before anything has called OpenBLAS */
    add_driver_tests(suite);
    add_ring_tests(suite);
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        puts("The thread tests are left out, since this OpenBLAS is sequential.");
    else
        add_thread_tests(suite);
    return run_alone(suite);
}
