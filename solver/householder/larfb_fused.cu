/* LAPACK's ormbr for short float matrices: every panel's larfb, in one launch on the FP16 tensor cores. A
 * panel of reflectors is I - W V^T (Bischof and Van Loan, 1987), and the panels act on X from the last:
 *
 *     D = X^T V,    X^T -= D W^T.
 *
 * A warp keeps 8 whole columns of X in registers throughout, so that it needs no other warp's sums. The block
 * pipelines V and W through shared memory in square tiles, which are split and packed beforehand. */
#include "solver/householder/larft.cuh"
#include "solver/householder/reflectors.h"
#include "solver/kernels/split_fp16.cuh"

#include <cuda_pipeline.h>

constexpr int SIDE = FUSED_LARFB_PANEL; /* a tile is SIDE x SIDE */
constexpr int WARPS = 8;                /* in a block, which has 8 * WARPS columns of X */
constexpr int STAGES = 3;               /* tiles in shared memory */
constexpr int TILE = SIDE * SIDE / 4;   /* a packed tile, in uint4 */
constexpr int PITCH = SIDE + 4;         /* of a tile while it is packed */

static HOST_DEVICE int tiles_over(int64_t length)
{
    return int((length + SIDE - 1) / SIDE);
}

/* The tiles of the first `panels` panels. Each has those of V from its diagonal down, and then those of W. */
static HOST_DEVICE int tiles_in(int panels, int height)
{
    return panels * (2 * height - panels + 1);
}

int64_t larfb_packed_floats(int64_t length, int64_t count)
{
    return int64_t(tiles_in(tiles_over(count), tiles_over(length))) * SIDE * SIDE;
}

/* The index that is the e-th of a thread's own. */
DEVICE int own_index(int e)
{
    return e / 2 * 8 + lane_id() % 4 * 2 + e % 2;
}

/* For each 8 of the product's indices: the leading halves at all depths, and then the trailing. */
template <class F>
DEVICE void pack_tile(uint4 *out, F entry)
{
    __syncthreads();
    for (int piece = warp_id(); piece < 2 * SIDE / 8; piece += warp_count()) {
        const int index = piece / 2 * 8 + lane_id() / 4;
        const auto pair = [&](int p) {
            const int depth = own_index(piece % 2 * 8 + 2 * p);
            return split_fp16(entry(depth, index), entry(depth + 1, index));
        };
        const split_fp16 h[] = {pair(0), pair(1), pair(2), pair(3)};
        uint4 *const to = out + (piece / 2 * 4 + piece % 2) * WARP + lane_id();
        to[0] = {h[0].leading, h[1].leading, h[2].leading, h[3].leading};
        to[2 * WARP] = {h[0].trailing, h[1].trailing, h[2].trailing, h[3].trailing};
    }
    __syncthreads();
}

/* A block owns a tile and a thread a row of it. W solves W U = V, where U is the upper triangle of V^T V with
 * 1 / tau on the diagonal (Puglisi, 1992). Powers of two bring the columns of both near unit length. */
static __global__ void __launch_bounds__(SIDE)
    larfb_pack_kernel(launch_context, fused_larfb how, resla_matrix grams)
{
    __shared__ __align__(16) float tile[SIDE][PITCH];
    __shared__ float taus[SIDE], scales[SIDE];
    const resla_matrix &vectors = how.by.vectors;
    const int height = tiles_over(vectors.rows), panels = tiles_over(vectors.cols);
    const int panel = blockIdx.x / height, level = blockIdx.x % height, own = threadIdx.x;
    if (level < panel)
        return;
    const int first = panel * SIDE, row = level * SIDE + own;
    uint4 *const out = reinterpret_cast<uint4 *>(column<float>(how.packed)) +
                       (tiles_in(panels, height) - tiles_in(panel + 1, height) + level - panel) * TILE;
    taus[own] = first + own < vectors.cols ? column<float>(how.by.taus)[first + own] : 0;
    scales[own] = unit_scale(taus[own]);
    float x[SIDE];
#pragma unroll
    for (int j = 0; j < SIDE; ++j)
        x[j] = row < vectors.rows ? column<float>(vectors, first + j)[row] : 0;
    __syncthreads();
#pragma unroll
    for (int j = 0; j < SIDE; ++j)
        tile[j][own] = x[j] * (SPLIT_FP16_SCALE * scales[j]);
    pack_tile(out, [&](int i, int j) { return tile[j][i]; });

#pragma unroll 16
    for (int j = 0; j < SIDE; ++j)
        tile[own][j] = column<float>(grams, first + j)[own];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < SIDE; ++j) {
        x[j] *= taus[j];
#pragma unroll
        for (int later = j + 1; later < SIDE; ++later)
            x[later] = fmaf(-x[j], tile[j][later], x[later]);
    }
    scales[own] = SPLIT_FP16_SCALE / scales[own];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < SIDE; ++j)
        tile[j][own] = x[j] * scales[j];
    pack_tile(out + (height - panel) * TILE, [&](int j, int i) { return tile[j][i]; });
}

#if __CUDA_ARCH__ >= 800
constexpr int OWN = SIDE / 4; /* a thread's entries in a tile's length of one column */

