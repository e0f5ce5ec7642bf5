/* One-sided Jacobi. A team owns a matrix. Columns are grouped in bands that meet in a round-robin tournament,
 * one round a phase. A block hosts a meeting, and each group of its lanes rotates one pair of columns at a
 * time.
 *
 * Short columns stay in registers and shared memory for a whole meeting. If the team is one block or a
 * cluster with a block for every meeting, they never leave the chip: each is sent to the shared memory of its
 * next host. Long columns stream from memory. */
#include "solver/kernels/rotation.cuh"
#include "solver/kernels/team.cuh"

#include <cstdlib>

struct sweeping {
    resla_matrix x;
    int64_t length;
    int max_sweeps;
    bool may_reside; /* there is shared memory for columns to arrive in during a meeting */
};

/* A meeting of two bands, as one group of LANES lanes sees it. Its 2 x width columns are numbered by place.
 */
template <int LANES>
struct meeting {
    int2 bands;

    DEVICE static int width() { return blockDim.x / LANES; }
    DEVICE static int group() { return threadIdx.x / LANES; }

    /* Within both bands at once: this group's pair in one of width - 1 turns. */
    DEVICE static int2 pair_within(int turn)
    {
        const int second = group() >= width() / 2;
        const int2 pair = opponents(width(), turn, group() - second * width() / 2);
        return {pair.x + second * width(), pair.y + second * width()};
    }

    /* Across the bands, in one of width turns: a group keeps its own column of the first. */
    DEVICE static int2 pair_across(int turn)
    {
        const int place = group() + turn;
        return {group(), place < width() ? place + width() : place};
    }

    DEVICE int band_at(int place) const { return place < width() ? bands.x : bands.y; }
    DEVICE static int offset_at(int place) { return place < width() ? place : place - width(); }
    DEVICE int column_at(int place) const { return band_at(place) * width() + offset_at(place); }
};

/* A column in the registers of LANES lanes, HELD elements each, moved 16 bytes at a time. */
template <class T, int LANES, int HELD>
struct held_column {
    static constexpr int LENGTH = LANES * HELD, PACKED = 16 / sizeof(T), PACKS = HELD / PACKED;
    struct alignas(16) pack {
        T at[PACKED];
    };

    pack packs[PACKS];
    real_of<T> length; /* squared */

    DEVICE T &operator[](int e) { return packs[e / PACKED].at[e % PACKED]; }

    DEVICE void load(const T *from)
    {
#pragma unroll
        for (int p = 0; p < PACKS; ++p)
            packs[p] = reinterpret_cast<const pack *>(from)[p * LANES + threadIdx.x % LANES];
    }

    DEVICE void store(T *to) const
    {
#pragma unroll
        for (int p = 0; p < PACKS; ++p)
            reinterpret_cast<pack *>(to)[p * LANES + threadIdx.x % LANES] = packs[p];
    }

