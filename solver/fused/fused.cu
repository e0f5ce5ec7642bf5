/* Launching the fused method: which variant, how many matrices a block, and their places in shared memory.
 * The kernels are in fused_per_thread.cu and fused_tiled.cu. */
#include "solver/fused/fused.cuh"

static variant variant_of(resla_dtype dtype, const fused_layout &layout)
{
    return (layout.per_thread ? per_thread_variant : tiled_variant)(dtype, layout.variant);
}

static jacobi_tile_shape tile_shape_for(const svd_shape &tall, const variant &v, int matrices)
{
    if (v.per_thread) {
        const int members = v.shared ? WARP / matrices : 1;
        return {matrices, 1, members, members};
    }
    const int row_groups = int(ceil_div(tall.m, v.rows)),
              v_row_groups = tall.vh_rows ? int(ceil_div(tall.n, v.rows)) : 0;
    return {matrices, int(ceil_div(tall.n, v.cols)), row_groups, row_groups + v_row_groups};
}

/* Fills in the shape and the offsets, and returns the size of the shared memory. The jacobi_tile works in the
 * stack's. */
static size_t arrange(fused_args &how, const svd_shape &tall, const variant &v, jacobi_tile_shape tile)
{
    const size_t element = resla_dtype_size(tall.dtype),
                 real = resla_dtype_size(resla_real_dtype(tall.dtype));
    const int cols = int(max64(tall.n, tall.u_cols));
    how.matrices = tile.matrices;
    how.members = tile.col_groups * tile.all_row_groups;
    how.m = int(tall.m);
    how.n = int(tall.n);
    how.u_cols = int(tall.u_cols);
    how.v_cols = int(tall.vh_rows);
    how.v_rows = tall.vh_rows ? how.n : 0;
    how.triplets = int(tall.triplets);
    /* Odd strides keep neighbouring threads in different banks. */
    how.leading = (how.m + how.v_rows) | 1;
    how.pitch = how.leading * cols | 1;

    size_t size = max64(element * how.pitch * tile.matrices,
                        v.per_thread ? 0 : tile.scratch_bytes(element, v.cols, v.rows));
    const auto take = [&](size_t bytes) {
        const size_t at = ceil_div(size, 16) * 16;
        size = at + bytes;
        return int(at);
    };
    how.phases_at = take(element * cols * tile.matrices);
    how.places_at = take(sizeof(int) * cols * tile.matrices);
    how.values_at = take(real * how.n * tile.matrices);
    how.lengths_at = take(real * how.n * tile.matrices);
    how.scalars_at = take(sizeof(shared_scalars) * tile.matrices);
    how.core_at = take(v.per_thread ? 0 : tile.lengths_bytes(real, v.cols));
    return size;
}

/* The instructions that a block's warps issue in a step, and those on its critical path. */
struct step_cost {
    double issued, critical;
};

static step_cost cost_of_step(resla_dtype dtype, const variant &v, jacobi_tile_shape tile)
{
    const int words = int(resla_dtype_size(dtype) / 4), precision = dtype_is_single(dtype) ? 1 : 2;
    const int product = precision * (dtype_is_complex(dtype) ? 4 : 1), pairs = v.cols / 2;
    const double warps = double(ceil_div(tile.threads(), WARP)), choosing = FUSED_CHOOSING * precision;
    if (v.per_thread) {
        const double each = pairs * ((4 * v.rows + 3 * v.cols) * product + choosing) +
                            log2(double(tile.row_groups)) * (FUSED_MOVING * pairs * words + 3);
        return {warps * each, each};
    }
    const double rotating =
        3 * pairs * v.rows * product + FUSED_MOVING * words * (v.rows + v.cols) + FUSED_STEPPING;
    const double multiplying = pairs * (v.rows * product + FUSED_MOVING * words);
    const double deciding = double(ceil_div(pairs, tile.all_row_groups)) *
                            (choosing + FUSED_STEPPING + 2 * words * min64(tile.row_groups, 32));
    return {warps * rotating + double(ceil_div(tile.row_groups * tile.col_threads(), WARP)) * multiplying +
                double(ceil_div(min64(pairs, tile.all_row_groups) * tile.col_threads(), WARP)) * deciding,
            FUSED_LATENCY + rotating + multiplying + 3 * deciding};
}

