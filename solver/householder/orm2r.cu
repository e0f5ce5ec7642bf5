/* LAPACK's orm2r, for short reflectors: they act one at a time, and all in one launch.
 *
 * A few neighbouring lanes own a column of the result, and take its vecs in turn, up to ROUNDS each in
 * registers. A short column takes the last of those, so that the rounds above a reflector's head are left out
 * at compile time. A block pipelines the reflectors through shared memory a chunk at a time, from the last.
 */
#include "solver/householder/vec16.cuh"
#include "solver/kernels/batch_traversal.cuh"

constexpr int ROUNDS = ORM2R_MAX_VECS / WARP;
constexpr int MAX_THREADS = 320; /* in a block */
constexpr int FEW_WARPS = 8;     /* or warps, where the columns do not fill the card */
constexpr int MAX_CHUNK = 32;    /* a chunk has reflectors <= MAX_CHUNK, */
constexpr int CHUNK_VECS = 1024; /* and vecs <= CHUNK_VECS */

struct orm2r_layout {
    int log_lanes, rounds, chunk;

    HOST_DEVICE int vecs() const { return rounds << log_lanes; }
    /* A stage has a chunk's vectors, and then a vec for each tau and each head. */
    HOST_DEVICE int stage_vecs() const { return chunk * (vecs() + 2); }
};

template <class T>
struct orm2r_thread {
    using P = vec16<T>;

    const reflectors by;
    const orm2r_layout in;
    const int length, count, lanes, lane, skipped;
    P x[ROUNDS];

    DEVICE orm2r_thread(const reflectors &by, orm2r_layout in)
        : by(by), in(in), length(int(by.vectors.rows)), count(int(by.vectors.cols)), lanes(1 << in.log_lanes),
          lane(threadIdx.x & (lanes - 1)), skipped(ROUNDS - in.rounds)
    {
    }

    DEVICE int top_of(int h) const { return (h - skipped) * lanes * P::SIZE; }
    DEVICE P *vector(int stage, int r) const
    {
        return dynamic_shared<P>() + stage * in.stage_vecs() + r * in.vecs();
    }
    DEVICE T &tau(int stage, int r) const { return vector(stage, in.chunk)[r].at[0]; }
    DEVICE T &head(int stage, int r) const { return tau(stage, in.chunk + r); }

    /* Calls with(its number in the chunk, its number, the top of its round) for this warp's reflectors. */
    template <class F>
    DEVICE void each_own(int first, F with) const
    {
#pragma unroll 1
        for (int r = warp_id(); r < min(in.chunk, count - first); r += warp_count())
            with(r, first + r, (first + r) & -(lanes * P::SIZE));
    }

    DEVICE void fetch_chunk(int stage, int first) const
    {
        each_own(first, [&](int r, int j, int) {
            const P *const from = reinterpret_cast<const P *>(column<T>(by.vectors, j));
#pragma unroll 1
            for (int i = j / P::SIZE + lane_id(); i * P::SIZE < length; i += WARP)
                __pipeline_memcpy_async(vector(stage, r) + i, from + i, VEC_BYTES);
            if (lane_id() == 0) {
                fetch(head(stage, r), column<T>(by.heads)[j]);
                fetch(tau(stage, r), column<T>(by.taus)[j]);
            }
        });
        __pipeline_commit();
    }

    /* Gives the vectors their heads, and zeros in the rest of their rounds. One with no tau was never made.
     */
    DEVICE void complete_chunk(int stage, int first) const
    {
        __pipeline_wait_prior(0);
        __syncwarp();
        each_own(first, [&](int r, int j, int top) {
            T *const v = reinterpret_cast<T *>(vector(stage, r));
            const bool acts = re(tau(stage, r)) != 0;
#pragma unroll 1
            for (int i = top + lane_id(); i < (acts ? j + 1 : length); i += WARP)
                v[i] = acts && i == j ? head(stage, r) : make<T>(0);
#pragma unroll 1
            for (int i = length + lane_id(); i < top_of(ROUNDS); i += WARP)
                v[i] = make<T>(0);
        });
    }

