/* The kernels of transforms and convolutions, on shapes small enough for compute-sanitizer. */
#include "tests/harness/signal_routes.h"
#include "tests/suites/suites.h"

START_TEST(signal_routes)
{
    signal_call c = route_new(_i, 0);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

/* The arrays fill their allocations exactly. The longer filters need the larger windows. */
static const signal_spec one_pass_cases[] = {
    {.shape = SHAPE(3, 1101), .filter = SHAPE(1, 6), .mode = CONV_FULL, .method = "direct"},
    {.shape = SHAPE(2, 37, 131),
     .filter = SHAPE(2, 3, 5),
     .last = 2,
     .mode = CONV_CIRCULAR,
     .method = "direct"},
    {.shape = SHAPE(3, 128), .filter = SHAPE(3, 128), .mode = CONV_CIRCULAR, .method = "fused"},
    {.shape = SHAPE(3, 701), .filter = SHAPE(1, 19), .mode = CONV_FULL, .method = "fused"},
    {.shape = SHAPE(2, 2048), .filter = SHAPE(1, 2048), .mode = CONV_CIRCULAR, .method = "fused"},
    {.shape = SHAPE(3, 41, 70), .filter = SHAPE(1, 9, 6), .last = 2, .mode = CONV_FULL, .method = "fused"},
    {.shape = SHAPE(3, 100), .filter = SHAPE(3, 100), .mode = CONV_CIRCULAR, .method = "mixed-radix"},
    {.shape = SHAPE(3, 701), .filter = SHAPE(1, 90), .mode = CONV_FULL, .method = "mixed-radix"},
    {.shape = SHAPE(2, 41, 70),
     .filter = SHAPE(1, 19, 26),
     .last = 2,
     .mode = CONV_SAME,
     .method = "mixed-radix"},
    {.shape = SHAPE(1, 70, 67), .filter = SHAPE(1, 33, 35), .last = 2, .mode = CONV_SAME},
    {.shape = SHAPE(1, 50, 150), .filter = SHAPE(1, 45, 70), .last = 2, .mode = CONV_VALID},
};

START_TEST(one_pass_convolutions)
{
    compute_and_verify(dtype_of(_i), one_pass_cases[_i / DTYPES]);
}
END_TEST

/* The kernels that mend outputs, in the same shapes. */
START_TEST(convolutions_of_a_step)
{
    signal_call c = signal_new(dtype_of(_i), one_pass_cases[_i / DTYPES]);
    tensor in = tensor_padded(&c.in_values, c.spec.shape);
    for (int64_t i = 0; i < extents_size(&in.shape) / 2; i++)
        in.at[i] *= i < extents_size(&in.shape) / 4 ? 0 : 1e-9;
    signal_load(&c, &in, NULL);
    signal_verify(&c, signal_compute(&c));
    c.spec.method = "cufft";
    signal_verify(&c, signal_compute(&c));
    tensor_free(&in);
    signal_free(&c);
}
END_TEST

static void move_back(array *x, size_t bytes)
{
    x->view.data = (char *)x->view.data - bytes;
    x->mirror.data = (char *)x->mirror.data - bytes;
}

/* C aligns a complex number only as it does its parts. */
START_TEST(complex_signals_aligned_as_real)
{
    const resla_dtype dtype = _i % 2 ? RESLA_C64 : RESLA_C128;
    signal_spec spec = one_pass_cases[_i / 2];
    spec.input = spec.output = ARRAY_SHIFTED;
    signal_call c = signal_new(dtype, spec);
    move_back(&c.in, resla_dtype_size(dtype) / 2);
    move_back(&c.out, resla_dtype_size(dtype) / 2);
    signal_load_random(&c, 1);
    signal_verify(&c, signal_compute(&c));
    c.spec.method = "cufft";
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

void add_signal_kernel_tests(Suite *suite)
{
    if (!on_gpu())
        return;
    add_test(suite, signal_routes, route_count());
    add_test(suite, one_pass_convolutions, DTYPES * COUNT(one_pass_cases));
    add_test(suite, convolutions_of_a_step, DTYPES * COUNT(one_pass_cases));
    add_test(suite, complex_signals_aligned_as_real, 2 * COUNT(one_pass_cases));
}
