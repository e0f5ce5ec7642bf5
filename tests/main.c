/* resla-tests: the library's suites, on one back end.
 *
 *     RESLA_BACKEND          host or cuda; if unset or auto, the GPU where there is one
 *     RESLA_DEVICE_PROFILE   kepler or geforce, to take those cards' routes; small, those of long batches
 *     RESLA_REQUIRE_GPU=1    a skip is a failure
 *     CK_RUN_SUITE           one suite; those that need naming in the table below run only so
 *     CK_RUN_CASE            one test
 *
 * The exit status is 0 for a pass, 1 for a failure and 77 for a skip. */
#include "tests/harness/program.h"
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum need { NOTHING, NAMING, NAMING_GPU, GPU, TRACING } need;

static const struct {
    const char *name;
    void (*add_tests)(Suite *);
    need needs;
} suites[] = {
#ifdef RESLA_TESTS_CUDA
    {"first_use", add_first_use_tests, GPU},
#endif
    {"measures", add_measure_tests, NOTHING},
    {"kernels", add_kernel_tests, NOTHING},
    {"accuracy", add_accuracy_tests, NOTHING},
    {"batches", add_batch_tests, GPU},
    {"squares", add_square_tests, GPU},
    {"middle_sizes", add_middle_size_tests, GPU},
    {"triangles", add_triangle_tests, GPU},
    {"structured", add_structured_tests, NOTHING},
    {"known_faults", add_known_fault_tests, NOTHING},
    {"properties", add_property_tests, NOTHING},
    {"jobs", add_job_tests, NOTHING},
    {"status", add_status_tests, NOTHING},
    {"arguments", add_argument_tests, NOTHING},
    {"options", add_option_tests, NOTHING},
    {"plans", add_plan_tests, NOTHING},
    {"truncation", add_truncation_tests, NOTHING},
    {"randomized", add_randomized_tests, NOTHING},
    {"policies", add_policy_tests, NOTHING},
    {"progress", add_progress_tests, NOTHING},
    {"concurrency", add_concurrency_tests, NOTHING},
    {"backends", add_backend_tests, GPU},
    {"multiprocessor_limit", add_multiprocessor_limit_tests, GPU},
#ifdef RESLA_TESTS_CUDA
    {"streams", add_stream_tests, GPU},
    {"graphs", add_graph_tests, GPU},
    {"graph_memory", add_graph_memory_tests, GPU},
#if !RESLA_TESTS_EMULATED
    {"reset", add_reset_tests, NAMING_GPU},
    {"busy_card", add_busy_card_tests, NAMING_GPU},
    {"cuda_contexts", add_cuda_context_tests, GPU},
#endif
    {"signal_streams", add_signal_stream_tests, GPU},
    {"streaming", add_streaming_tests, TRACING},
    {"signal_streaming", add_signal_streaming_tests, TRACING},
    {"workspace", add_workspace_tests, GPU},
    {"tall", add_tall_tests, GPU},
    {"linalg_silence", add_linalg_silence_tests, TRACING},
    {"thresholds", add_threshold_silence_tests, TRACING},
#endif
    {"vendor", add_vendor_tests, GPU},
    {"silence", add_silence_tests, TRACING},
    {"signal_silence", add_signal_silence_tests, TRACING},
    {"regions", add_region_tests, NOTHING},
    {"regions", add_counted_region_tests, TRACING},
    /* Late, since a kernel that faults on an odd address takes every later test with it. */
    {"layouts", add_layout_tests, NOTHING},
    {"linalg", add_linalg_tests, NOTHING},
    {"fits", add_fit_tests, NOTHING},
    {"linalg_plans", add_linalg_plan_tests, NOTHING},
    {"linalg_long", add_long_linalg_tests, GPU},
    {"thresholds", add_threshold_tests, NOTHING},
    {"ridge", add_ridge_tests, NOTHING},
    {"ridge", add_ridge_silence_tests, TRACING},
    {"lists", add_list_tests, NOTHING},
    {"eigh", add_eigh_tests, NOTHING},
    {"powers", add_power_tests, NOTHING},
    {"eigh_svd", add_eigh_svd_tests, NOTHING},
    {"pinv_hermitian", add_pinv_hermitian_tests, NOTHING},
    {"qr", add_qr_tests, NOTHING},
    {"factors_properties", add_factor_property_tests, NOTHING},
    {"factors_status", add_factor_status_tests, NOTHING},
    {"factors_arguments", add_factor_argument_tests, NOTHING},
    {"factors_plans", add_factor_plan_tests, NOTHING},
#ifdef RESLA_TESTS_CUDA
    {"factors_silence", add_factor_silence_tests, TRACING},
#endif
    {"factors_layouts", add_factor_layout_tests, NOTHING},
    {"fft", add_fft_tests, NOTHING},
    {"conv", add_conv_tests, NOTHING},
    {"large", add_large_tests, NAMING},
    {"structured_large", add_large_structured_tests, NAMING_GPU},
    {"factors_large", add_large_factor_tests, NAMING},
    {"million_patches", add_million_patch_tests, NAMING_GPU},
    {"fft_large", add_fft_large_tests, NAMING},
    {"fft_memory", add_fft_memory_tests, NAMING},
};

