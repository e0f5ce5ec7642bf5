/* The methods of resla._native.Context that compute. _native.pyi has their signatures. */
#ifndef RESLA_PYTHON_METHODS_H
#define RESLA_PYTHON_METHODS_H

#include "api/python/native/call.h"

/* ---- matrices.c ---- */

PyObject *context_solve(PyObject *self, PyObject *arguments);
PyObject *context_plan_list(PyObject *self, PyObject *arguments);
PyObject *context_solve_list(PyObject *self, PyObject *arguments);
PyObject *context_destroy_list(PyObject *self, PyObject *handle);

/* ---- signals.c ---- */

PyObject *context_transform(PyObject *self, PyObject *arguments);
PyObject *context_convolve(PyObject *self, PyObject *arguments);
PyObject *context_plan_filter(PyObject *self, PyObject *arguments);
PyObject *context_filter(PyObject *self, PyObject *arguments);
PyObject *context_destroy_filter(PyObject *self, PyObject *handle);

#endif
