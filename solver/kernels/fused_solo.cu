/* The fused method for tiny matrices: a thread holds a whole one, and its V, in registers. */
#include "solver/kernels/fused.cuh"

constexpr int THREADS = 128;

template <class T, int COLS, int ROWS>
struct solo {
    using R = real_of<T>;
    /* Each round pairs off the columns, so that its rotations overlap. An odd one out meets a column that is
     * not there. */
    static constexpr int PLAYERS = COLS + COLS % 2;

    T x[COLS][ROWS], v[COLS][COLS];
    R lengths[COLS];

    template <class F>
    DEVICE static void each_pair(int round, F with)
    {
#pragma unroll
        for (int table = PLAYERS - COLS; table < PLAYERS / 2; ++table)
            with(table, opponents(PLAYERS, round, table));
    }

    DEVICE R measure()
    {
        R sum = 0;
#pragma unroll
        for (int j = 0; j < COLS; ++j)
            sum += lengths[j] = squared_length(x[j]);
        return sum;
    }

    /* In descending order of length. */
    DEVICE int place_of(int j) const
    {
        int ahead = 0;
#pragma unroll
        for (int other = 0; other < COLS; ++other)
            ahead += other < j ? lengths[other] >= lengths[j] : lengths[other] > lengths[j];
        return ahead;
    }

    DEVICE void sweep(rotator<T> &turns, bool with_v)
    {
#pragma unroll
        for (int round = 0; round < PLAYERS - 1; ++round) {
            rotation<T> chosen[PLAYERS / 2];
            each_pair(round, [&](int table, int2 pair) {
                chosen[table] = turns.choose(lengths[pair.x], lengths[pair.y], dot(x[pair.x], x[pair.y]));
#pragma unroll
                for (int i = 0; i < ROWS; ++i)
                    chosen[table].apply(x[pair.x][i], x[pair.y][i]);
            });
            if (with_v)
                each_pair(round, [&](int table, int2 pair) {
#pragma unroll
                    for (int i = 0; i < COLS; ++i)
                        chosen[table].apply(v[pair.x][i], v[pair.y][i]);
                });
        }
    }
};

template <class T, int COUNT>
DEVICE void find_pivot(pivot_search<T> &search, const T (&x)[COUNT], real_of<T> factor, int top)
{
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
        search.weigh(x[i] * factor);
#pragma unroll
    for (int i = COUNT - 1; i >= 0; --i)
        search.offer(x[i] * factor, top + i);
}

template <class T, int COLS, int ROWS>
static __global__ void __launch_bounds__(THREADS) solo_kernel(queue, staging how, loom_shape)
{
    stage<T> on(how);
    solo<T, COLS, ROWS> work;
    const patch of_x = {0, 1, how.m, 0}, of_v = {how.m, 1, how.m + how.v_rows, 0};
    on.template read<COLS <= 3 ? COLS * ROWS : 8>();
    on.load_input(work.x, of_x);
#pragma unroll
    for (int e = 0; e < COLS * COLS; ++e)
        work.v[e / COLS][e % COLS] = make<T>(e / COLS == e % COLS);

    on.set_noise(work.measure());
    for (; !on.settled && on.sweeps < how.max_sweeps; ++on.sweeps) {
        rotator<T> turns(on.noise);
        work.sweep(turns, how.v_rows);
        work.measure();
        on.settled = is_settled<T>(turns.most_cosine, turns.most_sine);
    }

#pragma unroll
    for (int j = 0; j < COLS; ++j) {
        if (j >= how.n)
            break;
        const int place = work.place_of(j);
        const auto normaliser = on.record(place, work.lengths[j]);
        on.rank += normaliser > 0;
        pivot_search<T> search;
        if (on.ruled() && how.transposed)
            find_pivot(search, work.x[j], normaliser, 0);
        else if (on.ruled())
            find_pivot(search, work.v[j], real_of<T>(1), how.m);
        const T turn = search.turn();
        on.store(work.x[j], of_x, place, turn * normaliser);
        on.store(work.v[j], of_v, place, turn);
        if (is_complex<T> && search.row >= 0)
            on.entry(search.row, place) = make<T>(re(on.entry(search.row, place)));
    }
    if (__syncthreads_or(on.is_incomplete())) {
        complete(on);
        orient(on, on.is_incomplete());
    }
    on.write();
}

template <class T, int COLS, int ROWS>
static variant holding()
{
    if constexpr ((ROWS + COLS) * COLS * sizeof(T) <= 4 * 144)
        return {solo_kernel<T, COLS, ROWS>, COLS, ROWS, THREADS, true};
    else
        return {};
}

variant solo_variant(resla_dtype dtype, int index)
{
    variant found;
    for_type(dtype, [&](auto t) {
        using T = TYPE_OF(t);
        /* From the smallest up, since the list ends at the first that is too large for a thread. */
        found = nth({holding<T, 2, 2>(), holding<T, 3, 3>(), holding<T, 4, 4>(), holding<T, 4, 8>(),
                     holding<T, 6, 6>(), holding<T, 8, 8>()},
                    index);
    });
    return found;
}
