/* A block's matrices in shared memory, on their way in and out of the fused kernel's registers. Each matrix
 * is stacked on its V, and has the same number of the block's threads as its members. Every function is
 * called by the whole block. */
#pragma once

#include "solver/fused/transfer.cuh"
#include "solver/kernels/common.cuh"
#include "solver/kernels/rotation.cuh"

/* What the host works out for a launch. Offsets are in bytes. */
struct fused_args {
    transfer a, s, factors[2]; /* left, then right */
    svd_info *info;
    const bool *mask;
    status_word *word;
    int64_t first_matrix, batch;
    int max_sweeps;
    bool transposed, keeps_unconverged, stops_if_graded, has_start;

    int matrices, members;
    int m, n, v_rows, u_cols, v_cols, triplets; /* v_rows is zero if V is skipped */
    int leading, pitch;                         /* strides of the stack's columns and matrices */
    int phases_at, values_at, lengths_at, places_at, scalars_at, core_at;
};

/* The rows first, first + step, ... below `end` of the stack, and COLS columns from `column` on. */
struct thread_tile {
    int first, step, end, column;
    bool backwards = false;

    DEVICE int column_of(int c) const { return backwards ? column - c : column + c; }
};

/* What members tell one another. */
struct shared_scalars {
    unsigned long long largest;
    unsigned words[2];
};

template <class T>
struct smem_tile {
    using R = real_of<T>;

    const fused_args &how;
    const int own, member; /* this thread's matrix in the block, and its number there */
    const int count;       /* the matrices that this block really has */
    unsigned long long largest = 0;
    R noise = 0;
    int rank = 0, sweeps = 0;
    bool settled;

    DEVICE explicit smem_tile(const fused_args &how)
        : how(how), own(threadIdx.x % how.matrices), member(threadIdx.x / how.matrices),
          count(int(min(int64_t(how.matrices), how.batch - first()))), settled(how.n == 1)
    {
    }

    DEVICE int64_t first() const { return int64_t(blockIdx.x) * how.matrices; }

    DEVICE bool is_there() const { return own < count && (!how.mask || how.mask[first() + own]); }

    /* Whether none of the block's matrices is. */
    DEVICE bool is_idle() const { return how.mask && !__syncthreads_or(is_there()); }

    template <class E>
    DEVICE static E *shared(int offset)
    {
        return reinterpret_cast<E *>(dynamic_shared<char>() + offset);
    }

    /* Aligned as an element is, so that a complex one moves in one access. */
    struct alignas(sizeof(T)) cell {
        T value;
    };

    DEVICE T &entry(int i, int j) const
    {
        return shared<cell>(0)[own * how.pitch + j * how.leading + i].value;
    }

    /* Lists with an item for each column of each matrix. */
    template <class E>
    DEVICE E &item(int list, int j) const
    {
        return shared<E>(list)[j * how.matrices + own];
    }
    DEVICE T &phase(int j) const { return item<cell>(how.phases_at, j).value; }
    DEVICE R &value(int j) const { return item<R>(how.values_at, j); }
    DEVICE R &length(int j) const { return item<R>(how.lengths_at, j); }
    DEVICE int &place(int j) const { return item<int>(how.places_at, j); }
    DEVICE shared_scalars &scalars() const { return shared<shared_scalars>(how.scalars_at)[own]; }

    /* With DEPTH loads in flight. */
    template <int DEPTH>
    DEVICE void read() const
    {
        how.a.each<T, DEPTH>(
            first(), count, [](const T &global, int) { return global; },
            [](T &, int smem, T x) { shared<cell>(0)[smem].value = x; });
        if (member == 0)
            scalars().largest = 0;
        __syncthreads();
    }

    /* Before `read`. */
    DEVICE void read_start() const
    {
        how.factors[1].each<T, 4>(
            first(), count, [](const T &global, int) { return global; },
            [&](T &, int smem, T x) { shared<cell>(0)[smem + how.m].value = x; });
    }

    template <int COLS, int ROWS>
    DEVICE void load(T (&x)[COLS][ROWS], thread_tile at) const
    {
        /* Places outside the matrix read one inside, which spares each a test of its own. */
        int rows[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            rows[r] = at.first + r * at.step < at.end ? at.first + r * at.step : 0;
#pragma unroll
        for (int c = 0; c < COLS; ++c) {
            const int j = min(at.column_of(c), how.n - 1), end = at.column_of(c) < how.n ? at.end : 0;
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const T found = entry(rows[r], j);
                x[c][r] = at.first + r * at.step < end ? found : make<T>(0);
            }
        }
    }

    /* Column j becomes x times `factor`, which may be real. */
    template <int ROWS, class Factor>
    DEVICE void store(const T (&x)[ROWS], thread_tile at, int j, Factor factor) const
    {
        cell *to = &shared<cell>(0)[own * how.pitch + j * how.leading + at.first];
#pragma unroll
        for (int r = 0; r < ROWS; ++r, to += at.step)
            if (at.first + r * at.step < at.end)
                to->value = x[r] * factor;
    }

