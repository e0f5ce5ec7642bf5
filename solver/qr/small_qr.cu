/* The fused method for the smallest matrices: LAPACK's geqr2 and org2r, with a matrix in each thread's
 * registers. It is padded with zeros to a square, which changes nothing. Shared memory has the matrices only
 * on their way in and out. Each column has its own scale. */
#include "solver/householder/larfg.cuh"
#include "solver/kernels/batch_traversal.cuh"
#include "solver/qr/qr_kernels.h"

constexpr int THREADS = 64, N = QR_PER_THREAD_MAX;
constexpr int STRIDE = 2 * N * N + 1; /* on the chip, of A or R and then Q */

struct small_qr_chip {
    batch_traversal a, q, r;
    batch_outcome outcome;
};

/* x -= v (tau v^H x), where v begins at row j. */
template <class T>
DEVICE void reflect(T (&x)[N], const T (&v)[N], T tau, int j)
{
    T dot = make<T>(0);
#pragma unroll
    for (int i = j; i < N; ++i)
        dot = multiply_add(conjugate(v[i]), x[i], dot);
#pragma unroll
    for (int i = j; i < N; ++i)
        x[i] = multiply_add(v[i], -(tau * dot), x[i]);
}

/* Returns the matrix's code. */
template <class T>
DEVICE int factor(T *kept, int m, int n)
{
    using R = real_of<T>;
    T a[N][N], taus[N];
    R betas[N];
    int exponents[N];
    bool is_sound = true;
#pragma unroll
    for (int j = 0; j < N; ++j) {
        decltype(magnitude_bits(T())) bits = 0;
#pragma unroll
        for (int i = 0; i < N; ++i)
            bits = max(bits, magnitude_bits(a[j][i] = i < m && j < n ? kept[i + j * N] : make<T>(0)));
        is_sound &= is_finite(widened(bits));
        exponents[j] = is_sound ? scale_exponent(widened(bits)) : 0;
#pragma unroll
        for (T &x : a[j])
            x = scaling<T>(exponents[j])(x);
    }
#pragma unroll
    for (int j = 0; j < N; ++j) {
        R length = 0;
#pragma unroll
        for (int i = j; i < N; ++i)
            length += squared(a[j][i]);
        const householder<T> made(a[j][j], length);
        a[j][j] = made.head;
        taus[j] = made.tau();
        betas[j] = made.beta;
#pragma unroll
        for (int later = j + 1; later < N; ++later)
            reflect(a[later], a[j], conjugate(taus[j]), j);
    }

    const auto turn = [&](int i) -> R { return betas[i] < 0 ? -1 : 1; };
    decltype(magnitude_bits(T())) bits = 0;
#pragma unroll
    for (int j = 0; j < N; ++j) {
        T q[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const T r = i < j ? a[j][i] * turn(i) : make<T>(i == j ? betas[j] * turn(j) : 0);
            kept[i + j * N] = is_sound ? unscaling<R>(exponents[j])(r) : make<T>(NAN, NAN);
            bits = max(bits, magnitude_bits(kept[i + j * N]));
            q[i] = make<T>(i == j ? turn(j) : 0);
        }
#pragma unroll
        for (int earlier = j; earlier >= 0; --earlier)
            reflect(q, a[earlier], taus[earlier], earlier);
#pragma unroll
        for (int i = 0; i < N; ++i)
            kept[i + (N + j) * N] = is_sound ? q[i] : make<T>(NAN, NAN);
    }
    return !is_sound ? RESLA_ERROR_NOT_FINITE : is_finite(widened(bits)) ? RESLA_OK : RESLA_ERROR_OVERFLOW;
}

template <class T>
static __global__ void __launch_bounds__(THREADS) small_qr_kernel(launch_context, small_qr_chip on)
{
    const int64_t first = int64_t(blockIdx.x) * THREADS;
    const int count = int(min(int64_t(THREADS), on.a.view.batch - first)), m = int(on.a.view.rows),
              n = int(on.a.view.cols), b = threadIdx.x;
    on.a.each<T>(first, count, [](const T &x, T &kept, batch_traversal::place) { fetch(kept, x); });
    await_fetches();
    /* Of min(m, n), widened from int, CUDA 13.0's ptxas would keep only 16 bits. */
    const int64_t rank = min(on.a.view.rows, on.a.view.cols);
    if (b < count)
        on.outcome.post(first + b, factor(dynamic_shared<T>() + b * STRIDE, m, n), rank);
    __syncthreads();
    on.r.write<T>(first, count);
    on.q.each<T>(first, count, [](T &x, const T &kept, batch_traversal::place) { x = (&kept)[N * N]; });
}

void launch_small_qr(launch_context q, fused_qr how)
{
    const auto over = [](const resla_matrix &v) { return batch_traversal(v, {N, STRIDE}, THREADS, THREADS); };
    const small_qr_chip on = {over(how.a), over(how.q), over(how.r), {how.info, how.first_matrix, how.word}};
    for_type(how.a.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        launch(small_qr_kernel<T>, q, {ceil_div(how.a.batch, THREADS), THREADS, THREADS * STRIDE * sizeof(T)},
               on);
    });
}
