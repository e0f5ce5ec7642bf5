/* A step costs a wait that grows with the block group's reach, and work that its blocks share. So a matrix
 * starts on the whole card, moves to a cluster once it fits there, and ends in registers or one block. */
#include "solver/bidiagonal/gebrd_phases.h"

#include <math.h>

enum {
    LANES = 32,               /* of a warp */
    STATIC_SHARED = 64,       /* the kernels' static shared bytes <= STATIC_SHARED */
    RESERVED_SHARED = 1 << 10 /* CUDA keeps RESERVED_SHARED bytes for each block */
};

int64_t gebrd_max_blocks(const gebrd_size *size)
{
    /* A column's factors and dot products take 20 elements, and all of them at most half of shared memory. */
    const size_t most_columns = size->caps->shared_memory / (40 * resla_dtype_size(size->dtype));
    const int64_t share =
        min64(size->caps->multiprocessors / size->batch, ceil_div(size->n, GEBRD_MIN_COLUMNS));
    return max64(share, ceil_div(size->n, (int64_t)most_columns));
}

static int log_floor(int64_t x)
{
    return x > 1 ? 63 - __builtin_clzll((unsigned long long)x) : 0;
}

/* Blocks that are `crowded` must share a multiprocessor. */
static void share_work(gebrd_phase *s, bool crowded)
{
    const bool on_chip = s->way == EXCHANGE_ON_CHIP, spills = s->resident < s->columns;
    const int64_t rows = on_chip ? (int64_t)s->blocks * s->slice : s->vecs, most = GEBRD_MAX_THREADS / LANES;
    const int64_t threads = GEBRD_MAX_THREADS / (crowded && on_chip ? GEBRD_CROWD : 1);
    s->update_ways =
        log_floor(min64(min64(8, threads / rows), (spills ? s->chunk : s->columns) / GEBRD_LANE_COLUMNS));
    s->sum_ways = log_floor(min64(min64(LANES, threads / s->slice), ceil_div(s->blocks, GEBRD_LANE_SUMS)));
    /* Equal rounds over the rows, and if there is room, a warp for the headers. */
    const int64_t warps = ceil_div(rows << s->update_ways, LANES);
    const int64_t chosen =
        on_chip ? max64(GEBRD_MIN_WARPS, ceil_div(warps, ceil_div(warps, most)) + 1) : most;
    s->threads = LANES * (int)min64(most, chosen);
    const int64_t groups = spills ? s->chunk / 4 : ceil_div(s->columns + 2, 4);
    s->segment_ways =
        log_floor(min64(s->threads / LANES / groups, s->vecs / ((int64_t)GEBRD_LANE_VECS * LANES)));
}

/* Lays out shared memory, leaving in global memory what does not fit unless the phase is on the chip. */
static void share_memory(gebrd_phase *s, const gebrd_size *size)
{
    const int64_t element = (int64_t)resla_dtype_size(size->dtype);
    const int64_t room = (int64_t)(size->caps->shared_memory - STATIC_SHARED) / VEC_BYTES;
    s->dots_at = s->columns * (int)ceil_div(3 * element, VEC_BYTES);
    s->size =
        s->dots_at + (int)ceil_div(element * (s->columns + 2) * ((1 << s->segment_ways) | 1), VEC_BYTES);
    if (s->way == EXCHANGE_ON_CHIP) {
        s->partials_at = s->size;
        s->vectors_at = s->partials_at + (s->blocks + 1) * (s->slice + 1);
        s->size = s->vectors_at + (2 + s->columns) * s->pitch;
        return;
    }
    const int64_t fitting = (room - s->size) / s->pitch;
    s->sums_at = fitting >= 3 && s->resident < s->columns ? s->size : 0;
    s->size += s->sums_at ? s->pitch : 0;
    s->resident = (int)min64(s->resident, max64(0, fitting - (s->sums_at ? 3 : 2)));
    s->vectors_at = fitting >= 2 ? s->size : 0;
    s->size += s->vectors_at ? (2 + s->resident) * s->pitch : 0;
}

