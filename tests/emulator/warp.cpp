#include "tests/emulator/warp.h"

#include "tests/emulator/simt.h"

#include <algorithm>
#include <array>
#include <cuda_fp16.h>
#include <numeric>

namespace emulator
{

template <class T>
static void offer(const T &own)
{
    static_assert(sizeof own <= sizeof(slot));
    new (&offered->of_lane[threadIdx.x % 32]) T(own);
    wait_at(barrier::warp);
}

template <class T>
static const T &offer_of(unsigned lane)
{
    return *std::launder(reinterpret_cast<const T *>(&exchanged->of_lane[lane]));
}

uint64_t shuffle(uint64_t own, unsigned source)
{
    offer(own);
    return offer_of<uint64_t>(source % 32);
}

unsigned ballot(bool yes)
{
    offer(unsigned(yes));
    unsigned votes = 0;
    for (unsigned lane = 0; lane < 32; ++lane)
        votes |= (offer_of<unsigned>(lane) & 1) << lane;
    return votes & exchanged->lanes;
}

unsigned warp_maximum(unsigned own)
{
    offer(own);
    for (unsigned lane = 0; lane < 32; ++lane)
        own = std::max(own, exchanged->lanes >> lane & 1 ? offer_of<unsigned>(lane) : 0);
    return own;
}

/* Lane 4 g + t has its share of the depth of rows g and g + 8 of A, and of column g of B. It sums columns 2 t
 * and 2 t + 1 of those rows. */
template <class R, int DEPTH>
struct fragments {
    R a[2][DEPTH], b[DEPTH];
};

template <class R, int DEPTH>
static void multiply_add(R (&sum)[4], const fragments<R, DEPTH> &own)
{
    require_capability(80, "the card has no such tensor cores");
    offer(own);
    const unsigned row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
    for (int i = 0; i < 4; ++i) {
        R parts[DEPTH] = {sum[i]};
        for (int t = 0; t < 4; ++t)
            for (int k = 0; k < DEPTH; ++k)
                parts[k] += offer_of<fragments<R, DEPTH>>(4 * row + t).a[i / 2][k] *
                            offer_of<fragments<R, DEPTH>>(4 * (column + i % 2) + t).b[k];
        sum[i] = std::accumulate(parts + 1, parts + DEPTH, parts[0]);
    }
}

void mma_f64(double (&sum)[4], double upper, double lower, double b)
{
    multiply_add<double, 1>(sum, {{{upper}, {lower}}, {b}});
}

/* The toolkit's conversion for the host is slow. */
static const auto floats = [] {
    std::array<float, 1 << 16> all;
    for (unsigned i = 0; i < all.size(); ++i)
        all[i] = __half2float(__half_raw{static_cast<unsigned short>(i)});
    return all;
}();

#define WIDENED(first, later)                                                                                \
    {                                                                                                        \
        floats[first & 0xffff], floats[first >> 16], floats[later & 0xffff], floats[later >> 16]             \
    }

void mma_f16(float (&sum)[4], uint4 a, unsigned b_first, unsigned b_later)
{
    multiply_add<float, 4>(sum, {{WIDENED(a.x, a.z), WIDENED(a.y, a.w)}, WIDENED(b_first, b_later)});
}

} // namespace emulator
