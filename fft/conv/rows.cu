/* Convolution by overlap-save (Stockham, 1966) in windows of any smooth size. A block owns some rows or some
 * columns of the windows, in shared memory (fft/block/stages.cuh). As in fused.cu, two real windows make one
 * complex.
 *
 * Along one axis a single kernel does it all, and guards its outputs as fused.cu does. The first stage leaves
 * each butterfly's peak in shared memory. At the end a warp finds a row's, and samples the input for quiet
 * runs.
 *
 * The kernel for PIXELS does the two halves of a convolution along two axes that is not plain: it reads the
 * border through its map, converts integers as it reads and writes, and copies the rows of a passed channel.
 */
#include "fft/block/stages.cuh"
#include "fft/conv/border_map.cuh"
#include "fft/conv/magnitude.cuh"
#include "fft/conv/mend_window.cuh"
#include "fft/conv/rows.h"

template <class T, bool PIXELS>
struct window_rows : block_lines<real_of<T>> {
    using R = real_of<T>;
    using C = complex<R>;
    static constexpr int WINDOWS = is_complex<T> ? 1 : 2;
    static constexpr int NOWHERE = INT32_MAX / 2; /* the start of a row that has only zeros */

    const rows_job &job;
    window_row *const rows;

    /* For a whole block. */
    DEVICE explicit window_rows(const rows_job &of)
        : block_lines<R>{of.f}, job(of), rows(this->template descriptions<window_row>())
    {
        for (int i = threadIdx.x; i < job.f.lines.by; i += blockDim.x)
            rows[i] = described(number_of(i));
        __syncthreads();
    }

    DEVICE unsigned number_of(int line) const { return blockIdx.x * job.f.lines.by + line; }
    DEVICE bool exists(unsigned number) const
    {
        return number < unsigned(job.p.signals * job.w.transforms) * job.rows;
    }

