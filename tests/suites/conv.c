/* Convolution and correlation against long double, by every method. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

#include <math.h>

enum { MODES = 5, VARIANTS = 2 * MODES };

/* False if the filter is too long for that mode. */
static bool set_variant(signal_spec *spec, int variant)
{
    spec->mode = (conv_mode)(CONV_FULL + variant % MODES);
    spec->flags = variant / MODES ? CONV_CORRELATE : 0;
    for (int d = 0; d < spec->shape.ndim; d++)
        if (spec->filter.n[d] > spec->shape.n[d] && (spec->mode == CONV_VALID || spec->mode == CONV_CIRCULAR))
            return false;
    return true;
}

/* The references for long filters stand on this. */
START_TEST(transforms_agree_with_the_defining_sum)
{
    tensor in = tensor_random(RESLA_C128, (extents)SHAPE(9, 2, 12), 1);
    tensor filter = tensor_random(RESLA_C128, (extents)SHAPE(4, 1 + _i % 2, 5), 2);
    const convolution c = {
        &in, &filter, AXES(2, 0), (conv_mode)(CONV_FULL + _i % MODES), _i / MODES, (conv_border)(_i % 3)};
    tensor summed = convolution_by_sums(&c), transformed = convolution_by_transforms(&c);
    const double error = tensor_distance(&transformed, &summed) / tensor_norm(&summed) / type_eps(RESLA_C128);
    EXPECT(error <= 0.02, "the references differ by %g eps", error);
    tensor_free(&transformed);
    tensor_free(&summed);
    tensor_free(&filter);
    tensor_free(&in);
}
END_TEST

/* Of (1, 2, 3, 4, 5) and (1, 10, 100, 1000), so the digits tell which entries met which taps. */
static const double by_hand[VARIANTS][8] = {{1, 12, 123, 1234, 2345, 3450, 4500, 5000},
                                            {12, 123, 1234, 2345, 3450},
                                            {1234, 2345},
                                            {3451, 4512, 5123, 1234, 2345},
                                            {1, 12, 123, 1234, 2345},
                                            {1000, 2100, 3210, 4321, 5432, 543, 54, 5},
                                            {2100, 3210, 4321, 5432, 543},
                                            {4321, 5432},
                                            {4321, 5432, 1543, 2154, 3215},
                                            {1000, 2100, 3210, 4321, 5432}};

