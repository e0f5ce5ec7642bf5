/* LAPACK's labrd: a panel of the bidiagonal reduction whose updates wait for one product (Dongarra, Sorensen
 * and Hammarling, 1989). The steps are those of gebrd.cuh, so each reads the trailing matrix once where labrd
 * reads it twice (Howell et al., 2008), and none writes it.
 *
 * A column is its stored value plus P f, where P has the c and x of the steps so far and f is the column's
 * weights. So a step corrects its dot products by (c^H P) f, and its sum of columns by P times the same sum
 * of their weights. The blocks' shares of those two short vectors cross the barriers that a step has anyway.
 *
 * A block owns whole columns, and a thread the same vecs of each: those of c and of the sum are in its
 * registers. Groups of columns pass through a ring in shared memory, where each thread fetches its own vecs.
 * Every other step goes backwards, and so begins with a full ring, and then with what the cache still has. */
#include "solver/bidiagonal/gebrd_step.cuh"
#include "solver/kernels/block_group.cuh"

#include <cuda_pipeline.h>

constexpr int THREADS = GEBRD_MAX_THREADS; /* in a block */
constexpr int WARPS = THREADS / WARP;
constexpr int SHARERS = THREADS / LABRD_DEPTH; /* the lanes that share a short sum */
constexpr int MAX_GROUP = WARP / SHARERS;      /* a group has columns <= MAX_GROUP */

template <class T>
struct alignas(VEC_BYTES) labrd_shared {
    T totals[LABRD_DEPTH], notice[LABRD_DEPTH];
    T dots[2][MAX_GROUP * WARPS]; /* by turns: for each column of a group, each warp's */
};
static_assert(sizeof(labrd_shared<complex<double>>) <= LABRD_STATIC_SHARED);

/* Columns `pitch` apart, in either kind of memory. */
template <class T>
struct columns_of {
    T *first;
    int pitch;

    DEVICE T *operator[](int col) const { return first + col * pitch; }
};

template <class T, int ROUNDS>
struct labrd_block {
    using P = vec16<T>;
    using R = real_of<T>;
    static constexpr bool STREAMED = ROUNDS == LABRD_STREAMED_ROUNDS;
    static constexpr int GROUP = STREAMED ? 1 : LABRD_HELD_VECS / ROUNDS;
    /* The two exchanges. With its shares, the first carries P's next row, and the second the next column's f.
     */
    enum { OF_DOTS, OF_SUMS };

    matrix_state &state;
    const gebrd_args &how;
    const deferred_update &later;
    const labrd_panel &panel;
    labrd_shared<T> &chip;
    int j, live; /* the step, and this block's columns after it */

    DEVICE static int sharer() { return threadIdx.x % SHARERS; }
    DEVICE static int item() { return threadIdx.x / SHARERS; }
    DEVICE static int first_item() { return warp_id() * (WARP / SHARERS); }
    DEVICE int depth() const { return 2 * (j - panel.first); }
    DEVICE int number(int l) const { return int(how.band.rows) - 1 - int(blockIdx.x) - l * panel.blocks; }
    DEVICE int columns_after(int step) const { return (number(0) - step - 1 + panel.blocks) / panel.blocks; }
    DEVICE int vec_of(int row) const { return int(unsigned(row) / P::SIZE) - panel.top; }
    DEVICE int slice_begin() const { return blockIdx.x * panel.slice; }
    DEVICE P *vecs(const resla_matrix &v, int col) const
    {
        return reinterpret_cast<P *>(column<T>(v, col)) + panel.top;
    }

    /* For each of the block's columns: what P adds to its entry in the step's row, that row before the step,
     * and after it. */
    DEVICE T *offsets() const { return dynamic_shared<T>(); }
    DEVICE T *tops() const { return offsets() + panel.columns; }
    DEVICE T *row() const { return tops() + panel.columns; }

    /* Each column's f. Until a step has made its two, the first holds the column's stored entry in its row.
     */
    DEVICE columns_of<T> weights() const
    {
        if (panel.weights_at)
            return {dynamic_shared<T>() + panel.weights_at * P::SIZE, LABRD_DEPTH + P::SIZE};
        return {column<T>(later.weights, number(0)), -LABRD_DEPTH * panel.blocks};
    }

    /* The block's slice of P. */
    DEVICE columns_of<P> vectors() const
    {
        if (panel.vectors_at)
            return {dynamic_shared<P>() + panel.vectors_at, panel.slice | 1};
        return {vecs(later.vectors, 0) + slice_begin(), int(later.vectors.col_stride) / P::SIZE};
    }

