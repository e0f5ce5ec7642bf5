#include "api/python/native/call.h"

int pointer_from_number(PyObject *number, void *result)
{
    *(void **)result = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

PyObject *raise_status(const resla_context *ctx, resla_status status)
{
    PyObject *errors = PyImport_ImportModule("resla._errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "fail", "iy", (int)status, resla_last_error(ctx)));
    Py_XDECREF(errors);
    return NULL;
}

/* A batch may take several calls to the library, each of which can have the last one's memory. */
static void *lend_workspace(size_t bytes, void *user)
{
    native_call *call = user;
    void *memory = NULL;
    PyObject *owner = NULL;
    PyEval_RestoreThread(call->thread);
    Py_CLEAR(call->workspace);
    call->workspace = PyObject_CallFunction(call->callback, "K", (unsigned long long)bytes);
    if (call->workspace)
        (void)PyArg_ParseTuple(call->workspace, "O&O", pointer_from_number, &memory, &owner);
    call->thread = PyEval_SaveThread();
    return memory;
}

static int tell_progress(double done, void *user)
{
    native_call *call = user;
    PyEval_RestoreThread(call->thread);
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallFunction(call->callback, "d", done));
    const int cancels = PyErr_Occurred() != NULL;
    call->thread = PyEval_SaveThread();
    return cancels;
}

/* Another stream may have inherited the last one's handle, but not the default stream's. */
static resla_status prepare(native_call *call)
{
    context_object *self = call->self;
    const bool has_callback = call->callback != Py_None;
    if (call->stream || self->stream) {
        const resla_status status = resla_set_stream(self->ctx, call->stream);
        if (status != RESLA_OK)
            return status;
        self->stream = call->stream;
    }
    return self->is_for_device
               ? resla_set_workspace_callback(self->ctx, has_callback ? lend_workspace : NULL, call)
               : resla_set_progress_callback(self->ctx, has_callback ? tell_progress : NULL, call);
}

bool call_begin(native_call *call, PyObject *self)
{
    call->self = (context_object *)self;
    call->ctx = call->self->ctx;
    if (call->self->is_busy) {
        PyErr_SetString(PyExc_RuntimeError, "a progress callback must not call resla");
        return false;
    }
    call->self->is_busy = true;
    call->thread = PyEval_SaveThread();
    const resla_status status = call->callback ? prepare(call) : RESLA_OK;
    if (status != RESLA_OK)
        (void)call_end(call, status);
    return status == RESLA_OK;
}

PyObject *call_end(native_call *call, resla_status status)
{
    PyEval_RestoreThread(call->thread);
    call->self->is_busy = false;
    Py_CLEAR(call->workspace);
    if (PyErr_Occurred())
        return NULL;
    return status == RESLA_OK ? Py_NewRef(Py_None) : raise_status(call->ctx, status);
}

PyObject *call_end_with_plan(native_call *call, resla_status status, void *plan)
{
    PyObject *done = call_end(call, status);
    Py_XDECREF(done);
    return done ? PyLong_FromVoidPtr(plan) : NULL;
}
