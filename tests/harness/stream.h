/* For the suites that call CUDA themselves. Only built with the CUDA back end. */
#ifndef RESLA_TESTS_HARNESS_STREAM_H
#define RESLA_TESTS_HARNESS_STREAM_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

void require_cuda(const char *what, cudaError_t code);
#define REQUIRE_CUDA(call) require_cuda(#call, call)

/* Puts `context` on a new stream that does not wait for the legacy default stream. */
cudaStream_t enter_new_stream(void);

/* Puts `context` back on the default stream, and destroys this one. */
void leave_stream(cudaStream_t stream);

/* Stops a stream for some milliseconds, which may begin only at release_stream. If that has not come within
 * seconds, the stall gives up. */
void stall_stream(cudaStream_t stream, bool until_released);
void release_stream(void);
bool stall_gave_up(void);

/* Pins memory where it lies, or with no bytes unpins it. */
void pin_memory(void *memory, size_t bytes);

/* In the strictest mode, in which any unsafe call in the process breaks the capture. */
void start_capture(cudaStream_t stream);
cudaGraphExec_t finish_capture(cudaStream_t stream, const char *label);

#endif
