/* LAPACK's geqr2 for one panel, with one barrier a column, and the small solve that stands for its larft.
 *
 * The blocks of a group own slabs of the panel's rows, in shared memory if they fit. A warp owns every 16th
 * column of its slab. With c the current column, each block
 *
 *   1. updates its later columns by the last reflector, and posts their dot products with c;
 *   2. after the barrier, adds up the posts. The reflector's vector differs from c only in its head, so they
 *      give it, and the factor by which each column takes it.
 *
 * Sums have a fixed order. */
#include "solver/householder/larfg.cuh"
#include "solver/kernels/block_group.cuh"
#include "solver/qr/qr_kernels.h"

constexpr int GROUP = 4;                         /* columns that a warp owns */
constexpr int WARPS = GEQRF_PANEL / GROUP;       /* in a block */
constexpr int WAYS = WARPS * WARP / GEQRF_PANEL; /* lanes that add up one column's posts */

struct slab_layout {
    int64_t vecs;       /* of a column, in each block */
    bool is_resident;   /* in shared memory */
    bool posts_on_chip; /* which takes one block, or a cluster */
};

/* Comes before the slab. */
template <class T>
struct geqr2_shared {
    T factors[GEQRF_PANEL];
    T posts[2][2][GEQRF_PANEL]; /* for steps in turn: the dot products, and the step's row */
};

template <class T>
struct geqr2_block {
    using P = vec16<T>;

    const geqr2_args &how;
    const slab_layout &layout;
    geqr2_shared<T> &shared;
    const int64_t top; /* the slab's first row, from the panel's */
    const int vecs;
    P *const in_memory, *const slab;
    const int64_t pitch;

    DEVICE geqr2_block(const geqr2_args &how, const slab_layout &layout)
        : how(how), layout(layout), shared(*dynamic_shared<geqr2_shared<T>>()),
          top(blockIdx.x * layout.vecs * P::SIZE),
          vecs(int(min(layout.vecs, (how.by.vectors.rows - how.first - top + P::SIZE - 1) / P::SIZE))),
          in_memory(reinterpret_cast<P *>(column<T>(how.by.vectors, how.first) + how.first + top)),
          slab(layout.is_resident ? reinterpret_cast<P *>(&shared + 1) : in_memory),
          pitch(layout.is_resident ? layout.vecs : how.by.vectors.col_stride / P::SIZE)
    {
    }

    DEVICE P *col(int l) const { return slab + l * pitch; }
    /* The first block has all the rows of the panel's triangle. */
    DEVICE T &entry(int row, int l) const { return reinterpret_cast<T *>(col(l))[row]; }
    DEVICE int first_vec(int row) const { return blockIdx.x ? 0 : row / P::SIZE; }

    DEVICE P from_row(P x, int i, int row) const
    {
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            x.at[e] = blockIdx.x || i * P::SIZE + e >= row ? x.at[e] : make<T>(0);
        return x;
    }

    /* A block's dot products of step j, or after the last block's, that step's row. */
    DEVICE T *posted(int j, int block) const
    {
        const bool is_row = block == int(gridDim.x);
        if (!layout.posts_on_chip)
            return column<T>(how.posts, 2 * block + j % 2);
        T *const here = shared.posts[j % 2][is_row];
        return gridDim.x > 1 ? in_block(here, is_row ? 0 : block) : here;
    }

    DEVICE void copy(bool in) const
    {
        for (int l = warp_id(); l < how.width && layout.is_resident; l += WARPS)
#pragma unroll 4
            for (int i = lane_id(); i < vecs; i += WARP) {
                P &kept = in_memory[l * (how.by.vectors.col_stride / P::SIZE) + i];
                (in ? col(l)[i] : kept) = in ? kept : col(l)[i];
            }
    }