static bool is_selected(int i)
{
    if (suites[i].needs >= NAMING_GPU && !on_gpu())
        return false;
    if (getenv("CK_RUN_SUITE"))
        return variable_is("CK_RUN_SUITE", suites[i].name);
    return suites[i].needs != NAMING && suites[i].needs != NAMING_GPU;
}

/* Zero if this process can trace; otherwise the status of the skip. */
static int skip_unless_tracing(void)
{
    resla_context *ctx = NULL;
    resla_counts counts;
    const bool can = resla_create(&ctx, NULL) == RESLA_OK &&
                     resla_trace_begin(ctx) != RESLA_ERROR_UNAVAILABLE &&
                     resla_trace_end(ctx, &counts, sizeof counts) != RESLA_ERROR_UNAVAILABLE;
    const int status = can ? EXIT_SUCCESS : skip(resla_last_error(ctx));
    resla_destroy(ctx);
    return status;
}

/* Adds to the two totals. */
static void run_suite(int i, int *run, int *failed)
{
    Suite *suite = suite_create(suites[i].name);
    suites[i].add_tests(suite);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* CUDA does not survive a fork */
    const double start = seconds_now();
    srunner_run_all(runner, getenv("CK_VERBOSITY") ? CK_ENV : CK_SILENT);
    TestResult **failures = srunner_failures(runner);
    for (int f = 0; f < srunner_ntests_failed(runner); f++)
        printf("FAILED %s: %s\n", tr_tcname(failures[f]), tr_msg(failures[f]));
    free(failures);
    if (srunner_ntests_run(runner) > 0)
        printf("%-14s %4d run, %3d failed, %6.2f s\n", suites[i].name, srunner_ntests_run(runner),
               srunner_ntests_failed(runner), seconds_now() - start);
    *run += srunner_ntests_run(runner);
    *failed += srunner_ntests_failed(runner);
    srunner_free(runner);
}

static int run_suites(void)
{
    int run = 0, failed = 0, status = EXIT_SUCCESS;
    for (int i = 0; i < COUNT(suites); i++) {
        if (!is_selected(i))
            continue;
        const int skipped = suites[i].needs == TRACING ? skip_unless_tracing() : 0;
        if (skipped)
            status = skipped;
        else if (strncmp(suites[i].name, "fft", 3) == 0 && !can_transform())
            printf("%-14s skipped in a build without FFTW\n", suites[i].name);
        else
            run_suite(i, &run, &failed);
    }
    if (run == 0)
        return skip("no test of that name can run on this back end");
    printf("%d of %d passed\n", run - failed, run);
    return failed > 0 ? EXIT_FAILURE : status;
}

int main(void)
{
    /* Waking threads costs more than the small products of the other suites do. */
    if (!variable_is("CK_RUN_SUITE", "large") && !variable_is("CK_RUN_SUITE", "structured_large"))
        openblas_set_num_threads(1);
    const int status = choose_tested_backend();
    return status == EXIT_SUCCESS ? run_suites() : status;
}
