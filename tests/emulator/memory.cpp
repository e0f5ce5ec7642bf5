/* Each allocation has pages of its own, and ends within its alignment of one that faults. */
#include "tests/emulator/memory.h"

#include "tests/emulator/pages.h"
#include "tests/emulator/streams.h"
#include "tests/prof/mock_driver.h"

#include <csignal>
#include <cstring>
#include <map>
#include <sanitizer/asan_interface.h>
#include <string>
#include <sys/mman.h>

namespace emulator
{
namespace
{

constexpr size_t ALIGNMENT = 256;
constexpr int PINNED = -2;

struct allocation {
    int card; /* or PINNED */
    size_t bytes;
    char *pages; /* null if the program's own memory was registered */
    unsigned long long id;
};

auto &allocations = *new std::map<const char *, allocation>;
size_t used[CARDS];
int open_card = NO_CARD;

auto find(const void *pointer)
{
    const char *address = static_cast<const char *>(pointer);
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin())
        return allocations.end();
    const auto found = std::prev(after);
    return address < found->first + found->second.bytes ? found : allocations.end();
}

int card_holding(const void *pointer)
{
    const auto found = find(pointer);
    return found == allocations.end() ? NO_CARD : found->second.card;
}

void protect(const allocation &a, int access)
{
    mprotect(a.pages, whole_pages(a.bytes), access);
}

void explain_fault(int, siginfo_t *about, void *)
{
    const int card = card_holding(about->si_addr);
    fault(card < 0               ? "an address is outside every allocation"
          : open_card == NO_CARD ? "the host touched a card's memory"
                                 : "one card touched the other's memory");
}

cudaError_t allocate(void **memory, size_t bytes, int card)
{
    static unsigned long long made;
    if (made++ == 0) {
        struct sigaction action = {};
        action.sa_sigaction = explain_fault;
        action.sa_flags = SA_SIGINFO;
        sigaction(SIGSEGV, &action, nullptr);
    }
    *memory = nullptr;
    if (bytes == 0)
        return cudaSuccess;
    const bool fits = card == PINNED || bytes <= (card_model().gibibytes << 30) - used[card];
    const size_t mapped = whole_pages(bytes);
    char *pages = fits ? map_guarded(mapped) : nullptr;
    if (!pages)
        return cudaErrorMemoryAllocation;
    char *start = pages + (mapped - bytes) / ALIGNMENT * ALIGNMENT;
    ASAN_POISON_MEMORY_REGION(pages, size_t(start - pages));
    ASAN_POISON_MEMORY_REGION(start + bytes, size_t(pages + mapped - start) - bytes);
    const allocation &a = allocations[start] = {card, bytes, pages, made};
    if (card != PINNED) {
        used[card] += bytes;
        protect(a, PROT_NONE);
    }
    *memory = start;
    return cudaSuccess;
}

void release(const void *memory)
{
    const allocation a = allocations.extract(static_cast<const char *>(memory)).mapped();
    const size_t mapped = whole_pages(a.bytes), page = whole_pages(1);
    if (a.card != PINNED)
        used[a.card] -= a.bytes;
    if (!a.pages)
        return;
    ASAN_UNPOISON_MEMORY_REGION(a.pages, page);
    ASAN_UNPOISON_MEMORY_REGION(a.pages + mapped - page, page);
    unmap_guarded(a.pages, mapped);
}

cudaError_t check_start(const void *memory, bool pinned)
{
    const auto found = allocations.find(static_cast<const char *>(memory));
    return found != allocations.end() && (found->second.card == PINNED) == pinned ? cudaSuccess
                                                                                  : cudaErrorInvalidValue;
}

/* Waits for every card that may be using it. */
cudaError_t free_now(void *memory, bool pinned)
{
    if (!memory)
        return cudaSuccess;
    TRY_CUDA(check_start(memory, pinned));
    TRY_CUDA(check_captures());
    for (int card = 0; card < CARDS; ++card)
        if (pinned || card == card_holding(memory))
            drain_card(card);
    release(memory);
    return cudaSuccess;
}

/* A real card could copy to or from its neighbour, but the library has no reason to. */
cudaError_t check_range(const void *start, size_t bytes, cudaStream_t stream)
{
    const auto found = find(start);
    if (found == allocations.end() || found->second.card == PINNED)
        return cudaSuccess;
    const bool inside = static_cast<const char *>(start) + bytes <= found->first + found->second.bytes;
    return inside && found->second.card == card_of(stream) ? cudaSuccess : cudaErrorInvalidValue;
}

} // namespace