    /* Applies those of a chunk's reflectors whose heads are in round H or before it. */
    template <int H = ROUNDS - 1>
    DEVICE void reflect(int stage, int first)
    {
        const int end = min(min(in.chunk, count - first), top_of(H + 1) - first),
                  begin = max(0, top_of(H) - first);
        const P *v = vector(stage, end - 1) + lane - skipped * lanes;
#pragma unroll 1
        for (int r = end - 1; r >= begin; --r, v -= in.vecs()) {
            P held[ROUNDS];
            T dots[2] = {};
            const T by_tau = -tau(stage, r);
#pragma unroll
            for (int h = H; h < ROUNDS; ++h) {
                held[h] = v[h * lanes];
                dots[h % 2] = held[h].dot(x[h], dots[h % 2]);
            }
            const T factor = by_tau * sum_over(lanes, dots[0] + dots[1]);
#pragma unroll
            for (int h = H; h < ROUNDS; ++h)
                x[h] = x[h].plus(factor, held[h]);
        }
        if constexpr (H > 0)
            if (begin > 0)
                reflect<H - 1>(stage, first);
    }

    /* Calls with(entry, its row). */
    template <class F>
    DEVICE void each_entry(F with)
    {
#pragma unroll
        for (int h = 0; h < ROUNDS; ++h)
            if (h >= skipped)
#pragma unroll
                for (int e = 0; e < P::SIZE; ++e)
                    with(x[h].at[e], top_of(h) + lane * P::SIZE + e);
    }
};

template <class T>
static __global__ void __launch_bounds__(MAX_THREADS, 2)
    orm2r_kernel(launch_context q, orm2r_args how, orm2r_layout in)
{
    if (!is_due(q))
        return;
    const int side = blockIdx.x % how.count,
              col = (blockIdx.x / how.count * blockDim.x + threadIdx.x) >> in.log_lanes;
    const larfb_target &factor = side ? how.factors[1] : how.factors[0];
    const auto of_side = [&](resla_matrix v) {
        v.data = static_cast<T *>(v.data) + side * q.batch * v.batch_stride;
        return v;
    };
    orm2r_thread<T> own({of_side(how.by.vectors), of_side(how.by.heads), of_side(how.by.taus)}, in);
    int first = (own.count - 1) / in.chunk * in.chunk;
    own.fetch_chunk(0, first);

    const bool is_wanted = col < factor.out.cols;
    const int size = state_of(q).columns, corner_rows = is_wanted && col < size ? size : 0;
    const real_of<T> *const corner = column<real_of<T>>(factor.corner, col);
    own.each_entry([&](T &x, int i) { x = make<T>(i < corner_rows ? corner[i] : i == col); });
    for (int stage = 0; first >= 0; first -= in.chunk, stage ^= 1) {
        own.complete_chunk(stage, first);
        __syncthreads();
        if (first)
            own.fetch_chunk(stage ^ 1, first - in.chunk);
        own.reflect(stage, first);
    }
    const matrix<T> out(factor.out);
    own.each_entry([&](T x, int i) {
        if (is_wanted && i < own.length)
            out(i, col) = factor.conjugate ? conjugate(x) : x;
    });
}

void launch_orm2r(launch_context q, orm2r_args how)
{
    const resla_matrix &v = how.by.vectors;
    const int64_t vecs = ceil_div(v.rows * int64_t(resla_dtype_size(v.dtype)), VEC_BYTES);
    orm2r_layout in = {};
    while (ROUNDS << in.log_lanes < vecs)
        ++in.log_lanes;
    in.rounds = int(ceil_div(vecs, 1 << in.log_lanes));
    in.chunk = int(min64(min64(MAX_CHUNK, v.cols), CHUNK_VECS / in.vecs()));
    const int64_t warps = ceil_div(how.factors[0].out.cols << in.log_lanes, WARP);
    const bool fills_card = warps * how.count * q.batch >= MAX_THREADS / WARP * q.caps->multiprocessors;
    const int64_t blocks = ceil_div(warps, fills_card ? MAX_THREADS / WARP : FEW_WARPS);
    for_type(v.dtype, [&](auto t) {
        launch(orm2r_kernel<TYPE_OF(t)>, q,
               {how.count * blocks, int(ceil_div(warps, blocks)) * WARP,
                size_t(2 * in.stage_vecs()) * VEC_BYTES},
               how, in);
    });
}
