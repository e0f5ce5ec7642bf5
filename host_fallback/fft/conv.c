/* The host's table of methods of convolution, the one through FFTW, and the adapter's passes. */
#include "fft/common/spectral.h"
#include "host_fallback/fft/host_fft.h"
#include "host_fallback/fft/mend.h"
#include "runtime/base/layout.h"

#include <math.h>

static double cycles(const conv_problem *problem, const device_caps *caps)
{
    (void)caps;
    if (!conv_is_plain(problem))
        return INFINITY;
    const spectral_shape shape = spectral_shape_of(problem, &host_engine);
    const double levels = log2(shape.points / (double)problem->signals);
    const double parts = dtype_is_complex(problem->dtype) ? 2 : 1;
    return host_has_fftw ? 3000 + shape.points * parts * (4 + levels) : INFINITY;
}

/* The prepared filters are a mended_filter for each, then each g by rows, and then the spectra. */
static size_t taps_start(const conv_problem *p)
{
    workspace_layout room = {NULL, 0};
    (void)layout_take(&room, 1, p->filters, sizeof(mended_filter));
    return room.size;
}

static size_t spectra_start(const conv_problem *p)
{
    workspace_layout room = {NULL, taps_start(p)};
    (void)layout_take(&room, p->filters, conv_taps(p), resla_dtype_size(p->dtype));
    return room.size;
}

static resla_status create(conv_solver *solver, device *gpu)
{
    TRY(spectral_create(solver, &host_engine, gpu));
    workspace_layout room = {NULL, spectra_start(&solver->problem)};
    (void)layout_take_rest(&room, solver->prepared_size);
    solver->prepared_size = room.size;
    return RESLA_OK;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    const conv_problem *p = &solver->problem;
    const int sign = p->flips ? -1 : 1;
    void *taps = (char *)prepared + taps_start(p);
    for (int64_t f = 0, at = 0; f < p->filters; ++f) {
        const surveyed given = surveyed_of(
            p->dtype, filter, conv_first_tap(p, f), taps_of(p),
            (triple){{sign * p->x.filter_stride, sign * p->y.filter_stride, sign * p->z.filter_stride}});
        for (triple i = {{0}}; is_within(i, given.sides); advance(&i, given.sides))
            for (int part = 0; part <= given.entries.part_stride; ++part)
                part_set(taps, given.single, at++, (part ? sign : 1) * surveyed_part(&given, i, part));
        mended_filter *g = (mended_filter *)prepared + f;
        g->taps = surveyed_of(p->dtype, taps, f * conv_taps(p), given.sides, dense_strides(given.sides));
        g->spoils_ends = filter_spoils_ends(p, &g->taps, &g->peak);
    }
    return spectral_set_filter(solver, gpu, filter, (char *)prepared + spectra_start(p), workspace);
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    const conv_problem *p = &solver->problem;
    resla_status status =
        spectral_run(solver, gpu, in, (const char *)prepared + spectra_start(p), out, workspace);
    mender again = {.whole = solver};
    for (int64_t s = 0; s < p->signals && status == RESLA_OK; ++s) {
        const conv_place at = conv_place_of(p, s, false);
        const surveyed signal = surveyed_of(p->dtype, in, at.in, lengths_of(p),
                                            (triple){{p->x.in_stride, p->y.in_stride, p->z.in_stride}});
        status = mend_signal(&again, gpu, &signal, (const mended_filter *)prepared + at.filter_number,
                             (char *)out + at.out * (int64_t)resla_dtype_size(p->dtype));
    }
    mender_destroy(&again, gpu);
    return status;
}

const conv_method fftw_conv_method = {.name = "fftw",
                                      .reason = "transforms take fewer operations than the sums",
                                      .cycles = cycles,
                                      .create = create,
                                      .set_filter = set_filter,
                                      .run = run,
                                      .destroy = spectral_destroy,
                                      .limits = WITHOUT_FFTW};

const conv_method *const host_conv_methods[] = {&host_direct_conv_method, &fftw_conv_method, NULL};

static double pass_cycles(double elements, double bytes, const device_caps *caps)
{
    (void)bytes, (void)caps;
    return 6 * elements;
}

static void run_pass(device *gpu, const conv_pass *pass)
{
    (void)gpu;
    const conv_pass own = *pass; /* which no store can change */
    for (int64_t row = 0; row < conv_pass_rows(&own); ++row)
        conv_pass_row(&own, row, 0, own.width, 1);
}

const conv_adapter host_conv_adapter = {pass_cycles, run_pass};
