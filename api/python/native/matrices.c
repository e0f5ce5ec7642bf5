/* Batches and lists of matrices. The package checks that the operands' batch axes agree. */
#include "api/python/native/batches.h"
#include "api/python/native/methods.h"

static int operands_from_tuple(PyObject *tuple, void *result)
{
    const tensor **t = (const tensor **)result;
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 1 || count > MAX_OPERANDS) {
        PyErr_Format(PyExc_TypeError, "the operands must be a tuple of 1 to %d", MAX_OPERANDS);
        return 0;
    }
    for (Py_ssize_t i = 0; i < count; ++i) {
        PyObject *capsule = PyTuple_GetItem(tuple, i);
        if ((i == 0 || capsule != Py_None) && !tensor_from_capsule(capsule, (void *)&t[i]))
            return 0;
    }
    if (t[0]->ndim - 2 <= MAX_BATCH_AXES)
        return 1;
    PyErr_Format(PyExc_ValueError, "there are more than %d batch axes", MAX_BATCH_AXES);
    return 0;
}

/* From a MatrixOptions, whose last fields only choose shapes. */
static int options_from_tuple(PyObject *tuple, void *result)
{
    routine_call *c = result;
    svd_options *svd = &c->options;
    int hermitian = 0, upper = 0, largest = 0, marchenko_pastur = 0;
    long long seed = 0;
    PyObject *unused = NULL;
    svd_options_init(svd);
    eigh_options_init(&c->eigh);
    if (!PyArg_ParseTuple(tuple, "zpppLLdddddddLiidpOO", &svd->method, &hermitian, &upper, &largest,
                          &c->first, &c->count, &c->shrink, &c->exponent, &c->eigh.shift,
                          &c->eigh.relative_shift, &svd->absolute_cutoff, &svd->relative_cutoff,
                          &svd->max_discarded, &seed, &svd->oversampling, &svd->power_iterations, &svd->ridge,
                          &marchenko_pastur, &unused, &unused))
        return 0;
    svd->seed = (uint64_t)seed;
    c->is_hermitian = hermitian;
    c->marchenko_pastur = marchenko_pastur;
    c->eigh.method = svd->method;
    c->eigh.flags = (upper ? EIGH_UPPER : 0) | (largest ? EIGH_LARGEST : 0);
    c->eigh.absolute_cutoff = svd->absolute_cutoff;
    c->eigh.relative_cutoff = svd->relative_cutoff;
    return 1;
}

PyObject *context_solve(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    routine_call job = {0};
    const char *name = NULL;
    const tensor *tensors[MAX_OPERANDS] = {0};
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "O&sO&", CALL_ARGUMENTS(call), operands_from_tuple, tensors,
                          &name, options_from_tuple, &job))
        return NULL;
    const routine *method = routine_named(name);
    if (!method)
        return PyErr_Format(PyExc_ValueError, "there is no routine %s", name);
    if (!call_begin(&call, self))
        return NULL;
    job.ctx = call.ctx;
    return call_end(&call, batches_run(method, job, tensors));
}

enum { LIST_OPERANDS = 4 }; /* A, U, S and Vh */

/* Each operand has its entries one after another, by rows. `views` gets all of A's, then all of U's and so
 * on. */
static bool lay_out_list(resla_matrix *views, PyObject *shapes, const tensor *const packed[LIST_OPERANDS])
{
    const Py_ssize_t count = PyTuple_Size(shapes);
    int64_t taken[LIST_OPERANDS] = {0};
    for (Py_ssize_t entry = 0; entry < count; ++entry) {
        long long batch = 0, m = 0, n = 0;
        if (!PyArg_ParseTuple(PyTuple_GetItem(shapes, entry), "LLL", &batch, &m, &n))
            return false;
        const int64_t k = m < n ? m : n, rows[] = {m, m, k, k}, cols[] = {n, k, 1, n};
        for (int i = 0; i < LIST_OPERANDS; ++i)
            if (packed[i]) {
                views[i * count + entry] = resla_rowmajor(tensor_at(packed[i], taken[i]),
                                                          tensor_dtype(packed[i]), rows[i], cols[i], batch);
                taken[i] += batch * rows[i] * cols[i];
            }
    }
    return true;
}

PyObject *context_plan_list(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    const tensor *packed[MAX_OPERANDS] = {0};
    PyObject *shapes = NULL, *handle = NULL;
    svd_options options;
    svd_options_init(&options);
    options.flags = SVD_CALLER_WORKSPACE;
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "O&O!z", CALL_ARGUMENTS(call), operands_from_tuple, packed,
                          &PyTuple_Type, &shapes, &options.method))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(shapes);
    resla_matrix *views = PyMem_Calloc((size_t)count, LIST_OPERANDS * sizeof *views);
    if (!views)
        return PyErr_NoMemory();
    if (lay_out_list(views, shapes, packed) && call_begin(&call, self)) {
        svd_plan *plan = NULL;
        const resla_status status =
            svd_plan_create_list(call.ctx, &plan, count, views, packed[1] ? views + count : NULL,
                                 views + 2 * count, packed[3] ? views + 3 * count : NULL, &options);
        handle = call_end_with_plan(&call, status, plan);
    }
    PyMem_Free(views);
    return handle;
}

PyObject *context_solve_list(PyObject *self, PyObject *arguments)
{
    native_call call = {0};
    void *plan = NULL;
    if (!PyArg_ParseTuple(arguments, CALL_FORMAT "O&", CALL_ARGUMENTS(call), pointer_from_number, &plan) ||
        !call_begin(&call, self))
        return NULL;
    return call_end(&call, svd_plan_execute_list(plan, NULL, NULL, 0));
}

PyObject *context_destroy_list(PyObject *self, PyObject *handle)
{
    native_call call = {0};
    void *plan = NULL;
    if (!pointer_from_number(handle, (void *)&plan) || !call_begin(&call, self))
        return NULL;
    svd_plan_destroy(plan);
    return call_end(&call, RESLA_OK);
}
