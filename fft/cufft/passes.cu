/* Elementwise work on two arrays of any strides. A block owns a tile of two axes: the one along which the
 * output lies, and the one along which the input does or else a long one. A thread holds EACH elements in
 * registers. If the arrays lie along different axes the tile turns in shared memory, so that both are
 * coalesced. The copy is what FFTW calls a transform of rank 0. */
#include "fft/cufft/passes.cuh"

namespace
{

constexpr int THREADS = 256;         /* in a block */
constexpr int EACH = 8;              /* elements that a thread holds */
constexpr int TILE_BITS = 11;        /* log2(TILE) */
constexpr int TILE = 1 << TILE_BITS; /* elements of a tile */
static_assert(TILE == THREADS * EACH);

struct tiling {
    pairing pair;
    int across_bits; /* a tile has 2^this entries of axis 0, and the rest of its size along axis 1 */
    int64_t tiles_across, tiles_down, tiles;
    bool turns;
};

template <class T>
struct scaled {
    static constexpr bool READS_OUTPUT = false;
    real_of<T> scale;
    DEVICE T operator()(T, T from) const { return from * scale; }
};

template <class T>
struct multiplied {
    static constexpr bool READS_OUTPUT = true;
    bool conjugated;
    DEVICE T operator()(T to, T by) const { return to * (conjugated ? conjugate(by) : by); }
};

/* A NULL `from` is zeros. */
template <class S, class From, class Operation, bool TURNS>
__global__ void __launch_bounds__(THREADS) tile_pass(S *to, const From *from, tiling t, Operation operation)
{
    __shared__ S turned[TURNS ? TILE + TILE / WARP : 1];
    const paired_axis across = t.pair.axes[0], down = t.pair.axes[1];
    const int across_bits = t.across_bits, down_bits = TILE_BITS - across_bits;
    for (uint64_t tile = blockIdx.x; tile < uint64_t(t.tiles); tile += gridDim.x) {
        const uint64_t strip = tile / t.tiles_across, rest = strip / t.tiles_down;
        const int64_t left = (tile - strip * t.tiles_across) << across_bits;
        const int64_t top = (strip - rest * t.tiles_down) << down_bits;
        const int width = int(min(across.length - left, int64_t(TILE)));
        const int height = int(min(down.length - top, int64_t(TILE)));
        int64_t in = left * across.in_stride + top * down.in_stride;
        int64_t out = left * across.out_stride + top * down.out_stride;
        pairing_add_offsets(&t.pair, 2, rest, &in, &out);

        S held[EACH], old[EACH];
#pragma unroll
        for (int k = 0; k < EACH; ++k) {
            const int e = threadIdx.x + k * THREADS;
            const int x = TURNS ? e >> down_bits : e & ((1 << across_bits) - 1);
            const int y = TURNS ? e & ((1 << down_bits) - 1) : e >> across_bits;
            held[k] = old[k] = S{};
            if (x < width && y < height && from) {
                held[k] = {convert<decltype(S::value)>(
                    From(from[in + x * across.in_stride + y * down.in_stride]).value)};
                if constexpr (Operation::READS_OUTPUT)
                    old[k] = to[out + x * across.out_stride + y * down.out_stride];
            }
        }
        if constexpr (TURNS) {
            __syncthreads();
#pragma unroll
            for (int k = 0; k < EACH; ++k) {
                const int e = threadIdx.x + k * THREADS;
                turned[e + e / WARP] = held[k];
            }
            __syncthreads();
        }
#pragma unroll
        for (int k = 0; k < EACH; ++k) {
            const int e = threadIdx.x + k * THREADS, x = e & ((1 << across_bits) - 1), y = e >> across_bits;
            const int read_as = x << down_bits | y;
            if (x < width && y < height)
                to[out + x * across.out_stride + y * down.out_stride] =
                    S{operation(old[k].value, (TURNS ? turned[read_as + read_as / WARP] : held[k]).value)};
        }
    }
}

/* A thread owns an entry and its mirror image. A mirrored axis that is not used has length 1. */
template <class T>
__global__ void __launch_bounds__(THREADS)
    symmetrise(whole<T> *data, paired_axis first, paired_axis second, pairing batch, int64_t count)
{
    for (uint64_t e = uint64_t(blockIdx.x) * THREADS + threadIdx.x; e < uint64_t(count);
         e += uint64_t(gridDim.x) * THREADS) {
        const uint64_t line = e / first.length, plane = line / second.length;
        const int64_t i = e - line * first.length, j = line - plane * second.length;
        int64_t start = 0, unused = 0;
        pairing_add_offsets(&batch, 0, plane, &start, &unused);
        const int64_t here = start + i * first.in_stride + j * second.in_stride;
        const int64_t there = start + (i ? first.length - i : 0) * first.in_stride +
                              (j ? second.length - j : 0) * second.in_stride;
        if (here == there) {
            data[here].value.im = 0;
        } else if (here < there) {
            const real_of<T> half = 0.5;
            const T mean = data[here].value * half + conjugate(data[there].value) * half;
            data[here] = {mean};
            data[there] = {conjugate(mean)};
        }
    }
}

/* The kernels loop over what a grid cannot hold. */
template <class... Parameters>
void start(void (*kernel)(Parameters...), device *gpu, int64_t blocks,
           typename type_is<Parameters>::type... given)
{
    launch_on({gpu->stream}, kernel, {min64(blocks, INT32_MAX), THREADS}, given...);
}

int bits_for(int64_t length)
{
    int bits = 0;
    while (bits < TILE_BITS && int64_t(1) << bits < length)
        ++bits;
    return bits;
}

tiling tiling_of(const resla_array *to, const resla_array *from, bool may_turn)
{
    tiling t = {};
    t.pair = arrays_pair(to, from, 0);
    const paired_axis *a = t.pair.axes;
    int second = pairing_input_axis(&t.pair);
    /* Where little lies along both axes together, the caches do the turning. */
    t.turns = may_turn && second && a[0].length * a[second].length >= TILE / 8;
    if (!t.turns) {
        second = 1;
        for (int i = 2; i < t.pair.count; ++i)
            second = a[0].length * a[second].length < TILE && a[i].length > a[second].length ? i : second;
    }
    pairing_promote(&t.pair, second);

    /* The widest tile among those that waste little, but one that turns is near to square. */
    const int narrowest = int(min64(bits_for(a[0].length), 5));
    const int widest =
        int(min64(bits_for(a[0].length), t.turns ? max64(6, TILE_BITS - bits_for(a[1].length)) : TILE_BITS));
    for (int bits = widest; bits >= narrowest; --bits) {
        const int64_t across = ceil_div(a[0].length, 1 << bits), down = ceil_div(a[1].length, TILE >> bits);
        if (bits == widest || across * down < t.tiles - t.tiles / 8) {
            t.across_bits = bits;
            t.tiles_across = across;
            t.tiles_down = down;
            t.tiles = across * down;
        }
    }
    for (int i = 2; i < t.pair.count; ++i)
        t.tiles *= a[i].length;
    return t;
}

template <class S, class From = S, class Operation>
void start_tiles(device *gpu, const resla_array *to, const resla_array *from, Operation operation)
{
    const tiling t = tiling_of(to, from ? from : to, !Operation::READS_OUTPUT);
    auto *kernel = t.turns ? tile_pass<S, From, Operation, !Operation::READS_OUTPUT>
                           : tile_pass<S, From, Operation, false>;
    start(kernel, gpu, t.tiles, static_cast<S *>(to->data),
          from ? static_cast<const From *>(from->data) : nullptr, t, operation);
}

template <class F>
void for_complex_type(resla_dtype dtype, F with)
{
    if (dtype == RESLA_C64)
        with(type_is<complex<float>>());
    else
        with(type_is<complex<double>>());
}

} // namespace

