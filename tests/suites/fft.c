/* Transforms against long double: lengths, axes, scaling, layouts, and what other libraries get wrong. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"
#include "tests/support/fourier.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* Real and complex, forward and inverse, by the library. A cuFFT plan takes tens of milliseconds, so on the
 * GPU the rows of a table take the two precisions in turn. */
static void verify_every_kind(signal_spec spec, int row)
{
    spec.method = library_method();
    for (int i = 0; i < 2 * DTYPES; i++) {
        spec.inverse = i / DTYPES;
        if (!on_gpu() ||
            type_is_single(dtype_of(i)) == (row + (type_is_complex(dtype_of(i)) || spec.inverse)) % 2)
            compute_and_verify(dtype_of(i), spec);
    }
}

/* The references for long axes stand on this. */
START_TEST(halving_agrees_with_the_defining_sum)
{
    const extents shapes[] = {SHAPE(2, 1, 3), SHAPE(2, 512, 3), SHAPE(1, 1009, 2), SHAPE(3, 600, 1)};
    tensor summed = tensor_random(RESLA_C128, shapes[_i], 1), halved = tensor_padded(&summed, summed.shape);
    fourier_by_sums(&summed, 1, _i % 2 ? FFT_INVERSE : FFT_FORWARD);
    fourier_by_halving(&halved, 1, _i % 2 ? FFT_INVERSE : FFT_FORWARD);
    const double error = tensor_distance(&halved, &summed) / tensor_norm(&summed) / type_eps(RESLA_C128);
    EXPECT(error <= 0.02, "the references differ by %g eps", error);
    tensor_free(&summed);
    tensor_free(&halved);
}
END_TEST

static const int64_t lengths[] = {1, 2, 3, 16, 35, 131, 1000, 1009, 4096};

START_TEST(any_length)
{
    verify_every_kind((signal_spec){.shape = SHAPE(3, lengths[_i]), .norm = (fft_norm)(_i % 3)}, _i);
}
END_TEST

/* Few lengths, so that cuFFT loads few kernels. */
static const signal_spec axis_cases[] = {
    {.shape = SHAPE(16), .axes = AXES(0)},
    {.shape = SHAPE(16, 5), .axes = AXES(0), .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(3, 16, 5), .axes = AXES(-2)},
    {.shape = SHAPE(3, 5, 16), .last = 2, .norm = FFT_NORM_FORWARD},
    {.shape = SHAPE(3, 5, 16), .axes = AXES(-1, 1)},
    {.shape = SHAPE(5, 3, 16), .axes = AXES(0, 2), .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(5, 16, 3), .axes = AXES(0, 1)},
    {.shape = SHAPE(2, 16, 3, 5), .last = 3},
    {.shape = SHAPE(16, 3, 2, 5), .axes = AXES(3, -4, 1), .norm = FFT_NORM_FORWARD},
    {.shape = SHAPE(3, 1, 16, 1), .last = 3},
    {.shape = SHAPE(2, 1, 3, 5, 2, 2, 16, 2), .axes = AXES(6, 3)},
};

START_TEST(any_axes)
{
    verify_every_kind(axis_cases[_i], _i);
}
END_TEST

static const signal_spec layout_cases[] = {
    {.shape = SHAPE(3, 16), .input = ARRAY_PADDED, .output = ARRAY_PADDED},
    {.shape = SHAPE(3, 35), .input = ARRAY_SHIFTED, .output = ARRAY_SHIFTED, .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(3, 16), .input = ARRAY_REVERSED, .output = ARRAY_SCATTERED},
    {.shape = SHAPE(3, 16), .input = ARRAY_BROADCAST, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 5, 16),
     .last = 2,
     .input = ARRAY_PADDED,
     .output = ARRAY_PADDED,
     .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(3, 5, 16), .last = 2, .input = ARRAY_SCATTERED, .output = ARRAY_INTERLEAVED},
    {.shape = SHAPE(3, 5, 16), .last = 3, .input = ARRAY_BROADCAST, .output = ARRAY_PADDED},
    {.shape = SHAPE(3, 5, 16), .last = 2, .input = ARRAY_PADDED, .flags = FFT_OVERWRITE_INPUT},
    {.shape = SHAPE(3, 5, 16), .last = 2, .input = ARRAY_BROADCAST, .flags = FFT_OVERWRITE_INPUT},

    {.shape = SHAPE(3, 16), .place = IN_PADDED_PLACE},
    {.shape = SHAPE(3, 35), .place = IN_PADDED_PLACE, .input = ARRAY_PADDED, .output = ARRAY_PADDED},
    {.shape = SHAPE(3, 5, 16), .last = 2, .place = IN_PADDED_PLACE, .norm = FFT_NORM_ORTHO},
    {.shape = SHAPE(3, 16), .place = IN_PLACE},
    {.shape = SHAPE(3, 16), .place = IN_PLACE, .output = ARRAY_COLUMN_MAJOR},

    {.shape = SHAPE(3, 16), .on_host = ON_HOST_ALL},
    {.shape = SHAPE(3, 16), .on_host = ON_HOST_ALL, .place = IN_PADDED_PLACE},
    {.shape = SHAPE(3, 16), .on_host = ON_HOST_ALL, .input = ARRAY_BROADCAST, .output = ARRAY_PADDED},
    {.shape = SHAPE(3, 16), .on_host = ON_HOST_IN, .input = ARRAY_REVERSED},
    {.shape = SHAPE(3, 5, 16), .last = 2, .on_host = ON_HOST_OUT, .output = ARRAY_SCATTERED},
};

