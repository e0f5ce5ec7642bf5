/* LAPACK's bdsdc and stedc: divide and conquer on a bidiagonal or a tridiagonal matrix. This is the tree of
 * merges, and lasd1.cuh or laed1.cuh is one merge. Every node is halved down to single columns.
 *
 * A block owns a leaf of up to MAX_LEAF columns, and does all of that subtree with its vectors in shared
 * memory. Above that, a few lanes own a root and the numbers are in global memory. A level takes a launch for
 * each step of its merges, and one for the products (tile.cuh, split_tile.cuh) that turn the children's
 * vectors into their parents'. */
#include "solver/divide/laed1.cuh"
#include "solver/divide/lasd1.cuh"
#include "solver/kernels/split_tile.cuh"

#include <algorithm>

constexpr int MAX_LEAF = 64;  /* a leaf has columns <= MAX_LEAF */
constexpr int LEAF_LANES = 4; /* lanes for each of its columns */
constexpr int LOG_MERGE_THREADS = 7;
constexpr int MERGE_THREADS = 1 << LOG_MERGE_THREADS; /* in a block of the merge kernel */

/* The part of a level's vectors that is made at a time. */
struct level_part {
    int depth, first, end; /* the slots are [first, end) */
    /* For each side, or empty: the children's vectors, each without the rows outside it, and the weights. */
    resla_matrix children[2], weights[2];
};

template <class R>
DEVICE merge_arrays merge_arrays_of(const launch_context &q, const divide_args &how, const level_part &part)
{
    const auto weights = [&](int side) {
        return part.weights[side].data ? column<R>(part.weights[side]) : nullptr;
    };
    return {column<double>(how.band, 0),
            column<double>(how.band, 1),
            column<double>(how.values),
            column<double>(how.work),
            {weights(0), weights(1)},
            how.work.col_stride,
            max(part.weights[0].col_stride, part.weights[1].col_stride),
            state_of(q).columns,
            part.first,
            part.end};
}

/* A leaf's shared memory, for nodes of up to `size` columns: its columns of doubles, and then the weights and
 * the vectors of each side. */
struct leaf_layout {
    int size, pitch;

    enum { DIAGONAL, ABOVE, VALUES, WORK, DOUBLES = WORK + WORK_COLUMNS };

    /* The columns of a warp's slots begin in different banks. */
    explicit leaf_layout(int64_t size) : size(int(size)), pitch(int((size + 3) / 8 * 8 + 4)) {}

    size_t bytes(size_t real, int sides) const
    {
        return size_t(size) * (DOUBLES * sizeof(double) + size_t(2 * sides * pitch) * real) +
               MAX_LEAF / 2 * real;
    }

    DEVICE double *doubles(int which) const { return dynamic_shared<double>() + which * size; }

    template <class R>
    DEVICE R *weights(int number) const
    {
        return reinterpret_cast<R *>(doubles(DOUBLES)) + 2 * number * size * pitch;
    }

    template <class R>
    DEVICE R *vectors(int number) const
    {
        return weights<R>(number) + size * pitch;
    }
};

/* A slot's lanes multiply its weights by its node's vectors. A lane reads past its rows, into the
 * next columns or the spare bytes, but keeps no sum from there. */
template <class R>
DEVICE void multiply_leaf(R *vectors, const R *weights, int pitch, node at, int slot)
{
    constexpr int EACH = MAX_LEAF / 2 / LEAF_LANES;
    const bool merged = at.end - at.begin > 1 && slot < at.end;
    const int lane = threadIdx.x % LEAF_LANES;
    const R *const own = weights + slot * pitch - at.begin;
    R sums[2][EACH] = {};
    const auto add = [&](auto count, int second, node half) {
        const R *x = vectors + half.begin * (pitch + 1) + lane;
#pragma unroll 2
        for (int k = half.begin; k < half.end; ++k, x += pitch) {
            const R weight = own[k];
#pragma unroll
            for (int e = 0; e < decltype(count)::value; ++e)
                sums[second][e] = fma(x[e * LEAF_LANES], weight, sums[second][e]);
        }
    };
#pragma unroll
    for (int second = 0; second < 2 && merged; ++second) {
        const node half = at.child(second);
        const int rows = half.end - half.begin;
        if (rows <= LEAF_LANES)
            add(std::integral_constant<int, 1>(), second, half);
        else if (rows <= EACH / 2 * LEAF_LANES)
            add(std::integral_constant<int, EACH / 2>(), second, half);
        else
            add(std::integral_constant<int, EACH>(), second, half);
    }
    __syncthreads();
#pragma unroll
    for (int e = 0; e < 2 * EACH; ++e) {
        const node half = at.child(e / EACH);
        if (const int row = half.begin + lane + e % EACH * LEAF_LANES; merged && row < half.end)
            vectors[slot * pitch + row] = sums[e / EACH][e % EACH];
    }
}

