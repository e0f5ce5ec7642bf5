#pragma once

#include <cuda_runtime.h>

namespace cooperative_groups
{

struct this_grid {
    void sync() const { emulator::wait_at(emulator::barrier::grid); }
};

struct this_cluster {
    void sync() const { emulator::wait_at(emulator::barrier::cluster); }

    template <class T>
    T *map_shared_rank(T *place, unsigned rank) const
    {
        return static_cast<T *>(emulator::in_cluster(place, rank));
    }
};

} // namespace cooperative_groups
