/* Kernels that touch each element of a matrix once: amax (LAPACK's lange with 'M'), the identity (laset), and
 * a scaled or permuted copy (lacpy, lascl and lapmt). A few lanes own a piece of a row or column, and hold it
 * in registers (traverse.cuh). */
#include "solver/kernels/traverse.cuh"

enum amax_of { ENTRIES, LOWER, SQUARES };

template <class T>
static __global__ void amax_kernel(launch_context q, traversal all, resla_matrix input, amax_of kind)
{
    const matrix<T> a(input);
    decltype(magnitude_bits(real_of<T>())) bits = 0;
    all.each([&](int64_t i, int64_t j) { return kind == LOWER && i < j ? make<T>(0) : a(i, j); },
             [&](int64_t i, int64_t j, T x) {
                 bits = max(bits, magnitude_bits(kind == LOWER && i == j ? make<T>(re(x)) : x));
             });
    unsigned long long largest = widened(warp_max(bits));
    if (kind == SQUARES && largest && is_finite(largest))
        largest = (largest + (1023ull << 52)) / 2; /* halves the exponent */
    post_largest(q, largest);
}

static void amax(launch_context q, resla_matrix a, amax_of kind)
{
    const traversal all(a);
    for_type(a.dtype, [&](auto t) { launch(amax_kernel<TYPE_OF(t)>, q, all.shape(q), all, a, kind); });
}

void launch_amax(launch_context q, resla_matrix a)
{
    amax(q, a, ENTRIES);
}

void launch_amax_lower(launch_context q, resla_matrix a)
{
    amax(q, a, LOWER);
}

void launch_amax_of_squares(launch_context q, resla_matrix sums)
{
    amax(q, sums, SQUARES);
}

static __global__ void mask_kernel(launch_context q, const bool *mask)
{
    if (mask[blockIdx.y])
        return;
    state_of(q).largest = magnitude_bits(double(NAN));
    state_of(q).masked = true;
}

void launch_mask(launch_context q, const bool *mask)
{
    launch(mask_kernel, q, {1, 1}, mask);
}

template <class T>
static __global__ void identity_kernel(launch_context q, traversal all, resla_matrix target)
{
    if (!is_due(q))
        return;
    const matrix<T> out(target);
    all.each([&](int64_t i, int64_t j) { out(i, j) = make<T>(i == j); });
}

void launch_identity(launch_context q, resla_matrix out)
{
    const traversal all(out);
    for_type(out.dtype, [&](auto t) { launch(identity_kernel<TYPE_OF(t)>, q, all.shape(q), all, out); });
}

template <class T>
static __global__ void copy_scaled_kernel(launch_context q, traversal all, copy_scaled_args how)
{
    if (!is_due(q))
        return;
    const matrix<T> out(how.out), in(how.in);
    const scaling<T> scale(q, how.scale);
    const int64_t cols = how.values.data ? within_rank(q, how.out.cols) : how.out.cols;
    all.each(
        [&](int64_t i, int64_t j) {
            return j < cols ? in(i, how.order.data ? column<int>(how.order)[j] : j) : make<T>(0);
        },
        [&](int64_t i, int64_t j, T x) {
            if (j >= cols)
                return;
            if (how.values.data) {
                const real_of<T> value = column<double>(how.values)[j];
                x = make<T>(re(x) / value, im(x) / value);
            }
            out(i, j) = scale(how.conjugate ? conjugate(x) : x);
        });
}

void launch_copy_scaled(launch_context q, copy_scaled_args how)
{
    const traversal all(how.out);
    for_type(how.out.dtype,
             [&](auto t) { launch(copy_scaled_kernel<TYPE_OF(t)>, q, all.shape(q), all, how); });
}

template <class T>
static __global__ void round_to_single_kernel(launch_context q, traversal all, resla_matrix out,
                                              resla_matrix in)
{
    if (is_due(q))
        all.each([&](int64_t i, int64_t j) { return column<wide_of<T>>(in, j)[i]; },
                 [&](int64_t i, int64_t j, wide_of<T> x) { column<T>(out, j)[i] = convert<T>(x); });
}

void launch_round_to_single(launch_context q, resla_matrix out, resla_matrix in)
{
    const traversal all(out);
    launch(dtype_is_complex(out.dtype) ? round_to_single_kernel<complex<float>>
                                       : round_to_single_kernel<float>,
           q, all.shape(q), all, out, in);
}
