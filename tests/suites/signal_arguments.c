/* A bad argument to a transform or convolution is refused by name, before anything is written. */
#include "tests/harness/signal_call.h"
#include "tests/harness/spoil.h"
#include "tests/suites/suites.h"

typedef struct arguments {
    resla_array in, filter, out;
    int count, axes[4];
    fft_direction direction;
    conv_mode mode;
    union {
        fft_options fft;
        conv_options conv;
    } options;
} arguments;

#define OPTION(kind, member)                                                                                 \
    "options." #member, offsetof(arguments, options.kind.member),                                            \
        sizeof(((arguments *)NULL)->options.kind.member)

/* A good call, and a copy of its arguments for a test to spoil. */
static signal_call good;

static arguments prepare(resla_dtype dtype, signal_spec spec)
{
    spec.shape = (extents)SHAPE(3, 5, 16);
    spec.axes = (axis_list)AXES(1, 2);
    if (spec.mode)
        spec.filter = (extents)SHAPE(1, 2, 3), spec.method = spec.method ? spec.method : "direct";
    good = signal_new(dtype, spec);
    arguments x = {
        good.in.view, good.filter.view,   good.out.view, 2, {1, 2}, spec.inverse ? FFT_INVERSE : FFT_FORWARD,
        spec.mode,    .options.conv = {0}};
    if (spec.mode)
        conv_options_init(&x.options.conv);
    else
        fft_options_init(&x.options.fft);
    return x;
}

static void expect_refusal(resla_status status, const char *field)
{
    if (EXPECT_STATUS(field, status, RESLA_ERROR_ARGUMENT))
        EXPECT_TEXT(resla_last_error(context), field);
    signal_expect_untouched(&good, field);
}

static resla_status compute(const arguments *x)
{
    if (good.spec.mode)
        return conv_compute(context, &x->in, &x->filter, &x->out, x->count, x->axes, x->mode,
                            &x->options.conv);
    return fft_compute(context, &x->in, &x->out, x->count, x->axes, x->direction, &x->options.fft);
}

static resla_status plan(const arguments *x)
{
    if (good.spec.mode)
        return conv_plan_create(context, &good.convolution, &x->in, &x->filter, &x->out, x->count, x->axes,
                                x->mode, &x->options.conv);
    return fft_plan_create(context, &good.transform, &x->in, &x->out, x->count, x->axes, x->direction,
                           &x->options.fft);
}

/* The context must work as well afterwards as before. */
static void release(void)
{
    signal_verify(&good, signal_compute(&good));
    signal_free(&good);
}

/* A plan needs no data. */
static void refuse_each(const arguments *unspoilt, const bad_field *fields, int count)
{
    for (const bad_field *field = fields; field < fields + count; field++) {
        arguments x = *unspoilt;
        spoil(&x, field);
        expect_refusal(compute(&x), field->name);
        if (!strstr(field->name, ".data"))
            expect_refusal(plan(&x), field->name);
        EXPECT(!good.transform && !good.convolution, "a bad %s made a plan", field->name);
    }
}

static const bad_field shared_fields[] = {
    {FIELD(in.data), 0},
    {FIELD(in.dtype), 0},
    {FIELD(in.dtype), RESLA_U16 + 1},
    {FIELD(in.dtype), RESLA_U8},
    {FIELD(out.dtype), RESLA_U16},
    {FIELD(in.flags), 1},
    {FIELD(in.ndim), -1},
    {FIELD(in.ndim), RESLA_MOST_AXES + 1},
    {FIELD(in.shape[1]), -1},
    {FIELD(in.shape[0]), INT64_MAX},
    {FIELD(in.strides[1]), INT64_MAX / 2},
    {FIELD(in.strides[2]), INT64_MIN},
    {FIELD(out.data), 0},
    {FIELD(out.dtype), RESLA_C128},
    {FIELD(out.flags), 2},
    {FIELD(out.ndim), 2},
    {FIELD(out.shape[0]), 2},
    {FIELD(out.shape[1]), 4},
    {FIELD(out.shape[2]), 8},
    {FIELD(out.strides[0]), 0},
    {FIELD(out.strides[1]), 7},
    {FIELD(count), 0},
    {FIELD(count), 4},
    {FIELD(axes[0]), 3},
    {FIELD(axes[0]), -4},
    {FIELD(axes[1]), 1},
    {FIELD(axes[1]), -2},
};

static const bad_field fft_fields[] = {
    {FIELD(direction), 0}, {OPTION(fft, size), 0}, {OPTION(fft, norm), 3}, {OPTION(fft, flags), 16}};

