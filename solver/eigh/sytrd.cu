/* LAPACK's sytrd and hetrd: Householder tridiagonalisation. It is unblocked, as sytd2 is, but arranged in our
 * own way so that a step visits one triangle once, and has one barrier.
 *
 * The indices are dealt, from the last, into classes. A block owns the square tile whose rows are of one
 * class and whose columns are of another, which stands for its mirror image too. It keeps as many columns as
 * fit in shared memory.
 *
 *     classes  0 1 2       With c the current column and M the matrix after it, each block
 *           0  0           1. updates its tile by the last reflector, and multiplies it by c both ways;
 *           1  1 2         2. posts those parts of M c, and its part of M's first column;
 *           2  3 4 5       3. after the barrier, adds up the posts about its own two classes.
 *
 * The reflector's vector v differs from c only in its head, so M v follows from those posts, and with it the
 * update M -= v w^H + w v^H and the next c. Sums have a fixed order. */
#include "solver/eigh/eigh_kernels.h"
#include "solver/householder/larfg.cuh"
#include "solver/householder/step_scale.cuh"
#include "solver/kernels/block_group.cuh"

/* How far a block group's posts go. */
enum reach { ALONE, CLUSTER, GLOBAL };

/* A block's shares of c^H c and c^H M c. */
template <class R>
struct alignas(2 * sizeof(R)) header {
    R length, form;

    DEVICE header operator+(header x) const { return {length + x.length, form + x.form}; }
};

/* One index's entries of the vectors. */
template <class T>
struct alignas(VEC_BYTES) factors {
    T v, w, c;
};

template <class T, reach REACH>
struct sytrd_block {
    using R = real_of<T>;
    using P = vec16<T>;
    static constexpr int HELD = SYTRD_GROUP * SYTRD_STRIP / WARP; /* columns that a lane has in flight */

    const launch_context &q;
    const sytrd_args &how;
    const sytrd_phase &phase;
    P *const chip;
    header<R> *const headers; /* the block's two, and then its warps' */
    const int n, classes;
    int row_class = 0, col_class;
    int j;                    /* the step, whose M begins at index j + 1 */
    int top_class, top_place; /* of that index */

    DEVICE sytrd_block(const launch_context &q, const sytrd_args &how, const sytrd_phase &phase, int j)
        : q(q), how(how), phase(phase), chip(dynamic_shared<P>()),
          headers(reinterpret_cast<header<R> *>(chip + phase.headers_at)), n(int(how.band.rows)),
          classes(REACH == ALONE ? 1 : phase.classes), col_class(REACH == ALONE ? 0 : blockIdx.x), j(j),
          top_class((n - 2 - j) % classes), top_place((n - 2 - j) / classes)
    {
        while (REACH != ALONE && col_class > row_class)
            col_class -= ++row_class;
    }

    DEVICE bool is_mirrored() const { return REACH != ALONE && row_class != col_class; }
    DEVICE int index_of(int own_class, int l) const { return n - 1 - own_class - l * classes; }
    DEVICE int live(int own_class) const { return top_place + (own_class <= top_class); }

    /* v, w and c of the rows, one after the other. */
    DEVICE T *of_rows(int which) const { return chip->at + which * phase.side; }
    DEVICE factors<T> *of_cols() const { return reinterpret_cast<factors<T> *>(chip + phase.factors_at); }
    DEVICE T *sums(int way) const { return chip[phase.sums_at].at + way * phase.side; }
    DEVICE T *dots(int way) const { return chip[phase.dots_at].at + way * phase.side; }

    DEVICE P *tile_column(int k) const
    {
        return k < phase.resident ? chip + phase.tile_at + k * phase.vecs
                                  : reinterpret_cast<P *>(column<T>(how.tiles)) +
                                        int64_t(blockIdx.x * phase.side + k) * phase.pitch;
    }

    DEVICE T &tile(int l, int k) const { return reinterpret_cast<T *>(tile_column(k))[l]; }

    /* ---- Posts. Steps take turns with two sets, so that one barrier is enough. ---- */

