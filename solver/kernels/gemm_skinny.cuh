/* Products with a matrix of few columns, on cards with FP64 tensor cores. A tile would be mostly empty, so
 * these take over parts of launch_gram and launch_gemm. */
#pragma once

#include "solver/kernels/common.cuh"

inline int herk_skinny_columns(resla_dtype dtype)
{
    return dtype_is_complex(dtype) ? 16 : 32;
}

inline int gemm_skinny_columns(resla_dtype dtype)
{
    return 2 * herk_skinny_columns(dtype);
}

/* The lower triangle of each run's sum. */
void launch_herk_skinny(launch_context q, const gram_product &how, int64_t run);

/* For any product but a complement. */
void launch_gemm_skinny(launch_context q, const gemm_args &how);

DEVICE bool has_wide_b(const launch_context &q, const gemm_args &how)
{
    return how.wide_b.data && state_of(q).steps & STEP_EIGH;
}

template <class T>
DEVICE wide_of<T> *partial_sum(const gram_product &how, int64_t split)
{
    return static_cast<wide_of<T> *>(how.partials) +
           (blockIdx.y * how.splits + split) * how.x.cols * how.x.cols;
}
