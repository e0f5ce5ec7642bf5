#include "tests/harness/stream.h"

#include "tests/harness/harness.h"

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
