/* LAPACK's gebrd: Householder bidiagonalisation (Golub and Kahan, 1965). It is unblocked, as gebd2 is, but
 * arranged in our own way so that a step visits each column once.
 *
 * The blocks of a group own whole columns, dealt from the last. They keep as many as fit in shared memory,
 * and all have the current column c. The rest come from global memory a chunk at a time; where they would be
 * many, labrd.cu does the work. In a step, each block
 *
 *   1. takes the dot product of c with each of its columns, which gives that column's entry r of the new row;
 *   2. updates its columns by both reflectors, and adds them up with weights conj(r);
 *   3. totals one slice of the blocks' sums. Over the row's length, that total is the next column.
 *
 * So the right reflector is never waited for: it subtracts r x from each column, with x the change in the
 * next column, and the next step does that along with its own work. Sums have a fixed order. */
#pragma once

#include "solver/bidiagonal/gebrd_step.cuh"
#include "solver/kernels/cluster_exchange.cuh"

/* What a step adds to a column: of_x x + of_c c. And its entry in the step's row, times step_scale. */
template <class T>
struct alignas(VEC_BYTES) factors {
    T of_x, of_c, entry;

    DEVICE const vec16<T> &update(vec16<T> &piece, const vec16<T> &c, const vec16<T> &x, vec16<T> &sum) const
    {
        piece = piece.plus(of_x, x).plus(of_c, c);
        sum = sum.plus(conjugate(entry), piece);
        return piece;
    }
};

template <class T, bool ON_CHIP>
struct gebrd_block {
    using P = vec16<T>;
    static constexpr int GROUP = 4; /* columns that a lane has in flight */

    matrix_state &state;
    const gebrd_args &how;
    const gebrd_phase &phase;
    cluster_exchange sums_exchange, vectors_exchange;
    const int n, blocks, block;
    const unsigned per_slice;
    P *const chip;
    const P *c, *x;
    int j; /* the step */
    int live,
        next; /* this block's columns after the step's, and the block that owns the first of all those */

    DEVICE gebrd_block(const launch_context &q, const gebrd_args &how, const gebrd_phase &phase,
                       const block_group &all, P *chip, unsigned long long *barriers)
        : state(state_of(q)), how(how),
          phase(phase), sums_exchange{barriers, all}, vectors_exchange{barriers + 1, all},
          n(int(how.band.rows)), blocks(phase.blocks), block(blocks > 1 ? blockIdx.x : 0),
          per_slice(0x7fffffffu / phase.slice + 1), chip(chip), c(chip + phase.vectors_at),
          x(c + phase.pitch), j(phase.first + all.first / 2), live((n - 2 - j - block + blocks) / blocks),
          next((n - 2 - j + blocks) % blocks)
    {
    }

    DEVICE int number(int l) const { return n - 1 - block - l * blocks; }
    DEVICE int vec_of(int row) const { return int(unsigned(row) / P::SIZE) - phase.top; }
    DEVICE T entry(const P *v, int row) const { return v[vec_of(row)].at[unsigned(row) % P::SIZE]; }
    DEVICE factors<T> &factors_of(int l) const { return reinterpret_cast<factors<T> *>(chip)[l]; }
    DEVICE T *dots(int l) const
    {
        return reinterpret_cast<T *>(chip + phase.dots_at) + (l + 2) * ((1 << phase.segment_ways) | 1);
    }

    DEVICE P *in_memory(int number) const
    {
        return reinterpret_cast<P *>(column<T>(how.left.vectors, number)) + phase.top;
    }

    template <bool RESIDENT>
    DEVICE P *place(int l) const
    {
        return RESIDENT ? chip + phase.vectors_at + (l + 2) * phase.pitch : in_memory(number(l));
    }

    DEVICE P *owned(int l) const { return ON_CHIP || l < phase.resident ? place<true>(l) : place<false>(l); }

    /* A block's sums, or after them the next column, and then x. On the chip, only this block's slice. */
    DEVICE P *posted(int sender) const
    {
        return ON_CHIP ? chip + phase.partials_at + blocks + 1 + sender * phase.slice
                       : reinterpret_cast<P *>(column<T>(how.partials, sender));
    }

    /* A block's share of the row's squared length, or after them the row's first entry. */
    DEVICE P *headers() const
    {
        return ON_CHIP ? chip + phase.partials_at : reinterpret_cast<P *>(column<T>(how.headers));
    }

