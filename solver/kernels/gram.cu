/* The Gram matrix of a tall matrix. A block owns one tile of the lower triangle over one run of rows; a
 * second kernel adds the runs in a fixed order, so the bits never depend on timing. */
#include "solver/kernels/tile.cuh"

static int64_t lower_tiles(int64_t n)
{
    return ceil_div(n, TILE) * (ceil_div(n, TILE) + 1) / 2;
}

int64_t gram_splits(const device_facts *facts, resla_dtype dtype, int64_t m, int64_t n, int64_t batch)
{
    const int64_t resident =
        facts->multiprocessors * (dtype_is_complex(dtype) ? TILE_BLOCKS_COMPLEX : TILE_BLOCKS_REAL);
    const int64_t each = lower_tiles(n) * batch;
    /* Whole waves of blocks; and 2n rows or more a run, so that the partial sums are no larger than x. */
    const int64_t waves = ceil_div(ceil_div(m, GRAM_MOST_ROWS) * each, resident);
    const int64_t splits = max64(waves * resident / each, ceil_div(m, GRAM_MOST_ROWS));
    return max64(1, min64(splits, m / max64(2 * n, 4 * SLICE)));
}

template <class T>
DEVICE wide_of<T> *partial_sum(const gram_product &how, int64_t split)
{
    return static_cast<wide_of<T> *>(how.partials) +
           (blockIdx.y * how.splits + split) * how.x.cols * how.x.cols;
}

/* No other thread touches `total`. The atomic is only a way to add without waiting for a load. */
DEVICE void add_to(double &total, double term)
{
#if __CUDA_ARCH__ >= 600
    atomicAdd(&total, term);
#else
    total += term;
#endif
}

DEVICE void add_to(complex<double> &total, complex<double> term)
{
    add_to(total.re, term.re);
    add_to(total.im, term.im);
}

template <class T, class C, bool TENSOR>
static __global__ void __launch_bounds__(tile_threads<C>, tile_blocks<C>)
    partial_kernel(queue q, gram_product how, int tiles, int run)
{
    if (!is_due(q))
        return;
    const int64_t split = blockIdx.x / tiles, n = how.ranked ? within_rank(q, how.x.cols) : how.x.cols;
    int64_t top = 0, left = blockIdx.x % tiles * int64_t(TILE);
    while (left > top) {
        top += TILE;
        left -= top;
    }
    if (top >= n)
        return;

    const matrix<T> x(how.x);
    const int64_t first = split * run;
    const int depth = int(max(int64_t(0), min(int64_t(run), how.x.rows - first)));
    const strip<T> a = {&x(first, top), x.col_stride, x.row_stride, n - top, true};
    const strip<T> b = {&x(first, left), x.col_stride, x.row_stride, n - left, false};
    const scaling_before<T, C> scale(q, how.scale);
    wide_of<T> *out = partial_sum<T>(how, split) + top + left * how.x.cols;

    tile<C, TENSOR> product;
    const auto flush = [&](bool onto_earlier) {
        product.each(out, 1, how.x.cols, a.width, b.width, [&](wide_of<T> &total, int, int, C sum) {
            if (onto_earlier)
                add_to(total, convert<wide_of<T>>(sum));
            else
                total = convert<wide_of<T>>(sum);
        });
    };
    /* Sums in higher precision than the data's can run to the end. */
    constexpr bool IN_RUNS = std::is_same_v<T, C>;
    product.multiply(a, scale, b, scale, depth, [&](int done) {
        if (IN_RUNS && done % GRAM_RUN == 0 && done < depth) {
            flush(done > GRAM_RUN);
            product.clear();
        }
    });
    flush(IN_RUNS && depth > GRAM_RUN);
}

/* A block takes 32 entries of a column at a time, and its warps share out the runs. */
template <class T, class C>
static __global__ void total_kernel(queue q, gram_product how)
{
    __shared__ wide_of<T> of_warp[8][WARP];
    if (!is_due(q))
        return;
    const int n = int(how.ranked ? within_rank(q, how.x.cols) : how.x.cols);
    const scaling_after<T, C> scale(q, how.scale);
    for (unsigned item = blockIdx.x; item < unsigned(n * ((n + WARP - 1) / WARP)); item += gridDim.x) {
        const int j = item % n, i = j + item / n * WARP + lane_id();
        if (i - lane_id() >= n)
            continue;
        careful_sum<wide_of<T>> sum;
        if (i < n)
#pragma unroll 8
            for (int64_t split = warp_id(); split < how.splits; split += warp_count())
                sum.add(partial_sum<T>(how, split)[i + j * how.x.cols]);
        if (warp_count() > 1) {
            __syncthreads();
            of_warp[warp_id()][lane_id()] = sum.total;
            __syncthreads();
        }
        if (warp_id() != 0 || i >= n)
            continue;
        for (int warp = 1; warp < warp_count(); ++warp)
            sum.add(of_warp[warp][lane_id()]);
        const C entry = scale(scale(i == j ? make<C>(re(sum.total)) : convert<C>(sum.total)));
        for (int64_t copy = 0; copy < how.g.rows; copy += how.g.cols) {
            column<C>(how.g, i)[copy + j] = conjugate(entry);
            column<C>(how.g, j)[copy + i] = entry;
        }
    }
}

void launch_gram(queue q, gram_product how)
{
    const int64_t n = how.x.cols, tiles = lower_tiles(n);
    const int64_t run = ceil_div(ceil_div(how.x.rows, how.splits), SLICE) * SLICE;
    const geometry totals = {
        min64(n * ceil_div(n, WARP), ceil_div(4 * STREAMING_BLOCKS * q.facts->multiprocessors, q.batch)),
        WARP * int(min64(8, ceil_div(how.splits, 8)))};
    for_arithmetic(q, how.x.dtype, how.g.dtype != how.x.dtype, [&](auto t, auto c, auto tensor) {
        using T = TYPE_OF(t);
        using C = TYPE_OF(c);
        launch(partial_kernel<T, C, decltype(tensor)::value>, q, {tiles * how.splits, tile_threads<C>}, how,
               int(tiles), int(run));
        launch(total_kernel<T, C>, q, totals, how);
    });
}
