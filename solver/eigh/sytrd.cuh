/* LAPACK's sytrd and hetrd: Householder tridiagonalisation. It is unblocked, as sytd2 is, but arranged in our
 * own way so that a step visits one triangle once, and has one exchange.
 *
 * The indices are dealt, from the last, into classes. A block owns the square tile whose rows are of one
 * class and whose columns are of another, which stands for its mirror image too. It keeps as many columns as
 * fit in shared memory.
 *
 *     classes  0 1 2       With c the current column and M the matrix after it, each block
 *           0  0           1. updates its tile by the last reflector, and multiplies it by c both ways;
 *           1  1 2         2. posts those parts of M c, and its part of M's first column;
 *           2  3 4 5       3. adds up the posts about its own two classes.
 *
 * The reflector's vector v differs from c only in its head, so M v follows from those posts, and with it the
 * update M -= v w^H + w v^H and the next c. Sums have a fixed order. */
#pragma once

#include "solver/eigh/eigh_kernels.h"
#include "solver/householder/larfg.cuh"
#include "solver/householder/step_scale.cuh"
#include "solver/kernels/cluster_exchange.cuh"

/* How far a block group's posts go. */
enum reach { ALONE, CLUSTER, GLOBAL };

/* A block's shares of c^H c, of c^H M c, and of M c's first entry. After the last block's comes one whose
 * form is M's first entry, and whose top is c's. */
template <class T>
struct alignas(VEC_BYTES) header {
    real_of<T> length, form;
    T top;

    DEVICE header operator+(header x) const { return {length + x.length, form + x.form, top + x.top}; }
};

template <class T>
DEVICE header<T> from_partner(header<T> x, int mask)
{
    return {from_partner(x.length, mask), from_partner(x.form, mask), from_partner(x.top, mask)};
}

/* What a block has in shared memory about a vec of its rows, or of its columns. A step's time is mostly that
 * of its longest chain of instructions, so all are at fixed distances. */
template <class T, bool HAS_POSTS>
struct vec_record {
    vec16<T> v, w, c;
    vec16<T> parts[SYTRD_WAYS]; /* of M c, from the warps that share it */
};

template <class T>
struct vec_record<T, true> : vec_record<T, false> {
    vec16<T> posts[2][SYTRD_MAX_CLUSTER_CLASSES + 1];
};

template <class T, reach REACH>
struct sytrd_block {
    using R = real_of<T>;
    using P = vec16<T>;
    static constexpr int HELD = SYTRD_PIECE / WARP; /* columns that a lane has in flight */
    static constexpr int HEADER_VECS = sizeof(header<T>) / VEC_BYTES;
    using record = vec_record<T, REACH == CLUSTER>;
    static_assert(sizeof(record) == VEC_BYTES * (REACH == CLUSTER ? SYTRD_CLUSTER_RECORD : SYTRD_RECORD));

    const launch_context &q;
    const sytrd_args &how;
    const sytrd_phase &phase;
    const block_group &all;
    P *const chip;
    const int n, classes, blocks, side, side_vecs;
    int row_class = 0, col_class;
    int j;                    /* the step, whose M begins at index j + 1 */
    int top_class, top_place; /* of that index */

    /* What the first block's last warp has from the last step. */
    T head = {}, recorded_tau = {};
    R beta = 0, diagonal = 0;

    DEVICE sytrd_block(const launch_context &q, const sytrd_args &how, const sytrd_phase &phase,
                       const block_group &all, int j)
        : q(q), how(how), phase(phase), all(all), chip(dynamic_shared<P>()), n(int(how.band.rows)),
          classes(REACH == ALONE ? 1 : phase.classes), blocks(REACH == ALONE ? 1 : phase.blocks),
          side(phase.side), side_vecs(unsigned(side) / P::SIZE), col_class(REACH == ALONE ? 0 : blockIdx.x),
          j(j), top_class((n - 2 - j) % classes), top_place((n - 2 - j) / classes)
    {
        while (REACH != ALONE && col_class > row_class)
            col_class -= ++row_class;
    }