/* The left factor of a warp's products. Its 16 rows are the leading halves of 8 columns over the trailing. */
struct stacked_fp16 {
    uint4 steps[OWN / 4];

    DEVICE stacked_fp16(const float (&x)[OWN])
    {
#pragma unroll
        for (int s = 0; s < OWN / 4; ++s) {
            const split_fp16 first(x[4 * s], x[4 * s + 1]), later(x[4 * s + 2], x[4 * s + 3]);
            steps[s] = {first.leading, first.trailing, later.leading, later.trailing};
        }
    }

    /* out += factor * this * tile. Tensor cores truncate, so their sums are short and begin with the least.
     */
    DEVICE void add_product(float (&out)[OWN], float factor, const uint4 *tile) const
    {
#pragma unroll
        for (int e = 0; e < OWN; e += 2) {
            float sum[4] = {};
#pragma unroll
            for (int piece = 3; piece >= 0; --piece) {
                const uint4 b = tile[(2 * e + piece) * WARP + lane_id()];
                half_step(sum, steps[piece % 2 * 2], b.x, b.y);
                half_step(sum, steps[piece % 2 * 2 + 1], b.z, b.w);
            }
            out[e] = fmaf(factor, sum[0] + sum[2], out[e]);
            out[e + 1] = fmaf(factor, sum[1] + sum[3], out[e + 1]);
        }
    }
};

/* The tiles in order, each fetched STAGES - 1 turns before it is used. */
struct tile_ring {
    const uint4 *from;
    int count, fetched = 0;

    DEVICE uint4 *slot(int turn) const { return dynamic_shared<uint4>() + turn % STAGES * TILE; }

    DEVICE void fetch()
    {
        if (fetched < count)
#pragma unroll
            for (int i = 0; i < TILE; i += WARPS * WARP)
                __pipeline_memcpy_async(slot(fetched) + i + threadIdx.x,
                                        from + fetched * TILE + i + threadIdx.x, sizeof(uint4));
        __pipeline_commit();
        ++fetched;
    }

    DEVICE const uint4 *next()
    {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        fetch();
        return slot(fetched - STAGES);
    }
};
#endif

/* For columns of up to HEIGHT tiles. */
template <int HEIGHT>
static __global__ void __launch_bounds__(WARPS *WARP, HEIGHT > 4 ? 1 : 2)
    larfb_fused_kernel([[maybe_unused]] launch_context q, [[maybe_unused]] fused_larfb how)
{
#if __CUDA_ARCH__ >= 800
    const int side = blockIdx.x % how.count,
              col = (blockIdx.x / how.count * WARPS + warp_id()) * 8 + lane_id() / 4;
    const larfb_target &factor = side ? how.factors[1] : how.factors[0];
    const int length = int(how.by.vectors.rows), size = state_of(q).columns;
    const int height = tiles_over(length), panels = tiles_over(how.by.vectors.cols);
    tile_ring ring = {
        reinterpret_cast<const uint4 *>(column<float>(how.packed) + side * q.batch * how.packed.batch_stride),
        tiles_in(panels, height)};
    for (int stage = 1; stage < STAGES; ++stage)
        ring.fetch();

    const float *const corner = column<float>(factor.corner, col);
    const int corner_rows = col < size && col < factor.out.cols ? size : 0;
    float x[HEIGHT][OWN];
#pragma unroll
    for (int e = 0; e < HEIGHT * OWN; ++e)
        x[e / OWN][e % OWN] =
            SPLIT_FP16_SCALE * (own_index(e) < corner_rows ? corner[own_index(e)] : own_index(e) == col);

    for (int panel = panels - 1; panel >= 0; --panel) {
        float dots[OWN] = {};
#pragma unroll
        for (int level = 0; level < HEIGHT; ++level)
            if (level >= panel && level < height)
                stacked_fp16(x[level]).add_product(dots, 1 / SPLIT_FP16_SCALE, ring.next());
        const stacked_fp16 split(dots);
#pragma unroll
        for (int level = 0; level < HEIGHT; ++level)
            if (level >= panel && level < height)
                split.add_product(x[level], -1 / SPLIT_FP16_SCALE, ring.next());
    }

    const matrix<float> out(factor.out);
#pragma unroll
    for (int e = 0; e < HEIGHT * OWN; ++e)
        if (own_index(e) < length && col < factor.out.cols)
            out(own_index(e), col) = x[e / OWN][e % OWN] / SPLIT_FP16_SCALE;
#endif
}

void launch_fused_larfb(launch_context q, fused_larfb how, resla_matrix grams)
{
    const int64_t height = tiles_over(how.by.vectors.rows);
    launch_context all = q;
    all.batch *= how.count;
    launch(larfb_pack_kernel, all, {height * tiles_over(how.by.vectors.cols), SIDE}, how, grams);
    launch(height <= 4 ? larfb_fused_kernel<4> : larfb_fused_kernel<FUSED_LARFB_MAX_ROWS / SIDE>, q,
           {how.count * ceil_div(how.factors[0].out.cols, WARPS * 8), WARPS * WARP,
            STAGES * TILE * sizeof(uint4)},
           how);
}
