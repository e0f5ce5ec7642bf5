/* Convolutions of data with NaNs, fill values and extreme scales, and of whole numbers, by every method. */
#include "tests/harness/signal_call.h"
#include "tests/suites/suites.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* Several windows, one, and part of one; a filter for each signal; and a filter longer than its signal. */
static const signal_spec shapes[] = {
    {.shape = SHAPE(3, 3000), .filter = SHAPE(1, 101), .mode = CONV_SAME},
    {.shape = SHAPE(3, 700),
     .filter = SHAPE(3, 70),
     .mode = CONV_FULL,
     .flags = CONV_CORRELATE,
     .input = ARRAY_INTERLEAVED},
    {.shape = SHAPE(3, 512), .filter = SHAPE(1, 90), .mode = CONV_CIRCULAR, .input = ARRAY_SCATTERED},
    {.shape = SHAPE(3, 1125), .filter = SHAPE(3, 66), .mode = CONV_CIRCULAR, .flags = CONV_CORRELATE},
    {.shape = SHAPE(3, 80), .filter = SHAPE(3, 300), .mode = CONV_FULL, .output = ARRAY_COLUMN_MAJOR},
    {.shape = SHAPE(3, 20, 3), .filter = SHAPE(1, 30, 3), .last = 2, .mode = CONV_FULL},
    {.shape = SHAPE(3, 70, 90), .filter = SHAPE(1, 9, 10), .last = 2, .mode = CONV_FULL},
    {.shape = SHAPE(3, 60, 75),
     .filter = SHAPE(3, 19, 5),
     .last = 2,
     .mode = CONV_VALID,
     .on_host = ON_HOST_ALL},
    {.shape = SHAPE(3, 32, 45),
     .filter = SHAPE(1, 7, 11),
     .last = 2,
     .mode = CONV_CIRCULAR,
     .input = ARRAY_REVERSED}};

/* Borders and volumes. */
static const signal_spec further_shapes[] = {
    {.shape = SHAPE(2, 700), .filter = SHAPE(1, 70), .mode = CONV_CAUSAL, .border = CONV_BORDER_REPLICATE},
    {.shape = SHAPE(2, 30, 45),
     .filter = SHAPE(1, 7, 11),
     .last = 2,
     .mode = CONV_SAME,
     .border = CONV_BORDER_MIRROR},
    {.shape = SHAPE(2, 24, 70),
     .filter = SHAPE(1, 6, 9),
     .last = 2,
     .mode = CONV_FULL,
     .border = CONV_BORDER_REFLECT},
    {.shape = SHAPE(2, 24, 40),
     .filter = SHAPE(1, 9, 4),
     .last = 2,
     .mode = CONV_CAUSAL,
     .border = CONV_BORDER_REPLICATE},
    {.shape = SHAPE(2, 20, 40),
     .filter = SHAPE(2, 4, 8),
     .last = 2,
     .mode = CONV_FULL,
     .border = CONV_BORDER_WRAP},
    {.shape = SHAPE(2, 11, 9, 12), .filter = SHAPE(2, 4, 3, 3), .last = 3, .mode = CONV_FULL},
    {.shape = SHAPE(2, 13, 10, 11),
     .filter = SHAPE(1, 3, 4, 3),
     .last = 3,
     .mode = CONV_CIRCULAR,
     .input = ARRAY_SCATTERED}};

/* Strays fill a span of each convolved axis, given as fractions of it, or the one entry where that starts. */
typedef struct patch {
    double from, to, value;
} patch;

static const struct {
    const char *name;
    patch patches[3];
    bool among_zeros, in_filter;
} strays[] = {{"a NaN", {{0.5, 0, NAN}}, false, false},
              {"Infs at the ends", {{0, 0, INFINITY}, {0.999, 0, -INFINITY}}, false, false},
              {"a million", {{0.3, 0, 1e6}}, false, false},
              {"three sizes", {{0.1, 0, 1e30}, {0.5, 0, -1e18}, {0.9, 0, 1e7}}, false, false},
              {"a masked region", {{0.3, 0.7, 1e20}}, false, false},
              {"all masked but an edge", {{0.03, 1, 1e20}}, false, false},
              {"a stray among zeros", {{0.6, 0, 1}}, true, false},
              {"a region among zeros", {{0.2, 0.6, 1e20}}, true, false},
              {"a region that ends with the signal", {{0.2, 1, 1e20}}, true, false},
              {"a NaN tap", {{0.9, 0, NAN}}, false, true},
              {"a stray tap", {{0.1, 0, 1e12}}, false, true}};

