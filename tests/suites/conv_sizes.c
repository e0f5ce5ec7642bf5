/* The sizes that the one-pass kernels are meant for, which they may not refuse. */
#include "tests/harness/launches.h"
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"
#include "tests/support/fourier.h"

#include <complex.h>

/* Takes the modes and correlation in turn, and where the filter is too long for one, another. */
static signal_spec in_turn(signal_spec spec, int turn)
{
    bool fits = true;
    for (int d = 0; d < spec.shape.ndim; d++)
        fits &= spec.filter.n[d] <= spec.shape.n[d];
    spec.mode = (conv_mode)(CONV_FULL + turn % (fits ? 4 : 2));
    spec.flags = turn % 3 == 1 ? CONV_CORRELATE : 0;
    return spec;
}

/* The filter needs a window of so many complex points. Where that is beyond the card, the planner chooses. */
static void verify_fused(resla_dtype dtype, signal_spec spec, int64_t window)
{
    /* A window is padded, so it cannot take all of the shared memory. */
    const int64_t room = tested_card().shared_memory > 64 << 10 ? 64 << 10 : 32 << 10;
    const bool fits = window * (int64_t)resla_dtype_size(type_as_complex(dtype)) <= room;
    spec.method = on_gpu() && fits ? "fused" : "auto";
    compute_and_verify(dtype, spec);
}

enum { MIN_WINDOW = 64, WINDOWS = 8 };

/* The batches leave a block part full. */
START_TEST(circles_of_powers_of_two)
{
    const int64_t n = MIN_WINDOW << _i / DTYPES, batch = 3 + 4096 / n;
    const bool own_filters = (_i + _i / DTYPES) % 2;
    verify_fused(dtype_of(_i),
                 (signal_spec){.shape = SHAPE(batch, n),
                               .filter = SHAPE(own_filters ? batch : 1, n),
                               .mode = CONV_CIRCULAR,
                               .flags = _i % 3 ? 0 : CONV_CORRELATE},
                 n);
    for (int64_t off = -1; off <= 1; off++)
        verify_fused(dtype_of(_i),
                     (signal_spec){.shape = SHAPE(2, n + off),
                                   .filter = SHAPE(1, smaller(n / 3, 700)),
                                   .mode = CONV_CIRCULAR,
                                   .flags = _i % 3 ? CONV_CORRELATE : 0,
                                   .input = ARRAY_SHIFTED,
                                   .output = ARRAY_PADDED},
                     smaller(n, 1024));
}
END_TEST

static const int64_t segment_taps[] = {2, 19, 64, 333, 1500};

/* Whatever the window, these lengths give both odd and even numbers of segments. */
START_TEST(long_signals_in_segments)
{
    const int64_t taps = segment_taps[_i / DTYPES],
                  lengths[] = {900, 2047, 3100, 4100, 5301, 7000, 9500, 13001};
    for (int i = 0; i < COUNT(lengths); i++)
        verify_fused(
            dtype_of(_i),
            in_turn((signal_spec){.shape = SHAPE(1 + i % 2, lengths[i]), .filter = SHAPE(1, taps)}, _i + i),
            power_of_two_from(taps));
}
END_TEST

static const struct {
    int64_t rows, cols, window;
} image_filters[] = {{3, 3, 1024}, {19, 19, 1024}, {8, 31, 1024}, {33, 20, 4096}, {45, 70, 8192}};

START_TEST(images_in_tiles)
{
    const int64_t rows = image_filters[_i / DTYPES].rows, cols = image_filters[_i / DTYPES].cols;
    const extents images[] = {SHAPE(3, 20, 27), SHAPE(2, 64, 64), SHAPE(1, 64, 128), SHAPE(2, 65, 63),
                              SHAPE(1, 150, 171)};
    for (int i = 0; i < COUNT(images); i++) {
        const signal_spec spec = {
            .shape = images[i], .filter = SHAPE(i % 2 ? images[i].n[0] : 1, rows, cols), .last = 2};
        verify_fused(dtype_of(_i), in_turn(spec, _i + _i / DTYPES + i), image_filters[_i / DTYPES].window);
    }
}
END_TEST

