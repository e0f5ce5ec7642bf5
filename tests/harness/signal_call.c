#include "tests/harness/signal_call.h"

#include "tests/support/fourier.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

bool can_transform(void)
{
    return on_gpu() || RESLA_TESTS_FFTW;
}

const char *conv_method_name(int i)
{
    static const char *const gpu[] = {"fused", "mixed-radix", "direct", "cufft", "auto", NULL};
    static const char *const host[] = {"fftw", "direct", "auto", NULL};
    return on_gpu() ? gpu[i] : host[i + !can_transform()];
}

double signal_bound(int64_t points)
{
    return 4 + 2 * log2((double)points);
}

static bool is_fourier(const signal_spec *spec)
{
    return !spec->mode && !spec->cosines && !spec->sines;
}

static bool is_real_transform(const signal_call *c)
{
    return is_fourier(&c->spec) && !type_is_complex(c->dtype);
}

static fft_direction direction_of(const signal_call *c)
{
    return c->spec.inverse ? FFT_INVERSE : FFT_FORWARD;
}

static axis_list resolved_axes(const signal_spec *spec)
{
    axis_list axes = {.count = spec->axes.count ? spec->axes.count : (int)larger(spec->last, 1)};
    for (int i = 0; i < axes.count; i++)
        axes.at[i] =
            ((spec->axes.count ? spec->axes.at[i] : i - axes.count) + spec->shape.ndim) % spec->shape.ndim;
    return axes;
}

/* Of the spectrum, or of a convolution's output. */
static extents other_shape(const signal_call *c)
{
    extents shape = c->spec.shape;
    const int last = c->axes.at[c->axes.count - 1];
    if (is_real_transform(c))
        shape.n[last] = shape.n[last] / 2 + 1;
    for (const int *d = c->axes.at; c->spec.mode && d < c->axes.at + c->axes.count; d++)
        shape.n[*d] = convolved_length(shape.n[*d], c->spec.filter.n[*d], c->spec.mode);
    return shape;
}

/* Views of the spectrum's memory. */
static array signal_in_place(const signal_call *c, const array *spectrum, array_layout how)
{
    array x = {.view = array_view(c->dtype, c->spec.shape, how)};
    for (int d = 0; c->spec.place == IN_PADDED_PLACE && d < c->spec.shape.ndim; d++)
        x.view.strides[d] =
            spectrum->view.strides[d] * (d == c->axes.at[c->axes.count - 1] || !is_real_transform(c) ? 1 : 2);
    x.mirror = x.view;
    x.view.data = spectrum->view.data;
    x.mirror.data = spectrum->mirror.data;
    return x;
}

static array new_side(const signal_call *c, resla_dtype dtype, extents shape, bool input)
{
    const resla_dtype integer = input ? c->spec.in_type : c->spec.out_type;
    return array_new(integer ? integer : dtype, shape, input ? c->spec.input : c->spec.output,
                     !(c->spec.on_host & (input ? ON_HOST_IN : ON_HOST_OUT)),
                     input ? INPUT_FILL : OUTPUT_FILL);
}

#define APPEND(c, ...)                                                                                       \
    snprintf((c)->label + strlen((c)->label), sizeof(c)->label - strlen((c)->label), __VA_ARGS__)

static void write_label(signal_call *c)
{
    static const char *const modes[] = {"forward", "full", "same", "valid", "circular", "causal"};
    const signal_spec *s = &c->spec;
    APPEND(c, "%s %s", s->inverse ? "inverse" : modes[s->mode], type_name(c->dtype));
    if (s->cosines || s->sines)
        APPEND(c, " %s-%d", s->sines ? "DST" : "DCT", s->cosines + s->sines);
    for (int d = 0; d < s->shape.ndim; d++)
        APPEND(c, "%s%lld", d ? "x" : " ", (long long)s->shape.n[d]);
    for (int d = 0; d < s->filter.ndim; d++)
        APPEND(c, "%s%lld", d ? "x" : " by ", (long long)s->filter.n[d]);
    for (int i = 0; i < c->axes.count; i++)
        APPEND(c, "%s%d", i ? "," : " along ", c->axes.at[i]);
    APPEND(c, ", %s to %s%s, norm %d, flags %u, on host %u", array_layout_name(s->input),
           array_layout_name(s->output), s->place ? " in place" : "", (int)s->norm, s->flags, s->on_host);
    if (s->in_type || s->out_type || s->border || s->passed_channels)
        APPEND(c, ", levels %d to %d, border %d, passed %#x", type_highest_level(s->in_type),
               type_highest_level(s->out_type), (int)s->border, (unsigned)s->passed_channels);
}

