/* Convolution of data as images are stored: borders, integers and passed channels, by every method. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <math.h>

enum { BORDERS = 5 };

/* cuFFT's plans are slow to make, so it may be left out. */
static void verify_by_each(signal_call *c, bool with_cufft)
{
    for (int i = 0; (c->spec.method = conv_method_name(i)); i++)
        if (with_cufft || strcmp(c->spec.method, "cufft") != 0)
            signal_verify(c, signal_compute(c));
}

static void expect_exactly(signal_call *c, const wide *wanted)
{
    tensor found = signal_result(c, signal_compute(c));
    int64_t wrong = 0;
    for (int64_t i = 0; i < extents_size(&found.shape); i++)
        wrong += found.at[i] != wanted[i];
    EXPECT(wrong == 0, "%s, %s: %lld outputs are wrong", c->label, c->spec.method, (long long)wrong);
    tensor_free(&found);
    signal_restore(c);
}

/* What numpy.pad makes of (1, 2, 3), with 7 entries to each side. */
static const char *const padded_by_hand[BORDERS] = {
    "00000001230000000", "11111111233333333", "11233211233211233", "23212321232123212", "31231231231231231"};

START_TEST(the_borders_are_as_documented)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(3),
                                                        .filter = SHAPE(15),
                                                        .mode = CONV_FULL,
                                                        .in_type = RESLA_U8,
                                                        .out_type = RESLA_U8,
                                                        .border = (conv_border)_i});
    signal_load(&c, &(tensor){c.spec.shape, (wide[]){1, 2, 3}},
                &(tensor){c.spec.filter, (wide[15]){[7] = 1}});
    for (int i = 0; i < c.out.view.shape[0]; i++)
        EXPECT(signal_wanted(&c)->at[i] == padded_by_hand[_i][i] - '0', "%s: the reference is wrong at %d",
               c.label, i);
    verify_by_each(&c, true);
    signal_free(&c);
}
END_TEST

/* Several windows and tiles; a window's own size; borders as wide as they can be in one pass, and wider; and
 * too many taps for a tile. */
static const signal_spec bordered[] = {
    {.shape = SHAPE(2, 2100), .filter = SHAPE(2, 12)},
    {.shape = SHAPE(2, 256), .filter = SHAPE(1, 31), .input = ARRAY_REVERSED},
    {.shape = SHAPE(2, 9), .filter = SHAPE(1, 9)},
    {.shape = SHAPE(2, 9), .filter = SHAPE(1, 10)},
    {.shape = SHAPE(2, 3), .filter = SHAPE(1, 70)},
    {.shape = SHAPE(40, 135), .filter = SHAPE(4, 5), .last = 2, .output = ARRAY_PADDED},
    {.shape = SHAPE(32, 32), .filter = SHAPE(3, 6), .last = 2, .input = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(2, 1, 7), .filter = SHAPE(1, 3, 7), .last = 2},
    {.shape = SHAPE(1, 600), .filter = SHAPE(1, 1030)}};

START_TEST(every_border_in_every_mode)
{
    const conv_mode modes[] = {CONV_FULL, CONV_SAME, CONV_CAUSAL};
    for (int turn = 0; turn < COUNT(modes); turn++) {
        signal_spec spec = bordered[_i / BORDERS];
        spec.border = (conv_border)(_i % BORDERS);
        spec.mode = modes[turn];
        spec.flags = (_i + turn) % 2 ? CONV_CORRELATE : 0;
        signal_call c = signal_new((_i + turn) % 3 ? RESLA_F32 : dtype_of(1 + _i / 3 % 3), spec);
        verify_by_each(&c, (_i * 3 + turn) % 7 == 0);
        signal_free(&c);
    }
}
END_TEST

static const struct {
    resla_dtype in, filter, out;
} types[] = {{RESLA_U8, RESLA_F32, RESLA_U8},
             {RESLA_U16, RESLA_F32, RESLA_U16},
             {RESLA_U8, RESLA_F32, RESLA_U16},
             {RESLA_U16, RESLA_F32, 0},
             {0, RESLA_F32, RESLA_U8},
             {RESLA_U16, RESLA_F64, RESLA_U16},
             {0, RESLA_C64, 0}};

