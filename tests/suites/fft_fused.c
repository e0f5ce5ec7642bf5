/* The GPU's own transforms: every radix, chirps, several axes in one pass, layouts, and when they are chosen.
 */
#include "tests/harness/launches.h"
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

/* Real and complex, forward and inverse, in the two precisions in turn. */
static void verify_every_kind(signal_spec spec, int row)
{
    spec.method = "fused";
    for (int kind = 0; kind < 4; kind++) {
        spec.inverse = kind / 2;
        const resla_dtype real = (row + kind / 2 + kind) % 2 ? RESLA_F64 : RESLA_F32;
        compute_and_verify(kind % 2 ? type_as_complex(real) : real, spec);
    }
}

/* Each radix alone and then among others; and chirps whose windows are odd, just long enough, and far too
 * long. */
static const int64_t lengths[] = {2,   3,   4,   5,   6,   7,   8,    9,  10, 12, 16,  14,  45,  49,  72,
                                  100, 144, 210, 256, 675, 960, 2048, 11, 13, 23, 127, 131, 257, 509, 1009};

START_TEST(fused_lengths)
{
    verify_every_kind((signal_spec){.shape = SHAPE(3, lengths[_i]), .norm = (fft_norm)(_i % 3)}, _i);
}
END_TEST

static const signal_spec layout_cases[] = {
    {.shape = SHAPE(3, 32, 32), .last = 2, .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(3, 28, 15), .axes = AXES(2, 1)},
    {.shape = SHAPE(2, 6, 10, 8), .last = 3, .norm = FFT_NORM_FORWARD},
    {.shape = SHAPE(6, 10, 21), .axes = AXES(0, 1)},
    {.shape = SHAPE(37, 19), .axes = AXES(0)},
    {.shape = SHAPE(2, 37, 1, 41), .last = 3},
    {.shape = SHAPE(12, 3, 37, 10), .axes = AXES(3, 0, 2), .norm = FFT_NORM_FORWARD},
    {.shape = SHAPE(5, 37), .input = ARRAY_REVERSED, .output = ARRAY_SCATTERED},
    {.shape = SHAPE(5, 37), .input = ARRAY_BROADCAST, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(5, 12, 20), .last = 2, .input = ARRAY_SCATTERED, .output = ARRAY_INTERLEAVED},
    {.shape = SHAPE(5, 37), .input = ARRAY_SHIFTED, .output = ARRAY_PADDED},
    {.shape = SHAPE(5, 37), .place = IN_PADDED_PLACE},
    {.shape = SHAPE(5, 37), .place = IN_PLACE, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 37, 20), .last = 2, .place = IN_PADDED_PLACE},
    {.shape = SHAPE(3, 37, 20), .last = 2, .place = IN_PLACE, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 37, 20), .last = 2, .on_host = ON_HOST_ALL, .input = ARRAY_REVERSED},
};

START_TEST(fused_layouts)
{
    verify_every_kind(layout_cases[_i], _i);
}
END_TEST

/* Blocks take several lines only when there are many. The last has fewer. */
START_TEST(blocks_of_many_lines)
{
    const signal_spec specs[] = {{.shape = SHAPE(1003, 37)},
                                 {.shape = SHAPE(1003, 6, 8), .last = 2},
                                 {.shape = SHAPE(37, 1003), .axes = AXES(0)},
                                 {.shape = SHAPE(7, 20, 301), .axes = AXES(1)}};
    limit_multiprocessors(2);
    verify_every_kind(specs[_i], _i);
}
END_TEST

static const struct {
    signal_spec spec;
    const char *method;
} choices[] = {
    {{.shape = SHAPE(500000, 127)}, "fused"},
    {{.shape = SHAPE(65536, 1009)}, "fused"},
    {{.shape = SHAPE(32768, 2006)}, "fused"},
    {{.shape = SHAPE(16384, 64, 64), .last = 2}, "fused"},
    {{.shape = SHAPE(65536, 1024), .inverse = true}, "fused"},
    {{.shape = SHAPE(65536, 1024)}, "cufft"},
    {{.shape = SHAPE(65536, 1001)}, "cufft"},
    {{.shape = SHAPE(15000, 33, 33), .last = 2, .inverse = true}, "cufft"},
    {{.shape = SHAPE(16, 2048, 2048), .last = 2}, "cufft"},
    {{.shape = SHAPE(16, 100003)}, "cufft"},
};

START_TEST(cufft_is_kept_where_it_is_as_fast)
{
    const signal_spec *spec = &choices[_i].spec;
    const resla_array a = array_view(RESLA_C64, spec->shape, ARRAY_ROW_MAJOR);
    fft_options options;
    fft_options_init(&options);
    options.flags = FFT_CALLER_WORKSPACE;
    fft_plan *plan = NULL;
    REQUIRE_OK(fft_plan_create(context, &plan, &a, &a, spec->shape.ndim - 1, NULL,
                               spec->inverse ? FFT_INVERSE : FFT_FORWARD, &options));
    EXPECT(strcmp(fft_plan_method(plan), choices[_i].method) == 0, "row %d: %s", _i, fft_plan_describe(plan));
    fft_plan_destroy(plan);
}
END_TEST

/* The largest that any card holds. Where this one cannot, it says so. */
static const signal_spec largest[] = {{.shape = SHAPE(2, 16384)},
                                      {.shape = SHAPE(2, 8191)},
                                      {.shape = SHAPE(2, 4093)},
                                      {.shape = SHAPE(2, 128, 128), .last = 2},
                                      {.shape = SHAPE(2039, 9), .axes = AXES(0)}};

START_TEST(the_largest_lines)
{
    signal_call c = signal_new(RESLA_C64, largest[_i]);
    c.spec.method = "fused";
    const resla_status status = signal_compute(&c);
    if (status == RESLA_ERROR_UNSUPPORTED && tested_card().shared_memory < 160 << 10) {
        EXPECT_TEXT(resla_last_error(context), "shared memory");
        signal_expect_untouched(&c, "a refusal");
    } else {
        signal_verify(&c, status);
    }
    signal_free(&c);
}
END_TEST

void add_fused_fft_tests(Suite *suite)
{
    if (!on_gpu())
        return;
    add_test(suite, fused_lengths, COUNT(lengths));
    add_test(suite, fused_layouts, COUNT(layout_cases));
    add_test(suite, blocks_of_many_lines, 4);
    add_test(suite, cufft_is_kept_where_it_is_as_fast, COUNT(choices));
    add_test(suite, the_largest_lines, COUNT(largest));
}