/* A multiprocessor's cycles for a sweep of the whole batch. Resident blocks partly hide one another. */
static double sweep_cycles(const svd_shape &tall, const device_caps &caps, const variant &v,
                           jacobi_tile_shape tile, size_t shared)
{
    const step_cost step = cost_of_step(tall.dtype, v, tile);
    const int64_t blocks = ceil_div(ceil_div(tall.batch, tile.matrices), caps.multiprocessors);
    const int64_t by_registers =
        (v.per_thread ? FUSED_PER_THREAD_RESIDENT : v.max_threads) / WARP / ceil_div(tile.threads(), WARP);
    const int64_t resident =
        max64(1, min64(min64(blocks, 32), min64(by_registers, caps.shared_memory / (shared + 1024))));
    const double busy = step.issued / 4,
                 cycles = hypot(step.critical + busy, double(resident - 1) * busy * FUSED_CROWDING);
    /* A block takes as many sweeps as its slowest matrix. */
    const double waiting =
        1 + FUSED_WAITING * log2(double(v.per_thread ? min64(tile.matrices, WARP) : tile.matrices));
    return double(blocks) / double(resident) * tile.col_groups * v.cols * cycles * waiting;
}

fused_layout fused_choose(const svd_shape *tall, const device_caps *caps, fused_layout like)
{
    fused_layout best = {};
    if (tall->m > FUSED_MAX_ROWS)
        return best;
    fused_args how = {};
    double fewest = INFINITY;
    for (const bool per_thread : {true, false}) {
        fused_layout layout = {per_thread, 0, 0};
        for (variant v; (v = variant_of(tall->dtype, layout)).kernel; ++layout.variant) {
            if (per_thread && (tall->m > v.rows * (v.shared ? WARP : 1) || tall->n > v.cols))
                continue;
            if (like.matrices && (per_thread != like.per_thread || layout.variant != like.variant))
                continue;
            int unit = per_thread ? WARP : 1;
            while (v.shared && WARP / unit * v.rows < tall->m)
                unit /= 2;
            for (layout.matrices = unit; !v.shared || layout.matrices == unit; layout.matrices += unit) {
                const jacobi_tile_shape tile = tile_shape_for(*tall, v, layout.matrices);
                if (tile.threads() > v.max_threads)
                    break;
                const size_t shared = arrange(how, *tall, v, tile);
                if (shared > caps->shared_memory)
                    break;
                if (const double cycles = sweep_cycles(*tall, *caps, v, tile, shared); cycles < fewest) {
                    fewest = cycles;
                    best = layout;
                }
            }
        }
    }
    return best;
}

void launch_fused(launch_context q, fused_solve solve)
{
    const variant v = variant_of(solve.shape.dtype, solve.layout);
    const jacobi_tile_shape tile = tile_shape_for(solve.shape, v, solve.layout.matrices);
    fused_args how = {};
    const size_t shared = arrange(how, solve.shape, v, tile);

    how.a = {solve.tall.a, 1, how.leading, how.pitch};
    how.s = {solve.tall.s, how.matrices, 0, 1};
    how.factors[0] = {solve.tall.u, 1, how.leading, how.pitch};
    how.factors[1] = {solve.tall.vh, 1, how.leading, how.pitch};
    how.info = solve.tall.info;
    how.mask = solve.mask;
    how.word = solve.word;
    how.first_matrix = solve.first_matrix;
    how.batch = q.batch;
    how.max_sweeps = solve.max_sweeps;
    how.transposed = solve.transposed;
    how.keeps_unconverged = solve.keeps_unconverged;
    how.stops_if_graded = solve.stops_if_graded;
    how.has_start = solve.has_start;
    q.batch = 1;
    launch(v.kernel, q, {ceil_div(how.batch, tile.matrices), tile.threads(), shared}, how, tile);
}