    /* A warp's vecs of a column are neighbours. Those beyond its end are zeros in the ring. */
    DEVICE static int first_vec() { return warp_id() * ROUNDS * WARP + lane_id(); }
    DEVICE bool has_rows() const { return warp_id() * ROUNDS * WARP < panel.vecs; }
    DEVICE P *in_ring(int slot) const
    {
        return dynamic_shared<P>() + panel.ring_at + slot * GROUP * panel.pitch +
               warp_id() * GROUP * ROUNDS * WARP + lane_id();
    }

    template <class F>
    DEVICE void each_round(F with) const
    {
#pragma unroll
        for (int r = 0; r < ROUNDS; ++r)
            if (first_vec() + r * WARP < panel.vecs)
                with(r, first_vec() + r * WARP);
    }

    /* The columns of a group are `apart`, and `count` of them exist. */
    DEVICE void fetch(P *to, const P *from, int64_t apart, int count, bool fleeting) const
    {
        const uint64_t policy = cache_policy(fleeting);
        const auto copy = [&](bool whole) {
#pragma unroll
            for (int e = 0; e < GROUP * ROUNDS; ++e)
                if (whole || (e / ROUNDS < count && first_vec() + e % ROUNDS * WARP < panel.vecs))
                    copy_async(to + e * WARP, from + e / ROUNDS * apart + e % ROUNDS * WARP, policy);
        };
        if (count >= GROUP && (warp_id() + 1) * ROUNDS * WARP <= panel.vecs)
            copy(true);
        else if (count > 0)
            copy(false);
        __pipeline_commit();
    }

    DEVICE int64_t apart() const
    {
        return -how.left.vectors.col_stride / P::SIZE * panel.blocks;
    }
    DEVICE const P *in_memory(int l) const
    {
        return vecs(how.left.vectors, number(l)) + first_vec();
    }

    DEVICE T *shares(int exchange) const
    {
        return column<T>(later.shares, exchange * LABRD_DEPTH + item());
    }

    DEVICE void post_share(int exchange, int count, T sum) const
    {
        sum = warp_sum<SHARERS>(sum);
        if (sharer() == 0 && item() < count)
            shares(exchange)[blockIdx.x] = sum;
    }

    /* Both the totals and the notice are zeros from `count` on. */
    DEVICE void receive(int exchange, int count) const
    {
        constexpr int RUN = sizeof(T) == 4 ? 5 : 9;
        T sum = make<T>(0), notice = make<T>(0);
        if (first_item() < count) {
            const int end = item() < count ? (panel.blocks + P::SIZE - 1) / P::SIZE - sharer() : 0;
            const P *const from = reinterpret_cast<const P *>(shares(exchange)) + sharer();
            if (item() < count)
                notice = column<T>(later.notices, exchange)[item()];
#pragma unroll 1
            for (int first = 0; first < end; first += RUN * SHARERS) {
                P held[RUN];
#pragma unroll
                for (int r = 0; r < RUN; ++r)
                    held[r] = first + r * SHARERS < end ? from[first + r * SHARERS] : P{};
#pragma unroll
                for (int r = 1; r < RUN; ++r)
                    held[0] = held[0] + held[r];
#pragma unroll
                for (const T part : held[0].at)
                    sum = sum + part;
            }
            sum = warp_sum<SHARERS>(sum);
        }
        if (sharer() == 0) {
            chip.totals[item()] = sum;
            chip.notice[item()] = notice;
        }
        __syncthreads();
    }

    /* This block's slice of c^H P, where c is P's last column. */
    DEVICE void share_dots() const
    {
        __syncthreads();
        if (first_item() > depth())
            return;
        const int top = vec_of(j) - slice_begin(), end = min(panel.slice, panel.vecs - slice_begin());
        const P *c = vectors()[depth()], *other = vectors()[min(item(), depth())];
        kahan_sum<T> sum;
#pragma unroll 2
        for (int i = max(0, top) + sharer(); i < end; i += SHARERS)
            sum.add(c[i].dot(other[i], make<T>(0)));
        post_share(OF_DOTS, depth() + 1, sum.total);
        if (top >= 0 && top < end && sharer() == 0)
            column<T>(later.notices, OF_DOTS)[item()] = other[top].at[unsigned(j) % P::SIZE];
    }