    /* A row beyond the last is empty. */
    DEVICE window_row described(unsigned number) const
    {
        const conv_problem &p = job.p;
        const windows &w = job.w;
        window_row row = {{}, {}, {NOWHERE, NOWHERE}, {}, 0, 0, 0, 0, false, false};
        if (!exists(number))
            return row;
        const unsigned transform = job.rows > 1 ? number / job.rows : number,
                       y = number - transform * job.rows;
        const item own(p, transform, unsigned(w.transforms));
        row.filter = own.filter, row.piece = own.piece, row.is_passed = PIXELS && own.is_passed;
        row.spectrum = job.in_tables ? int64_t(own.filter) * job.f.spectrum_count
                                     : (int64_t(transform) * w.y.size + y) * w.x.size;
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part) {
            const unsigned window = WINDOWS * own.piece + part,
                           down = w.y.count > 1 ? window / unsigned(w.x.count) : window >= w.x.count;
            const int64_t top = down * w.y.step + y;
            int64_t source = conv_wrapped(top + w.y.start, job.y_period);
            if (PIXELS && p.border != CONV_BORDER_ZERO)
                source = border_map(p.border, p.y.length)(int(top + w.y.start));
            const int left = int((window - down * w.x.count) * w.x.step);
            row.in[part] = own.in + source * p.y.in_stride;
            row.out[part] = own.out + top * p.y.out_stride + left * p.x.out_stride;
            if (row.is_passed)
                row.in[part] = own.in + top * p.y.in_stride + left * p.x.in_stride;
            else if (down < w.y.count && source >= 0 && source < p.y.length)
                row.start[part] = left + int(w.x.start);
            if (down < w.y.count && top < p.y.outputs)
                row.outputs[part] = int(min(w.x.step, p.x.outputs - left));
        }
        return row;
    }

    /* Each way of reading is much code, so a type has only the one that it needs most, beside the general
     * one. */
    template <int N>
    DEVICE void read(const T *in, line_index at, C (&x)[N]) const
    {
        const int length = int(job.p.x.length), stride = int(job.p.x.in_stride), hop = this->hop();
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part) {
            const whole<T> *const row = reinterpret_cast<const whole<T> *>(in) + rows[at.line].in[part];
            const int first = rows[at.line].start[part] + at.index;
            const auto use = [&](int r, T entry) {
                if constexpr (is_complex<T>)
                    x[r] = entry;
                else
                    (part ? x[r].im : x[r].re) = entry;
            };
            const bool is_inside = first >= 0 && first + (N - 1) * hop < length;
            const spaced<const whole<T>> entries(row + int64_t(first) * stride, hop * stride);
            if (is_complex<T> && is_inside) {
#pragma unroll
                for (int r = 0; r < N; ++r)
                    use(r, loaded(entries[r]));
            } else if (!is_complex<T> && (is_inside || !job.x_period)) {
#pragma unroll
                for (int r = 0; r < N; ++r)
                    use(r, unsigned(first + r * hop) < unsigned(length) ? loaded(entries[r]) : T{});
            } else {
#pragma unroll
                for (int r = 0; r < N; ++r) {
                    int source = first + r * hop;
                    source += source < 0 ? job.x_period : source >= job.x_period ? -job.x_period : 0;
                    use(r, unsigned(source) < unsigned(length) ? loaded(row[source * stride]) : T{});
                }
            }
        }
    }

    template <class E, int N>
    DEVICE void read_pixels(const E *in, line_index at, C (&x)[N]) const
    {
        const int stride = int(job.p.x.in_stride), hop = this->hop();
        const border_map source(job.p.border, job.p.x.length);
        const bool extends = job.p.border != CONV_BORDER_ZERO;
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part) {
            const E *const row = in + rows[at.line].in[part];
            const int start = rows[at.line].start[part];
#pragma unroll
            for (int r = 0; r < N; ++r) {
                const int place = start + at.index + r * hop, entry = int(source(place));
                const bool is_entry = start != NOWHERE && (extends || entry == place);
                (part ? x[r].im : x[r].re) = is_entry ? row[entry * stride] : E{};
            }
        }
    }

    template <int N>
    DEVICE void write_spectrum(whole<C> *spectra, line_index at, const C (&x)[N]) const
    {
        const spaced places(spectra + rows[at.line].spectrum +
                                (job.in_tables ? row_place(at.index, N) : at.index),
                            job.in_tables ? TABLE_ROW : job.f.last_butterflies.by);
#pragma unroll
        for (int r = 0; r < N; ++r)
            places[r] = {x[r] * R(job.scale)};
    }

    /* From the conjugates of the outputs. */
    template <class E, int N>
    DEVICE void write(E *out, line_index at, const C (&x)[N]) const
    {
        const int stride = int(job.p.x.out_stride), hop = this->hop();
#pragma unroll
        for (int part = 0; part < WINDOWS; ++part) {
            const spaced<whole<E>> outputs(reinterpret_cast<whole<E> *>(out) + rows[at.line].out[part] +
                                               at.index * stride,
                                           hop * stride);
            const int left = rows[at.line].outputs[part] - at.index;
#pragma unroll
            for (int r = 0; r < N; ++r)
                if (r * hop < left)
                    outputs[r] = {stored_as<E>(part ? make<T>(-x[r].im) : convert<T>(conjugate(x[r])))};
        }
    }

    /* Whether there is nothing to transform. */
    DEVICE bool are_all_passed() const
    {
        bool all = true;
        for (int line = threadIdx.x; line < job.f.lines.by; line += blockDim.x)
            all &= rows[line].is_passed || !exists(number_of(line));
        return !__syncthreads_or(!all);
    }

    /* For a whole block. */
    DEVICE void copy_passed(const T *in, T *out) const
    {
#pragma unroll 1
        for (int i = 0; i < WINDOWS * job.f.lines.by; ++i) {
            const window_row &row = rows[i / WINDOWS];
            const signal_ends<T, true> ends(job.p, in, row.in[i % WINDOWS], out, row.out[i % WINDOWS]);
            for (int x = threadIdx.x; row.is_passed && x < row.outputs[i % WINDOWS]; x += blockDim.x)
                ends.write(0, 0, x, ends.read(0, 0, x));
        }
    }

    /* Of a row's first butterflies. A NaN counts as Inf. */
    DEVICE unsigned *peaks(int line) const
    {
        return reinterpret_cast<unsigned *>(rows + job.f.lines.by) + line * this->hop();
    }

    /* Calls `with(line, peak)` in a whole warp for each row. */
    template <class With>
    DEVICE void for_peaks(With with) const
    {
#pragma unroll 1
        for (int line = warp_id(); line < job.f.lines.by && exists(number_of(line)); line += warp_count()) {
            unsigned peak = 0;
            for (int i = lane_id(); i < this->hop(); i += WARP)
                peak = max(peak, peaks(line)[i]);
            with(line, warp_max(peak));
        }
    }

    /* Whether some output of a row's windows may have only entries below `level` in reach, or taps that are
     * not to be trusted. For a whole warp. */
    DEVICE bool is_suspect(const T *in, const window_row &row, const filter_limits &limits, R level) const
    {
        const conv_axis &x = job.p.x;
        const window_axis &w = job.w.x;
        const int length = int(x.length), gap = max(w.run - 1, 1);
        bool suspect = false;
#pragma unroll 1
        for (int part = 0; part < WINDOWS && row.outputs[part]; ++part) {
            const auto is_quiet = [&](int at) {
                return size_of(in[row.in[part] + conv_wrapped(at, length) * x.in_stride]) < level;
            };
            const int origin = int((WINDOWS * row.piece + part) * w.step + x.offset);
            const int start = origin + 1 - int(x.taps), end = origin + row.outputs[part];
            const int first = job.p.wraps ? start : max(start, 0),
                      last = (job.p.wraps ? end : min(end, length)) - 1;
            suspect |= limits.spoils_ends && (start < 0 || end > length);
            if (job.w.tests_runs && w.ends)
                suspect |= (start < 0 && is_quiet(0)) || (end > length && is_quiet(length - 1));
            for (int at = first + lane_id() * gap; job.w.tests_runs && at + (w.run > 1) <= last;
                 at += WARP * gap)
                suspect |= is_quiet(at) && is_quiet(at + (w.run > 1));
        }
        return __any_sync(ALL_LANES, suspect);
    }

    /* For a whole block, once it has written its outputs. */
    DEVICE void mend(const T *in, const fused_filters &filters, T *out) const
    {
        const auto is_spoilt = [&](int line, unsigned peak) {
            const filter_limits &limits = filters.limits[rows[line].filter];
            return peak >= limits.beyond || (peak < limits.least && peak > 0);
        };
        bool any = false;
        for_peaks([&](int line, unsigned peak) {
            window_row &row = rows[line];
            const bool own = is_spoilt(line, peak) || is_suspect(in, row, filters.limits[row.filter],
                                                                 from_word<R>(peak) / CLIFF_RATIO);
            any |= own;
            if (lane_id() == 0)
                row.peak = peak, row.is_suspect = own;
        });
        if (!__syncthreads_or(any))
            return;
#pragma unroll 1
        for (int line = 0; line < job.f.lines.by; ++line)
            if (const window_row &row = rows[line]; row.is_suspect)
                mend_transform<T, false>(*filters.job, number_of(line),
                                         is_spoilt(line, row.peak) ? -1 : from_word<R>(row.peak), in, out,
                                         this->points);
    }
};

