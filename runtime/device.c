#include "runtime/device.h"

#include "runtime/arena.h"
#include "runtime/crew.h"
#include "runtime/cuda_status.h"
#include "runtime/ring.h"
#include "runtime/streams.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

resla_status device_enter(device *gpu)
{
    if (gpu->depth > 0) {
        ++gpu->depth;
        return RESLA_OK;
    }
    TRY(cuda_status(cudaGetDevice(&gpu->outer_device), "finding the current device", gpu->error));
    TRY(cuda_status(cudaSetDevice(gpu->ordinal), "selecting the context's device", gpu->error));
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    gpu->outer_capture_mode = (int)mode;
    gpu->depth = 1;
    return RESLA_OK;
}

resla_status device_leave(device *gpu, resla_status status)
{
    if (--gpu->depth > 0)
        return status;
    enum cudaStreamCaptureMode mode = (enum cudaStreamCaptureMode)gpu->outer_capture_mode;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    if (gpu->outer_device != gpu->ordinal)
        (void)cudaSetDevice(gpu->outer_device);
    /* A launch may have failed too, and the next call would be blamed for it. */
    if (status != RESLA_OK)
        (void)cudaGetLastError();
    return status;
}

resla_status device_use_stream(device *gpu)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t code = cudaStreamIsCapturing(gpu->stream, &capture);
    gpu->capturing = capture != cudaStreamCaptureStatusNone;
    if (code == cudaErrorStreamCaptureImplicit) {
        (void)cudaGetLastError();
        return FAIL(gpu->error, RESLA_ERROR_CAPTURE,
                    "the context is on the legacy default stream while another stream is being captured; "
                    "pass that stream to resla_set_stream");
    }
    return cuda_status(code, "querying the context's stream", gpu->error);
}

resla_status device_refuse_capture(device *gpu, const char *what)
{
    if (gpu->capturing)
        return FAIL(gpu->error, RESLA_ERROR_CAPTURE, "%s is not possible during graph capture", what);
    return RESLA_OK;
}

/* On a stream of its own, since the context's may be one that is being captured. */
static resla_status create_verdicts(device *gpu)
{
    void *const callers = gpu->stream;
    void *own = NULL;
    TRY(device_alloc(gpu, (void **)&gpu->deferred, 2 * sizeof(verdict)));
    gpu->immediate = gpu->deferred + 1;
    TRY(stream_create(gpu, &own));
    gpu->stream = own;
    resla_status status = device_zero(gpu, gpu->deferred, 2 * sizeof(verdict));
    if (status == RESLA_OK)
        status = device_wait(gpu);
    gpu->stream = callers;
    stream_destroy(own);
    return status;
}

static resla_status acquire(device *gpu)
{
    TRY(event_create(gpu, &gpu->last_work));
    if (gpu->first)
        TRY(stream_create(gpu, &gpu->stream));
    return create_verdicts(gpu);
}

resla_status device_open(device *gpu, int ordinal)
{
    int count = 0;
    if (cuda_status(cudaGetDeviceCount(&count), "no usable GPU", gpu->error) != RESLA_OK)
        return RESLA_ERROR_NO_DEVICE;
    if (ordinal >= count)
        return FAIL(gpu->error, RESLA_ERROR_ARGUMENT,
                    "options.device or options.devices has %d, but the last GPU is number %d", ordinal,
                    count - 1);
    gpu->ordinal = ordinal;
    if (ordinal < 0)
        TRY(cuda_status(cudaGetDevice(&gpu->ordinal), "finding the current device", gpu->error));
    TRY(facts_query(&gpu->facts, gpu->ordinal, &gpu->description, gpu->error));
    TRY(device_enter(gpu));
    gpu->open = true;
    const resla_status status = device_leave(gpu, acquire(gpu));
    if (status != RESLA_OK)
        device_close(gpu);
    return status;
}

static void close_streams(device *gpu)
{
    stream_destroy(gpu->sidings.up);
    stream_destroy(gpu->sidings.down);
    for (int slot = 0; slot < FLOW_SLOTS; ++slot)
        event_destroy(gpu->sidings.passed[slot]);
    if (gpu->first)
        stream_destroy(gpu->stream);
}

