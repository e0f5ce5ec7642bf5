/* One kernel surveys the signals, and one after the transforms mends their outputs; for most signals that
 * returns at once. A block owns a part of a signal or a filter, and the parts' heights meet in memory. */
#include "fft/kernels/mend.cuh"
#include "fft/kernels/strays.h"

namespace
{

/* Calls `with(number, part)` for the block's share of `count` things. */
template <class F>
DEVICE void for_own_parts(int64_t count, int parts, F with)
{
    for (int64_t number = blockIdx.x / parts; number < count; number += gridDim.x / parts)
        with(number, blockIdx.x % parts);
}

DEVICE heights combined(const heights *found, int64_t number, int parts)
{
    heights own = {};
    for (int part = threadIdx.x; part < parts; part += SURVEY_THREADS) {
        const heights next = found[number * parts + part];
        own = {larger(own.peak, next.peak), larger(own.cliff, next.cliff)};
    }
    return parts > 1 ? block_heights(own) : found[number];
}

template <class T>
__global__ void __launch_bounds__(SURVEY_THREADS)
    keep_kernel(conv_problem p, kept_filters kept, const T *filters)
{
    for_own_parts(p.filters, kept.parts, [&](int64_t number, unsigned part) {
        const heights found = keep_filter(p, kept, filters, number, part);
        if (threadIdx.x == 0)
            kept.found[number * kept.parts + part] = found;
    });
}

/* Where every output has every entry in reach, only the range matters. A few entries show that the
 * peak is not too low, and an overflow on the way spreads to the first output, so the rest need not be read.
 */
template <class T>
DEVICE bool shows_its_range(const conv_problem &p, const kept_filters &kept, const signal_survey &survey,
                            conv_place at, const surveyed<T> &signal, const T *out, heights &found)
{
    const double tap = combined(kept.found, at.filter_number, kept.parts).peak;
    found = {warp_max(size_of(*signal.at(p.y.length * lane_id() / WARP, p.x.length * lane_id() / WARP))), 0};
    return !p.integers && finite_test(out[at.out]) == 0 && found.peak > 0 &&
           peak_is_in(peak_range_of(&p, survey.points, tap), found.peak);
}

template <class T>
DEVICE surveyed<T> signal_at(const conv_problem &p, const signal_survey &survey, const T *in, int64_t number)
{
    return surveyed_signal(p, in, survey.grid,
                           static_cast<real_of<T> *>(survey.cells) + number * survey.grid.count);
}

template <class T>
__global__ void __launch_bounds__(SURVEY_THREADS, 4)
    survey_kernel(conv_problem p, kept_filters kept, signal_survey survey, const T *in, const T *out)
{
    for_own_parts(p.signals, survey.parts, [&](int64_t number, unsigned part) {
        const conv_place at = conv_place_of(&p, number, false);
        const surveyed<T> signal = signal_at(p, survey, in + at.in, number);
        heights found;
        if (!out || !shows_its_range(p, kept, survey, at, signal, out, found))
            found = signal.template survey<CELL_BITS>(cell_share(part, survey.parts));
        if (threadIdx.x == 0)
            survey.found[number * survey.parts + part] = found;
    });
}

template <class T>
DEVICE void round_outputs(const conv_problem &p, T *out, unsigned part, int parts)
{
    for (int64_t i = int64_t(part) * SURVEY_THREADS + threadIdx.x; i < p.y.outputs * p.x.outputs;
         i += int64_t(parts) * SURVEY_THREADS) {
        T &output = out[i / p.x.outputs * p.y.out_stride + i % p.x.outputs * p.x.out_stride];
        output = rounded(p, output);
    }
}

template <class T>
__global__ void __launch_bounds__(SURVEY_THREADS, 4)
    mend_kernel(conv_problem p, kept_filters kept, signal_survey survey, const T *in, T *out)
{
    for_own_parts(p.signals, survey.parts, [&](int64_t number, unsigned part) {
        const conv_place at = conv_place_of(&p, number, false);
        const heights entries = combined(survey.found, number, survey.parts),
                      taps = combined(kept.found, at.filter_number, kept.parts);
        const bool all = !peak_is_in(peak_range_of(&p, survey.points, taps.peak), entries.peak);
        if (!all && p.integers)
            return round_outputs(p, out + at.out, part, survey.parts);
        const double loud_entry = all ? 0 : loud_size(entries.peak, entries.cliff),
                     loud_tap = all || p.wraps ? 0 : loud_size(taps.peak, taps.cliff);
        if (!all && loud_entry == 0 && loud_tap == 0)
            return;
        surveyed<T> signal = signal_at(p, survey, in + at.in, number),
                    g = kept_filter<T>(p, kept, at.filter_number);
        signal.loud = loud_entry, g.loud = loud_tap;
        mend(p, signal, g, all, cell_grid_of({0, 0, p.y.outputs, p.x.outputs}, CELL_BITS),
             cell_share(part, survey.parts), out + at.out);
    });
}

template <class... Parameters>
void start(void (*kernel)(Parameters...), void *stream, int64_t count, int parts,
           typename type_is<Parameters>::type... given)
{
    launch_on(stream, kernel, min64(count, INT32_MAX / parts) * parts, SURVEY_THREADS, 0, given...);
}

} // namespace

void launch_keep_filters(void *stream, const conv_problem *p, const kept_filters *kept, const void *filter)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start(keep_kernel<T>, stream, p->filters, kept->parts, *p, *kept, static_cast<const T *>(filter));
    });
}

void launch_survey(void *stream, const conv_problem *p, const kept_filters *kept, const signal_survey *survey,
                   const void *in, const void *out)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start(survey_kernel<T>, stream, p->signals, survey->parts, *p, *kept, *survey,
              static_cast<const T *>(in), static_cast<const T *>(out));
    });
}

void launch_mend(void *stream, const conv_problem *p, const kept_filters *kept, const signal_survey *survey,
                 const void *in, void *out)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start(mend_kernel<T>, stream, p->signals, survey->parts, *p, *kept, *survey,
              static_cast<const T *>(in), static_cast<T *>(out));
    });
}
