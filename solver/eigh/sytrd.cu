/* The kernel of LAPACK's sytrd: the loop over one phase's steps. sytrd.cuh has the step, and says who owns
 * what. */
#include "solver/eigh/sytrd.cuh"

template <class T, reach REACH>
static __global__ void __launch_bounds__(SYTRD_MAX_THREADS, 1)
    sytrd_kernel(launch_context q, block_group all, sytrd_args how, sytrd_phase phase)
{
    if (REACH != GLOBAL)
        all = {REACH == CLUSTER ? block_group::CLUSTER : block_group::BLOCK, 0, INT_MAX};
    /* In a grid, every matrix must come to the barriers. */
    if (!is_due(q) && (all.barrier != block_group::GRID || q.batch == 1))
        return;
    int turn = all.first;
    sytrd_block<T, REACH> work(q, how, phase, all, phase.first + max(0, turn - 1));
    const int strip_way = warp_id() % phase.strip_ways, group_way = warp_id() / phase.strip_ways;
    work.load_records();
    if (turn == 0)
        work.load_tile();
    if (REACH == CLUSTER) {
        work.exchange_of(0).open();
        work.exchange_of(1).open();
        all.wait();
    }
    if (work.n == 1)
        return;
    for (;;) {
        if (turn)
            work.combine();
        __syncthreads();
        const bool is_last = work.j == phase.end;
        if (!is_last) {
            if (work.is_mirrored())
                work.template sweep<true>(strip_way, group_way);
            else
                work.template sweep<false>(strip_way, group_way);
            if constexpr (REACH == ALONE) {
                work.keep_top();
            } else {
                __syncthreads();
                work.post_all();
            }
        }
        if (turn)
            work.record_step();
        if (turn || work.j == 0)
            work.store_c();
        if (is_last)
            break;
        if (++turn == all.end)
            return;
        REACH == CLUSTER ? work.receive() : all.wait();
    }
    work.store_tile();
    if (REACH == CLUSTER)
        all.wait();
}

void launch_sytrd(launch_context q, sytrd_args how, sytrd_phase phase)
{
    const geometry shape = {phase.blocks, phase.threads, size_t(phase.size) * VEC_BYTES};
    for_type(how.a.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        const auto on_chip = phase.blocks > 1 ? sytrd_kernel<T, CLUSTER> : sytrd_kernel<T, ALONE>;
        if (phase.way == EXCHANGE_ON_CHIP)
            launch_together(on_chip, q, shape, block_group::CLUSTER, how, phase);
        else if (phase.way == EXCHANGE_GLOBAL)
            launch_together(sytrd_kernel<T, GLOBAL>, q, shape, block_group::GRID, how, phase);
        else
            for (int turn = 0; turn <= phase.end - phase.first; ++turn)
                launch(sytrd_kernel<T, GLOBAL>, q, shape, {block_group::BLOCK, turn, turn + 1}, how, phase);
    });
}
