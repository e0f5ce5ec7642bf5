/* Plans of transforms and convolutions: explicit, cached, and in several threads. */
#include "tests/harness/signal_routes.h"
#include "tests/suites/suites.h"

#include "tests/support/threads.h"
#include <strings.h>

/* First in the caller's workspace. Then other arrays get the context's. */
static void run_one_plan_twice(int route)
{
    signal_call c = route_new(route, route < FFT_ROUTES ? FFT_CALLER_WORKSPACE : CONV_CALLER_WORKSPACE),
                other = route_new(route, 0);
    REQUIRE_OK(signal_plan(&c));
    const size_t size = signal_workspace_size(&c);
    guarded_workspace room = guarded_new(size);
    signal_verify(&c, signal_execute(&c, room.data, size));
    guarded_free(&room, c.label);

    const resla_backend backend =
        c.transform ? fft_plan_backend(c.transform) : conv_plan_backend(c.convolution);
    EXPECT(backend == tested_backend, "%s: on back end %d", c.label, (int)backend);
    if (c.transform)
        EXPECT(strncasecmp(fft_plan_describe(c.transform), c.spec.method, strlen(c.spec.method)) == 0 &&
                   strcmp(fft_plan_method(c.transform), c.spec.method) == 0,
               "%s: %s", c.label, fft_plan_describe(c.transform));
    else if (EXPECT_TEXT(conv_plan_method(c.convolution), c.spec.method))
        EXPECT_TEXT(conv_plan_describe(c.convolution), c.spec.method);

    signal_load_random(&other, 2);
    c.in.view = other.in.view;
    c.filter.view = other.filter.view;
    c.out.view = other.out.view;
    signal_verify(&other, signal_execute(&c, NULL, 0));
    signal_free(&other);
    signal_free(&c);
}

START_TEST(explicit_fft_plans)
{
    run_one_plan_twice(_i);
}
END_TEST

START_TEST(explicit_conv_plans)
{
    run_one_plan_twice(FFT_ROUTES + _i);
}
END_TEST

/* cuFFT wants real data aligned like complex. */
START_TEST(a_plan_made_without_data_takes_any_address)
{
    signal_call c = signal_new(dtype_of(_i), (signal_spec){.shape = SHAPE(3, 16),
                                                           .inverse = _i / DTYPES,
                                                           .input = ARRAY_SHIFTED,
                                                           .output = ARRAY_SHIFTED});
    resla_array in = c.in.view, out = c.out.view;
    in.data = out.data = NULL;
    REQUIRE_OK(fft_plan_create(context, &c.transform, &in, &out, 1, NULL,
                               c.spec.inverse ? FFT_INVERSE : FFT_FORWARD, NULL));
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_free(&c);
}
END_TEST

enum { COLUMN = 64, PITCH = 4096 };

/* Makes the array one column of a wide matrix. A view that shares its memory follows. */
static void spread_out(array *x, array *sharer, int column)
{
    array wide_one =
        array_new(x->view.dtype, (extents)SHAPE(COLUMN, PITCH), ARRAY_ROW_MAJOR, true, x->memory.fill);
    const size_t offset = (size_t)column * resla_dtype_size(x->view.dtype);
    wide_one.view = x->view;
    wide_one.view.strides[0] = PITCH;
    wide_one.mirror = wide_one.view;
    wide_one.view.data = (char *)wide_one.memory.view.data + offset;
    wide_one.mirror.data = wide_one.memory.host + offset;
    array_free(x);
    *x = wide_one;
    if (sharer) {
        sharer->view.data = x->view.data;
        sharer->mirror.data = x->mirror.data;
    }
}

static const struct {
    resla_dtype dtype;
    bool in, out; /* which are columns */
    signal_spec spec;
} columns[] = {
    {RESLA_C64, true, false, {.shape = SHAPE(COLUMN)}},
    {RESLA_C64, false, true, {.shape = SHAPE(COLUMN), .inverse = true}},
    {RESLA_F32, true, true, {.shape = SHAPE(COLUMN)}},
    {RESLA_F64, true, true, {.shape = SHAPE(COLUMN), .inverse = true}},
    {RESLA_C64, true, true, {.shape = SHAPE(COLUMN), .place = IN_PLACE}},
    {RESLA_C64, false, true, {.shape = SHAPE(COLUMN), .place = IN_PLACE}},
    {RESLA_F32, true, true, {.shape = SHAPE(COLUMN), .filter = SHAPE(9), .mode = CONV_CIRCULAR}},
};

