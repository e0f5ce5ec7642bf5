/* A tile's product along the long side of a matrix, where a plain sum of like terms would break the error
 * bound. */
#pragma once

#include "solver/kernels/tile.cuh"

/* The rows that a sum in the data's precision takes before it is absorbed: see docs/dev/numerics.md. */
template <class T>
DEVICE int short_run(int64_t n)
{
    const float allowed = GRAM_RUN_SHARE * (50 + 20 * sqrtf(float(n))),
                of_slice = (is_complex<T> ? 2 : 1) * SLICE / 2;
    return SLICE * max(1, int(allowed / (of_slice * float(CHOLESKY_QR_ABOVE * CHOLESKY_QR_ABOVE))));
}

/* Doubles summed in runs need room for two tiles. */
template <class T, class C>
constexpr int long_blocks = std::is_same_v<T, double> ? TILE_BLOCKS_REAL - 1 : tile_blocks<C>;

/* For a matrix whose short side is n. Sums in higher precision than the data's can run to the end. */
template <class T, class C, bool TENSOR, class Scale>
DEVICE tile<C, TENSOR> long_product(const strip<T> &a, const strip<T> &b, Scale scale, int depth, int64_t n)
{
    constexpr bool IN_RUNS = std::is_same_v<T, C>;
    const int length = short_run<T>(n);
    tile<C, TENSOR> product, earlier;
    product.clear();
    earlier.clear();
    int next = length;
    product.accumulate(a, scale, b, scale, depth, [&](int done) {
        if (!IN_RUNS || done < next)
            return;
        next += length;
        product.each_place([&](int down, int across, int e) {
            C total = earlier.sum(down, across, e);
            product.set_sum(down, across, e, absorb(total, product.sum(down, across, e)));
            earlier.set_sum(down, across, e, total);
        });
    });
    if (IN_RUNS)
        product.each_place([&](int down, int across, int e) {
            product.set_sum(down, across, e, earlier.sum(down, across, e) + product.sum(down, across, e));
        });
    return product;
}
