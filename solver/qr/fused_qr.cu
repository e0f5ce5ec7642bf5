/* The fused method for QR: LAPACK's geqr2 and org2r, in one launch.
 *
 * A thread owns ROUNDS vecs of one column, in registers. A long column is SHARED by a few neighbouring lanes,
 * which take its vecs in turn. At its step, a column goes to shared memory, as a column of R over a
 * reflector's vector, and the later ones read it there. Then the same registers make Q from the identity.
 *
 * A short column takes the last of its registers, so that every round of rows that is finished, or was never
 * there, is left out at compile time. Each column has its own scale. */
#include "solver/householder/larfg.cuh"
#include "solver/kernels/batch_traversal.cuh"
#include "solver/qr/qr_kernels.h"

constexpr int MAX_ROUNDS = 8, FEW_ROUNDS = 2;                 /* the kernels' ROUNDS */
constexpr int MAX_THREADS = 1024, MAX_UNSHARED_THREADS = 256; /* in a block */

struct alignas(VEC_BYTES) matrix_flags {
    int is_not_finite, overflows;
};

/* In shared memory a matrix has its columns, one for the taus, one for R's diagonal, and its flags. Lengths
 * and places are in vecs. */
struct qr_layout {
    int log_lanes = 0, rounds, cols, pitch, stride, matrices, threads;

    qr_layout(resla_dtype dtype, int m, int cols) : cols(cols)
    {
        const int element = int(resla_dtype_size(dtype)), vecs = int(ceil_div(m * element, VEC_BYTES));
        while (MAX_ROUNDS << log_lanes < vecs)
            ++log_lanes;
        rounds = int(ceil_div(vecs, 1 << log_lanes));
        pitch = ((rounds + 1) | 1) << log_lanes; /* so that neighbouring columns are in different banks */
        stride = cols * pitch + int(ceil_div(2 * pitch + 1, 8)) * 8; /* and neighbouring matrices too */
        matrices =
            int(max64(1, min64(QR_FUSED_THREADS / (cols << log_lanes), DEFAULT_SHARED / VEC_BYTES / stride)));
        threads = int(ceil_div(matrices * cols << log_lanes, WARP)) * WARP;
    }

    size_t bytes() const { return size_t(matrices) * stride * VEC_BYTES; }
};

struct qr_chip {
    qr_layout in;
    batch_traversal a, q, r;
    batch_outcome outcome;
    int m, n, k;

    template <class T>
    DEVICE vec16<T> *vecs_of(int b, int j) const
    {
        return dynamic_shared<vec16<T>>() + b * in.stride + j * in.pitch;
    }

    template <class T>
    DEVICE T &entry(int b, int i, int j) const
    {
        return reinterpret_cast<T *>(vecs_of<T>(b, j))[i];
    }

    DEVICE matrix_flags &flags(int b) const
    {
        return dynamic_shared<matrix_flags>()[(b + 1) * in.stride - 1];
    }
};

template <class T, int ROUNDS, bool SHARED>
struct qr_thread {
    using R = real_of<T>;
    using P = vec16<T>;

    const qr_chip &on;
    const int lanes, lane, first_round;
    int b, col;   /* a thread with no column has one before all others, and never writes */
    int exponent; /* of the column's scale */
    P x[ROUNDS];

    DEVICE qr_thread(const qr_chip &on, int count)
        : on(on), lanes(SHARED ? 1 << on.in.log_lanes : 1), lane(threadIdx.x & (lanes - 1)),
          first_round(ROUNDS - on.in.rounds)
    {
        const int slot = SHARED ? threadIdx.x >> on.in.log_lanes : threadIdx.x;
        b = slot / on.in.cols;
        col = b < count ? slot - b * on.in.cols : -1;
        b = min(b, count - 1);
    }

    /* The first row of a round, and this lane's. */
    DEVICE int top_of(int h) const { return (h - first_round) * lanes * P::SIZE; }
    DEVICE int row_of(int h) const { return top_of(h) + lane * P::SIZE; }

    /* This lane's vec of round h in column j is at [h * lanes]. */
    DEVICE P *vecs_of(int j) const { return on.vecs_of<T>(b, j) + lane - first_round * lanes; }

    /* A reflector's first round, with its head and zeros above that, is kept after the column's last. */
    DEVICE P &top_round_of(int j) const { return vecs_of(j)[ROUNDS * lanes]; }

    DEVICE T &tau_of(int j) const { return on.entry<T>(b, j, on.in.cols); }
    DEVICE T &beta_of(int j) const { return on.entry<T>(b, j, on.in.cols + 1); }

    template <class X>
    DEVICE X total(X part) const
    {
        return SHARED ? sum_over(lanes, part) : part;
    }