    DEVICE void post(int sender, int i, const P &message) const
    {
        if constexpr (ON_CHIP) {
            const int receiver = blocks > 1 ? __umulhi(2 * i, per_slice) : 0;
            sums_exchange.send(receiver, posted(sender) + i - receiver * phase.slice, message);
        } else {
            posted(sender)[i] = message;
        }
    }

    /* Calls with(l, i) for the vecs from `begin` on of the first `count` columns. */
    template <class F>
    DEVICE void each_vec(int count, int begin, F with) const
    {
        for (int l = warp_id(); l < count; l += warp_count())
#pragma unroll 4
            for (int i = begin + lane_id(); i < phase.vecs; i += WARP)
                with(l, i);
    }

    DEVICE void load() const
    {
        each_vec(min(live, phase.resident), 0, [&](int l, int i) { owned(l)[i] = in_memory(number(l))[i]; });
        for (int l = threadIdx.x; l < live; l += blockDim.x)
            factors_of(l).entry =
                j > phase.first ? conjugate(column<T>(how.right.vectors, j)[number(l)]) : make<T>(0);
        if (j == 0 && threadIdx.x == 0)
            householder<T>(make<T>(0), 0).record(how.right, 0);
    }

    /* A phase starts with nothing left to subtract, so any finite x will do. */
    DEVICE void fetch_vectors()
    {
        const P *from_c = in_memory(j), *from_x = ON_CHIP || j == phase.first ? from_c : posted(blocks + 1);
        if (ON_CHIP || phase.vectors_at) {
#pragma unroll 1
            for (int i = vec_of(j) + threadIdx.x; i < phase.vecs; i += 2 * blockDim.x) {
                const int at[] = {i, min(i + int(blockDim.x), phase.vecs - 1)};
                const P of_c[] = {from_c[at[0]], from_c[at[1]]}, of_x[] = {from_x[at[0]], from_x[at[1]]};
#pragma unroll
                for (int e = 0; e < 2; ++e)
                    if (i + e * int(blockDim.x) < phase.vecs) {
                        chip[phase.vectors_at + at[e]] = of_c[e];
                        chip[phase.vectors_at + phase.pitch + at[e]] = of_x[e];
                    }
            }
        } else {
            c = from_c;
            x = from_x;
        }
        __syncthreads();
    }

    DEVICE void store() const
    {
        each_vec(live, vec_of(j), [&](int l, int i) {
            in_memory(number(l))[i] = owned(l)[i].plus(-factors_of(l).entry, x[i]);
        });
    }

    /* c^H times the columns [from, to). A warp takes a segment of a group of columns. Columns -2 and -1 are c
     * and x themselves. */
    template <bool RESIDENT>
    DEVICE void take_dots(int from, int to) const
    {
        const int segments = 1 << phase.segment_ways, segment = warp_id() & (segments - 1);
        const int warp_groups = warp_count() >> phase.segment_ways, own = warp_id() >> phase.segment_ways;
#pragma unroll 1
        for (int first = own < warp_groups ? from + own * GROUP : to; first < to;
             first += warp_groups * GROUP) {
            const P *sources[GROUP];
            T sums[GROUP] = {};
#pragma unroll
            for (int g = 0; g < GROUP; ++g) {
                const int l = min(first + g, to - 1);
                sources[g] = ON_CHIP || l >= 0 ? place<RESIDENT>(l) : l == -1 ? x : c;
            }
#pragma unroll 1
            for (int i = vec_of(j) + segment * WARP + lane_id(); i < phase.vecs; i += 2 * segments * WARP) {
                const bool twice = i + segments * WARP < phase.vecs;
                const int later = twice ? i + segments * WARP : i;
                const P of_c = c[i], later_c = twice ? c[later] : P{};
                P held[GROUP][2];
#pragma unroll
                for (int g = 0; g < GROUP; ++g) {
                    held[g][0] = sources[g][i];
                    held[g][1] = twice ? sources[g][later] : P{};
                }
#pragma unroll
                for (int g = 0; g < GROUP; ++g)
                    sums[g] = later_c.dot(held[g][1], of_c.dot(held[g][0], sums[g]));
            }
            post_dots(sums, segment, first, to);
        }
    }