signal_call signal_new(resla_dtype dtype, signal_spec spec)
{
    signal_call c = {.dtype = dtype, .spec = spec, .axes = resolved_axes(&spec)};
    array *signal = spec.inverse ? &c.out : &c.in, *other = spec.inverse ? &c.in : &c.out;
    *other = new_side(&c, is_fourier(&spec) ? type_as_complex(dtype) : dtype, other_shape(&c), spec.inverse);
    *signal = spec.place ? signal_in_place(&c, other, spec.inverse ? spec.output : spec.input)
                         : new_side(&c, dtype, spec.shape, !spec.inverse);
    if (spec.mode)
        c.filter =
            array_new(dtype, spec.filter, spec.filter_layout, !(spec.on_host & ON_HOST_FILTER), INPUT_FILL);
    write_label(&c);
    signal_load_random(&c, 1);
    return c;
}

void signal_free(signal_call *c)
{
    fft_plan_destroy(c->transform);
    conv_plan_destroy(c->convolution);
    array_free(&c->in);
    array_free(&c->filter);
    array_free(&c->out);
    tensor_free(&c->in_values);
    tensor_free(&c->filter_values);
    tensor_free(&c->wanted);
}

/* Read back, since storing rounds, and a broadcast keeps only some. */
static void load(const array *owner, const array *x, const tensor *values, tensor *kept)
{
    array_load(owner, &x->mirror, values);
    tensor_free(kept);
    *kept = tensor_of(&x->mirror);
}

void signal_load(signal_call *c, const tensor *in, const tensor *filter)
{
    load(c->in.saved ? &c->in : &c->out, &c->in, in, &c->in_values);
    if (filter)
        load(&c->filter, &c->filter, filter, &c->filter_values);
    if (!c->spec.place)
        array_restore(&c->out);
    tensor_free(&c->wanted);
}

/* Spreads the sums over the output's levels, and a little beyond. */
static void fit_levels(const signal_call *c, const tensor *in, const tensor *filter)
{
    double taps = 1;
    for (int i = 0; i < c->axes.count; i++)
        taps *= (double)filter->shape.n[c->axes.at[i]];
    for (int64_t i = 0; i < extents_size(&in->shape); i++)
        in->at[i] = fabsl(creall(in->at[i]));
    for (int64_t i = 0; i < extents_size(&filter->shape); i++)
        filter->at[i] = filter->at[i] / sqrt(taps) + 1 / taps;
    tensor_scale(filter, type_highest_level(c->spec.out_type) / fmax(type_highest_level(c->spec.in_type), 1));
}

void signal_load_random(signal_call *c, uint64_t seed)
{
    tensor in = tensor_random(c->in.view.dtype, extents_of(&c->in.view), seed);
    tensor filter = tensor_random(c->dtype, c->spec.filter, ~seed);
    if (c->spec.out_type)
        fit_levels(c, &in, &filter);
    signal_load(c, &in, c->spec.mode ? &filter : NULL);
    tensor_free(&filter);
    tensor_free(&in);
}

void signal_restore(const signal_call *c)
{
    array_restore(&c->in);
    array_restore(&c->filter);
    array_restore(&c->out);
}

void signal_load_impulse(signal_call *c, extents at)
{
    const extents *shape = &c->spec.shape;
    tensor in = tensor_new(*shape);
    in.at[index_offset(&at, shape->ndim, extents_strides(shape).n)] = 1;
    signal_load(c, &in, NULL);
    tensor_free(&in);
    c->wanted = tensor_new(other_shape(c));
    extents index = {0};
    for (int64_t i = 0; i < extents_size(&c->wanted.shape); i++, index_advance(&index, &c->wanted.shape)) {
        extents signal = index;
        wide value = 1;
        for (const int *d = c->axes.at; d < c->axes.at + c->axes.count; d++) {
            value *= unit_root(-index.n[*d] * at.n[*d], shape->n[*d]);
            signal.n[*d] = at.n[*d];
        }
        c->wanted.at[i] = memcmp(signal.n, at.n, sizeof at.n) == 0 ? value : 0;
    }
}

