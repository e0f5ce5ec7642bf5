/* FFTW, planned by estimate: that touches no data, and gives the same plan and so the same bits every time.
 */
#include "host_fallback/fft/host_fft.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

const bool host_has_fftw = true;

typedef struct fftw_state {
    resla_dtype in_type, out_type;
    void *plan;
    size_t buffer_size; /* a generous estimate of what each execution allocates */
} fftw_state;

/* What a plan holds beside its tables. */
enum { PLAN_BYTES = 256 << 10 };

/* The planner's own tables, and the buffers of a batch of short transforms. */
enum { SPARE_BYTES = 1 << 20 };

/* FFTW's own lock keeps out its other users in the process. This one is held across a fork, so that a child
 * never finds FFTW's taken by us, and it still serves if FFTW's OpenMP build, which has none, was loaded
 * first.
 */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static void lock_planner(void)
{
    pthread_mutex_lock(&planner);
}

static void unlock_planner(void)
{
    pthread_mutex_unlock(&planner);
}

static void guard_planner(void)
{
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
    (void)pthread_atfork(lock_planner, unlock_planner, unlock_planner);
}

static void to_dimensions(fftw_iodim64 *to, const paired_axis *axes, int count)
{
    for (int i = 0; i < count; ++i)
        to[i] = (fftw_iodim64){axes[i].length, axes[i].in_stride, axes[i].out_stride};
}

/* FFTW 3.3.10's transposing AVX codelets for floats store rows with aligned moves, but forget to check that
 * the distance between the rows keeps them aligned. */
static bool transposes_unevenly(const transform *job, const paired_axis *axes, int count)
{
    for (int i = 0; i < count && dtype_is_single(job->in_type); ++i) {
        const int64_t in = axes[i].in_stride * (int64_t)resla_dtype_size(job->in_type);
        const int64_t out = axes[i].out_stride * (int64_t)resla_dtype_size(job->out_type);
        if (in <= 8 && out > 8 && out % 16)
            return true;
    }
    return false;
}

static void *make_plan(const transform *job)
{
    fftw_iodim64 axes[MAX_RANK], batch[RESLA_MOST_AXES];
    const int rank = job->rank, loops = job->batch.count;
    to_dimensions(axes, job->axes, rank);
    to_dimensions(batch, job->batch.axes, loops);
    const bool uneven =
        transposes_unevenly(job, job->axes, rank) || transposes_unevenly(job, job->batch.axes, loops);
    const unsigned flags = FFTW_ESTIMATE | (uneven ? FFTW_UNALIGNED : 0);
    /* The planner only compares addresses and looks at their alignment. No offset brings these together. */
    void *in = (void *)((uintptr_t)1 << 60), *out = job->in_place ? in : (void *)((uintptr_t)1 << 62);
    const fftw_r2r_kind kind = job->basis == BASIS_SINE ? (job->sign < 0 ? FFTW_RODFT10 : FFTW_RODFT01)
                                                        : (job->sign < 0 ? FFTW_REDFT10 : FFTW_REDFT01),
                        kinds[MAX_RANK] = {kind, kind, kind};
    if (job->basis != BASIS_FOURIER)
        return job->in_type == RESLA_F32
                   ? (void *)fftwf_plan_guru64_r2r(rank, axes, loops, batch, in, out, kinds, flags)
                   : (void *)fftw_plan_guru64_r2r(rank, axes, loops, batch, in, out, kinds, flags);
    if (job->in_type == RESLA_F32)
        return fftwf_plan_guru64_dft_r2c(rank, axes, loops, batch, in, out, flags);
    if (job->in_type == RESLA_F64)
        return fftw_plan_guru64_dft_r2c(rank, axes, loops, batch, in, out, flags);
    if (job->out_type == RESLA_F32)
        return fftwf_plan_guru64_dft_c2r(rank, axes, loops, batch, in, out, flags);
    if (job->out_type == RESLA_F64)
        return fftw_plan_guru64_dft_c2r(rank, axes, loops, batch, in, out, flags);
    if (job->in_type == RESLA_C64)
        return fftwf_plan_guru64_dft(rank, axes, loops, batch, in, out, job->sign, flags);
    return fftw_plan_guru64_dft(rank, axes, loops, batch, in, out, job->sign, flags);
}

/* FFTW aborts if its own allocations fail, so the room is tried first. FFTW 3.3.10 takes up to 5.2 complex
 * entries a point to plan a long prime and 4.1 more to run it; for a smooth length, 1 and 1. */
static bool has_room(size_t bytes)
{
    void *trial = fftw_malloc(bytes + SPARE_BYTES);
    const bool found = trial != NULL;
    fftw_free(trial);
    return found;
}

resla_status host_transform_create(library_plan *plan, const transform *job, device *gpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* MKL has FFTW's symbols, and gives wrong results for some of the strides that FFTW takes. */
    if (strstr(fftw_version, "MKL"))
        return FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED,
                    "\"%s\" has taken FFTW's place in this process; link or load FFTW before it",
                    fftw_version);
    const double tables = transform_table_size(job, 2, 12) * (double)complex_size(job->in_type);
    plan->held_size = PLAN_BYTES + (size_t)tables;
    fftw_state *state = plan->state = has_room(plan->held_size) ? malloc(sizeof *state) : NULL;
    if (!state)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory for FFTW's tables");
    pthread_once(&once, guard_planner);
    lock_planner();
    *state = (fftw_state){job->in_type, job->out_type, make_plan(job), (size_t)tables / 2};
    unlock_planner();
    return state->plan
               ? RESLA_OK
               : FAIL(gpu->error, RESLA_ERROR_UNSUPPORTED, "FFTW has no plan for in.shape and its strides");
}

resla_status host_transform_run(void *state, device *gpu, void *in, void *out, void *work)
{
    (void)work;
    const fftw_state *s = state;
    /* For a short transform, the trial would be a large part of the time. */
    if (s->buffer_size > PLAN_BYTES && !has_room(s->buffer_size))
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory for FFTW's buffers");
    if (s->in_type == RESLA_F32 && s->out_type == RESLA_F32)
        fftwf_execute_r2r(s->plan, in, out);
    else if (s->in_type == RESLA_F64 && s->out_type == RESLA_F64)
        fftw_execute_r2r(s->plan, in, out);
    else if (s->in_type == RESLA_F32)
        fftwf_execute_dft_r2c(s->plan, in, out);
    else if (s->in_type == RESLA_F64)
        fftw_execute_dft_r2c(s->plan, in, out);
    else if (s->out_type == RESLA_F32)
        fftwf_execute_dft_c2r(s->plan, in, out);
    else if (s->out_type == RESLA_F64)
        fftw_execute_dft_c2r(s->plan, in, out);
    else if (s->in_type == RESLA_C64)
        fftwf_execute_dft(s->plan, in, out);
    else
        fftw_execute_dft(s->plan, in, out);
    return RESLA_OK;
}

void host_transform_destroy(void *state)
{
    fftw_state *s = state;
    lock_planner();
    if (dtype_is_single(s->in_type))
        fftwf_destroy_plan(s->plan);
    else
        fftw_destroy_plan(s->plan);
    unlock_planner();
    free(s);
}
