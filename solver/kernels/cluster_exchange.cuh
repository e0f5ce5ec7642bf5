/* Messages into the shared memory of a cluster's blocks. On Hopper a store counts itself off at a barrier in
 * the receiver, which then waits one trip, where a cluster's barrier would take a fence and a round trip. */
#pragma once

#include "solver/kernels/block_group.cuh"

/* Saying how much to expect need not order anything, but earlier toolkits only know the form that does. */
#if CUDART_VERSION >= 12080
#define EXPECT_BYTES "mbarrier.arrive.expect_tx.relaxed.cta.shared::cta.b64"
#else
#define EXPECT_BYTES "mbarrier.arrive.expect_tx.shared::cta.b64"
#endif

/* Between two rounds of one exchange, every sender must have heard from the receiver in some other way. */
struct cluster_exchange {
    unsigned long long *barrier; /* in shared memory */
    const block_group &all;
    unsigned round = 0;

#ifdef COUNTED_STORES
    DEVICE static unsigned address(const void *place)
    {
        return unsigned(__cvta_generic_to_shared(place));
    }
#endif

    /* The block group must wait once before the first message. */
    DEVICE void open() const
    {
#ifdef COUNTED_STORES
        if (all.barrier == block_group::CLUSTER && threadIdx.x == 0)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(barrier)) : "memory");
#endif
    }

    /* Writes 16 bytes to `place` in another block, or this one. */
    template <class Vec>
    DEVICE void send(int block, Vec *place, const Vec &message) const
    {
        if (all.barrier != block_group::CLUSTER) {
            *place = message;
            return;
        }
#ifdef COUNTED_STORES
        unsigned words[4];
        memcpy(words, &message, sizeof words);
        asm volatile("{ .reg .b32 to, counter;"
                     "mapa.shared::cluster.u32 to, %0, %2; mapa.shared::cluster.u32 counter, %1, %2;"
                     "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                     " [to], {%3, %4, %5, %6}, [counter]; }" ::"r"(address(place)),
                     "r"(address(barrier)), "r"(block), "r"(words[0]), "r"(words[1]), "r"(words[2]),
                     "r"(words[3])
                     : "memory");
#else
        *in_block(place, block) = message;
#endif
    }

    /* The whole block waits for a round of so many messages. */
    DEVICE void receive([[maybe_unused]] int messages)
    {
#ifdef COUNTED_STORES
        if (all.barrier == block_group::CLUSTER) {
            if (threadIdx.x == 0)
                asm volatile(EXPECT_BYTES " _, [%0], %1;" ::"r"(address(barrier)), "r"(16 * messages)
                             : "memory");
            /* Other blocks' stores are released at the cluster's scope, so they are acquired at that too. */
            asm volatile("{ .reg .pred done; again:"
                         "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%0], %1;"
                         "@!done bra again; }" ::"r"(address(barrier)),
                         "r"(round++ % 2)
                         : "memory");
            return;
        }
#endif
        all.wait();
    }
};