/* Around the ends of packs, warps and tiles. */
static const int64_t widths[] = {1, 2, 5, 31, 128, 515, 1025, 4099};
static const int64_t row_taps[] = {1, 2, 3, 4, 5, 8, 17, 33};

START_TEST(direct_rows)
{
    for (int i = 0; i < COUNT(widths); i++) {
        const signal_spec spec = {.shape = SHAPE(3, widths[i]),
                                  .filter = SHAPE(i % 2 ? 3 : 1, row_taps[_i / DTYPES]),
                                  .output = i % 3 ? ARRAY_ROW_MAJOR : ARRAY_PADDED,
                                  .method = "direct"};
        compute_and_verify(dtype_of(_i), in_turn(spec, _i + _i / DTYPES + i));
    }
}
END_TEST

static const extents small_filters[] = {SHAPE(1, 1, 4), SHAPE(1, 2, 1), SHAPE(1, 3, 3), SHAPE(1, 4, 7),
                                        SHAPE(1, 11, 11)};

START_TEST(direct_images)
{
    for (int i = 0; i < COUNT(widths); i++) {
        const signal_spec spec = {.shape =
                                      SHAPE(1 + (widths[i] < 200), 3 + 4500 / (widths[i] + 3), widths[i]),
                                  .filter = small_filters[_i / DTYPES],
                                  .last = 2,
                                  .input = i % 3 ? ARRAY_ROW_MAJOR : ARRAY_PADDED,
                                  .method = "direct"};
        compute_and_verify(dtype_of(_i), in_turn(spec, _i + _i / DTYPES + i));
    }
}
END_TEST

/* A narrow image has tall tiles, which would not fit with the border of 301 taps. */
static const struct {
    extents box, image;
} blurs[] = {{SHAPE(1, 8, 8), SHAPE(1, 9, 14)},    {SHAPE(1, 4, 8), SHAPE(1, 5, 14)},
             {SHAPE(1, 3, 301), SHAPE(1, 4, 371)}, {SHAPE(1, 31, 31), SHAPE(1, 32, 37)},
             {SHAPE(1, 40, 3), SHAPE(1, 41, 9)},   {SHAPE(1, 1, 1024), SHAPE(1, 2, 1030)}};

static tensor flat(resla_dtype dtype, extents size, double value)
{
    tensor t = tensor_new(size);
    const double rounded = type_eps(dtype) == type_eps(RESLA_F32) ? (float)value : value;
    for (int64_t i = 0; i < extents_size(&size); i++)
        t.at[i] = rounded * (type_is_complex(dtype) ? 1 + I : 1);
    return t;
}

/* Every addition rounds the same way. No terms cancel, so the error is relative to the result. */
START_TEST(direct_blurs_of_a_flat_image)
{
    const extents box = blurs[_i / DTYPES].box, image = blurs[_i / DTYPES].image;
    const resla_dtype dtype = dtype_of(_i);
    signal_call c =
        signal_new(dtype, (signal_spec){.shape = image, .filter = box, .last = 2, .mode = CONV_VALID});
    c.spec.method = "direct";
    tensor filter = flat(dtype, box, 1 / (double)extents_size(&box));
    for (int level = 1; level < 256; level += 6) {
        tensor in = flat(dtype, image, level / 1.1);
        signal_load(&c, &in, &filter);
        tensor found = signal_result(&c, signal_compute(&c));
        const tensor *wanted = signal_wanted(&c);
        const double error = tensor_distance(&found, wanted) / tensor_norm(wanted) / type_eps(dtype);
        EXPECT(error <= signal_bound(extents_size(&image)), "%s: level %d is off by %.4g eps", c.label, level,
               error);
        tensor_free(&found);
        tensor_free(&in);
    }
    tensor_free(&filter);
    signal_free(&c);
}
END_TEST

