/* Bare cuFFT on the job's own arrays, and convolution in three passes: forward, multiply, inverse. The
 * convolution is charged for neither padding nor cropping, nor for the filter's spectrum. A DCT has a real
 * FFT of its shape, which is not judged. */
#include "perf/peers/cufft_peer.h"

#include "perf/bench/buffer.h"
#include "perf/ops/signal_accuracy.h"
#include "perf/peers/multiply.h"
#include <cufft.h>
#include <math.h>
#include <stdio.h>

/* An axis is repeats at the least length that suffices in each of these families. */
static const struct {
    int64_t largest_prime, multiple;
} families[] = {{7, 32}, {7, 2}, {5, 8}, {3, 64}, {2, 2}};
enum { FAMILIES = sizeof families / sizeof *families };

static const pace trial_pace = {.least_runs = 7, .least_seconds = 0.005};

typedef struct passes {
    cudaStream_t stream;
    const job *j;
    int64_t size[2]; /* rows and columns, with any padding */
    int plan_count;
    cufftHandle plans[2]; /* a second is for the inverse of a real transform */
    void *work[2];
    void *in, *spectra, *out;
    void *gains; /* the filter's spectrum over the number of points */
} passes;

static resla_status from_cufft(cufftResult result)
{
    if (result == CUFFT_SUCCESS)
        return RESLA_OK;
    char why[32];
    snprintf(why, sizeof why, "result %d", (int)result);
    return failure(result == CUFFT_ALLOC_FAILED ? RESLA_ERROR_MEMORY : RESLA_ERROR_DEVICE, "cuFFT", why);
}

static int64_t bins(const passes *p)
{
    return p->size[0] * (type_is_complex(p->j->c->dtype) ? p->size[1] : p->size[1] / 2 + 1);
}

static resla_status add_plan(passes *p, cufftType type)
{
    const perf_case *c = p->j->c;
    long long size[] = {c->planes, p->size[0] / larger(c->planes, 1), p->size[1]};
    size_t work = 0;
    void **area = &p->work[p->plan_count];
    TRY(from_cufft(cufftCreate(&p->plans[p->plan_count])));
    const cufftHandle plan = p->plans[p->plan_count++];
    TRY(from_cufft(cufftSetAutoAllocation(plan, 0)));
    TRY(from_cufft(cufftMakePlanMany64(plan, c->axes, size + 3 - c->axes, NULL, 1, 0, NULL, 1, 0, type,
                                       c->batch, &work)));
    TRY(memory_alloc(p->j->b->ctx, area, work ? work : 1));
    TRY(from_cufft(cufftSetWorkArea(plan, *area)));
    return from_cufft(cufftSetStream(plan, p->stream));
}

static resla_status forward(const void *opened)
{
    const passes *p = opened;
    const resla_dtype dtype = p->j->c->dtype;
    if (type_is_complex(dtype))
        return from_cufft(dtype == RESLA_C64 ? cufftExecC2C(p->plans[0], p->in, p->spectra, CUFFT_FORWARD)
                                             : cufftExecZ2Z(p->plans[0], p->in, p->spectra, CUFFT_FORWARD));
    return from_cufft(dtype == RESLA_F32 ? cufftExecR2C(p->plans[0], p->in, p->spectra)
                                         : cufftExecD2Z(p->plans[0], p->in, p->spectra));
}

static resla_status convolve(const void *opened)
{
    const passes *p = opened;
    const resla_dtype dtype = p->j->c->dtype;
    TRY(forward(p));
    const cudaError_t launched =
        multiply_spectra(p->stream, type_is_single(dtype), p->spectra, p->gains, bins(p), p->j->c->batch);
    if (launched != cudaSuccess)
        return failure(RESLA_ERROR_DEVICE, "CUDA", cudaGetErrorString(launched));
    if (type_is_complex(dtype))
        return from_cufft(dtype == RESLA_C64 ? cufftExecC2C(p->plans[0], p->spectra, p->out, CUFFT_INVERSE)
                                             : cufftExecZ2Z(p->plans[0], p->spectra, p->out, CUFFT_INVERSE));
    return from_cufft(dtype == RESLA_F32 ? cufftExecC2R(p->plans[1], p->spectra, p->out)
                                         : cufftExecZ2D(p->plans[1], p->spectra, p->out));
}

/* Call `release` whether or not this succeeds. */
static resla_status plan(passes *p)
{
    const bench *b = p->j->b;
    const perf_case *c = p->j->c;
    const bool single = type_is_single(c->dtype), real = !type_is_complex(c->dtype);
    TRY(add_plan(p, real ? (single ? CUFFT_R2C : CUFFT_D2Z) : (single ? CUFFT_C2C : CUFFT_Z2Z)));
    const resla_dtype spectral = type_as_complex(c->dtype);
    if (!c->mode)
        return c->cosines ? buffer_alloc(b->ctx, &p->spectra, spectral, c->batch * bins(p)) : RESLA_OK;
    if (real)
        TRY(add_plan(p, single ? CUFFT_C2R : CUFFT_Z2D));
    const int64_t points = c->batch * p->size[0] * p->size[1];
    TRY(memory_require(
        (double)(2 * bytes_of(c->dtype, points) + bytes_of(spectral, (c->batch + 1) * bins(p))), 0,
        "its own arrays"));
    TRY(buffer_alloc(b->ctx, &p->in, c->dtype, points));
    TRY(buffer_alloc(b->ctx, &p->out, c->dtype, points));
    TRY(buffer_alloc(b->ctx, &p->spectra, spectral, c->batch * bins(p) + 1));
    TRY(buffer_alloc(b->ctx, &p->gains, spectral, bins(p)));
    TRY(b->on->fill(p->in, 0, bytes_of(c->dtype, points)));
    return b->on->fill(p->gains, 0, bytes_of(spectral, bins(p)));
}