/* Interleaved, planar with gaps, and on the host; lines; and the only channel passed. */
static const signal_spec images[] = {
    {.shape = SHAPE(50, 70, 4),
     .filter = SHAPE(5, 4, 1),
     .axes = AXES(0, 1),
     .mode = CONV_SAME,
     .border = CONV_BORDER_REPLICATE,
     .channel_axis = -1,
     .passed_channels = 8},
    {.shape = SHAPE(2, 50, 61),
     .filter = SHAPE(1, 19, 19),
     .last = 2,
     .mode = CONV_SAME,
     .border = CONV_BORDER_MIRROR,
     .passed_channels = 1,
     .input = ARRAY_PADDED,
     .output = ARRAY_SHIFTED},
    {.shape = SHAPE(2, 12, 20, 3),
     .filter = SHAPE(2, 3, 3, 3),
     .axes = AXES(1, 2),
     .mode = CONV_CIRCULAR,
     .channel_axis = 3,
     .passed_channels = 5,
     .on_host = ON_HOST_ALL,
     .output = ARRAY_SCATTERED},
    {.shape = SHAPE(2, 21, 40),
     .filter = SHAPE(1, 6, 3),
     .last = 2,
     .mode = CONV_FULL,
     .input = ARRAY_REVERSED,
     .on_host = ON_HOST_IN},
    {.shape = SHAPE(70, 300),
     .filter = SHAPE(1, 9),
     .mode = CONV_CAUSAL,
     .passed_channels = 0x8000000000000006},
    {.shape = SHAPE(1, 40), .filter = SHAPE(1, 3), .mode = CONV_SAME, .passed_channels = 1}};

START_TEST(images_of_every_type)
{
    const int row = _i / COUNT(types), type = _i % COUNT(types);
    signal_spec spec = images[row];
    spec.in_type = types[type].in, spec.out_type = types[type].out;
    signal_call c = signal_new(types[type].filter, spec);
    verify_by_each(&c, (row + type) % 3 == 0);
    signal_free(&c);
}
END_TEST

START_TEST(images_take_one_pass)
{
    signal_spec spec = images[0];
    spec.in_type = spec.out_type = RESLA_U8;
    spec.method = !on_gpu() ? conv_method_name(_i) : _i ? "direct" : "fused";
    signal_call c = signal_new(RESLA_F32, spec);
    REQUIRE_OK(signal_plan(&c));
    EXPECT((signal_workspace_size(&c) == 0) == on_gpu(), "%s", conv_plan_describe(c.convolution));
    signal_free(&c);
}
END_TEST

/* No window on the chip holds such a filter. */
START_TEST(large_filters_add_no_pass_for_images)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(70, 150, 3),
                                                        .filter = SHAPE(66, 131, 1),
                                                        .axes = AXES(0, 1),
                                                        .mode = CONV_SAME,
                                                        .in_type = _i % 2 ? RESLA_U16 : RESLA_U8,
                                                        .out_type = RESLA_U8,
                                                        .border = (conv_border)_i,
                                                        .channel_axis = -1,
                                                        .passed_channels = 1U << _i % 3,
                                                        .method = on_gpu() ? "mixed-radix" : "auto"});
    REQUIRE_OK(signal_plan(&c));
    const char *description = conv_plan_describe(c.convolution);
    EXPECT(!strstr(description, "passes of their own") == on_gpu(), "%s", description);
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_free(&c);
}
END_TEST

START_TEST(integers_round_and_saturate)
{
    const resla_dtype type = _i / 2 ? RESLA_U16 : RESLA_U8;
    const wide top = type_highest_level(type);
    wide sums[] = {0.5, 1.5,  2.5,   0.51,     top - 0.5, top + 0.5, -0.5,
                   -3,  1e30, -1e30, INFINITY, -INFINITY, NAN};
    const wide levels[] = {0, 2, 2, 1, top - 1, top, 0, 0, top, 0, top, 0, 0};
    signal_call c = signal_new(
        dtype_of(_i % 2),
        (signal_spec){.shape = SHAPE(COUNT(sums)), .filter = SHAPE(1), .mode = CONV_SAME, .out_type = type});
    signal_load(&c, &(tensor){c.spec.shape, sums}, &(tensor){c.spec.filter, (wide[]){1}});
    for (int i = 0; (c.spec.method = conv_method_name(i)); i++)
        if (on_gpu() || strcmp(c.spec.method, "fftw") != 0) /* whose second transform would break the ties */
            expect_exactly(&c, levels);
    signal_free(&c);
}
END_TEST

