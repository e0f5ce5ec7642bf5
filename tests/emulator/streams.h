/* Work waits in its stream until the host waits for it, or for something that follows it. So a wait that is
 * missing, on the host or between streams, finds the work not done. */
#pragma once

#include "tests/emulator/cards.h"
#include "tests/emulator/simt.h"

#include <functional>
#include <memory>
#include <vector>

namespace emulator
{

struct work {
    std::function<void()> run;
    std::function<void()> report = nullptr; /* to CUPTI, each time that it is issued */
    const void *kernel = nullptr;
    unsigned blocks = 0; /* along the grid's first dimension */
    barrier widest = barrier::none;
};

int card_of(cudaStream_t stream);
bool is_captured(cudaStream_t stream);

/* Into the stream or its capture. */
cudaError_t submit(cudaStream_t stream, work item);

/* The same for work that uses the current card, to which the stream must belong. */
cudaError_t submit_here(cudaStream_t stream, work item);

/* Waits that CUPTI does not call synchronisations. The first breaks a capture. */
cudaError_t drain(cudaStream_t stream);
void drain_card(int card);

/* For calls that break every capture, unless the thread's mode is relaxed. */
cudaError_t check_captures();

} // namespace emulator

/* Its nodes run in the order of their capture. */
struct CUgraph_st {
    std::vector<emulator::work> nodes;
    std::vector<std::shared_ptr<void>> retained;
};
