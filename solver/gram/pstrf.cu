/* LAPACK's pstrf: blocked Cholesky factorisation that stops at the numerical rank (Lucas, 2004).
 *
 * A block group owns a matrix. Its first block factors a panel, a thread a row, in shared memory if it fits;
 * then all blocks update the rest, a tile each in registers. Rows are never swapped: Jacobi does not care for
 * their order, so an eliminated row is only marked.
 *
 * A matrix of one panel has kernels of its own, which leave it as it was.
 *
 * Rounding can leave a singular Gram matrix indefinite, and on matrices like Kahan's, pivoting does not stop
 * that error from growing (Higham, 1990). It shows as a negative diagonal; a second attempt then shifts the
 * diagonal.
 *
 * For Cholesky QR it is potrf and trtri in one: each eliminated row is taken over by the same row of an
 * identity, which undergoes the remaining column operations. */
#include "solver/gram/symmetric_tile.cuh"
#include "solver/kernels/block_group.cuh"
#include "solver/kernels/tile.cuh"

constexpr int THREADS = 256;                    /* in a block */
constexpr size_t PSTF2_STATIC_SHARED = 8 << 10; /* static shared bytes <= PSTF2_STATIC_SHARED */

/* What the panel's block reads at every step. */
template <class C>
struct panel_rows {
    /* What is left of a row's diagonal entry, and the level that this must exceed to be a pivot: infinite
     * once it has been one. For a row of the identity: minus its squared length. */
    double *left, *least;
    C *entries;

    static size_t bytes(int64_t n, int64_t width) { return n * (2 * sizeof(double) + width * sizeof(C)); }

    DEVICE static panel_rows on_chip(int stride)
    {
        double *const memory = dynamic_shared<double>();
        return {memory, memory + stride, reinterpret_cast<C *>(memory + 2 * stride)};
    }
};

template <class T, class C>
struct pstrf {
    using R = real_of<C>;
    static constexpr bool WIDE = !std::is_same_v<T, C>;

    const launch_context &q;
    const pstrf_args &how;
    const int n, stride;
    const bool shifted;
    const panel_rows<C> stored;

    DEVICE pstrf(const launch_context &q, const pstrf_args &how)
        : q(q), how(how), n(int(how.invert ? within_rank(q, how.out.cols) : how.out.cols)),
          stride(int(how.panel.col_stride)),
          shifted(q.step & STEP_SHIFT), stored{column<double>(how.work, 0), column<double>(how.work, 1),
                                               column<C>(how.panel)}
    {
    }

    DEVICE C *g(int j) const { return column<C>(how.g, j) + (shifted ? how.g.rows - how.g.cols : 0); }

