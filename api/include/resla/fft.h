/* Discrete Fourier transforms along 1 to 3 axes of an array, as NumPy defines them, and cosine and
 * sine transforms, as SciPy does. The other axes are a batch.
 *
 * Types select the job. Both arrays have one precision, and one shape but for the last axis in `axes`:
 *
 *     in       out      direction   that axis, in and out
 *     complex  complex  either      n, n
 *     real     complex  forward     n, n / 2 + 1
 *     complex  real     inverse     n / 2 + 1, n; imaginary parts that no real signal has are ignored
 *
 * With in->data == out->data the transform is in place. Otherwise the arrays may not overlap, and the input
 * is preserved. Each may be in host or device memory. If either is on the host the call is complete on
 * return; otherwise it follows stream order. */
#ifndef RESLA_FFT_H
#define RESLA_FFT_H

#include <resla/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The sign of the exponent. */
typedef enum fft_direction { FFT_FORWARD = -1, FFT_INVERSE = 1 } fft_direction;

/* Which direction divides by the number of points: the inverse, both by its root, or the forward. */
typedef enum fft_norm { FFT_NORM_BACKWARD = 0, FFT_NORM_ORTHO = 1, FFT_NORM_FORWARD = 2 } fft_norm;

enum {
    /* The library may use the input as scratch space. */
    FFT_OVERWRITE_INPUT = 1,
    /* The caller will pass a workspace to fft_plan_execute, so fft_plan_create reserves none. */
    FFT_CALLER_WORKSPACE = 2,
    /* SciPy's `orthogonalize`, for cosines and sines. With neither, it is on for FFT_NORM_ORTHO alone. */
    FFT_ORTHOGONALIZE = 4,
    FFT_NO_ORTHOGONALIZE = 8
};

typedef struct fft_options {
    size_t size;    /* set by fft_options_init */
    fft_norm norm;  /* default FFT_NORM_BACKWARD */
    uint32_t flags; /* default 0 */
    /* Default NULL, or "auto": the planner chooses between "cufft" and "fused" on the GPU. The host has
     * "fftw". */
    const char *method;
} fft_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call fft_options_init. */
RESLA_API void fft_options_init_size(fft_options *options, size_t size);

static inline void fft_options_init(fft_options *options)
{
    fft_options_init_size(options, sizeof *options);
}

/* Transforms with a plan from the context's cache. A negative axis counts from the end, and NULL `axes` means
 * the last `count`. `options` may be NULL. */
RESLA_API resla_status fft_compute(resla_context *ctx, const resla_array *in, const resla_array *out,
                                   int count, const int *axes, fft_direction direction,
                                   const fft_options *options);

/* scipy.fft's dctn and dstn of `type` 2 or 3, or with FFT_INVERSE its idctn and idstn. The arrays have one
 * shape and one type; complex ones have at most 7 axes. With no norm, and along each axis in turn, out[k] is
 * the sum of in[j] times
 *
 *              type 2                             type 3
 *     cosine   2 cos(pi k (2j + 1) / 2n)          2 cos(pi (2k + 1) j / 2n), but half that for j = 0
 *     sine     2 sin(pi (k + 1)(2j + 1) / 2n)     2 sin(pi (2k + 1)(j + 1) / 2n), but half that for j = n - 1
 *
 * The inverse of either type is the other, and the norm counts 2n points for each axis. */
RESLA_API resla_status dct_compute(resla_context *ctx, const resla_array *in, const resla_array *out,
                                   int count, const int *axes, int type, fft_direction direction,
                                   const fft_options *options);
RESLA_API resla_status dst_compute(resla_context *ctx, const resla_array *in, const resla_array *out,
                                   int count, const int *axes, int type, fft_direction direction,
                                   const fft_options *options);

/* One transform of arrays of given types, shapes and strides. It belongs to its context. */
typedef struct fft_plan fft_plan;

/* No data is read. Pointers tell host data from device data, and in place from out of place; NULL means
 * separate arrays in the memory of resla_alloc. On the GPU, planning uploads tables, so it is refused during
 * capture. */
RESLA_API resla_status fft_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                                       const resla_array *out, int count, const int *axes,
                                       fft_direction direction, const fft_options *options);
RESLA_API resla_status dct_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                                       const resla_array *out, int count, const int *axes, int type,
                                       fft_direction direction, const fft_options *options);
RESLA_API resla_status dst_plan_create(resla_context *ctx, fft_plan **plan, const resla_array *in,
                                       const resla_array *out, int count, const int *axes, int type,
                                       fft_direction direction, const fft_options *options);

/* Bytes of workspace, in the memory of the plan's back end. */
RESLA_API size_t fft_plan_workspace_size(const fft_plan *plan);

/* The views must be as planned but for their pointers, and in place only if that was planned. `workspace` is
 * as in svd_plan_execute. */
RESLA_API resla_status fft_plan_execute(fft_plan *plan, const resla_array *in, const resla_array *out,
                                        void *workspace, size_t workspace_size);

/* One line for people: what does the work, and any copies that the layout costs. */
RESLA_API const char *fft_plan_describe(const fft_plan *plan);
RESLA_API const char *fft_plan_method(const fft_plan *plan);
RESLA_API resla_backend fft_plan_backend(const fft_plan *plan);

/* Never waits, and executions that are on the stream or in a graph are not affected. A GPU plan's
 * memory is held until the context's next GPU plan for a transform or a convolution, resla_synchronize,
 * resla_trim or resla_destroy, which first waits for those executions. NULL is ignored. */
RESLA_API void fft_plan_destroy(fft_plan *plan);

#ifdef __cplusplus
}
#endif
#endif
