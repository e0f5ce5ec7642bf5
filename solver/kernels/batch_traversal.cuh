/* A block's visit to every element of its run of small matrices, with coalesced accesses. A line runs the way
 * that memory does. Neighbouring lanes share a line, then the lines of a matrix, and then the matrices. */
#pragma once

#include "solver/kernels/common.cuh"

#include <cuda_pipeline.h>

struct batch_traversal {
    resla_matrix view;
    int length, lines;
    int log_lanes = 0, log_ways = 0; /* the threads that share a line, and the lines that are taken at once */
    bool down;

    /* For blocks with so many threads and matrices. */
    batch_traversal(const resla_matrix &v, int threads, int matrices) : view(v), down(view_runs_down(&v))
    {
        length = int(down ? v.rows : v.cols);
        lines = int(down ? v.cols : v.rows);
        while (1 << log_lanes < min64(length, WARP))
            ++log_lanes;
        const int64_t each = max64(WARP, threads / matrices);
        while (1 << log_ways < lines && 2 << (log_lanes + log_ways) <= each)
            ++log_ways;
    }

    /* Calls with(element, b, i, j) for `count` matrices, where b counts from `first`. */
    template <class T, class F>
    DEVICE void each(int64_t first, int count, F with) const
    {
        const int lanes = 1 << log_lanes, ways = 1 << log_ways, way = (threadIdx.x >> log_lanes) & (ways - 1);
        const int groups = blockDim.x >> (log_lanes + log_ways),
                  group = threadIdx.x >> (log_lanes + log_ways);
        const int64_t step = ways * (down ? view.col_stride : view.row_stride);
        for (int b = group < groups ? group : count; b < count; b += groups)
            for (int at = threadIdx.x & (lanes - 1); at < length; at += lanes) {
                int i = down ? at : way, j = down ? way : at;
                T *element = static_cast<T *>(view.data) + (first + b) * view.batch_stride +
                             i * view.row_stride + j * view.col_stride;
#pragma unroll 4
                for (int line = way; line < lines; line += ways) {
                    with(*element, b, i, j);
                    element += step;
                    i += down ? 0 : ways;
                    j += down ? ways : 0;
                }
            }
    }
};

/* Starts to copy an element to shared memory, a part at a time since it is aligned only as they are. */
template <class T>
DEVICE void fetch(T &to, const T &from)
{
    using R = real_of<T>;
#pragma unroll
    for (int part = 0; part < 1 + is_complex<T>; ++part)
        __pipeline_memcpy_async(reinterpret_cast<R *>(&to) + part, reinterpret_cast<const R *>(&from) + part,
                                sizeof(R));
}

/* The whole block waits for all that it has fetched. */
DEVICE void await_fetches()
{
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

/* Where a kernel that has no states reports. */
struct batch_outcome {
    svd_info *info;
    int64_t first_matrix;
    status_word *word;

    DEVICE void post(int64_t b, int code, int64_t rank) const
    {
        if (info)
            info[b] = {code, 0, code == RESLA_ERROR_NOT_FINITE ? 0 : rank, 0};
        if (code)
            atomicMax(word, STATUS_WORD(first_matrix + b, code));
    }
};

/* Combines x over each group of `lanes` neighbouring lanes, of which there is a power of two. */
template <class T, class F>
DEVICE T over_lanes(int lanes, T x, F combined)
{
#pragma unroll
    for (int mask = WARP / 2; mask; mask /= 2)
        if (mask < lanes)
            x = combined(x, from_partner(x, mask));
    return x;
}

template <class T>
DEVICE T sum_over(int lanes, T x)
{
    return over_lanes(lanes, x, [](T a, T b) { return a + b; });
}

template <class T>
DEVICE T max_over(int lanes, T x)
{
    return over_lanes(lanes, x, [](T a, T b) { return max(a, b); });
}
