/* Asks the driver what the compiled code can do on this card, which may be newer than any it was built for.
 */
#include "solver/kernels/launch.cuh"

static __global__ void probe_kernel() {}

/* For blocks that each need a multiprocessor to themselves. */
static int largest_cluster(const device_facts *facts)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(facts->cluster_size);
    config.blockDim = dim3(1024);
    config.dynamicSmemBytes = facts->shared_memory;
    int size = 1;
    cudaFuncSetAttribute(probe_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         int(facts->shared_memory));
    cudaFuncSetAttribute(probe_kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    cudaOccupancyMaxPotentialClusterSize(&size, probe_kernel, &config);
    return int(max64(1, min64(size, facts->cluster_size)));
}

const char *probe_kernels(device_facts *facts)
{
    cudaFuncAttributes compiled = {};
    if (cudaFuncGetAttributes(&compiled, probe_kernel) == cudaSuccess) {
        facts->cooperative &= compiled.ptxVersion >= 60;
        facts->tensor_fp64 &= compiled.ptxVersion >= 80;
        facts->tensor_fp16 &= compiled.ptxVersion >= 80;
        facts->cluster_size =
            compiled.ptxVersion >= 90 && facts->cluster_size > 1 ? largest_cluster(facts) : 1;
    }
    const cudaError_t code = cudaGetLastError();
    return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}
