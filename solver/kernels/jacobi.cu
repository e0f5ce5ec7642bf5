/* One-sided Jacobi (Hestenes; the rotation in Rutishauser's form, which does not drift when angles are tiny).
 *
 * A team owns a matrix. Columns are grouped in blocks that meet in a round-robin tournament, one round a
 * phase. A thread block hosts a meeting, and each of its warps rotates one pair of columns at a time.
 * Short columns stay in registers and shared memory for the whole meeting; long ones stream from memory. */
#include "solver/kernels/team.cuh"

constexpr int MOST_HELD = 16; /* elements of a column in one lane's registers */

struct sweeping {
    resla_matrix x;
    int64_t length;
    int max_sweeps;
};

/* The pair that plays at `table` in a round, among an even number of players. */
DEVICE int2 opponents(int players, int round, int table)
{
    const int last = players - 1, up = round + table, down = round - table;
    return {table == 0 ? last : up - (up >= last ? last : 0), down + (down < 0 ? last : 0)};
}

DEVICE float reciprocal(float x)
{
    return __fdividef(1, x);
}

DEVICE double reciprocal(double x)
{
    return __drcp_rn(x);
}

template <class T>
struct rotator {
    using R = real_of<T>;

    R noise;
    R settled; /* squared sines and cosines below this leave errors below eps in the other pairs */
    bool busy = false;
    T sine, half_tangent;

    /* Chooses the rotation for columns with squared lengths xx and yy and product xy = x^H y, and updates the
     * lengths. Returns false if there is nothing to do. */
    DEVICE bool choose(R &xx, R &yy, T xy)
    {
        constexpr R TOLERANCE = JACOBI_TOLERANCE * epsilon<T>;
        const R coupling = squared(xy), lengths = xx * yy, gap = (yy - xx) / 2;
        if (!(coupling > TOLERANCE * TOLERANCE * lengths && min(xx, yy) > noise))
            return false;
        const R inverse_radius = rsqrt(fma(gap, gap, coupling));
        const R cosine_squared = fma(fabs(gap) / 2, inverse_radius, R(0.5)), secant = rsqrt(cosine_squared);
        const R factor = copysign(inverse_radius / 2, gap) * secant;
        sine = xy * factor;
        half_tangent = sine * reciprocal(fma(cosine_squared, secant, R(1)));
        busy |= coupling > settled * lengths || squared(sine) > settled;
        /* Cancellation must not make a length look like noise. */
        const R moved = coupling * factor * secant;
        xx = max(xx - moved, xx * epsilon<T>);
        yy = max(yy + moved, yy * epsilon<T>);
        return true;
    }

    DEVICE void apply(T &x, T &y) const
    {
        const T to_x = multiply_add(half_tangent, x, y), to_y = multiply_add(-conjugate(half_tangent), y, x);
        x = multiply_add(-conjugate(sine), to_x, x);
        y = multiply_add(sine, to_y, y);
    }
};

/* Within both blocks of a meeting at once: this warp's pair in a round, as places among their 2 x width
 * columns. */
DEVICE int2 pair_within_blocks(int round)
{
    const int width = warp_count(), second = warp_id() >= width / 2;
    const int2 pair = opponents(width, round, warp_id() - second * width / 2);
    return {pair.x + second * width, pair.y + second * width};
}

/* Across the blocks: a warp keeps its own column of the first, and this is its partner in the second. */
DEVICE int partner_across(int round)
{
    const int place = warp_id() + round;
    return place < warp_count() ? place + warp_count() : place;
}

DEVICE int column_at(int2 blocks, int place)
{
    const int width = warp_count();
    return place < width ? blocks.x * width + place : blocks.y * width + place - width;
}

/* A column spread over a warp's registers, HELD elements a lane, moved in the widest accesses possible. */
template <class T, int HELD>
struct held_column {
    static constexpr int PACKED = HELD * sizeof(T) < 16 ? HELD : 16 / sizeof(T), PACKS = HELD / PACKED;
    struct alignas(PACKED * sizeof(T)) pack {
        T at[PACKED];
    };

    pack packs[PACKS];
    real_of<T> length; /* squared */

    DEVICE T &operator[](int e) { return packs[e / PACKED].at[e % PACKED]; }