    DEVICE bool is_mirrored() const { return REACH != ALONE && row_class != col_class; }
    DEVICE int index_of(int own_class, int l) const { return n - 1 - own_class - l * classes; }
    DEVICE int live(int own_class) const { return top_place + (REACH == ALONE || own_class <= top_class); }
    DEVICE int live_vecs(int own_class) const { return unsigned(live(own_class) + P::SIZE - 1) / P::SIZE; }
    DEVICE static P *as_vecs(T *x) { return reinterpret_cast<P *>(x); }

    /* The rows' records, and then those of the columns if they are of another class. */
    DEVICE record &at(int i) const { return reinterpret_cast<record *>(chip)[i]; }
    DEVICE record &holding(unsigned t) const { return at(t / P::SIZE); }
    DEVICE static T &entry(P &of, unsigned t) { return of.at[t % P::SIZE]; }
    DEVICE int first_col() const { return is_mirrored() ? side : 0; }

    /* A tile is in pieces of a strip and a group, each laid out as a warp reads it. */
    template <bool RESIDENT>
    DEVICE P *piece(int strip, int group) const
    {
        const int at = (group * phase.strips + strip) * SYTRD_PIECE;
        return RESIDENT ? chip + phase.tile_at + at
                        : as_vecs(column<T>(how.tiles)) +
                              int64_t(blockIdx.x) * phase.groups * phase.strips * SYTRD_PIECE + at;
    }

    DEVICE P *tile_vec(unsigned i, unsigned k) const
    {
        const int strip = i / SYTRD_STRIP, group = k / SYTRD_GROUP;
        return (group < phase.resident ? piece<true>(strip, group) : piece<false>(strip, group)) +
               k % HELD * WARP + k % SYTRD_GROUP / HELD * SYTRD_STRIP + i % SYTRD_STRIP;
    }

    DEVICE T &tile(unsigned l, unsigned k) const { return tile_vec(l / P::SIZE, k)->at[l % P::SIZE]; }

    /* An entry of the records. */
    struct place {
        int own_class, l;
    };

    DEVICE place place_of(int t) const
    {
        return REACH == ALONE || t < side ? place{row_class, t} : place{col_class, t - side};
    }

    DEVICE int places() const { return is_mirrored() ? side + live(col_class) : live(row_class); }

    /* ---- Posts. Steps take turns with two sets. A class has a slot for M's first column, and then one for
     * the part of M c that comes from each class. A block that is alone needs none. ---- */

    DEVICE int set() const { return (j - phase.first) & 1; }

    DEVICE T *global_slot(int own_class, int slot) const
    {
        return column<T>(how.posts) + 2 * (blocks + 1) * HEADER_VECS * P::SIZE +
               ((set() * classes + own_class) * (classes + 1) + slot) * side;
    }

    DEVICE header<T> *warp_headers() const { return reinterpret_cast<header<T> *>(chip + phase.headers_at); }

    DEVICE header<T> *headers() const
    {
        if (REACH == GLOBAL)
            return reinterpret_cast<header<T> *>(column<T>(how.posts)) + set() * (blocks + 1);
        return warp_headers() + (REACH == ALONE ? 0 : (1 + set()) * SYTRD_HEADERS);
    }

    DEVICE int last_header() const { return REACH == GLOBAL ? blocks : SYTRD_HEADERS - 1; }

    DEVICE cluster_exchange exchange_of(int which) const
    {
        return {reinterpret_cast<unsigned long long *>(chip + phase.barriers_at) + which, all,
                unsigned(j - phase.first) / 2};
    }

    DEVICE cluster_exchange exchange() const { return exchange_of(set()); }

    DEVICE void post(int own_class, int slot, int i, const P &message) const
    {
        if constexpr (REACH == GLOBAL) {
            as_vecs(global_slot(own_class, slot))[i] = message;
        } else if constexpr (REACH == CLUSTER) {
            P *const as_row = &at(i).posts[set()][slot], *const as_col =
                                                             &at(side_vecs + i).posts[set()][slot];
            const int diagonal_row = own_class * (own_class + 1) / 2;
#pragma unroll
            for (int other = 0; other < SYTRD_MAX_CLUSTER_CLASSES; ++other)
                if (other < 2 || other < classes)
                    exchange().send(own_class < other ? other * (other + 1) / 2 + own_class
                                                      : diagonal_row + other,
                                    own_class < other ? as_col : as_row, message);
        }
    }

