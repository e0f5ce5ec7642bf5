/* Transforms that take seconds or gigabytes. This suite runs only when it is asked for by name. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"
#include "tests/support/fourier.h"

#include <stdlib.h>

static const int64_t BEYOND_INT = (int64_t)1 << 31;

START_TEST(a_long_prime_of_random_data)
{
    compute_and_verify(_i ? RESLA_F64 : RESLA_C64, (signal_spec){.shape = SHAPE(1000003)});
}
END_TEST

/* `bytes` in the memory of resla_alloc, filled by repeating `pattern`. */
static char *resident_repeats(const operand *pattern, size_t bytes)
{
    void *memory = NULL;
    REQUIRE_OK(resla_alloc(context, &memory, bytes));
    for (size_t done = 0, count = 0; done < bytes; done += count) {
        count = (size_t)smaller((int64_t)(done ? done : pattern->bytes), (int64_t)(bytes - done));
        REQUIRE_OK(resla_copy(context, (char *)memory + done, done ? memory : pattern->resident, count));
    }
    return memory;
}

static const signal_spec long_batches[] = {
    {.shape = SHAPE(5, 1024)},
    {.shape = SHAPE(5, 1024), .inverse = true},
    {.shape = SHAPE(5, 1024), .filter = SHAPE(1, 19), .mode = CONV_SAME, .method = "fused"},
    {.shape = SHAPE(5, 1024), .filter = SHAPE(1, 5), .mode = CONV_SAME, .method = "direct"}};

/* The batch repeats a few signals. Their number is odd, so an offset that wraps meets another one. */
START_TEST(a_batch_of_more_than_2_to_the_31_points)
{
    signal_call c = signal_new(_i ? RESLA_F32 : RESLA_C64, long_batches[_i]);
    const int64_t repeats = BEYOND_INT / extents_size(&c.spec.shape) + 2;
    const size_t period = c.out.memory.bytes;
    char *in = resident_repeats(&c.in.memory, (size_t)repeats * c.in.memory.bytes);
    char *out = resident_repeats(&c.out.memory, (size_t)repeats * period);
    signal_call all = c;
    all.in.view.data = in;
    all.out.view.data = out;
    all.in.view.shape[0] = all.out.view.shape[0] *= repeats;
    const resla_status status = signal_compute(&all);
    const int64_t samples[] = {0, repeats / 4, repeats / 2, repeats - 2, repeats - 1};
    for (int i = 0; i < COUNT(samples); i++) {
        REQUIRE_OK(resla_copy(context, c.out.view.data, out + (size_t)samples[i] * period, period));
        signal_verify(&c, status);
    }
    REQUIRE_OK(resla_free(context, in));
    REQUIRE_OK(resla_free(context, out));
    signal_free(&c);
}
END_TEST

enum { RUN = 64 };
static const int64_t impulses[] = {5, (1 << 30) + 1, INT32_MAX - 2};

static void verify_bins(const array *run, const char *spectrum, int64_t first)
{
    const size_t size = resla_dtype_size(RESLA_C64);
    REQUIRE_OK(resla_copy(context, run->mirror.data, spectrum + (size_t)first * size, RUN * size));
    tensor found = tensor_of(&run->mirror), wanted = tensor_new(found.shape);
    for (int k = 0; k < RUN; k++)
        for (int i = 0; i < COUNT(impulses); i++)
            wanted.at[k] += unit_root(-(first + k) * impulses[i], BEYOND_INT);
    const double error = tensor_distance(&found, &wanted) / tensor_norm(&wanted) / type_eps(RESLA_C64);
    EXPECT(error <= signal_bound(BEYOND_INT), "the bins from %lld are off by %.4g eps", (long long)first,
           error);
    tensor_free(&wanted);
    tensor_free(&found);
}

START_TEST(one_transform_of_2_to_the_31_points)
{
    const float one = 1;
    const size_t size = resla_dtype_size(RESLA_C64);
    array zeros = array_new(RESLA_C64, (extents)SHAPE(RUN), ARRAY_ROW_MAJOR, true, 0);
    char *data = resident_repeats(&zeros.memory, (size_t)BEYOND_INT * size);
    for (int i = 0; i < COUNT(impulses); i++)
        REQUIRE_OK(resla_copy(context, data + (size_t)impulses[i] * size, &one, sizeof one));
    const resla_array all = resla_array_rowmajor(data, RESLA_C64, 1, &BEYOND_INT);
    const resla_status status = fft_compute(context, &all, &all, 1, NULL, FFT_FORWARD, NULL);
    if (EXPECT_STATUS("2^31 points", status, RESLA_OK))
        for (int64_t i = 0; i <= 7; i++)
            verify_bins(&zeros, data, (BEYOND_INT - RUN) * i / 7);
    REQUIRE_OK(resla_free(context, data));
    array_free(&zeros);
}
END_TEST

/* The host would take minutes to run it. */
START_TEST(a_plan_for_more_than_2_to_the_31_points)
{
    const resla_array all = array_view(RESLA_C64, (extents)SHAPE(BEYOND_INT + 1, 4), ARRAY_ROW_MAJOR);
    fft_options options;
    fft_options_init(&options);
    options.flags = FFT_CALLER_WORKSPACE;
    fft_plan *plan = NULL;
    EXPECT_STATUS("planning", fft_plan_create(context, &plan, &all, &all, 1, NULL, FFT_FORWARD, &options),
                  RESLA_OK);
}
END_TEST

void add_fft_large_tests(Suite *suite)
{
    add_test(suite, a_long_prime_of_random_data, 2);
    /* These hold 16 to 48 GB, so the host runs them only if CK_RUN_CASE names them. */
    if (on_gpu() || getenv("CK_RUN_CASE")) {
        add_test(suite, a_batch_of_more_than_2_to_the_31_points, on_gpu() ? COUNT(long_batches) : 1);
        add_test(suite, one_transform_of_2_to_the_31_points, 1);
    }
    if (!on_gpu())
        add_test(suite, a_plan_for_more_than_2_to_the_31_points, 1);
}
