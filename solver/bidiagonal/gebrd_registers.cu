/* The last phase of gebrd, for a matrix that fits in the registers of one cluster. The step is that of
 * gebrd.cuh, but a warp owns whole columns. So its dot products and factors need no barrier, and only the
 * vectors pass through shared memory.
 *
 * Rows go in rounds of a vec a lane, and columns in rounds of one a warp, both counted from the last. The
 * rounds that are finished are left out at compile time. */
#include "solver/bidiagonal/gebrd_step.cuh"
#include "solver/kernels/cluster_exchange.cuh"

constexpr int BLOCKS = GEBRD_REGISTER_BLOCKS, WARPS = GEBRD_REGISTER_THREADS / WARP;

/* A vec's place is its lane's number in its round. */
template <class T>
struct gebrd_messages {
    static constexpr int ROUNDS = GEBRD_REGISTER_ROUNDS(sizeof(T)), PLACES = ROUNDS * WARP;
    vec16<T> c[PLACES], x[PLACES];
    /* What the block's warps have for it to post. */
    vec16<T> warp_sums[WARPS][PLACES], next_column[PLACES];
    real_of<T> warp_lengths[WARPS];
    T next_entry;
    /* For this block's slice of the places: each block's sums, and the next column before the right
     * reflector. */
    vec16<T> sums[BLOCKS][PLACES / BLOCKS + 2], before[PLACES / BLOCKS];
    vec16<T> headers[BLOCKS + 1]; /* each block's share of the row's squared length, and its first entry */
    unsigned long long barriers[2];
};

template <class T>
struct gebrd_warp {
    using R = real_of<T>;
    using P = vec16<T>;
    static constexpr int ROUNDS = gebrd_messages<T>::ROUNDS, ROUND_ROWS = WARP * P::SIZE;
    template <int H>
    static constexpr int COLS = (H * ROUND_ROWS + BLOCKS * WARPS - 1) / (BLOCKS * WARPS);

    const launch_context &q;
    const gebrd_args &how;
    gebrd_messages<T> &chip;
    cluster_exchange sums_exchange, vectors_exchange;
    const int n, vecs, last_column; /* this warp's */
    int j;                          /* the step */
    P a[COLS<ROUNDS>][ROUNDS];
    T entries[COLS<ROUNDS>] = {}; /* in the last step's row, times step_scale */

    DEVICE gebrd_warp(const launch_context &q, const gebrd_args &how, const block_group &all, int first)
        : q(q), how(how), chip(*dynamic_shared<gebrd_messages<T>>()), sums_exchange{chip.barriers, all},
          vectors_exchange{chip.barriers + 1, all}, n(int(how.band.rows)),
          vecs((int(how.left.vectors.rows) + P::SIZE - 1) / P::SIZE),
          last_column(n - 1 - int(blockIdx.x) * WARPS - warp_id()), j(first)
    {
    }

    DEVICE int number(int k) const { return last_column - k * BLOCKS * WARPS; }
    DEVICE int vec_at(unsigned place) const
    {
        return vecs - int(place / WARP + 1) * WARP + int(place % WARP);
    }
    DEVICE P *in_memory(int number) const
    {
        return reinterpret_cast<P *>(column<T>(how.left.vectors, number));
    }

    DEVICE P live_vec(int number, int place) const
    {
        return number >= j && vec_at(place) >= j / P::SIZE ? in_memory(number)[vec_at(place)] : P{};
    }

    DEVICE void load()
    {
#pragma unroll
        for (int k = 0; k < COLS<ROUNDS>; ++k)
#pragma unroll
            for (int h = 0; h < ROUNDS; ++h)
                a[k][h] = live_vec(number(k), h * WARP + lane_id());
        if (threadIdx.x < ROUNDS * WARP) {
            chip.c[threadIdx.x] = live_vec(j, threadIdx.x);
            chip.x[threadIdx.x] = {};
        }
        if (j == 0 && blockIdx.x == 0 && threadIdx.x == 0)
            householder<T>(make<T>(0), 0).record(how.right, 0);
    }

