/* The sign rule (solver/common/sign_rule.h), which is our own: LAPACK leaves the signs open. One pass finds
 * the largest magnitude in each segment of each vector. A warp then owns a vector, and reads only the first
 * segment that can hold the pivot. A last pass turns the vectors. Short vectors take one pass for all that.
 * None uses shared memory. */
#include "solver/kernels/sign_rule.cuh"
#include "solver/kernels/traverse.cuh"

constexpr int THREADS = 256; /* in a block */

/* Where vectors are contiguous a warp owns a segment. Where they interleave a thread does, and neighbouring
 * threads take neighbouring vectors. */
template <class T>
static __global__ void segments_kernel(launch_context q, sign_work room, resla_matrix vectors, int lanes)
{
    if (!is_due(q))
        return;
    const matrix<T> x(vectors);
    const int64_t item = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / lanes;
    const int64_t j = item % vectors.cols, segment = item / vectors.cols;
    if (segment >= room.segments.rows)
        return;
    const int64_t end = min(vectors.rows, (segment + 1) * SIGN_SEGMENT);
    double most = 0;
#pragma unroll 8
    for (int64_t i = segment * SIGN_SEGMENT + threadIdx.x % lanes; i < end; i += lanes)
        most = fmax(most, sign_weight(x(i, j)));
    if (lanes > 1)
        most = warp_max(most);
    if (threadIdx.x % lanes == 0)
        column<double>(room.segments, j)[segment] = most;
}

/* A warp's search of [begin, end) for the first place whose weight can be the pivot's. */
template <class Weigh>
DEVICE int64_t first_pivot(int64_t begin, int64_t end, double largest, Weigh weigh)
{
    for (int64_t base = begin; base < end; base += WARP)
        if (const unsigned found = __ballot_sync(
                ALL_LANES, base + lane_id() < end && sign_can_pivot(weigh(base + lane_id()), largest)))
            return base + __ffs(found) - 1;
    return begin;
}

template <class T>
static __global__ void pivots_kernel(launch_context q, sign_work room, resla_matrix vectors)
{
    const int64_t j = int64_t(blockIdx.x) * warp_count() + warp_id();
    if (!is_due(q) || j >= vectors.cols)
        return;
    const matrix<T> x(vectors);
    const auto of_entry = [&](int64_t i) { return sign_weight(x(i, j)); };
    const auto of_segment = [&](int64_t s) { return column<double>(room.segments, j)[s]; };
    const int64_t segments = room.segments.rows;
    double most = 0;
#pragma unroll 8
    for (int64_t i = lane_id(); i < segments; i += WARP)
        most = larger(most, of_segment(i));
    const double largest = warp_max(most);
    const int64_t begin = first_pivot(0, segments, largest, of_segment) * SIGN_SEGMENT;
    const int64_t pivot = first_pivot(begin, min(vectors.rows, begin + SIGN_SEGMENT), largest, of_entry);
    if (lane_id() == 0) {
        column<T>(room.phases)[j] = sign_phase(x(pivot, j));
        column<int64_t>(room.pivots)[j] = pivot;
    }
}

template <class T>
static __global__ void turn_kernel(launch_context q, traversal all, sign_work room, resla_matrix vectors,
                                   bool right)
{
    if (!is_due(q))
        return;
    const matrix<T> x(vectors);
    all.each([&](int64_t i, int64_t j) { return x(i, j); },
             [&](int64_t i, int64_t j, T entry) {
                 const T phase = column<T>(room.phases)[j];
                 entry = entry * (right ? phase : conjugate(phase));
                 if (is_complex<T> && right && i == column<int64_t>(room.pivots)[j])
                     entry = make<T>(re(entry));
                 x(i, j) = entry;
             });
}

/* For vectors of one segment, all three steps. A vector's lanes keep it in registers. */
template <class T, int LANES>
static __global__ void short_signs_kernel(launch_context q, sign_work room, resla_matrix vectors)
{
    constexpr int HELD = SIGN_SEGMENT / WARP;
    if (!is_due(q))
        return;
    const matrix<T> x(vectors);
    const int j = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES,
              rows = j < vectors.cols ? int(vectors.rows) : 0;
    T held[HELD];
    pivot_search<T> search;
#pragma unroll
    for (int h = 0; h < HELD; ++h)
        search.weigh(held[h] = lane + h * LANES < rows ? x(lane + h * LANES, j) : make<T>(0));
#pragma unroll
    for (int mask = LANES / 2; mask; mask /= 2)
        search.most = larger(search.most, from_partner(search.most, mask));
#pragma unroll
    for (int h = HELD - 1; h >= 0; --h)
        search.offer(held[h], lane + h * LANES);
    unsigned pivot = search.row;
#pragma unroll
    for (int mask = LANES / 2; mask; mask /= 2)
        pivot = min(pivot, from_partner(pivot, mask));
    const T phase = from_lane(search.turn(), lane_id() - lane + pivot % LANES);
#pragma unroll
    for (int h = 0; h < HELD; ++h)
        if (const int i = lane + h * LANES; i < rows)
            x(i, j) = unsigned(i) == pivot ? make<T>(re(held[h] * phase)) : held[h] * phase;
    if (lane == 0 && rows)
        column<T>(room.phases)[j] = phase;
}

template <class T>
static void launch_short_signs(launch_context q, sign_work room, resla_matrix right)
{
    const int lanes = right.rows <= SIGN_SEGMENT / 4   ? WARP / 4
                      : right.rows <= SIGN_SEGMENT / 2 ? WARP / 2
                                                       : WARP;
    const int64_t warps = ceil_div(right.cols * lanes, WARP), blocks = ceil_div(warps, THREADS / WARP);
    launch(lanes == WARP       ? short_signs_kernel<T, WARP>
           : lanes == WARP / 2 ? short_signs_kernel<T, WARP / 2>
                               : short_signs_kernel<T, WARP / 4>,
           q, {blocks, int(ceil_div(warps, blocks)) * WARP}, room, right);
}

void launch_signs(launch_context q, sign_work room, resla_matrix right, resla_matrix left)
{
    left.cols = min64(left.cols, right.cols);
    const int lanes = view_runs_down(&right) ? WARP : 1;
    const int warps = int(min64(right.cols, THREADS / WARP));
    const traversal all_right(right), all_left(left);
    for_type(right.dtype, [&](auto t) {
        using T = TYPE_OF(t);
        if (room.segments.rows == 1) {
            launch_short_signs<T>(q, room, right);
        } else {
            launch(segments_kernel<T>, q,
                   {ceil_div(room.segments.rows * right.cols * lanes, THREADS), THREADS}, room, right, lanes);
            launch(pivots_kernel<T>, q, {ceil_div(right.cols, warps), warps * WARP}, room, right);
            launch(turn_kernel<T>, q, all_right.shape(q), all_right, room, right, true);
        }
        launch(turn_kernel<T>, q, all_left.shape(q), all_left, room, left, false);
    });
}