    DEVICE void open() const
    {
        if (threadIdx.x < MAX_GROUP * WARPS)
            chip.dots[0][threadIdx.x] = chip.dots[1][threadIdx.x] = make<T>(0);
        for (int slot = 0; slot < panel.slots && has_rows(); ++slot) {
            const int count = STREAMED ? 0 : live - slot * GROUP;
            for (int e = 0; e < GROUP * ROUNDS; ++e)
                if (e / ROUNDS >= count || first_vec() + e % ROUNDS * WARP >= panel.vecs)
                    in_ring(slot)[e * WARP] = P{};
            fetch(in_ring(slot), in_memory(slot * GROUP), apart(), count, true);
        }
        static_assert(LABRD_STEPS == WARP);
#pragma unroll 2
        for (int l = warp_id(); l < live; l += WARPS) {
            weights()[l][2 * lane_id()] = column<T>(how.left.vectors, number(l))[j + lane_id()];
            weights()[l][2 * lane_id() + 1] = make<T>(0);
        }
#pragma unroll 1
        for (int i = threadIdx.x; i < min(panel.slice, panel.vecs - slice_begin()); i += THREADS)
            vectors()[0][i] = vecs(how.left.vectors, j)[slice_begin() + i];
        if (j == 0 && threadIdx.x == 0)
            householder<T>(make<T>(0), 0).record(how.right, 0);
        share_dots();
    }

    DEVICE void close() const
    {
        if (!panel.weights_at)
            return;
        __syncthreads();
#pragma unroll 1
        for (int l = threadIdx.x / LABRD_DEPTH; l < live; l += THREADS / LABRD_DEPTH)
            column<T>(later.weights, number(l))[threadIdx.x % LABRD_DEPTH] =
                weights()[l][threadIdx.x % LABRD_DEPTH];
#pragma unroll 1
        for (int i = sharer(); i < min(panel.slice, panel.vecs - slice_begin()); i += SHARERS)
            vecs(later.vectors, item())[slice_begin() + i] = vectors()[item()][i];
    }

    /* The step's left reflector, and each column's offset and top. */
    DEVICE householder<T> begin_step() const
    {
        receive(OF_DOTS, depth() + 1);
        const householder<T> left(chip.notice[depth()], re(chip.totals[depth()]));
#pragma unroll 1
        for (int first = first_item(); first < live; first += THREADS / SHARERS) {
            const int l = first + item() - first_item();
            const T *const f = weights()[min(l, live - 1)];
            T top = make<T>(0), dot = make<T>(0);
#pragma unroll 4
            for (int p = sharer(); p < depth(); p += SHARERS) {
                top = multiply_add(chip.notice[p], f[p], top);
                dot = multiply_add(chip.totals[p], f[p], dot);
            }
            top = f[depth()] + warp_sum<SHARERS>(top);
            dot = warp_sum<SHARERS>(dot);
            if (l < live && sharer() == 0) {
                tops()[l] = top;
                offsets()[l] = left.acts ? dot * left.inverse_beta : top;
            }
        }
        return left;
    }

    /* From the threads' dot products with a group, the weight of each of its columns in the sum. A warp with
     * no rows only meets the barrier. */
    DEVICE void weigh(T (&dots)[MAX_GROUP], int group, int turn, int end, R inverse_beta, R scale) const
    {
        const int g = lane_id() / SHARERS, l = group * GROUP + g;
        const bool alive = g < GROUP && l < end;
        T *const parts = chip.dots[turn % 2] + g * WARPS;
        const T of_warp = GROUP == 1 ? warp_sum(dots[0]) : quarter_sums(dots);
        if (sharer() == 0)
            parts[warp_id()] = of_warp;
        __syncthreads();
        const T offset = offsets()[alive ? l : 0];
        const T dot = warp_sum<SHARERS>(parts[sharer()] + parts[sharer() + SHARERS]);
        const T r = alive ? dot * inverse_beta + offset : make<T>(0);
        if (alive && threadIdx.x < WARP && sharer() == 0)
            row()[l] = r;
#pragma unroll
        for (int e = 0; e < GROUP; ++e)
            dots[e] = from_lane(conjugate(r) * scale, e * SHARERS);
    }