    DEVICE void load(const T *from)
    {
#pragma unroll
        for (int p = 0; p < PACKS; ++p)
            packs[p] = reinterpret_cast<const pack *>(from)[p * WARP + lane_id()];
    }

    DEVICE void store(T *to) const
    {
#pragma unroll
        for (int p = 0; p < PACKS; ++p)
            reinterpret_cast<pack *>(to)[p * WARP + lane_id()] = packs[p];
    }

    DEVICE T dot(held_column &other)
    {
        T sums[2] = {make<T>(0), make<T>(0)};
#pragma unroll
        for (int e = 0; e < HELD; ++e)
            sums[e % 2] = multiply_add(conjugate((*this)[e]), other[e], sums[e % 2]);
        return warp_sum(sums[0] + sums[1]);
    }

    DEVICE void rotate_with(held_column &y, rotator<T> &rotation)
    {
        if (rotation.choose(length, y.length, dot(y)))
#pragma unroll
            for (int e = 0; e < HELD; ++e)
                rotation.apply((*this)[e], y[e]);
    }
};

template <class T, int HELD>
static size_t meeting_bytes(int width)
{
    return 2 * width * (WARP * HELD * sizeof(T) + sizeof(real_of<T>));
}

template <class T, int HELD>
DEVICE void meet_on_chip(const sweeping &how, int n, int2 blocks, bool within, rotator<T> &rotation)
{
    using held = held_column<T, HELD>;
    extern __shared__ int4 shared_memory[];
    const int width = warp_count();
    T *parked = reinterpret_cast<T *>(shared_memory);
    real_of<T> *lengths = reinterpret_cast<real_of<T> *>(parked + 2 * width * WARP * HELD);
    const auto park = [&](const held &c, int place) {
        c.store(parked + place * WARP * HELD);
        __syncwarp();
        if (lane_id() == 0)
            lengths[place] = c.length;
    };
    const auto take = [&](held &c, int place) {
        c.load(parked + place * WARP * HELD);
        c.length = lengths[place];
    };

    held x = {}, y = {};
    const int own = column_at(blocks, warp_id()), first_partner = column_at(blocks, partner_across(0));
    if (own < n)
        x.load(column<T>(how.x, own));
    if (first_partner < n)
        y.load(column<T>(how.x, first_partner));
    x.length = re(x.dot(x));
    y.length = re(y.dot(y));

    int2 places = {warp_id(), partner_across(0)};
    for (int round = 0; within && round < width; ++round) {
        park(x, places.x);
        park(y, places.y);
        __syncthreads();
        places = round < width - 1 ? pair_within_blocks(round) : int2{warp_id(), partner_across(0)};
        take(x, places.x);
        take(y, places.y);
        if (round < width - 1)
            x.rotate_with(y, rotation);
    }
    for (int round = 1;; ++round) {
        x.rotate_with(y, rotation);
        if (round == width)
            break;
        park(y, places.y);
        __syncthreads();
        places.y = partner_across(round);
        take(y, places.y);
    }

    const int last_partner = column_at(blocks, places.y);
    if (own < n)
        x.store(column<T>(how.x, own));
    if (last_partner < n)
        y.store(column<T>(how.x, last_partner));
}

template <class T>
DEVICE void rotate_in_memory(const sweeping &how, T *x, T *y, rotator<T> &rotation)
{
    constexpr int RUN = 4;
    const auto load = [&](int64_t first, int64_t end, T(&xs)[RUN], T(&ys)[RUN]) {
#pragma unroll
        for (int e = 0; e < RUN; ++e) {
            const int64_t i = first + e * WARP;
            xs[e] = i < end ? x[i] : make<T>(0);
            ys[e] = i < end ? y[i] : make<T>(0);
        }
    };
    T xs[RUN], ys[RUN];
    careful_sum<real_of<T>> xx, yy;
    careful_sum<T> xy;
    for (int64_t first = lane_id(); first < how.length; first += RUN * WARP) {
        load(first, how.length, xs, ys);
        real_of<T> run_xx = 0, run_yy = 0;
        T run_xy = make<T>(0);
#pragma unroll
        for (int e = 0; e < RUN; ++e) {
            run_xx += squared(xs[e]);
            run_yy += squared(ys[e]);
            run_xy = multiply_add(conjugate(xs[e]), ys[e], run_xy);
        }
        xx.add(run_xx);
        yy.add(run_yy);
        xy.add(run_xy);
    }
    real_of<T> x_length = warp_sum(xx.total), y_length = warp_sum(yy.total);
    if (!rotation.choose(x_length, y_length, warp_sum(xy.total)))
        return;
    for (int64_t first = lane_id(); first < how.x.rows; first += RUN * WARP) {
        load(first, how.x.rows, xs, ys);
#pragma unroll
        for (int e = 0; e < RUN; ++e) {
            rotation.apply(xs[e], ys[e]);
            if (const int64_t i = first + e * WARP; i < how.x.rows) {
                x[i] = xs[e];
                y[i] = ys[e];
            }
        }
    }
}

