/* The threads of a kernel, as fibers. One runs at a time, until it reaches a barrier or ends. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector_types.h>

#pragma GCC visibility push(default)

/* Of the thread that is running. A block has one dimension. */
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulator
{

enum class barrier { none, warp, block, cluster, grid };

/* What a lane offers to the rest of its warp. */
struct alignas(16) slot {
    char bytes[48];
};

struct warp_slots {
    slot of_lane[32];
    unsigned lanes; /* that have not ended */
};

/* The warp's next barrier fills the first. The second holds what its last barrier was offered. */
extern warp_slots *offered, *exchanged;
extern void *dynamic_shared_memory;

void wait_at(barrier kind);

/* A block's barrier, which returns how many threads said yes. */
int count_votes(bool yes);

/* The same place in the dynamic shared memory of another block of the cluster. */
void *in_cluster(const void *place, unsigned rank);

/* A copy takes effect only when its group is waited for. */
void copy_later(void *to, const void *from, size_t bytes);
void commit_copies();
void finish_copies(size_t groups_left);

/* Ends the process unless the card has this compute capability, such as 80. */
void require_capability(int least, const char *what);

/* Leaves CUDA failed for good. */
void trap();

struct grid {
    const struct symbol &kernel;
    dim3 blocks;
    unsigned threads;
    size_t shared;
    barrier widest;   /* block, cluster or grid */
    unsigned members; /* the blocks that meet at that barrier */
    int capability;
};

/* Runs `body` for each thread. The caller holds the driver's lock. */
void run_grid(const grid &shape, const std::function<void()> &body);

/* Ends the process, naming the thread that is running, if any. */
[[noreturn]] void fault(const char *what);

/* Makes a launch's body from copies of its arguments. */
using binder = std::function<void()>(const void *kernel, void **arguments);
void declare_kernel(const void *kernel, binder *bind);

} // namespace emulator

#pragma GCC visibility pop