    /* An index would put the registers in memory. */
    DEVICE static T entry_of(const P &vec, unsigned e)
    {
        if constexpr (P::SIZE == 4)
            return e & 2 ? (e & 1 ? vec.at[3] : vec.at[2]) : (e & 1 ? vec.at[1] : vec.at[0]);
        else
            return e ? T(vec.at[P::SIZE - 1]) : T(vec.at[0]);
    }

    /* Updates the columns by the last right reflector and by this step's left one, which it returns. Row j is
     * `row` of round H - 1. */
    template <int H>
    DEVICE householder<T> sweep(unsigned row)
    {
        const T first = chip.c[(H - 1) * WARP + row / P::SIZE].at[row % P::SIZE];
        T dots[COLS<H>] = {}, tops[COLS<H>], of_c[COLS<H>];
        R length = 0;
#pragma unroll
        for (int h = H - 1; h >= 0; --h) {
            const P c = chip.c[h * WARP + lane_id()], x = chip.x[h * WARP + lane_id()];
            length = re(c.dot(c, make<T>(length)));
#pragma unroll
            for (int k = 0; k < COLS<H>; ++k) {
                a[k][h] = a[k][h].plus(-entries[k], x);
                dots[k] = c.dot(a[k][h], dots[k]);
            }
        }
        const householder<T> left(first, warp_sum(length));
        R row_length = 0;
#pragma unroll
        for (int k = 0; k < COLS<H>; ++k) {
            tops[k] = from_lane(entry_of(a[k][H - 1], row % P::SIZE), row / P::SIZE);
            const T dot = warp_sum(dots[k]), r = left.acts ? dot * left.inverse_beta : tops[k];
            of_c[k] = (r - tops[k]) * left.inverse_head;
            entries[k] = number(k) > j ? r * step_scale<R>(j) : make<T>(0);
            row_length += squared(entries[k]);
        }
        if (lane_id() == 0)
            chip.warp_lengths[warp_id()] = row_length;
        const P *const c_again = chip.c + opaque(lane_id());
#pragma unroll
        for (int h = 0; h < H; ++h) {
            const P c = c_again[h * WARP];
            P sum = {};
#pragma unroll
            for (int k = 0; k < COLS<H>; ++k) {
                a[k][h] = a[k][h].plus(of_c[k], c);
                sum = sum.plus(conjugate(entries[k]), a[k][h]);
            }
            chip.warp_sums[warp_id()][h * WARP + lane_id()] = sum;
        }
        return left;
    }

    template <int H>
    static constexpr unsigned SLICE = H *WARP / BLOCKS;

    template <int H>
    DEVICE void share_next_column() const
    {
#pragma unroll
        for (int k = 0; k < COLS<H>; ++k)
            if (number(k) == j + 1) {
#pragma unroll
                for (int h = 0; h < H; ++h)
                    chip.next_column[h * WARP + lane_id()] = a[k][h];
                if (lane_id() == 0)
                    chip.next_entry = entries[k];
            }
    }

    template <int H>
    DEVICE void post_sums() const
    {
        const unsigned place = threadIdx.x, receiver = place / SLICE<H>, i = place % SLICE<H>;
        const bool has_next = unsigned(n - 2 - j) / WARPS % BLOCKS == blockIdx.x;
        if (place < H * WARP) {
            P sums[2] = {chip.warp_sums[0][place], chip.warp_sums[1][place]};
#pragma unroll
            for (int warp = 2; warp < WARPS; ++warp)
                sums[warp % 2] = sums[warp % 2] + chip.warp_sums[warp][place];
            if (has_next)
                sums_exchange.send(receiver, chip.before + i, chip.next_column[place]);
            sums_exchange.send(receiver, chip.sums[blockIdx.x] + i, sums[0] + sums[1]);
        }
        if (warp_id() == WARPS - 1 && (lane_id() < BLOCKS || has_next)) {
            R lengths[2] = {};
#pragma unroll
            for (int warp = 0; warp < WARPS; ++warp)
                lengths[warp % 2] += chip.warp_lengths[warp];
            const bool is_length = lane_id() < BLOCKS;
            sums_exchange.send(lane_id() % BLOCKS, chip.headers + (is_length ? blockIdx.x : BLOCKS),
                               P{{is_length ? make<T>(lengths[0] + lengths[1]) : chip.next_entry}});
        }
    }

