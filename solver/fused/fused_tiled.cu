/* The fused method for more columns: LAPACK's gesvj, which is one-sided Jacobi (Hestenes, 1958), in one
 * launch. A graded matrix is preconditioned much as in gejsv (precondition.cuh).
 *
 * A block owns one or more whole matrices, each stacked on its V. A thread holds a tile of the stack in
 * registers (jacobi_tile.cuh), and the last row groups hold V. Shared memory has the matrices on their way in
 * and out (smem_tile.cuh), and in between the sweeps' partial products. */
#include "solver/fused/fused.cuh"
#include "solver/fused/precondition.cuh"

/* Whether so many columns have become short that the matrix must be graded or deficient. */
template <class Tile>
DEVICE bool looks_graded(const Tile &work)
{
    typename Tile::R sum = 0;
    int columns = 0, short_columns = 0;

#pragma unroll 1
    for (int j = 0; j < work.places(); ++j) {
        sum += work.length_at(j);
        columns += work.length_at(j) > 0;
    }

#pragma unroll 1
    for (int j = 0; j < work.places(); ++j)
        short_columns += work.length_at(j) > 0 && work.length_at(j) * (GRADED_SHORTFALL * columns) < sum;
    return columns >= GRADED_MIN_COLUMNS && short_columns * GRADED_ONE_IN > columns;
}

template <class T, int COLS, int ROWS>
static __global__ void __launch_bounds__(jacobi_tile_threads<T>(COLS *ROWS))
    fused_tiled_kernel(launch_context, fused_args how, jacobi_tile_shape shape)
{
    using R = real_of<T>;
    smem_tile<T> on(how);
    if (on.is_idle())
        return;
    jacobi_tile<T, COLS, ROWS> work(shape, on.template shared<void>(0), on.template shared<R>(how.core_at));
    const bool holds_v = work.row_group >= shape.row_groups;
    /* Each sweep reverses the columns. */
    const auto own_tile = [&](bool reversed) -> thread_tile {
        const int place = work.col_group * COLS, column = reversed ? work.places() - 1 - place : place;
        return {holds_v ? how.m + work.row_group - shape.row_groups : work.row_group,
                holds_v ? shape.all_row_groups - shape.row_groups : shape.row_groups,
                holds_v ? how.m + how.v_rows : how.m, column, reversed};
    };

    const bool has_start = std::is_same_v<R, double> && how.has_start;
    if (has_start)
        on.read_start();
    on.template read<sizeof(T) < 16 ? 8 : 4>();
    on.load_input(work.x, own_tile(false));
    if (holds_v && has_start) {
        on.load(work.x, own_tile(false));
    } else if (holds_v) {
        const thread_tile at = own_tile(false);
#pragma unroll
        for (int e = 0; e < COLS * ROWS; ++e)
            work.x[e / ROWS][e % ROWS] =
                make<T>(at.first - how.m + e % ROWS * at.step == at.column_of(e / ROWS));
    }
    __syncthreads();
    work.measure();
    R squared_norm = 0;

#pragma unroll 1
    for (int j = 0; j < how.n; ++j)
        squared_norm += work.length_at(j);
    on.set_noise(squared_norm);

    unsigned *const measures = on.scalars().words;
    int sweep = 0;
    for (; sweep < how.max_sweeps && __syncthreads_or(!on.settled); ++sweep) {
        /* A settled matrix waits for the block's others, unchanged. */
        rotator<T> turns(on.settled ? R(INFINITY) : on.noise);
        if (on.member == 0)
            measures[0] = measures[1] = 0;
        work.sweep(turns, false);
        if (work.chooses()) {
            atomicMax(&measures[0], __float_as_uint(turns.max_cosine));
            atomicMax(&measures[1], __float_as_uint(turns.max_sine));
        }
        work.measure();
        on.sweeps += !on.settled;
        on.settled = is_settled<T>(__uint_as_float(measures[0]), __uint_as_float(measures[1]));

        if (sweep > 0 || how.n < GRADED_MIN_COLUMNS)
            continue;
        const bool graded = !on.settled && looks_graded(work);
        if (how.stops_if_graded) {
            on.settled |= graded;
        } else if (__syncthreads_or(graded)) {
            const thread_tile at = own_tile(true);
#pragma unroll
            for (int c = 0; c < COLS; ++c)
                if (at.column_of(c) < how.n)
                    on.store(work.x[c], at, at.column_of(c), R(1));
            precondition(on, graded);
            on.load(work.x, at);
            __syncthreads();
            work.measure();
        }
    }

#pragma unroll 1
    for (int j = on.member; j < how.n; j += how.members)
        on.length(j) = work.length_at(sweep % 2 ? work.places() - 1 - j : j);
    __syncthreads();
    on.sort();
    __syncthreads();
    const thread_tile at = own_tile(sweep % 2);
#pragma unroll
    for (int c = 0; c < COLS; ++c)
        if (const int j = at.column_of(c); j < how.n)
            on.store(work.x[c], at, on.place(j), holds_v ? 1 : re(on.phase(j)));
    if (__syncthreads_or(on.is_incomplete()))
        complete(on);
    orient(on, on.is_there());
    on.write();
}

template <class T, int COLS, int ROWS>
static variant holding()
{
    return {fused_tiled_kernel<T, COLS, ROWS>, COLS, ROWS, jacobi_tile_threads<T>(COLS * ROWS), false};
}

variant tiled_variant(resla_dtype dtype, int index)
{
    variant found;
    for_type(dtype, [&](auto t) {
        using T = TYPE_OF(t);
        if constexpr (sizeof(T) == 4)
            found = nth({holding<T, 4, 4>(), holding<T, 6, 6>(), holding<T, 8, 8>(), holding<T, 10, 10>()},
                        index);
        else if constexpr (sizeof(T) == 8)
            found = nth({holding<T, 4, 4>(), holding<T, 6, 6>(), holding<T, 8, 8>(), holding<T, 8, 4>(),
                         holding<T, 10, 5>()},
                        index);
        else
            found =
                nth({holding<T, 4, 4>(), holding<T, 6, 6>(), holding<T, 8, 4>(), holding<T, 10, 3>()}, index);
    });
    return found;
}
