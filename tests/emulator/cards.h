/* Two cards of the model that RESLA_EMULATED_CARD names, and what every call of CUDA begins with. */
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <mutex>

namespace emulator
{

struct model {
    const char *name;
    int capability, multiprocessors;
    int resident_threads; /* on a multiprocessor */
    size_t shared_memory; /* the most that a block can ask for */
    size_t gibibytes;
    int fp64_ratio;
};

constexpr int CARDS = 2;
constexpr size_t DEFAULT_SHARED = 48 << 10;

const model &card_model();

/* The calling thread's, which this makes current if none is. */
int current_card();

/* A card has only its primary context. */
CUcontext context_of(int card);

/* Guards all of the emulator's state, and is held while work runs. */
extern std::recursive_mutex driver_lock;

/* Once a kernel has trapped. */
extern cudaError_t sticky_error;

#define ENTER_CUDA()                                                                                         \
    const std::lock_guard held(emulator::driver_lock);                                                       \
    if (emulator::sticky_error)                                                                              \
    return emulator::sticky_error

#define TRY_CUDA(call)                                                                                       \
    if (const cudaError_t failure = (call))                                                                  \
    return failure

} // namespace emulator
