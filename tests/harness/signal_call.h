/* One transform or convolution: its operands, the ways to call it, and the check of what it did. */
#ifndef RESLA_TESTS_HARNESS_SIGNAL_CALL_H
#define RESLA_TESTS_HARNESS_SIGNAL_CALL_H

#include "tests/harness/array.h"
#include "tests/harness/harness.h"
#include "tests/support/convolution.h"

/* Initialisers of extents and of an axis_list. */
// clang-format off
#define SHAPE(...) {COUNT(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}}
#define AXES(...) {COUNT(((int[]){__VA_ARGS__})), {__VA_ARGS__}}
// clang-format on

enum { ON_HOST_IN = 1, ON_HOST_OUT = 2, ON_HOST_FILTER = 4, ON_HOST_ALL = 7 };

/* In place, each view has its own layout, or the real one has the complex one's rows. */
typedef enum placement { APART, IN_PLACE, IN_PADDED_PLACE } placement;

typedef struct signal_spec {
    extents shape; /* of the signal: the input, or the output of an inverse transform */
    axis_list axes;
    int last; /* with no `axes`, NULL is passed for this many; zero means one */
    array_layout input, output;
    unsigned on_host;
    uint32_t flags; /* of the options */

    bool inverse;
    fft_norm norm;
    placement place;
    int cosines, sines; /* the type of one of those, for a transform that is not Fourier's */

    conv_mode mode; /* zero for a transform */
    array_layout filter_layout;
    extents filter;
    const char *method;
    resla_dtype in_type, out_type; /* if they are integer types */
    conv_border border;
    int channel_axis;
    uint64_t passed_channels;
} signal_spec;

typedef struct signal_call {
    resla_dtype dtype; /* of the signal, so a real type selects a real transform; or of the filter */
    signal_spec spec;
    axis_list axes;        /* none negative */
    array in, filter, out; /* in place, the memory is the complex one's and the other has only views */
    tensor in_values, filter_values, wanted; /* the last is made when first needed */
    fft_plan *transform;
    conv_plan *convolution;
    char label[256];
} signal_call;

/* False for the host back end of a build without FFTW. */
bool can_transform(void);

/* The method of transforming that is a library's. */
static inline const char *library_method(void)
{
    return on_gpu() ? "cufft" : "fftw";
}

/* The methods of convolution on this back end, and then "auto". NULL follows the last. On the GPU, the first
 * WINDOW_METHODS take only two axes. */
enum { WINDOW_METHODS = 2 };
const char *conv_method_name(int i);

/* The relative 2-norm error that is allowed for so many points, in eps. */
double signal_bound(int64_t points);

/* With random data. */
signal_call signal_new(resla_dtype dtype, signal_spec spec);
void signal_free(signal_call *c);

/* These leave the output cleared. A NULL `filter` keeps the old one. */
void signal_load(signal_call *c, const tensor *in, const tensor *filter);
void signal_load_random(signal_call *c, uint64_t seed);
void signal_restore(const signal_call *c);

/* For a forward transform: a single 1, whose transform needs no sums. */
void signal_load_impulse(signal_call *c, extents at);

/* On any context, from any thread. */
resla_status signal_compute_on(resla_context *ctx, const signal_call *c);
resla_status signal_compute(const signal_call *c);

/* The call keeps the plan. signal_execute sets the filter first. */
resla_status signal_plan(signal_call *c);
size_t signal_workspace_size(const signal_call *c);
resla_status signal_execute(const signal_call *c, void *workspace, size_t size);

/* The call's convolution of other operands, with no channel passed. */
convolution signal_convolution(const signal_call *c, const tensor *in, const tensor *filter);

/* Not rounded to an integer type. */
const tensor *signal_wanted(signal_call *c);

/* Expects success, and that nothing was written but the output's elements. Returns those. */
tensor signal_result(const signal_call *c, resla_status status);

/* Expects `found` within the bound of `wanted`, for a result of this call. */
void signal_expect_close(const signal_call *c, const char *what, const tensor *found, const tensor *wanted);

/* Both, against the exact result. Restores the operands for another run. */
void signal_verify(signal_call *c, resla_status status);

/* Expects that no operand has changed. */
void signal_expect_untouched(const signal_call *c, const char *why);

void compute_and_verify(resla_dtype dtype, signal_spec spec);

#endif
