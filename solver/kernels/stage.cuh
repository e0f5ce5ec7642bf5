/* A block's matrices in shared memory, and all that the fused method does with them there: reading,
 * preconditioning, sorting, completing, signing and writing. Each matrix is stacked on its V, and has the
 * same number of the block's threads as its members. Every function is called by the whole block. */
#pragma once

#include "solver/kernels/launch.cuh"
#include "solver/kernels/rotation.cuh"
#include "solver/kernels/transfer.cuh"

/* What the host works out for a launch. Offsets are in bytes. */
struct staging {
    transfer a, s, factors[2]; /* left, then right */
    svd_info *info;
    verdict *word;
    int64_t first_matrix, batch;
    int max_sweeps;
    bool transposed;

    int matrices, members;
    int m, n, v_rows, u_cols, v_cols, triplets; /* v_rows is zero if V is skipped */
    int leading, pitch;                         /* strides of the stack's columns and matrices */
    int phases_at, values_at, lengths_at, places_at, board_at, core_at;
};

/* The rows first, first + step, ... below `end` of the stack, and COLS columns from `column` on. */
struct patch {
    int first, step, end, column;
    bool backwards = false;

    DEVICE int column_of(int c) const { return backwards ? column - c : column + c; }
};

/* What members tell one another. */
struct board {
    unsigned long long largest;
    unsigned notes[2];
};

/* The sign rule for one vector: weigh every entry, then offer them from the last to the first. */
template <class T>
struct pivot_search {
    real_of<T> most = 0;
    T pivot = make<T>(1);
    int row = -1;

    DEVICE void weigh(T x) { most = larger(most, squared(x)); }

    DEVICE void offer(T x, int at)
    {
        if (squared(x) > most * real_of<T>(SVD_SIGN_SHARE * SVD_SIGN_SHARE)) {
            pivot = x;
            row = at;
        }
    }

    DEVICE T turn() const
    {
        if constexpr (is_complex<T>)
            return conjugate(pivot) * roots<real_of<T>>(squared(pivot)).inverse;
        else
            return copysign(T(1), pivot);
    }
};

template <class T>
struct stage {
    using R = real_of<T>;

    const staging &how;
    const int own, member; /* this thread's matrix in the block, and its number there */
    const int count;       /* the matrices that this block really has */
    unsigned long long largest = 0;
    R noise = 0;
    int rank = 0, sweeps = 0;
    bool settled;

    DEVICE explicit stage(const staging &how)
        : how(how), own(threadIdx.x % how.matrices), member(threadIdx.x / how.matrices),
          count(int(min(int64_t(how.matrices), how.batch - first()))), settled(how.n == 1)
    {
    }

    DEVICE int64_t first() const { return int64_t(blockIdx.x) * how.matrices; }