    DEVICE void sweep_ring(const P (&c)[ROUNDS], P (&sum)[ROUNDS], R inverse_beta) const
    {
        const int columns = columns_after(panel.first);
        const int groups = (columns + GROUP - 1) / GROUP, way = (j - panel.first) % 2 ? -1 : 1;
        int group = way > 0 ? 0 : groups - 1, slot = max(group, 0) % panel.slots;
        const R scale = step_scale<R>(j);
        const int64_t step = opaque(apart());
        const P *from = in_memory((group + way * panel.slots) * GROUP);
#pragma unroll 1
        for (int turn = 0; turn < groups; ++turn, group += way, from += way * GROUP * step) {
            if (!has_rows()) {
                __syncthreads();
                continue;
            }
            if (panel.slots > 2)
                __pipeline_wait_prior(2);
            else if (panel.slots > 1)
                __pipeline_wait_prior(1);
            else
                __pipeline_wait_prior(0);
            P *const own = in_ring(slot);
            P held[GROUP * ROUNDS];
            T dots[MAX_GROUP] = {}, odd[GROUP] = {};
#pragma unroll
            for (int e = 0; e < GROUP * ROUNDS; ++e) {
                T &dot = GROUP < MAX_GROUP && e % 2 ? odd[e / ROUNDS] : dots[e / ROUNDS];
                dot = c[e % ROUNDS].dot(held[e] = own[e * WARP], dot);
            }
#pragma unroll
            for (int g = 0; g < GROUP % MAX_GROUP; ++g)
                dots[g] = dots[g] + odd[g];
            const int after = groups - 1 - turn - panel.slots;
            fetch(own, from, step, after >= 0 ? columns - (group + way * panel.slots) * GROUP : 0,
                  unsigned(after - panel.uncached) >= unsigned(panel.cached));
            weigh(dots, group, turn, live, inverse_beta, scale);
#pragma unroll
            for (int e = 0; e < GROUP * ROUNDS; ++e)
                sum[e % ROUNDS] = sum[e % ROUNDS].plus(dots[e / ROUNDS], held[e]);
            slot += way;
            slot = slot < 0 ? panel.slots - 1 : slot < panel.slots ? slot : 0;
        }
    }