    DEVICE void post_dots(const T *sums, int segment, int first, int to) const
    {
        const T sum = quarter_sums(sums);
        if (const int l = first + lane_id() / 8; lane_id() % 8 == 0 && l < to)
            dots(l)[segment] = sum;
    }

    DEVICE T dot_with(int l) const
    {
        const T *parts = dots(l);
        T sum = parts[0];
        if (phase.segment_ways) {
            sum = sum + parts[1];
#pragma unroll
            for (int way = 1; way < 4; ++way)
                if (way < phase.segment_ways)
#pragma unroll
                    for (int segment = 1 << way; segment < 2 << way; segment += 2)
                        sum = sum + (parts[segment] + parts[segment + 1]);
        }
        return sum;
    }

    /* A thread takes a column. */
    DEVICE void find_factors(int from, int to) const
    {
        __syncthreads();
#pragma unroll 1
        for (int l = from + threadIdx.x; l < to; l += blockDim.x) {
            const T before = -factors_of(l).entry, first = entry(c, j), with_x = dot_with(-1),
                    own = dot_with(l);
            const T top = multiply_add(entry(x, j), before, entry(owned(l), j));
            const householder<T> left(first, re(dot_with(-2)));
            const T r = left.acts ? multiply_add(with_x, before, own) * left.inverse_beta : top;
            factors_of(l) = {before, (r - top) * left.inverse_head, r * step_scale<real_of<T>>(j)};
        }
        __syncthreads();
    }

    /* The last warp's job once all the factors are known: the headers, and the step's records. */
    DEVICE void report() const
    {
        if (warp_id() != warp_count() - 1)
            return;
        const T first = entry(c, j);
        real_of<T> sum = 0;
#pragma unroll 1
        for (int l = lane_id(); l < live; l += WARP)
            sum += squared(factors_of(l).entry);
        const auto post_header = [&](int sender, T value) {
            if (ON_CHIP && lane_id() < blocks)
                sums_exchange.send(lane_id(), headers() + sender, P{{value}});
            else if (!ON_CHIP && lane_id() == 0)
                headers()[sender] = P{{value}};
        };
        if (j < n - 1) {
            post_header(block, make<T>(warp_sum(sum)));
            if (block == next)
                post_header(blocks, factors_of(live - 1).entry);
        }
#pragma unroll 1
        for (int l = lane_id(); l < live; l += WARP)
            column<T>(how.right.vectors, j + 1)[number(l)] = conjugate(factors_of(l).entry);
        if (block == 0 && lane_id() == 0)
            record_left(householder<T>(first, re(dot_with(-2))), how, state, j);
    }

    /* Updates vec i of COUNT columns, `ways` apart, and returns the last. */
    template <bool RESIDENT, int COUNT>
    DEVICE P update_group(int l, int ways, int i, const P &of_c, const P &of_x, P &sum) const
    {
        P held[COUNT];
        factors<T> by[COUNT];
#pragma unroll
        for (int g = 0; g < COUNT; ++g) {
            held[g] = place<RESIDENT>(l + g * ways)[i];
            by[g] = factors_of(l + g * ways);
        }
#pragma unroll
        for (int g = 0; g < COUNT; ++g)
            place<RESIDENT>(l + g * ways)[i] = by[g].update(held[g], of_c, of_x, sum);
        return held[COUNT - 1];
    }

    /* The chunks add to the block's sums, and the last posts them. */
    DEVICE void add_up(int i, P sum, bool first_chunk, bool last_chunk) const
    {
        P *const sums = phase.sums_at ? chip + phase.sums_at : posted(block);
        if (!first_chunk)
            sum = sum + sums[i];
        if (last_chunk)
            post(block, i, sum);
        else
            sums[i] = sum;
    }