void device_close(device *gpu)
{
    if (!gpu->open)
        return;
    /* The reason for closing outlives any failure to close. */
    const message reason = *gpu->error;
    /* After a sticky error the card cannot be selected, but the host's share must still be freed. */
    const bool entered = device_enter(gpu) == RESLA_OK;
    trace_abandon(gpu);
    if (gpu->last_work) {
        (void)cudaEventSynchronize(gpu->last_work);
        (void)cudaEventDestroy(gpu->last_work);
    }
    if (gpu->cublas)
        (void)cublasDestroy(gpu->cublas);
    if (gpu->cusolver)
        (void)cusolverDnDestroy(gpu->cusolver);
    arena_release(gpu);
    ring_close(gpu);
    crew_destroy(gpu->crew);
    close_streams(gpu);
    (void)device_free(gpu, gpu->deferred);
    (void)cudaGetLastError();
    if (entered)
        (void)device_leave(gpu, RESLA_OK);
    *gpu->error = reason;
    *gpu = (device){.error = gpu->error,
                    .stream = gpu->stream,
                    .lanes = gpu->lanes,
                    .sharers = gpu->sharers,
                    .limit = gpu->limit,
                    .counts = gpu->counts,
                    .hooks = gpu->hooks};
}

resla_status device_set_stream(device *gpu, void *stream)
{
    void *const old = gpu->stream;
    gpu->stream = stream;
    resla_status status = device_use_stream(gpu);
    if (status == RESLA_OK && !gpu->capturing) {
        /* Even if the handle is the same: a new stream may have inherited it from a destroyed one. */
        status = stream_follow(gpu, stream, gpu->last_work);
    } else if (status == RESLA_OK && stream != old && cudaEventQuery(gpu->last_work) != cudaSuccess) {
        /* A capture cannot depend on work outside it, so that work must be over. */
        status = device_wait_submitted(gpu);
    }
    if (status != RESLA_OK)
        gpu->stream = old;
    return status;
}

resla_status device_submitted(device *gpu)
{
    TRY(cuda_status(cudaGetLastError(), "launching a kernel", gpu->error));
    if (gpu->capturing)
        return RESLA_OK;
    /* Recorded now and not when the stream changes, by when the caller may have destroyed this one. */
    return event_record(gpu, gpu->last_work, gpu->stream);
}

resla_status device_bind_cublas(device *gpu)
{
    cublasStatus_t code = CUBLAS_STATUS_SUCCESS;
    if (!gpu->cublas) {
        cublasHandle_t handle = NULL;
        code = cublasCreate(&handle);
        gpu->cublas = code == CUBLAS_STATUS_SUCCESS ? handle : NULL;
    }
    if (code == CUBLAS_STATUS_SUCCESS)
        code = cublasSetStream(gpu->cublas, gpu->stream);
    if (code != CUBLAS_STATUS_SUCCESS)
        return FAIL(gpu->error, code == CUBLAS_STATUS_ALLOC_FAILED ? RESLA_ERROR_MEMORY : RESLA_ERROR_DEVICE,
                    "preparing cuBLAS failed: %s", cublasGetStatusString(code));
    return RESLA_OK;
}

resla_status device_bind_cusolver(device *gpu)
{
    cusolverStatus_t code = CUSOLVER_STATUS_SUCCESS;
    if (!gpu->cusolver) {
        TRY(device_refuse_capture(gpu, "the first use of a cuSOLVER method"));
        cusolverDnHandle_t handle = NULL;
        code = cusolverDnCreate(&handle);
        gpu->cusolver = code == CUSOLVER_STATUS_SUCCESS ? handle : NULL;
    }
    if (code == CUSOLVER_STATUS_SUCCESS)
        code = cusolverDnSetStream(gpu->cusolver, gpu->stream);
    return device_cusolver_status(gpu, "set-up", (int)code);
}

resla_status device_cusolver_status(device *gpu, const char *routine, int code)
{
    if (code == CUSOLVER_STATUS_ALLOC_FAILED)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "cuSOLVER's %s ran out of memory", routine);
    if (code != CUSOLVER_STATUS_SUCCESS)
        return FAIL(gpu->error, RESLA_ERROR_DEVICE, "cuSOLVER's %s failed with its status %d", routine, code);
    return RESLA_OK;
}
