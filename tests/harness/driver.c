#include "tests/harness/driver.h"

#include "tests/harness/harness.h"

#include <cuda.h>
#include <dlfcn.h>

/* The tests must also start where there is no driver to link. */
static void *find(const char *name)
{
    static void *driver;
    driver = driver ? driver : dlopen("libcuda.so.1", RTLD_LAZY);
    void *function = dlsym(driver, name);
    ck_assert_msg(function, "the driver lacks %s", name);
    return function;
}

#define CALL_AS(type, name, ...)                                                                             \
    do {                                                                                                     \
        type *function = NULL;                                                                               \
        *(void **)&function = find(name);                                                                    \
        const CUresult code = function(__VA_ARGS__);                                                         \
        if (code != CUDA_SUCCESS)                                                                            \
            ck_abort_msg("%s gave %d", name, code);                                                          \
    } while (0)
#define CALL(name, ...) CALL_AS(__typeof__(name), #name, __VA_ARGS__)

void *current_context(void)
{
    CUcontext handle = NULL;
    CALL(cuCtxGetCurrent, &handle);
    return handle;
}

void make_current(void *handle)
{
    CALL(cuCtxSetCurrent, handle);
}

static own_context whole_context(void)
{
    typedef CUresult creator(CUcontext *, unsigned, CUdevice);
    void *const before = current_context();
    CUcontext handle = NULL;
    CUstream stream = NULL;
    CALL_AS(creator, "cuCtxCreate_v2", &handle, 0, 0);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    CALL(cuCtxPopCurrent_v2, &handle);
    ck_assert_ptr_eq(current_context(), before);
    return (own_context){handle, NULL, stream};
}

#if HAS_GREEN_CONTEXTS
static own_context green_context(int multiprocessors)
{
    CUdevResource all, part;
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUcontext handle = NULL;
    CUstream stream = NULL;
    unsigned parts = 1;
    CALL(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    CALL(cuDevSmResourceSplitByCount, &part, &parts, &all, NULL, 0, (unsigned)multiprocessors);
    CALL(cuDevResourceGenerateDesc, &description, &part, 1);
    CALL(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    CALL(cuCtxFromGreenCtx, &handle, green);
    CALL(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
    return (own_context){handle, green, stream};
}
#endif

own_context own_context_new(int multiprocessors)
{
#if HAS_GREEN_CONTEXTS
    if (multiprocessors)
        return green_context(multiprocessors);
#endif
    ck_assert_int_eq(multiprocessors, 0);
    return whole_context();
}

void own_context_free(own_context *own)
{
    CALL(cuStreamDestroy_v2, own->stream);
    if (!own->green)
        CALL(cuCtxDestroy_v2, own->handle);
#if HAS_GREEN_CONTEXTS
    if (own->green)
        CALL(cuGreenCtxDestroy, own->green);
#endif
}