START_TEST(the_modes_are_as_documented)
{
    signal_spec spec = {.shape = SHAPE(5), .filter = SHAPE(4)};
    set_variant(&spec, _i);
    signal_call c = signal_new(RESLA_F64, spec);
    signal_load(&c, &(tensor){spec.shape, (wide[]){1, 2, 3, 4, 5}},
                &(tensor){spec.filter, (wide[]){1, 10, 100, 1000}});
    for (int i = 0; i < c.out.view.shape[0]; i++)
        EXPECT(signal_wanted(&c)->at[i] == by_hand[_i][i], "%s: the reference is wrong at %d", c.label, i);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

/* Every method must serve these. */
static const signal_spec cases[] = {
    {.shape = SHAPE(50), .filter = SHAPE(7)},
    {.shape = SHAPE(3, 50), .filter = SHAPE(1, 6)},
    {.shape = SHAPE(3, 50), .filter = SHAPE(3, 1)},
    {.shape = SHAPE(3, 16), .filter = SHAPE(3, 16)},
    {.shape = SHAPE(3, 5), .filter = SHAPE(1, 12)},
    {.shape = SHAPE(3, 1), .filter = SHAPE(1, 1)},
    {.shape = SHAPE(2, 50, 3, 2), .filter = SHAPE(2, 7, 1, 2), .axes = AXES(-3)},
    {.shape = SHAPE(3, 50),
     .filter = SHAPE(3, 7),
     .input = ARRAY_REVERSED,
     .output = ARRAY_SCATTERED,
     .filter_layout = ARRAY_BROADCAST},
    {.shape = SHAPE(3, 50),
     .filter = SHAPE(3, 7),
     .input = ARRAY_BROADCAST,
     .output = ARRAY_SHIFTED,
     .filter_layout = ARRAY_REVERSED},
    {.shape = SHAPE(3, 50),
     .filter = SHAPE(1, 7),
     .on_host = ON_HOST_ALL,
     .input = ARRAY_PADDED,
     .output = ARRAY_PADDED},

    {.shape = SHAPE(2, 12, 21), .filter = SHAPE(1, 5, 4), .last = 2},
    {.shape = SHAPE(2, 12, 21), .filter = SHAPE(2, 2, 1), .axes = AXES(2, 1), .on_host = ON_HOST_FILTER},
    {.shape = SHAPE(6, 5), .filter = SHAPE(6, 5), .last = 2, .on_host = ON_HOST_IN},
    {.shape = SHAPE(2, 3, 21), .filter = SHAPE(1, 8, 3), .last = 2, .on_host = ON_HOST_OUT},
    {.shape = SHAPE(12, 21, 3), .filter = SHAPE(5, 4, 1), .axes = AXES(0, 1)}, /* interleaved colour */
    {.shape = SHAPE(12, 3, 21),
     .filter = SHAPE(5, 3, 4),
     .axes = AXES(0, -1),
     .input = ARRAY_SCATTERED,
     .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(2, 12, 21),
     .filter = SHAPE(1, 5, 4),
     .last = 2,
     .input = ARRAY_PADDED,
     .output = ARRAY_PADDED,
     .filter_layout = ARRAY_SCATTERED},
    {.shape = SHAPE(2, 12, 1), .filter = SHAPE(1, 5, 1), .last = 2, .input = ARRAY_REVERSED},
};

/* cuFFT's plans are slow to make, so it gets one variant of a case, in one real and one complex type. */
START_TEST(every_mode_by_every_method)
{
    const int row = _i / DTYPES;
    signal_spec spec = cases[row];
    bool cufft_is_due = (row + _i) % 2;
    for (int v = 0; v < VARIANTS; v++) {
        if (!set_variant(&spec, (v + row / 2 + _i % DTYPES / 2 * (MODES + 1)) % VARIANTS))
            continue;
        signal_call c = signal_new(dtype_of(_i), spec);
        for (int i = 0; (c.spec.method = conv_method_name(i)); i++)
            if (cufft_is_due || strcmp(c.spec.method, "cufft") != 0)
                signal_verify(&c, signal_compute(&c));
        cufft_is_due = false;
        signal_free(&c);
    }
}
END_TEST

/* Too long for one pass over memory, so a method with windows may refuse them. For cuFFT, the last two are
 * padded on to a power of two. */
static const signal_spec long_filters[] = {
    {.shape = SHAPE(2, 20000), .filter = SHAPE(1, 9000), .mode = CONV_SAME},
    {.shape = SHAPE(2, 10007), .filter = SHAPE(2, 10007), .mode = CONV_CIRCULAR, .flags = CONV_CORRELATE},
    {.shape = SHAPE(90, 150), .filter = SHAPE(70, 131), .last = 2, .mode = CONV_VALID},
    {.shape = SHAPE(1, 9000), .filter = SHAPE(1, 6000), .mode = CONV_FULL},
    {.shape = SHAPE(67, 59), .filter = SHAPE(45, 53), .last = 2, .mode = CONV_CIRCULAR}};

START_TEST(any_filter_has_a_method)
{
    signal_call c = signal_new(dtype_of(_i + _i / 2), long_filters[_i / 2]);
    for (int i = 0; (c.spec.method = conv_method_name(i)); i++) {
        const resla_status status = signal_compute(&c);
        const bool may_refuse = on_gpu() && i < WINDOW_METHODS;
        if (may_refuse && status == RESLA_ERROR_UNSUPPORTED) {
            EXPECT_TEXT(resla_last_error(context), c.spec.method);
            signal_expect_untouched(&c, "a refusal");
        } else {
            signal_verify(&c, status);
        }
    }
    signal_free(&c);
}
END_TEST

static const signal_spec batches[] = {
    {.shape = SHAPE(4, 64), .filter = SHAPE(1, 9), .mode = CONV_CIRCULAR},
    {.shape = SHAPE(4, 12, 21), .filter = SHAPE(1, 5, 4), .last = 2, .mode = CONV_SAME}};

/* A method that transformed two real signals as one complex one would fail this. */
START_TEST(a_wild_signal_spares_its_neighbours)
{
    signal_call c = signal_new(dtype_of(_i), batches[_i / DTYPES]);
    const tensor *wanted = signal_wanted(&c);
    const int64_t size = extents_size(&c.spec.shape) / c.spec.shape.n[0];
    tensor wild = tensor_padded(&c.in_values, c.spec.shape);
    for (int nan = 0; nan < 2; nan++) {
        for (int64_t i = size; i < 2 * size; i++)
            wild.at[i] *= nan ? NAN : 1e30;
        array_load(&c.in, &c.in.mirror, &wild);
        for (int i = 0; (c.spec.method = conv_method_name(i)); i++) {
            signal_restore(&c);
            tensor found = signal_result(&c, signal_compute(&c));
            EXPECT(isnan(tensor_norm(&found)) == nan, "%s, %s: the norm is %g", c.label, c.spec.method,
                   tensor_norm(&found));
            memcpy(found.at + size, wanted->at + size, (size_t)size * sizeof(wide));
            signal_expect_close(&c, nan ? "beside a NaN, the rest" : "beside a huge signal, the rest", &found,
                                wanted);
            tensor_free(&found);
        }
    }
    tensor_free(&wild);
    signal_free(&c);
}
END_TEST

START_TEST(no_signals)
{
    signal_call c =
        signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(0, 50), .filter = SHAPE(1, 7), .mode = CONV_SAME});
    EXPECT_STATUS(c.label, signal_compute(&c), RESLA_OK);
    signal_expect_untouched(&c, "an empty batch");
    signal_free(&c);
}
END_TEST

void add_conv_tests(Suite *suite)
{
    add_test(suite, transforms_agree_with_the_defining_sum, VARIANTS);
    add_test(suite, the_modes_are_as_documented, VARIANTS);
    add_test(suite, no_signals, 1);
    add_conv_argument_tests(suite);
    add_conv_plan_tests(suite);
    add_conv_process_tests(suite);
    add_test(suite, a_wild_signal_spares_its_neighbours, DTYPES * COUNT(batches));
    add_test(suite, every_mode_by_every_method, DTYPES * COUNT(cases));
    /* Without transforms, these take too long. */
    if (can_transform()) {
        add_test(suite, any_filter_has_a_method, SCALED(2 * COUNT(long_filters), 2));
        add_fused_conv_tests(suite);
    }
    add_direct_conv_tests(suite);
    add_conv_stray_tests(suite);
    add_conv_image_tests(suite);
    add_conv_volume_tests(suite);
}