    /* Columns too long for registers are read again from the cache, each beside the next one's first reading.
     * The ring holds c. */
    DEVICE void sweep_streamed(P (&sum)[ROUNDS], R inverse_beta) const
    {
        constexpr int RUN = 4;
        const int way = j % 2 ? -1 : 1;
        T weight = make<T>(0);
#pragma unroll 1
        for (int turn = 0, l = way > 0 ? 0 : live - 1; turn <= live; ++turn, l += way) {
            if (!has_rows()) {
                __syncthreads();
                continue;
            }
            const P *fresh = in_memory(l), *last = in_memory(l - way);
            T dots[MAX_GROUP] = {};
#pragma unroll
            for (int first = 0; first < ROUNDS; first += RUN) {
                P held[2][RUN];
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    const bool inside = first_vec() + (first + r) * WARP < panel.vecs;
                    held[0][r] = turn < live && inside ? fresh[(first + r) * WARP] : P{};
                    held[1][r] = turn > 0 && inside ? last[(first + r) * WARP] : P{};
                }
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    dots[0] = in_ring(0)[(first + r) * WARP].dot(held[0][r], dots[0]);
                    sum[first + r] = sum[first + r].plus(weight, held[1][r]);
                }
            }
            weigh(dots, l, turn, turn < live ? live : l, inverse_beta, step_scale<R>(j));
            weight = dots[0];
        }
    }

    /* Posts the block's sum of its stored columns, and of their weights, which gain the step's two. */
    DEVICE void sweep()
    {
        P c[STREAMED ? 1 : ROUNDS] = {}, sum[ROUNDS] = {};
        each_round([&](int r, int i) {
            (STREAMED ? in_ring(0)[r * WARP] : c[STREAMED ? 0 : r]) =
                i >= vec_of(j) ? vecs(how.left.vectors, j)[i] : P{};
        });
        const householder<T> left = begin_step();
        if constexpr (STREAMED)
            sweep_streamed(sum, left.inverse_beta);
        else
            sweep_ring(c, sum, left.inverse_beta);
        each_round([&](int r, int i) { vecs(how.partials, blockIdx.x)[i] = sum[r]; });
        __syncthreads();

        if (blockIdx.x == 0 && threadIdx.x == THREADS - 1)
            record_left(left, how, state, j);
        const int p = item();
        if (first_item() >= depth() + 2)
            return;
        const columns_of<T> f = weights();
        T total = make<T>(0);
#pragma unroll 2
        for (int l = sharer(); l < live; l += SHARERS) {
            const T r = row()[l], entry = r * step_scale<R>(j);
            const T weight = p < depth()    ? f[l][p]
                             : p == depth() ? (r - tops()[l]) * left.inverse_head
                                            : -entry;
            total = multiply_add(conjugate(entry), weight, total);
            if (unsigned(p - depth()) < 2)
                f[l][p] = weight;
            if (number(l) == j + 1)
                column<T>(later.notices, OF_SUMS)[p] = weight;
        }
        post_share(OF_SUMS, depth() + 2, total);
    }

    /* Makes this block's slice of the next c and x, and moves on to that step. */
    DEVICE void combine()
    {
        constexpr int RUN = 5;
        const subwarp lanes(panel.sum_ways);
        const int pitch = int(how.partials.col_stride) / P::SIZE;
#pragma unroll 1
        for (int l = THREADS - 1 - threadIdx.x; l < live; l += THREADS)
            column<T>(how.right.vectors, j + 1)[number(l)] = conjugate(row()[l]) * step_scale<R>(j);
#pragma unroll 1
        for (int first = 0; first < panel.slice; first += WARPS * lanes.rows) {
            const int own = first + warp_id() * lanes.rows + lanes.row, i = slice_begin() + own;
            const bool alive = own < panel.slice && i >= vec_of(j + 1) && i < panel.vecs;
            const int senders = alive ? panel.blocks : 0;
            const P *const partials = vecs(how.partials, 0) + i;
            P *const next = vecs(how.left.vectors, j + 1) + i;
            P held[RUN] = {}, sum = {}, before = alive && lanes.way == 0 ? *next : P{};
            const auto load = [&](int sender) {
#pragma unroll
                for (int r = 0; r < RUN; ++r, sender += lanes.ways)
                    held[r] = sender < senders ? partials[sender * pitch] : P{};
            };
            if (alive)
                load(lanes.way);
            if (first == 0)
                receive(OF_SUMS, depth() + 2);
            if (own - lanes.row >= panel.slice)
                break;
#pragma unroll 1
            for (int sender = lanes.way + RUN * lanes.ways;; sender += RUN * lanes.ways) {
#pragma unroll
                for (const P &part : held)
                    sum = sum + part;
                if (sender >= senders)
                    break;
                load(sender);
            }
            const columns_of<P> of_p = vectors();
#pragma unroll 2
            for (int p = lanes.way; p <= depth() && alive; p += lanes.ways) {
                sum = sum.plus(chip.totals[p], of_p[p][own]);
                before = before.plus(chip.notice[p], of_p[p][own]);
            }
            const householder<T> right(-conjugate(chip.notice[depth() + 1]), -re(chip.totals[depth() + 1]));
            lanes.total(sum, before);
            if (!alive || lanes.way)
                continue;
            const next_vectors<T> made(right, before, sum, (panel.top + i) * P::SIZE, j);
            *next = made.c;
            of_p[depth() + 1][own] = made.x;
            if (depth() + 2 < LABRD_DEPTH)
                of_p[depth() + 2][own] = made.c;
            if (i == vec_of(j + 1))
                record_right(right, how, state, j);
        }
        live -= live && number(live - 1) == j + 1;
        ++j;
    }
};

template <class T, int ROUNDS>
static __global__ void __launch_bounds__(THREADS)
    labrd_kernel(launch_context q, block_group all, gebrd_args how, deferred_update later, labrd_panel panel)
{
    __shared__ labrd_shared<T> chip;
    labrd_block<T, ROUNDS> work = {state_of(q), how, later, panel, chip, panel.first, 0};
    work.live = work.columns_after(panel.first);
    work.open();
    for (;;) {
        all.wait();
        work.sweep();
        all.wait();
        work.combine();
        if (work.depth() == LABRD_DEPTH)
            break;
        work.share_dots();
    }
    work.close();
}

void launch_labrd(launch_context q, gebrd_args how, deferred_update later, labrd_panel panel)
{
    for_type(how.left.vectors.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        const auto kernel = panel.rounds == 2   ? labrd_kernel<T, 2>
                            : panel.rounds == 4 ? labrd_kernel<T, 4>
                            : panel.rounds == 8 ? labrd_kernel<T, 8>
                                                : labrd_kernel<T, LABRD_STREAMED_ROUNDS>;
        launch_together(kernel, q, {panel.blocks, THREADS, size_t(panel.size) * VEC_BYTES}, block_group::GRID,
                        how, later, panel);
    });
}
