/* A thread owns entries of the output, except in the sums: there a block owns a part of one matrix, and then
 * a warp owns the matrix. Sums are in double, relative to the largest value, and in a fixed order. */
#include "api/cusolver/finish.h"
#include "runtime/device/launch.cuh"

namespace
{

constexpr int THREADS = 256;
constexpr int64_t MAX_BLOCKS = 1 << 16;

/* Not allocated, since a graph may write here after the handle and the gesvdjInfo are gone. */
__device__ jacobi_report reports[MAX_RECORDS];

geometry blocks_of(int64_t count, int threads)
{
    return {count < MAX_BLOCKS ? count : MAX_BLOCKS, threads};
}

geometry thread_for_each(int64_t count)
{
    return blocks_of((count + THREADS - 1) / THREADS, THREADS);
}

DEVICE int64_t first_index()
{
    return int64_t(blockIdx.x) * THREADS + threadIdx.x;
}

template <class T>
DEVICE T &entry(const resla_matrix &v, int64_t i, int64_t j, int64_t b)
{
    return static_cast<T *>(v.data)[i * v.row_stride + j * v.col_stride + b * v.batch_stride];
}

template <class T>
__global__ void assign(resla_matrix out, resla_matrix in, bool conjugates)
{
    for (int64_t e = first_index(); e < out.rows * out.cols * out.batch; e += int64_t(gridDim.x) * THREADS) {
        const int64_t i = e % out.rows, j = e / out.rows % out.cols, b = e / out.rows / out.cols;
        const T x = entry<T>(in, i, j, b);
        entry<T>(out, i, j, b) = conjugates ? conjugate(x) : x;
    }
}

__global__ void dev_info(int *info, const svd_info *outcomes, int64_t batch, int failure)
{
    for (int64_t b = first_index(); b < batch; b += int64_t(gridDim.x) * THREADS)
        info[b] = outcomes[b].code == RESLA_OK || outcomes[b].code == RESLA_ERROR_OVERFLOW ? 0 : failure;
}

/* The values are sorted, so one at an end is the largest in magnitude. Its reciprocal is finite. */
template <class R>
DEVICE double unit_of(const resla_matrix &s, int64_t b)
{
    return fmax(DBL_MIN,
                fmax(fabs(double(entry<R>(s, 0, 0, b))), fabs(double(entry<R>(s, s.rows - 1, 0, b)))));
}

/* |s| in that unit. Called by a whole warp. */
template <class R>
DEVICE double relative_norm(const resla_matrix &s, int64_t b)
{
    const double unit = unit_of<R>(s, b);
    double sum = 0;
    for (int64_t i = lane_id(); i < s.rows; i += WARP)
        sum += squared(entry<R>(s, i, 0, b) / unit);
    return sqrt(warp_sum(sum));
}

template <class R>
DEVICE double promised_residual(const resla_matrix &s, int64_t b)
{
    return (50 + 20 * sqrt(double(s.rows))) * epsilon<R> * relative_norm<R>(s, b) * unit_of<R>(s, b);
}

template <class R>
__global__ void store_report(int record, resla_matrix s, const svd_info *outcome)
{
    const double residual = promised_residual<R>(s, 0);
    if (lane_id() == 0)
        reports[record] = {residual, outcome->sweeps};
}

__global__ void load_report(jacobi_report *out, int record)
{
    *out = reports[record];
}

template <class T>
__global__ void sum_parts(dn_operands x, dn_scratch scratch)
{
    using R = real_of<T>;
    using W = wide_of<T>;
    const int64_t m = x.a.rows, n = x.a.cols, k = x.s.rows;
    for (int64_t part = blockIdx.x; part < x.a.batch * scratch.parts; part += gridDim.x) {
        const int64_t b = part / scratch.parts;
        const double scale = 1 / unit_of<R>(x.s, b);
        double sum = 0;
        for (int64_t e = part % scratch.parts * THREADS + threadIdx.x; e < m * n;
             e += scratch.parts * THREADS) {
            const int64_t i = e % m, j = e / m;
            W value = k == n ? convert<W>(entry<T>(x.a, i, j, b)) * -scale : make<W>(0);
            for (int64_t l = 0; l < k; ++l)
                value = multiply_add(convert<W>(entry<T>(x.u, i, l, b)) * (entry<R>(x.s, l, 0, b) * scale),
                                     convert<W>(entry<T>(x.vh, l, j, b)), value);
            sum += squared(value);
        }
        sum = block_sum(sum);
        if (threadIdx.x == 0)
            scratch.sums[x.a.batch + part] = sum;
        __syncthreads();
    }
}

template <class R>
DEVICE double measured_residual(const dn_operands &x, const dn_scratch &scratch, int64_t b)
{
    double sum = 0;
    for (int64_t part = lane_id(); part < scratch.parts; part += WARP)
        sum += scratch.sums[x.a.batch + b * scratch.parts + part];
    const double expected = x.s.rows == x.a.cols ? 0 : relative_norm<R>(x.s, b);
    return fabs(sqrt(warp_sum(sum)) - expected) * unit_of<R>(x.s, b);
}

template <class R>
__global__ void total_residuals(dn_operands x, dn_scratch scratch)
{
    for (int64_t b = blockIdx.x; b < x.a.batch; b += gridDim.x) {
        const double residual = x.u.data ? measured_residual<R>(x, scratch, b) : promised_residual<R>(x.s, b);
        if (lane_id() == 0)
            scratch.sums[b] = residual;
    }
}

} // namespace

void launch_assign(void *stream, resla_matrix out, resla_matrix in, bool conjugates)
{
    for_type(out.dtype, [&](auto type) {
        launch_on({stream}, assign<TYPE_OF(type)>, thread_for_each(out.rows * out.cols * out.batch), out, in,
                  conjugates);
    });
}

void launch_dev_info(void *stream, int *info, const svd_info *outcomes, int64_t batch, int failure)
{
    launch_on({stream}, dev_info, thread_for_each(batch), info, outcomes, batch, failure);
}

void launch_store_report(void *stream, int record, resla_matrix s, const svd_info *outcome)
{
    launch_on({stream}, s.dtype == RESLA_F32 ? store_report<float> : store_report<double>, {1, WARP}, record,
              s, outcome);
}

void launch_load_report(void *stream, jacobi_report *out, int record)
{
    launch_on({stream}, load_report, {1, 1}, out, record);
}

void launch_residuals(void *stream, dn_operands x, dn_scratch scratch)
{
    for_type(x.a.dtype, [&](auto type) {
        using T = TYPE_OF(type);
        if (x.u.data)
            launch_on({stream}, sum_parts<T>, blocks_of(x.a.batch * scratch.parts, THREADS), x, scratch);
        launch_on({stream}, total_residuals<real_of<T>>, blocks_of(x.a.batch, WARP), x, scratch);
    });
}