    /* Says whether there is anything left to do. */
    DEVICE bool begin() const
    {
        if (how.invert && invert_to_first_order())
            return false;

        double trace = 0;
        for (int i = threadIdx.x; i < n; i += blockDim.x)
            trace += re(g(i)[i]);
        const double noise = noise_level<T>(block_sum(trace), n);
        /* Below this share of its first value, a diagonal entry is rounding error of the data or the sums. */
        const double share = WIDE ? squared(double(epsilon<T>)) : 8 * epsilon<T>;
        /* Above the norm of those sums' errors: by a wide margin where their precision leaves room for one.
         */
        const double shift = !shifted ? 0 : (WIDE ? 16.0 * n : 8 + 4 * sqrt(double(n))) * epsilon<C>;
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            const double diagonal = re(g(i)[i]);
            stored.left[i] = diagonal + shift * diagonal;
            stored.least[i] = fmax((share + shift) * diagonal, how.invert ? CHOLESKY_QR_MIN_PIVOT : noise);
            column<double>(how.work, 2)[i] = diagonal;
        }
        if (threadIdx.x == 0 && !how.invert)
            state_of(q).noise = noise;
        return true;
    }

    struct pivot {
        int row = -1;
        double value = 0;
    };

    /* Offers a row as the pivot of column j. */
    DEVICE void consider(pivot &best, int j, int i, double value, double level) const
    {
        if ((how.invert ? i == j : value > best.value) && value > level)
            best = {i, value};
    }

    /* The best of the threads' offers, judged on its leading bits, in a block of up to MOST. Turns alternate
     * buffers, so that one barrier is enough. */
    template <int MOST = THREADS>
    DEVICE static pivot elect(pivot offer, int turn)
    {
        __shared__ int offered_rows[2][MOST];
        __shared__ double offered_values[2][MOST];
        __shared__ __align__(16) unsigned keys[2][MOST / WARP];
        offered_rows[turn][threadIdx.x] = offer.row;
        offered_values[turn][threadIdx.x] = offer.value;
        unsigned key =
            warp_max(unsigned(__double2hiint(offer.value)) / MOST * MOST + (MOST - 1 - threadIdx.x));
        if (lane_id() == 0)
            keys[turn][warp_id()] = key;
        __syncthreads();
#pragma unroll
        for (int warp = 0; warp < MOST / WARP; ++warp)
            key = max(key, warp < warp_count() ? keys[turn][warp] : 0);
        const int winner = MOST - 1 - key % MOST;
        return {offered_rows[turn][winner], offered_values[turn][winner]};
    }

    /* Computes column j, the panel's column t, and returns this thread's offer for the next. */
    DEVICE pivot eliminate(const panel_rows<C> &rows, pivot chosen, int j, int t) const
    {
        const C *source = g(chosen.row);
        pivot best;
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            /* A row of the identity that began in this panel has nothing before its own column. */
            const bool fresh = how.invert && i <= j && i >= j - t;
            const C entry = fresh ? make<C>(0) : source[i];
            const double inverse = quick_rsqrt(chosen.value);
            double level = rows.least[i], value = rows.left[i];
            C sums[2] = {};
#pragma unroll 8
            for (int s = fresh ? i - (j - t) : 0; s < t; ++s) {
                const C sum = multiply_add(rows.entries[i + s * stride],
                                           conjugate(rows.entries[chosen.row + s * stride]), sums[0]);
                sums[0] = sums[1];
                sums[1] = sum;
            }
            C x = level == INFINITY ? make<C>(0) : (entry - (sums[0] + sums[1])) * R(inverse);
            if (i == chosen.row) {
                x = make<C>(how.invert ? inverse : chosen.value * inverse);
                value = 0;
                rows.least[i] = level = how.invert ? level : INFINITY;
            }
            rows.entries[i + t * stride] = x;
            rows.left[i] = value -= squared(x);
            consider(best, j + 1, i, value, level);
        }
        return best;
    }

    /* Whether what the factorisation has left of row i, after `done` columns, says that it went badly. */
    DEVICE bool is_suspect(int i, int done) const
    {
        if (how.invert)
            return i < done && -stored.left[i] * column<double>(how.work, 2)[i] > CHOLESKY_QR_MAX_INFLATION;
        return stored.left[i] < -PSTRF_MAX_NEGATIVE * stored.least[i];
    }

    DEVICE void ask_for_another_try() const
    {
        if (how.gives_up)
            atomicOr(&state_of(q).steps, unsigned(STEP_EIGH));
        else if (q.step & (STEP_SHIFT | STEP_CHOLESKY_QR_AGAIN))
            state_of(q).code = RESLA_ERROR_NO_CONVERGENCE;
        else
            atomicOr(&state_of(q).steps, unsigned(how.invert ? STEP_CHOLESKY_QR_AGAIN : STEP_SHIFT));
    }

    /* Writes out the panel's columns [first, end), for the update and as the result. */
    DEVICE void publish(const panel_rows<C> &rows, int first, int end) const
    {
        for (int i = threadIdx.x; i < how.out.rows; i += blockDim.x) {
#pragma unroll 4
            for (int j = first; j < end; ++j) {
                const bool before_start = how.invert && i < end && i > j;
                const C x = i >= n || before_start ? make<C>(0) : rows.entries[i + (j - first) * stride];
                if (i < n && end - first == PSTRF_PANEL)
                    stored.entries[i + (j - first) * stride] = x;
                column<T>(how.out, j)[i] = how.invert && i > j ? make<T>(0) : convert<T>(x);
            }
            if (i < n) {
                stored.left[i] = rows.left[i];
                stored.least[i] = rows.least[i];
                if (is_suspect(i, end))
                    ask_for_another_try();
            }
        }
    }

    /* If g = I + E and E is so small that its square is nothing, the inverse factor is I less E's upper
     * triangle with the diagonal halved. Says whether that has been written. */
    DEVICE bool invert_to_first_order() const
    {
        bool small = true;
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            R sum = 0;
#pragma unroll 8
            for (int j = 0; j < n; ++j)
                sum += squared(g(j)[i] - make<C>(i == j));
            small &= sum <= CHOLESKY_QR_FIRST_ORDER * epsilon<T>;
        }
        if (!__syncthreads_and(small))
            return false;
        for (int i = threadIdx.x; i < n; i += blockDim.x)
            for (int first = 0; first < n; first += 8) {
                C held[8];
#pragma unroll
                for (int e = 0; e < 8; ++e)
                    held[e] = first + e < n && i <= first + e ? g(first + e)[i] : make<C>(0);
#pragma unroll
                for (int e = 0; e < 8; ++e)
                    if (const int j = first + e; j < n)
                        column<T>(how.out, j)[i] =
                            convert<T>(i == j ? make<C>((3 - re(held[e])) / 2) : -held[e]);
            }
        if (threadIdx.x == 0)
            state_of(q).columns = n;
        return true;
    }

    DEVICE void factor_panel(const panel_rows<C> &rows, int first, int width) const
    {
        pivot offer;
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            rows.left[i] = stored.left[i];
            rows.least[i] = stored.least[i];
            consider(offer, first, i, rows.left[i], rows.least[i]);
        }
        int j = first;
        for (; j < first + width; ++j) {
            const pivot chosen = elect(offer, j % 2);
            if (chosen.row < 0)
                break;
            offer = eliminate(rows, chosen, j, j - first);
        }
        __syncthreads();
        publish(rows, first, j);
        if (how.gives_up)
            __syncthreads();
        if (threadIdx.x == 0) {
            if (how.gives_up && j == width)
                atomicOr(&state_of(q).steps, unsigned(STEP_EIGH));
            state_of(q).columns = how.gives_up && atomicOr(&state_of(q).steps, 0U) & STEP_EIGH ? 0 : j;
            if (how.invert && j < min(n, first + width))
                state_of(q).rank = j;
        }
    }

    /* After `done` columns. Without pivoting, only later columns matter. */
    template <bool TENSOR>
    DEVICE void update(int done) const
    {
        const int skipped = how.invert ? done : 0;
        const int row_tiles = (n + TILE - 1) / TILE, col_tiles = (n - skipped + TILE - 1) / TILE;
        for (int item = blockIdx.x; item < row_tiles * col_tiles; item += gridDim.x) {
            const int top = item % row_tiles * TILE, first = skipped + item / row_tiles * TILE;
            const strip<C> a = {stored.entries + top, 1, stride, n - top, false};
            const strip<C> b = {stored.entries + first, 1, stride, n - first, true};
            tile<C, TENSOR, THREADS> sums;
            sums.multiply(a, unscaled(), b, PSTRF_PANEL);
            C *corner = g(first) + top;
            /* All loads before any store.  */
            sums.each(corner, 1, how.g.col_stride, a.width, b.width, [&](const C &entry, int i, int, C &sum) {
                const C old = entry;
                const bool fresh = (top + i < skipped) & (top + i >= skipped - PSTRF_PANEL);
                sum = (fresh ? make<C>(0) : old) - sum;
            });
            sums.each(corner, 1, how.g.col_stride, a.width, b.width,
                      [](C &entry, int, int, C sum) { entry = sum; });
        }
    }
};

