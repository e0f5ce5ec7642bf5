/* The passes that come before and after a QR factorisation: LAPACK's lascl for each column, which a warp
 * owns, and the copy of R, which is elementwise (traverse.cuh). */
#include "solver/householder/vec16.cuh"
#include "solver/kernels/traverse.cuh"
#include "solver/qr/qr_kernels.h"

template <class T>
static __global__ void scale_columns_kernel(launch_context q, resla_matrix a, resla_matrix exponents)
{
    using P = vec16<T>;
    const int64_t j = int64_t(blockIdx.x) * warp_count() + warp_id(), vecs = (a.rows + P::SIZE - 1) / P::SIZE;
    if (j >= a.cols)
        return;
    if (const int64_t i = a.rows + lane_id(); i < vecs * P::SIZE)
        column<T>(a, j)[i] = make<T>(0);
    __syncwarp();
    P *const x = reinterpret_cast<P *>(column<T>(a, j));
    decltype(magnitude_bits(T())) bits = 0;
#pragma unroll 4
    for (int64_t i = lane_id(); i < vecs; i += WARP)
        for (const T entry : P(x[i]).at)
            bits = max(bits, magnitude_bits(entry));
    const unsigned long long largest = widened(warp_max(bits));
    post_largest(q, largest);
    const int exponent = is_finite(largest) ? scale_exponent(largest) : 0;
    const scaling<T> scale(exponent);
#pragma unroll 4
    for (int64_t i = lane_id(); i < vecs; i += WARP) {
        P held = x[i];
        for (T &entry : held.at)
            entry = scale(entry);
        x[i] = held;
    }
    if (lane_id() == 0)
        column<int>(exponents)[j] = exponent;
}

void launch_scale_columns(launch_context q, resla_matrix a, resla_matrix exponents)
{
    const int warps = int(min64(a.cols, 8));
    for_type(a.dtype, [&](auto t) {
        launch(scale_columns_kernel<TYPE_OF(t)>, q, {ceil_div(a.cols, warps), warps * WARP}, a, exponents);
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
            const unscaling<R> unscale(how.exponents.data ? column<int>(how.exponents)[j]
                                                          : scale_exponent(state_of(q).largest));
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
