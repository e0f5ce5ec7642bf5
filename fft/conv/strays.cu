/* One kernel surveys and pads the signals, and one after the transforms mends their outputs; for most signals
 * that returns at once. A block owns a part of a signal or a filter, and the parts' heights meet in memory.
 *
 * A warp holds a cell in registers (survey.cuh). The method is our own (fft/common/conv_strays.h); FFTW and
 * cuFFT have nothing like it. */
#include "fft/conv/gentle.cuh"
#include "fft/conv/magnitude.cuh"
#include "fft/conv/mend_signal.cuh"
#include "fft/conv/strays.h"

namespace
{

/* Calls `with(z, y, x)` for the thread's share of a box in the slices from `front` to before `back`. */
template <class F>
DEVICE void for_own_points(int64_t front, int64_t back, box b, unsigned part, int parts, F with)
{
    const int64_t width = b.right - b.left, height = b.bottom - b.top, depth = back - front;
    for (int64_t i = int64_t(part) * SURVEY_THREADS + threadIdx.x; i < depth * height * width;
         i += int64_t(parts) * SURVEY_THREADS) {
        const int64_t row = depth * height > 1 ? i / width : 0, slice = depth > 1 ? row / height : 0;
        with(front + slice, b.top + row - slice * height, b.left + i - row * width);
    }
}

DEVICE heights combined(const plane_survey &survey, int64_t number)
{
    heights own = {};
    for (int part = survey.parts > 1 ? threadIdx.x : 0; part < survey.parts; part += SURVEY_THREADS) {
        const heights next = survey.found[number * survey.parts + part];
        own = {larger(own.peak, next.peak), larger(own.cliff, next.cliff)};
    }
    return survey.parts > 1 ? block_heights(own) : own;
}

template <class T>
__global__ void __launch_bounds__(SURVEY_THREADS)
    filter_kernel(int64_t first, conv_problem p, plane_survey survey, const T *filters)
{
    const int64_t number = first + blockIdx.x / survey.parts;
    const unsigned part = blockIdx.x % survey.parts;
    const heights found = survey_part(survey, number, part, given_filter(p, filters, number), p.flips);
    if (threadIdx.x == 0)
        survey.found[number * survey.parts + part] = found;
}

__global__ void __launch_bounds__(SURVEY_THREADS)
    gentle_kernel(int64_t first, conv_problem p, conv_surveys surveys)
{
    const bool gentle = is_gentle(p, copy_of<float>(surveys.filters, first + blockIdx.x));
    if (threadIdx.x == 0)
        surveys.are_gentle[first + blockIdx.x] = gentle;
}

DEVICE bool needs_no_guard(const conv_surveys &surveys, const conv_place &at)
{
    return at.is_passed || (surveys.are_gentle && surveys.are_gentle[at.filter_number]);
}

/* The entry that belongs at a place along a padded axis, or a negative number for a zero. */
DEVICE int64_t padded_source(const conv_axis &axis, bool wraps, int64_t padded, int64_t at)
{
    if (at < axis.length || (wraps && at < axis.length + axis.offset))
        return conv_wrapped(at, axis.length);
    return wraps && padded - at < axis.taps - axis.offset ? axis.length - (padded - at) : -1;
}

template <class T>
DEVICE void fill_margins(const conv_problem &p, const plane_survey &survey, plane<T> signal, int64_t number,
                         unsigned part)
{
    const int64_t rows = survey.rows, slices = survey.room / (rows * survey.pitch);
    whole<T> *const padded = static_cast<whole<T> *>(survey.copy) + number * survey.room;
#pragma unroll 1
    for (int axis = 0; axis < 3; ++axis)
        for_own_points(axis < 2 ? 0 : p.z.length, axis < 2 ? p.z.length : slices,
                       {axis == 1 ? p.y.length : 0, axis == 0 ? p.x.length : 0, axis == 0 ? p.y.length : rows,
                        survey.pitch},
                       part, survey.parts, [&](int64_t slice, int64_t row, int64_t column) {
                           const int64_t z = padded_source(p.z, p.wraps, slices, slice),
                                         y = padded_source(p.y, p.wraps, rows, row),
                                         x = padded_source(p.x, p.wraps, survey.pitch, column);
                           padded[(slice * rows + row) * survey.pitch + column] = {
                               z < 0 || y < 0 || x < 0 ? make<T>(0) : *signal.slice(z).at(y, x)};
                       });
}

DEVICE bool is_in_range(const conv_problem &p, const conv_surveys &surveys, double entry, double tap)
{
    return peak_is_in(peak_range_of(&p, double(surveys.signals.room), tap), entry);
}

/* The places along an axis that are `gap` apart, and the last. Every output has one in reach if gap <= taps.
 */
struct samples {
    int64_t last, gap, count;