/* FORWARD writes the rows' spectra. INVERSE reads them as conjugates, as columns_kernel leaves them. */
enum class rows_step { CONVOLVE, FORWARD, INVERSE };

/* One kernel does all three steps, since they share most of their code. */
template <class T, bool PIXELS>
static __global__ void __launch_bounds__(block_threads<real_of<T>>)
    rows_kernel(rows_job job, rows_step step, const T *in, fused_filters filters, T *out,
                whole<complex<real_of<T>>> *spectra, unsigned *row_peaks)
{
    using R = real_of<T>;
    const window_rows<T, PIXELS> own(job);
    const bool convolves = !PIXELS && step == rows_step::CONVOLVE;
    if constexpr (PIXELS) {
        if (job.p.passes && step == rows_step::INVERSE)
            own.copy_passed(in, out);
        if (job.p.passes && own.are_all_passed())
            return;
    }
    if (step != rows_step::INVERSE) {
        R peak = 0;
        own.first_stage(
            [&](line_index at, auto &x) {
                if constexpr (PIXELS)
                    as_stored<true>(in, job.p.in_type,
                                    [&](auto *entries) { own.read_pixels(entries, at, x); });
                else
                    own.read(in, at, x);
                peak = 0;
#pragma unroll
                for (const auto &point : x)
                    peak = raised(peak, point);
            },
            [&](line_index at, complex<R> sum) {
                own.peaks(at.line)[at.index] = word_of(magnitude(finite_test(sum) == 0 ? peak : R(INFINITY)));
            });
        __syncthreads();
        if (row_peaks)
            own.for_peaks([&](int line, unsigned word) {
                if (lane_id() == 0)
                    row_peaks[own.number_of(line)] = word;
            });
        own.template middle_stages<false>();
    }
    if (convolves)
        own.template last_stage<true, true>([&](line_index at, auto &x) {
            multiply_spectra(x, complex_at<R>(filters.spectra, own.rows[at.line].spectrum), at.index);
        });
    else if (step == rows_step::FORWARD)
        own.template last_stage<true, false>([&](line_index at, auto &x) {
            if (own.exists(own.number_of(at.line)))
                own.write_spectrum(spectra, at, x);
        });
    else
        own.template last_stage<false, true>([&](line_index at, auto &x) {
            const spaced places(spectra + own.rows[at.line].spectrum + at.index, job.f.last_butterflies.by);
#pragma unroll
            for (int r = 0; r < radix_of<decltype(x)>; ++r)
                x[r] = loaded(places[r]);
        });
    if (step != rows_step::FORWARD) {
        own.template middle_stages<true>();
        own.retrace_first_stage([&](line_index at, auto &x) {
            if (std::is_same_v<T, double> && job.p.integers && convolves) {
#pragma unroll
                for (auto &point : x)
                    point = {R(conv_rounded(point.re)), R(-conv_rounded(-point.im))};
            }
            if (!PIXELS || !own.rows[at.line].is_passed)
                as_stored<PIXELS>(out, job.p.out_type, [&](auto *outputs) { own.write(outputs, at, x); });
        });
    }
    if (convolves)
        own.mend(in, filters, out);
}