    DEVICE T *on_chip(int own_class, int other, int slot) const
    {
        T *const here = chip[phase.posts_at].at + (slot + (REACH == ALONE ? 0 : j % 2 * 3)) * phase.side;
        const int high = max(own_class, other);
        return REACH == ALONE ? here : in_block(here, high * (high + 1) / 2 + min(own_class, other));
    }

    DEVICE T *in_memory(int own_class, int slot) const
    {
        return column<T>(how.posts) + 4 * phase.blocks +
               ((j % 2 * classes + own_class) * (classes + 2) + slot) * phase.side;
    }

    /* The part of M c for one class that comes from the other. */
    DEVICE T *posted_sums(int own_class, int other) const
    {
        return REACH == GLOBAL ? in_memory(own_class, other) : on_chip(own_class, other, own_class < other);
    }

    DEVICE T *posted_c(int own_class) const
    {
        return REACH == GLOBAL ? in_memory(own_class, classes) : on_chip(own_class, own_class, 1);
    }

    DEVICE T *posted_column(int own_class) const
    {
        return REACH == GLOBAL ? in_memory(own_class, classes + 1) : on_chip(own_class, top_class, 2);
    }

    DEVICE header<R> *posted_header(int block) const
    {
        if (REACH == GLOBAL)
            return reinterpret_cast<header<R> *>(column<T>(how.posts)) + j % 2 * phase.blocks + block;
        return REACH == ALONE ? headers : in_block(headers + j % 2, block);
    }

    /* ---- A phase's beginning and end ---- */

    /* Between phases, entry (i, k) of the lower triangle is kept here. */
    DEVICE T &kept(int i, int k) const { return column<T>(how.q.vectors, i)[k - 1]; }

    /* The same entry of the input, where that is finite. */
    DEVICE T given(int i, int k, const scaling<T> &scale, bool finite) const
    {
        const T x = finite ? scale(matrix<T>(how.a)(i, k)) * R(how.negated ? -1 : 1) : make<T>(0);
        return how.conjugated ? conjugate(x) : x;
    }

    DEVICE void clear() const
    {
        for (int i = threadIdx.x; i < phase.sums_at; i += blockDim.x)
            chip[i] = {};
        __syncthreads();
    }

    /* The block's live rows are numbered, and after them its columns if they are of another class. */
    struct place {
        int own_class, l;
        bool is_row, is_live;
    };

    DEVICE int places() const { return is_mirrored() ? live(row_class) + live(col_class) : live(row_class); }

    DEVICE place place_of(int t) const
    {
        const bool is_row = t < live(row_class);
        return {is_row ? row_class : col_class, is_row ? t : t - live(row_class), is_row, t < places()};
    }

    /* A tile on the diagonal also records c as the vector of step `step`. */
    DEVICE void set_factors(place at, factors<T> f, int step) const
    {
        if (at.is_row) {
            of_rows(0)[at.l] = f.v;
            of_rows(1)[at.l] = f.w;
            of_rows(2)[at.l] = f.c;
        }
        if (!at.is_row || !is_mirrored())
            of_cols()[at.l] = {conjugate(f.v), conjugate(f.w), f.c};
        if (const int i = index_of(at.own_class, at.l); !is_mirrored() && i > step)
            column<T>(how.q.vectors, step + 1)[i] = f.c;
    }

