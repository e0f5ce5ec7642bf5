/* Cosine and sine transforms against long double: lengths, axes, norms, layouts and bad arguments. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"
#include "tests/support/fourier.h"

#include <complex.h>
#include <math.h>

enum { KINDS = 8 };

static signal_spec of_kind(signal_spec spec, int kind)
{
    *(kind % 2 ? &spec.sines : &spec.cosines) = 2 + kind / 2 % 2;
    spec.inverse = kind / 4 % 2;
    return spec;
}

/* With the types, the norms and the weights in turn. cuFFT's plans are slow to make, so it gets one kind. */
static void verify_every_kind(signal_spec spec, int row)
{
    static const uint32_t weights[] = {0, FFT_ORTHOGONALIZE, 0, FFT_NO_ORTHOGONALIZE, 0};
    for (int kind = 0; kind < KINDS; kind++) {
        signal_spec own = of_kind(spec, kind);
        own.norm = (fft_norm)((row + kind) % 3);
        own.flags = weights[(row + kind) % COUNT(weights)];
        signal_call c = signal_new(dtype_of(row + kind + kind / DTYPES), own);
        signal_verify(&c, signal_compute(&c));
        c.spec.method = "cufft";
        if (on_gpu() && kind == row % KINDS)
            signal_verify(&c, signal_compute(&c));
        signal_free(&c);
    }
}

/* The table in fft.h. */
START_TEST(the_reference_is_the_definition)
{
    enum { N = 5 };
    const bool sines = _i % 2;
    const int type = 2 + _i / 2;
    tensor in = tensor_random(RESLA_C128, (extents)SHAPE(N), 1);
    tensor found = exact_cosines(&in, (axis_list)AXES(0),
                                 (cosine_kind){sines, type, FFT_FORWARD, FFT_NORM_BACKWARD, false});
    for (int k = 0; k < N; k++) {
        wide sum = 0;
        for (int j = 0; j < N; j++) {
            const int sample = type == 2 ? j : k, frequency = (type == 2 ? k : j) + sines;
            const double angle = M_PI * frequency * (2 * sample + 1) / (2 * N);
            sum += in.at[j] * (sines ? sin(angle) : cos(angle)) * (type == 3 && frequency % N == 0 ? 1 : 2);
        }
        EXPECT(cabsl(found.at[k] - sum) <= 1e-13, "output %d is off by %Lg", k, cabsl(found.at[k] - sum));
    }
    tensor_free(&found);
    tensor_free(&in);
}
END_TEST

/* Twice a smooth length, odd or even; others, which take a chirp; and some too long for the chip. */
static const int64_t lengths[] = {1, 2, 3, 4, 6, 8, 14, 30, 64, 90, 250, 1024, 1080, 15, 22, 131, 1001, 9001};

START_TEST(cosines_of_any_length)
{
    verify_every_kind((signal_spec){.shape = SHAPE(lengths[_i] > 2000 ? 1 : 3, lengths[_i])}, _i);
}
END_TEST

static const signal_spec layout_cases[] = {
    {.shape = SHAPE(2, 24, 40), .last = 2},
    {.shape = SHAPE(8, 6, 12), .last = 3},
    {.shape = SHAPE(3, 8, 5, 8), .axes = AXES(1, -1)},
    {.shape = SHAPE(30, 37), .axes = AXES(0)},
    {.shape = SHAPE(9, 1, 16), .last = 3},
    {.shape = SHAPE(4, 1, 1), .last = 2},
    {.shape = SHAPE(3, 16), .input = ARRAY_SHIFTED, .output = ARRAY_SHIFTED},
    {.shape = SHAPE(3, 6, 16), .last = 2, .input = ARRAY_REVERSED, .output = ARRAY_SCATTERED},
    {.shape = SHAPE(9, 16), .input = ARRAY_BROADCAST, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 6, 16), .last = 2, .input = ARRAY_PADDED, .output = ARRAY_INTERLEAVED},
    {.shape = SHAPE(3, 6, 16), .last = 2, .place = IN_PLACE},
    {.shape = SHAPE(3, 16), .place = IN_PLACE, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 6, 16), .last = 2, .place = IN_PLACE, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 6, 16), .last = 2, .on_host = ON_HOST_ALL},
    {.shape = SHAPE(3, 16), .on_host = ON_HOST_IN, .input = ARRAY_REVERSED},
};

START_TEST(cosines_in_any_layout)
{
    verify_every_kind(layout_cases[_i], _i);
}
END_TEST

/* On the GPU, blocks take several lines only when there are many. */
START_TEST(cosines_of_many_lines)
{
    const signal_spec specs[] = {{.shape = SHAPE(503, 8, 8), .last = 2}, {.shape = SHAPE(70, 90), .last = 2}};
    limit_multiprocessors(1);
    compute_and_verify(dtype_of(_i / 2), of_kind(specs[_i / 4], _i % 4));
}
END_TEST

START_TEST(bad_cosines_are_refused)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(3, 16), .cosines = 2});
    const resla_array *in = &c.in.view, *out = &c.out.view;
    expect_refused(dct_compute(context, in, out, 1, NULL, 1, FFT_FORWARD, NULL), "type is 1");
    expect_refused(dst_compute(context, in, out, 1, NULL, 4, FFT_FORWARD, NULL), "type is 4");
    expect_refused(dct_compute(context, in, out, 1, NULL, 2, (fft_direction)0, NULL), "direction");
    expect_refused(dct_compute(context, in, out, 3, NULL, 2, FFT_FORWARD, NULL), "count");
    resla_array other = *out;
    other.shape[1] = 9;
    expect_refused(dct_compute(context, in, &other, 1, NULL, 2, FFT_FORWARD, NULL), "out.shape[1]");
    other = *out, other.dtype = RESLA_C64;
    expect_refused(dst_plan_create(context, &c.transform, in, &other, 1, NULL, 3, FFT_FORWARD, NULL),
                   "out.dtype");
    other = resla_array_rowmajor(NULL, RESLA_C64, RESLA_MOST_AXES, (int64_t[]){2, 2, 2, 2, 2, 2, 2, 2});
    expect_refused(dct_plan_create(context, &c.transform, &other, &other, 1, NULL, 2, FFT_FORWARD, NULL),
                   "in.ndim");
    c.spec.flags = FFT_ORTHOGONALIZE | FFT_NO_ORTHOGONALIZE;
    expect_refused(signal_compute(&c), "options.flags");
    c.spec.flags = 0, c.spec.method = "makhoul";
    expect_refused(signal_compute(&c), "options.method");
    signal_expect_untouched(&c, "a refusal");
    signal_free(&c);
}
END_TEST

void add_cosine_tests(Suite *suite)
{
    add_test(suite, the_reference_is_the_definition, 4);
    add_test(suite, cosines_of_any_length, COUNT(lengths));
    add_test(suite, cosines_in_any_layout, COUNT(layout_cases));
    add_test(suite, cosines_of_many_lines, 8);
    add_test(suite, bad_cosines_are_refused, 1);
}