    template <int H>
    DEVICE void record_row(const householder<T> &left) const
    {
        T entry = entries[0];
#pragma unroll
        for (int k = 1; k < COLS<H>; ++k)
            entry = lane_id() == k ? entries[k] : entry;
        if (number(lane_id()) > j)
            column<T>(how.right.vectors, j + 1)[number(lane_id())] = conjugate(entry);
        if (blockIdx.x == 0 && threadIdx.x == GEBRD_REGISTER_THREADS - 1)
            record_left(left, how, state_of(q), j);
    }

    /* A warp makes two vecs of the next c and x. A pair of its lanes reads one block's sums, and answers it.
     */
    template <int H>
    DEVICE void combine() const
    {
        static_assert(2 * BLOCKS == WARP);
        if (warp_id() >= H)
            return;
        const subwarp lanes(4);
        const int i = 2 * warp_id() + lanes.row, place = blockIdx.x * SLICE<H> + i, vec = vec_at(place);
        P sum = chip.sums[lanes.way][i];
        R length = re(chip.headers[lanes.way].at[0]);
        const P before = chip.before[i];
        const T first_entry = chip.headers[BLOCKS].at[0];
        lanes.total(length, sum);
        const householder<T> right(conjugate(first_entry), length);
        const next_vectors<T> made(right, before, sum, vec * P::SIZE, j);
        vectors_exchange.send(lanes.way, chip.c + place, made.c);
        vectors_exchange.send(lanes.way, chip.x + place, made.x);
        if (lanes.way == 0 && vec >= (j + 1) / P::SIZE)
            in_memory(j + 1)[vec] = made.c;
        if (place == 0 && lanes.way == 0)
            record_right(right, how, state_of(q), j);
    }

    /* The steps whose rows are in the last H rounds. */
    template <int H = ROUNDS>
    DEVICE void reduce()
    {
        const int top = (vecs - H * WARP) * P::SIZE;
#pragma unroll 1
        for (; j < top + ROUND_ROWS; ++j) {
            const householder<T> left = sweep<H>(j - top);
            if (j == n - 1)
                return record_row<H>(left);
            if (unsigned(last_column - j - 1) % (BLOCKS * WARPS) == 0)
                share_next_column<H>();
            __syncthreads();
            post_sums<H>();
            record_row<H>(left);
            sums_exchange.receive((BLOCKS + 1) * (SLICE<H> + 1));
            combine<H>();
            __syncthreads();
            vectors_exchange.receive(2 * H * WARP);
        }
        if constexpr (H > 1)
            reduce<H - 1>();
    }
};

template <class T>
static __global__ void __launch_bounds__(GEBRD_REGISTER_THREADS, 1)
    register_gebrd_kernel([[maybe_unused]] launch_context q, block_group, [[maybe_unused]] gebrd_args how,
                          [[maybe_unused]] int first)
{
#if __CUDA_ARCH__ >= 900
    const block_group all = {block_group::CLUSTER, 0, INT_MAX};
    gebrd_warp<T> work(q, how, all, first);
    work.sums_exchange.open();
    work.vectors_exchange.open();
    work.load();
    all.wait();
    work.reduce();
    all.wait();
#endif
}

void launch_register_gebrd(launch_context q, gebrd_args how, int first)
{
    for_type(how.left.vectors.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        launch_together(register_gebrd_kernel<T>, q,
                        {BLOCKS, GEBRD_REGISTER_THREADS, sizeof(gebrd_messages<T>)}, block_group::CLUSTER,
                        how, first);
    });
}