    DEVICE void load() const
    {
        constexpr int RUN = 8;
        const scaling<T> scale(q, true);
        const bool finite = is_due(q);
        if (j == 0 && blockIdx.x == 0 && threadIdx.x == 0) {
            householder<T>(make<T>(0), 0).record(how.q, 0);
            column<double>(how.band)[0] = re(given(0, 0, scale, finite));
            state_of(q).columns = finite ? n : 0;
        }
        const int rows = live(row_class), cols = live(col_class);
        for (int l = lane_id(); l < phase.side; l += WARP)
            for (int first = warp_id() * RUN; first < cols; first += warp_count() * RUN) {
                const int i = index_of(row_class, l);
                T held[RUN];
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    const int k = index_of(col_class, first + r), high = max(i, k), low = min(i, k);
                    held[r] = l >= rows || first + r >= cols ? make<T>(0)
                              : j                            ? kept(high, low)
                                                             : given(high, low, scale, finite);
                }
#pragma unroll
                for (int r = 0; r < RUN; ++r)
                    if (const int k = index_of(col_class, first + r); first + r < cols)
                        tile(l, first + r) = i > k   ? held[r]
                                             : i < k ? conjugate(held[r])
                                                     : make<T>(re(held[r]));
            }
        for (int t = threadIdx.x; t < places(); t += blockDim.x) {
            const place at = place_of(t);
            const int i = index_of(at.own_class, at.l);
            set_factors(
                at,
                {make<T>(0), make<T>(0), j ? column<T>(how.q.vectors, j + 1)[i] : given(i, 0, scale, finite)},
                j ? n : 0);
        }
    }

    DEVICE void store() const
    {
        for (int k = warp_id(); k < live(col_class); k += warp_count())
            for (int l = lane_id(); l < live(row_class); l += WARP) {
                const factors<T> by = of_cols()[k];
                const T x = tile(l, k) - of_rows(0)[l] * by.w - of_rows(1)[l] * by.v;
                const int i = index_of(row_class, l), other = index_of(col_class, k);
                if (i >= other)
                    kept(i, other) = x;
                else if (is_mirrored())
                    kept(other, i) = conjugate(x);
            }
    }

    /* ---- A step ---- */

    /* Updates this lane's vec i of a group of columns, and multiplies it by c both ways. */
    template <bool MIRRORED>
    DEVICE void sweep_group(int first, int i, bool alive, const P (&row)[3], P &sum, T *to_dots,
                            bool adds) const
    {
        const int cols = live(col_class), own = first + lane_id() / SYTRD_STRIP;
        const int stride = WARP / SYTRD_STRIP * (first < phase.resident ? phase.vecs : phase.pitch);
        P *const from = tile_column(min(own, cols - 1)) + i;
        P held[HELD];
        factors<T> by[HELD];
        T products[HELD];
#pragma unroll
        for (int g = 0; g < HELD; ++g) {
            const int k = own + g * (WARP / SYTRD_STRIP);
            held[g] = alive && k < cols ? from[g * stride] : P{};
            by[g] = k < cols ? of_cols()[k] : factors<T>{};
        }
#pragma unroll
        for (int g = 0; g < HELD; ++g) {
            held[g] = held[g].plus(-by[g].w, row[0]).plus(-by[g].v, row[1]);
            if (alive && own + g * (WARP / SYTRD_STRIP) < cols)
                from[g * stride] = held[g];
            sum = sum.plus(by[g].c, held[g]);
            products[g] = held[g].dot(row[2], make<T>(0));
        }
        if constexpr (MIRRORED) {
            const T product = quarter_sums<SYTRD_STRIP>(products);
            const int k = own + lane_id() % SYTRD_STRIP / 2 * (WARP / SYTRD_STRIP);
            if (lane_id() % 2 == 0 && k < cols)
                to_dots[k] = adds ? to_dots[k] + product : product;
        }
    }

    DEVICE int live_vecs() const
    {
        return (live(row_class) + P::SIZE - 1) / P::SIZE;
    }

    template <bool MIRRORED>
    DEVICE void sweep(int strip_way, int group_way) const
    {
        const int vecs = live_vecs();
        header<R> shares = {};
        for (int top = group_way < phase.group_ways ? strip_way * SYTRD_STRIP : vecs; top < vecs;
             top += phase.strip_ways * SYTRD_STRIP) {
            const int i = top + lane_id() % SYTRD_STRIP;
            const bool alive = i < vecs;
            P row[3], sum = {};
#pragma unroll
            for (int which = 0; which < 3; ++which)
                row[which] = alive ? chip[which * phase.vecs + i] : P{};
#pragma unroll 1
            for (int first = group_way * SYTRD_GROUP; first < live(col_class);
                 first += phase.group_ways * SYTRD_GROUP)
                sweep_group<MIRRORED>(first, i, alive, row, sum, dots(strip_way),
                                      top > strip_way * SYTRD_STRIP);
            shares.form += re(row[2].dot(sum, make<T>(0)));
            subwarp(2).total(sum);
            if (alive && lane_id() < SYTRD_STRIP) {
                reinterpret_cast<P *>(sums(group_way))[i] = sum;
                shares.length += MIRRORED || group_way ? 0 : re(row[2].dot(row[2], make<T>(0)));
            }
        }
        shares = {MIRRORED ? 0 : warp_sum<SYTRD_STRIP>(shares.length),
                  warp_sum(shares.form) * (MIRRORED ? 2 : 1)};
        if (lane_id() == 0)
            headers[2 + warp_id()] = shares;
    }

    DEVICE void post() const
    {
        const int strips = min(phase.strip_ways, (live_vecs() + SYTRD_STRIP - 1) / SYTRD_STRIP);
        for (int t = threadIdx.x; t < places(); t += blockDim.x) {
            const place at = place_of(t);
            const int other = at.is_row ? col_class : row_class;
            const T *const parts = (at.is_row ? sums(0) : dots(0)) + at.l;
            const T entry = other != top_class ? make<T>(0)
                            : at.is_row        ? tile(at.l, top_place)
                                               : conjugate(tile(top_place, at.l));
            const T c = is_mirrored() ? make<T>(0) : of_rows(2)[at.l];
            T sum = make<T>(0);
#pragma unroll 4
            for (int way = 0; way < (at.is_row ? phase.group_ways : strips); ++way)
                sum = sum + parts[way * phase.side];
            posted_sums(at.own_class, other)[at.l] = sum;
            if (other == top_class)
                posted_column(at.own_class)[at.l] = entry;
            if (!is_mirrored())
                posted_c(at.own_class)[at.l] = c;
        }
        if (warp_id() == warp_count() - 1) {
            constexpr int WARPS = SYTRD_MAX_THREADS / WARP;
            const header<R> own = lane_id() < warp_count() ? headers[2 + lane_id()] : header<R>{};
            const header<R> total = {warp_sum<WARPS>(own.length), warp_sum<WARPS>(own.form)};
            if (lane_id() == 0)
                *posted_header(blockIdx.x) = total;
        }
    }

    /* An index's entries of M c, of M's first column, and of c. All are asked for before any is waited for.
     */
    struct gathered {
        static constexpr int RUN = REACH == ALONE ? 1 : REACH == CLUSTER ? 5 : sizeof(T) > 8 ? 8 : 15;
        T parts[RUN], a, c;

        DEVICE gathered(const sytrd_block &of, place at)
        {
#pragma unroll
            for (int other = 0; other < RUN; ++other)
                parts[other] =
                    at.is_live && other < of.classes ? of.posted_sums(at.own_class, other)[at.l] : make<T>(0);
            a = at.is_live ? of.posted_column(at.own_class)[at.l] : make<T>(0);
            c = at.is_live ? of.posted_c(at.own_class)[at.l] : make<T>(0);
        }

        DEVICE T sum(const sytrd_block &of, place at) const
        {
            T total = parts[0];
#pragma unroll
            for (int other = 1; other < RUN; ++other)
                total = total + parts[other];
            for (int other = RUN; REACH == GLOBAL && at.is_live && other < of.classes; ++other)
                total = total + of.posted_sums(at.own_class, other)[at.l];
            return total;
        }
    };

    /* A warp adds up the headers, and M c's first entry. */
    DEVICE header<R> total_headers(T &top_sum) const
    {
        if constexpr (REACH == ALONE) {
            top_sum = posted_sums(0, 0)[top_place];
            return *posted_header(0);
        } else {
            constexpr int RUN = REACH == CLUSTER ? 1 : 4, LANES = REACH == CLUSTER ? WARP / 2 : WARP;
            const int lane = lane_id() % LANES;
            header<R> held[RUN];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                held[r] = lane + r * WARP < phase.blocks ? *posted_header(lane + r * WARP) : header<R>{};
            top_sum = lane < classes ? posted_sums(top_class, lane)[top_place] : make<T>(0);
#pragma unroll
            for (int r = 1; r < RUN; ++r)
                held[0] = held[0] + held[r];
            for (int block = lane + RUN * WARP; REACH == GLOBAL && block < phase.blocks; block += WARP)
                held[0] = held[0] + *posted_header(block);
            for (int other = lane + WARP; REACH == GLOBAL && other < classes; other += WARP)
                top_sum = top_sum + posted_sums(top_class, other)[top_place];
            top_sum = warp_sum<LANES>(top_sum);
            return {warp_sum<LANES>(held[0].length), warp_sum<LANES>(held[0].form)};
        }
    }

    /* Makes v, w and the next c for this block's classes. */
    DEVICE void combine() const
    {
        if (warp_id() * WARP >= places())
            return;
        place at = place_of(threadIdx.x);
        gathered own(*this, at);
        const T top_c = posted_c(top_class)[top_place];
        const R top_a = re(posted_column(top_class)[top_place]);
        T top_sum;
        const header<R> all = total_headers(top_sum);

        const householder<T> h(top_c, all.length);
        const T tau = h.tau();
        const R form = fma(h.beta, fma(h.beta, top_a, -2 * re(top_sum)), all.form);
        const R along = re(tau * form * conjugate(tau)) / 2;
        const T top_u = top_sum - make<T>(h.beta * top_a);
        const T top_w = tau * top_u - h.head * along;
        for (int t = threadIdx.x; at.is_live; own = gathered(*this, at = place_of(t += blockDim.x))) {
            const T w = tau * (own.sum(*this, at) - own.a * h.beta) - own.c * along;
            const T c = (own.a - own.c * conjugate(top_w) - w * conjugate(h.head)) * step_scale<R>(j + 1);
            const bool is_top = at.own_class == top_class && at.l == top_place;
            set_factors(at, is_top ? factors<T>{} : factors<T>{own.c, w, c}, j + 1);
        }
        if (blockIdx.x == 0 && threadIdx.x == 0) {
            h.record(how.q, j + 1);
            column<double>(how.band, 0)[j + 1] = fma(R(-2), re(h.head * conjugate(top_w)), top_a);
            column<double>(how.band, 1)[j] = h.beta;
        }
    }

    DEVICE void advance()
    {
        ++j;
        top_place -= top_class == 0;
        top_class = (top_class ? top_class : classes) - 1;
    }
};

