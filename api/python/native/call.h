/* What every method of resla._native.Context does around the library: the stream, the interpreter lock, the
 * callbacks into Python, and exceptions. */
#ifndef RESLA_PYTHON_CALL_H
#define RESLA_PYTHON_CALL_H

#include "api/python/native/tensor.h"

#include <resla/resla.h>

#include <stdbool.h>

typedef struct context_object {
    PyObject base;
    resla_context *ctx;
    bool is_for_device, is_busy;
    void *stream;
} context_object;

/* On a GPU, `callback` takes a size and gives workspace, as an address and its owner. On the host it hears of
 * progress. Either may be None. */
typedef struct native_call {
    resla_context *ctx;
    void *stream;
    PyObject *callback, *workspace;
    context_object *self;
    PyThreadState *thread;
} native_call;

/* Converter for the "O&" format, from an int. */
int pointer_from_number(PyObject *number, void *result);

/* The leading arguments of the methods that compute. */
#define CALL_FORMAT "O&O"
#define CALL_ARGUMENTS(call) pointer_from_number, &(call).stream, &(call).callback

/* Releases the interpreter lock, and sets the stream if there is a callback. Unless this returns false with
 * an exception, call_end must follow. */
bool call_begin(native_call *call, PyObject *self);

/* None, or NULL with the exception of a callback or of the status. */
PyObject *call_end(native_call *call, resla_status status);

/* The same, but gives a plan's address. */
PyObject *call_end_with_plan(native_call *call, resla_status status, void *plan);

/* NULL, with the status raised as its exception. */
PyObject *raise_status(const resla_context *ctx, resla_status status);

#endif