    DEVICE samples(const conv_axis &axis, int64_t apart)
        : last(axis.length - 1), gap(apart), count((last + gap - 1) / gap + 1)
    {
    }
    DEVICE int64_t operator[](int64_t i) const { return min(i * gap, last); }
};

/* The peak of a signal of two axes from those of its rows, or zero unless samples show that every output has
 * an entry in reach that is too large for the foot of a cliff. Chance would often make a single entry so
 * small, so they are taken in pairs. For a whole block. */
template <class E, class T = value_of<E>>
DEVICE double settled_peak(const conv_problem &p, const conv_surveys &surveys, int64_t number,
                           plane<E> signal)
{
    unsigned word = 0;
    for (int piece = 0; piece < surveys.transforms; ++piece)
        for (int row = threadIdx.x; row < surveys.rows; row += SURVEY_THREADS)
            word = max(
                word,
                surveys
                    .row_peaks[item::number_of(p, number, piece, surveys.transforms) * surveys.rows + row]);
    const bool pairs = p.x.taps > 3 && p.x.length > 1,
               pairs_at_ends = pairs && least_reach(&p.x, p.wraps) > 1;
    const samples ys(p.y, p.y.taps), xs(p.x, p.x.taps - pairs);
    real_of<T> least = INFINITY;
    for_own_points(0, 1, {0, 0, ys.count, xs.count}, 0, 1, [&](int64_t, int64_t i, int64_t j) {
        const int64_t x = xs[j], beside = !(x > 0 && x < xs.last ? pairs : pairs_at_ends) ? x
                                          : x < xs.last                                   ? x + 1
                                                                                          : x - 1;
        least = min(least, larger(size_of(*signal.at(ys[i], x)), size_of(*signal.at(ys[i], beside))));
    });
    const heights found = block_heights({from_word<real_of<T>>(word), -least});
    return isfinite(found.peak) && -found.cliff >= found.peak / CLIFF_RATIO ? found.peak : 0;
}

/* With `out`, only the range matters. A few entries show that the peak is not too low, and an overflow on the
 * way spreads to the first output, so the rest need not be read. */
template <class E, class T = value_of<E>>
__global__ void __launch_bounds__(SURVEY_THREADS, is_single<T> ? 4 : 3)
    signal_kernel(int64_t first, conv_problem p, conv_surveys surveys, const E *in, const T *out)
{
    const plane_survey &survey = surveys.signals;
    const int64_t number = first + blockIdx.x / survey.parts;
    const unsigned part = blockIdx.x % survey.parts;
    const conv_place at = conv_place_of(&p, number, false);
    if (needs_no_guard(surveys, at))
        return;
    const plane<E> signal = given_signal(p, in + at.in);
    heights found = {};
    if (out && finite_test(out[at.out]) == 0) {
        const double sampled =
            warp_max(size_of(*signal.at(p.y.length * lane_id() / WARP, p.x.length * lane_id() / WARP)));
        found.peak =
            is_in_range(p, surveys, sampled, combined(surveys.filters, at.filter_number).peak) ? sampled : 0;
    }
    if (surveys.row_peaks)
        found.peak = settled_peak(p, surveys, number, signal);
    if constexpr (std::is_same_v<E, T>)
        if (survey.copy)
            fill_margins(p, survey, signal, number, part);
    if (found.peak == 0)
        found = survey_part(survey, number, part, signal, false);
    if (threadIdx.x == 0)
        survey.found[number * survey.parts + part] = found;
}

template <class E, bool PIXELS, class T = value_of<E>>
__global__ void __launch_bounds__(SURVEY_THREADS, 4)
    mend_kernel(int64_t first, conv_problem p, conv_surveys surveys, const void *in, T *out)
{
    const int parts = surveys.signals.parts;
    const int64_t number = first + blockIdx.x / parts;
    const unsigned part = blockIdx.x % parts;
    const conv_place at = conv_place_of(&p, number, false);
    if (PIXELS && needs_no_guard(surveys, at))
        return;
    const heights entries = combined(surveys.signals, number),
                  taps = combined(surveys.filters, at.filter_number);
    const bool all = !is_in_range(p, surveys, entries.peak, taps.peak);
    if constexpr (std::is_same_v<T, double>)
        if (!all && p.integers)
            return for_own_points(
                0, p.z.outputs, {0, 0, p.y.outputs, p.x.outputs}, part, parts,
                [&](int64_t z, int64_t y, int64_t x) {
                    double &output =
                        out[at.out + z * p.z.out_stride + y * p.y.out_stride + x * p.x.out_stride];
                    output = conv_rounded(output);
                });
    const double loud_entry = all ? 0 : loud_size(entries.peak, entries.cliff),
                 loud_tap = all || p.border != CONV_BORDER_ZERO ? 0 : loud_size(taps.peak, taps.cliff);
    if (!all && loud_entry == 0 && loud_tap == 0)
        return;
    const operand<E> signal(p, given_signal(p, static_cast<const E *>(in) + at.in), surveys.signals, number,
                            loud_entry, p.z.taps, p.y.taps, p.x.taps);
    const operand<T> g(p, copy_of<T>(surveys.filters, at.filter_number), surveys.filters, at.filter_number,
                       loud_tap, p.z.length, p.y.length, p.x.length);
    const signal_ends<T, PIXELS> ends(p, static_cast<const T *>(in), at.in, out, at.out);
    mend_part(p, signal, g, all, part, parts, [&](int64_t z, int64_t y, int64_t x, bool is_zero) {
        if constexpr (PIXELS)
            ends.write(z, y, x, is_zero ? 0 : ends.sum(g.entries, z, y, x));
        else
            ends.write(z, y, x, is_zero ? make<T>(0) : summed(p, signal.entries, g.entries, z, y, x));
    });
}

/* A kernel is told the first of the planes that its grid covers. */
template <class... Parameters>
void start(void (*kernel)(int64_t, Parameters...), void *stream, int64_t count, int parts,
           typename type_is<Parameters>::type... given)
{
    const int64_t most = INT32_MAX / parts;
    for (int64_t first = 0; first < count; first += most)
        launch_on({stream}, kernel, {min64(count - first, most) * parts, SURVEY_THREADS}, first, given...);
}

template <class F>
void for_input_type(const conv_problem &p, F with)
{
    if (p.in_type == RESLA_U8)
        with(type_is<uint8_t>{});
    else if (p.in_type == RESLA_U16)
        with(type_is<uint16_t>{});
    else
        for_type(p.dtype, with);
}

} // namespace

