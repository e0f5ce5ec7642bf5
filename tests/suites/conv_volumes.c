/* Convolution along three axes, by every method that takes it. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

/* The third has several tiles, the fourth too many taps for one, and the fifth a filter longer than its
 * input. */
static const signal_spec volumes[] = {
    {.shape = SHAPE(5, 6, 7), .filter = SHAPE(2, 3, 4), .last = 3},
    {.shape = SHAPE(6, 2, 7, 5),
     .filter = SHAPE(3, 2, 2, 5),
     .axes = AXES(3, 0, 2),
     .input = ARRAY_REVERSED,
     .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 35, 140), .filter = SHAPE(3, 2, 3), .last = 3, .output = ARRAY_PADDED},
    {.shape = SHAPE(9, 11, 11), .filter = SHAPE(9, 11, 11), .last = 3, .mode = CONV_SAME},
    {.shape = SHAPE(2, 1, 4, 3),
     .filter = SHAPE(1, 4, 6, 2),
     .last = 3,
     .mode = CONV_FULL,
     .on_host = ON_HOST_ALL},
    {.shape = SHAPE(6, 5, 7, 3),
     .filter = SHAPE(3, 3, 3, 1),
     .axes = AXES(0, 1, 2),
     .mode = CONV_SAME,
     .channel_axis = -1,
     .passed_channels = 2}};

/* cuFFT's plans are slow to make, so it gets one turn of each. */
START_TEST(volumes_in_every_mode)
{
    for (int turn = 0; turn < (volumes[_i / DTYPES].mode ? 2 : 5); turn++) {
        signal_spec spec = volumes[_i / DTYPES];
        spec.mode = spec.mode ? spec.mode : (conv_mode)(CONV_FULL + (turn + _i) % 5);
        spec.border = spec.mode == CONV_CIRCULAR || turn % 2 == 0 ? CONV_BORDER_ZERO
                                                                  : (conv_border)(1 + (_i + turn / 2) % 4);
        spec.flags = (_i + turn) % 3 ? 0 : CONV_CORRELATE;
        signal_call c = signal_new(dtype_of(_i), spec);
        for (int i = on_gpu() ? WINDOW_METHODS : 0; (c.spec.method = conv_method_name(i)); i++)
            if (turn == _i % 2 || strcmp(c.spec.method, "cufft") != 0)
                signal_verify(&c, signal_compute(&c));
        signal_free(&c);
    }
}
END_TEST

/* "fused" takes three axes only if one may be part of the batch. */
START_TEST(an_axis_with_one_tap_is_a_batch)
{
    signal_spec spec = {.shape = SHAPE(9, 10, 11),
                        .filter = SHAPE(3, 4, 5),
                        .last = 3,
                        .mode = CONV_SAME,
                        .method = on_gpu() ? "fused" : "auto"};
    signal_call c = signal_new(RESLA_F32, spec);
    if (on_gpu() && EXPECT_STATUS(c.label, signal_compute(&c), RESLA_ERROR_UNSUPPORTED))
        EXPECT_TEXT(resla_last_error(context), "two axes");
    signal_free(&c);
    spec.filter.n[_i] = 1;
    compute_and_verify(RESLA_F32, spec);
    spec.filter.n[(_i + 1) % 3] = 1;
    compute_and_verify(RESLA_F32, spec);
}
END_TEST

START_TEST(volumes_of_integers)
{
    signal_call c = signal_new(_i ? RESLA_F64 : RESLA_F32, (signal_spec){.shape = SHAPE(7, 9, 37),
                                                                         .filter = SHAPE(3, 3, 3),
                                                                         .last = 3,
                                                                         .mode = CONV_SAME,
                                                                         .in_type = RESLA_U16,
                                                                         .out_type = RESLA_U8,
                                                                         .border = CONV_BORDER_REFLECT});
    for (int i = on_gpu() ? WINDOW_METHODS : 0; (c.spec.method = conv_method_name(i)); i++)
        signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

void add_conv_volume_tests(Suite *suite)
{
    add_test(suite, volumes_in_every_mode, DTYPES * COUNT(volumes));
    add_test(suite, an_axis_with_one_tap_is_a_batch, 3);
    add_test(suite, volumes_of_integers, 2);
}