template <class Merge, class R = typename Merge::real>
static __global__ void __launch_bounds__(MAX_LEAF *LEAF_LANES, 3)
    leaf_kernel(launch_context q, divide_args how, int depth, leaf_layout in)
{
    if (!is_due(q))
        return;
    const merge_arrays whole = merge_arrays_of<R>(q, how, {});
    const node leaf = node{0, whole.n}.numbered(blockIdx.x, depth);
    const int origin = leaf.begin, size = leaf.end - origin, own = threadIdx.x, slot = own / LEAF_LANES;
    for (int beyond = whole.n + blockIdx.x * blockDim.x + own; beyond < how.band.rows;
         beyond += gridDim.x * blockDim.x)
        whole.values[beyond] = 0;
    if (!size)
        return;
    const bool has_left = how.vectors[0].data;
    const auto each_side = [&](auto with) {
#pragma unroll 1
        for (int side = !has_left; side < 1 + !!how.vectors[1].data; ++side)
            with(side, side - !has_left);
    };
    /* Slots count from the leaf's beginning here, which leaves its nodes' middles where they are. */
    const merge_arrays all = {
        in.doubles(in.DIAGONAL),
        in.doubles(in.ABOVE),
        in.doubles(in.VALUES),
        in.doubles(in.WORK),
        {has_left ? in.weights<R>(0) : nullptr, how.vectors[1].data ? in.weights<R>(has_left) : nullptr},
        in.size,
        in.pitch,
        whole.n - origin,
        0,
        MAX_LEAF};
    const node root = {0, size};
    each_side([&](int, int number) {
        for (int row = own % LEAF_LANES; slot < in.size && row < in.pitch; row += LEAF_LANES)
            in.vectors<R>(number)[slot * in.pitch + row] = row == slot;
    });
    __syncthreads();
    if (own < size) {
        const single_column alone = Merge::begin(how.band, origin + own, whole.n);
        in.doubles(in.DIAGONAL)[own] = alone.diagonal;
        in.doubles(in.ABOVE)[own] = alone.above;
        all.values[own] = alone.value;
        if (alone.negative && has_left)
            in.vectors<R>(0)[own * (in.pitch + 1)] = -1;
        all.work[FIRST * in.size + own] = all.work[LAST * in.size + own] = 1;
    }
    __syncthreads();
    bool converged = true;
    for (int level = 31 - __clz(2 * size - 1) - 1; level >= 0; --level) {
        const node at = root.holding(slot, level);
        const Merge part(all, at, slot, LEAF_LANES);
        part.sort_poles();
        __syncthreads();
        converged &= part.find_root();
        __syncthreads();
        part.imply_weight();
        __syncthreads();
        part.write_vectors(part.find_lengths());
        __syncthreads();
        each_side([&](int, int number) {
            multiply_leaf(in.vectors<R>(number), in.weights<R>(number), in.pitch, at, slot);
        });
    }
    __syncthreads();
    if (!converged)
        state_of(q).code = RESLA_ERROR_NO_CONVERGENCE;
    if (own < size) {
        whole.values[origin + own] = depth ? all.values[own] : Merge::cleaned(all.values[own]);
        for (const work_column end : {FIRST, LAST})
            whole.work[end * whole.work_pitch + origin + own] = all.work[end * in.size + own];
    }
    each_side([&](int side, int number) {
        const resla_matrix &out = side ? how.vectors[1] : how.vectors[0];
        for (int col = warp_id(); col < size; col += warp_count())
            for (int row = lane_id(); row < size; row += WARP)
                column<R>(out, origin + col)[origin + row] = in.vectors<R>(number)[col * in.pitch + row];
    });
}