/* With `plan` NULL, computes. Defaults go as NULL. */
static resla_status start(resla_context *ctx, const signal_call *c, signal_call *plan)
{
    const signal_spec *s = &c->spec;
    const resla_array *in = &c->in.view, *filter = &c->filter.view, *out = &c->out.view;
    const int count = c->axes.count, *axes = s->axes.count ? s->axes.at : NULL;
    if (s->mode) {
        conv_options given;
        conv_options_init(&given);
        given.method = s->method;
        given.flags = s->flags;
        given.border = s->border;
        given.channel_axis = s->channel_axis;
        given.passed_channels = s->passed_channels;
        const conv_options *options =
            s->method || s->flags || s->border || s->passed_channels ? &given : NULL;
        return plan
                   ? conv_plan_create(ctx, &plan->convolution, in, filter, out, count, axes, s->mode, options)
                   : conv_compute(ctx, in, filter, out, count, axes, s->mode, options);
    }
    fft_options given;
    fft_options_init(&given);
    given.norm = s->norm;
    given.flags = s->flags;
    given.method = s->method;
    const fft_options *options = s->norm || s->flags || s->method ? &given : NULL;
    const int type = s->cosines + s->sines;
    if (type && plan)
        return (s->sines ? dst_plan_create : dct_plan_create)(ctx, &plan->transform, in, out, count, axes,
                                                              type, direction_of(c), options);
    if (type)
        return (s->sines ? dst_compute : dct_compute)(ctx, in, out, count, axes, type, direction_of(c),
                                                      options);
    return plan ? fft_plan_create(ctx, &plan->transform, in, out, count, axes, direction_of(c), options)
                : fft_compute(ctx, in, out, count, axes, direction_of(c), options);
}

resla_status signal_compute_on(resla_context *ctx, const signal_call *c)
{
    return start(ctx, c, NULL);
}

resla_status signal_compute(const signal_call *c)
{
    return start(context, c, NULL);
}

resla_status signal_plan(signal_call *c)
{
    fft_plan_destroy(c->transform);
    conv_plan_destroy(c->convolution);
    return start(context, c, c);
}

size_t signal_workspace_size(const signal_call *c)
{
    return c->spec.mode ? conv_plan_workspace_size(c->convolution) : fft_plan_workspace_size(c->transform);
}

resla_status signal_execute(const signal_call *c, void *workspace, size_t size)
{
    if (!c->spec.mode)
        return fft_plan_execute(c->transform, &c->in.view, &c->out.view, workspace, size);
    const resla_status status = conv_plan_set_filter(c->convolution, &c->filter.view, workspace, size);
    return status != RESLA_OK ? status
                              : conv_plan_execute(c->convolution, &c->in.view, &c->out.view, workspace, size);
}

convolution signal_convolution(const signal_call *c, const tensor *in, const tensor *filter)
{
    return (convolution){in, filter, c->axes, c->spec.mode, c->spec.flags & CONV_CORRELATE, c->spec.border};
}

static bool is_passed(const signal_call *c, int64_t element)
{
    const extents *shape = &c->spec.shape;
    if (!c->spec.passed_channels)
        return false;
    const int axis = (c->spec.channel_axis + shape->ndim) % shape->ndim;
    const int64_t channel = element / extents_strides(shape).n[axis] % shape->n[axis];
    return channel < 64 && c->spec.passed_channels >> channel & 1;
}

static tensor exact_transform(const signal_call *c)
{
    const signal_spec *s = &c->spec;
    if (is_fourier(s))
        return exact_fft(&c->in_values, extents_of(&c->out.view), c->axes, is_real_transform(c),
                         direction_of(c), s->norm);
    const bool orthogonal =
        s->flags & FFT_ORTHOGONALIZE || (s->norm == FFT_NORM_ORTHO && !(s->flags & FFT_NO_ORTHOGONALIZE));
    return exact_cosines(
        &c->in_values, c->axes,
        (cosine_kind){s->sines, s->cosines + s->sines, direction_of(c), s->norm, orthogonal});
}