    DEVICE P from_row(P v, int h, int row) const
    {
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            v.at[e] = e >= row - row_of(h) ? v.at[e] : make<T>(0);
        return v;
    }

    DEVICE void load()
    {
        const bool is_there = col >= 0 && col < on.n;
        decltype(magnitude_bits(T())) bits = 0;
#pragma unroll
        for (int h = 0; h < ROUNDS; ++h) {
            x[h] = is_there && h >= first_round ? vecs_of(col)[h * lanes] : P{};
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e) {
                if (h == ROUNDS - 1 && row_of(h) + e >= on.m)
                    x[h].at[e] = make<T>(0);
                bits = max(bits, magnitude_bits(x[h].at[e]));
            }
        }
        const unsigned long long largest = widened(SHARED ? max_over(lanes, bits) : bits);
        exponent = is_finite(largest) ? scale_exponent(largest) : 0;
        const scaling<T> scale(exponent);
#pragma unroll
        for (int h = 0; h < ROUNDS; ++h)
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                x[h].at[e] = scale(x[h].at[e]);
        if (!is_finite(largest))
            atomicOr(&on.flags(b).is_not_finite, 1);
    }

    /* Row j is in round H. */
    template <int H>
    DEVICE void make_reflector(int j) const
    {
        if (SHARED ? !__any_sync(ALL_LANES, col == j) : col != j)
            return;
        P *const to = vecs_of(j);
        R lengths[2] = {};
#pragma unroll
        for (int h = H; h < ROUNDS; ++h) {
            const P v = h == H ? from_row(x[h], h, j) : x[h];
            if (col == j)
                to[h * lanes] = x[h];
            if (col == j && h == H)
                top_round_of(j) = v;
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                lengths[h % 2] = re(multiply_add(conjugate(v.at[e]), v.at[e], make<T>(lengths[h % 2])));
        }
        const R length = total(lengths[0] + lengths[1]);
        if (col != j || (SHARED && unsigned(j - row_of(H)) >= P::SIZE))
            return;
        const householder<T> made(on.entry<T>(b, j, j), length);
        top_round_of(j).at[j % P::SIZE] = made.head;
        tau_of(j) = made.tau();
        beta_of(j) = make<T>(made.beta);
    }

    /* Multiplies by reflector j, or by its adjoint. A block of many threads has no registers to keep it in.
     */
    template <int H>
    DEVICE void reflect(int j, bool is_due, bool adjoint)
    {
        if (SHARED ? !__any_sync(ALL_LANES, is_due) : !is_due)
            return;
        const P *v = vecs_of(j);
        const T tau = tau_of(j);
        const P top = top_round_of(j);
        T dots[2] = {};
#pragma unroll
        for (int h = H; h < ROUNDS; ++h)
            dots[h % 2] = (h == H ? top : P(v[h * lanes])).dot(x[h], dots[h % 2]);
        const T dot = total(dots[0] + dots[1]),
                by = is_due ? -(adjoint ? conjugate(tau) : tau) * dot : make<T>(0);
        if (SHARED)
            v += opaque(0);
#pragma unroll
        for (int h = H; h < ROUNDS; ++h)
            x[h] = x[h].plus(by, h == H ? top : P(v[h * lanes]));
    }

    template <int H = 0>
    DEVICE void factor()
    {
        if (H >= first_round) {
            const int end = min(on.k, top_of(H + 1));
#pragma unroll 1
            for (int j = top_of(H); j < end; ++j) {
                make_reflector<H>(j);
                __syncthreads();
                reflect<H>(j, col > j && col < on.n, true);
            }
            if (col >= end && col < on.n)
                vecs_of(col)[H * lanes] = x[H];
        }
        if constexpr (H + 1 < ROUNDS)
            factor<H + 1>();
    }

    DEVICE R turn(int i) const
    {
        return i < on.k && re(beta_of(i)) < 0 ? -1 : 1;
    }

    DEVICE void make_unit()
    {
        const R one = col >= 0 ? turn(col) : 0;
#pragma unroll
        for (int h = 0; h < ROUNDS; ++h)
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                x[h].at[e] = make<T>(e == col - row_of(h) ? one : 0);
    }

    template <int H = ROUNDS - 1>
    DEVICE void form_q()
    {
        if (H < first_round)
            return;
#pragma unroll 1
        for (int j = min(on.k, top_of(H + 1)) - 1; j >= top_of(H); --j)
            reflect<H>(j, col >= j && col < on.q.view.cols, false);
        if constexpr (H > 0)
            form_q<H - 1>();
    }

    /* Turns the column in shared memory into R's, once its reflector is needed no more. */
    DEVICE void finish_r() const
    {
        const unscaling<R> unscale(exponent);
        const bool is_not_finite = on.flags(b).is_not_finite;
        decltype(magnitude_bits(T())) bits = 0;
        if (col < 0 || col >= on.n)
            return;
#pragma unroll 2
        for (int h = first_round; h < ROUNDS; ++h) {
            const P betas = vecs_of(on.in.cols + 1)[h * lanes];
            P r = vecs_of(col)[h * lanes];
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e) {
                const int i = row_of(h) + e;
                const T entry = i == col ? betas.at[e] : r.at[e];
                r.at[e] = i > min(col, on.k - 1) ? make<T>(0)
                                                 : unscale(re(betas.at[e]) < 0 ? make<T>(0) - entry : entry);
                bits = max(bits, magnitude_bits(r.at[e]));
            }
            vecs_of(col)[h * lanes] = is_not_finite ? failed() : r;
        }
        if (!is_finite(widened(bits)))
            atomicOr(&on.flags(b).overflows, 1);
    }

    DEVICE static P failed()
    {
        P nans;
        for (T &entry : nans.at)
            entry = make<T>(NAN, NAN);
        return nans;
    }

    DEVICE void store()
    {
        if (on.flags(b).is_not_finite)
            for (P &held : x)
                held = failed();
#pragma unroll
        for (int h = 0; h < ROUNDS; ++h)
            if (col >= 0 && h >= first_round)
                vecs_of(col)[h * lanes] = x[h];
    }
};

