/* A block's matrices in shared memory, and all that the fused method does with them there: reading,
 * preconditioning, sorting, completing, signing and writing. Each matrix is stacked on its V, and has the
 * same number of the block's threads as its members. Every function is called by the whole block. */
#pragma once

#include "solver/kernels/launch.cuh"
#include "solver/kernels/rotation.cuh"

/* Division of small numbers by a multiplication. */
struct divisor {
    unsigned value, magic;

    explicit divisor(int64_t by) : value(unsigned(max64(by, 1))), magic(unsigned(ceil_div(1ll << 31, value)))
    {
    }
    DEVICE unsigned into(unsigned x) const { return __umulhi(2 * x, magic); }
};

/* The elements of a view's matrices in the order that they lie in memory. */
struct walk {
    void *data;
    bool down, dense = false;
    divisor inner, outer;
    int elements;
    int64_t inner_stride, outer_stride, batch_stride;

    explicit walk(const resla_matrix &v)
        : data(v.data), down(view_runs_down(&v)), inner(down ? v.rows : v.cols),
          outer(down ? v.cols : v.rows), elements(int(v.rows * v.cols)),
          inner_stride(down ? v.row_stride : v.col_stride), outer_stride(down ? v.col_stride : v.row_stride),
          batch_stride(v.batch_stride)
    {
        dense = (inner.value == 1 || inner_stride == 1) &&
                (outer.value == 1 || outer_stride == inner.value) && batch_stride == elements;
    }

    struct place {
        int matrix, row, col;
        int64_t offset;
    };

    template <bool DENSE>
    DEVICE place at(unsigned element) const
    {
        const unsigned line = inner.into(element), matrix = outer.into(line);
        const int i = element - line * inner.value, o = line - matrix * outer.value;
        return {int(matrix), down ? i : o, down ? o : i,
                DENSE ? int64_t(element) : i * inner_stride + o * outer_stride + matrix * batch_stride};
    }
};

/* What the host works out for a launch. Offsets are in bytes. */
struct staging {
    explicit staging(const svd_operands &tall)
        : a(tall.a), left(tall.u), s(tall.s), right(tall.vh), info(tall.info)
    {
    }

    walk a, left, s, right;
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

    DEVICE T &entry_of(int matrix, int i, int j) const
    {
        return shared<cell>(0)[matrix * how.pitch + j * how.leading + i].value;
    }
    DEVICE T &entry(int i, int j) const { return entry_of(own, i, j); }

    /* Lists with an item for each column of each matrix. */
    template <class E>
    DEVICE E &item(int list, int matrix, int j) const
    {
        return shared<E>(list)[j * how.matrices + matrix];
    }
    DEVICE T &phase(int j) const { return item<cell>(how.phases_at, own, j).value; }
    DEVICE R &value(int j) const { return item<R>(how.values_at, own, j); }
    DEVICE R &length(int j) const { return item<R>(how.lengths_at, own, j); }
    DEVICE int &place(int j) const { return item<int>(how.places_at, own, j); }
    DEVICE board &shared_board() const { return shared<board>(how.board_at)[own]; }

    template <bool DENSE>
    DEVICE void read() const
    {
        constexpr int DEPTH = sizeof(T) < 16 ? 8 : 4; /* loads in flight */
        const T *from = static_cast<const T *>(how.a.data) + first() * how.a.batch_stride;
        const unsigned all = count * how.a.elements;
        for (unsigned e = threadIdx.x; e < all; e += DEPTH * blockDim.x) {
            T held[DEPTH];
#pragma unroll
            for (int d = 0; d < DEPTH; ++d)
                if (e + d * blockDim.x < all)
                    held[d] = from[how.a.at<DENSE>(e + d * blockDim.x).offset];
#pragma unroll
            for (int d = 0; d < DEPTH; ++d) {
                if (e + d * blockDim.x >= all)
                    break;
                const walk::place to = how.a.at<true>(e + d * blockDim.x);
                entry_of(to.matrix, to.row, to.col) = held[d];
            }
        }
    }

    DEVICE void read() const
    {
        if (how.a.dense)
            read<true>();
        else
            read<false>();
        if (member == 0)
            shared_board().largest = 0;
        __syncthreads();
    }