void launch_filter_survey(void *stream, const conv_problem *p, const plane_survey *survey, const void *filter)
{
    for_type(p->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start(filter_kernel<T>, stream, p->filters, survey->parts, *p, *survey,
              static_cast<const T *>(filter));
    });
}

void launch_gentle_test(void *stream, const conv_problem *p, const conv_surveys *surveys)
{
    start(gentle_kernel, stream, p->filters, 1, *p, *surveys);
}

void launch_signal_survey(void *stream, const conv_problem *p, const conv_surveys *surveys, const void *in,
                          const void *out)
{
    for_input_type(*p, [&](auto type) {
        using E = TYPE_OF(type);
        start(signal_kernel<E>, stream, p->signals, surveys->signals.parts, *p, *surveys,
              static_cast<const E *>(in), static_cast<const value_of<E> *>(out));
    });
}

void launch_mend(void *stream, const conv_problem *p, const conv_surveys *surveys, const void *in, void *out)
{
    for_input_type(*p, [&](auto type) {
        using E = TYPE_OF(type);
        start(conv_is_plain(p) ? mend_kernel<value_of<E>, false>
                               : mend_kernel<E, std::is_same_v<value_of<E>, float>>,
              stream, p->signals, surveys->signals.parts, *p, *surveys, in, static_cast<value_of<E> *>(out));
    });
}