/* They go in the middle item. */
static bool is_in(const patch *p, const extents *index, const extents *shape)
{
    bool inside = p->value != 0 && index->n[0] == shape->n[0] / 2;
    for (int d = 1; d < shape->ndim; d++) {
        const int64_t first = (int64_t)(p->from * (double)shape->n[d]);
        inside &=
            index->n[d] >= first && index->n[d] < larger(first + 1, (int64_t)(p->to * (double)shape->n[d]));
    }
    return inside;
}

static tensor filled(extents shape, wide value)
{
    tensor t = tensor_new(shape);
    for (int64_t i = 0; i < extents_size(&shape); i++)
        t.at[i] = value;
    return t;
}

static tensor convolved(const signal_call *c, const tensor *in, const tensor *filter)
{
    const convolution problem = signal_convolution(c, in, filter);
    return exact_convolution(&problem);
}

/* Of those that take the call's shapes. */
static const char *method_at(const signal_call *c, int i)
{
    return conv_method_name(i + (c->axes.count == 3 && on_gpu() ? WINDOW_METHODS : 0));
}

static double peak_of(const wide *values, int64_t count)
{
    long double peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fmaxl(peak, cabsl(values[i]));
    return (double)peak;
}

/* `clean` is the result with zeros for the strays, and `reach` counts those in each output's sum. */
static void expect_contained(signal_call *c, const char *name, bool finite, const tensor *clean,
                             const tensor *reach)
{
    tensor found = signal_result(c, signal_compute(c));
    const int64_t each = extents_size(&found.shape) / found.shape.n[0];
    int64_t wrong = 0;
    for (int64_t first = 0; first < extents_size(&found.shape); first += each) {
        const double limit = signal_bound(each) * type_eps(c->dtype) * peak_of(clean->at + first, each);
        for (int64_t i = first; i < first + each; i++)
            wrong += creall(reach->at[i]) < 0.5 ? !(cabsl(found.at[i] - clean->at[i]) <= limit)
                                                : isfinite(cabsl(found.at[i])) != finite;
    }
    EXPECT(wrong == 0, "%s, %s: %lld outputs are wrong around %s", c->label, c->spec.method, (long long)wrong,
           name);
    if (finite)
        signal_expect_close(c, name, &found, signal_wanted(c));
    tensor_free(&found);
    signal_restore(c);
}

static void verify_strays(signal_call *c, int kind)
{
    const bool in_filter = strays[kind].in_filter;
    tensor clean[] = {tensor_random(c->dtype, c->spec.shape, 1), tensor_random(c->dtype, c->spec.filter, 2)};
    tensor marks[] = {filled(c->spec.shape, !!in_filter), filled(c->spec.filter, !in_filter)};
    tensor_scale(&clean[0], !strays[kind].among_zeros);
    tensor dirty = tensor_padded(&clean[in_filter], clean[in_filter].shape);
    extents index = {0};
    for (int64_t i = 0; i < extents_size(&dirty.shape); i++, index_advance(&index, &dirty.shape))
        for (const patch *p = strays[kind].patches; p < strays[kind].patches + 3; p++)
            if (is_in(p, &index, &dirty.shape))
                dirty.at[i] = p->value, clean[in_filter].at[i] = 0, marks[in_filter].at[i] = 1;
    tensor wanted = convolved(c, &clean[0], &clean[1]), reach = convolved(c, &marks[0], &marks[1]);
    signal_load(c, in_filter ? &clean[0] : &dirty, in_filter ? &dirty : &clean[1]);
    for (int m = 0; (c->spec.method = method_at(c, m)); m++)
        expect_contained(c, strays[kind].name, isfinite(strays[kind].patches->value), &wanted, &reach);
    tensor *const all[] = {&clean[0], &clean[1], &marks[0], &marks[1], &dirty, &wanted, &reach};
    for (int i = 0; i < COUNT(all); i++)
        tensor_free(all[i]);
}