    /* By a whole warp. */
    DEVICE void post(int sender, const header<T> &message) const
    {
        if (REACH != CLUSTER && lane_id() == 0)
            headers()[sender] = message;
        if (REACH == CLUSTER && lane_id() < blocks) {
            P vecs[HEADER_VECS];
            memcpy(vecs, &message, sizeof vecs);
#pragma unroll
            for (int i = 0; i < HEADER_VECS; ++i)
                exchange().send(lane_id(), reinterpret_cast<P *>(headers() + sender) + i, vecs[i]);
        }
    }

    /* Waits for the step's posts, which are on the chip. */
    DEVICE void receive() const
    {
        const int vecs = live_vecs(row_class) + (is_mirrored() ? live_vecs(col_class) : 0);
        exchange().receive((classes + 1) * vecs + (blocks + 1) * HEADER_VECS);
    }

    /* ---- A phase's beginning and end ---- */

    /* Between phases, entry (i, k) of the lower triangle is kept here. */
    DEVICE T &kept(int i, int k) const
    {
        return column<T>(how.q.vectors, i)[k - 1];
    }

    /* The same entry of the input, for a matrix that is due. */
    DEVICE T given(int i, int k, const scaling<T> &scale, bool due) const
    {
        const T x = due ? scale(matrix<T>(how.a)(i, k)) * R(how.negated ? -1 : 1) : make<T>(0);
        return how.conjugated ? conjugate(x) : x;
    }

    DEVICE void load_records() const
    {
        for (int i = threadIdx.x; i < phase.barriers_at; i += blockDim.x)
            chip[i] = {};
        __syncthreads();
        const scaling<T> scale(q, how.is_input);
        for (int t = threadIdx.x; t < places(); t += blockDim.x)
            if (const place own = place_of(t); own.l < live(own.own_class)) {
                const int i = index_of(own.own_class, own.l);
                entry(holding(t).c, t) =
                    j ? column<T>(how.q.vectors, j + 1)[i] : given(i, 0, scale, is_due(q));
            }
    }

    /* As the vector of the step's reflector. */
    DEVICE void store_c() const
    {
        T *const last = column<T>(how.q.vectors, j + 1) + index_of(row_class, 0);
#pragma unroll 1
        for (int l = threadIdx.x; !is_mirrored() && l < live(row_class); l += blockDim.x)
            last[-l * classes] = entry(holding(l).c, l);
    }