    /* Loads a thread tile of the input, scaled. A matrix that is not finite, or not there, is taken for
     * zero. */
    template <int COLS, int ROWS>
    DEVICE void load_input(T (&x)[COLS][ROWS], thread_tile at)
    {
        at.end = is_there() ? min(at.end, how.m) : 0;
        load(x, at);
        decltype(magnitude_bits(R())) bits = 0;
#pragma unroll
        for (int e = 0; e < COLS * ROWS; ++e)
            bits = max(bits, magnitude_bits(x[e / ROWS][e % ROWS]));
        largest = widened(bits);
        if (how.members > 1) {
            /* The upper half holds the exponent; a 32-bit atomic is a single instruction. */
            atomicMax(reinterpret_cast<unsigned *>(&scalars().largest) + 1,
                      unsigned(largest >> 32) | (largest > 0));
            __syncthreads();
            largest = scalars().largest;
        }
        const scaling<T> scale(scale_exponent(largest));
#pragma unroll
        for (int e = 0; e < COLS * ROWS; ++e)
            x[e / ROWS][e % ROWS] = is_finite(largest) ? scale(x[e / ROWS][e % ROWS]) : make<T>(0);
    }

    DEVICE void set_noise(R squared_norm)
    {
        noise = epsilon<T> * epsilon<T> * squared_norm * approximate_reciprocal(R(how.n));
    }

    /* Records the value of a column with this squared length, and returns what makes it a column of U. */
    DEVICE R record(int place, R length, bool writes = true) const
    {
        const roots<R> root(length);
        if (writes)
            value(place) = root.root;
        return is_above_noise(length, noise) ? root.inverse : 0;
    }

    /* From the columns' squared lengths: the rank, the values, and each column's place among them. What
     * `record` returns waits in `phase`. */
    DEVICE void sort()
    {
#pragma unroll 1
        for (int j = member; j < how.n; j += how.members) {
            const R mine = length(j);
            int ahead = 0;
#pragma unroll 2
            for (int other = 0; other < how.n; ++other)
                ahead += other < j ? length(other) >= mine : length(other) > mine;
            place(j) = ahead;
            phase(j) = make<T>(record(ahead, mine));
        }
#pragma unroll 2
        for (int j = 0; j < how.n; ++j)
            rank += is_above_noise(length(j), noise);
    }

    DEVICE bool is_incomplete() const
    {
        return (rank < how.u_cols || !is_finite(largest)) && is_there();
    }

    /* How many vectors the sign rule applies to. They are U's if the matrix was transposed. */
    DEVICE int ruled() const
    {
        return how.transposed ? how.u_cols : how.v_cols;
    }

    /* Says how the matrix fared. By one member. */
    DEVICE void report() const
    {
        svd_info info = {settled ? RESLA_OK : RESLA_ERROR_NO_CONVERGENCE, sweeps, how.triplets, 0};
        if (how.triplets < how.n) {
            double kept = 0, dropped = 0;
#pragma unroll 1

            for (int j = 0; j < how.n; ++j)
                (j < how.triplets ? kept : dropped) += squared(double(value(j)));
            info.discarded = dropped > 0 ? dropped / (kept + dropped) : 0;
        }
        if (isinf(unscaled(0)))
            info.code = RESLA_ERROR_OVERFLOW;
        if (!is_finite(largest))
            info = {RESLA_ERROR_NOT_FINITE, 0, 0, NAN};
        if (how.info)
            how.info[first() + own] = info;
        if (info.code && how.word)
            atomicMax(how.word, STATUS_WORD(how.first_matrix + first() + own, info.code));
    }

    DEVICE R unscaled(int j) const
    {
        const int exponent = -scale_exponent(largest), half = exponent / 2;
        return is_finite(largest) ? scaling<R>(exponent - half)(scaling<R>(half)(value(j))) : R(NAN);
    }

    /* Replaces the results by NaNs. By one member, since it is rare. */
    DEVICE void spoil() const
    {
#pragma unroll 1
        for (int e = 0; e < how.pitch; ++e)
            shared<cell>(0)[own * how.pitch + e].value = make<T>(NAN, NAN);
#pragma unroll 1
        for (int j = 0; j < how.triplets; ++j)
            length(j) = NAN;
        if (how.info)
            how.info[first() + own].discarded = NAN;
    }

    /* Once the finished columns are in the stack. The right factor is the conjugate of V. */
    DEVICE void write() const
    {
#pragma unroll 1
        for (int j = member; j < how.triplets; j += how.members)
            length(j) = unscaled(j);
        const bool reports = member == 0 && is_there(),
                   spoils = reports && !settled && !how.keeps_unconverged;
        if (reports)
            report();
        if (__syncthreads_or(spoils)) {
            if (spoils)
                spoil();
            __syncthreads();
        }
        how.s.each<R, 1>(
            first(), count, [&](const R &, int smem) { return shared<R>(how.lengths_at)[smem]; },
            [](R &global, int, R x) { global = x; });
#pragma unroll
        for (int right = 0; right < 2; ++right)
            how.factors[right].each<T, 3>(
                first(), count,
                [&](const T &, int smem) { return shared<cell>(0)[smem + right * how.m].value; },
                [&](T &global, int, T x) { global = right ? conjugate(x) : x; });
    }
};