/* For columns that must stay in global memory. */
static void spill_columns(gebrd_phase *s, const gebrd_size *size)
{
    s->chunk = 4 * (int)max64(1, GEBRD_CHUNK_BYTES / (4 * (int64_t)VEC_BYTES * s->vecs));
    share_work(s, false);
    share_memory(s, size);
}

static gebrd_phase arrange(const gebrd_size *size, int first, exchange way, int64_t blocks)
{
    /* In global memory, from the start of a cache line. */
    const int64_t per_vec = VEC_BYTES / (int64_t)resla_dtype_size(size->dtype),
                  line = way == EXCHANGE_ON_CHIP ? 1 : 8;
    gebrd_phase s = {.first = first, .way = way, .blocks = (int)blocks};
    s.top = (int)(first / per_vec / line * line);
    s.vecs = (int)ceil_div(size->m, per_vec) - s.top;
    s.slice = (int)ceil_div(s.vecs, blocks);
    s.resident = s.columns = (int)max64(1, ceil_div(size->n - 1 - first, blocks));
    /* Two half-rows of lanes in neighbouring columns then fall in different banks. */
    s.pitch = ((way == EXCHANGE_ON_CHIP ? s.blocks * s.slice : s.vecs) + 3) / 8 * 8 + 4;
    share_work(&s, size->batch * blocks > size->caps->multiprocessors);
    share_memory(&s, size);
    if (way == EXCHANGE_LAUNCHED)
        s.resident = 0;
    if (s.resident < s.columns)
        spill_columns(&s, size);
    return s;
}

/* The matrices that a block group's multiprocessors have to reduce. Large clusters leave some over. */
static int64_t turns(const gebrd_phase *s, const gebrd_size *size)
{
    const bool lossy = s->way == EXCHANGE_ON_CHIP && s->blocks > 2;
    return ceil_div(size->batch, max64(1, size->caps->multiprocessors * (lossy ? 15 : 16) / 16 / s->blocks));
}

/* Those that fit at once wait together. */
static int64_t waves(const gebrd_phase *s, const gebrd_size *size)
{
    const size_t shared = (size_t)s->size * VEC_BYTES + STATIC_SHARED + RESERVED_SHARED;
    const int64_t together =
        min64((int64_t)(size->caps->shared_memory / shared), GEBRD_RESIDENT_THREADS / s->threads);
    return ceil_div(turns(s, size), max64(1, together));
}

/* Of one step for the whole chunk. */
static double cycles(const gebrd_phase *s, const gebrd_size *size)
{
    if ((size_t)s->size * VEC_BYTES + STATIC_SHARED > size->caps->shared_memory)
        return INFINITY;
    const double work = (double)s->vecs * (s->resident * GEBRD_RESIDENT_CYCLES +
                                           (s->columns - s->resident) * GEBRD_GLOBAL_CYCLES);
    const double wait = s->way == EXCHANGE_ON_CHIP  ? (s->blocks == 1 ? GEBRD_BLOCK_WAIT : GEBRD_CLUSTER_WAIT)
                        : s->blocks == 1            ? GEBRD_LONE_WAIT
                        : s->way == EXCHANGE_GLOBAL ? GEBRD_GRID_WAIT
                                                    : GEBRD_LAUNCH_WAIT;
    return (double)waves(s, size) * wait + (double)turns(s, size) * work;
}

static gebrd_phase fastest(const gebrd_size *size, int first)
{
    const device_caps *caps = size->caps;
    /* Registers are the fastest at any size, but never give their cluster up to another matrix. */
    gebrd_phase held = arrange(size, first, EXCHANGE_ON_CHIP, GEBRD_REGISTER_BLOCKS);
    held.in_registers = min64(caps->cluster_size, caps->multiprocessors) >= held.blocks &&
                        turns(&held, size) == 1 &&
                        held.vecs <= LANES * GEBRD_REGISTER_ROUNDS(resla_dtype_size(size->dtype));
    if (held.in_registers)
        return held;

    const int64_t blocks = gebrd_max_blocks(size);
    const bool together = blocks == 1 || (caps->cooperative && blocks * size->batch <= caps->multiprocessors);
    gebrd_phase best = arrange(size, first, together ? EXCHANGE_GLOBAL : EXCHANGE_LAUNCHED, blocks);
    double least = cycles(&best, size);
    const double bytes =
        (double)(size->m - first) * (double)(size->n - first) * (double)resla_dtype_size(size->dtype);
    for (int count = 1; count <= min64(caps->cluster_size, caps->multiprocessors); count *= 2) {
        if (bytes > (double)count * (double)caps->shared_memory)
            continue;
        const gebrd_phase other = arrange(size, first, EXCHANGE_ON_CHIP, count);
        if (cycles(&other, size) < least) {
            least = cycles(&other, size);
            best = other;
        }
    }
    return best;
}