/* Blocks that follow each other have the same columns of different transforms, and so share a part of the
 * filter. */
template <class R>
static __global__ void __launch_bounds__(block_threads<R>)
    columns_kernel(rows_job job, const whole<complex<R>> *filters, whole<complex<R>> *spectra)
{
    const block_lines<R> own = {job.f};
    const unsigned transforms = unsigned(job.p.signals * job.w.transforms), strip = blockIdx.x / transforms,
                   transform = blockIdx.x - strip * transforms;
    if (job.p.passes && item(job.p, transform, unsigned(job.w.transforms)).is_passed)
        return;
    const int pitch = job.w.x.size, first = strip * job.f.lines.by,
              last = min(job.f.lines.by, pitch - first) - 1;
    const int64_t points = int64_t(job.w.y.size) * pitch;
    spectra += transform * points + first;
    if (filters)
        filters +=
            (job.p.filters > 1 ? item(job.p, transform, unsigned(job.w.transforms)).filter * points : 0) +
            first;
    own.first_stage([&](line_index at, auto &x) {
        const spaced places(spectra + (at.index * pitch + min(at.line, last)), own.hop() * pitch);
#pragma unroll
        for (int r = 0; r < radix_of<decltype(x)>; ++r)
            x[r] = loaded(places[r]);
    });
    __syncthreads();
    own.template middle_stages<false>();
    const int step = job.f.last_butterflies.by * pitch;
    if (!filters)
        return own.template last_stage<true, false>([&](line_index at, auto &x) {
            const spaced places(spectra + (at.index * pitch + at.line), step);
#pragma unroll
            for (int r = 0; r < radix_of<decltype(x)> && at.line <= last; ++r)
                places[r] = {x[r]};
        });
    own.template last_stage<true, true>([&](line_index at, auto &x) {
        const spaced gains(filters + (at.index * pitch + min(at.line, last)), step);
#pragma unroll
        for (int r = 0; r < radix_of<decltype(x)>; ++r)
            x[r] = conjugate(x[r] * loaded(gains[r]));
    });
    own.template middle_stages<true>();
    own.retrace_first_stage([&](line_index at, auto &x) {
        const spaced places(spectra + (at.index * pitch + at.line), own.hop() * pitch);
        const int left = at.line <= last ? job.rows - at.index : 0;
#pragma unroll
        for (int r = 0; r < radix_of<decltype(x)>; ++r)
            if (r * own.hop() < left)
                places[r] = {x[r]};
    });
}

static void launch_rows(void *stream, const rows_job *job, rows_step step, const void *in,
                        const fused_filters &filters, void *out, void *spectra, unsigned *peaks)
{
    for_type(job->p.dtype, [&](auto type) {
        using T = TYPE_OF(type);
        launch_blocks(
            stream, conv_is_plain(&job->p) ? rows_kernel<T, false> : rows_kernel<T, std::is_same_v<T, float>>,
            job->f, job->p.signals * job->w.transforms * job->rows, *job, step, static_cast<const T *>(in),
            filters, static_cast<T *>(out), static_cast<whole<complex<real_of<T>>> *>(spectra), peaks);
    });
}

void launch_rows_conv(void *stream, const rows_job *job, const void *in, const fused_filters *filters,
                      void *out)
{
    launch_rows(stream, job, rows_step::CONVOLVE, in, *filters, out, nullptr, nullptr);
}

void launch_rows_forward(void *stream, const rows_job *job, const void *in, void *spectra, unsigned *peaks)
{
    launch_rows(stream, job, rows_step::FORWARD, in, {}, nullptr, spectra, peaks);
}

void launch_rows_inverse(void *stream, const rows_job *job, const void *in, void *spectra, void *out)
{
    launch_rows(stream, job, rows_step::INVERSE, in, {}, out, spectra, nullptr);
}

void launch_columns(void *stream, const rows_job *job, const block_fft *columns, const void *filters,
                    void *spectra)
{
    rows_job down = *job;
    down.f = *columns;
    const int64_t strips = job->p.signals * job->w.transforms * ceil_div(job->w.x.size, columns->lines.by);
    for_type(job->p.dtype, [&](auto type) {
        using R = real_of<TYPE_OF(type)>;
        launch_blocks(stream, columns_kernel<R>, *columns, strips * columns->lines.by, down,
                      static_cast<const whole<complex<R>> *>(filters),
                      static_cast<whole<complex<R>> *>(spectra));
    });
}