void open_memory(int card)
{
    if (card == open_card)
        return;
    for (const auto &[start, a] : allocations)
        if (a.card == card || a.card == open_card)
            protect(a, a.card == card ? PROT_READ | PROT_WRITE : PROT_NONE);
    open_card = card;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    ENTER_CUDA();
    mock_driver_call("cuMemAlloc_v2");
    TRY_CUDA(check_captures());
    return allocate(memory, bytes, current_card());
}

cudaError_t cudaFree(void *memory)
{
    ENTER_CUDA();
    return free_now(memory, false);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    ENTER_CUDA();
    if (card_model().capability < 60 || is_captured(stream))
        return cudaErrorNotSupported;
    TRY_CUDA(check_start(memory, false));
    return submit(stream, {[=] { release(memory); }});
}

cudaError_t cudaMallocHost(void **memory, size_t bytes)
{
    ENTER_CUDA();
    TRY_CUDA(check_captures());
    return allocate(memory, bytes, PINNED);
}

cudaError_t cudaFreeHost(void *memory)
{
    ENTER_CUDA();
    return free_now(memory, true);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned)
{
    ENTER_CUDA();
    if (card_holding(memory) != NO_CARD)
        return cudaErrorHostMemoryAlreadyRegistered;
    allocations[static_cast<char *>(memory)] = {PINNED, bytes, nullptr, 0};
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *memory)
{
    return cudaFreeHost(memory);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    ENTER_CUDA();
    *total = card_model().gibibytes << 30;
    *available = *total - used[current_card()];
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    ENTER_CUDA();
    const int card = card_holding(pointer);
    *attributes = {};
    attributes->type = card >= 0        ? cudaMemoryTypeDevice
                       : card == PINNED ? cudaMemoryTypeHost
                                        : cudaMemoryTypeUnregistered;
    attributes->device = std::max(card, 0);
    return cudaSuccess;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    const std::lock_guard held(driver_lock);
    const auto found = find(reinterpret_cast<const void *>(pointer));
    if (sticky_error || found == allocations.end() || found->second.card == PINNED)
        return sticky_error ? CUresult(sticky_error) : CUDA_ERROR_INVALID_VALUE;
    if (attribute != CU_POINTER_ATTRIBUTE_BUFFER_ID)
        return CUDA_ERROR_NOT_SUPPORTED;
    *static_cast<unsigned long long *>(value) = found->second.id;
    return CUDA_SUCCESS;
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream)
{
    ENTER_CUDA();
    TRY_CUDA(card_holding(memory) == NO_CARD ? cudaErrorInvalidValue : check_range(memory, bytes, stream));
    return submit(stream, {[=] { memset(memory, value, bytes); }});
}

/* Pageable memory has been read, or written, when the call returns. */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind, cudaStream_t stream)
{
    ENTER_CUDA();
    TRY_CUDA(check_range(to, bytes, stream));
    TRY_CUDA(check_range(from, bytes, stream));
    const int source = card_holding(from), target = card_holding(to);
    work copy = {[=] { memcpy(to, from, bytes); }};
    if ((source < 0) != (target < 0))
        copy.report = [=] {
            mock_copy(source < 0 ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, bytes,
                      1);
        };
    if (is_captured(stream))
        return submit(stream, copy);
    if (source == NO_CARD && target >= 0)
        copy.run = [to, staged = std::string(static_cast<const char *>(from), bytes)] {
            staged.copy(static_cast<char *>(to), staged.size());
        };
    TRY_CUDA(submit(stream, std::move(copy)));
    return target == NO_CARD || (source < 0 && target < 0) ? drain(stream) : cudaSuccess;
}