    DEVICE void load_tile() const
    {
        constexpr int RUN = 8;
        const scaling<T> scale(q, how.is_input);
        const bool due = is_due(q);
        if (j == 0 && blockIdx.x == 0 && threadIdx.x == 0) {
            householder<T>(make<T>(0), 0).record(how.q, 0);
            column<double>(how.band)[0] = re(given(0, 0, scale, due));
            if (due)
                state_of(q).columns = n;
        }
        for (int l = lane_id(); l < phase.strips * SYTRD_STRIP * P::SIZE; l += WARP)
            for (int first = warp_id() * RUN; first < phase.groups * SYTRD_GROUP;
                 first += warp_count() * RUN) {
                const int i = index_of(row_class, l), cols = l < live(row_class) ? live(col_class) : 0;
                T held[RUN];
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    const int k = index_of(col_class, first + r), high = max(i, k), low = min(i, k);
                    held[r] = first + r >= cols ? make<T>(0)
                              : j               ? kept(high, low)
                                                : given(high, low, scale, due);
                }
                T *const to = &tile(l, first);
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    const int k = index_of(col_class, first + r);
                    to[(r % HELD * WARP + r / HELD * SYTRD_STRIP) * P::SIZE] = i > k   ? held[r]
                                                                               : i < k ? conjugate(held[r])
                                                                                       : make<T>(re(held[r]));
                }
            }
    }

    DEVICE void store_tile() const
    {
#pragma unroll 1
        for (int k = warp_id(); k < live(col_class); k += warp_count())
#pragma unroll 1
            for (int l = lane_id(); l < live(row_class); l += WARP) {
                record &row = holding(l), &col = holding(first_col() + k);
                const T x = tile(l, k) - entry(row.v, l) * conjugate(entry(col.w, k)) -
                            entry(row.w, l) * conjugate(entry(col.v, k));
                const int i = index_of(row_class, l), other = index_of(col_class, k);
                if (i >= other)
                    kept(i, other) = x;
                else if (is_mirrored())
                    kept(other, i) = conjugate(x);
            }
    }

    /* ---- A step. Rows and columns that are finished or missing have zeros for v, w and c. ---- */

    /* A lane's vec of a strip, on its way along the groups. */
    struct strip_lane {
        P v, w, c, sum;
        int way;
        bool adds; /* to the column sums of the warp's last strip */
    };

    /* Updates a piece, and multiplies it by c both ways. */
    template <bool MIRRORED>
    DEVICE void sweep_piece(strip_lane &own, P *vecs, int group, bool alive) const
    {
        constexpr int GROUP_VECS = SYTRD_GROUP / P::SIZE, HELD_VECS = HELD / P::SIZE;
        record *const cols = &at((MIRRORED ? side_vecs : 0) + group * GROUP_VECS);
        const record *const of_held = cols + lane_id() / SYTRD_STRIP * HELD_VECS;
        P held[HELD], v[HELD_VECS], w[HELD_VECS], c[HELD_VECS];
        T products[HELD];
#pragma unroll
        for (int g = 0; g < HELD; ++g)
            held[g] = alive ? vecs[g * WARP] : P{};
#pragma unroll
        for (int i = 0; i < HELD_VECS; ++i) {
            v[i] = of_held[i].v;
            w[i] = of_held[i].w;
            c[i] = of_held[i].c;
        }
#pragma unroll
        for (int g = 0; g < HELD; ++g) {
            const int i = g / P::SIZE, e = g % P::SIZE;
            held[g] = held[g].plus(-conjugate(w[i].at[e]), own.v).plus(-conjugate(v[i].at[e]), own.w);
            own.sum = own.sum.plus(c[i].at[e], held[g]);
            products[g] = held[g].dot(own.c, make<T>(0));
        }
#pragma unroll
        for (int g = 0; g < HELD; ++g)
            if (alive)
                vecs[g * WARP] = held[g];
        if constexpr (MIRRORED) {
            const unsigned k = lane_id() / 2;
            T &dot = entry(cols[k / P::SIZE].parts[own.way], k);
            const T before = own.adds && lane_id() % 2 == 0 ? dot : make<T>(0),
                    product = quarter_sums<SYTRD_STRIP>(products);
            if (lane_id() % 2 == 0)
                dot = before + product;
        }
    }

    /* A warp that has column sums makes them even from a strip that is finished. */
    template <bool MIRRORED>
    DEVICE void sweep(int strip_way, int group_way) const
    {
        const int vecs = live_vecs(row_class),
                  groups = unsigned(live(col_class) + SYTRD_GROUP - 1) / SYTRD_GROUP;
        R length = 0, form = 0;
        if (group_way >= phase.group_ways)
            return;
#pragma unroll 1
        for (int strip = strip_way; strip * SYTRD_STRIP < vecs || (MIRRORED && strip == strip_way);
             strip += phase.strip_ways) {
            const int i = strip * SYTRD_STRIP + lane_id() % SYTRD_STRIP;
            strip_lane own = {at(i).v, at(i).w, at(i).c, {}, strip_way, strip != strip_way};
            int group = group_way;
#pragma unroll 1
            for (; group < min(groups, phase.resident); group += phase.group_ways)
                sweep_piece<MIRRORED>(own, piece<true>(strip, group) + lane_id(), group, true);
#pragma unroll 1
            for (; group < groups; group += phase.group_ways)
                sweep_piece<MIRRORED>(own, piece<false>(strip, group) + lane_id(), group, i < vecs);
            subwarp(2).total(own.sum);
            if (lane_id() < SYTRD_STRIP)
                at(i).parts[group_way] = own.sum;
            form += re(own.c.dot(own.sum, make<T>(0)));
            length += MIRRORED ? 0 : re(own.c.dot(own.c, make<T>(0)));
        }
        form = warp_sum<SYTRD_STRIP>(form);
        length = MIRRORED ? 0 : warp_sum<SYTRD_STRIP>(length);
        if (lane_id() == 0)
            warp_headers()[warp_id()] = {group_way ? 0 : length, MIRRORED ? 2 * form : form, make<T>(0)};
    }

    DEVICE static P added_up(const record &of)
    {
        return (of.parts[0] + of.parts[1]) + (of.parts[2] + of.parts[3]);
    }

    DEVICE T added_up(unsigned t) const
    {
        record &of = holding(t);
        return (entry(of.parts[0], t) + entry(of.parts[1], t)) +
               (entry(of.parts[2], t) + entry(of.parts[3], t));
    }

    /* Of 16 headers, some of which are zeros, by a whole warp. */
    DEVICE static header<T> sum_of(const header<T> *sixteen)
    {
        const header<T> *const own = sixteen + lane_id() % 4;
        return warp_sum<4>((own[0] + own[4]) + (own[8] + own[12]));
    }

    /* The block's, by a whole warp. */
    DEVICE header<T> own_header() const
    {
        const bool has_top = REACH == ALONE || row_class == top_class || col_class == top_class;
        const T top = has_top ? added_up((row_class == top_class ? 0 : side) + top_place) : make<T>(0);
        const header<T> sum = sum_of(warp_headers());
        return {sum.length, sum.form, top};
    }

    DEVICE header<T> first_entries() const
    {
        return {0, re(tile(top_place, top_place)), entry(holding(top_place).c, top_place)};
    }

    /* Vec i of M's first column, for the class that is not that column's. */
    DEVICE P top_column(int i) const
    {
        if (col_class == top_class)
            return *tile_vec(i, top_place);
        const T *const first = &tile(top_place, i * P::SIZE);
        P row;
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            row.at[e] = conjugate(first[e * WARP * P::SIZE]);
        return row;
    }

    /* A warp takes a header, or 32 vecs: of M's first column, of the rows' sums, or of the columns'. */
    DEVICE void post_all() const
    {
#pragma unroll 1
        for (unsigned turn = warp_id(); int(turn / 4 * WARP) < side_vecs; turn += warp_count()) {
            const int kind = turn % 4, i = turn / 4 * WARP + lane_id();
            if (turn == 0) {
                post(blockIdx.x, own_header());
            } else if (kind == 1) {
                const int own_class = col_class == top_class ? row_class : col_class;
                if ((col_class == top_class || row_class == top_class) && i < live_vecs(own_class))
                    post(own_class, 0, i, top_column(i));
            } else if (kind == 2 || (kind == 3 && is_mirrored())) {
                const int own_class = kind == 2 ? row_class : col_class;
                if (i < live_vecs(own_class))
                    post(own_class, 1 + row_class + col_class - own_class, i,
                         added_up(at(kind == 2 ? i : side_vecs + i)));
            } else if (turn == 3 && row_class == top_class) {
                post(last_header(), first_entries());
            }
        }
    }

    /* An index's entries of M c, of M's first column, and of c. All are asked for before any is waited for.
     */
    struct gathered {
        static constexpr int RUN = REACH == ALONE     ? SYTRD_WAYS
                                   : REACH == CLUSTER ? SYTRD_MAX_CLUSTER_CLASSES
                                   : sizeof(T) > 8    ? 8
                                                      : 15;
        const T *rest = nullptr;
        T parts[RUN] = {}, a = make<T>(0), c = make<T>(0);
        bool is_live, is_top;

        DEVICE gathered(const sytrd_block &of, int t)
        {
            const place own = of.place_of(t);
            is_live = t < of.places() && own.l < of.live(own.own_class);
            is_top = own.own_class == of.top_class && own.l == of.top_place;
            if (!is_live)
                return;
            record &held = of.holding(t);
            c = entry(held.c, t);
            if constexpr (REACH == GLOBAL)
                rest = of.global_slot(own.own_class, 0) + own.l;
#pragma unroll
            for (int slot = 0; slot <= RUN; ++slot) {
                T &to = slot ? parts[slot - 1] : a;
                if constexpr (REACH == ALONE)
                    to = slot ? entry(held.parts[slot - 1], t) : of.tile(t, of.top_place);
                else if constexpr (REACH == CLUSTER)
                    to = entry(held.posts[of.set()][slot], t);
                else if (slot <= of.classes)
                    to = rest[slot * of.side];
            }
        }

        DEVICE T sum(const sytrd_block &of) const
        {
            T totals[2] = {parts[0], parts[1]};
#pragma unroll
            for (int other = 2; other < RUN; ++other)
                totals[other % 2] = totals[other % 2] + parts[other];
#pragma unroll 1
            for (int other = RUN; REACH == GLOBAL && is_live && other < of.classes; ++other)
                totals[0] = totals[0] + rest[(1 + other) * of.side];
            return totals[0] + totals[1];
        }
    };

    /* By a whole warp. */
    DEVICE header<T> total_headers() const
    {
        if constexpr (REACH != GLOBAL) {
            return REACH == ALONE ? own_header() : sum_of(headers());
        } else {
            constexpr int RUN = 4;
            header<T> held[RUN];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                held[r] = lane_id() + r * WARP < blocks ? headers()[lane_id() + r * WARP] : header<T>{};
            header<T> sum = (held[0] + held[1]) + (held[2] + held[3]);
#pragma unroll 1
            for (int block = lane_id() + RUN * WARP; block < blocks; block += WARP)
                sum = sum + headers()[block];
            return warp_sum(sum);
        }
    }

    /* A block that is alone sets c's first entry aside, since the next step overwrites it as others read it.
     */
    DEVICE void keep_top() const
    {
        if (threadIdx.x == blockDim.x - 1)
            headers()[last_header()].top = entry(holding(top_place).c, top_place);
    }

    /* Makes v, w and the next c for this block's classes, and moves on to that step. */
    DEVICE void combine()
    {
        const bool records = blockIdx.x == 0 && warp_id() == warp_count() - 1;
        if (warp_id() * WARP < places() || records) {
            header<T> first = headers()[last_header()];
            if (REACH == ALONE)
                first.form = re(tile(top_place, top_place));
            gathered own(*this, threadIdx.x);
            const header<T> total = total_headers();
            const householder<T> h(first.top, total.length);
            const T tau = h.tau();
            const R form = fma(h.beta, fma(h.beta, first.form, -2 * re(total.top)), total.form);
            const R along = re(tau * form * conjugate(tau)) / 2;
            const T top_w = tau * (total.top - make<T>(h.beta * first.form)) - h.head * along;
#pragma unroll 1
            for (int t = threadIdx.x;; own = gathered(*this, t)) {
                const T w = tau * (own.sum(*this) - own.a * h.beta) - own.c * along;
                const T c = (own.a - own.c * conjugate(top_w) - w * conjugate(h.head)) * step_scale<R>(j + 1);
                if (own.is_live) {
                    entry(holding(t).v, t) = own.is_top ? make<T>(0) : own.c;
                    entry(holding(t).w, t) = own.is_top ? make<T>(0) : w;
                    entry(holding(t).c, t) = own.is_top ? make<T>(0) : c;
                }
                if ((t += blockDim.x) >= places())
                    break;
            }
            head = h.head;
            recorded_tau = tau;
            beta = h.beta;
            diagonal = fma(R(-2), re(h.head * conjugate(top_w)), first.form);
        }
        ++j;
        top_place -= top_class == 0;
        top_class = REACH == ALONE ? 0 : (top_class ? top_class : classes) - 1;
    }

    /* Comes where the block would otherwise wait. */
    DEVICE void record_step() const
    {
        if (blockIdx.x != 0 || threadIdx.x != blockDim.x - 1)
            return;
        column<T>(how.q.heads)[j] = head;
        column<T>(how.q.taus)[j] = recorded_tau;
        column<double>(how.band, 0)[j] = diagonal;
        column<double>(how.band, 1)[j - 1] = beta;
    }
};
