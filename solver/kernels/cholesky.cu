/* Blocked Cholesky factorisation that stops at the numerical rank (Lucas, LAPACK Working Note 161).
 * A team owns a matrix. Its first block factors a panel, a thread a row; then all blocks update the rest.
 * Rows are never swapped: Jacobi does not care for their order, so an eliminated row is only marked.
 *
 * To invert, an identity is stacked under the matrix and undergoes the same column operations. */
#include "solver/kernels/team.cuh"
#include "solver/kernels/tile.cuh"

constexpr int THREADS = 256;

template <class T, class C>
struct cholesky {
    using R = real_of<C>;

    const queue &q;
    const factoring &how;
    const int n, rows;
    /* Of each row: what is left of its diagonal entry; and the level that this must exceed to be a pivot,
     * infinite once it has been one. Under the identity: minus the row's squared length, and its limit. */
    double *const left, *const least;

    DEVICE cholesky(const queue &q, const factoring &how)
        : q(q), how(how), n(int(how.invert ? within_rank(q, how.out.cols) : how.out.cols)),
          rows(how.invert ? 2 * n : n), left(column<double>(how.ledger, 0)),
          least(column<double>(how.ledger, 1))
    {
    }

    DEVICE void begin() const
    {
        double trace = 0;
        for (int i = threadIdx.x; i < n; i += THREADS)
            trace += re(column<C>(how.g, i)[i]);
        const double noise = noise_level<T>(block_sum(trace), n);
        /* Below this share of its first value, a diagonal entry is rounding error of the data or the sums. */
        const double share = std::is_same_v<T, C> ? 8 * epsilon<T> : squared(double(epsilon<T>));
        for (int i = threadIdx.x; i < rows; i += THREADS) {
            const double diagonal = re(column<C>(how.g, i % n)[i % n]);
            left[i] = i < n ? diagonal : 0;
            least[i] = i >= n ? -POLISH_MOST_INFLATION / diagonal
                              : fmax(share * diagonal, how.invert ? POLISH_LEAST_PIVOT : noise);
            for (int j = 0; i >= n && j < n; ++j)
                column<C>(how.g, j)[i] = make<C>(i - n == j);
        }
        if (threadIdx.x == 0 && !how.invert)
            state_of(q).noise = noise;
    }

    struct pivot {
        int row = -1;
        double value = 0;
    };

    /* Offers a row as the pivot of column j. */
    DEVICE void consider(pivot &best, int j, int i, double value, double level) const
    {
        if ((how.invert ? i == j && j < n : value > best.value) && value > level)
            best = {i, value};
    }

    /* The best of the threads' offers, judged on its leading bits. Turns alternate buffers, so that one
     * barrier is enough. */
    DEVICE static pivot elect(pivot offer, int turn)
    {
        __shared__ int offered_rows[2][THREADS];
        __shared__ double offered_values[2][THREADS];
        __shared__ unsigned keys[2][THREADS / WARP];
        offered_rows[turn][threadIdx.x] = offer.row;
        offered_values[turn][threadIdx.x] = offer.value;
        unsigned key =
            warp_max(unsigned(__double2hiint(offer.value)) / THREADS * THREADS + (THREADS - 1 - threadIdx.x));
        if (lane_id() == 0)
            keys[turn][warp_id()] = key;
        __syncthreads();
#pragma unroll
        for (int warp = 0; warp < THREADS / WARP; ++warp)
            key = max(key, keys[turn][warp]);
        const int winner = THREADS - 1 - key % THREADS;
        return {offered_rows[turn][winner], offered_values[turn][winner]};
    }