START_TEST(any_layout)
{
    verify_every_kind(layout_cases[_i], _i);
}
END_TEST

START_TEST(the_batch_axis_of_matrices)
{
    const signal_spec spec = {
        .shape = SHAPE(3, 5, 16), .axes = AXES(2), .input = ARRAY_COLUMN_MAJOR, .output = ARRAY_COLUMN_MAJOR};
    signal_call c = signal_new(dtype_of(_i), spec);
    const resla_matrix stack = resla_colmajor(c.in.view.data, c.dtype, 3, 5, 16);
    const resla_matrix spectra = resla_colmajor(c.out.view.data, c.out.view.dtype, 3, 5, c.out.view.shape[2]);
    c.in.view = resla_array_of(&stack);
    c.out.view = resla_array_of(&spectra);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

START_TEST(an_empty_batch)
{
    signal_call c = signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(0, 16), .inverse = _i % 2});
    EXPECT_STATUS(c.label, signal_compute(&c), RESLA_OK);
    signal_expect_untouched(&c, "an empty batch");
    signal_free(&c);
}
END_TEST

/* cuFFT and FFTW would destroy this input. It is random, and so not Hermitian. */
START_TEST(complex_to_real_preserves_its_input)
{
    const signal_spec specs[] = {{.shape = SHAPE(64, 64), .last = 2, .inverse = true},
                                 {.shape = SHAPE(32, 32, 32), .last = 3, .inverse = true}};
    compute_and_verify(dtype_of(_i % 2), specs[_i / 2]);
}
END_TEST

/* As NumPy: a constant, and then an alternation. */
START_TEST(imaginary_ends_are_ignored)
{
    enum { N = 8192 };
    signal_call c = signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(N), .inverse = true});
    for (int end = 0; end < 2; end++) {
        tensor bins = tensor_new((extents)SHAPE(N / 2 + 1));
        bins.at[end ? N / 2 : 0] = 1 + 100 * I;
        signal_load(&c, &bins, NULL);
        c.wanted = tensor_new(c.spec.shape);
        for (int i = 0; i < N; i++)
            c.wanted.at[i] = (end && i % 2 ? -1.0 : 1.0) / N;
        signal_verify(&c, signal_compute(&c));
        tensor_free(&bins);
    }
    signal_free(&c);
}
END_TEST

/* Its address is 8 mod 16, like that of the second of two stacked arrays. */
START_TEST(a_cube_at_an_odd_address)
{
    signal_spec spec = {.shape = SHAPE(35, 35, 35), .last = 3, .inverse = _i};
    *(_i ? &spec.output : &spec.input) = ARRAY_SHIFTED;
    signal_call c = signal_new(RESLA_F64, spec);
    ck_assert_uint_eq((uintptr_t)(_i ? &c.out : &c.in)->view.data % 16, 8);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

/* Left to itself, FFTW stores aligned vectors to these rows. An impulse in place j transforms to the roots of
 * unity's powers of j. */
START_TEST(a_transposition_to_an_odd_pitch)
{
    enum { ROWS = 64, PAIR = 2, LENGTH = 8, PITCH = PAIR * LENGTH + 1 };
    _Alignas(32) float complex x[LENGTH][PAIR][ROWS] = {0}, y[ROWS][PITCH];
    for (int i = 0; i < ROWS * PAIR; i++)
        x[i % LENGTH][i / ROWS][i % ROWS] = 1;
    const resla_array in = {x, RESLA_C64, 0, 3, {ROWS, PAIR, LENGTH}, {1, ROWS, (int64_t)PAIR * ROWS}};
    const resla_array out = {y, RESLA_C64, 0, 3, {ROWS, PAIR, LENGTH}, {PITCH, LENGTH, 1}};
    REQUIRE_OK(fft_compute(context, &in, &out, 1, NULL, FFT_FORWARD, NULL));
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < PAIR * LENGTH; k++) {
            const double error = cabs(y[row][k] - cexp(-2 * M_PI * I * (row * k % LENGTH) / LENGTH));
            EXPECT(error <= signal_bound(LENGTH) * FLT_EPSILON, "entry %d of row %d is off by %g", k, row,
                   error);
        }
}
END_TEST

void add_fft_tests(Suite *suite)
{
    add_test(suite, halving_agrees_with_the_defining_sum, 4);
    add_test(suite, any_length, COUNT(lengths));
    add_test(suite, any_axes, COUNT(axis_cases));
    add_test(suite, the_batch_axis_of_matrices, DTYPES);
    add_test(suite, an_empty_batch, DTYPES);
    add_test(suite, complex_to_real_preserves_its_input, 4);
    add_test(suite, imaginary_ends_are_ignored, 2);
    add_fft_property_tests(suite);
    add_fused_fft_tests(suite);
    add_cosine_tests(suite);
    add_fft_item_tests(suite);
    add_fft_plan_tests(suite);
    add_fft_process_tests(suite);
    add_fft_cache_tests(suite);
    add_fft_argument_tests(suite);
    add_test(suite, any_layout, COUNT(layout_cases));
    add_test(suite, a_transposition_to_an_odd_pitch, 1);
    add_test(suite, a_cube_at_an_odd_address, 2);
}