const tensor *signal_wanted(signal_call *c)
{
    const convolution problem = signal_convolution(c, &c->in_values, &c->filter_values);
    if (c->wanted.at)
        return &c->wanted;
    c->wanted = c->spec.mode ? exact_convolution(&problem) : exact_transform(c);
    for (int64_t i = 0; c->wanted.at && i < extents_size(&c->wanted.shape); i++)
        if (is_passed(c, i))
            c->wanted.at[i] = c->in_values.at[i];
    return &c->wanted;
}

static const char *method_of(const signal_call *c)
{
    return c->spec.method ? c->spec.method : "auto";
}

tensor signal_result(const signal_call *c, resla_status status)
{
    const resla_array *const views[] = {&c->out.mirror, &c->in.mirror};
    const bool shared = c->spec.place, scratch = !c->spec.mode && c->spec.flags & FFT_OVERWRITE_INPUT;
    EXPECT(status == RESLA_OK, "%s, %s: %s: %s", c->label, method_of(c), resla_status_string(status),
           resla_last_error(context));
    EXPECT(array_is_unchanged(&c->out, views, 1 + shared), "%s, %s: wrote in a gap", c->label, method_of(c));
    EXPECT(array_is_unchanged(&c->in, views + !shared, shared ? 2 : scratch) &&
               array_is_unchanged(&c->filter, NULL, 0),
           "%s, %s: an input has changed", c->label, method_of(c));
    return tensor_of(&c->out.mirror);
}

static double root_mean_square(const tensor *t)
{
    return tensor_norm(t) / sqrt((double)extents_size(&t->shape));
}

/* Each must be the level nearest to a sum with no more than this error. Passed channels have none. */
static void expect_levels(const signal_call *c, const char *what, const tensor *found, const tensor *wanted,
                          double error)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < extents_size(&wanted->shape); i++) {
        const long double limited =
            fminl(fmaxl(creall(wanted->at[i]), 0), type_highest_level(c->spec.out_type));
        wrong += fabsl(creall(found->at[i]) - limited) > 0.5 + (is_passed(c, i) ? 0 : error);
    }
    EXPECT(wrong == 0, "%s, %s: %s has %lld wrong levels", c->label, method_of(c), what, (long long)wrong);
}

/* The few outputs of a convolution may all cancel, so its error is relative to the size they have if the
 * terms' signs are random. */
void signal_expect_close(const signal_call *c, const char *what, const tensor *found, const tensor *wanted)
{
    int64_t points = 1, terms = extents_size(&wanted->shape);
    for (const int *d = c->axes.at; d < c->axes.at + c->axes.count; d++) {
        points *= c->spec.shape.n[*d] + (c->spec.mode ? c->spec.filter.n[*d] - 1 : 0);
        terms *= c->spec.border ? c->spec.filter.n[*d] : smaller(c->spec.shape.n[*d], c->spec.filter.n[*d]);
    }
    const double size = c->spec.mode ? sqrt((double)terms) * root_mean_square(&c->in_values) *
                                           root_mean_square(&c->filter_values)
                                     : tensor_norm(wanted);
    if (c->spec.out_type) {
        expect_levels(c, what, found, wanted,
                      signal_bound(points) * type_eps(c->dtype) * type_highest_level(c->spec.out_type));
        return;
    }
    const double error = tensor_distance(found, wanted) / size / type_eps(c->dtype);
    EXPECT(error <= signal_bound(points), "%s, %s: %s is off by %.4g eps, above %.1f", c->label, method_of(c),
           what, error, signal_bound(points));
}

void signal_verify(signal_call *c, resla_status status)
{
    tensor found = signal_result(c, status);
    if (status == RESLA_OK)
        signal_expect_close(c, "the result", &found, signal_wanted(c));
    tensor_free(&found);
    signal_restore(c);
}

void signal_expect_untouched(const signal_call *c, const char *why)
{
    EXPECT(array_is_unchanged(&c->in, NULL, 0) && array_is_unchanged(&c->filter, NULL, 0) &&
               array_is_unchanged(&c->out, NULL, 0),
           "%s: something was written despite %s", c->label, why);
}

void compute_and_verify(resla_dtype dtype, signal_spec spec)
{
    signal_call c = signal_new(dtype, spec);
    signal_verify(&c, signal_compute(&c));
    signal_free(&c);
}
