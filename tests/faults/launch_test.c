/* A launch that CUDA refuses. */
#include "tests/faults/fault_tests.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

/* One launch is refused, and the others go through. */
static int64_t launches, refused = -1;

static bool refuses(void)
{
    return launches++ == refused;
}

cudaError_t WRAPPER(cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared, cudaStream_t stream)
{
    return refuses() ? cudaErrorLaunchOutOfResources
                     : cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

cudaError_t WRAPPER(cudaLaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                                 size_t shared, cudaStream_t stream)
{
    return refuses() ? cudaErrorCooperativeLaunchTooLarge
                     : cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared, stream);
}

cudaError_t WRAPPER(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel,
                                         void **arguments)
{
    return refuses() ? cudaErrorInvalidValue : cudaLaunchKernelExC(config, kernel, arguments);
}

/* Where a solve is thousands of launches, the later ones are sampled. */
static int64_t next_launch(int64_t number)
{
    return number + 1 + number / 128 * 16;
}

START_TEST(every_launch)
{
    scenario *s = scenario_new(_i);
    const resla_options options = scenario_options(s);
    renew_context(&options);
    launches = 0;
    scenario_verify(s, scenario_run(s));
    const int64_t count = launches;
    for (int64_t number = 0; number < count; number = next_launch(number)) {
        char label[384];
        snprintf(label, sizeof label, "%s, launch %lld of %lld", s->label, (long long)number,
                 (long long)count);
        launches = 0;
        refused = number;
        const resla_status status = scenario_run(s);
        refused = -1;
        if (EXPECT_STATUS(label, status, RESLA_ERROR_DEVICE))
            EXPECT_TEXT(resla_last_error(context), "launching a kernel");
        EXPECT(launches == number + 1, "%s: %lld more followed", label, (long long)(launches - number - 1));
        REQUIRE_OK(resla_synchronize(context));
        scenario_verify_input(s);
    }
    scenario_verify(s, scenario_run(s));
    scenario_free(s);
}
END_TEST

void add_launch_tests(Suite *suite)
{
    add_test(suite, every_launch, scenario_count());
}