/* The further shapes take RESLA_F32 and RESLA_C128. */
START_TEST(strays_spoil_only_their_reach)
{
    const int further = _i - DTYPES * COUNT(shapes);
    signal_call c = further < 0
                        ? signal_new(dtype_of(_i), shapes[_i / DTYPES])
                        : signal_new(further % 2 ? RESLA_C128 : RESLA_F32, further_shapes[further / 2]);
    for (int kind = 0; kind < COUNT(strays); kind++)
        verify_strays(&c, kind);
    signal_free(&c);
}
END_TEST

/* The error is relative to the largest output, in long double, whose range is enough. */
static void expect_every_method_within(signal_call *c, const char *what, double eps)
{
    const tensor *wanted = signal_wanted(c);
    const int64_t count = extents_size(&wanted->shape);
    const long double limit = (long double)peak_of(wanted->at, count) * eps * type_eps(c->dtype);
    for (int m = 0; (c->spec.method = method_at(c, m)); m++) {
        tensor found = signal_result(c, signal_compute(c));
        int64_t wrong = 0;
        for (int64_t i = 0; i < count; i++)
            wrong += !(cabsl(found.at[i] - wanted->at[i]) <= limit);
        EXPECT(wrong == 0, "%s, %s: %lld outputs are wrong for %s", c->label, c->spec.method,
               (long long)wrong, what);
        tensor_free(&found);
        signal_restore(c);
    }
}

static const signal_spec scaled_shapes[] = {
    {.shape = SHAPE(2, 2000), .filter = SHAPE(1, 100), .mode = CONV_SAME},
    {.shape = SHAPE(2, 256), .filter = SHAPE(2, 256), .mode = CONV_CIRCULAR},
    {.shape = SHAPE(1, 40, 50), .filter = SHAPE(1, 9, 9), .last = 2, .mode = CONV_FULL},
    {.shape = SHAPE(1, 9, 10, 11), .filter = SHAPE(1, 3, 3, 4), .last = 3, .mode = CONV_SAME}};

/* A constant puts all its weight into one bin of the spectrum. */
START_TEST(any_result_that_the_type_can_hold)
{
    signal_call c = signal_new(dtype_of(_i), scaled_shapes[_i / DTYPES]);
    const bool single = type_is_single(c.dtype);
    const long double top = single ? FLT_MAX : DBL_MAX, least = single ? FLT_MIN : DBL_MIN;
    const long double taps = (long double)extents_size(&c.spec.filter) / (long double)c.spec.filter.n[0];
    const struct {
        const char *name;
        long double in, filter;
    } scales[] = {{"a huge input", top / 8, 1 / taps},
                  {"a huge filter", 1 / taps, top / 8},
                  {"a denormal input", least / 4096, top / 8},
                  {"a tiny filter", top / 8, least},
                  {"a tiny product", sqrtl(least), sqrtl(least)}};
    for (int i = 0; i < COUNT(scales); i++) {
        tensor operands[] = {tensor_random(c.dtype, c.spec.shape, 1),
                             tensor_random(c.dtype, c.spec.filter, 2)};
        for (int which = 0; which < 2; which++)
            for (int64_t at = 0; at < extents_size(&operands[which].shape); at++)
                operands[which].at[at] =
                    (1 + operands[which].at[at] / 2) * (which ? scales[i].filter : scales[i].in);
        signal_load(&c, &operands[0], &operands[1]);
        expect_every_method_within(&c, scales[i].name, signal_bound(extents_size(&c.spec.shape)));
        tensor_free(&operands[0]);
        tensor_free(&operands[1]);
    }
    signal_free(&c);
}
END_TEST

/* `dirty` is an input with finite strays where `marks` has ones and `clean` has zeros. It frees all three. */
static void verify_marked(signal_call *c, const char *name, tensor *clean, tensor *dirty, tensor *marks)
{
    tensor ones = filled(c->spec.filter, 1), wanted = convolved(c, clean, &c->filter_values),
           reach = convolved(c, marks, &ones);
    signal_load(c, dirty, NULL);
    for (int m = 0; (c->spec.method = method_at(c, m)); m++)
        expect_contained(c, name, true, &wanted, &reach);
    tensor *const all[] = {clean, dirty, marks, &ones, &wanted, &reach};
    for (int i = 0; i < COUNT(all); i++)
        tensor_free(all[i]);
}

