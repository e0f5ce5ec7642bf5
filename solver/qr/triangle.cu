/* The passes that come before and after a QR factorisation: BLAS's amax and LAPACK's lascl for each column,
 * and the copy of R. The last two are elementwise (traverse.cuh). */
#include "solver/kernels/traverse.cuh"
#include "solver/qr/qr_kernels.h"

constexpr int THREADS = 256; /* in a block of the first */
constexpr int DOWN_COLUMNS =
    8; /* it has columns <= DOWN_COLUMNS if memory runs down them, and else <= WARP */

/* A column's largest magnitude is kept as a double's upper word, which is not zero unless that is. */
DEVICE unsigned long long largest_in(const resla_matrix &sizes, int64_t j)
{
    return 1ull * column<unsigned>(sizes)[j] << 32;
}

DEVICE int exponent_of(const resla_matrix &sizes, int64_t j)
{
    return is_finite(largest_in(sizes, j)) ? scale_exponent(largest_in(sizes, j)) : 0;
}

/* A block has `across` columns, and a thread some rows of one. */
template <class T>
static __global__ void column_amax_kernel(launch_context, resla_matrix input, resla_matrix sizes, int across,
                                          int groups, bool down)
{
    __shared__ unsigned of_block[WARP];
    const int ways = THREADS / across, own = down ? threadIdx.x / ways : threadIdx.x % across,
              way = down ? threadIdx.x % ways : threadIdx.x / across;
    const int64_t j = int64_t(blockIdx.x % groups) * across + own;
    if (way == 0)
        of_block[own] = 0;
    __syncthreads();
    const matrix<T> a(input);
    decltype(magnitude_bits(T())) bits = 0;
#pragma unroll 8
    for (int64_t i = blockIdx.x / groups * ways + way; i < input.rows && j < input.cols;
         i += gridDim.x / groups * ways)
        bits = max(bits, magnitude_bits(a(i, j)));
    atomicMax(&of_block[own], unsigned(widened(bits) >> 32) | (bits != 0));
    __syncthreads();
    if (way == 0 && j < input.cols)
        atomicMax(column<unsigned>(sizes) + j, of_block[own]);
}

template <class T>
static __global__ void scale_columns_kernel(launch_context q, traversal all, resla_matrix out,
                                            resla_matrix input, resla_matrix sizes)
{
    const matrix<T> a(input);
    all.each([&](int64_t i, int64_t j) { return i < input.rows ? a(i, j) : make<T>(0); },
             [&](int64_t i, int64_t j, T x) {
                 column<T>(out, j)[i] = scaling<T>(exponent_of(sizes, j))(x);
                 if (i == 0 && !is_finite(largest_in(sizes, j)))
                     atomicMax(&state_of(q).largest, largest_in(sizes, j));
             });
}

void launch_scale_columns(launch_context q, resla_matrix out, resla_matrix a, resla_matrix sizes)
{
    const bool down = view_runs_down(&a);
    const int64_t across = doubled_to(1, min64(a.cols, down ? DOWN_COLUMNS : WARP)),
                  groups = ceil_div(a.cols, across);
    const int64_t runs = min64(ceil_div(ELEMENTWISE_BLOCKS * q.caps->multiprocessors, groups * q.batch),
                               ceil_div(a.rows * across, THREADS));
    const int64_t per_vec = VEC_BYTES / int64_t(resla_dtype_size(a.dtype));
    out.rows = ceil_div(a.rows, per_vec) * per_vec;
    const traversal all(out);
    for_type(a.dtype, [&](auto t) {
        launch(column_amax_kernel<TYPE_OF(t)>, q, {groups * runs, THREADS}, a, sizes, int(across),
               int(groups), down);
        launch(scale_columns_kernel<TYPE_OF(t)>, q, all.shape(q), all, out, a, sizes);
    });
}

template <class T>
static __global__ void write_triangle_kernel(launch_context q, traversal of_r, traversal of_turns,
                                             triangle_args how)
{
    using R = real_of<T>;
    if (!is_due(q))
        return;
    const int64_t k = min(how.from.rows, how.from.cols);
    const auto scaled = [&](int64_t i, int64_t j) {
        return how.triangles.data && j < k && i / GEQRF_PANEL == j / GEQRF_PANEL
                   ? column<T>(how.triangles, j)[i % GEQRF_PANEL]
                   : column<T>(how.from, j)[i];
    };
    const auto turn = [&](int64_t i) { return R(re(scaled(i, i)) < 0 ? -1 : 1); };
    const matrix<T> r(how.r);
    of_r.each(
        [&](int64_t i, int64_t j) {
            if (i > j)
                return make<T>(0);
            const unscaling<R> unscale(exponent_of(how.sizes, j) + scale_exponent(state_of(q).largest));
            return unscale(scaled(i, j)) * turn(i);
        },
        [&](int64_t i, int64_t j, T x) {
            r(i, j) = i == j ? make<T>(re(x)) : x;
            if (isinf(re(x)) || isinf(im(x)))
                state_of(q).code = RESLA_ERROR_OVERFLOW;
        });
    if (!how.turns.data)
        return;
    of_turns.each([&](int64_t i, int64_t j) { column<R>(how.turns, j)[i] = i == j ? turn(i) : 0; });
    if (blockIdx.x == 0 && threadIdx.x == 0)
        state_of(q).columns = int(k);
}

void launch_write_triangle(launch_context q, triangle_args how)
{
    const traversal of_r(how.r), of_turns(how.turns);
    for_type(how.r.dtype, [&](auto t) {
        launch(write_triangle_kernel<TYPE_OF(t)>, q, of_r.shape(q), of_r, of_turns, how);
    });
}
