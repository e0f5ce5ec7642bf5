/* test-lapack: libresla_lapack, found by link order, under the back end that RESLA_BACKEND names. */
#define _GNU_SOURCE
#include "tests/lapack/lapack_tests.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdlib.h>

bool backend_is_free(void)
{
    return !getenv("RESLA_BACKEND") || variable_is("RESLA_BACKEND", "auto");
}

int32_t run_linked(const lapack_call *arguments)
{
    return run_from(RTLD_DEFAULT, arguments);
}

int main(void)
{
    openblas_set_num_threads(1);
    const int status = choose_tested_backend();
    if (status != EXIT_SUCCESS)
        return status;
    Suite *suite = suite_create("lapack");
    if (on_gpu()) /* first, while the pool has still to make a context */
        add_cuda_program_tests(suite);
    add_convention_tests(suite);
    add_gelsd_tests(suite);
    add_syevd_tests(suite);
    add_workspace_tests(suite);
    add_routing_tests(suite);
    return run_alone(suite);
}
