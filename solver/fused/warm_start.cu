/* With E = V^H V - I, one step of the series for the polar factor makes V (I - E / 2 + 3 E^2 / 8) unitary to
 * the order of E^3 (Bjorck and Bowie, 1971). A block owns a matrix, with three squares in shared memory, and
 * a thread a tile of each product in registers. */
#include "solver/fused/warm_start.h"
#include "solver/kernels/common.cuh"

constexpr int SIDE = 4;          /* a thread has SIDE rows and SIDE columns, evenly spaced */
constexpr int MAX_THREADS = 256; /* in a block */
/* Accuracy: a guess is taken if its E has Frobenius norm <= MAX_DEFECT, whose cube is a few epsilons. */
constexpr double MAX_DEFECT = 1.5e-5;
/* Accuracy: products with a matrix neither overflow nor lose digits if its squared norm is within this factor
 * of 1. */
constexpr double SAFE_RANGE = 1e280;

static HOST_DEVICE int spacing_for(int64_t n)
{
    return int(n + SIDE - 1) / SIDE;
}

/* Padded with zeros to whole tiles. Both rows and columns are in different banks. */
template <class T>
struct square {
    T *data;
    int pitch;

    DEVICE square(int number, int spacing) : pitch(SIDE * spacing + 1)
    {
        data = dynamic_shared<T>() + number * SIDE * spacing * pitch;
    }
    DEVICE T &operator()(int i, int j) const { return data[i + j * pitch]; }
};

template <class T>
struct square_tile {
    const int n, spacing, top, left;
    T sums[SIDE][SIDE];

    DEVICE explicit square_tile(int n)
        : n(n), spacing(spacing_for(n)), top(threadIdx.x % spacing), left(threadIdx.x / spacing)
    {
    }

    /* Calls with(sum, i, j). */
    template <class F>
    DEVICE void each(F with)
    {
#pragma unroll
        for (int e = 0; e < SIDE * SIDE; ++e)
            if (left < spacing)
                with(sums[e % SIDE][e / SIDE], top + e % SIDE * spacing, left + e / SIDE * spacing);
    }

    /* Begins with a barrier. */
    template <bool ADJOINT = false>
    DEVICE void multiply(square<T> a, square<T> b)
    {
        __syncthreads();
        each([](T &sum, int, int) { sum = make<T>(0); });
#pragma unroll 2
        for (int k = 0; k < n && left < spacing; ++k) {
            T of_a[SIDE], of_b[SIDE];
#pragma unroll
            for (int e = 0; e < SIDE; ++e) {
                of_a[e] = ADJOINT ? conjugate(a(k, top + e * spacing)) : a(top + e * spacing, k);
                of_b[e] = b(k, left + e * spacing);
            }
#pragma unroll
            for (int e = 0; e < SIDE * SIDE; ++e)
                sums[e % SIDE][e / SIDE] =
                    multiply_add(of_a[e % SIDE], of_b[e / SIDE], sums[e % SIDE][e / SIDE]);
        }
    }

    DEVICE bool is_inside(int i, int j) const
    {
        return max(i, j) < n;
    }

    /* Returns the squared Frobenius norm, or zero if that is out of the safe range. */
    DEVICE double load(resla_matrix input)
    {
        const matrix<T> a(input);
        double own = 0;
        each([&](T &x, int i, int j) { own += squared(x = is_inside(i, j) ? a(i, j) : make<T>(0)); });
        const double all = block_sum(own);
        return all > 1 / SAFE_RANGE && all < SAFE_RANGE ? all : 0;
    }

    template <class Out>
    DEVICE void write(resla_matrix target, double factor = 1)
    {
        const matrix<Out> out(target);
        each([&](T x, int i, int j) {
            if (is_inside(i, j))
                out(i, j) = convert<Out>(x * factor);
        });
    }

    DEVICE void store(square<T> to)
    {
        each([&](T sum, int i, int j) { to(i, j) = sum; });
    }
};

template <class T, class Single>
static __global__ void __launch_bounds__(MAX_THREADS)
    rough_copy_kernel(launch_context, const bool *mask, resla_matrix out, resla_matrix a)
{
    if (mask && !mask[blockIdx.y])
        return;
    square_tile<T> own(int(a.cols));
    const double squared_norm = own.load(a);
    own.template write<Single>(out, squared_norm > 0 ? 1 / sqrt(squared_norm) : 0);
}

template <class T, class Single>
static __global__ void __launch_bounds__(MAX_THREADS)
    warm_start_kernel(launch_context, const bool *mask, resla_matrix product, resla_matrix start,
                      resla_matrix input, resla_matrix rough)
{
    if (mask && !mask[blockIdx.y])
        return;
    square_tile<T> own(int(input.cols));
    const square<T> v(0, own.spacing), work(1, own.spacing), a(2, own.spacing);
    const auto eye = [&](int i, int j) { return make<T>(i == j && i < own.n); };
    const bool is_safe = own.load(input) > 0;
    own.store(a);
    const matrix<Single> guess(rough);
    own.each([&](T &x, int i, int j) {
        x = own.is_inside(i, j) ? convert<T>(conjugate(guess(i, j))) : make<T>(0);
    });
    own.store(v);

    own.template multiply<true>(v, v);
    double defect = 0;
    own.each([&](T &e, int i, int j) { defect += squared(e = e - eye(i, j)); });
    own.store(work);
    if (block_sum(defect) <= MAX_DEFECT * MAX_DEFECT && is_safe) {
        own.multiply(work, work);
        own.each([&](T &x, int i, int j) { x = x * 0.375 - work(i, j) * 0.5; });
        __syncthreads();
        own.store(work);
        own.multiply(v, work);
        own.each([&](T &x, int i, int j) { x = x + v(i, j); });
    } else {
        own.each([&](T &x, int i, int j) { x = eye(i, j); });
    }
    own.template write<T>(start);
    __syncthreads();
    own.store(v);
    own.multiply(a, v);
    own.template write<T>(product);
}

static geometry shape_for(resla_dtype dtype, int64_t n)
{
    const int spacing = spacing_for(n), padded = SIDE * spacing;
    return {1, int(ceil_div(spacing * spacing, WARP)) * WARP,
            size_t(3 * padded * (padded + 1)) * resla_dtype_size(dtype)};
}

bool warm_start_fits(const device_caps *caps, resla_dtype dtype, int64_t n)
{
    return n * n <= MAX_THREADS * SIDE * SIDE &&
           shape_for(dtype, n).shared + WARP * sizeof(double) <= caps->shared_memory;
}

void launch_rough_copy(launch_context q, const bool *mask, resla_matrix out, resla_matrix a)
{
    launch(dtype_is_complex(a.dtype) ? rough_copy_kernel<complex<double>, complex<float>>
                                     : rough_copy_kernel<double, float>,
           q, {1, shape_for(a.dtype, a.cols).threads}, mask, out, a);
}

void launch_warm_start(launch_context q, const bool *mask, resla_matrix product, resla_matrix v,
                       resla_matrix a, resla_matrix guess)
{
    launch(dtype_is_complex(a.dtype) ? warm_start_kernel<complex<double>, complex<float>>
                                     : warm_start_kernel<double, float>,
           q, shape_for(a.dtype, a.cols), mask, product, v, a, guess);
}
