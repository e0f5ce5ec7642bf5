/* BLAS's gemm, or trmm, for a tall matrix times a small one. A block owns a tile of the result, with its sums
 * in registers and the operands passing through shared memory (tile.cuh). For a triangular factor it owns a
 * whole row of tiles and goes from right to left, so that the result can replace the tall matrix. */
#include "solver/kernels/gemm_skinny.cuh"
#include "solver/kernels/tile.cuh"

template <class T, class C, bool TENSOR>
static __global__ void __launch_bounds__(tile_threads<C>, tile_blocks<C>)
    gemm_kernel(launch_context q, gemm_args how, int64_t row_tiles, int col_tiles)
{
    __shared__ C factors[TILE];
    if (!is_due(q))
        return;
    const int64_t cols = how.ranked_cols ? within_rank(q, how.out.cols) : how.out.cols;
    const int64_t depth = how.ranked_depth ? within_rank(q, how.a.cols) : how.a.cols;
    const matrix<T> out(how.out), a(how.a), b(how.b);

    /* Neighbouring blocks share the strip of the tall operand, or write neighbouring memory if both are tall.
     */
    const bool rows_first = how.complement && out.row_stride < out.col_stride;
    const int64_t top = (rows_first ? blockIdx.x % row_tiles : blockIdx.x / col_tiles) * TILE;
    const int64_t own = (rows_first ? blockIdx.x / row_tiles : blockIdx.x % col_tiles) * TILE;
    if (own >= cols)
        return;

    for (int64_t left = how.triangular ? (cols - 1) / TILE * TILE : own; left >= own; left -= TILE) {
        /* Loaded now and used after the product, so that nothing waits for them. */
        const int64_t mine = min(left + threadIdx.x % TILE, cols - 1);
        const T phase = how.phases.data ? column<T>(how.phases)[mine] : make<T>(1);
        const double value = how.values.data ? column<double>(how.values)[mine] : how.complement ? -1 : 1;
        const strip<T> rows = {&a(top, 0), a.row_stride, a.col_stride, how.out.rows - top, false};
        const strip<T> columns = {&b(0, left), b.col_stride, b.row_stride, cols - left, how.complement};
        tile<C, TENSOR> sums;
        const auto multiply_by = [&](const auto &right) {
            sums.multiply(rows, scaling_before<T, C>(q, how.scale), right,
                          int(how.triangular ? min(depth, left + TILE) : depth));
        };
        if (!std::is_same_v<T, C> && has_wide_b(q, how))
            multiply_by(strip<C>{column<C>(how.wide_b, left), how.wide_b.col_stride, 1, cols - left, false});
        else
            multiply_by(columns);
        if (threadIdx.x < TILE)
            factors[threadIdx.x] = scaling_after<T, C>(q, how.scale)(convert<C>(conjugate(phase)) *
                                                                     real_of<C>(quick_reciprocal(value)));
        __syncthreads();
        if (how.eye && top == left)
            sums.subtract_identity();
        sums.each(&out(top, left), out.row_stride, out.col_stride, rows.width, columns.width,
                  [&](T &entry, int, int j, C sum) { entry = convert<T>(sum * factors[j]); });
        __syncthreads();
    }
}

void launch_gemm(launch_context q, gemm_args how)
{
    if (q.caps->tensor_fp64 && !how.complement &&
        max64(how.a.cols, how.out.cols) <= gemm_skinny_columns(how.out.dtype))
        return launch_gemm_skinny(q, how);
    const int64_t row_tiles = ceil_div(how.out.rows, TILE);
    const int64_t col_tiles = how.triangular ? 1 : ceil_div(how.out.cols, TILE);
    for_product(q, how.out.dtype, [&](auto t, auto c, auto tensor) {
        launch(gemm_kernel<TYPE_OF(t), TYPE_OF(c), decltype(tensor)::value>, q,
               {row_tiles * col_tiles, tile_threads<TYPE_OF(c)>}, how, row_tiles, int(col_tiles));
    });
}