/* As two axes, neither would fit a window. */
START_TEST(the_passes_of_a_separable_filter)
{
    const bool down = _i / DTYPES;
    const signal_spec spec = {.shape = SHAPE(2, down ? 400 : 9, down ? 9 : 400),
                              .filter = SHAPE(1 + _i % 2, down ? 301 : 1, down ? 1 : 301),
                              .last = 2};
    for (int turn = 0; turn < 4; turn++)
        verify_fused(dtype_of(_i), in_turn(spec, _i + turn), 512);
}
END_TEST

/* Periods with each radix, and one as long as any card holds. A block has several of the short ones. */
static const int64_t periods[] = {18, 100, 360, 1000, 1200, 3087, 16384};

START_TEST(circles_of_smooth_lengths)
{
    const int64_t n = periods[_i / DTYPES], batch = 2 + 3000 / n;
    limit_multiprocessors(1);
    compute_and_verify(dtype_of(_i), (signal_spec){.shape = SHAPE(batch, n),
                                                   .filter = SHAPE(_i % 3 ? 1 : batch, n),
                                                   .mode = CONV_CIRCULAR,
                                                   .flags = _i % 2 ? 0 : CONV_CORRELATE,
                                                   .method = n < 2000 ? "mixed-radix" : "auto"});
}
END_TEST

/* Several windows along each axis, in odd and even numbers. */
START_TEST(images_by_rows_and_columns)
{
    const extents images[] = {SHAPE(2, 700, 21), SHAPE(3, 19, 90), SHAPE(1, 151, 170)};
    limit_multiprocessors(1);
    for (int i = 0; i < COUNT(images); i++) {
        const signal_spec spec = {.shape = images[i],
                                  .filter = SHAPE(i % 2 ? images[i].n[0] : 1, 17, 20),
                                  .last = 2,
                                  .output = i == _i % 3 ? ARRAY_INTERLEAVED : ARRAY_ROW_MAJOR,
                                  .method = "mixed-radix"};
        compute_and_verify(dtype_of(_i), in_turn(spec, _i + i));
    }
}
END_TEST

static const signal_spec mixed_radix_cases[] = {
    {.shape = SHAPE(65536, 1000), .filter = SHAPE(1, 1000), .mode = CONV_CIRCULAR},
    {.shape = SHAPE(3, 1300, 1920), .filter = SHAPE(1, 101, 101), .last = 2, .mode = CONV_SAME}};

START_TEST(mixed_radix_is_chosen)
{
    const signal_spec *spec = &mixed_radix_cases[_i];
    const resla_dtype dtype = _i ? RESLA_F32 : RESLA_C64;
    const resla_array a = array_view(dtype, spec->shape, ARRAY_ROW_MAJOR),
                      filter = array_view(dtype, spec->filter, ARRAY_ROW_MAJOR);
    conv_options options;
    conv_options_init(&options);
    options.flags = CONV_CALLER_WORKSPACE;
    conv_plan *plan = NULL;
    REQUIRE_OK(
        conv_plan_create(context, &plan, &a, &filter, &a, spec->shape.ndim - 1, NULL, spec->mode, &options));
    EXPECT_TEXT(conv_plan_method(plan), "mixed-radix");
    conv_plan_destroy(plan);
}
END_TEST

void add_fused_conv_tests(Suite *suite)
{
    add_test(suite, circles_of_powers_of_two, DTYPES * WINDOWS);
    add_test(suite, long_signals_in_segments, DTYPES * COUNT(segment_taps));
    add_test(suite, images_in_tiles, DTYPES * COUNT(image_filters));
    add_test(suite, the_passes_of_a_separable_filter, 2 * DTYPES);
    if (!on_gpu())
        return;
    add_test(suite, circles_of_smooth_lengths, DTYPES * COUNT(periods));
    add_test(suite, images_by_rows_and_columns, DTYPES);
    add_test(suite, mixed_radix_is_chosen, COUNT(mixed_radix_cases));
}

void add_direct_conv_tests(Suite *suite)
{
    add_test(suite, direct_rows, DTYPES * COUNT(row_taps));
    add_test(suite, direct_images, DTYPES * COUNT(small_filters));
    add_test(suite, direct_blurs_of_a_flat_image, DTYPES * COUNT(blurs));
}