    /* Computes column j, the panel's column t, and returns this thread's offer for the next. */
    DEVICE pivot eliminate(pivot chosen, int j, int t) const
    {
        const C *source = column<C>(how.g, chosen.row);
        C *panel = column<C>(how.panel);
        const int stride = int(how.panel.col_stride);
        const double inverse = rsqrt(chosen.value);
        pivot best;
        for (int i = threadIdx.x; i < rows; i += THREADS) {
            const C entry = source[i];
            double level = least[i], value = left[i];
            C sum = make<C>(0);
#pragma unroll 8
            for (int s = 0; s < t; ++s)
                sum = multiply_add(panel[i + s * stride], conjugate(panel[chosen.row + s * stride]), sum);
            C x = level == INFINITY ? make<C>(0) : (entry - sum) * R(inverse);
            if (i == chosen.row) {
                x = make<C>(chosen.value * inverse);
                least[i] = level = INFINITY;
            }
            panel[i + t * stride] = x;
            left[i] = value -= squared(x);
            if (i >= rows - n)
                column<T>(how.out, j)[i - (rows - n)] = convert<T>(x);
            if (i < n)
                consider(best, j + 1, i, value, level);
            else if (value < level)
                ask_for_another_polish();
        }
        for (int i = n + threadIdx.x; !how.invert && i < how.out.rows; i += THREADS)
            column<T>(how.out, j)[i] = make<T>(0);
        return best;
    }

    DEVICE void ask_for_another_polish() const
    {
        if (q.step == STEP_POLISH)
            atomicOr(&state_of(q).steps, unsigned(STEP_POLISH_AGAIN));
        else
            state_of(q).code = RESLA_ERROR_NO_CONVERGENCE;
    }

    DEVICE void factor_panel(int first) const
    {
        pivot offer;
        for (int i = threadIdx.x; i < n; i += THREADS)
            consider(offer, first, i, left[i], least[i]);
        int j = first;
        for (; j < first + CHOLESKY_PANEL; ++j) {
            const pivot chosen = elect(offer, j % 2);
            if (chosen.row < 0)
                break;
            offer = eliminate(chosen, j, j - first);
        }
        if (threadIdx.x == 0) {
            state_of(q).columns = j;
            if (how.invert && j < min(n, first + CHOLESKY_PANEL))
                state_of(q).rank = j;
        }
    }

    /* After `done` columns. Without pivoting, only later columns matter, and only rows that are not yet zero.
     */
    template <bool TENSOR>
    DEVICE void update(int done) const
    {
        const int skipped = how.invert ? done : 0, height = how.invert ? n : rows;
        const int row_tiles = (height + TILE - 1) / TILE, col_tiles = (n - skipped + TILE - 1) / TILE;
        const C *panel = column<C>(how.panel);
        for (int item = blockIdx.x; item < row_tiles * col_tiles; item += gridDim.x) {
            const int top = skipped + item % row_tiles * TILE, first = skipped + item / row_tiles * TILE;
            const strip<C> a = {panel + top, 1, how.panel.col_stride, skipped + height - top, false};
            const strip<C> b = {panel + first, 1, how.panel.col_stride, n - first, true};
            tile<C, TENSOR, THREADS> sums;
            sums.multiply(a, unscaled(), b, CHOLESKY_PANEL);
            C *corner = column<C>(how.g, first) + top;
            sums.change(a.width, b.width,
                        [&](int i, int j, C sum) { return corner[i + j * how.g.col_stride] - sum; });
            sums.each(a.width, b.width, [&](int i, int j, C sum) { corner[i + j * how.g.col_stride] = sum; });
        }
    }
};

template <class T, class C, bool TENSOR>
static __global__ void __launch_bounds__(THREADS) cholesky_kernel(queue q, team all, factoring how)
{
    if (!is_due(q))
        return;
    int phase = all.first;
    do {
        const int done = (phase + 1) / 2 * CHOLESKY_PANEL;
        if (phase % 2) {
            const cholesky<T, C> work(q, how);
            if (state_of(q).columns != done || done >= work.n)
                return;
            work.template update<TENSOR>(done);
        } else if (blockIdx.x == 0) {
            const cholesky<T, C> work(q, how);
            if (phase == 0)
                work.begin();
            if (phase == 0 || (state_of(q).columns == done && done < work.n))
                work.factor_panel(done);
        }
    } while (all.advance(phase));
}

void launch_cholesky(queue q, factoring how)
{
    const int64_t n = how.out.cols, tiles = ceil_div(n, TILE);
    for_arithmetic(q, how.out.dtype, how.g.dtype != how.out.dtype, [&](auto t, auto c, auto tensor) {
        launch_team(cholesky_kernel<TYPE_OF(t), TYPE_OF(c), decltype(tensor)::value>, q,
                    {tiles * tiles, THREADS}, 2 * ceil_div(n, CHOLESKY_PANEL) - 2, how);
    });
}