static const bad_field conv_fields[] = {
    {FIELD(out.dtype), RESLA_F32},
    {FIELD(filter.data), 0},
    {FIELD(filter.dtype), RESLA_F32},
    {FIELD(filter.flags), 1},
    {FIELD(filter.ndim), 2},
    {FIELD(filter.shape[0]), 2},
    {FIELD(filter.shape[2]), 0},
    {FIELD(filter.shape[1]), 6},
    {FIELD(filter.strides[1]), INT64_MAX / 2},
    {FIELD(filter.dtype), RESLA_U8},
    {FIELD(mode), 0},
    {FIELD(mode), CONV_CAUSAL + 1},
    {OPTION(conv, size), 0},
    {OPTION(conv, flags), 4},
    {OPTION(conv, reserved), 1},
    {OPTION(conv, border), -1},
    {OPTION(conv, border), CONV_BORDER_WRAP + 1},
    {OPTION(conv, border), CONV_BORDER_MIRROR},
};

/* The second operand starts in the last element of the first. */
static void refuse_overlap(arguments x, const array *first)
{
    x.out.data = (char *)first->view.data + first->memory.bytes - resla_dtype_size(RESLA_C64);
    expect_refusal(compute(&x), "out.data");
}

static void refuse_shared_faults(const arguments *unspoilt)
{
    refuse_each(unspoilt, shared_fields, COUNT(shared_fields));
    refuse_overlap(*unspoilt, &good.in);
    arguments x = *unspoilt;
    x.in.data = (char *)x.in.data + 1;
    expect_refusal(compute(&x), "in.data");
}

START_TEST(bad_fft_fields)
{
    const arguments x = prepare(RESLA_C64, (signal_spec){.on_host = _i ? ON_HOST_ALL : 0});
    refuse_shared_faults(&x);
    refuse_each(&x, fft_fields, COUNT(fft_fields));
    expect_refusal(fft_compute(context, NULL, &x.out, 1, NULL, FFT_FORWARD, NULL), "in is NULL");
    expect_refusal(fft_compute(context, &x.in, NULL, 1, NULL, FFT_FORWARD, NULL), "out is NULL");
    release();
}
END_TEST

START_TEST(bad_real_transforms)
{
    const bad_field from_real[] = {
        {FIELD(direction), FFT_INVERSE}, {FIELD(out.dtype), RESLA_F32}, {FIELD(out.shape[2]), 8}};
    const bad_field to_real[] = {
        {FIELD(direction), FFT_FORWARD}, {FIELD(out.dtype), RESLA_F64}, {FIELD(in.shape[2]), 8}};
    const arguments x = prepare(RESLA_F32, (signal_spec){.inverse = _i});
    refuse_each(&x, _i ? to_real : from_real, COUNT(to_real));
    release();
}
END_TEST

START_TEST(a_transform_of_no_points)
{
    arguments x = prepare(RESLA_C64, (signal_spec){0});
    x.in.shape[1] = x.out.shape[1] = 0;
    expect_refusal(compute(&x), "shape[1]");
    release();
}
END_TEST

START_TEST(bad_conv_fields)
{
    arguments x = prepare(RESLA_C64, (signal_spec){.mode = CONV_CIRCULAR, .on_host = _i ? ON_HOST_ALL : 0});
    refuse_shared_faults(&x);
    refuse_each(&x, conv_fields, COUNT(conv_fields));
    refuse_overlap(x, &good.filter);
    expect_refusal(conv_compute(context, &x.in, NULL, &x.out, 2, NULL, x.mode, NULL), "filter is NULL");
    expect_refusal(conv_compute(context, &x.in, &x.filter, &x.in, 2, NULL, x.mode, NULL), "out.data");
    x.options.conv.method = "guesswork";
    expect_refusal(compute(&x), "options.method");
    release();
}
END_TEST

START_TEST(a_valid_filter_longer_than_the_input)
{
    const arguments x = prepare(RESLA_F64, (signal_spec){.mode = CONV_VALID});
    refuse_each(&x, &(bad_field){FIELD(filter.shape[2]), 17}, 1);
    release();
}
END_TEST

START_TEST(bad_passed_channels)
{
    const bad_field fields[] = {{OPTION(conv, channel_axis), 3},
                                {OPTION(conv, channel_axis), -4},
                                {OPTION(conv, channel_axis), -1},
                                {OPTION(conv, passed_channels), 8}};
    arguments x =
        prepare(RESLA_F32, (signal_spec){.mode = _i ? CONV_VALID : CONV_SAME, .in_type = RESLA_U16});
    x.options.conv.passed_channels = 4;
    if (_i)
        expect_refusal(compute(&x), "options.passed_channels");
    refuse_each(&x, fields, COUNT(fields));
    x.options.conv.passed_channels = 0;
    x.in.data = (char *)x.in.data + 1;
    expect_refusal(compute(&x), "in.data");
    release();
}
END_TEST