    template <class E>
    DEVICE static E *shared(int offset)
    {
        extern __shared__ int4 shared_memory[];
        return reinterpret_cast<E *>(reinterpret_cast<char *>(shared_memory) + offset);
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
    DEVICE board &shared_board() const { return shared<board>(how.board_at)[own]; }

    /* With DEPTH loads in flight. */
    template <int DEPTH>
    DEVICE void read() const
    {
        how.a.each<T, DEPTH>(
            first(), count, [](const T &far, int) { return far; },
            [](T &, int near, T x) { shared<cell>(0)[near].value = x; });
        if (member == 0)
            shared_board().largest = 0;
        __syncthreads();
    }

    template <int COLS, int ROWS>
    DEVICE void load(T (&x)[COLS][ROWS], patch at) const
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
    DEVICE void store(const T (&x)[ROWS], patch at, int j, Factor factor) const
    {
        cell *to = &shared<cell>(0)[own * how.pitch + j * how.leading + at.first];
#pragma unroll
        for (int r = 0; r < ROWS; ++r, to += at.step)
            if (at.first + r * at.step < at.end)
                to->value = x[r] * factor;
    }

    /* Loads a patch of the input, scaled. A matrix that is not finite, or not there, is taken for zero. */
    template <int COLS, int ROWS>
    DEVICE void load_input(T (&x)[COLS][ROWS], patch at)
    {
        at.end = own < count ? min(at.end, how.m) : 0;
        load(x, at);
        decltype(magnitude_bits(R())) bits = 0;
#pragma unroll
        for (int e = 0; e < COLS * ROWS; ++e)
            bits = max(bits, magnitude_bits(x[e / ROWS][e % ROWS]));
        largest = widened(bits);
        if (how.members > 1) {
            /* The upper half holds the exponent; a 32-bit atomic is a single instruction. */
            atomicMax(reinterpret_cast<unsigned *>(&shared_board().largest) + 1,
                      unsigned(largest >> 32) | (largest > 0));
            __syncthreads();
            largest = shared_board().largest;
        }
        const scaling<T> scale(scale_exponent(largest));
#pragma unroll
        for (int e = 0; e < COLS * ROWS; ++e)
            x[e / ROWS][e % ROWS] = is_finite(largest) ? scale(x[e / ROWS][e % ROWS]) : make<T>(0);
    }

    DEVICE void set_noise(R squared_norm)
    {
        noise = epsilon<T> * epsilon<T> * squared_norm * rough_reciprocal(R(how.n));
    }

    /* Records the value of a column with this squared length, and returns what makes it a column of U. */
    DEVICE R record(int place, R length) const
    {
        const roots<R> root(length);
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

    /* Offers a row with this squared length as the next pivot. */
    DEVICE void nominate(int turn, int row, R length) const
    {
        atomicMax(&shared_board().notes[turn % 2],
                  __float_as_uint(float(length)) / FUSED_MOST_ROWS * FUSED_MOST_ROWS + row);
    }

    /* Reflects row i from column j on, so that the pivot row, which waits in `phase`, keeps one entry. */
    DEVICE R reflect(int i, int j) const
    {
        T product = make<T>(0);
        R tail = 0;
#pragma unroll 4
        for (int c = j + 1; c < how.n; ++c) {
            product = multiply_add(entry(i, c), conjugate(phase(c)), product);
            tail += squared(phase(c));
        }
        const T head = squared(phase(j)) > tail * epsilon<T> * epsilon<T> ? phase(j) : make<T>(0);
        const R whole = tail + squared(head), length = roots<R>(whole).root;
        const roots<R> of_head(squared(head));
        const bool matters = tail > noise * epsilon<T>;
        const T lead = matters && of_head.root > 0 ? head + head * of_head.inverse * length : make<T>(length);
        const T factor = multiply_add(entry(i, j), conjugate(lead), product) *
                         (matters ? -quick_reciprocal(fma(length, of_head.root, whole)) : 0);
        entry(i, j) = multiply_add(factor, lead, entry(i, j));
        R left = 0;
#pragma unroll 4
        for (int c = j + 1; c < how.n; ++c)
            left += squared(entry(i, c) = multiply_add(factor, phase(c), entry(i, c)));
        return left;
    }

    /* LQ with row pivoting, on the matrices that want it. It leaves columns that are graded as the values
     * are, on which Jacobi converges as fast as on a random matrix (Drmac and Veselic, 2008). A member owns a
     * row. */
    DEVICE void precondition(bool wanted) const
    {
        const int rows = wanted ? how.m + how.v_rows : 0;
        if (member == 0)
            shared_board().notes[0] = 0;
        __syncthreads();
#pragma unroll 1
        for (int i = member; i < min(rows, how.m); i += how.members) {
            R sum = 0;
#pragma unroll 1
            for (int c = 0; c < how.n; ++c)
                sum += squared(entry(i, c));
            nominate(0, i, sum);
        }
#pragma unroll 1
        for (int j = 0; j < how.n - 1; ++j) {
            __syncthreads();
            const int pivot = shared_board().notes[j % 2] % FUSED_MOST_ROWS;
#pragma unroll 1
            for (int c = j + member; c < how.n; c += how.members)
                phase(c) = entry(pivot, c);
            if (member == 0)
                shared_board().notes[(j + 1) % 2] = 0;
            __syncthreads();
#pragma unroll 1
            for (int i = member; i < rows; i += how.members) {
                const R left = reflect(i, j);
                if (i < how.m)
                    nominate(j + 1, i, left);
            }
        }
        __syncthreads();
    }

    /* Makes column j of U from the first axis that is not too near the span of the earlier columns,
     * orthogonalised twice. Taking the first keeps it out of any rows of zeros that only pad the matrix. */
    DEVICE void add_column(int j, bool wanted) const
    {
        const int rows = wanted ? how.m : 0;
        unsigned &axis = shared_board().notes[0];
        if (member == 0)
            axis = how.m - 1;
        __syncthreads();
#pragma unroll 1
        for (int i = member; i < min(rows, 2 * j + 1); i += how.members) {
            R outside = 1;
#pragma unroll 1
            for (int k = 0; k < j; ++k)
                outside -= squared(entry(i, k));
            if (outside * R(2 * min(how.m, 2 * j + 1)) >= 1) {
                atomicMin(&axis, unsigned(i));
                break;
            }
        }
        __syncthreads();
#pragma unroll 1
        for (int i = member; i < rows; i += how.members) {
            T sum = make<T>(i == int(axis));
#pragma unroll 1
            for (int k = 0; k < j; ++k)
                sum = multiply_add(-entry(i, k), conjugate(entry(axis, k)), sum);
            entry(i, j) = sum;
        }
        __syncthreads();
#pragma unroll 1
        for (int k = member; wanted && k <= j; k += how.members) {
            careful_sum<T> sum;
#pragma unroll 4
            for (int i = 0; i < rows; ++i)
                sum.add(conjugate(entry(i, k)) * entry(i, j));
            phase(k) = sum.total;
        }
        __syncthreads();
#pragma unroll 1
        for (int i = member; i < rows; i += how.members) {
            T sum = entry(i, j);
#pragma unroll 1
            for (int k = 0; k < j; ++k)
                sum = multiply_add(-entry(i, k), phase(k), sum);
            entry(i, j) = sum * roots<R>(re(phase(j))).inverse;
        }
    }

    /* The columns of U beyond the rank. */
    DEVICE void complete() const
    {
#pragma unroll 1
        for (int j = 0; j < how.u_cols; ++j)
            if (const bool wanted = own < count && j >= rank; __syncthreads_or(wanted))
                add_column(j, wanted);
        __syncthreads();
    }

    DEVICE bool is_incomplete() const
    {
        return own < count && (rank < how.u_cols || !is_finite(largest));
    }

    /* How many vectors the sign rule applies to. They are U's if the matrix was transposed. */
    DEVICE int ruled() const
    {
        return how.transposed ? how.u_cols : how.v_cols;
    }

    /* Applies the sign rule by turning the same columns of U and V; to NaN, if the matrix is not finite. */
    DEVICE void orient(bool wanted) const
    {
        const int top = how.transposed ? 0 : how.m, rows = how.transposed ? how.m : how.n;
        const int cols = wanted ? max(how.u_cols, how.v_cols) : 0;
#pragma unroll 1
        for (int j = member; j < cols; j += how.members) {
            pivot_search<T> search;
            if (j < ruled()) {
#pragma unroll 2
                for (int i = 0; i < rows; ++i)
                    search.weigh(entry(top + i, j));
#pragma unroll 2
                for (int i = rows - 1; i >= 0; --i)
                    search.offer(entry(top + i, j), top + i);
            }
            place(j) = search.row;
            phase(j) = is_finite(largest) ? search.turn() : make<T>(NAN, NAN);
        }
        __syncthreads();
#pragma unroll 1
        for (int i = member; i < how.m + how.v_rows; i += how.members)
#pragma unroll 2
            for (int j = 0; j < min(cols, i < how.m ? how.u_cols : how.v_cols); ++j) {
                const T x = entry(i, j) * phase(j);
                entry(i, j) = is_complex<T> && i == place(j) ? make<T>(re(x), 0 * im(x)) : x;
            }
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
        if (info.code)
            atomicMax(how.word, VERDICT(how.first_matrix + first() + own, info.code));
    }

    DEVICE R unscaled(int j) const
    {
        const int exponent = -scale_exponent(largest), half = exponent / 2;
        return is_finite(largest) ? scaling<R>(exponent - half)(scaling<R>(half)(value(j))) : R(NAN);
    }

    /* Once the finished columns are in the stack. The right factor is the conjugate of V. */
    DEVICE void write() const
    {
#pragma unroll 1
        for (int j = member; j < how.triplets; j += how.members)
            length(j) = unscaled(j);
        if (member == 0 && own < count)
            report();
        __syncthreads();
        how.s.each<R, 1>(
            first(), count, [&](const R &, int near) { return shared<R>(how.lengths_at)[near]; },
            [](R &far, int, R x) { far = x; });
#pragma unroll
        for (int right = 0; right < 2; ++right)
            how.factors[right].each<T, 3>(
                first(), count,
                [&](const T &, int near) { return shared<cell>(0)[near + right * how.m].value; },
                [&](T &far, int, T x) { far = right ? conjugate(x) : x; });
    }
};
