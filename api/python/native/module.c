/* resla._native: a context as a Python object. _native.pyi has the signatures. The package checks that the
 * operands' batch axes agree, and gives each context to one thread. */
#include "api/python/native/batches.h"

typedef struct context_object {
    PyObject base;
    resla_context *ctx;
} context_object;

static resla_context *context_of(PyObject *self)
{
    return ((context_object *)self)->ctx;
}

/* None, or NULL with the status raised as its exception. */
static PyObject *outcome(const resla_context *ctx, resla_status status)
{
    if (status == RESLA_OK)
        return Py_NewRef(Py_None);
    PyObject *errors = PyImport_ImportModule("resla._errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "fail", "iy", (int)status, resla_last_error(ctx)));
    Py_XDECREF(errors);
    return NULL;
}

/* Ends a stretch without the interpreter lock. */
static PyObject *resume(PyThreadState *thread, const resla_context *ctx, resla_status status)
{
    PyEval_RestoreThread(thread);
    return outcome(ctx, status);
}

static int stream_from_number(PyObject *number, void *result)
{
    *(void **)result = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static int operand_from_capsule(PyObject *capsule, void *result)
{
    return capsule == Py_None || tensor_from_capsule(capsule, result);
}

typedef struct axis_list {
    int count, axes[RESLA_MOST_AXES];
} axis_list;

static int axes_from_tuple(PyObject *tuple, void *result)
{
    axis_list *list = result;
    list->count = (int)PyTuple_Size(tuple);
    return PyArg_ParseTuple(tuple, "i|ii", &list->axes[0], &list->axes[1], &list->axes[2]);
}

static int operands_from_tuple(PyObject *tuple, void *result)
{
    const tensor **t = (const tensor **)result;
    int (*const optional)(PyObject *, void *) = operand_from_capsule;
    if (!PyArg_ParseTuple(tuple, "O&|O&O&O&O&O&", tensor_from_capsule, &t[0], optional, &t[1], optional,
                          &t[2], optional, &t[3], optional, &t[4], optional, &t[5]))
        return 0;
    if (t[0]->ndim - 2 <= MAX_BATCH_AXES)
        return 1;
    PyErr_Format(PyExc_ValueError, "there are more than %d batch axes", MAX_BATCH_AXES);
    return 0;
}

static PyObject *context_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    resla_options options;
    resla_options_init(&options);
    if (!PyArg_ParseTuple(arguments, "i", &options.device))
        return NULL;
    /* Never the host for device arrays: a build without CUDA would take their pointers for its own. */
    if (options.device >= 0)
        options.backend = RESLA_BACKEND_CUDA;
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    PyObject *done = resume(thread, NULL, resla_create(&((context_object *)self)->ctx, &options));
    Py_DECREF(done ? done : self);
    return done ? self : NULL;
}

static void context_dealloc(PyObject *self)
{
    PyObject *type = (PyObject *)Py_TYPE(self);
    resla_destroy(context_of(self));
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *solve(PyObject *self, PyObject *arguments)
{
    routine_call call = {.ctx = context_of(self)};
    svd_options_init(&call.options);
    eigh_options_init(&call.eigh);
    void *stream = NULL;
    const char *name = NULL;
    const tensor *tensors[MAX_OPERANDS] = {0};
    if (!PyArg_ParseTuple(arguments, "O&sO&dLLd(Iddddd)", stream_from_number, &stream, &name,
                          operands_from_tuple, tensors, &call.options.relative_cutoff, &call.first,
                          &call.count, &call.shrink, &call.eigh.flags, &call.exponent, &call.eigh.shift,
                          &call.eigh.relative_shift, &call.eigh.absolute_cutoff, &call.eigh.relative_cutoff))
        return NULL;
    const routine *method = routine_named(name);
    if (!method)
        return PyErr_Format(PyExc_ValueError, "there is no routine %s", name);
    PyThreadState *thread = PyEval_SaveThread();
    resla_status status = resla_set_stream(call.ctx, stream);
    if (status == RESLA_OK)
        status = batches_run(method, call, tensors);
    return resume(thread, call.ctx, status);
}

static PyObject *transform(PyObject *self, PyObject *arguments)
{
    resla_context *ctx = context_of(self);
    void *stream = NULL;
    resla_array in, out;
    axis_list along;
    int inverse = 0, norm = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&pi", stream_from_number, &stream, array_from_capsule, &in,
                          array_from_capsule, &out, axes_from_tuple, &along, &inverse, &norm))
        return NULL;
    fft_options options;
    fft_options_init(&options);
    options.norm = (fft_norm)norm;
    const fft_direction direction = inverse ? FFT_INVERSE : FFT_FORWARD;
    PyThreadState *thread = PyEval_SaveThread();
    resla_status status = resla_set_stream(ctx, stream);
    if (status == RESLA_OK)
        status = fft_compute(ctx, &in, &out, along.count, along.axes, direction, &options);
    return resume(thread, ctx, status);
}

