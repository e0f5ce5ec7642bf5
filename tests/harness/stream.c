#include "tests/harness/stream.h"

#include "tests/harness/harness.h"

#include <stdatomic.h>
#include <time.h>

enum { STALL_MS = 15, PATIENCE_MS = 3000 };

static atomic_bool held, gave_up;

void require_cuda(const char *what, cudaError_t code)
{
    if (code == cudaSuccess)
        return;
    (void)cudaGetLastError(); /* or the next test would inherit it */
    ck_abort_msg("%s: %s", what, cudaGetErrorString(code));
}

cudaStream_t enter_new_stream(void)
{
    cudaStream_t stream = NULL;
    REQUIRE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    REQUIRE_OK(resla_set_stream(context, stream));
    return stream;
}

void leave_stream(cudaStream_t stream)
{
    REQUIRE_OK(resla_set_stream(context, NULL));
    REQUIRE_CUDA(cudaStreamDestroy(stream));
}

static void sleep_ms(long ms)
{
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void CUDART_CB stall(void *unused)
{
    (void)unused;
    for (int waited = 0; held && waited < PATIENCE_MS; waited++)
        sleep_ms(1);
    gave_up = held;
    sleep_ms(STALL_MS);
}

void stall_stream(cudaStream_t stream, bool until_released)
{
    held = until_released;
    REQUIRE_CUDA(cudaLaunchHostFunc(stream, stall, NULL));
}

void release_stream(void)
{
    held = false;
}

bool stall_gave_up(void)
{
    return gave_up;
}

void start_capture(cudaStream_t stream)
{
    REQUIRE_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

cudaGraphExec_t finish_capture(cudaStream_t stream, const char *label)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    require_cuda(label, cudaStreamEndCapture(stream, &graph));
    REQUIRE_CUDA(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    REQUIRE_CUDA(cudaGraphDestroy(graph));
    return ready;
}

void pin_memory(void *memory, size_t bytes)
{
    REQUIRE_CUDA(bytes ? cudaHostRegister(memory, bytes, cudaHostRegisterDefault)
                       : cudaHostUnregister(memory));
}
