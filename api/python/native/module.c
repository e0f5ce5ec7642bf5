/* resla._native: a context as a Python object. _native.pyi has the signatures. The package lets one thread at
 * a time use a context. */
#include "api/python/native/methods.h"

static bool read_devices(PyObject *tuple, int32_t devices[RESLA_MOST_DEVICES], resla_options *options)
{
    options->device_count = (size_t)PyTuple_Size(tuple);
    options->devices = options->device_count ? devices : NULL;
    for (size_t i = 0; i < options->device_count && i < RESLA_MOST_DEVICES; ++i)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "i", &devices[i]))
            return false;
    return true;
}

static PyObject *context_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    resla_options options;
    int32_t devices[RESLA_MOST_DEVICES];
    Py_ssize_t limit = 0;
    PyObject *listed = NULL;
    resla_options_init(&options);
    if (!PyArg_ParseTuple(arguments, "inO!", &options.device, &limit, &PyTuple_Type, &listed) ||
        !read_devices(listed, devices, &options))
        return NULL;
    options.memory_limit = limit < 0 ? RESLA_FREE_MEMORY : (size_t)limit;
    options.flags = RESLA_START_WHEN_NEEDED;
    /* Never the host for device arrays: a build without CUDA would take their pointers for its own. */
    if (options.device >= 0)
        options.backend = RESLA_BACKEND_CUDA;
    context_object *self = (context_object *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    self->is_for_device = options.device >= 0;
    PyThreadState *thread = PyEval_SaveThread();
    const resla_status status = resla_create(&self->ctx, &options);
    PyEval_RestoreThread(thread);
    if (status == RESLA_OK)
        return &self->base;
    Py_DECREF(&self->base);
    return raise_status(NULL, status);
}

/* Freeing waits for the card, whose work may be waiting for a callback that needs the interpreter. */
static void context_dealloc(PyObject *self)
{
    PyObject *type = (PyObject *)Py_TYPE(self);
    PyThreadState *thread = PyEval_SaveThread();
    resla_destroy(((context_object *)self)->ctx);
    PyEval_RestoreThread(thread);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *synchronize(PyObject *self, PyObject *stream)
{
    native_call call = {.callback = Py_None};
    if (!pointer_from_number(stream, (void *)&call.stream) || !call_begin(&call, self))
        return NULL;
    return call_end(&call, resla_synchronize(call.ctx));
}

static PyObject *begin_region(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &name) || !call_begin(&call, self))
        return NULL;
    return call_end(&call, resla_region_begin(call.ctx, name));
}

static PyObject *end_region(PyObject *self, PyObject *unused)
{
    (void)unused;
    native_call call = {0};
    resla_counts counts;
    PyObject *done =
        call_begin(&call, self) ? call_end(&call, resla_region_end(call.ctx, &counts, sizeof counts)) : NULL;
    if (!done)
        return NULL;
    Py_DECREF(done);
    return Py_BuildValue("Ns", PyBytes_FromStringAndSize((const char *)&counts, sizeof counts),
                         resla_region_table(call.ctx));
}

static PyObject *describe(PyObject *self, PyObject *unused)
{
    (void)unused;
    native_call call = {0};
    if (!call_begin(&call, self))
        return NULL;
    const char *text = resla_describe(call.ctx);
    Py_XDECREF(call_end(&call, RESLA_OK));
    return PyUnicode_FromString(text);
}

static PyObject *memory(PyObject *self, PyObject *unused)
{
    (void)unused;
    resla_context *ctx = ((context_object *)self)->ctx;
    size_t held = 0, peak = 0;
    const resla_status status = resla_get_memory(ctx, &held, &peak);
    return status == RESLA_OK ? Py_BuildValue("nn", (Py_ssize_t)held, (Py_ssize_t)peak)
                              : raise_status(ctx, status);
}

static PyMethodDef methods[] = {
    {"solve", context_solve, METH_VARARGS, NULL},
    {"plan_list", context_plan_list, METH_VARARGS, NULL},
    {"solve_list", context_solve_list, METH_VARARGS, NULL},
    {"destroy_list", context_destroy_list, METH_O, NULL},
    {"transform", context_transform, METH_VARARGS, NULL},
    {"convolve", context_convolve, METH_VARARGS, NULL},
    {"plan_filter", context_plan_filter, METH_VARARGS, NULL},
    {"filter", context_filter, METH_VARARGS, NULL},
    {"destroy_filter", context_destroy_filter, METH_O, NULL},
    {"synchronize", synchronize, METH_O, NULL},
    {"begin_region", begin_region, METH_VARARGS, NULL},
    {"end_region", end_region, METH_NOARGS, NULL},
    {"describe", describe, METH_NOARGS, NULL},
    {"memory", memory, METH_NOARGS, NULL},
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
