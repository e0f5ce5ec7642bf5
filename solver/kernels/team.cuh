/* A team is the blocks that share one matrix through a run of phases, with a barrier between phases.
 * The barrier is the best that the card has: a block's, a cluster's, a cooperative grid's, or the end of a
 * launch. So a team kernel keeps all that outlives a phase in global memory, and its blocks stop together. */
#pragma once

#include "solver/kernels/launch.cuh"

#include <climits>
#include <cooperative_groups.h>

struct team {
    enum { BLOCK, CLUSTER, GRID } barrier;
    int first, end; /* this launch's phases */

    DEVICE void wait() const
    {
#if __CUDA_ARCH__ >= 900
        if (barrier == CLUSTER)
            cooperative_groups::this_cluster().sync();
#endif
#if __CUDA_ARCH__ >= 600
        if (barrier == GRID)
            cooperative_groups::this_grid().sync();
#endif
        if (barrier == BLOCK)
            __syncthreads();
    }

    /* Ends a phase, and says whether this launch has another. */
    DEVICE bool advance(int &phase) const
    {
        if (++phase == end)
            return false;
        wait();
        return true;
    }
};

/* The same place in the shared memory of another block of a cluster. */
template <class T>
DEVICE T *in_block(T *place, [[maybe_unused]] int block)
{
#if __CUDA_ARCH__ >= 900
    return cooperative_groups::this_cluster().map_shared_rank(place, block);
#else
    return place;
#endif
}

/* A team that had to wait for another's cluster to finish would double the time, so this launches nothing and
 * returns false unless they all fit. */
template <class Kernel>
bool launch_clusters(Kernel *kernel, const queue &q, geometry shape, void **arguments)
{
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {unsigned(shape.blocks), 1, 1};
    const cudaLaunchConfig_t config = {
        grid_of(q, shape), dim3(shape.threads), shape.shared, cudaStream_t(q.stream), &cluster, 1};
    cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    int room = 1;
    if (q.batch > 1)
        cudaOccupancyMaxActiveClusters(&room, kernel, &config);
    if (room >= q.batch)
        cudaLaunchKernelExC(&config, reinterpret_cast<const void *>(kernel), arguments);
    return room >= q.batch;
}

/* `shape.blocks` is the most that the kernel can use. Where only launches can be barriers, the first
 * `launched_phases` get one each and a single block does any that remain. */
template <class... Parameters>
void launch_team(void (*kernel)(queue, team, Parameters...), queue q, geometry shape, int64_t launched_phases,
                 typename type_is<Parameters>::type... given)
{
    const device_facts &facts = *q.facts;
    shape.blocks = min64(shape.blocks, max64(1, facts.multiprocessors / q.batch));
    const bool grid = facts.cooperative && q.batch == 1 && shape.blocks > facts.cluster_size;
    team all = {grid ? team::GRID : team::CLUSTER, 0, INT_MAX};
    void *arguments[] = {&q, &all, &given...};
    allow_shared(kernel, q, shape);
    if (grid) {
        cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(kernel), grid_of(q, shape),
                                    dim3(shape.threads), arguments, shape.shared, cudaStream_t(q.stream));
        return;
    }
    const geometry cluster = {min64(shape.blocks, facts.cluster_size), shape.threads, shape.shared};
    /* A cluster that is much smaller than the team could be loses more than launches cost. */
    if (cluster.blocks > 1 && 2 * cluster.blocks >= shape.blocks &&
        launch_clusters(kernel, q, cluster, arguments))
        return;
    int phase = 0;
    for (; shape.blocks > 1 && phase < launched_phases; ++phase)
        launch(kernel, q, shape, {team::BLOCK, phase, phase + 1}, given...);
    shape.blocks = 1;
    launch(kernel, q, shape, {team::BLOCK, phase, INT_MAX}, given...);
}
