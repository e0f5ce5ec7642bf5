/* Each item of a batch of transforms is right at its own scale, whatever the others hold. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* Items lie along the first axis. A NaN factor is not checked, and the others must not see it. */
static void verify_items(signal_call *c, const long double *factors)
{
    const int64_t items = c->spec.shape.n[0];
    tensor in = tensor_random(c->in.view.dtype, extents_of(&c->in.view), 1);
    const int64_t entries = extents_size(&in.shape) / items;
    for (int64_t i = 0; i < entries * items; i++)
        in.at[i] = (1 + in.at[i] / 2) * (isnan(factors[i / entries]) ? 1 : factors[i / entries]);
    signal_load(c, &in, NULL);
    tensor wanted = *signal_wanted(c);
    c->wanted = (tensor){0};
    for (int64_t item = 0; item < items; item++)
        in.at[item * entries + 1] = isnan(factors[item]) ? NAN : in.at[item * entries + 1];
    signal_load(c, &in, NULL);
    tensor found = signal_result(c, signal_compute(c));

    const int64_t each = extents_size(&found.shape) / items;
    const long double quantum = type_is_single(c->dtype) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    for (int64_t item = 0; item < items; item++) {
        long double error = 0, size = 0;
        for (int64_t i = item * each; i < (item + 1) * each && !isnan(factors[item]); i++) {
            error += powl(cabsl(found.at[i] - wanted.at[i]), 2);
            size += powl(cabsl(wanted.at[i]), 2);
        }
        const long double limit =
            signal_bound(each) * type_eps(c->dtype) * sqrtl(size) + quantum * sqrtl((long double)each);
        EXPECT(sqrtl(error) <= limit, "%s: item %lld is off by %Lg times the bound", c->label,
               (long long)item, sqrtl(error) / limit);
    }
    tensor_free(&found);
    tensor_free(&wanted);
    tensor_free(&in);
}

static const signal_spec real_cases[] = {
    {.shape = SHAPE(6, 1001)},
    {.shape = SHAPE(6, 1009), .place = IN_PADDED_PLACE},
    {.shape = SHAPE(6, 4097), .input = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(6, 11025)},
    {.shape = SHAPE(6, 2018)},
    {.shape = SHAPE(6, 1000), .input = ARRAY_COLUMN_MAJOR, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(6, 3, 131), .last = 2},
    {.shape = SHAPE(6, 131, 4), .axes = AXES(2, 1)},
    {.shape = SHAPE(6, 64), .cosines = 2},
    {.shape = SHAPE(6, 12, 37), .last = 2, .sines = 3}};

/* By the planner's method, and by the library if that is another. */
static void verify_by_both(resla_dtype dtype, signal_spec spec, const long double *factors)
{
    signal_call c = signal_new(dtype, spec);
    verify_items(&c, factors);
    REQUIRE_OK(signal_plan(&c));
    c.spec.method = library_method();
    if (strcmp(fft_plan_method(c.transform), c.spec.method) != 0)
        verify_items(&c, factors);
    signal_free(&c);
}

START_TEST(real_items_do_not_mix)
{
    signal_spec spec = real_cases[_i / 4];
    spec.inverse = _i / 2 % 2;
    verify_by_both(dtype_of(_i % 2), spec, (long double[]){1, 1, NAN, 1, 1, 1e20});
}
END_TEST

static const signal_spec scaled_cases[] = {
    {.shape = SHAPE(5, 8192)},
    {.shape = SHAPE(5, 1024), .place = IN_PADDED_PLACE},
    {.shape = SHAPE(5, 32, 35), .last = 2, .input = ARRAY_SCATTERED, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(5, 1009), .on_host = ON_HOST_ALL},
    {.shape = SHAPE(5, 37, 20), .last = 2},
    {.shape = SHAPE(5, 256), .cosines = 2},
    {.shape = SHAPE(5, 256), .sines = 3}};

/* The unscaled sums of the first item would overflow, and the scaled entries of the next two are denormal. */
START_TEST(the_norm_costs_no_range)
{
    signal_spec spec = scaled_cases[_i / DTYPES];
    const bool single = type_is_single(dtype_of(_i));
    const long double top = single ? FLT_MAX : DBL_MAX, least = single ? FLT_MIN : DBL_MIN;
    for (spec.norm = FFT_NORM_BACKWARD; spec.norm <= FFT_NORM_FORWARD; spec.norm++) {
        spec.inverse = spec.norm != FFT_NORM_FORWARD;
        verify_by_both(
            dtype_of(_i), spec,
            (long double[]){top / (spec.norm == FFT_NORM_ORTHO ? 256 : 8), least, least / 64, 0, 1});
    }
}
END_TEST

void add_fft_item_tests(Suite *suite)
{
    add_test(suite, real_items_do_not_mix, 4 * COUNT(real_cases));
    add_test(suite, the_norm_costs_no_range, DTYPES * COUNT(scaled_cases));
}