START_TEST(a_flat_image_stays_flat)
{
    const resla_dtype type = _i % 2 ? RESLA_U16 : RESLA_U8;
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(30, 70),
                                                        .filter = SHAPE(9, 9),
                                                        .last = 2,
                                                        .mode = CONV_SAME,
                                                        .in_type = type,
                                                        .out_type = type,
                                                        .border = (conv_border)(1 + _i)});
    tensor flat = tensor_new(c.spec.shape), box = tensor_new(c.spec.filter);
    for (int64_t i = 0; i < extents_size(&flat.shape); i++)
        flat.at[i] = type_highest_level(type) - 1, box.at[i % 81] = 1.0 / 81;
    signal_load(&c, &flat, &box);
    for (int i = 0; (c.spec.method = conv_method_name(i)); i++)
        expect_exactly(&c, flat.at);
    tensor_free(&box);
    tensor_free(&flat);
    signal_free(&c);
}
END_TEST

/* The rounding errors of a transform with such taps would be many levels, or not finite. The first image has
 * a mere blur, whose errors round away. */
START_TEST(black_stays_black_under_any_filter)
{
    const wide gains[] = {1e9, 1e37, NAN};
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(2, 30, 40),
                                                        .filter = SHAPE(2, 5, 5),
                                                        .last = 2,
                                                        .mode = CONV_SAME,
                                                        .in_type = RESLA_U8,
                                                        .out_type = RESLA_U8,
                                                        .border = CONV_BORDER_REFLECT});
    tensor dot = tensor_new(c.spec.shape), box = tensor_new(c.spec.filter);
    dot.at[41] = dot.at[30 * 40 + 41] = UINT8_MAX;
    for (int64_t i = 0; i < extents_size(&box.shape); i++)
        box.at[i] = i < 25 ? 0.04 : gains[_i];
    signal_load(&c, &dot, &box);
    verify_by_each(&c, true);
    tensor_free(&box);
    tensor_free(&dot);
    signal_free(&c);
}
END_TEST

START_TEST(an_empty_input_gives_zeros)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(3, 0),
                                                        .filter = SHAPE(1, 4),
                                                        .mode = CONV_FULL,
                                                        .out_type = _i ? RESLA_U16 : RESLA_U8,
                                                        .output = ARRAY_PADDED,
                                                        .border = CONV_BORDER_REFLECT,
                                                        .method = "auto"});
    expect_exactly(&c, (wide[9]){0});
    signal_free(&c);
}
END_TEST

START_TEST(matrices_are_not_integers)
{
    uint16_t levels[4] = {0};
    float values[2];
    const resla_matrix a = resla_colmajor(levels, RESLA_U16, 2, 2, 1),
                       s = resla_colmajor(values, RESLA_F32, 2, 1, 1);
    expect_refused(svd_compute(context, &a, NULL, &s, NULL, NULL, NULL), "a.dtype is RESLA_U16");
    expect_refused(eigh_compute(context, &a, &s, NULL, NULL, NULL), "a.dtype is RESLA_U16");
    expect_refused(qr_compute(context, &a, NULL, &a, NULL, NULL), "a.dtype is RESLA_U16");
}
END_TEST

void add_conv_image_tests(Suite *suite)
{
    add_test(suite, the_borders_are_as_documented, BORDERS);
    add_test(suite, every_border_in_every_mode, BORDERS * COUNT(bordered));
    add_test(suite, images_of_every_type, COUNT(types) * COUNT(images));
    add_test(suite, images_take_one_pass, 2);
    add_test(suite, large_filters_add_no_pass_for_images, BORDERS);
    add_test(suite, integers_round_and_saturate, 4);
    add_test(suite, a_flat_image_stays_flat, BORDERS - 1);
    add_test(suite, black_stays_black_under_any_filter, 3);
    add_test(suite, an_empty_input_gives_zeros, 2);
    add_test(suite, matrices_are_not_integers, 1);
}
