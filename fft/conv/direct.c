/* The method for small filters: plain sums over tiles. This file picks the tile. A filter that
 * is too large for one is summed from memory. */
#include "fft/conv/direct.h"
#include "fft/conv/traffic.h"
#include "fft/conv_method.h"

#include <limits.h>

enum {
    MAX_SHARED = 48 << 10, /* a tile has bytes <= MAX_SHARED, which every card gives a block */
    MAX_TAPS = 1024,       /* it serves taps <= MAX_TAPS, so that its runs are few enough to be accurate */
    LANES = 32             /* a block has threads >= LANES, which is a warp */
};

static int power_of_two_within(int64_t wanted, int least, int most)
{
    return (int)doubled_to(least, min64(wanted, most));
}

static tiling tiling_of(const conv_problem *p)
{
    const int64_t each = DIRECT_VEC_BYTES / (int64_t)resla_dtype_size(p->dtype),
                  vecs = ceil_div(p->x.outputs, each);
    tiling t = {.rows = 1, .height = 1, .filter_width = (int)ceil_div(p->x.taps, each)};
    if (is_one_row(p)) {
        t.cols = power_of_two_within(ceil_div(vecs, DIRECT_GROUPS), LANES, DIRECT_MAX_THREADS);
        t.width = DIRECT_GROUPS * t.cols;
    } else {
        t.width = t.cols = power_of_two_within(vecs, 1, LANES);
        t.rows = power_of_two_within(ceil_div(p->y.outputs, DIRECT_GROUPS), LANES / t.cols,
                                     DIRECT_MAX_THREADS / t.cols);
        /* A narrow tile is mostly border. */
        while (t.rows > 1 && (t.width + t.filter_width) * ((int64_t)DIRECT_GROUPS * t.rows + p->y.taps - 1) *
                                     DIRECT_VEC_BYTES >
                                 MAX_SHARED)
            t.rows /= 2;
        t.height = DIRECT_GROUPS * t.rows;
    }
    t.held_width = t.width + t.filter_width;
    t.held_rows = t.height + (int)p->y.taps - 1;
    t.across = ceil_div(vecs, t.width);
    t.in_slice = t.across * ceil_div(p->y.outputs, t.height);
    t.tiles = t.in_slice * p->z.outputs;
    return t;
}

static bool fits_tiles(const conv_problem *p)
{
    if (conv_taps(p) > MAX_TAPS)
        return false;
    const tiling t = tiling_of(p);
    return t.held_width * t.held_rows * DIRECT_VEC_BYTES <= MAX_SHARED &&
           (double)p->signals * (double)t.tiles <= INT_MAX;
}

static double cycles_from_memory(const conv_problem *p, const device_caps *caps)
{
    const double outputs = (double)p->signals * (double)conv_outputs(p);
    const double terms = (double)conv_taps(p) * (dtype_is_complex(p->dtype) ? 4 : 1);
    const double each = DIRECT_TERM_CYCLES * precision_cost(RESLA_F64, caps);
    return one_pass_cycles(p, caps,
                           terms * each * (outputs + (double)DIRECT_BUSY_THREADS * caps->multiprocessors), 0);
}

static double cycles(const conv_problem *p, const device_caps *caps)
{
    if (!conv_border_is_near(p))
        return INFINITY;
    if (!fits_tiles(p))
        return cycles_from_memory(p, caps);
    const tiling t = tiling_of(p);
    const double blocks = (double)p->signals * (double)t.tiles, held = (double)t.held_width * t.held_rows;
    /* In vecs. A vec of doubles has half the products, and a complex product is two for each word. */
    const double products =
        (double)t.width * t.height * (double)p->y.taps * (double)(p->x.taps + DIRECT_ROW_TAPS);
    const double each = (dtype_is_complex(p->dtype) ? 2 : 1) *
                        (dtype_is_single(p->dtype) ? 1 : precision_cost(p->dtype, caps) / 2);
    const double block = products * each * DIRECT_PRODUCT_CYCLES + held * DIRECT_HOLDING_CYCLES;
    return one_pass_cycles(p, caps, (blocks + caps->multiprocessors) * (double)p->z.taps * block, 0);
}

static resla_status create(conv_solver *solver, device *gpu)
{
    (void)gpu;
    const conv_problem *p = &solver->problem;
    const tiling t = tiling_of(p);
    solver->prepared_size = (size_t)direct_filter_vecs(p, &t) * DIRECT_VEC_BYTES + sizeof(direct_job);
    return RESLA_OK;
}

static resla_status set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace)
{
    (void)workspace;
    const tiling t = tiling_of(&solver->problem);
    launch_direct_filter(gpu->stream, &solver->problem, &t, filter, prepared);
    return RESLA_OK;
}

static resla_status run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace)
{
    (void)workspace;
    const tiling t = tiling_of(&solver->problem);
    (fits_tiles(&solver->problem) ? launch_direct_conv : launch_direct_sums)(gpu->stream, &solver->problem,
                                                                             &t, in, prepared, out);
    return RESLA_OK;
}

const conv_method direct_conv_method = {.name = "direct",
                                        .reason = "the filter is so small that plain sums are best",
                                        .cycles = cycles,
                                        .create = create,
                                        .set_filter = set_filter,
                                        .run = run};
