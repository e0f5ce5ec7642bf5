/* Transforms and convolutions in chunks. */
#include "tests/harness/limits.h"
#include "tests/harness/signal_call.h"
#include "tests/harness/trace.h"
#include "tests/suites/suites.h"

static size_t bytes_of(const array *x)
{
    const extents shape = extents_of(&x->view);
    return x->view.dtype ? (size_t)extents_size(&shape) * resla_dtype_size(x->view.dtype) : 0;
}

static const char *description_of(const signal_call *c)
{
    return c->spec.mode ? conv_plan_describe(c->convolution) : fft_plan_describe(c->transform);
}

/* The call's plan belongs to the old context. */
static void limit_call(signal_call *c, size_t limit, int device_count)
{
    c->transform = NULL;
    c->convolution = NULL;
    limit_context(limit, device_count);
}

static const signal_spec on_host[] = {
    {.shape = SHAPE(301, 64)},
    {.shape = SHAPE(2, 203, 35), .inverse = true, .input = ARRAY_PADDED, .output = ARRAY_SCATTERED},
    {.shape = SHAPE(6, 211, 10), .axes = AXES(0, 2), .norm = FFT_NORM_ORTHO, .input = ARRAY_REVERSED},
    {.shape = SHAPE(257, 50), .place = IN_PADDED_PLACE},
    {.shape = SHAPE(307, 100), .filter = SHAPE(1, 7), .mode = CONV_FULL},
    {.shape = SHAPE(211, 90), .filter = SHAPE(211, 3), .mode = CONV_VALID, .method = "cufft"},
    {.shape = SHAPE(199, 12, 20),
     .filter = SHAPE(1, 3, 3),
     .last = 2,
     .mode = CONV_SAME,
     .output = ARRAY_PADDED},
    {.shape = SHAPE(4, 61, 100),
     .filter = SHAPE(1, 1, 7),
     .mode = CONV_CAUSAL,
     .border = CONV_BORDER_REFLECT,
     .passed_channels = 4},
};

START_TEST(host_signals_several_times_the_limit)
{
    signal_spec spec = on_host[_i / DTYPES];
    spec.on_host = ON_HOST_ALL;
    const int device_count = 1 + (_i + _i / DTYPES) % 2;
    signal_call c = signal_new(dtype_of(_i), spec);
    const size_t limit = (bytes_of(&c.in) + bytes_of(&c.out)) / 3;
    limit_call(&c, limit, device_count);
    signal_verify(&c, signal_compute(&c));
    const size_t filters = bytes_of(&c.filter) * (size_t)(spec.filter.n[0] == 1 ? device_count : 1);
    expect_traffic((resla_counts){0}, bytes_of(&c.in) + filters, bytes_of(&c.out), c.label);
    REQUIRE_OK(signal_plan(&c));
    EXPECT_TEXT(description_of(&c), "chunks");
    signal_verify(&c, signal_execute(&c, NULL, 0));
    expect_peak_within(limit, c.label);
    signal_free(&c);
}
END_TEST

/* By one pass, and by way of the workspace. */
START_TEST(host_images_several_times_the_limit)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(101, 9, 21, 3),
                                                        .filter = SHAPE(1, 3, 4, 1),
                                                        .axes = AXES(1, 2),
                                                        .mode = CONV_SAME,
                                                        .method = _i ? "cufft" : "fused",
                                                        .on_host = ON_HOST_ALL,
                                                        .input = _i ? ARRAY_PADDED : ARRAY_ROW_MAJOR,
                                                        .in_type = RESLA_U8,
                                                        .out_type = RESLA_U16,
                                                        .border = CONV_BORDER_MIRROR,
                                                        .channel_axis = 3,
                                                        .passed_channels = 1});
    const size_t limit = bytes_of(&c.out);
    limit_call(&c, limit, 1);
    REQUIRE_OK(signal_plan(&c));
    EXPECT_TEXT(description_of(&c), "chunks");
    signal_verify(&c, signal_execute(&c, NULL, 0));
    expect_peak_within(limit, c.label);
    signal_free(&c);
}
END_TEST