    /* An exchange counts on whole slices, so there the rows that are finished or missing are posted too. */
    template <bool RESIDENT>
    DEVICE void update(int from, int to, bool last_chunk) const
    {
        const subwarp lanes(phase.update_ways);
        const int begin = vec_of(j + 1), end = ON_CHIP ? blocks * phase.slice : phase.vecs;
        const bool has_next =
            block == next && to == live && ((to - 1 - from) & (lanes.ways - 1)) == lanes.way;
#pragma unroll 1
        for (int first = (ON_CHIP ? 0 : begin & ~7) + warp_id() * lanes.rows; first < end;
             first += warp_count() * lanes.rows) {
            const int i = first + lanes.row;
            const bool alive = i >= begin && i < phase.vecs;
            P sum = {}, last = {};
            if (alive) {
                const P of_c = c[i], of_x = x[i];
                int l = from + lanes.way;
#pragma unroll 1
                for (; l + (GROUP - 1) * lanes.ways < to; l += GROUP * lanes.ways)
                    last = update_group<RESIDENT, GROUP>(l, lanes.ways, i, of_c, of_x, sum);
                if (l + lanes.ways < to) {
                    last = update_group<RESIDENT, 2>(l, lanes.ways, i, of_c, of_x, sum);
                    l += 2 * lanes.ways;
                }
                if (l < to)
                    last = update_group<RESIDENT, 1>(l, lanes.ways, i, of_c, of_x, sum);
            }
            lanes.total(sum);
            if (ON_CHIP ? i >= end : !alive)
                continue;
            if (lanes.way == 0)
                add_up(i, sum, RESIDENT, last_chunk);
            if (has_next)
                post(blocks, i, last);
        }
    }

    /* The first chunk of a step, even if no column is resident. */
    DEVICE void sweep_resident(bool last_chunk) const
    {
        const int to = ON_CHIP ? live : min(live, phase.resident);
        take_dots<true>(-2, to);
        find_factors(0, to);
        if (last_chunk)
            report();
        if (j < n - 1)
            update<true>(0, to, last_chunk);
    }

    /* Columns in global memory come a chunk at a time, and the update finds them in the cache. Every other
     * step goes backwards, to begin with what is still there. */
    DEVICE void sweep() const
    {
        const int chunks =
            live > phase.resident ? (live - phase.resident + phase.chunk - 1) / phase.chunk : 0;
        sweep_resident(chunks == 0);
        for (int turn = 0; turn < chunks; ++turn) {
            const int from = phase.resident + (j % 2 ? turn : chunks - 1 - turn) * phase.chunk;
            const int to = min(live, from + phase.chunk);
            take_dots<false>(from, to);
            find_factors(from, to);
            if (turn == chunks - 1)
                report();
            update<false>(from, to, turn == chunks - 1);
        }
    }

    /* Makes this block's slice of the next c and x, and moves on to that step. */
    DEVICE void combine()
    {
        constexpr int RUN = ON_CHIP ? 4 : 5;
        const subwarp lanes(phase.sum_ways);
#pragma unroll 1
        for (int first = warp_id() * lanes.rows; first < phase.slice; first += warp_count() * lanes.rows) {
            const int i = block * phase.slice + first + lanes.row, where = ON_CHIP ? first + lanes.row : i;
            const bool mine = first + lanes.row < phase.slice;
            const bool alive = mine && i >= vec_of(j + 1) && i < phase.vecs;
            const P before = alive ? posted(blocks)[where] : P{};
            const T first_entry = headers()[blocks].at[0];
            P sum = {};
            real_of<T> squared_length = 0;
#pragma unroll 1
            for (int sender = lanes.way; sender < blocks; sender += RUN * lanes.ways) {
                P held[RUN];
                real_of<T> shares[RUN];
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    const int s = sender + r * lanes.ways;
                    held[r] = alive && s < blocks ? posted(s)[where] : P{};
                    shares[r] = s < blocks ? re(headers()[s].at[0]) : 0;
                }
#pragma unroll
                for (int r = 0; r < RUN; ++r) {
                    sum = sum + held[r];
                    squared_length += shares[r];
                }
            }
            lanes.total(sum, squared_length);
            const householder<T> right(conjugate(first_entry), squared_length);
            const next_vectors<T> made(right, before, sum, (phase.top + i) * P::SIZE, j);
            if (ON_CHIP && mine)
#pragma unroll 1
                for (int receiver = lanes.way; receiver < blocks; receiver += lanes.ways) {
                    vectors_exchange.send(receiver, chip + phase.vectors_at + i, made.c);
                    vectors_exchange.send(receiver, chip + phase.vectors_at + phase.pitch + i, made.x);
                }
            if (alive && lanes.way == 0) {
                in_memory(j + 1)[i] = made.c;
                if (!ON_CHIP)
                    posted(blocks + 1)[i] = made.x;
            }
            if (i == 0 && lanes.way == 0)
                record_right(right, how, state, j);
        }
        ++j;
        live -= block == next;
        next = (next ? next : blocks) - 1;
    }
};