/* Whole slices of fill values show no cliff within any slice. */
START_TEST(masked_slices_spare_the_others)
{
    signal_call c = signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(1, 12, 9, 40),
                                                           .filter = SHAPE(1, 3, 2, 3),
                                                           .last = 3,
                                                           .mode = CONV_SAME});
    tensor clean = tensor_padded(&c.in_values, c.spec.shape), dirty = tensor_padded(&clean, c.spec.shape),
           marks = tensor_new(c.spec.shape);
    const int64_t slice = extents_strides(&c.spec.shape).n[1];
    for (int64_t i = 5 * slice; i < 7 * slice; i++)
        dirty.at[i] = 1e20, clean.at[i] = 0, marks.at[i] = 1;
    verify_marked(&c, "masked slices", &clean, &dirty, &marks);
    signal_free(&c);
}
END_TEST

/* Saturated pixels in a corner, near an edge and within, on black, or among a few pixels as dim as can be.
 * The filter looks back, so at two edges the border alone brings them into reach. */
START_TEST(hot_pixels_spare_the_ground)
{
    const resla_dtype type = _i % 3 ? RESLA_U16 : RESLA_U8;
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(1, 40, 75),
                                                        .filter = SHAPE(1, 7, 9),
                                                        .last = 2,
                                                        .mode = CONV_CAUSAL,
                                                        .in_type = type,
                                                        .border = (conv_border)(_i / 3)});
    tensor clean = tensor_new(c.spec.shape), dirty = tensor_new(c.spec.shape),
           marks = tensor_new(c.spec.shape);
    for (int64_t i = 0; _i % 3 == 2 && i < extents_size(&c.spec.shape); i += 97)
        clean.at[i] = dirty.at[i] = 1;
    const int64_t hot[] = {40 * 75 - 1, 4 * 75 + 30, 20 * 75 + 5, 30 * 75 + 50};
    for (int i = 0; i < COUNT(hot); i++)
        dirty.at[hot[i]] = type_highest_level(type), clean.at[hot[i]] = 0, marks.at[hot[i]] = 1;
    verify_marked(&c, "hot pixels", &clean, &dirty, &marks);
    signal_free(&c);
}
END_TEST

START_TEST(a_stray_among_three_entries)
{
    signal_call c =
        signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(1, 3), .filter = SHAPE(1, 1), .mode = CONV_SAME});
    signal_load(&c, &(tensor){c.spec.shape, (wide[]){3, 1e20, 5}}, &(tensor){c.spec.filter, (wide[]){2}});
    for (int m = 0; (c.spec.method = method_at(&c, m)); m++)
        expect_contained(&c, "a stray", true, &(tensor){c.spec.shape, (wide[]){6, 0, 10}},
                         &(tensor){c.spec.shape, (wide[]){0, 1, 0}});
    signal_free(&c);
}
END_TEST

START_TEST(terms_that_overflow_and_cancel)
{
    signal_call c =
        signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(300), .filter = SHAPE(3), .mode = CONV_VALID});
    tensor in = filled(c.spec.shape, ldexpl(1, (type_is_single(c.dtype) ? FLT_MAX_EXP : DBL_MAX_EXP) - 2));
    signal_load(&c, &in, &(tensor){c.spec.filter, (wide[]){8, -15, 8}});
    expect_every_method_within(&c, "terms beyond the range", 16 * signal_bound(300));
    tensor_free(&in);
    signal_free(&c);
}
END_TEST

/* The widths of the entries and the taps. The last have products beyond 2^53. */
static const int integer_bits[][2] = {{1, 1}, {4, 4}, {16, 15}, {24, 21}, {45, 1}, {30, 29}};

static void make_whole(const tensor *t, int bits)
{
    for (int64_t i = 0; i < extents_size(&t->shape); i++)
        t->at[i] = rintl(ldexpl(creall(t->at[i]), bits));
}