template <class T, int ROUNDS, bool SHARED>
static __global__ void __launch_bounds__(SHARED ? MAX_THREADS : MAX_UNSHARED_THREADS)
    fused_qr_kernel(launch_context, qr_chip on)
{
    const int64_t first = int64_t(blockIdx.x) * on.in.matrices;
    const int count = int(min(int64_t(on.in.matrices), on.a.view.batch - first));
    on.a.each<T>(first, count, [](const T &x, T &kept, batch_traversal::place) { fetch(kept, x); });
    if (int(threadIdx.x) < count)
        on.flags(threadIdx.x) = {};
    qr_thread<T, ROUNDS, SHARED> own(on, count);
    await_fetches();
    own.load();
    own.factor();
    if (on.q.view.cols) {
        own.make_unit();
        own.form_q();
    }
    __syncthreads();
    own.finish_r();
    __syncthreads();
    on.r.write<T>(first, count);
    if (on.q.view.cols) {
        __syncthreads();
        own.store();
        __syncthreads();
        on.q.write<T>(first, count);
    }
    if (const int b = threadIdx.x; b < count)
        on.outcome.post(first + b,
                        on.flags(b).is_not_finite ? RESLA_ERROR_NOT_FINITE
                        : on.flags(b).overflows   ? RESLA_ERROR_OVERFLOW
                                                  : RESLA_OK,
                        on.k);
}

bool fused_qr_fits(const device_caps *caps, resla_dtype dtype, int64_t m, int64_t cols)
{
    if (m > WARP * MAX_ROUNDS * VEC_BYTES / int64_t(resla_dtype_size(dtype)) || cols > MAX_THREADS || !m ||
        !cols)
        return false;
    const qr_layout in(dtype, int(m), int(cols));
    return in.threads <= MAX_THREADS && in.bytes() <= caps->shared_memory;
}

void launch_fused_qr(launch_context q, fused_qr how)
{
    const qr_layout in(how.a.dtype, int(how.a.rows), int(max64(how.a.cols, how.q.cols)));
    const auto over = [&](const resla_matrix &v) {
        const int each = VEC_BYTES / int(resla_dtype_size(v.dtype));
        return batch_traversal(v, {in.pitch * each, in.stride * each}, in.threads, in.matrices);
    };
    const qr_chip on = {in,
                        over(how.a),
                        over(how.q),
                        over(how.r),
                        {how.info, how.first_matrix, how.word},
                        int(how.a.rows),
                        int(how.a.cols),
                        int(min64(how.a.rows, how.a.cols))};
    for_type(how.a.dtype, [&](auto t) {
        const bool shared = in.log_lanes || in.threads > MAX_UNSHARED_THREADS;
        launch(shared                   ? fused_qr_kernel<TYPE_OF(t), MAX_ROUNDS, true>
               : in.rounds > FEW_ROUNDS ? fused_qr_kernel<TYPE_OF(t), MAX_ROUNDS, false>
                                        : fused_qr_kernel<TYPE_OF(t), FEW_ROUNDS, false>,
               q, {ceil_div(how.a.batch, in.matrices), in.threads, in.bytes()}, on);
    });
}