static PyObject *convolve(PyObject *self, PyObject *arguments)
{
    resla_context *ctx = context_of(self);
    void *stream = NULL;
    resla_array in, filter, out;
    axis_list along;
    int mode = 0, correlate = 0, integers = 0;
    conv_options options;
    conv_options_init(&options);
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&ipps", stream_from_number, &stream, array_from_capsule, &in,
                          array_from_capsule, &filter, array_from_capsule, &out, axes_from_tuple, &along,
                          &mode, &correlate, &integers, &options.method))
        return NULL;
    options.flags = (correlate ? CONV_CORRELATE : 0) | (integers ? CONV_INTEGERS : 0);
    PyThreadState *thread = PyEval_SaveThread();
    resla_status status = resla_set_stream(ctx, stream);
    if (status == RESLA_OK)
        status = conv_compute(ctx, &in, &filter, &out, along.count, along.axes, (conv_mode)mode, &options);
    return resume(thread, ctx, status);
}

static PyObject *synchronize(PyObject *self, PyObject *number)
{
    resla_context *ctx = context_of(self);
    void *stream = NULL;
    if (!stream_from_number(number, (void *)&stream))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    resla_status status = resla_set_stream(ctx, stream);
    if (status == RESLA_OK)
        status = resla_synchronize(ctx);
    return resume(thread, ctx, status);
}

static PyObject *begin_region(PyObject *self, PyObject *arguments)
{
    resla_context *ctx = context_of(self);
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    return resume(thread, ctx, resla_region_begin(ctx, name));
}

static PyObject *end_region(PyObject *self, PyObject *unused)
{
    (void)unused;
    resla_context *ctx = context_of(self);
    resla_counts counts;
    PyThreadState *thread = PyEval_SaveThread();
    PyObject *done = resume(thread, ctx, resla_region_end(ctx, &counts, sizeof counts));
    if (!done)
        return NULL;
    Py_DECREF(done);
    return Py_BuildValue("Ns", PyBytes_FromStringAndSize((const char *)&counts, sizeof counts),
                         resla_region_table(ctx));
}

static PyObject *describe(PyObject *self, PyObject *unused)
{
    (void)unused;
    return PyUnicode_FromString(resla_describe(context_of(self)));
}

static PyMethodDef methods[] = {
    {"solve", solve, METH_VARARGS, NULL},
    {"transform", transform, METH_VARARGS, NULL},
    {"convolve", convolve, METH_VARARGS, NULL},
    {"synchronize", synchronize, METH_O, NULL},
    {"begin_region", begin_region, METH_VARARGS, NULL},
    {"end_region", end_region, METH_NOARGS, NULL},
    {"describe", describe, METH_NOARGS, NULL},
    {0},
};

/* Python keeps functions in slots of void *, which ISO C does not allow and POSIX does. */
static PyType_Slot slots[] = {
    {Py_tp_new, __extension__(void *) context_new},
    {Py_tp_dealloc, __extension__(void *) context_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "resla._native"};
    static PyType_Spec context = {"resla._native.Context", sizeof(context_object), 0, Py_TPFLAGS_DEFAULT,
                                  slots};
    PyObject *module = PyModule_Create(&definition);
    PyObject *type = module ? PyType_FromSpec(&context) : NULL;
    if (!type || PyModule_AddObjectRef(module, "Context", type) < 0)
        Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