template <class T, reach REACH>
static __global__ void __launch_bounds__(SYTRD_MAX_THREADS)
    sytrd_kernel(launch_context q, block_group all, sytrd_args how, sytrd_phase phase)
{
    if (REACH != GLOBAL)
        all = {REACH == CLUSTER ? block_group::CLUSTER : block_group::BLOCK, 0, INT_MAX};
    int turn = all.first;
    sytrd_block<T, REACH> work(q, how, phase, phase.first + max(0, turn - 1));
    const int strip_way = warp_id() % phase.strip_ways, group_way = warp_id() / phase.strip_ways;
    work.clear();
    if (turn == 0)
        work.load();
    do {
        if (turn) {
            work.combine();
            work.advance();
        }
        __syncthreads();
        if (work.j == phase.end) {
            if (work.j < work.n - 1)
                work.store();
            if (REACH == CLUSTER)
                all.wait();
            return;
        }
        if (work.is_mirrored())
            work.template sweep<true>(strip_way, group_way);
        else
            work.template sweep<false>(strip_way, group_way);
        __syncthreads();
        work.post();
    } while (all.advance(turn));
}

void launch_sytrd(launch_context q, sytrd_args how, sytrd_phase phase)
{
    const geometry shape = {phase.blocks, phase.threads, size_t(phase.size) * VEC_BYTES};
    for_type(how.a.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        const auto on_chip = phase.blocks > 1 ? sytrd_kernel<T, CLUSTER> : sytrd_kernel<T, ALONE>;
        if (phase.way == EXCHANGE_ON_CHIP)
            launch_together(on_chip, q, shape, block_group::CLUSTER, how, phase);
        else if (phase.way == EXCHANGE_GLOBAL)
            launch_together(sytrd_kernel<T, GLOBAL>, q, shape, block_group::GRID, how, phase);
        else
            for (int turn = 0; turn <= phase.end - phase.first; ++turn)
                launch(sytrd_kernel<T, GLOBAL>, q, shape, {block_group::BLOCK, turn, turn + 1}, how, phase);
    });
}