/* VECTORS is LENGTHS and WEIGHTS in one, for nodes that a warp can serve. */
enum merge_step { SORT, SOLVE, IMPLY, VECTORS, LENGTHS, WEIGHTS };

/* Moves a slot's vectors out of the way of its parent's. */
template <class Merge, class R = typename Merge::real>
DEVICE void set_aside(const Merge &own, const divide_args &how, const level_part &part)
{
    constexpr int RUN = 8;
    const node child = own.at.child(own.slot >= own.at.middle());
    const int rows = own.slot < own.all.n ? child.end - child.begin : 0;
#pragma unroll
    for (int side = 0; side < 2; ++side)
        for (int first = own.lane; first < rows && part.children[side].data; first += RUN * own.lanes) {
            R held[RUN];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                if (const int i = first + r * own.lanes; i < rows)
                    held[r] = column<R>(how.vectors[side], own.slot)[child.begin + i];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                if (const int i = first + r * own.lanes; i < rows)
                    column<R>(part.children[side], own.slot)[i] = held[r];
        }
}

template <class Merge, merge_step STEP>
static __global__ void __launch_bounds__(MERGE_THREADS)
    merge_kernel(launch_context q, divide_args how, level_part part, int log_lanes)
{
    if (!is_due(q))
        return;
    const merge_arrays all = merge_arrays_of<typename Merge::real>(q, how, part);
    const int slot = (blockIdx.x * MERGE_THREADS + threadIdx.x) >> log_lanes;
    const Merge own(all, node{0, all.n}.holding(slot, part.depth), slot, 1 << log_lanes);
    if constexpr (STEP == SORT)
        own.sort_poles();
    if constexpr (STEP == SOLVE) {
        if (!own.find_root())
            state_of(q).code = RESLA_ERROR_NO_CONVERGENCE;
        if (part.depth == 0 && own.count && !own.lane)
            all.values[all.n - 1 - slot] = Merge::cleaned(all.values[all.n - 1 - slot]);
    }
    if constexpr (STEP == IMPLY)
        own.imply_weight();
    if ((STEP == VECTORS || STEP == WEIGHTS) && part.first == 0)
        set_aside(own, how, part);
    if constexpr (STEP == VECTORS)
        own.write_vectors(own.find_lengths());
    if constexpr (STEP == LENGTHS)
        own.store(own.find_lengths());
    if constexpr (STEP == WEIGHTS)
        own.write_vectors(own.stored_lengths());
}

/* A block's tile of a child's rows of its parent's vectors. */
template <class R>
struct merge_product {
    strip<R> child, weights;
    int depth;
    R *corner;
    int64_t stride;

    DEVICE merge_product(const launch_context &q, const divide_args &how, const level_part &part,
                         int side_of_tile, int row_tiles, int col_tiles)
    {
        const int tiles = row_tiles * col_tiles, number = blockIdx.x / tiles % (2 << part.depth),
                  own = blockIdx.x % tiles;
        const bool second = blockIdx.x / tiles >> (part.depth + 1) || !part.weights[0].data;
        const resla_matrix &out = second ? how.vectors[1] : how.vectors[0],
                           &a = second ? part.children[1] : part.children[0],
                           &b = second ? part.weights[1] : part.weights[0];
        const node parent = node{0, state_of(q).columns}.numbered(number / 2, part.depth),
                   half = parent.child(number % 2);
        const int top = own % row_tiles * side_of_tile,
                  left = max(parent.begin, part.first) + own / row_tiles * side_of_tile;
        depth = half.end - half.begin;
        child = {column<R>(a, half.begin) + top, 1, a.col_stride, depth - top, false};
        weights = {column<R>(b, left - part.first) + half.begin - parent.begin, b.col_stride, 1,
                   min(parent.end, part.end) - left, false};
        corner = column<R>(out, left) + half.begin + top;
        stride = out.col_stride;
    }

