#ifndef RESLA_PERF_PEERS_PEERS_CUDA_H
#define RESLA_PERF_PEERS_PEERS_CUDA_H

#include "perf/peers/peer.h"
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

extern const peer_driver cuda_peers[];

/* `handle` is borrowed, and is on the stream. Call cuda_peers_close whether or not this succeeds. */
resla_status cuda_peers_open(cudaStream_t stream, cublasHandle_t handle);
void cuda_peers_close(void);

#endif
