/* Launches, with the refusals of the card that is presented. */
#include "tests/emulator/streams.h"
#include "tests/emulator/symbols.h"

#include <algorithm>
#include <climits>
#include <map>

namespace emulator
{
namespace
{

constexpr unsigned PORTABLE_CLUSTER = 8, MAX_CLUSTER = 16, MAX_RESIDENT_BLOCKS = 16;

struct function {
    binder *bind;
    struct {
        size_t dynamic_shared; /* zero until asked for */
        bool large_clusters;
    } allowed[CARDS];
};

auto &functions = *new std::map<const void *, function>;

auto &allowance(const void *kernel)
{
    return functions.at(kernel).allowed[current_card()];
}

/* Registers are not counted. */
size_t resident_blocks(const void *kernel, const cudaLaunchConfig_t &c)
{
    const model &m = card_model();
    const size_t shared = symbol_of(kernel).static_shared + c.dynamicSmemBytes;
    return size_t(m.multiprocessors) *
           std::min<size_t>({MAX_RESIDENT_BLOCKS, m.resident_threads / c.blockDim.x,
                             m.shared_memory / std::max<size_t>(shared, 1)});
}

unsigned largest_cluster(const void *kernel)
{
    return card_model().capability < 90       ? 0
           : allowance(kernel).large_clusters ? MAX_CLUSTER
                                              : PORTABLE_CLUSTER;
}

unsigned cluster_of(const cudaLaunchConfig_t &c)
{
    if (c.numAttrs != 1 || c.attrs->id != cudaLaunchAttributeClusterDimension)
        fault("a cluster's size is the only launch attribute that is emulated");
    return c.attrs->val.clusterDim.x;
}

cudaError_t check_shape(const void *kernel, const cudaLaunchConfig_t &c)
{
    const dim3 blocks = c.gridDim;
    if (c.blockDim.y != 1 || c.blockDim.z != 1)
        fault("only blocks of one dimension are emulated");
    if (c.blockDim.x - 1 >= max_threads(kernel) || blocks.x - 1 >= unsigned(INT_MAX) ||
        blocks.y - 1 >= 65535 || blocks.z - 1 >= 65535)
        return cudaErrorInvalidConfiguration;
    const size_t fixed = symbol_of(kernel).static_shared, asked = allowance(kernel).dynamic_shared;
    const bool fits =
        fixed <= DEFAULT_SHARED && c.dynamicSmemBytes <= (asked ? asked : DEFAULT_SHARED - fixed);
    return fits ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t launch(const void *kernel, const cudaLaunchConfig_t &c, void **arguments, barrier widest)
{
    ENTER_CUDA();
    TRY_CUDA(check_shape(kernel, c));
    size_t members = 1;
    if (widest == barrier::grid) {
        members = size_t(c.gridDim.x) * c.gridDim.y * c.gridDim.z;
        if (card_model().capability < 60)
            return cudaErrorNotSupported;
        if (members > resident_blocks(kernel, c))
            return cudaErrorCooperativeLaunchTooLarge;
    } else if (widest == barrier::cluster) {
        members = cluster_of(c);
        if (members - 1 >= largest_cluster(kernel) || c.gridDim.x % members)
            return cudaErrorInvalidClusterSize;
    }
    const grid shape = {symbol_of(kernel),      c.gridDim, c.blockDim.x,
                        c.dynamicSmemBytes,     widest,    unsigned(members),
                        card_model().capability};
    const auto run = [shape, body = functions.at(kernel).bind(kernel, arguments)] { run_grid(shape, body); };
    return submit_here(c.stream, {run, nullptr, kernel, c.gridDim.x, widest});
}

} // namespace

void declare_kernel(const void *kernel, binder *bind)
{
    const std::lock_guard held(driver_lock);
    functions[kernel].bind = bind;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel)
{
    ENTER_CUDA();
    *attributes = {};
    attributes->ptxVersion = attributes->binaryVersion = card_model().capability;
    attributes->sharedSizeBytes = symbol_of(kernel).static_shared;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value)
{
    ENTER_CUDA();
    const model &m = card_model();
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed && m.capability >= 90)
        allowance(kernel).large_clusters = value;
    else if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
             symbol_of(kernel).static_shared + unsigned(value) <= m.shared_memory)
        allowance(kernel).dynamic_shared = unsigned(value);
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *kernel, const cudaLaunchConfig_t *c)
{
    ENTER_CUDA();
    *size = int(largest_cluster(kernel));
    return *size ? check_shape(kernel, *c) : cudaErrorNotSupported;
}

cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *kernel, const cudaLaunchConfig_t *c)
{
    ENTER_CUDA();
    TRY_CUDA(check_shape(kernel, *c));
    *count = int(resident_blocks(kernel, *c) / cluster_of(*c));
    return cluster_of(*c) <= largest_cluster(kernel) ? cudaSuccess : cudaErrorInvalidClusterSize;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments, size_t shared,
                             cudaStream_t stream)
{
    return launch(kernel, {blocks, threads, shared, stream, nullptr, 0}, arguments, barrier::block);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                                        size_t shared, cudaStream_t stream)
{
    return launch(kernel, {blocks, threads, shared, stream, nullptr, 0}, arguments, barrier::grid);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *c, const void *kernel, void **arguments)
{
    return launch(kernel, *c, arguments, barrier::cluster);
}
