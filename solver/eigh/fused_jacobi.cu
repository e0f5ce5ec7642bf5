/* The fused method for the smallest matrices: cyclic two-sided Jacobi (Rutishauser, 1966). A thread owns a
 * matrix, and holds its upper triangle and its vectors in registers. Shared memory has them only on their way
 * in and out. */
#include "solver/eigh/fused.cuh"
#include "solver/kernels/rotation.cuh"

constexpr int THREADS = 64; /* in a block */

template <class T, int N>
struct two_sided_jacobi {
    using R = real_of<T>;
    T a[N][N], v[N][N]; /* a[i][j] for i < j, and v[column][row] */
    R values[N];

    /* Says whether it was needed. */
    DEVICE bool rotate(int p, int r)
    {
        const R coupling = squared(a[p][r]);
        const bool needed = !is_negligible(coupling, values[p], values[r]);
        const jacobi_rotation<T> by((values[r] - values[p]) / 2, a[p][r], coupling, needed);
        values[p] -= by.moved;
        values[r] += by.moved;
        a[p][r] = make<T>(0);
#pragma unroll
        for (int i = 0; i < N; ++i) {
            by.apply(v[p][i], v[r][i]);
            if (i == p || i == r)
                continue;
            T x = i < p ? a[i][p] : conjugate(a[p][i]), y = i < r ? a[i][r] : conjugate(a[r][i]);
            by.apply(x, y);
            (i < p ? a[i][p] : a[p][i]) = i < p ? x : conjugate(x);
            (i < r ? a[i][r] : a[r][i]) = i < r ? y : conjugate(y);
        }
        return needed;
    }

    /* Says whether it converged. */
    DEVICE bool solve()
    {
        for (int sweep = 0; sweep < EIGH_MAX_SWEEPS; ++sweep) {
            bool needed = false;
#pragma unroll
            for (int e = 0; e < N * N; ++e)
                if (e / N < e % N)
                    needed |= rotate(e / N, e % N);
            if (!needed)
                return true;
        }
        return false;
    }
};

template <class T, int N>
DEVICE void solve_own(const eigh_chip &on, int b)
{
    two_sided_jacobi<T, N> work;
    decltype(magnitude_bits(T())) bits = 0;
#pragma unroll
    for (int e = 0; e < N * N; ++e)
        if (e / N <= e % N)
            bits = max(bits, magnitude_bits(work.a[e / N][e % N] = on.entry<T>(b, e / N, e % N)));
    int code = is_finite(widened(bits)) ? RESLA_OK : RESLA_ERROR_NOT_FINITE;
    const int exponent = code ? 0 : scale_exponent(widened(bits));
    const scaling<T> scale(exponent);
#pragma unroll
    for (int e = 0; e < N * N; ++e) {
        const int i = e / N, j = e % N;
        work.v[i][j] = make<T>(i == j);
        if (i <= j)
            work.a[i][j] = code ? make<T>(0) : scale(work.a[i][j]);
        if (i == j)
            work.values[i] = re(work.a[i][i]);
    }
    if (!work.solve())
        code = RESLA_ERROR_NO_CONVERGENCE;

    bool overflows = false;
#pragma unroll
    for (int j = 0; j < N; ++j) {
        int place = 0;
#pragma unroll
        for (int other = 0; other < N; ++other)
            place += other < j ? work.values[other] >= work.values[j] : work.values[other] > work.values[j];
        overflows |= on.set_value<T>(b, place, work.values[j], exponent, code);
        finish_vector<T>(code, [&](auto with) {
#pragma unroll
            for (int i = N - 1; i >= 0; --i)
                with(work.v[j][i], i);
        });
#pragma unroll
        for (int i = 0; i < N; ++i)
            on.matrix_at<T>(b)[i + place * N] = work.v[j][i];
    }
    on.outcome.post(on.first() + b, overflows ? RESLA_ERROR_OVERFLOW : code, on.w.view.rows);
}

template <class T, int N>
static __global__ void __launch_bounds__(THREADS) fused_jacobi_kernel(launch_context, eigh_chip on)
{
    on.read<T>();
    if (int(threadIdx.x) < on.count())
        solve_own<T, N>(on, threadIdx.x);
    on.write<T>([](int, int place) { return place; });
}

void launch_fused_jacobi(launch_context q, fused_eigh how)
{
    const int n = int(how.a.rows);
    const eigh_chip on(how, THREADS, THREADS, n, n * n, (n * n + n) | 1);
    for_type(how.a.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        void (*const kernels[EIGH_PER_THREAD_MAX])(launch_context, eigh_chip) = {
            fused_jacobi_kernel<T, 1>, fused_jacobi_kernel<T, 2>, fused_jacobi_kernel<T, 3>,
            fused_jacobi_kernel<T, 4>};
        launch(kernels[n - 1], q, {ceil_div(how.a.batch, THREADS), THREADS, THREADS * on.stride * sizeof(T)},
               on);
    });
}