static void release(const passes *p)
{
    for (int i = 0; i < p->plan_count; i++) {
        cufftDestroy(p->plans[i]);
        resla_free(p->j->b->ctx, p->work[i]);
    }
    const perf_case *c = p->j->c;
    void *const owned[] = {c->mode ? p->in : NULL, c->mode || c->cosines ? p->spectra : NULL, p->out,
                           p->gains};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        resla_free(p->j->b->ctx, owned[i]);
}

static int64_t least_of_family(int64_t least, int family)
{
    const int64_t multiple = families[family].multiple;
    for (int64_t n = (least + multiple - 1) / multiple * multiple;; n += multiple) {
        int64_t rest = n;
        for (int64_t factor = 2; factor <= families[family].largest_prime; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return n;
    }
}

/* What wraps around then falls only on entries that are cropped. */
static int64_t padded_length(const perf_case *c, int axis, int family)
{
    return least_of_family(larger((axis ? c->cols : c->rows) + c->taps / 2, c->taps), family);
}

/* Replaces `best` if `trial` is faster than `fastest`, and releases the loser. */
static resla_status try_size(passes *best, double *fastest, passes trial)
{
    bench quick = *trial.j->b;
    quick.pace = trial_pace;
    double seconds = INFINITY;
    resla_status status = plan(&trial);
    if (status == RESLA_OK)
        status = bench_time(&quick, convolve, &trial, &seconds);
    release(seconds < *fastest ? best : &trial);
    if (seconds < *fastest)
        *best = trial, *fastest = seconds;
    return status;
}

/* The best width at the first family's height, then the best height at that width. */
static resla_status plan_best_size(passes *best)
{
    const perf_case *c = best->j->c;
    const passes blank = *best;
    double fastest = INFINITY;
    best->size[0] = padded_length(c, 0, 0);
    for (int axis = 1; axis >= 0; axis--)
        for (int family = axis ? 0 : 1; family < FAMILIES; family++) {
            passes trial = blank;
            trial.size[axis] = padded_length(c, axis, family);
            trial.size[!axis] = best->size[!axis];
            bool repeats = false;
            for (int earlier = 0; earlier < family; earlier++)
                repeats |= padded_length(c, axis, earlier) == trial.size[axis];
            if (!repeats)
                TRY(try_size(best, &fastest, trial));
        }
    return RESLA_OK;
}

static resla_status upload_padded(const passes *p, const resla_matrix *signals, double factor, int64_t batch)
{
    resla_matrix padded = matrix_new(signals->dtype, p->size[1], p->size[0], signals->batch);
    const resla_matrix from = matrix_transposed(signals),
                       to = matrix_block(&padded, 0, 0, from.rows, from.cols);
    matrix_assign(&to, &from, factor);
    const resla_status status = buffer_upload(p->j->b->ctx, p->in, batch, &padded);
    matrix_free(&padded);
    return status;
}

static resla_status load(const passes *p)
{
    const job *j = p->j;
    TRY(upload_padded(p, &signals_of(j)->filter, 1 / (double)(p->size[0] * p->size[1]), 1));
    TRY(forward(p));
    TRY(from_resla(j->b->ctx, resla_copy(j->b->ctx, p->gains, p->spectra,
                                         bytes_of(type_as_complex(j->c->dtype), bins(p)))));
    return upload_padded(p, j->input, 1, j->c->batch);
}

static resla_array result_of(const passes *p)
{
    const perf_case *c = p->j->c;
    if (!c->mode)
        return signals_of(p->j)->out;
    const int64_t corner = c->mode == CONV_SAME ? (c->taps - 1) / 2 * (p->size[1] + 1) : 0;
    resla_array result =
        signal_array(element_at(p->out, c->dtype, corner), c->dtype, c->batch, p->size[0], p->size[1]);
    result.shape[1] = c->rows;
    result.shape[2] = c->cols;
    return result;
}

static resla_status race(passes *p, double *seconds, peer_result *found)
{
    const job *j = p->j;
    TRY(j->c->mode == CONV_SAME ? plan_best_size(p) : plan(p));
    if (j->c->mode)
        TRY(load(p));
    found->name = j->c->mode ? "cufft-3-pass" : j->c->cosines ? "cufft-real" : "cufft";
    found->judged &= !j->c->cosines;
    found->padded_rows = p->size[0];
    found->padded_cols = p->size[1];
    /* The peer is the second, so its result is the one left in arrays that they share. */
    entrant pair[] = {{j->c->op->run, j, 0}, {j->c->mode ? convolve : forward, p, 0}};
    TRY(bench_time_in_turns(j->b, pair));
    *seconds = pair[0].seconds;
    found->seconds = pair[1].seconds;
    const resla_array result = result_of(p);
    return found->judged ? signal_accuracy(j, &result, &found->accuracy.error) : RESLA_OK;
}

resla_status cufft_race(cudaStream_t stream, const job *j, double *seconds, peer_result *found)
{
    passes p = {.stream = stream, .j = j, .size = {j->c->rows, j->c->cols}};
    if (!j->c->mode)
        p.in = signals_of(j)->in.data, p.spectra = j->c->cosines ? NULL : signals_of(j)->out.data;
    const resla_status status = race(&p, seconds, found);
    release(&p);
    return status;
}