template <class T>
DEVICE void meet_in_memory(const sweeping &how, int n, int2 blocks, bool within, rotator<T> &rotation)
{
    const int width = warp_count();
    for (int round = within ? 1 - width : 0; round < width; ++round) {
        const int2 places =
            round < 0 ? pair_within_blocks(round + width - 1) : int2{warp_id(), partner_across(round)};
        const int first = column_at(blocks, places.x), second = column_at(blocks, places.y);
        if (first < n && second < n)
            rotate_in_memory(how, column<T>(how.x, first), column<T>(how.x, second), rotation);
        __syncthreads();
    }
}

/* HELD is zero for columns that stay in memory. */
template <class T, int HELD>
static __global__ void __launch_bounds__(JACOBI_WIDTH *WARP) jacobi_kernel(queue q, team all, sweeping how)
{
    matrix_state &state = state_of(q);
    const int n = state.columns;
    if (!is_due(q) || n < 2)
        return;
    const int tables = (n + 2 * warp_count() - 1) / (2 * warp_count()), rounds = 2 * tables - 1;
    rotator<T> rotation;
    rotation.noise = real_of<T>(state.noise);
    rotation.settled = epsilon<T> * rsqrt(float(n));

    int phase = all.first, sweep = phase / rounds, round = phase % rounds;
    do {
        /* Writers only ever raise `busy` past this sweep, so all readers agree. */
        if ((round == 0 || phase == all.first) && (sweep >= how.max_sweeps || state.busy < sweep))
            return;
        for (int table = blockIdx.x; table < tables; table += gridDim.x) {
            const int2 blocks = opponents(2 * tables, round, table);
            if (table != blockIdx.x)
                __syncthreads();
            if constexpr (HELD > 0)
                meet_on_chip<T, HELD>(how, n, blocks, round == 0, rotation);
            else
                meet_in_memory(how, n, blocks, round == 0, rotation);
        }
        if (rotation.busy && lane_id() == 0 && (round == rounds - 1 || phase + 1 == all.end))
            state.busy = sweep + 1;
        if (++round == rounds) {
            round = 0;
            ++sweep;
            rotation.busy = false;
        }
    } while (all.advance(phase));
}

int64_t jacobi_padded_length(int64_t length)
{
    int64_t padded = 2 * WARP;
    while (padded < length)
        padded *= 2;
    return padded <= MOST_HELD * WARP ? padded : length;
}

/* Tries each size of held column in turn, down to none. */
template <class T, int HELD>
static void launch_holding(queue q, const sweeping &how)
{
    int width = int(min64(JACOBI_WIDTH, ceil_div(how.x.cols, 4) * 2));
    size_t shared = 0;
    if constexpr (HELD > 0) {
        if (how.x.rows != how.length || how.length != HELD * WARP)
            return launch_holding < T, HELD == 2 ? 0 : HELD / 2 > (q, how);
        while (meeting_bytes<T, HELD>(width) > q.facts->shared_memory)
            width -= 2;
        shared = meeting_bytes<T, HELD>(width);
    }
    const int64_t tables = ceil_div(how.x.cols, 2 * width);
    const int64_t launched = (2 * tables - 1) * min64(how.max_sweeps, JACOBI_LAUNCHED_SWEEPS);
    launch_team(jacobi_kernel<T, HELD>, q, {tables, width * WARP, shared}, launched, how);
}

void launch_jacobi(queue q, resla_matrix x, int64_t length, int max_sweeps)
{
    for_type(x.dtype, [&](auto t) { launch_holding<TYPE_OF(t), MOST_HELD>(q, {x, length, max_sweeps}); });
}
