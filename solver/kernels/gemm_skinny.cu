/* BLAS's herk and gemm for a matrix of few columns, on the FP64 tensor cores. A warp owns some rows, and
 * loads them straight into the fragments in its registers, so nothing waits at a barrier. Shared memory has
 * only the warps' totals, or the small factor. Of a fragment, a lane holds entry lane % 4 in depth and lane /
 * 4 across. */
#include "solver/kernels/gemm_skinny.cuh"
#include "solver/kernels/tile.cuh"

constexpr int WARPS = 4; /* in a block */

/* A 16 x 8 fragment of sums. */
template <class C>
struct fragment {
    double parts[2][4] = {};

    DEVICE void add(C upper, C lower, C b) { tensor_step(parts[0], parts[1], upper, lower, b); }
    DEVICE C operator[](int e) const { return make<C>(parts[0][e], parts[1][e]); }
    DEVICE void set(int e, C x)
    {
        parts[0][e] = re(x);
        parts[1][e] = im(x);
    }
    DEVICE static int row_of(int e) { return e / 2 * 8 + lane_id() / 4; }
    DEVICE static int col_of(int e) { return lane_id() % 4 * 2 + e % 2; }
};

/* A block owns a run of rows, and its warps take turns of ROWS. */
template <class T, int COLS>
static __global__ void __launch_bounds__(WARPS *WARP, 3)
    herk_skinny_kernel(launch_context q, gram_product how, int64_t run)
{
    using C = wide_of<T>;
    constexpr int ACROSS = COLS / 8, DOWN = COLS / 16, ROWS = 4096 / sizeof(T) / COLS;
    __shared__ C totals[WARPS][COLS][COLS + 1];
    if (!is_due(q))
        return;
    const int n = int(how.ranked ? within_rank(q, how.x.cols) : how.x.cols);
    const matrix<T> x(how.x);
    const scaling_before<T, C> scale(q, how.scale);
    const int64_t end = min(how.x.rows, (blockIdx.x + 1) * run);
    fragment<C> sums[DOWN][ACROSS];
    const auto each_total = [&](auto use) {
#pragma unroll
        for (int f = 0; f < DOWN * ACROSS; ++f) {
            const int down = f / ACROSS, across = f % ACROSS;
#pragma unroll
            for (int e = 0; e < 4 && across <= 2 * down + 1; ++e)
                sums[down][across].set(e, use(totals[warp_id()][8 * across + fragment<C>::col_of(e)]
                                                    [16 * down + fragment<C>::row_of(e)],
                                              sums[down][across][e]));
        }
    };
    const auto flush = [&] { each_total([](C &total, C sum) { return absorb(total, sum); }); };

    each_total([](C &total, C zero) { return total = zero; });
    for (int64_t first = blockIdx.x * run + warp_id() * ROWS; first < end; first += WARPS * ROWS) {
        const T *const from = &x(first + lane_id() % 4, lane_id() / 4);
        const int rows = int(min(end - first, int64_t(ROWS))) - lane_id() % 4;
        T held[ROWS / 4][ACROSS];
#pragma unroll
        for (int c = 0; c < ACROSS; ++c) {
            const int inside = 8 * c + lane_id() / 4 < n ? rows : 0;
            const T *next = from + 8 * c * x.col_stride;
#pragma unroll
            for (int r = 0; r < ROWS / 4; ++r, next += 4 * x.row_stride)
                held[r][c] = 4 * r < inside ? *next : make<T>(0);
        }
#pragma unroll
        for (int r = 0; r < ROWS / 4; ++r) {
            C row[ACROSS];
#pragma unroll
            for (int c = 0; c < ACROSS; ++c)
                row[c] = scale(convert<C>(held[r][c]));
#pragma unroll
            for (int down = 0; down < DOWN; ++down)
#pragma unroll
                for (int across = 0; across <= 2 * down + 1; ++across)
                    sums[down][across].add(conjugate(row[2 * down]), conjugate(row[2 * down + 1]),
                                           row[across]);
            /* Doubles are summed in runs as short as a tile's shortest. */
            if (!is_single<T> && (4 * r + 4) % SLICE == 0)
                flush();
        }
    }
    flush();

    __syncthreads();
    for (int e = threadIdx.x; e < n * COLS; e += WARPS * WARP) {
        const int i = e % COLS, j = e / COLS;
        if (i >= j && i < n)
            partial_sum<T>(how, blockIdx.x)[i + j * how.x.cols] =
                (totals[0][j][i] + totals[1][j][i]) + (totals[2][j][i] + totals[3][j][i]);
    }
}

void launch_herk_skinny(launch_context q, const gram_product &how, int64_t run)
{
    for_type(how.x.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        launch(how.x.cols <= 16 ? herk_skinny_kernel<T, 16> : herk_skinny_kernel < T,
               is_complex<T> ? 16 : 32 >, q, {how.splits, WARPS * WARP}, how, run);
    });
}

/* The small factor waits in shared memory, with every column's factor multiplied in. A warp has read all of
 * its rows before it writes any. */