template <class T, class C, bool TENSOR>
static __global__ void __launch_bounds__(THREADS)
    pstrf_kernel(launch_context q, block_group all, pstrf_args how, bool on_chip)
{
    if (!is_due(q))
        return;
    int phase = all.first;
    do {
        const int done = (phase + 1) / 2 * PSTRF_PANEL;
        const pstrf<T, C> work(q, how);
        if (phase % 2) {
            if (state_of(q).columns != done || done >= work.n)
                return;
            work.template update<TENSOR>(done);
        } else if (blockIdx.x == 0 && (phase == 0 || (state_of(q).columns == done && done < work.n))) {
            if (phase == 0 && !work.begin())
                continue;
            if (on_chip)
                work.factor_panel(panel_rows<C>::on_chip(work.stride), done, PSTRF_PANEL);
            else
                work.factor_panel(work.stored, done, PSTRF_PANEL);
        }
    } while (all.advance(phase));
}

/* A small matrix is one panel. With no update, a block needs few registers, and many fit a multiprocessor. */
template <class T, class C>
static __global__ void __launch_bounds__(THREADS, 4) pstf2_kernel(launch_context q, pstrf_args how)
{
    if (!is_due(q))
        return;
    const pstrf<T, C> work(q, how);
    const int width = how.gives_up ? min(PSTRF_PANEL, work.n / GRAM_EIGH_ONE_IN) : work.n;
    if (work.begin())
        work.factor_panel(panel_rows<C>::on_chip(work.stride), 0, width);
}

/* The same with pivots, for real data on fast FP64. Looking left is then bound by shared memory, so this
 * looks right, with what remains in registers. A thread also keeps the diagonal entry of a row. */