    /* Column j is up to date, and j - 1 is the last reflector's whole vector. */
    DEVICE void sweep(int j) const
    {
        kahan_sum<T> sums[GROUP];
        T by[GROUP];
#pragma unroll
        for (int g = 0; g < GROUP; ++g)
            by[g] = j ? shared.factors[warp_id() + g * WARPS] : make<T>(0);
        for (int i = first_vec(max(j - 1, 0)) + lane_id(); i < vecs; i += WARP) {
            const P v = col(max(j - 1, 0))[i], c = from_row(col(j)[i], i, j);
            P held[GROUP];
#pragma unroll
            for (int g = 0; g < GROUP; ++g)
                if (const int l = warp_id() + g * WARPS; l > j && l < how.width)
                    held[g] = col(l)[i];
                else
                    held[g] = c;
#pragma unroll
            for (int g = 0; g < GROUP; ++g) {
                if (const int l = warp_id() + g * WARPS; j && l > j && l < how.width)
                    col(l)[i] = held[g] = held[g].plus(by[g], v);
                sums[g].add(c.dot(held[g], make<T>(0)));
            }
        }
        const T totals[] = {sums[0].total, sums[1].total, sums[2].total, sums[3].total};
        const T sum = quarter_sums(totals);
        __syncwarp();
        if (const int l = warp_id() + lane_id() / 8 * WARPS; l >= j && l < how.width) {
            if (lane_id() % 8 == 0)
                posted(j, blockIdx.x)[l] = sum;
            if (lane_id() % 8 == 1 && blockIdx.x == 0)
                posted(j, gridDim.x)[l] = entry(j, l);
        }
    }

    /* Finds step j's reflector and factors. The first block takes the step's column of R out of the vector.
     */
    DEVICE void combine(int j) const
    {
        constexpr int RUN = 4;
        const int l = threadIdx.x / WAYS, way = threadIdx.x % WAYS, blocks = gridDim.x;
        const bool is_live = l >= j && l < how.width;
        if (blockIdx.x == 0 && way == 1 && l < j) {
            column<T>(how.triangles, how.first + j)[l] = entry(l, j);
            entry(l, j) = make<T>(0);
        }
        if (!__any_sync(ALL_LANES, is_live))
            return;
        const T first = posted(j, blocks)[j], own = is_live ? posted(j, blocks)[l] : make<T>(0);
        T dot = make<T>(0);
        real_of<T> length = 0;
        for (int block = way; block < blocks; block += RUN * WAYS) {
            T dots[RUN];
            real_of<T> lengths[RUN];
#pragma unroll
            for (int r = 0; r < RUN; ++r) {
                const bool is_there = block + r * WAYS < blocks;
                const T *const from = posted(j, is_there ? block + r * WAYS : block);
                dots[r] = is_there && is_live ? from[l] : make<T>(0);
                lengths[r] = is_there ? re(from[j]) : 0;
            }
            dot = dot + ((dots[0] + dots[1]) + (dots[2] + dots[3]));
            length += (lengths[0] + lengths[1]) + (lengths[2] + lengths[3]);
        }
        const householder<T> h(first, warp_sum<WAYS>(length));
        dot = warp_sum<WAYS>(dot);
        if (way == 0 && is_live)
            shared.factors[l] = -conjugate(h.tau()) * (dot - own * h.beta);
        if (way == 0 && l == j && blockIdx.x == 0) {
            entry(j, j) = h.head;
            column<T>(how.triangles, how.first + j)[j] = make<T>(h.beta);
            h.record(how.by, how.first + j);
        }
    }

    DEVICE void update_next(int j) const
    {
        const T by = shared.factors[j + 1];
        for (int i = first_vec(j) + threadIdx.x; i < vecs; i += WARPS * WARP)
            col(j + 1)[i] = col(j + 1)[i].plus(by, col(j)[i]);
    }
};

template <class T>
static __global__ void __launch_bounds__(WARPS *WARP)
    geqr2_kernel(launch_context, block_group all, geqr2_args how, slab_layout layout)
{
    const geqr2_block<T> work(how, layout);
    int j = all.first;
    work.copy(true);
    do {
        if (j)
            work.combine(j - 1);
        __syncthreads();
        if (j == how.width) {
            work.copy(false);
            if (all.barrier == block_group::CLUSTER)
                all.wait();
            return;
        }
        if (j)
            work.update_next(j - 1);
        __syncthreads();
        work.sweep(j);
    } while (all.advance(j));
}

int64_t geqr2_max_blocks(const device_caps *caps, int64_t batch)
{
    return max64(min64(caps->cluster_size, caps->multiprocessors), caps->multiprocessors / batch);
}

