#include "tests/emulator/cards.h"

#include "tests/emulator/simt.h"
#include "tests/prof/mock_driver.h"

#include <cstdio>
#include <cstring>
#include <strings.h>

namespace emulator
{

/* A K40m, a T4, an RTX 3060 and an H100 SXM. */
static const model models[] = {{"K40", 35, 15, 2048, 48 << 10, 12, 3},
                               {"T4", 75, 40, 1024, 64 << 10, 15, 32},
                               {"GeForce", 86, 28, 1536, 99 << 10, 12, 64},
                               {"H100", 90, 132, 2048, 227 << 10, 80, 2}};

std::recursive_mutex driver_lock;
cudaError_t sticky_error;

static char contexts[CARDS];
static thread_local int current = -1;

static const model &named_model()
{
    const char *name = getenv("RESLA_EMULATED_CARD");
    for (const model &m : models)
        if (strcasecmp(name ? name : "H100", m.name) == 0)
            return m;
    fault("RESLA_EMULATED_CARD is none of k40, t4, geforce and h100");
}

const model &card_model()
{
    static const model &chosen = named_model();
    return chosen;
}

int current_card()
{
    return current = std::max(current, 0);
}

CUcontext context_of(int card)
{
    return reinterpret_cast<CUcontext>(contexts + card);
}

void trap()
{
    sticky_error = cudaErrorLaunchFailure;
}

static cudaError_t check_ordinal(int card)
{
    return card >= 0 && card < CARDS ? cudaSuccess : cudaErrorInvalidDevice;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaGetDeviceCount(int *count)
{
    mock_call(CUPTI_RUNTIME_TRACE_CBID_cudaGetDeviceCount_v3020);
    *count = CARDS;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int card)
{
    ENTER_CUDA();
    TRY_CUDA(check_ordinal(card));
    current = card;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *card)
{
    *card = std::max(current, 0);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int card)
{
    const model &m = card_model();
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "Emulated %s", m.name);
    properties->major = m.capability / 10;
    properties->minor = m.capability % 10;
    properties->multiProcessorCount = m.multiprocessors;
    properties->sharedMemPerBlock = DEFAULT_SHARED;
    properties->sharedMemPerBlockOptin = m.shared_memory;
    properties->totalGlobalMem = m.gibibytes << 30;
    properties->cooperativeLaunch = m.capability >= 60;
    return check_ordinal(card);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int card)
{
    if (attribute == cudaDevAttrSingleToDoublePrecisionPerfRatio)
        *value = card_model().fp64_ratio;
    else if (attribute == cudaDevAttrMemoryPoolsSupported)
        *value = card_model().capability >= 60;
    else
        fault("that attribute is not emulated");
    return check_ordinal(card);
}

cudaError_t cudaGetLastError()
{
    return sticky_error;
}

const char *cudaGetErrorString(cudaError_t code)
{
    static thread_local char text[32];
    snprintf(text, sizeof text, "CUDA's error %d", code);
    return code == cudaErrorMemoryAllocation ? "out of memory" : text;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current < 0 ? nullptr : context_of(current);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current = context ? int(reinterpret_cast<char *>(context) - contexts) : -1;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *card)
{
    *card = current;
    return current < 0 ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice card, unsigned *flags, int *active)
{
    *flags = 0;
    *active = 1;
    return CUresult(check_ordinal(card));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card)
{
    *context = context_of(card);
    return CUresult(check_ordinal(card));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card)
{
    return CUresult(check_ordinal(card));
}