template <class T>
static __global__ void __launch_bounds__(PSTRF_MAX_WHOLE, 7)
    register_pstf2_kernel(launch_context q, pstrf_args how)
{
    static_assert(symmetric_tile::SIDE * symmetric_tile::SIDE == PSTRF_MAX_WHOLE);
    __shared__ __align__(16) double pivot_column[PSTRF_MAX_WHOLE];
    if (!is_due(q))
        return;
    how.invert = how.gives_up = false; /* as they are, but the compiler can now leave that code out */
    const pstrf<T, double> work(q, how);
    const int n = work.n, own = threadIdx.x;
    work.begin();
    symmetric_tile rest;
    rest.each([&](double &entry, int i, int k) { entry = max(i, k) < n ? work.g(k)[i] : 0; });
    double left = own < n ? work.stored.left[own] : 0, least = own < n ? work.stored.least[own] : INFINITY;
    T *out = column<T>(how.out) + own;
    int j = 0;
    for (; j < n; ++j, out += how.out.col_stride) {
        typename pstrf<T, double>::pivot offer;
        work.consider(offer, j, own, left, least);
        const auto chosen = work.template elect<PSTRF_MAX_WHOLE>(offer, j % 2);
        if (chosen.row < 0)
            break;
        rest.share(pivot_column, chosen.row);
        const double inverse = quick_rsqrt(chosen.value);
        __syncthreads();
        const double x =
            least == INFINITY ? 0 : (own == chosen.row ? chosen.value : pivot_column[own]) * inverse;
        left -= x * x;
        least = own == chosen.row ? INFINITY : least;
        if (own < how.out.rows)
            *out = T(x);
        rest.each([&](double &entry, int i, int k) {
            entry = fma(pivot_column[i] * -inverse, pivot_column[k] * inverse, entry);
        });
    }
    if (left < -PSTRF_MAX_NEGATIVE * least)
        work.ask_for_another_try();
    if (own == 0)
        state_of(q).columns = j;
}

static bool holds_panel(const device_caps *caps, resla_dtype sums, int64_t n, int64_t width)
{
    size_t bytes = 0;
    for_type(sums, [&](auto c) { bytes = panel_rows<TYPE_OF(c)>::bytes(n, width); });
    return bytes + PSTF2_STATIC_SHARED <= caps->shared_memory;
}

bool pstrf_can_give_up(const device_caps *caps, resla_dtype sums, int64_t n)
{
    return n > PSTRF_PANEL && holds_panel(caps, sums, n, PSTRF_PANEL);
}

bool pstrf_keeps_g(const device_caps *caps, resla_dtype sums, int64_t n)
{
    return n <= PSTRF_MAX_WHOLE && holds_panel(caps, sums, n, n);
}

void launch_pstrf(launch_context q, pstrf_args how)
{
    const int64_t n = how.out.cols, tiles = ceil_div(n, TILE);
    for_arithmetic(q, how.out.dtype, how.g.dtype != how.out.dtype, [&](auto t, auto c, auto tensor) {
        using C = TYPE_OF(c);
        const auto whole = pstf2_kernel<TYPE_OF(t), C>;
        const size_t square = panel_rows<C>::bytes(how.panel.col_stride, n);
        const size_t panel = panel_rows<C>::bytes(how.panel.col_stride, PSTRF_PANEL);
        const int threads = int(min64(THREADS, ceil_div(n, WARP) * WARP));
        if (how.gives_up)
            return launch(
                whole, q,
                {1, threads,
                 panel_rows<C>::bytes(how.panel.col_stride, min64(PSTRF_PANEL, n / GRAM_EIGH_ONE_IN))},
                how);
        if constexpr (decltype(tensor)::value && !is_complex<C>)
            if (!how.invert && n >= PSTRF_MIN_IN_REGISTERS && n <= PSTRF_MAX_WHOLE)
                return launch(register_pstf2_kernel<TYPE_OF(t)>, q, {1, PSTRF_MAX_WHOLE}, how);
        const bool shares = q.batch > q.caps->multiprocessors && 2 * square < q.caps->shared_memory;
        if ((n <= PSTRF_MAX_WHOLE || shares) && square <= max_dynamic_shared(whole, q.caps->shared_memory))
            return launch(whole, q, {1, threads, square}, how);
        const auto kernel = pstrf_kernel<TYPE_OF(t), C, decltype(tensor)::value>;
        const bool on_chip = panel <= max_dynamic_shared(kernel, q.caps->shared_memory);
        launch_block_group(kernel, q, {tiles * tiles, THREADS, on_chip ? panel : 0},
                           2 * ceil_div(n, PSTRF_PANEL) - 2, how, on_chip);
    });
}