/* Column 0 is aligned, and column 1 is not. */
START_TEST(the_workspace_for_a_column_has_no_room_for_the_matrix)
{
    const int row = _i / 2, column = _i % 2;
    signal_spec spec = columns[row].spec;
    spec.method = library_method();
    signal_call c = signal_new(columns[row].dtype, spec);
    if (columns[row].out)
        spread_out(&c.out, spec.place ? &c.in : NULL, column);
    if (columns[row].in && spec.place)
        c.in.view.strides[0] = c.in.mirror.strides[0] = PITCH;
    else if (columns[row].in)
        spread_out(&c.in, NULL, column);
    signal_load_random(&c, 2);
    REQUIRE_OK(signal_plan(&c));
    EXPECT(signal_workspace_size(&c) < 64 << 10, "%s: %zu bytes", c.label, signal_workspace_size(&c));
    if (c.transform)
        EXPECT_TEXT(fft_plan_describe(c.transform), "copies");
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
END_TEST

START_TEST(a_misaligned_copy_is_described)
{
    signal_call c = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(3, 16),
                                                        .input = _i ? ARRAY_SHIFTED : ARRAY_ROW_MAJOR,
                                                        .method = library_method()});
    REQUIRE_OK(signal_plan(&c));
    EXPECT_TEXT(fft_plan_describe(c.transform), _i ? "copies the input" : "straight through");
    signal_free(&c);
}
END_TEST

/* With two layouts, it goes through the workspace. */
START_TEST(a_plan_in_place_also_works_apart)
{
    signal_spec spec = {.shape = SHAPE(3, 16), .inverse = _i / DTYPES, .output = ARRAY_COLUMN_MAJOR};
    signal_call c = signal_new(dtype_of(_i), spec);
    const resla_array out = c.out.view;
    c.out.view.data = c.in.view.data;
    REQUIRE_OK(signal_plan(&c));
    c.out.view = out;
    signal_verify(&c, signal_execute(&c, NULL, 0));
    signal_free(&c);
}
END_TEST

/* The explicit plan does reserve it, so the arena has to grow then. */
START_TEST(an_aligned_call_reserves_no_room_for_copies)
{
    signal_call c = signal_new(RESLA_C64, (signal_spec){.shape = SHAPE(3, 16)});
    signal_verify(&c, signal_compute(&c));
    const int64_t before = context_counts().planning_allocations;
    REQUIRE_OK(signal_plan(&c));
    EXPECT(context_counts().planning_allocations == before + 1, "the arena already had the room");
    signal_free(&c);
}
END_TEST

/* The plan keeps each filter, whatever becomes of the caller's copy or of the context's workspace. */
START_TEST(filters_are_kept_until_the_next)
{
    signal_call c = route_new(FFT_ROUTES + _i, 0), between = route_new(FFT_ROUTES + _i, 0);
    REQUIRE_OK(signal_plan(&c));
    for (uint64_t seed = 2; seed < 5; seed++) {
        signal_load_random(&c, seed);
        REQUIRE_OK(conv_plan_set_filter(c.convolution, &c.filter.view, NULL, 0));
        memset(c.filter.saved, INPUT_FILL, c.filter.memory.bytes);
        array_restore(&c.filter);
        for (int run = 0; run < 2; run++) {
            signal_verify(&between, signal_compute(&between));
            signal_verify(&c, conv_plan_execute(c.convolution, &c.in.view, &c.out.view, NULL, 0));
        }
    }
    signal_free(&between);
    signal_free(&c);
}
END_TEST

START_TEST(a_cached_plan_reads_the_filter_anew)
{
    signal_call c = route_new(FFT_ROUTES + _i, 0);
    for (uint64_t seed = 2; seed < 4; seed++) {
        signal_load_random(&c, seed);
        signal_verify(&c, signal_compute(&c));
    }
    signal_free(&c);
}
END_TEST

