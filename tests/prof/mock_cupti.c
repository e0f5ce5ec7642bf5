#define _GNU_SOURCE
#include "tests/prof/mock_cupti.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The header names the parameters, and not all are used. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

static _Atomic CUpti_CallbackFunc subscribed;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled[CUPTI_ACTIVITY_KIND_COUNT], watched[CUPTI_RUNTIME_TRACE_CBID_SIZE];
static bool watches_driver;
static _Atomic uint32_t last_number;

static pthread_mutex_t buffer_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static uint8_t *current;
static size_t room, used, lost;

static bool is_faulty(const char *part)
{
    const char *fault = getenv("MOCK_CUPTI_FAULT");
    return fault && !strcmp(fault, part);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = is_faulty("old") ? 24 : 26;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata)
{
    if (subscribed || is_faulty("taken"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscribed = callback;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    subscribed = (CUpti_CallbackFunc)NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
    watches_driver = enable && domain == CUPTI_CB_DOMAIN_DRIVER_API;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    watched[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = "CUPTI_ERROR_UNKNOWN";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API                       ? "cuMemAlloc_v2"
            : cbid == CUPTI_RUNTIME_TRACE_CBID_cudaMallocManaged_v6000 ? "cudaMallocManaged_v6000"
            : cbid == CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020        ? "cudaMemcpy_v3020"
                                                                       : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    enabled[kind] = !is_faulty("enable");
    return enabled[kind] ? CUPTI_SUCCESS : CUPTI_ERROR_UNKNOWN;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    enabled[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (is_faulty("flush"))
        return CUPTI_ERROR_UNKNOWN;
    pthread_mutex_lock(&buffer_lock);
    if (current)
        complete(NULL, 0, current, room, used);
    current = NULL;
    room = used = 0;
    pthread_mutex_unlock(&buffer_lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(mock_record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    *dropped = lost;
    lost = 0;
    return CUPTI_SUCCESS;
}

void mock_emit(mock_record record)
{
    if (!enabled[record.any.kind] || (record.any.kind == CUPTI_ACTIVITY_KIND_RUNTIME && is_faulty("calls")))
        return;
    pthread_mutex_lock(&buffer_lock);
    if (used + sizeof record > room) {
        size_t most = 0;
        cuptiActivityFlushAll(0);
        request(&current, &room, &most);
    }
    if (current) {
        memcpy(current + used, &record, sizeof record);
        used += sizeof record;
    } else {
        lost++;
    }
    pthread_mutex_unlock(&buffer_lock);
}

void mock_call(CUpti_CallbackId id)
{
    cudaError_t result = cudaSuccess;
    CUpti_CallbackData call = {.functionName = "cudaMemcpy", .functionReturnValue = &result};
    for (int site = CUPTI_API_ENTER; site <= CUPTI_API_EXIT && watched[id]; site++) {
        call.callbackSite = (CUpti_ApiCallbackSite)site;
        subscribed(NULL, CUPTI_CB_DOMAIN_RUNTIME_API, id, &call);
    }
    if (id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020)
        used = 0;
    mock_emit(
        (mock_record){.call = {.kind = CUPTI_ACTIVITY_KIND_RUNTIME, .cbid = id, .start = 1, .end = 5001}});
}

uint32_t mock_driver_call(const char *name)
{
    const CUpti_CallbackData call = {
        .callbackSite = CUPTI_API_ENTER, .functionName = name, .correlationId = ++last_number};
    const CUpti_CallbackFunc subscriber = subscribed;
    if (subscriber && watches_driver)
        subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_INVALID, &call);
    return call.correlationId;
}

void mock_copy(uint8_t kind, uint64_t bytes, uint64_t count)
{
    const uint32_t number = mock_driver_call("cuMemcpy");
    mock_call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020);
    mock_record record = {.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                   .copyKind = kind,
                                   .bytes = bytes,
                                   .start = 1000,
                                   .end = 3000,
                                   .correlationId = number}};
    record.batch.count = count;
    mock_emit(record);
}

void mock_drop(size_t records)
{
    lost += records;
}

static void lend(uint8_t **buffer, size_t *size, size_t *most)
{
    *buffer = malloc(*size = 4096);
    *most = 0;
}

static void discard(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled)
{
    free(buffer);
}

void mock_divert(void)
{
    cuptiActivityRegisterCallbacks(lend, discard);
}

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