/* The nearest barrier whose blocks can hold the panel. */
template <class T>
static void launch_panel(const launch_context &q, const geqr2_args &how, int64_t most_blocks)
{
    const device_caps &caps = *q.caps;
    const auto kernel = geqr2_kernel<T>;
    const int64_t vecs = ceil_div(how.by.vectors.rows - how.first, vec16<T>::SIZE);
    const int64_t room = int64_t(caps.shared_memory - sizeof(geqr2_shared<T>)) / (how.width * VEC_BYTES);
    const int64_t least = max64(GEQR2_MIN_VECS, GEQRF_PANEL / vec16<T>::SIZE), needed = ceil_div(vecs, room);
    const int64_t share = min64(most_blocks, caps.multiprocessors / q.batch),
                  cluster = min64(caps.cluster_size, most_blocks);
    const bool is_alone = needed == 1 && (vecs <= GEQR2_LONE_VECS || share < 2 || cluster == 1);
    const bool is_cluster = !is_alone && needed <= cluster;
    const int64_t wanted = is_alone ? 1 : is_cluster ? max64(needed, min64(share, cluster)) : max64(1, share);
    const int64_t slab = max64(min64(least, vecs), ceil_div(vecs, wanted)), blocks = ceil_div(vecs, slab);
    const bool is_together = blocks == 1 || is_cluster || caps.cooperative;
    const slab_layout layout = {slab, is_together && slab <= room, blocks == 1 || is_cluster};
    const geometry shape = {blocks, WARPS * WARP,
                            sizeof(geqr2_shared<T>) +
                                size_t(layout.is_resident ? slab * how.width * VEC_BYTES : 0)};
    if (is_together)
        launch_together(kernel, q, shape, is_cluster ? block_group::CLUSTER : block_group::GRID, how, layout);
    else
        for (int j = 0; j <= how.width; ++j)
            launch(kernel, q, shape, {block_group::BLOCK, j, j + 1}, how, layout);
}

void launch_geqr2(launch_context q, geqr2_args how)
{
    const int64_t most_blocks = min64(how.posts.cols / 2 - 1, q.caps->multiprocessors);
    for_type(how.triangles.dtype, [&](auto t) { launch_panel<TYPE_OF(t)>(q, how, most_blocks); });
}

/* The inverse of T is the upper triangle of V^H V with 1 / tau on the diagonal (Puglisi, 1992). A warp solves
 * for a column, which it holds in registers. */
template <class T>
static __global__ void solve_dots_kernel(launch_context, resla_matrix dots, resla_matrix taus)
{
    constexpr int HELD = GEQRF_PANEL / WARP, RUN = 8;
    const int width = int(dots.rows);
    const int64_t k = width + int64_t(blockIdx.x) * warp_count() + warp_id();
    if (k >= dots.cols)
        return;
    T x[HELD], tau[HELD];
#pragma unroll
    for (int h = 0; h < HELD; ++h) {
        const int i = h * WARP + lane_id();
        x[h] = i < width ? column<T>(dots, k)[i] : make<T>(0);
        tau[h] = i < width ? conjugate(column<T>(taus)[i]) : make<T>(0);
    }
#pragma unroll
    for (int h = 0; h < HELD; ++h) {
        for (int lane = 0; lane < min(WARP, width - h * WARP); lane += RUN) {
            T below[RUN][HELD];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
#pragma unroll
                for (int g = h; g < HELD; ++g) {
                    const int i = g * WARP + lane_id(), l = h * WARP + lane + r;
                    below[r][g] = i > l && i < width ? column<T>(dots, l)[i] : make<T>(0);
                }
#pragma unroll
            for (int r = 0; r < RUN; ++r) {
                const T solved = -from_lane(x[h] * tau[h], lane + r);
#pragma unroll
                for (int g = h; g < HELD; ++g)
                    x[g] = multiply_add(below[r][g], solved, x[g]);
            }
        }
        if (const int i = h * WARP + lane_id(); i < width)
            column<T>(dots, k)[i] = x[h] * tau[h];
    }
}

void launch_solve_dots(launch_context q, resla_matrix dots, resla_matrix taus)
{
    constexpr int EACH = 4; /* warps in a block */
    for_type(dots.dtype, [&](auto t) {
        launch(solve_dots_kernel<TYPE_OF(t)>, q, {ceil_div(dots.cols - dots.rows, EACH), EACH * WARP}, dots,
               taus);
    });
}