template <class T, int COLS, int ROWS>
static __global__ void __launch_bounds__(WARPS *WARP, 3) gemm_skinny_kernel(launch_context q, gemm_args how)
{
    using C = wide_of<T>;
    __shared__ C b[COLS][COLS + 4], factors[COLS];
    if (!is_due(q))
        return;
    const int cols = int(how.ranked_cols ? within_rank(q, how.out.cols) : how.out.cols);
    const int depth = int(how.ranked_depth ? within_rank(q, how.a.cols) : how.a.cols);
    const matrix<T> out(how.out), a(how.a);
    const scaling_before<T, C> scale(q, how.scale);
    const scaling_after<T, C> scale_factor(q, how.scale);
    if (const int j = threadIdx.x; j < cols) {
        const T phase = how.phases.data ? column<T>(how.phases)[j] : make<T>(1);
        const double value = how.values.data ? column<double>(how.values)[j] : 1;
        factors[j] = scale_factor(convert<C>(conjugate(phase)) * quick_reciprocal(value));
    }
    /* All of a thread's entries are asked for before any is waited for. */
    const auto load_b = [&](const auto &from) {
        constexpr int WAYS = WARPS * WARP / COLS;
        const int k = threadIdx.x % COLS, way = threadIdx.x / COLS;
        std::remove_reference_t<decltype(from(0, 0))> held[COLS / WAYS] = {};
#pragma unroll
        for (int e = 0; e < COLS / WAYS; ++e)
            if (k < depth && way + e * WAYS < cols)
                held[e] = from(k, way + e * WAYS);
        __syncthreads();
#pragma unroll
        for (int e = 0; e < COLS / WAYS; ++e) {
            const int j = way + e * WAYS;
            b[j][k] = k < depth && j < cols ? convert<C>(held[e]) * factors[j] : make<C>(0);
        }
    };
    if (is_single<T> && has_wide_b(q, how))
        load_b(matrix<C>(how.wide_b));
    else
        load_b(matrix<T>(how.b));
    __syncthreads();

    for (int64_t first = (int64_t(blockIdx.x) * WARPS + warp_id()) * ROWS; first < how.out.rows;
         first += int64_t(gridDim.x) * WARPS * ROWS) {
        const int rows = int(min(how.out.rows - first, int64_t(ROWS))) - lane_id() / 4;
        const T *from = &a(first + lane_id() / 4, lane_id() % 4);
        T loaded[COLS / 4][ROWS / 8];
        C held[COLS / 4][ROWS / 8];
#pragma unroll
        for (int k = 0; k < COLS / 4; ++k, from += 4 * a.col_stride) {
            const int inside = 4 * k + lane_id() % 4 < depth ? rows : 0;
#pragma unroll
            for (int r = 0; r < ROWS / 8; ++r)
                loaded[k][r] = 8 * r < inside ? from[8 * r * a.row_stride] : make<T>(0);
        }
#pragma unroll
        for (int e = 0; e < COLS / 4 * ROWS / 8; ++e)
            held[e / (ROWS / 8)][e % (ROWS / 8)] = scale(convert<C>(loaded[e / (ROWS / 8)][e % (ROWS / 8)]));
        __syncwarp();

        T *to = &out(first + lane_id() / 4, fragment<C>::col_of(0));
#pragma unroll 1
        for (int left = 0; left < cols; left += 8, to += 8 * out.col_stride) {
            fragment<C> sums[ROWS / 16];
#pragma unroll
            for (int k = 0; k < COLS / 4; ++k)
#pragma unroll
                for (int f = 0; f < ROWS / 16; ++f)
                    sums[f].add(held[k][2 * f], held[k][2 * f + 1],
                                b[left + lane_id() / 4][4 * k + lane_id() % 4]);
#pragma unroll
            for (int e = 0; e < ROWS / 4; ++e)
                if (e / 2 * 8 < rows && left + fragment<C>::col_of(e) < cols)
                    to[e / 2 * 8 * out.row_stride + e % 2 * out.col_stride] = convert<T>(sums[e / 4][e % 4]);
        }
    }
}

template <class T, int COLS>
static void gemm_within(launch_context q, const gemm_args &how)
{
    constexpr int ROWS = (is_complex<T> ? 512 : 1024) / COLS;
    const int64_t enough = ceil_div(int64_t(ELEMENTWISE_BLOCKS) * q.caps->multiprocessors, q.batch);
    launch(gemm_skinny_kernel<T, COLS, ROWS>, q,
           {min64(enough, ceil_div(how.out.rows, WARPS * ROWS)), WARPS * WARP}, how);
}

void launch_gemm_skinny(launch_context q, const gemm_args &how)
{
    const int64_t cols = max64(how.a.cols, how.out.cols);
    for_type(how.out.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        if (cols <= 16)
            gemm_within<T, 16>(q, how);
        else if (cols <= 32)
            gemm_within<T, 32>(q, how);
        else if constexpr (!is_complex<T>)
            gemm_within<T, 64>(q, how);
    });
}