    DEVICE T dot(held_column &other)
    {
        T sums[4] = {};
#pragma unroll
        for (int e = 0; e < HELD; ++e)
            sums[e % 4] = multiply_add(conjugate((*this)[e]), other[e], sums[e % 4]);
        return warp_sum<LANES>((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }

    DEVICE void rotate_with(held_column &y, rotator<T> &rotation)
    {
        rotation.choose(length, y.length, dot(y));
#pragma unroll
        for (int e = 0; e < HELD; ++e)
            rotation.apply((*this)[e], y[e]);
    }
};

template <class T, int LANES_, int HELD>
struct on_chip {
    static constexpr int LANES = LANES_, LENGTH = LANES * HELD;
    using R = real_of<T>;
    using held = held_column<T, LANES, HELD>;
    using seats = meeting<LANES>;

    const sweeping &how;
    const int n, tables;
    const bool resident;
    int hall = 0; /* which half of the shared memory this meeting is in; the other receives the next */

    static size_t shared_bytes(int width, int halls)
    {
        return 2 * width * (halls * LENGTH * sizeof(T) + LANES * sizeof(R));
    }

    DEVICE static R *lengths()
    {
        extern __shared__ int4 shared_memory[];
        return reinterpret_cast<R *>(shared_memory);
    }

    DEVICE static T *seat(int in_hall, int place)
    {
        char *halls = reinterpret_cast<char *>(lengths()) + 2 * blockDim.x * sizeof(R);
        return reinterpret_cast<T *>(halls) + (2 * in_hall * seats::width() + place) * LENGTH;
    }

    DEVICE void read(held &c, seats at, int place) const
    {
        c = {};
        if (at.column_at(place) < n)
            c.load(column<T>(how.x, at.column_at(place)));
    }

    DEVICE void write(const held &c, seats at, int place) const
    {
        if (at.column_at(place) < n)
            c.store(column<T>(how.x, at.column_at(place)));
    }

    /* Before a resident team's first round, and after its last. */
    DEVICE void move(seats at, bool in) const
    {
        for (int place = seats::group(); place < 2 * seats::width(); place += seats::width()) {
            held c;
            if (in) {
                read(c, at, place);
                c.store(seat(hall, place));
            } else {
                c.load(seat(hall, place));
                write(c, at, place);
            }
        }
    }

    DEVICE void send(const held &c, seats at, int place, int next_round) const
    {
        const int2 next = seat_of(2 * tables, next_round, at.band_at(place));
        T *to = seat(hall, next.y * seats::width() + seats::offset_at(place));
        c.store(tables > 1 ? in_block(to, next.x) : to);
    }

    /* Where a column waits between turns. Each lane keeps its own copy of the length. */
    struct parking {
        T *entries;
        R *length;

        DEVICE void put(const held &c) const
        {
            c.store(entries);
            *length = c.length;
        }
        DEVICE void take(held &c) const
        {
            c.load(entries);
            c.length = *length;
        }
        DEVICE parking operator+(int places) const
        {
            return {entries + places * LENGTH, length + places * LANES};
        }
    };

    DEVICE void meet(seats at, int round, int next_round, rotator<T> &rotation)
    {
        const int width = seats::width();
        int2 places = seats::pair_across(0);
        held x, y;
        if (resident) {
            x.load(seat(hall, places.x));
            y.load(seat(hall, places.y));
        } else {
            read(x, at, places.x);
            read(y, at, places.y);
        }
        x.length = re(x.dot(x));
        y.length = re(y.dot(y));

        const parking first = {seat(hall, 0), lengths() + threadIdx.x % LANES};
        if (round == 0) {
            parking of_x = first + places.x, of_y = first + places.y;
            for (int turn = 0;; ++turn) {
                of_x.put(x);
                of_y.put(y);
                const int2 next = turn < width - 1 ? seats::pair_within(turn) : places;
                of_x = first + next.x;
                of_y = first + next.y;
                __syncthreads();
                of_x.take(x);
                of_y.take(y);
                if (turn == width - 1)
                    break;
                x.rotate_with(y, rotation);
            }
        }
        parking of_y = first + places.y;
        x.rotate_with(y, rotation);
        for (int turn = 1; turn < width; ++turn) {
            of_y.put(y);
            of_y = of_y + (turn == width - seats::group() ? 1 - width : 1);
            __syncthreads();
            of_y.take(y);
            x.rotate_with(y, rotation);
        }
        places = seats::pair_across(width - 1);

        if (resident) {
            hall ^= tables > 1;
            send(x, at, places.x, next_round);
            send(y, at, places.y, next_round);
        } else {
            write(x, at, places.x);
            write(y, at, places.y);
        }
    }
};

template <class T>
struct in_memory {
    static constexpr int LANES = WARP, RUN = 4;
    using seats = meeting<LANES>;

    const sweeping &how;
    const int n, tables;
    const bool resident; /* never */

    DEVICE void move(seats, bool) const {}

    DEVICE static void load(T (&run)[RUN], const T *from, int64_t first, int64_t end)
    {
#pragma unroll
        for (int e = 0; e < RUN; ++e)
            run[e] = first + e * WARP < end ? from[first + e * WARP] : make<T>(0);
    }

    DEVICE void rotate(T *x, T *y, rotator<T> &rotation) const
    {
        T xs[RUN], ys[RUN];
        careful_sum<real_of<T>> xx, yy;
        careful_sum<T> xy;
        for (int64_t first = lane_id(); first < how.length; first += RUN * WARP) {
            load(xs, x, first, how.length);
            load(ys, y, first, how.length);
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
            load(xs, x, first, how.x.rows);
            load(ys, y, first, how.x.rows);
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

    DEVICE void meet(seats at, int round, int, rotator<T> &rotation) const
    {
        const int width = seats::width();
        for (int turn = round == 0 ? 1 - width : 0; turn < width; ++turn) {
            const int2 places = turn < 0 ? seats::pair_within(turn + width - 1) : seats::pair_across(turn);
            const int first = at.column_at(places.x), second = at.column_at(places.y);
            if (first < n && second < n)
                rotate(column<T>(how.x, first), column<T>(how.x, second), rotation);
            __syncthreads();
        }
    }
};

constexpr int MOST_THREADS = 256;

template <class T, class Venue>
static __global__ void __launch_bounds__(MOST_THREADS) jacobi_kernel(queue q, team all, sweeping how)
{
    matrix_state &state = state_of(q);
    const int n = state.columns, width = Venue::seats::width();
    if (!is_due(q) || n < 2)
        return;
    const int tables = (n + 2 * width - 1) / (2 * width), rounds = 2 * tables - 1;
    /* A low rank can leave work for one block only, which then need not wait for the others. */
    if (tables == 1 && blockIdx.x > 0)
        return;
    if (tables == 1)
        all.barrier = team::BLOCK;
    const bool resident = how.may_reside && all.end == INT_MAX &&
                          (tables == 1 || (all.barrier == team::CLUSTER && tables <= int(gridDim.x)));
    Venue venue = {how, n, tables, resident};
    rotator<T> rotation(state.noise);

    int phase = all.first, sweep = phase / rounds, round = phase % rounds;
    if (resident) {
        if (int(blockIdx.x) < tables)
            venue.move({opponents(2 * tables, round, blockIdx.x)}, true);
        all.wait();
    }
    do {

        if ((round == 0 || phase == all.first) && (sweep >= how.max_sweeps || !needs_sweep<T>(state, sweep)))
            break;
        const int next_round = round + 1 < rounds ? round + 1 : 0;
        for (int table = blockIdx.x; table < tables; table += gridDim.x) {
            if (table != int(blockIdx.x))
                __syncthreads();
            venue.meet({opponents(2 * tables, round, table)}, round, next_round, rotation);
        }
        if (next_round == 0 || phase + 1 == all.end) {
            post_sweep(state, sweep, rotation.most_cosine, rotation.most_sine);
            rotation.most_cosine = rotation.most_sine = 0;
        }
        round = next_round;
        sweep += round == 0;
    } while (all.advance(phase));
    if (resident && int(blockIdx.x) < tables)
        venue.move({opponents(2 * tables, round, blockIdx.x)}, false);
}

static int knob(const char *name, int otherwise)
{
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}

/* Columns in a band: a whole number of warps, and an even number of groups. */
static int band_width(const queue &q, int64_t columns, int lanes)
{
    const int unit = int(max64(2, WARP / lanes)), most = MOST_THREADS / lanes;
    /* Several blocks shorten a lone matrix's steps; a long batch fills the card without that. */
    const int wanted = columns <= 2 * most ? most
                       : q.batch * ceil_div(columns, 2 * most) >= q.facts->multiprocessors
                           ? most
                           : knob("JW", JACOBI_WIDTH);
    const int64_t tables = ceil_div(columns, 2 * min64(most, max64(unit, wanted)));
    return int(ceil_div(ceil_div(columns, 2 * tables), unit) * unit);
}

template <class T, class Venue>
static void launch_in(queue q, const sweeping &how, int width, size_t shared)
{
    const int64_t tables = ceil_div(how.x.cols, 2 * width);
    const int64_t launched = (2 * tables - 1) * min64(how.max_sweeps, JACOBI_LAUNCHED_SWEEPS);
    launch_team(jacobi_kernel<T, Venue>, q, {tables, width * Venue::LANES, shared}, launched, how);
}

template <class T, int LANES, int HELD>
static void launch_on_chip(queue q, sweeping how)
{
    using venue = on_chip<T, LANES, HELD>;
    int width = band_width(q, how.x.cols, LANES);
    while (venue::shared_bytes(width, 1) > q.facts->shared_memory)
        width -= int(max64(2, WARP / LANES));
    const int64_t tables = ceil_div(how.x.cols, 2 * width);
    const bool clustered = tables > 1 && tables <= q.facts->cluster_size &&
                           tables * q.batch <= q.facts->multiprocessors &&
                           venue::shared_bytes(width, 2) <= q.facts->shared_memory;
    how.may_reside = (tables == 1 || clustered) && knob("JR", 1);
    launch_in<T, venue>(q, how, width, venue::shared_bytes(width, clustered ? 2 : 1));
}

int64_t jacobi_padded_length(int64_t length)
{
    int64_t padded = 32;
    while (padded < length)
        padded *= 2;
    return padded <= 512 ? padded : length;
}

void launch_jacobi(queue q, resla_matrix x, int64_t length, int max_sweeps)
{
    const sweeping how = {x, length, max_sweeps, false};
    for_type(x.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        switch (x.rows == length ? length : 0) {
        case 32:
            return launch_on_chip<T, 8, 4>(q, how);
        case 64:
            return launch_on_chip<T, 8, 8>(q, how);
        case 128:
            return knob("JL", 0) ? launch_on_chip<T, 8, 16>(q, how) : launch_on_chip<T, 16, 8>(q, how);
        case 256:
            return knob("JL", 0) ? launch_on_chip<T, 16, 16>(q, how) : launch_on_chip<T, 32, 8>(q, how);
        case 512:
            return launch_on_chip<T, 32, 16>(q, how);
        default:
            return launch_in<T, in_memory<T>>(q, how, band_width(q, x.cols, WARP), 0);
        }
    });
}