/* Entries that differ little and taps that add up to zero keep the sums of wide terms small. */
START_TEST(whole_numbers_are_exact)
{
    signal_spec spec = _i < COUNT(shapes) ? shapes[_i] : further_shapes[_i - COUNT(shapes)];
    spec.flags |= CONV_INTEGERS;
    signal_call c = signal_new(RESLA_F64, spec);
    for (int i = 0; i < COUNT(integer_bits); i++) {
        const bool cancels = integer_bits[i][0] + integer_bits[i][1] > 53;
        if (cancels && spec.mode != CONV_VALID && spec.mode != CONV_CIRCULAR && !spec.border)
            continue;
        tensor in = tensor_random(c.dtype, spec.shape, 1), filter = tensor_random(c.dtype, spec.filter, 2);
        make_whole(&in, cancels ? 4 : integer_bits[i][0]);
        make_whole(&filter, integer_bits[i][1]);
        const int64_t taps = extents_size(&spec.filter) / spec.filter.n[0];
        for (int64_t at = 0; cancels && at < extents_size(&spec.shape); at++)
            in.at[at] +=
                ldexpl(1, integer_bits[i][0]) / 1.5L - fmodl(ldexpl(1, integer_bits[i][0]) / 1.5L, 1);
        for (int64_t at = 0; cancels && at < extents_size(&spec.filter); at++)
            filter.at[at] = at % taps % 2 ? -filter.at[at - 1] : at % taps + 1 < taps ? filter.at[at] : 0;
        signal_load(&c, &in, &filter);
        const convolution problem = signal_convolution(&c, &in, &filter);
        c.wanted = convolution_by_sums(&problem);
        expect_every_method_within(&c, "whole numbers", 0);
        tensor_free(&filter);
        tensor_free(&in);
    }
    signal_free(&c);
}
END_TEST

/* Short and long signals, and narrow and wide images. */
static const signal_spec small_filters[] = {
    {.shape = SHAPE(2, 100000), .filter = SHAPE(1, 64)},
    {.shape = SHAPE(500, 64), .filter = SHAPE(1, 64)},
    {.shape = SHAPE(1, 300, 300), .filter = SHAPE(1, 8, 8), .last = 2},
    {.shape = SHAPE(1, 900, 1), .filter = SHAPE(1, 2, 32), .last = 2},
    {.shape = SHAPE(1, 300, 300), .filter = SHAPE(1, 32, 2), .last = 2},
    {.shape = SHAPE(1, 200, 200), .filter = SHAPE(1, 64, 1), .last = 2}};

START_TEST(small_filters_are_summed)
{
    signal_spec spec = small_filters[_i / DTYPES];
    spec.mode = CONV_SAME;
    signal_call c = signal_new(dtype_of(_i), spec);
    REQUIRE_OK(signal_plan(&c));
    EXPECT_TEXT(conv_plan_method(c.convolution), "direct");
    signal_verify(&c, signal_execute(&c, NULL, 0));
    c.spec.method = "fft";
    if (can_transform() && EXPECT_STATUS(c.label, signal_plan(&c), RESLA_OK))
        EXPECT(strcmp(conv_plan_method(c.convolution), "direct") != 0, "%s: \"fft\" chose sums", c.label);
    signal_free(&c);
}
END_TEST

void add_conv_stray_tests(Suite *suite)
{
    add_test(suite, strays_spoil_only_their_reach, DTYPES * COUNT(shapes) + 2 * COUNT(further_shapes));
    add_test(suite, masked_slices_spare_the_others, DTYPES);
    add_test(suite, hot_pixels_spare_the_ground, 3 * (CONV_BORDER_WRAP + 1));
    add_test(suite, a_stray_among_three_entries, 1);
    add_test(suite, any_result_that_the_type_can_hold, DTYPES * COUNT(scaled_shapes));
    add_test(suite, terms_that_overflow_and_cancel, DTYPES);
    add_test(suite, whole_numbers_are_exact, COUNT(shapes) + COUNT(further_shapes));
    add_test(suite, small_filters_are_summed, DTYPES * COUNT(small_filters));
}
