#include "tests/harness/driver.h"

void *current_context(void)
{
    CUcontext handle = NULL;
    DRIVER_CALL(cuCtxGetCurrent, &handle);
    return handle;
}

void make_current(void *handle)
{
    DRIVER_CALL(cuCtxSetCurrent, handle);
}

static own_context whole_context(void)
{
    typedef CUresult creator(CUcontext *, unsigned, CUdevice);
    void *const before = current_context();
    CUcontext handle = NULL;
    CUstream stream = NULL;
    DRIVER_CALL_AS(creator, "cuCtxCreate_v2", &handle, 0, 0);
    DRIVER_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    DRIVER_CALL(cuCtxPopCurrent_v2, &handle);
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
    DRIVER_CALL(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER_CALL(cuDevSmResourceSplitByCount, &part, &parts, &all, NULL, 0, (unsigned)multiprocessors);
    DRIVER_CALL(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER_CALL(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER_CALL(cuCtxFromGreenCtx, &handle, green);
    DRIVER_CALL(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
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
    DRIVER_CALL(cuStreamDestroy_v2, own->stream);
    if (!own->green)
        DRIVER_CALL(cuCtxDestroy_v2, own->handle);
#if HAS_GREEN_CONTEXTS
    if (own->green)
        DRIVER_CALL(cuGreenCtxDestroy, own->green);
#endif
}
