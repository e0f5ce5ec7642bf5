/* The passes of solver/common/elementwise_op.h, eigen_pass.h and thresholds.h. A thread owns an element of
 * the output, in the order of its memory, or a matrix. They are simple loops, with nothing in shared memory.
 */
#include "solver/linalg/algebra_kernels.h"

#include "solver/kernels/common.cuh"

constexpr int THREADS = 256; /* in a block */

DEVICE void visit_element(const elementwise_op &p, int64_t i, int64_t j, int64_t b)
{
    elementwise_element(&p, i, j, b);
}

DEVICE void visit_element(const eigen_pass &p, int64_t i, int64_t j, int64_t b)
{
    eigen_pass_element(&p, i, j, b);
}

/* Dividing 64-bit numbers would take longer than the rest of most passes. */
template <class Index, class Pass>
static __global__ void elements_kernel(launch_context, Pass p, bool down, int64_t count)
{
    const Index length = Index(down ? p.out.rows : p.out.cols), lines = Index(down ? p.out.cols : p.out.rows);
    for (int64_t own = own_item(); own < count; own += int64_t(gridDim.x) * blockDim.x) {
        const Index at = Index(own) % length, line = Index(own) / length % lines,
                    b = Index(own) / length / lines;
        visit_element(p, down ? at : line, down ? line : at, b);
    }
}

static __global__ void matrices_kernel(launch_context, elementwise_op p)
{
    if (own_item() < p.out.batch)
        elementwise_matrix(&p, own_item());
}

template <class Pass>
static void launch_pass(void *stream, const Pass &p)
{
    const int64_t count = p.out.rows * p.out.cols * p.out.batch;
    launch(count >> 32 ? elements_kernel<int64_t, Pass> : elements_kernel<unsigned, Pass>,
           stateless_context(stream), {min64(ceil_div(count, THREADS), 1 << 20), THREADS}, p,
           view_runs_down(&p.out), count);
}

void launch_elements(void *stream, const elementwise_op *p)
{
    if (elementwise_is_by_matrix(p))
        launch(matrices_kernel, stateless_context(stream), {ceil_div(p->out.batch, THREADS / 2), THREADS / 2},
               *p);
    else
        launch_pass(stream, *p);
}

void launch_eigen_pass(void *stream, const eigen_pass *p)
{
    launch_pass(stream, *p);
}

static __global__ void thresholds_kernel(launch_context, threshold_job job)
{
    if (own_item() < job.s.batch)
        thresholds_apply(&job, own_item());
}

void launch_thresholds(void *stream, const threshold_job *job)
{
    launch(thresholds_kernel, stateless_context(stream), {ceil_div(job->s.batch, THREADS / 2), THREADS / 2},
           *job);
}

/* A thread looks at a matrix's code, and its block fills each that has failed. */
static __global__ void fill_failed_kernel(launch_context, failed_outputs job, int64_t batch)
{
    if (!__syncthreads_or(own_item() < batch && has_failed(&job, own_item())))
        return;
    const int64_t first = own_item() - threadIdx.x;
    for (int64_t b = first; b < min(first + THREADS, batch); ++b)
        fill_if_failed(&job, b, {threadIdx.x, THREADS, WARP});
}

void launch_fill_failed(void *stream, const failed_outputs *job)
{
    const int64_t batch = job->views[0].batch;
    launch(fill_failed_kernel, stateless_context(stream), {ceil_div(batch, THREADS), THREADS}, *job, batch);
}

static __global__ void addresses_kernel(launch_context, void **addresses, char *first, int64_t stride,
                                        int64_t count)
{
    if (own_item() < count)
        addresses[own_item()] = first + own_item() * stride;
}

void launch_addresses(void *stream, void **addresses, const resla_matrix *a)
{
    launch(addresses_kernel, stateless_context(stream), {ceil_div(a->batch, THREADS), THREADS}, addresses,
           static_cast<char *>(a->data), a->batch_stride * int64_t(resla_dtype_size(a->dtype)), a->batch);
}
