#include "tests/emulator/streams.h"
#include "tests/emulator/symbols.h"
#include "tests/prof/mock_driver.h"

using namespace emulator;

struct CUgraphExec_st {
    std::shared_ptr<const CUgraph_st> graph;
};

/* Its one reference, which graphs share. */
struct CUuserObject_st {
    std::shared_ptr<void> reference;
};

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    ENTER_CUDA();
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long)
{
    ENTER_CUDA();
    *ready = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready)
{
    ENTER_CUDA();
    delete ready;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream)
{
    ENTER_CUDA();
    mock_driver_call("cuGraphLaunch");
    for (const work &node : ready->graph->nodes)
        TRY_CUDA(submit(stream, node));
    return submit(stream, {[alive_until_now = ready->graph] {}});
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy, unsigned,
                                 unsigned)
{
    ENTER_CUDA();
    *object = new CUuserObject_st{{data, destroy}};
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned, unsigned)
{
    ENTER_CUDA();
    graph->retained.push_back(object->reference);
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned)
{
    ENTER_CUDA();
    delete object;
    return cudaSuccess;
}

/* ---- What tests/harness/launches.c asks of a graph ---- */

static const work &work_of(CUgraphNode node)
{
    return *reinterpret_cast<const work *>(node);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    *count = nodes ? std::min(*count, graph->nodes.size()) : graph->nodes.size();
    for (size_t i = 0; nodes && i < *count; ++i)
        nodes[i] = reinterpret_cast<CUgraphNode>(&graph->nodes[i]);
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    *type = work_of(node).kernel ? CU_GRAPH_NODE_TYPE_KERNEL : CU_GRAPH_NODE_TYPE_HOST;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *parameters)
{
    *parameters = {};
    parameters->func = static_cast<CUfunction>(const_cast<void *>(work_of(node).kernel));
    parameters->gridDimX = work_of(node).blocks;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue *value)
{
    if (attribute == CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE)
        value->cooperative = work_of(node).widest == barrier::grid;
    else if (attribute == CU_KERNEL_NODE_ATTRIBUTE_CLUSTER_DIMENSION)
        value->clusterDim = {work_of(node).widest == barrier::cluster ? work_of(node).blocks : 0, 1, 1};
    else
        return CUDA_ERROR_NOT_SUPPORTED;
    return CUDA_SUCCESS;
}

extern "C" CUresult cuFuncGetName(const char **name, CUfunction kernel)
{
    const std::lock_guard held(driver_lock);
    *name = symbol_of(kernel).name;
    return CUDA_SUCCESS;
}