gebrd_phase gebrd_phase_from(const gebrd_size *size, int first)
{
    gebrd_phase s = fastest(size, first);
    /* Starting afresh drops the finished rows, which makes room for more columns. */
    const int64_t left = size->n - first;
    const int64_t most = max64(GEBRD_PHASE_MIN_STEPS, left / (s.resident < s.columns ? 32 : 4));
    for (s.end = first + GEBRD_PHASE_GRAIN; !s.in_registers && s.end + GEBRD_PHASE_GRAIN < size->n;
         s.end += GEBRD_PHASE_GRAIN) {
        const gebrd_phase later = fastest(size, s.end);
        if (later.way != s.way || later.blocks != s.blocks || later.in_registers || s.end - first >= most ||
            (double)waves(&later, size) <= GEBRD_WAVE_GAIN * (double)waves(&s, size))
            return s;
    }
    s.end = (int)size->n;
    return s;
}

bool labrd_panel_from(labrd_panel *panel, const gebrd_size *size, int first)
{
    const gebrd_phase s = fastest(size, first);
    if (s.way != EXCHANGE_GLOBAL || s.resident == s.columns || s.vecs < LABRD_MIN_VECS ||
        size->n - first <= LABRD_DEPTH)
        return false;
    const int64_t element = (int64_t)resla_dtype_size(size->dtype);
    const int64_t rounds = doubled_to(2, ceil_div(s.vecs, GEBRD_MAX_THREADS)),
                  group = max64(1, LABRD_HELD_VECS / rounds);
    const int64_t room = (int64_t)(size->caps->shared_memory - LABRD_STATIC_SHARED) / VEC_BYTES;
    *panel = (labrd_panel){.first = first,
                           .blocks = s.blocks,
                           .top = s.top,
                           .vecs = s.vecs,
                           .slice = s.slice,
                           .columns = s.columns,
                           .sum_ways = s.sum_ways,
                           .rounds = (int)rounds,
                           .ring_at = (int)ceil_div(3 * element * s.columns, VEC_BYTES),
                           .pitch = (int)(ceil_div(s.vecs, rounds * LANES) * rounds * LANES)};
    const int64_t slot = group * panel->pitch, weights = s.columns * (LABRD_DEPTH * element / VEC_BYTES + 1),
                  vectors = (int64_t)LABRD_DEPTH * (s.slice | 1);
    if (panel->ring_at + weights + vectors <=
        min64((int64_t)((double)room * LABRD_MAX_PANEL_SHARE), room - slot)) {
        panel->weights_at = panel->ring_at;
        panel->vectors_at = panel->weights_at + (int)weights;
        panel->ring_at = panel->vectors_at + (int)vectors;
    }
    panel->slots = (int)min64((room - panel->ring_at) / slot,
                              rounds < LABRD_STREAMED_ROUNDS ? ceil_div(s.columns, group) : 1);
    panel->size = panel->ring_at + (int)(panel->slots * slot);
    /* The ring keeps a sweep's last groups for the next. The cache serves best with those just before them.
     */
    const int64_t between = ceil_div(s.columns, group) - 2 * (int64_t)panel->slots;
    panel->cached = (int)((LABRD_CACHED_BYTES / (int64_t)VEC_BYTES + group * s.vecs / 2) / (group * s.vecs));
    panel->uncached = (int)max64(0, panel->slots - max64(0, panel->cached - between) / 2);
    return rounds <= LABRD_STREAMED_ROUNDS && panel->slots >= 1;
}