    DEVICE bool is_empty() const { return child.width <= 0 || weights.width <= 0; }
};

template <class R, class C, bool TENSOR>
static __global__ void __launch_bounds__(tile_threads<C>, tile_blocks<C>)
    merge_gemm_kernel(launch_context q, divide_args how, level_part part, int row_tiles, int col_tiles)
{
    const merge_product<R> own(q, how, part, TILE, row_tiles, col_tiles);
    if (!is_due(q) || own.is_empty())
        return;
    tile<C, TENSOR> sums;
    sums.multiply(own.child, unscaled(), own.weights, own.depth);
    sums.each(own.corner, 1, own.stride, own.child.width, own.weights.width,
              [](R &entry, int, int, C sum) { entry = R(sum); });
}

static __global__ void __launch_bounds__(SPLIT_THREADS, 1)
    merge_split_kernel([[maybe_unused]] launch_context q, [[maybe_unused]] divide_args how,
                       [[maybe_unused]] level_part part, [[maybe_unused]] int row_tiles,
                       [[maybe_unused]] int col_tiles)
{
#if __CUDA_ARCH__ >= 800
    const merge_product<float> own(q, how, part, SPLIT_TILE, row_tiles, col_tiles);
    if (!is_due(q) || own.is_empty())
        return;
    split_tile<float>().multiply<false>({own.child, own.weights, own.depth, own.corner, 1, own.stride});
#endif
}

/* As many as a node of this size can use, and the card has room for. */
static int log_lanes_for(const launch_context &q, int64_t n, int64_t size)
{
    int log_lanes = 5;
    while (log_lanes > 2 &&
           (size >> log_lanes < 2 || (n * q.batch << log_lanes) > 1024 * q.caps->multiprocessors))
        --log_lanes;
    return log_lanes;
}

/* The rows of a level's weights, and of its children's vectors. */
static int64_t node_size(int64_t n, int depth)
{
    return ceil_div(n, int64_t(1) << depth);
}

/* Of the scratch, for all of one side. */
static int64_t level_columns(int64_t n, int depth)
{
    return node_size(n, depth) + node_size(n, depth + 1);
}

/* Where memory is scarce, the largest merges are made a side and some columns at a time. */
int64_t divide_scratch_columns(int64_t n, int sides)
{
    return sides && saves_memory(n) ? level_columns(n, 1) : sides * level_columns(n, 0);
}

static bool has_long_vectors(int64_t n, int depth)
{
    return saves_memory(n) && saves_memory(4 * node_size(n, depth));
}

template <class Merge, class R = typename Merge::real>
static void launch_vectors(const launch_context &q, const divide_args &how, const level_part &part,
                           int log_lanes)
{
    const int64_t n = how.band.rows, rows = node_size(n, part.depth + 1),
                  cols = min64(node_size(n, part.depth), part.end - part.first);
    const int64_t children = int64_t(!!part.weights[0].data + !!part.weights[1].data) << (part.depth + 1);
    /* Enough lanes to write whole sectors. */
    const int writing = has_long_vectors(n, part.depth) ? LOG_MERGE_THREADS : std::max(log_lanes, 4);
    launch(has_long_vectors(n, part.depth) ? merge_kernel<Merge, WEIGHTS> : merge_kernel<Merge, VECTORS>, q,
           {ceil_div(n << writing, MERGE_THREADS), MERGE_THREADS}, how, part, writing);
    const bool split = split_pays(q.caps, how.scratch.dtype, rows, cols, rows, children * q.batch);
    const int side = split ? SPLIT_TILE : TILE;
    const int row_tiles = int(ceil_div(rows, side)), col_tiles = int(ceil_div(cols, side));
    const int64_t blocks = children * row_tiles * col_tiles;
    const auto plain =
        q.caps->tensor_fp64 ? merge_gemm_kernel<R, double, true> : merge_gemm_kernel<R, R, false>;
    launch(split ? merge_split_kernel : plain, q,
           split ? geometry{blocks, SPLIT_THREADS, SPLIT_SHARED} : geometry{blocks, tile_threads<R>}, how,
           part, row_tiles, col_tiles);
}

