#include "tests/harness/signal_routes.h"

typedef struct typed_spec {
    resla_dtype dtype;
    signal_spec spec;
} typed_spec;

/* The library's: plain; with a work area; scaled; with the input kept in a copy; through copies both ways;
 * and in place. Then the fused kernels': a chirp; two passes through the workspace; and cosines and sines.
 * Then cuFFT's cosines. The host has one method for all. */
static const typed_spec transforms[FFT_ROUTES] = {
    {RESLA_C64, {.shape = SHAPE(3, 16), .method = "cufft"}},
    {RESLA_C128, {.shape = SHAPE(3, 131), .method = "cufft"}},
    {RESLA_F64, {.shape = SHAPE(3, 35), .norm = FFT_NORM_ORTHO, .input = ARRAY_SHIFTED, .method = "cufft"}},
    {RESLA_F32, {.shape = SHAPE(3, 5, 16), .last = 2, .inverse = true, .method = "cufft"}},
    {RESLA_C64,
     {.shape = SHAPE(5, 3, 16),
      .axes = AXES(2, 0),
      .input = ARRAY_REVERSED,
      .output = ARRAY_SCATTERED,
      .method = "cufft"}},
    {RESLA_F32, {.shape = SHAPE(3, 16), .place = IN_PADDED_PLACE, .method = "cufft"}},
    {RESLA_C64, {.shape = SHAPE(3, 131), .method = "fused"}},
    {RESLA_F64, {.shape = SHAPE(3, 37, 12), .last = 2, .inverse = true, .method = "fused"}},
    {RESLA_F32,
     {.shape = SHAPE(3, 12, 64), .last = 2, .cosines = 2, .norm = FFT_NORM_ORTHO, .method = "fused"}},
    {RESLA_F64, {.shape = SHAPE(3, 50), .sines = 3, .place = IN_PLACE, .method = "fused"}},
    {RESLA_F32, {.shape = SHAPE(3, 16), .cosines = 3, .method = "cufft"}},
};

static const typed_spec convolutions[] = {
    {RESLA_C128,
     {.shape = SHAPE(3, 64), .filter = SHAPE(3, 9), .mode = CONV_CIRCULAR, .flags = CONV_CORRELATE}},
    {RESLA_F32, {.shape = SHAPE(2, 41, 70), .filter = SHAPE(1, 5, 4), .last = 2, .mode = CONV_SAME}},
    {RESLA_F32,
     {.shape = SHAPE(41, 70, 4),
      .filter = SHAPE(5, 4, 1),
      .axes = AXES(0, 1),
      .mode = CONV_SAME,
      .in_type = RESLA_U8,
      .out_type = RESLA_U8,
      .border = CONV_BORDER_REPLICATE,
      .channel_axis = 2,
      .passed_channels = 8}},
};

/* "auto" is one of the others. */
int conv_route_count(void)
{
    int methods = 0;
    while (conv_method_name(methods + 1))
        methods++;
    return methods * COUNT(convolutions);
}

signal_call route_new(int route, uint32_t flags)
{
    const int rest = route - FFT_ROUTES;
    typed_spec chosen = rest < 0 ? transforms[route] : convolutions[rest % COUNT(convolutions)];
    chosen.spec.method = rest >= 0  ? conv_method_name(rest / COUNT(convolutions))
                         : on_gpu() ? chosen.spec.method
                                    : "fftw";
    chosen.spec.flags |= flags;
    return signal_new(chosen.dtype, chosen.spec);
}
