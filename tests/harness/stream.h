/* For the suites that call CUDA themselves. Only built with the CUDA back end. */
#ifndef RESLA_TESTS_HARNESS_STREAM_H
#define RESLA_TESTS_HARNESS_STREAM_H

#include <cuda_runtime_api.h>

void require_cuda(const char *what, cudaError_t code);
#define REQUIRE_CUDA(call) require_cuda(#call, call)

/* Puts `context` on a new stream that does not wait for the legacy default stream. */
cudaStream_t enter_new_stream(void);

/* Puts `context` back on the default stream, and destroys this one. */
void leave_stream(cudaStream_t stream);

#endif