/* Lays out the scratch for the sides [first, end). */
static level_part take_part(const divide_args &how, int depth, int first, int end)
{
    const int64_t n = how.band.rows;
    level_part part = {};
    part.depth = depth;
    int64_t taken = 0;
    const auto take = [&](int64_t rows) {
        resla_matrix next = view_block(how.scratch, 0, taken, rows, n);
        next.col_stride = rows;
        taken += rows;
        return next;
    };
    for (int side = first; side < end; ++side)
        if (how.vectors[side].data) {
            part.children[side] = take(node_size(n, depth + 1));
            part.weights[side] = take(node_size(n, depth));
        }
    return part;
}

template <class Merge>
static void launch_level(const launch_context &q, const divide_args &how, int depth)
{
    const int64_t n = how.band.rows, room = how.scratch.cols;
    const int sides = !!how.vectors[0].data + !!how.vectors[1].data;
    const int log_lanes = log_lanes_for(q, n, node_size(n, depth));
    const geometry shape = {ceil_div(n << log_lanes, MERGE_THREADS), MERGE_THREADS};
    level_part level = take_part(how, depth, 0, 0);
    level.end = depth ? int(n) : how.wanted;
    launch(merge_kernel<Merge, SORT>, q, {ceil_div(n, MERGE_THREADS), MERGE_THREADS}, how, level, 0);
    launch(merge_kernel<Merge, SOLVE>, q, shape, how, level, log_lanes);
    if (!depth && !sides)
        return;
    launch(merge_kernel<Merge, IMPLY>, q, shape, how, level, log_lanes);
    if (has_long_vectors(n, depth))
        launch(merge_kernel<Merge, LENGTHS>, q, shape, how, level, log_lanes);

    const int together = sides == 2 && 2 * level_columns(n, depth) > room ? 1 : 2;
    int64_t each = n;
    /* Only the root's weights can be too many for one side's turn. */
    if (!depth && level_columns(n, 0) > room) {
        const int64_t tiles = ceil_div(level.end, SPLIT_TILE), most = (room - node_size(n, 1)) / SPLIT_TILE;
        each = ceil_div(tiles, ceil_div(tiles, most)) * SPLIT_TILE;
    }
    for (int side = 0; side < 2; side += together)
        for (level_part part = take_part(how, depth, side, side + together); part.end < level.end;) {
            part.first = part.end;
            part.end = int(min64(level.end, part.first + each));
            launch_vectors<Merge>(q, how, part, log_lanes);
        }
}

template <class Merge>
static void launch_tree(const launch_context &q, const divide_args &how)
{
    const int64_t n = how.band.rows;
    const int sides = !!how.vectors[0].data + !!how.vectors[1].data;
    const auto bytes = [&](int depth) {
        return leaf_layout(node_size(n, depth)).bytes(sizeof(typename Merge::real), sides);
    };
    const auto fits = [&](int depth) {
        const bool is_alone = q.batch << depth <= q.caps->multiprocessors;
        return node_size(n, depth) <= MAX_LEAF &&
               bytes(depth) * (is_alone ? 1 : DIVIDE_LEAF_SHARING) <= q.caps->shared_memory;
    };
    int depth = 0;
    while (node_size(n, depth) > MAX_LEAF / 2 && !fits(depth))
        ++depth;
    const leaf_layout in(node_size(n, depth));
    launch(leaf_kernel<Merge>, q,
           {int64_t(1) << depth, int(ceil_div(in.size * LEAF_LANES, WARP)) * WARP, bytes(depth)}, how, depth,
           in);
    while (depth--)
        launch_level<Merge>(q, how, depth);
}

template <template <class> class Merge>
static void launch_typed(const launch_context &q, const divide_args &how)
{
    (how.scratch.dtype == RESLA_F32 ? launch_tree<Merge<float>> : launch_tree<Merge<double>>)(q, how);
}

void launch_bdsdc(launch_context q, divide_args how)
{
    launch_typed<bidiagonal_merge>(q, how);
}

void launch_stedc(launch_context q, divide_args how)
{
    launch_typed<tridiagonal_merge>(q, how);
}
