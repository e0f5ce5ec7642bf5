/* A block's warps take turns between its barriers, and a warp's lanes between the warp's. Successive blocks
 * and launches take them in opposite orders, so that most missing barriers give a wrong result.
 *
 * __shared__ variables are thread-local, so each block of a cluster or a cooperative grid has a system
 * thread. These too take turns. */
#include "tests/emulator/simt.h"

#include "tests/emulator/pages.h"
#include "tests/emulator/symbols.h"

#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstring>
#include <semaphore.h>
#include <thread>
#include <utility>
#include <vector>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace emulator
{

using boost::context::fiber;

static warp_slots slots[2];
warp_slots *offered = slots, *exchanged = slots + 1;
void *dynamic_shared_memory;

namespace
{

constexpr unsigned WARP = 32, MAX_THREADS = 1024, CALLER = MAX_THREADS;
constexpr size_t MAX_SHARED = 256 << 10;
constexpr size_t STACK_BYTES = (96 << 10) + 320; /* the odd part spreads the stacks over the cache's sets */

struct pending_copy {
    void *to;
    const void *from;
    size_t bytes, group;
};

struct pipeline {
    std::vector<pending_copy> copies;
    size_t committed = 0;
};

/* Where blocks run, one after another. */
struct multiprocessor {
    fiber fibers[MAX_THREADS + 1];
    pipeline pipelines[MAX_THREADS];
    unsigned made = 0, current = CALLER, previous = CALLER;
    char *shared_end = map_guarded(MAX_SHARED) + MAX_SHARED;
    sem_t turn;

    uint3 index;
    bool backwards, ended;
    unsigned live[MAX_THREADS / WARP]; /* each warp's lanes that have not ended */
    unsigned step, warp, due;          /* the lanes of that warp that have yet to reach its barrier */
    barrier warp_barrier, block_barrier;
    int votes, counted;

    multiprocessor() { sem_init(&turn, 0, 0); }
    char *shared() const;
    void resume();
    void begin_warp();
    void end_warp();
    void advance();
    void run();
};

const grid *launch;
const std::function<void()> *kernel;
auto &team = *new std::vector<multiprocessor *>; /* never destroyed, since that would unwind the fibers */
multiprocessor *running;
unsigned rank; /* of `running` */
bool team_backwards;

char *multiprocessor::shared() const
{
    return shared_end - (launch->shared + 15) / 16 * 16;
}

void multiprocessor::resume()
{
    while (sem_wait(&turn)) {
    }
    running = this;
    blockIdx = index;
    dynamic_shared_memory = shared();
}

/* To the next block that has not ended or, if there is none, to the first, which is the launch's caller. */
void pass_turn()
{
    const unsigned members = launch->members;
    for (unsigned tried = 0; tried < members; ++tried) {
        rank = (rank + (team_backwards ? members - 1 : 1)) % members;
        if (!team[rank]->ended)
            break;
    }
    sem_post(&team[team[rank]->ended ? 0 : rank]->turn);
}

void meet(barrier &so_far, barrier kind)
{
    if (so_far != barrier::none && so_far != kind)
        fault("threads that must meet are at different kinds of barrier");
    so_far = kind;
}

void multiprocessor::begin_warp()
{
    warp = backwards ? (launch->threads - 1) / WARP - step : step;
    due = live[warp];
}

/* Leaves no lane due only once the block has ended. */
void multiprocessor::end_warp()
{
    const barrier kind = std::exchange(warp_barrier, barrier::none);
    if (kind == barrier::warp) {
        std::swap(offered, exchanged);
        due = exchanged->lanes = live[warp];
        return;
    }
    if (kind != barrier::none)
        meet(block_barrier, kind);
    while (!due) {
        if (++step * WARP >= launch->threads) {
            const barrier reached = std::exchange(block_barrier, barrier::none);
            if (reached == barrier::none)
                return;
            if (reached != barrier::block) {
                if (reached != launch->widest)
                    fault("the launch does not provide this barrier");
                pass_turn();
                resume();
            }
            counted = std::exchange(votes, 0);
            step = 0;
        }
        begin_warp();
    }
}

/* Returns when the calling fiber's turn comes again. */
void multiprocessor::advance()
{
    const unsigned next =
        !due ? CALLER : warp * WARP + (backwards ? 31 - __builtin_clz(due) : __builtin_ctz(due));
    threadIdx.x = next;
    if (next == current)
        return;
    previous = std::exchange(current, next);
    fiber from = std::move(fibers[next]).resume();
    fibers[previous] = std::move(from);
}

void arrive(multiprocessor &sm)
{
    sm.due &= ~(1u << sm.current % WARP);
    if (!sm.due)
        sm.end_warp();
    sm.advance();
}

fiber serve(fiber &&from)
{
    multiprocessor &sm = *running;
    sm.fibers[sm.previous] = std::move(from);
    for (;;) {
        (*kernel)();
        sm.pipelines[sm.current].copies.clear();
        sm.live[sm.warp] &= ~(1u << sm.current % WARP);
        arrive(sm);
    }
    return {};
}

void multiprocessor::run()
{
    const unsigned threads = launch->threads;
    for (; made < threads; ++made)
        fibers[made] = fiber(std::allocator_arg, boost::context::fixedsize_stack(STACK_BYTES), serve);
    for (unsigned first = 0; first < threads; first += WARP)
        live[first / WARP] = threads - first >= WARP ? ~0u : (1u << (threads - first)) - 1;
    spoil_static_shared(launch->kernel);
    warp_barrier = block_barrier = barrier::none;
    step = votes = 0;
    begin_warp();
    advance();
    ended = true;
    pass_turn();
}

void grow_team(unsigned members)
{
    while (team.size() < members) {
        multiprocessor *sm = team.emplace_back(new multiprocessor);
        if (team.size() > 1)
            std::thread([sm] {
                for (;;) {
                    sm->resume();
                    sm->run();
                }
            }).detach();
    }
}

void run_team(size_t first_block, bool backwards)
{
    for (unsigned i = 0; i < launch->members; ++i) {
        multiprocessor &sm = *team[i];
        const size_t block = first_block + i, row = block / gridDim.x;
        sm.index = {unsigned(block % gridDim.x), unsigned(row % gridDim.y), unsigned(row / gridDim.y)};
        sm.backwards = backwards != (block % 2 == 1);
        sm.ended = false;
        memset(sm.shared(), UNWRITTEN, launch->shared);
    }
    team_backwards = backwards;
    rank = backwards ? launch->members - 1 : 0;
    sem_post(&team[rank]->turn);
    team[0]->resume();
    team[0]->run();
    team[0]->resume();
}

} // namespace

void run_grid(const grid &shape, const std::function<void()> &body)
{
    static unsigned long long launches;
    /* Not in strict turn, or a kernel would meet only one order in calls of an even number of launches. */
    const bool backwards = __builtin_parityll(++launches);
    launch = &shape;
    kernel = &body;
    gridDim = shape.blocks;
    blockDim = shape.threads;
    grow_team(shape.members);
    const size_t teams = size_t(gridDim.x) * gridDim.y * gridDim.z / shape.members;
    for (size_t i = 0; i < teams; ++i)
        run_team((backwards ? teams - 1 - i : i) * shape.members, backwards);
    launch = nullptr;
}

void wait_at(barrier kind)
{
    meet(running->warp_barrier, kind);
    arrive(*running);
}

int count_votes(bool yes)
{
    running->votes += yes;
    wait_at(barrier::block);
    return running->counted;
}

void *in_cluster(const void *place, unsigned other)
{
    const size_t offset = size_t(static_cast<const char *>(place) - running->shared());
    if (offset > launch->shared || other >= (launch->widest == barrier::cluster ? launch->members : 1))
        fault("the address is not in the dynamic shared memory of a block of the cluster");
    return (launch->widest == barrier::cluster ? team[other] : running)->shared() + offset;
}

void copy_later(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t(to) | uintptr_t(from)) % bytes)
        fault("an asynchronous copy is misaligned");
    pipeline &own = running->pipelines[running->current];
    own.copies.push_back({to, from, bytes, own.committed});
}

void commit_copies()
{
    ++running->pipelines[running->current].committed;
}

void finish_copies(size_t groups_left)
{
    pipeline &own = running->pipelines[running->current];
    auto copy = own.copies.begin();
    for (; copy != own.copies.end() && copy->group + groups_left < own.committed; ++copy)
        memcpy(copy->to, copy->from, copy->bytes);
    own.copies.erase(own.copies.begin(), copy);
}

void require_capability(int least, const char *what)
{
    if (launch->capability < least)
        fault(what);
}

void fault(const char *what)
{
    fprintf(stderr, "The emulated card has faulted: %s\n", what);
    if (launch)
        fprintf(stderr, "in thread %u of block (%u, %u) of %s\n", threadIdx.x, blockIdx.x, blockIdx.y,
                launch->kernel.name);
    abort();
}

} // namespace emulator
