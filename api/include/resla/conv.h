/* Convolution and correlation along 1 to 3 axes of an array, as SciPy's signal module defines them.
 *
 * The input, the filter and the output have one number of axes. Along any other axis the output
 * is as long as the input, and the filter is too or has length 1, which serves the whole of that axis. Along
 * a convolved axis, with n entries of input and k >= 1 of filter:
 *
 *     mode           output length   out[i] is the sum of filter[j] times
 *     CONV_FULL      n + k - 1       in[i - j]
 *     CONV_SAME      n               in[i - j + (k - 1) / 2]
 *     CONV_VALID     n - k + 1       in[i - j + k - 1]; needs k <= n
 *     CONV_CIRCULAR  n               in[(i - j) mod n]; needs k <= n
 *     CONV_CAUSAL    n               in[i - j]
 *
 * Entries outside the input are as options.border says. Correlation is the same with the filter reversed and
 * conjugated, except that the circular one is the sum of conj(filter[j]) in[(i + j) mod n].
 *
 * The filter's type is that of the arithmetic, and of the input and the output. If it is real, either of
 * those may be RESLA_U8 or RESLA_U16 instead. Integers are not scaled. An integer output is its sum rounded
 * to the nearest, with ties to even, and limited to the type's range; NaN gives 0.
 *
 * A NaN, an Inf or a stray large entry affects only the outputs whose sums it is in.
 *
 * The output may overlap neither the input nor the filter. Memory and ordering are as for fft_compute. */
#ifndef RESLA_CONV_H
#define RESLA_CONV_H

#include <resla/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum conv_mode {
    CONV_FULL = 1,
    CONV_SAME = 2,
    CONV_VALID = 3,
    CONV_CIRCULAR = 4,
    CONV_CAUSAL = 5
} conv_mode;

/* What lies around the input a b c d, to any distance. Around an empty input are zeros. */
typedef enum conv_border {
    CONV_BORDER_ZERO = 0,      /* 0 0 0 | a b c d | 0 0 0 */
    CONV_BORDER_REPLICATE = 1, /* a a a | a b c d | d d d */
    CONV_BORDER_REFLECT = 2,   /* c b a | a b c d | d c b */
    CONV_BORDER_MIRROR = 3,    /* d c b | a b c d | c b a */
    CONV_BORDER_WRAP = 4       /* b c d | a b c d | a b c */
} conv_border;

enum {
    CONV_CORRELATE = 1,
    /* The caller will pass a workspace to the plan's calls, so conv_plan_create reserves none. */
    CONV_CALLER_WORKSPACE = 2,
    /* The operands are whole numbers, and the filter is RESLA_F64. Outputs below 2^53 are then exact, by any
     * method. */
    CONV_INTEGERS = 4
};

typedef struct conv_options {
    size_t size; /* set by conv_options_init */
    /* Default NULL, or "auto": the planner chooses. "direct" sums, and "fft" takes the fastest of
     * the methods that transform: "fused", "mixed-radix" and "cufft" on the GPU, and "fftw" on the host. */
    const char *method;
    uint32_t flags;    /* default 0 */
    uint32_t reserved; /* must be zero */
    /* Default CONV_BORDER_ZERO. CONV_VALID needs none, and CONV_CIRCULAR wraps: it refuses the other three.
     */
    conv_border border;
    /* If bit c of `passed_channels` is set, entry c along `channel_axis` is not filtered: it goes to the
     * output as it is, but for its type. That axis is not a convolved one, and counts from the end if
     * negative. The output must have the input's shape. Default 0, which passes none and ignores the axis. */
    int32_t channel_axis;
    uint64_t passed_channels;
} conv_options;

/* Fills the first `size` bytes with defaults. For bindings; C and C++ call conv_options_init. */
RESLA_API void conv_options_init_size(conv_options *options, size_t size);

static inline void conv_options_init(conv_options *options)
{
    conv_options_init_size(options, sizeof *options);
}

/* Prepares the filter and applies it, with a plan from the context's cache. `count` and `axes` are as in
 * fft_compute. `options` may be NULL. */
RESLA_API resla_status conv_compute(resla_context *ctx, const resla_array *in, const resla_array *filter,
                                    const resla_array *out, int count, const int *axes, conv_mode mode,
                                    const conv_options *options);

/* A method for arrays of given types, shapes and strides, and room for a prepared filter. It belongs to its
 * context. */
typedef struct conv_plan conv_plan;

/* No data is read; pointers are as in fft_plan_create. Refused during graph capture. */
RESLA_API resla_status conv_plan_create(resla_context *ctx, conv_plan **plan, const resla_array *in,
                                        const resla_array *filter, const resla_array *out, int count,
                                        const int *axes, conv_mode mode, const conv_options *options);

/* Bytes of workspace for either of the next two calls, in the memory of the plan's back end. */
RESLA_API size_t conv_plan_workspace_size(const conv_plan *plan);

/* Reads the filter into the plan, in the form that its method wants. This comes before the first execution,
 * and may be repeated. With a filter on the device it is silent and can be captured. */
RESLA_API resla_status conv_plan_set_filter(conv_plan *plan, const resla_array *filter, void *workspace,
                                            size_t workspace_size);

/* The views must be as planned but for their pointers. `workspace` is as in svd_plan_execute. */
RESLA_API resla_status conv_plan_execute(conv_plan *plan, const resla_array *in, const resla_array *out,
                                         void *workspace, size_t workspace_size);

/* One line for people: the method, and why it was chosen. */
RESLA_API const char *conv_plan_describe(const conv_plan *plan);
RESLA_API const char *conv_plan_method(const conv_plan *plan);
RESLA_API resla_backend conv_plan_backend(const conv_plan *plan);

/* As fft_plan_destroy. */
RESLA_API void conv_plan_destroy(conv_plan *plan);

#ifdef __cplusplus
}
#endif
#endif
