/* The GPU's engine: cuFFT, with no work area or stream of its own. */
#include "fft/cufft/cufft_layout.h"
#include "fft/cufft/cufft_length.h"
#include "fft/cufft/passes.h"
#include "fft/fft.h"
#include "runtime/device/launch.h"

#include <cufft.h>
#include <stdlib.h>

/* What a plan holds beside its tables: kernels that it has loaded, and allocations rounded up. */
enum { PLAN_BYTES = 4 << 20 };

/* Its tables take entries <= SMOOTH_ENTRIES * n; cuFFT 12 was seen to keep at most 0.02 n. */
#define SMOOTH_ENTRIES 0.25
/* With a large prime factor, entries <= ROUGH_ENTRIES * n; 4 n to 5 n were seen. */
#define ROUGH_ENTRIES 7

typedef struct cufft_state {
    cufft_layout layout;
    cufftType type;
    int sign;
    int64_t in_size, out_size; /* of elements */
    bool works;                /* in a work area */
    int handle_count;
    cufftHandle handles[2]; /* for whole chunks, and for what is left of the batch */
} cufft_state;

static resla_status cufft_status(cufftResult code, const char *doing, device *gpu)
{
    if (code == CUFFT_SUCCESS)
        return RESLA_OK;
    if (code == CUFFT_ALLOC_FAILED)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "cuFFT ran out of memory in %s", doing);
    if (code == CUFFT_INVALID_SIZE || code == CUFFT_NOT_SUPPORTED || code == CUFFT_NOT_IMPLEMENTED)
        return FAIL(
            gpu->error, RESLA_ERROR_UNSUPPORTED,
            "cuFFT refuses in.shape with its status %d; beyond its limit of 2^32 points, one transform "
            "needs small prime factors and, if real, an even length",
            (int)code);
    return FAIL(gpu->error, RESLA_ERROR_DEVICE, "cuFFT failed in %s with its status %d", doing, (int)code);
}

static cufftType type_of(const transform *job)
{
    const bool single = dtype_is_single(job->in_type);
    if (!dtype_is_complex(job->in_type))
        return single ? CUFFT_R2C : CUFFT_D2Z;
    if (!dtype_is_complex(job->out_type))
        return single ? CUFFT_C2R : CUFFT_Z2D;
    return single ? CUFFT_C2C : CUFFT_Z2Z;
}

static bool takes(const transform *job)
{
    cufft_layout unused;
    return cufft_layout_of(&unused, job);
}

static resla_status add_handle(library_plan *plan, const transform *job, int64_t batch, device *gpu)
{
    cufft_state *s = plan->state;
    cufft_layout l = s->layout;
    size_t work = 0;
    TRY(cufft_status(cufftCreate(&s->handles[s->handle_count]), "planning", gpu));
    const cufftHandle handle = s->handles[s->handle_count++];
    TRY(cufft_status(cufftSetAutoAllocation(handle, 0), "planning", gpu));
    TRY(cufft_status(cufftMakePlanMany64(handle, job->rank, l.lengths, l.basic ? NULL : l.in.embed,
                                         l.in.stride, l.in.distance, l.basic ? NULL : l.out.embed,
                                         l.out.stride, l.out.distance, s->type, batch, &work),
                     "planning", gpu));
    s->works |= work > 0;
    plan->work_size = work > plan->work_size ? work : plan->work_size;
    plan->held_size += PLAN_BYTES + (size_t)(transform_table_size(job, SMOOTH_ENTRIES, ROUGH_ENTRIES) *
                                             (double)max64(s->in_size, s->out_size));
    return RESLA_OK;
}

static resla_status create(library_plan *plan, const transform *job, device *gpu)
{
    cufft_state *s = plan->state = malloc(sizeof *s);
    if (!s)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
    *s = (cufft_state){.type = type_of(job),
                       .sign = job->sign,
                       .in_size = (int64_t)resla_dtype_size(job->in_type),
                       .out_size = (int64_t)resla_dtype_size(job->out_type)};
    if (!cufft_layout_of(&s->layout, job))
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED, "cuFFT has no layout for in.shape and its strides");
    const int64_t left = s->layout.batch % s->layout.chunk;
    TRY(add_handle(plan, job, s->layout.chunk, gpu));
    return left ? add_handle(plan, job, left, gpu) : RESLA_OK;
}

static cufftResult execute(const cufft_state *s, cufftHandle handle, void *in, void *out)
{
    switch (s->type) {
    case CUFFT_R2C:
        return cufftExecR2C(handle, in, out);
    case CUFFT_D2Z:
        return cufftExecD2Z(handle, in, out);
    case CUFFT_C2R:
        return cufftExecC2R(handle, in, out);
    case CUFFT_Z2D:
        return cufftExecZ2D(handle, in, out);
    case CUFFT_C2C:
        return cufftExecC2C(handle, in, out, s->sign);
    default:
        return cufftExecZ2Z(handle, in, out, s->sign);
    }
}

static resla_status run(void *state, device *gpu, void *in, void *out, void *work)
{
    const cufft_state *s = state;
    const cufft_layout *l = &s->layout;
    if (launch_rehearsal()) /* cuFFT has loaded its kernels in planning */
        return RESLA_OK;
    for (int i = 0; i < s->handle_count; ++i) {
        TRY(cufft_status(cufftSetStream(s->handles[i], gpu->stream), "taking the stream", gpu));
        if (s->works)
            TRY(cufft_status(cufftSetWorkArea(s->handles[i], work), "taking the workspace", gpu));
    }
    for (int64_t i = 0; i < l->loop.length; ++i)
        for (int64_t first = 0; first < l->batch; first += l->chunk)
            TRY(cufft_status(
                execute(s, s->handles[first + l->chunk > l->batch],
                        (char *)in + (i * l->loop.in_stride + first * l->in.distance) * s->in_size,
                        (char *)out + (i * l->loop.out_stride + first * l->out.distance) * s->out_size),
                "transforming", gpu));
    return RESLA_OK;
}

static void destroy(void *state)
{
    cufft_state *s = state;
    for (int i = 0; i < s->handle_count; ++i)
        (void)cufftDestroy(s->handles[i]);
    free(s);
}

/* For input that is not Hermitian, cuFFT's real result is undefined, and does differ from size to size. */
const engine gpu_engine = {.pairs_odd_rows = true,
                           .takes = takes,
                           .quick_length = cufft_quick_length,
                           .create = create,
                           .run = run,
                           .destroy = destroy,
                           .copy = launch_array_copy,
                           .lift = launch_array_lift,
                           .lower = launch_array_lower,
                           .multiply = launch_array_multiply,
                           .symmetrise = launch_array_symmetrise};
