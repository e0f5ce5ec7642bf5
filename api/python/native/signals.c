/* Transforms, convolutions and prepared filters. */
#include "api/python/native/methods.h"

typedef struct axis_list {
    int count, axes[RESLA_MOST_AXES];
} axis_list;

static int axes_from_tuple(PyObject *tuple, void *result)
{
    axis_list *list = result;
    list->count = (int)PyTuple_Size(tuple);
    return PyArg_ParseTuple(tuple, "i|ii", &list->axes[0], &list->axes[1], &list->axes[2]);
}

/* The package counts axes from the last, so that a new batch axis changes none. */
static const int *from_first(axis_list *list, const resla_array *of)
{
    for (int i = 0; i < list->count; ++i)
        list->axes[i] += (int)of->ndim;
    return list->axes;
}

enum { FOURIER, COSINE, SINE }; /* as in _transforms.py */

PyObject *context_transform(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    resla_array in, out;
    axis_list along;
    int inverse = 0, norm = 0, basis = 0, type = 0, orthogonal = 0;
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "(O&O&)O&piiip", CALL_ARGUMENTS(call), array_from_capsule,
                          &in, array_from_capsule, &out, axes_from_tuple, &along, &inverse, &norm, &basis,
                          &type, &orthogonal) ||
        !call_begin(&call, self))
        return NULL;
    fft_options options;
    fft_options_init(&options);
    options.norm = (fft_norm)norm;
    options.flags = orthogonal ? FFT_ORTHOGONALIZE : FFT_NO_ORTHOGONALIZE;
    const fft_direction direction = inverse ? FFT_INVERSE : FFT_FORWARD;
    const int *axes = from_first(&along, &in);
    if (basis == FOURIER)
        return call_end(&call, fft_compute(call.ctx, &in, &out, along.count, axes, direction, &options));
    return call_end(&call, (basis == SINE ? dst_compute : dct_compute)(call.ctx, &in, &out, along.count, axes,
                                                                       type, direction, &options));
}

typedef struct convolution {
    resla_array in, filter, out;
    axis_list along;
    conv_mode mode;
    conv_options options;
} convolution;

/* The operands, and a ConvolutionOptions, whose last field the output's type has served. */
static bool begin_convolution(native_call *call, convolution *c, PyObject *self, PyObject *arguments)
{
    int mode = 0, correlate = 0, integers = 0, border = 0;
    unsigned long long passed = 0;
    const char *dtype = NULL;
    conv_options_init(&c->options);
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "(O&O&O&)(O&ippsiiKs)", CALL_ARGUMENTS(*call),
                          array_from_capsule, &c->in, array_from_capsule, &c->filter, array_from_capsule,
                          &c->out, axes_from_tuple, &c->along, &mode, &correlate, &integers,
                          &c->options.method, &border, &c->options.channel_axis, &passed, &dtype))
        return false;
    (void)from_first(&c->along, &c->in);
    c->mode = (conv_mode)mode;
    c->options.border = (conv_border)border;
    c->options.passed_channels = passed;
    c->options.flags = (correlate ? CONV_CORRELATE : 0) | (integers ? CONV_INTEGERS : 0);
    return call_begin(call, self);
}

PyObject *context_convolve(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    convolution c;
    if (!begin_convolution(&call, &c, self, arguments))
        return NULL;
    return call_end(&call, conv_compute(call.ctx, &c.in, &c.filter, &c.out, c.along.count, c.along.axes,
                                        c.mode, &c.options));
}

PyObject *context_plan_filter(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    convolution c;
    conv_plan *plan = NULL;
    if (!begin_convolution(&call, &c, self, arguments))
        return NULL;
    c.options.flags |= CONV_CALLER_WORKSPACE;
    resla_status status = conv_plan_create(call.ctx, &plan, &c.in, &c.filter, &c.out, c.along.count,
                                           c.along.axes, c.mode, &c.options);
    if (status == RESLA_OK)
        status = conv_plan_set_filter(plan, &c.filter, NULL, 0);
    if (status != RESLA_OK)
        conv_plan_destroy(plan);
    return call_end_with_plan(&call, status, plan);
}

PyObject *context_filter(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    void *plan = NULL;
    resla_array in, out;
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "O&O&O&", CALL_ARGUMENTS(call), pointer_from_number, &plan,
                          array_from_capsule, &in, array_from_capsule, &out) ||
        !call_begin(&call, self))
        return NULL;
    return call_end(&call, conv_plan_execute(plan, &in, &out, NULL, 0));
}

PyObject *context_destroy_filter(PyObject *self, PyObject *handle)
{
    native_call call = {0};
    void *plan = NULL;
    if (!pointer_from_number(handle, (void *)&plan) || !call_begin(&call, self))
        return NULL;
    conv_plan_destroy(plan);
    return call_end(&call, RESLA_OK);
}