    template <int COLS, int ROWS>
    DEVICE void load(T (&x)[COLS][ROWS], patch at) const
    {
#pragma unroll
        for (int c = 0; c < COLS; ++c)
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const int i = at.first + r * at.step;
                x[c][r] = i < at.end && at.column_of(c) < how.n ? entry(i, at.column_of(c)) : make<T>(0);
            }
    }

    template <int ROWS>
    DEVICE void store(const T (&x)[ROWS], patch at, int j, R factor) const
    {
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (const int i = at.first + r * at.step; i < at.end)
                entry(i, j) = x[r] * factor;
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

    /* From the columns' squared lengths: their places in descending order, the values, and the rank. */
    DEVICE void sort()
    {
        for (int j = member; j < how.n; j += how.members) {
            const R mine = length(j);
            int ahead = 0;
#pragma unroll 4
            for (int other = 0; other < how.n; ++other)
                ahead += other < j ? length(other) >= mine : length(other) > mine;
            place(j) = ahead;
            value(ahead) = sqrt(mine);
        }
        for (int j = 0; j < how.n; ++j)
            rank += is_above_noise(length(j), noise);
    }

    /* After sorting: what makes column j of A V a column of U. */
    DEVICE R normaliser(int j) const
    {
        return place(j) < rank ? 1 / value(place(j)) : 0;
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
        const R head_length = sqrt(squared(head)), whole = tail + squared(head), length = sqrt(whole);
        const bool matters = tail > noise * epsilon<T>;
        const T lead = matters && head_length > 0 ? head * (1 + length / head_length) : make<T>(length);
        const T factor = multiply_add(entry(i, j), conjugate(lead), product) *
                         (matters ? -1 / fma(length, head_length, whole) : 0);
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
        for (int i = member; i < min(rows, how.m); i += how.members) {
            R sum = 0;
            for (int c = 0; c < how.n; ++c)
                sum += squared(entry(i, c));
            nominate(0, i, sum);
        }
        for (int j = 0; j < how.n - 1; ++j) {
            __syncthreads();
            const int pivot = shared_board().notes[j % 2] % FUSED_MOST_ROWS;
            for (int c = j + member; c < how.n; c += how.members)
                phase(c) = entry(pivot, c);
            if (member == 0)
                shared_board().notes[(j + 1) % 2] = 0;
            __syncthreads();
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
        for (int i = member; i < min(rows, 2 * j + 1); i += how.members) {
            R outside = 1;
            for (int k = 0; k < j; ++k)
                outside -= squared(entry(i, k));
            if (outside * R(2 * min(how.m, 2 * j + 1)) >= 1) {
                atomicMin(&axis, unsigned(i));
                break;
            }
        }
        __syncthreads();
        for (int i = member; i < rows; i += how.members) {
            T sum = make<T>(i == int(axis));
            for (int k = 0; k < j; ++k)
                sum = multiply_add(-entry(i, k), conjugate(entry(axis, k)), sum);
            entry(i, j) = sum;
        }
        __syncthreads();
        for (int k = member; wanted && k <= j; k += how.members) {
            careful_sum<T> sum;
            for (int i = 0; i < rows; ++i)
                sum.add(conjugate(entry(i, k)) * entry(i, j));
            phase(k) = sum.total;
        }
        __syncthreads();
        for (int i = member; i < rows; i += how.members) {
            T sum = entry(i, j);
            for (int k = 0; k < j; ++k)
                sum = multiply_add(-entry(i, k), phase(k), sum);
            entry(i, j) = sum * (1 / sqrt(re(phase(j))));
        }
    }

    /* The columns of U beyond the rank. Begins and ends with a barrier. */
    DEVICE void complete() const
    {
        if (!__syncthreads_or(own < count && rank < how.u_cols))
            return;
        for (int j = 0; j < how.u_cols; ++j)
            if (const bool wanted = own < count && j >= rank; __syncthreads_or(wanted))
                add_column(j, wanted);
        __syncthreads();
    }

    /* The sign rule, as a phase for each column of U and V alike. It is NaN for a matrix that is not finite.
     */
    DEVICE void orient() const
    {
        const int top = how.transposed ? 0 : how.m, rows = how.transposed ? how.m : how.n;
        const int ruled = own >= count ? 0 : how.transposed ? how.u_cols : how.v_cols;
        for (int j = member; j < max(how.u_cols, how.v_cols); j += how.members) {
            T turn = make<T>(1);
            if (j < ruled) {
                R most = 0;
#pragma unroll 4
                for (int i = 0; i < rows; ++i)
                    most = larger(most, squared(entry(top + i, j)));
                int pivot = 0;
#pragma unroll 4
                for (int i = rows - 1; i >= 0; --i)
                    pivot =
                        squared(entry(top + i, j)) >= most * R(SVD_SIGN_SHARE * SVD_SIGN_SHARE) ? i : pivot;
                const T x = entry(top + pivot, j);
                if constexpr (is_complex<T>)
                    turn = conjugate(x) * (1 / sqrt(squared(x)));
                else
                    turn = copysign(T(1), x);
                place(j) = pivot;
            }
            phase(j) = is_finite(largest) ? turn : make<T>(NAN, NAN);
        }
    }

    /* Calls get(matrix, row, col) for each element of an output. */
    template <class E, bool DENSE, class Get>
    DEVICE void write(const walk &out, Get get) const
    {
        E *to = static_cast<E *>(out.data) + first() * out.batch_stride;
#pragma unroll 2
        for (unsigned e = threadIdx.x; e < unsigned(count * out.elements); e += blockDim.x) {
            const walk::place at = out.at<DENSE>(e);
            to[at.offset] = get(at.matrix, at.row, at.col);
        }
    }

    template <class E, class Get>
    DEVICE void write(const walk &out, Get get) const
    {
        if (out.dense)
            write<E, true>(out, get);
        else
            write<E, false>(out, get);
    }

    /* The right factor is the conjugate of V. */
    DEVICE void write_factor(bool right) const
    {
        write<T>(right ? how.right : how.left, [&](int matrix, int i, int j) {
            const T x =
                entry_of(matrix, right ? how.m + i : i, j) * item<cell>(how.phases_at, matrix, j).value;
            if (is_complex<T> && right != how.transposed && i == item<int>(how.places_at, matrix, j))
                return make<T>(re(x), 0 * im(x));
            return right ? conjugate(x) : x;
        });
    }

    /* Scales the values back, and says how the matrix fared. By one member. */
    DEVICE void report() const
    {
        svd_info info = {settled ? RESLA_OK : RESLA_ERROR_NO_CONVERGENCE, sweeps, how.triplets, 0};
        if (how.triplets < how.n) {
            double kept = 0, dropped = 0;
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

    /* Once the sorted columns are in the stack. */
    DEVICE void finish() const
    {
        complete();
        orient();
        for (int j = member; j < how.triplets; j += how.members)
            length(j) = unscaled(j);
        if (member == 0 && own < count)
            report();
        __syncthreads();
        write<R>(how.s, [&](int matrix, int i, int) { return item<R>(how.lengths_at, matrix, i); });
#pragma unroll 1
        for (int right = 0; right < 2; ++right)
            write_factor(right);
    }
};
