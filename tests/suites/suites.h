/* The tests of this folder. main.c gives the suites their names. */
#ifndef RESLA_TESTS_SUITES_SUITES_H
#define RESLA_TESTS_SUITES_SUITES_H

#include <check.h>

void add_accuracy_tests(Suite *suite);
void add_argument_tests(Suite *suite);
void add_backend_tests(Suite *suite);
void add_busy_card_tests(Suite *suite);
void add_concurrency_tests(Suite *suite);
void add_conv_tests(Suite *suite);
void add_eigh_tests(Suite *suite);
void add_power_tests(Suite *suite);
void add_eigh_svd_tests(Suite *suite);
void add_pinv_hermitian_tests(Suite *suite);
void add_qr_tests(Suite *suite);
void add_factor_argument_tests(Suite *suite);
void add_factor_layout_tests(Suite *suite);
void add_factor_plan_tests(Suite *suite);
void add_factor_property_tests(Suite *suite);
void add_factor_silence_tests(Suite *suite);
void add_factor_status_tests(Suite *suite);
void add_large_factor_tests(Suite *suite);
void add_fft_tests(Suite *suite);
void add_fft_large_tests(Suite *suite);
void add_fft_memory_tests(Suite *suite);
void add_cuda_context_tests(Suite *suite);
void add_first_use_tests(Suite *suite);
void add_graph_memory_tests(Suite *suite);
void add_reset_tests(Suite *suite);
void add_graph_tests(Suite *suite);
void add_job_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_batch_tests(Suite *suite);
void add_known_fault_tests(Suite *suite);
void add_large_tests(Suite *suite);
void add_large_structured_tests(Suite *suite);
void add_structured_tests(Suite *suite);
void add_layout_tests(Suite *suite);
void add_linalg_tests(Suite *suite);
void add_fit_tests(Suite *suite);
void add_linalg_plan_tests(Suite *suite);
void add_long_linalg_tests(Suite *suite);
void add_workspace_tests(Suite *suite);
void add_linalg_silence_tests(Suite *suite);
void add_threshold_tests(Suite *suite);
void add_threshold_silence_tests(Suite *suite);
void add_million_patch_tests(Suite *suite);
void add_ridge_tests(Suite *suite);
void add_ridge_silence_tests(Suite *suite);
void add_list_tests(Suite *suite);
void add_measure_tests(Suite *suite);
void add_multiprocessor_limit_tests(Suite *suite);
void add_option_tests(Suite *suite);
void add_plan_tests(Suite *suite);
void add_policy_tests(Suite *suite);
void add_progress_tests(Suite *suite);
void add_property_tests(Suite *suite);
void add_randomized_tests(Suite *suite);
void add_region_tests(Suite *suite);
void add_counted_region_tests(Suite *suite);
void add_signal_silence_tests(Suite *suite);
void add_signal_stream_tests(Suite *suite);
void add_signal_streaming_tests(Suite *suite);
void add_silence_tests(Suite *suite);
void add_square_tests(Suite *suite);
void add_triangle_tests(Suite *suite);
void add_middle_size_tests(Suite *suite);
void add_status_tests(Suite *suite);
void add_stream_tests(Suite *suite);
void add_streaming_tests(Suite *suite);
void add_tall_tests(Suite *suite);
void add_truncation_tests(Suite *suite);
void add_vendor_tests(Suite *suite);

/* Parts of the suites above. */
void add_conv_argument_tests(Suite *suite);
void add_conv_image_tests(Suite *suite);
void add_conv_volume_tests(Suite *suite);
void add_conv_plan_tests(Suite *suite);
void add_conv_process_tests(Suite *suite);
void add_cuda_region_tests(Suite *suite);
void add_conv_stray_tests(Suite *suite);
void add_direct_conv_tests(Suite *suite);
void add_fused_conv_tests(Suite *suite);
void add_factor_kernel_tests(Suite *suite);
void add_factor_measure_tests(Suite *suite);
void add_fft_argument_tests(Suite *suite);
void add_fft_cache_tests(Suite *suite);
void add_fused_fft_tests(Suite *suite);
void add_cosine_tests(Suite *suite);
void add_fft_item_tests(Suite *suite);
void add_fft_plan_tests(Suite *suite);
void add_fft_process_tests(Suite *suite);
void add_fft_property_tests(Suite *suite);
void add_signal_kernel_tests(Suite *suite);

#endif
