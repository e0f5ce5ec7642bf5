/* A block's visit to every element of its run of small matrices, with coalesced accesses. A line runs the way
 * that memory does. Neighbouring lanes share a line, then the lines of a matrix, and then the matrices. */
#pragma once

#include "solver/kernels/common.cuh"

#include <cuda_pipeline.h>

/* Where a block keeps its matrices in shared memory, in elements: (i, j) of number b is at i + j pitch + b
 * stride. */
struct chip_layout {
    int pitch, stride;
};

struct batch_traversal {
    resla_matrix view;
    chip_layout chip;
    int length, lines;
    int log_lanes = 0, log_ways = 0; /* the threads that share a line, and the lines that are taken at once */
    bool down;

    /* For blocks with so many threads and matrices. */
    batch_traversal(const resla_matrix &v, chip_layout chip, int threads, int matrices)
        : view(v), chip(chip), down(view_runs_down(&v))
    {
        length = int(down ? v.rows : v.cols);
        lines = int(down ? v.cols : v.rows);
        while (1 << log_lanes < min64(length, WARP))
            ++log_lanes;
        const int64_t each = max64(WARP, threads / matrices);
        while (1 << log_ways < lines && 2 << (log_lanes + log_ways) <= each)
            ++log_ways;
    }

    struct place {
        int b, i, j;
    };

    /* Calls with(element, its place on the chip, {b, i, j}) for `count` matrices, where b counts from
     * `first`. A thread's innermost run is along its lines or, if it has only one in each, along its
     * matrices. */
    template <class T, class F>
    DEVICE void each(int64_t first, int count, F with) const
    {
        const int lanes = 1 << log_lanes, ways = 1 << log_ways, way = (threadIdx.x >> log_lanes) & (ways - 1);
        const int groups = blockDim.x >> (log_lanes + log_ways),
                  group = threadIdx.x >> (log_lanes + log_ways);
        if (group >= min(groups, count) || way >= lines)
            return;
        const bool by_lines = ways < lines;
        const place step = by_lines ? place{0, down ? 0 : ways, down ? ways : 0} : place{groups, 0, 0};
        const int run =
            by_lines ? ((lines - 1 - way) >> log_ways) + 1 : unsigned(count - 1 - group) / groups + 1;
        const int64_t global_step = offset_of(step);
        const int chip_step = chip_offset_of(step);
#pragma unroll 1
        for (int b = group; b < count; b += by_lines ? groups : count)
#pragma unroll 1
            for (int along = threadIdx.x & (lanes - 1); along < length; along += lanes) {
                place at = {b, down ? along : way, down ? way : along};
                T *element = static_cast<T *>(view.data) + first * view.batch_stride + offset_of(at),
                  *kept = dynamic_shared<T>() + chip_offset_of(at);
#pragma unroll 4
                for (int turn = 0; turn < run; ++turn) {
                    with(*element, *kept, at);
                    element += global_step;
                    kept += chip_step;
                    at = {at.b + step.b, at.i + step.i, at.j + step.j};
                }
            }
    }

    DEVICE int64_t offset_of(place at) const
    {
        return at.b * view.batch_stride + at.i * view.row_stride + at.j * view.col_stride;
    }
    DEVICE int chip_offset_of(place at) const
    {
        return at.b * chip.stride + at.i + at.j * chip.pitch;
    }

    template <class T>
    DEVICE void write(int64_t first, int count) const
    {
        each<T>(first, count, [](T &element, const T &kept, place) { element = kept; });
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
