/* LAPACK's larft, and the other kernels that prepare Householder reflectors and their target for larfb
 * (ormbr.c).
 *
 * A block owns a tile of V^H V or V^H X (tile.cuh). A warp owns a column of T, and solves for it in registers
 * (Puglisi, 1992). The rest are elementwise. */
#include "solver/householder/larft.cuh"

#include "solver/householder/reflectors.h"
#include "solver/kernels/long_sums.cuh"
#include "solver/kernels/traverse.cuh"

template <class T>
static __global__ void extract_v_kernel(launch_context, traversal all, reflectors how, resla_matrix padded,
                                        bool unit)
{
    struct loaded {
        T tau, entry;
    };
    const matrix<T> vectors(padded);
    all.each(
        [&](int64_t i, int64_t j) {
            return j < how.taus.rows
                       ? loaded{column<T>(how.taus)[j], unit && i > j ? vectors(i, j) : make<T>(0)}
                       : loaded{};
        },
        [&](int64_t i, int64_t j, loaded x) {
            if (i < j || re(x.tau) == 0)
                vectors(i, j) = make<T>(0);
            else if (i == j || unit)
                vectors(i, j) = (i == j ? column<T>(how.heads)[j] : x.entry) * (unit ? unit_scale(x.tau) : 1);
        });
}

template <class T>
static __global__ void unit_taus_kernel(launch_context, traversal all, resla_matrix taus)
{
    all.each([&](int64_t i, int64_t) {
        T &tau = column<T>(taus)[i];
        tau = tau * (1 / squared(unit_scale(tau)));
    });
}

void launch_extract_v(launch_context q, reflectors how, resla_matrix padded, bool unit)
{
    const traversal all(padded), of_taus(how.taus);
    for_type(padded.dtype, [&](auto t) {
        launch(extract_v_kernel<TYPE_OF(t)>, q, all.shape(q), all, how, padded, unit);
        if (unit)
            launch(unit_taus_kernel<TYPE_OF(t)>, q, of_taus.shape(q), of_taus, how.taus);
    });
}

/* A block owns a tile. Each panel's rows begin at its diagonal. */
template <class T, class C, bool TENSOR>
static __global__ void __launch_bounds__(tile_threads<C>, long_blocks<T, C>)
    dots_kernel(launch_context, dot_products how, int row_tiles, int col_tiles)
{
    const int64_t width = how.out.rows, first = blockIdx.x / (row_tiles * col_tiles) * width;
    const int64_t top = blockIdx.x % row_tiles * TILE, left = blockIdx.x / row_tiles % col_tiles * TILE;
    const bool grams = !how.with.data;
    if (grams && top > left)
        return;
    const resla_matrix &with = grams ? how.vectors : how.with;
    const strip<T> a = {column<T>(how.vectors, first + top) + first, how.vectors.col_stride, 1, width - top,
                        true};
    const strip<T> b = {column<T>(with, first + left) + first, with.col_stride, 1,
                        (grams ? width : with.cols) - left, false};
    long_product<T, C, TENSOR>(a, b, unscaled(), int(how.vectors.rows - first), how.short_side)
        .each(column<T>(how.out, first + left) + top, 1, how.out.col_stride, a.width, b.width,
              [](T &entry, int, int, C sum) { entry = convert<T>(sum); });
}

void launch_dots(launch_context q, dot_products how)
{
    const int64_t width = how.out.rows, row_tiles = ceil_div(width, TILE);
    const int64_t col_tiles = how.with.data ? ceil_div(how.with.cols, TILE) : row_tiles;
    for_product(q, how.out.dtype, [&](auto t, auto c, auto tensor) {
        launch(dots_kernel<TYPE_OF(t), TYPE_OF(c), decltype(tensor)::value>, q,
               {row_tiles * col_tiles * (how.vectors.cols / width), tile_threads<TYPE_OF(c)>}, how,
               int(row_tiles), int(col_tiles));
    });
}

/* The inverse of T is the upper triangle of V^H V with 1 / tau on the diagonal (Puglisi, 1992). A warp solves
 * for a column of T, which it holds in registers. */
template <class T>
static __global__ void larft_kernel(launch_context, resla_matrix t_factors, resla_matrix grams,
                                    resla_matrix taus)
{
    constexpr int HELD = 2 * ORMBR_PANEL / WARP, RUN = sizeof(T) > 8 ? 4 : 8;
    const int width = int(grams.rows), j = blockIdx.x * warp_count() + warp_id();
    const int first = j / width * width, own = j - first;
    if (j >= grams.cols)
        return;
    T x[HELD], tau[HELD];
#pragma unroll
    for (int h = 0; h < HELD; ++h) {
        const int i = h * WARP + lane_id();
        x[h] = make<T>(i == own);
        tau[h] = i <= own && first + i < taus.rows ? column<T>(taus)[first + i] : make<T>(0);
    }
#pragma unroll
    for (int h = HELD - 1; h >= 0; --h) {
        for (int lane = min(WARP - 1, own - h * WARP); lane >= 0; lane -= RUN) {
            T above[RUN][HELD];
#pragma unroll
            for (int r = 0; r < RUN; ++r)
#pragma unroll
                for (int g = 0; g <= h; ++g) {
                    const int i = g * WARP + lane_id(), l = h * WARP + lane - r;
                    above[r][g] = r <= lane && i < l ? column<T>(grams, first + l)[i] : make<T>(0);
                }
#pragma unroll
            for (int r = 0; r < RUN; ++r) {
                const T solved = -from_lane(x[h] * tau[h], max(0, lane - r));
#pragma unroll
                for (int g = 0; g <= h; ++g)
                    x[g] = multiply_add(above[r][g], solved, x[g]);
            }
        }
        if (const int i = h * WARP + lane_id(); i < width)
            column<T>(t_factors, j)[i] = x[h] * tau[h];
    }
}

void launch_larft(launch_context q, resla_matrix t_factors, resla_matrix grams, resla_matrix taus)
{
    constexpr int WARPS = 4;
    for_type(grams.dtype, [&](auto t) {
        launch(larft_kernel<TYPE_OF(t)>, q, {ceil_div(grams.cols, WARPS), WARPS * WARP}, t_factors, grams,
               taus);
    });
}

template <class T>
static __global__ void embed_kernel(launch_context q, traversal all, resla_matrix target, resla_matrix corner,
                                    int64_t first)
{
    const int64_t size = state_of(q).columns;
    const matrix<T> out(target);
    all.each(
        [&](int64_t i, int64_t j) {
            return max(i, first + j) < size ? convert<T>(column<real_of<T>>(corner, first + j)[i])
                                            : make<T>(i == first + j);
        },
        [&](int64_t i, int64_t j, T x) { out(i, j) = x; });
}

void launch_embed(launch_context q, resla_matrix out, resla_matrix corner, int64_t first)
{
    const traversal all(out);
    for_type(out.dtype,
             [&](auto t) { launch(embed_kernel<TYPE_OF(t)>, q, all.shape(q), all, out, corner, first); });
}