START_TEST(long_signals_overlap_without_a_limit)
{
    signal_call c =
        signal_new(RESLA_C128, (signal_spec){.shape = SHAPE(100003, 8),
                                             .on_host = _i ? ON_HOST_ALL : ON_HOST_IN | ON_HOST_OUT,
                                             .filter = SHAPE(1, 2),
                                             .mode = _i ? 0 : CONV_SAME});
    limit_call(&c, RESLA_FREE_MEMORY, 2);
    REQUIRE_OK(signal_plan(&c));
    EXPECT_TEXT(description_of(&c), "chunks");
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_free(&c);
}
END_TEST

/* Each of them needs a workspace. Odd rows of reals start at addresses that cuFFT cannot take. */
static const signal_spec resident[] = {
    {.shape = SHAPE(203, 35), .input = ARRAY_REVERSED},
    {.shape = SHAPE(101, 6, 9), .last = 2, .inverse = true, .input = ARRAY_REVERSED},
    {.shape = SHAPE(211, 91), .filter = SHAPE(1, 9), .mode = CONV_FULL, .method = "cufft"},
    {.shape = SHAPE(211, 63), .filter = SHAPE(211, 2), .mode = CONV_CIRCULAR, .method = "cufft"},
};

START_TEST(resident_signals_are_chunked_silently)
{
    signal_call c = signal_new(dtype_of(_i), resident[_i / DTYPES]);
    const size_t limit = bytes_of(&c.in) / 3;
    limit_call(&c, limit, 1);
    signal_verify(&c, signal_compute(&c));
    REQUIRE_OK(signal_plan(&c));
    REQUIRE_OK(resla_trace_begin(context));
    const resla_status status = signal_execute(&c, NULL, 0);
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), c.label, seen);
    signal_verify(&c, status);
    expect_peak_within(limit, c.label);
    signal_free(&c);
}
END_TEST

START_TEST(a_signal_that_does_not_fit_is_refused)
{
    signal_call c = signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(1 + _i % 3, 512),
                                                           .on_host = ON_HOST_ALL,
                                                           .mode = _i < DTYPES ? 0 : CONV_FULL,
                                                           .filter = SHAPE(1, 9),
                                                           .method = "cufft"});
    limit_call(&c, 1000, 1);
    EXPECT_STATUS(c.label, signal_compute(&c), RESLA_ERROR_MEMORY);
    const size_t needed = bytes_needed();
    signal_expect_untouched(&c, "the limit");
    limit_call(&c, needed, 1);
    signal_verify(&c, signal_compute(&c));
    expect_peak_within(needed, c.label);
    signal_free(&c);
}
END_TEST

/* Its chunks would be of one signal each, if it were divided along the first axis. */
START_TEST(a_repeated_spectrum_is_not_spent)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(40, 30, 8, 16),
                                                        .last = 2,
                                                        .inverse = true,
                                                        .input = ARRAY_BROADCAST,
                                                        .on_host = ON_HOST_ALL});
    limit_call(&c, bytes_of(&c.out) / 4, 1);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

START_TEST(a_cached_plan_gives_way_to_a_filter)
{
    signal_call c = signal_new(RESLA_C64, (signal_spec){.shape = SHAPE(600, 64), .on_host = ON_HOST_ALL}),
                bank = signal_new(RESLA_F64, (signal_spec){.shape = SHAPE(200, 64),
                                                           .filter = SHAPE(200, 64),
                                                           .mode = CONV_SAME,
                                                           .method = "direct"});
    const size_t limit = bytes_of(&bank.filter) * 3 / 2;
    limit_call(&c, limit, 1);
    signal_verify(&c, signal_compute(&c));
    REQUIRE_OK(signal_plan(&bank));
    signal_verify(&c, signal_compute(&c));
    signal_verify(&bank, signal_execute(&bank, NULL, 0));
    expect_peak_within(limit, c.label);
    signal_free(&bank);
    signal_free(&c);
}
END_TEST

void add_signal_streaming_tests(Suite *suite)
{
    add_test(suite, host_signals_several_times_the_limit, DTYPES * COUNT(on_host));
    add_test(suite, host_images_several_times_the_limit, 2);
    add_test(suite, long_signals_overlap_without_a_limit, 2);
    add_test(suite, resident_signals_are_chunked_silently, DTYPES * COUNT(resident));
    add_test(suite, a_signal_that_does_not_fit_is_refused, 2 * DTYPES);
    add_test(suite, a_repeated_spectrum_is_not_spent, 1);
    add_test(suite, a_cached_plan_gives_way_to_a_filter, 1);
}
