/* test-faults: the library when memory runs out, when CUDA fails, and over a long life. */
#include "api/lapack/loader.h"
#include "tests/faults/fault_tests.h"
#include "tests/harness/program.h"
#include "tests/lapack/trial.h"

#include <cblas.h>
#include <stdlib.h>

const solver_module *module_if_loaded(void)
{
    static const solver_module linked = {NULL, resla_lapack_solve, resla_is_calling_lapack};
    return &linked;
}

const solver_module *module_load(message *error)
{
    (void)error;
    return module_if_loaded();
}

int32_t run_linked(const lapack_call *arguments)
{
    int32_t info = 0;
    const lapack_arguments given = call_arguments(arguments, &info);
    lapack_serve(&given, __builtin_return_address(0));
    return info;
}

int main(void)
{
    openblas_set_num_threads(2); /* so that the host back end starts a thread of its own */
    const int status = choose_tested_backend();
    if (status != EXIT_SUCCESS)
        return status;
    Suite *suite = suite_create("faults");
#ifdef RESLA_TESTS_CUDA
    if (on_gpu()) /* first, while CUDA has still to load the kernels */
        add_full_device_tests(suite);
#endif
    add_allocation_tests(suite);
    add_queue_tests(suite);
    add_soak_tests(suite);
#ifdef RESLA_TESTS_CUDA
    if (on_gpu()) {
        add_launch_tests(suite);
        add_rare_tests(suite);
        add_gesvdp_tests(suite);
        add_failed_device_tests(suite); /* last, since CUDA is of no use afterwards */
    }
#endif
    return run_alone(suite);
}