static resla_status execute(const arguments *x)
{
    return good.spec.mode ? conv_plan_execute(good.convolution, &x->in, &x->out, NULL, 0)
                          : fft_plan_execute(good.transform, &x->in, &x->out, NULL, 0);
}

static void refuse_other_views(const arguments *planned)
{
    const bad_field changes[] = {{FIELD(in.dtype), RESLA_C128}, {FIELD(in.shape[0]), 2},
                                 {FIELD(in.strides[0]), 0},     {FIELD(out.ndim), 2},
                                 {FIELD(out.shape[2]), 15},     {FIELD(out.data), 0}};
    for (int i = 0; i < COUNT(changes); i++) {
        arguments x = *planned;
        spoil(&x, &changes[i]);
        expect_refusal(execute(&x), changes[i].name);
    }
    arguments x = *planned;
    x.out.data = x.in.data;
    expect_refusal(execute(&x), "out.data");
}

START_TEST(transforms_other_than_planned)
{
    const arguments x = prepare(RESLA_C64, (signal_spec){0});
    REQUIRE_OK(plan(&x));
    refuse_other_views(&x);
    release();
}
END_TEST

START_TEST(convolutions_other_than_planned)
{
    arguments x = prepare(RESLA_C64, (signal_spec){.mode = CONV_SAME});
    REQUIRE_OK(plan(&x));
    expect_refusal(execute(&x), "conv_plan_set_filter");
    REQUIRE_OK(conv_plan_set_filter(good.convolution, &x.filter, NULL, 0));
    refuse_other_views(&x);
    x.filter.shape[2] = 2;
    expect_refusal(conv_plan_set_filter(good.convolution, &x.filter, NULL, 0), "filter.shape[2]");
    release();
}
END_TEST

/* Both need room for a spectrum. */
static void refuse_workspaces(signal_spec spec)
{
    const arguments x = prepare(RESLA_F32, spec);
    REQUIRE_OK(signal_plan(&good));
    const size_t size = signal_workspace_size(&good);
    ck_assert_uint_gt(size, 0);
    void *room = NULL;
    REQUIRE_OK(resla_alloc(context, &room, size + 16));
    expect_refusal(signal_execute(&good, room, size - 1), "workspace_size");
    expect_refusal(signal_execute(&good, (char *)room + 4, size), "workspace");
    expect_refusal(signal_execute(&good, spec.mode ? x.filter.data : x.out.data, size), "workspace");
    REQUIRE_OK(resla_free(context, room));
    release();
}

START_TEST(bad_fft_workspace)
{
    refuse_workspaces((signal_spec){.inverse = true});
}
END_TEST

START_TEST(bad_conv_workspace)
{
    refuse_workspaces((signal_spec){.mode = CONV_SAME, .method = on_gpu() ? "cufft" : "fftw"});
}
END_TEST

START_TEST(null_signal_handles)
{
    const resla_array v = array_view(RESLA_C64, (extents)SHAPE(0, 4), ARRAY_ROW_MAJOR);
    const resla_status statuses[] = {fft_compute(NULL, &v, &v, 1, NULL, FFT_FORWARD, NULL),
                                     fft_plan_create(context, NULL, &v, &v, 1, NULL, FFT_FORWARD, NULL),
                                     fft_plan_execute(NULL, &v, &v, NULL, 0),
                                     conv_compute(NULL, &v, &v, &v, 1, NULL, CONV_SAME, NULL),
                                     conv_plan_create(context, NULL, &v, &v, &v, 1, NULL, CONV_SAME, NULL),
                                     conv_plan_set_filter(NULL, &v, NULL, 0),
                                     conv_plan_execute(NULL, &v, &v, NULL, 0)};
    for (int i = 0; i < COUNT(statuses); i++)
        EXPECT(statuses[i] == RESLA_ERROR_ARGUMENT, "call %d: %s", i, resla_status_string(statuses[i]));
}
END_TEST

void add_fft_argument_tests(Suite *suite)
{
    add_test(suite, bad_fft_fields, 2);
    add_test(suite, bad_real_transforms, 2);
    add_test(suite, a_transform_of_no_points, 1);
    add_test(suite, transforms_other_than_planned, 1);
    add_test(suite, bad_fft_workspace, 1);
}

void add_conv_argument_tests(Suite *suite)
{
    add_test(suite, bad_conv_fields, 2);
    add_test(suite, bad_passed_channels, 2);
    add_test(suite, a_valid_filter_longer_than_the_input, 1);
    add_test(suite, convolutions_other_than_planned, 1);
    add_test(suite, null_signal_handles, 1);
    if (can_transform())
        add_test(suite, bad_conv_workspace, 1);
}