void launch_array_copy(device *gpu, const resla_array *to, const resla_array *from, double scale)
{
    if (array_is_empty(to))
        return;
    if (to->dtype == RESLA_U8)
        return start_tiles<whole<uint8_t>>(gpu, to, from, scaled<uint8_t>{1});
    if (to->dtype == RESLA_U16)
        return start_tiles<whole<uint16_t>>(gpu, to, from, scaled<uint16_t>{1});
    for_types(to->dtype, (from ? from : to)->dtype, [&](auto to_type, auto from_type) {
        using T = TYPE_OF(to_type);
        using From = TYPE_OF(from_type);
        using R = real_of<T>;
        const scaled<T> operation = {R(scale)};
        if (uintptr_t(to->data) % sizeof(T) || (from && uintptr_t(from->data) % sizeof(From)))
            start_tiles<whole<T, sizeof(R)>, whole<From, sizeof(R)>>(gpu, to, from, operation);
        else
            start_tiles<whole<T>, whole<From>>(gpu, to, from, operation);
    });
}

void launch_array_multiply(device *gpu, const resla_array *to, const resla_array *by, bool conjugated)
{
    for_complex_type(to->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start_tiles<whole<T>>(gpu, to, by, multiplied<T>{conjugated});
    });
}

void launch_array_symmetrise(device *gpu, const resla_array *planes, unsigned axes)
{
    paired_axis mirrored[2] = {{1, 0, 0}, {1, 0, 0}};
    const axis_order order = array_order(planes);
    for (int i = 0, found = 0; i < planes->ndim; ++i)
        if (axes >> order.at[i] & 1)
            mirrored[found++] = {planes->shape[order.at[i]], planes->strides[order.at[i]], 0};
    const int64_t count = array_count(planes);
    for_complex_type(planes->dtype, [&](auto type) {
        using T = TYPE_OF(type);
        start(symmetrise<T>, gpu, ceil_div(count, THREADS), static_cast<whole<T> *>(planes->data),
              mirrored[0], mirrored[1], arrays_pair(planes, planes, axes), count);
    });
}