/* Each differs from the one before in one thing, and all are on the stream before the first is looked at. */
START_TEST(caches_tell_transforms_apart)
{
    const signal_spec specs[] = {{.axes = AXES(0)},
                                 {.axes = AXES(1)},
                                 {.inverse = true},
                                 {.inverse = true, .norm = FFT_NORM_ORTHO},
                                 {.input = ARRAY_COLUMN_MAJOR},
                                 {.place = IN_PLACE},
                                 {.on_host = ON_HOST_OUT}};
    resla_options options = tested_options();
    options.plan_cache_bytes = _i < 2 ? (size_t)_i : options.plan_cache_bytes;
    renew_context(&options);
    signal_call calls[COUNT(specs)];
    resla_status statuses[COUNT(specs)];
    for (int i = 0; i < COUNT(specs); i++) {
        signal_spec spec = specs[i];
        spec.shape = (extents)SHAPE(16, 16);
        calls[i] = signal_new(RESLA_C64, spec);
    }
    for (int i = 0; i < COUNT(specs); i++)
        statuses[i] = signal_compute(&calls[i]);
    for (int i = 0; i < COUNT(specs); i++) {
        signal_verify(&calls[i], statuses[i]);
        signal_free(&calls[i]);
    }
}
END_TEST

typedef struct crew {
    const signal_call *calls;
    resla_status *statuses;
    int repeats;
} crew;

static double compute_in_own_context(const void *argument, int64_t i)
{
    const crew *all = argument;
    const resla_options options = tested_options();
    resla_context *own = NULL;
    resla_status status = resla_create(&own, &options);
    for (int run = 0; run < all->repeats && status == RESLA_OK; run++)
        status = signal_compute_on(own, &all->calls[i]);
    all->statuses[i] = status == RESLA_OK ? resla_synchronize(own) : status;
    resla_destroy(own);
    return 0;
}

static void verify_in_threads(signal_call *calls, int count, int repeats)
{
    resla_status statuses[MAX_THREADS];
    threads_for(count, compute_in_own_context, &(crew){calls, statuses, repeats});
    for (int i = 0; i < count; i++) {
        signal_verify(&calls[i], statuses[i]);
        signal_free(&calls[i]);
    }
}

START_TEST(a_long_prime_in_two_threads)
{
    signal_call calls[2];
    for (int i = 0; i < COUNT(calls); i++) {
        calls[i] = signal_new(RESLA_C64, (signal_spec){.shape = SHAPE(1000003)});
        signal_load_impulse(&calls[i], (extents){.n = {7 + 654321 * i}});
    }
    verify_in_threads(calls, COUNT(calls), on_gpu() ? 20 : 2);
}
END_TEST

/* FFTW's planner is one for the process. */
START_TEST(threads_plan_at_once)
{
    signal_call calls[MAX_THREADS];
    const int count = on_gpu() ? 4 : MAX_THREADS;
    for (int i = 0; i < count; i++)
        calls[i] = signal_new(dtype_of(i), (signal_spec){.shape = SHAPE(3, 35 + i / DTYPES)});
    verify_in_threads(calls, count, 3);
}
END_TEST

START_TEST(convolutions_in_threads)
{
    signal_call calls[MAX_THREADS];
    for (int i = 0; i < conv_route_count(); i++)
        calls[i] = route_new(FFT_ROUTES + i, 0);
    verify_in_threads(calls, conv_route_count(), 10);
}
END_TEST

void add_fft_plan_tests(Suite *suite)
{
    add_test(suite, explicit_fft_plans, FFT_ROUTES);
    add_test(suite, caches_tell_transforms_apart, 3);
    add_test(suite, a_long_prime_in_two_threads, SCALED(1, 0));
    add_test(suite, threads_plan_at_once, 1);
    add_test(suite, a_plan_made_without_data_takes_any_address, 2 * DTYPES);
    add_test(suite, the_workspace_for_a_column_has_no_room_for_the_matrix, 2 * COUNT(columns));
    add_test(suite, a_misaligned_copy_is_described, 2);
    add_test(suite, a_plan_in_place_also_works_apart, 2 * DTYPES);
    if (on_gpu())
        add_test(suite, an_aligned_call_reserves_no_room_for_copies, 1);
}

void add_conv_plan_tests(Suite *suite)
{
    add_test(suite, explicit_conv_plans, conv_route_count());
    add_test(suite, filters_are_kept_until_the_next, conv_route_count());
    add_test(suite, a_cached_plan_reads_the_filter_anew, conv_route_count());
    add_test(suite, convolutions_in_threads, 1);
}
