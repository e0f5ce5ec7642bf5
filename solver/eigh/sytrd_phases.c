/* A step costs a wait that grows with the block group's reach, and work that its blocks share. So a matrix
 * starts on the whole card, moves to a cluster, and ends in one block. */
#include "solver/eigh/sytrd_phases.h"

#include <math.h>

enum {
    LANES = 32,                                  /* of a warp */
    HEADER_VECS = 2 + SYTRD_MAX_THREADS / LANES, /* of shared memory */
    RESERVED_SHARED = 1 << 10                    /* CUDA keeps RESERVED_SHARED bytes for each block */
};

static int64_t per_vec(const sytrd_size *size)
{
    return VEC_BYTES / (int64_t)resla_dtype_size(size->dtype);
}

static int64_t tiles_of(int64_t classes)
{
    return classes * (classes + 1) / 2;
}

static int64_t classes_within(int64_t blocks)
{
    return max64(1, (int64_t)((sqrt(8 * (double)blocks + 1) - 1) / 2));
}

/* The fewest that leave a block room for its vectors, of which it has at most 7 + warps + 1. */
static int64_t fewest_classes(const sytrd_size *size)
{
    const int64_t vecs = (int64_t)size->caps->shared_memory / VEC_BYTES - HEADER_VECS;
    return ceil_div(ceil_div(size->n, per_vec(size)), vecs / (8 + SYTRD_MAX_THREADS / LANES));
}

/* A tile has a group of columns or more. */
static int64_t max_classes(const sytrd_size *size)
{
    return max64(fewest_classes(size),
                 min64(classes_within(size->caps->multiprocessors), size->n / SYTRD_GROUP));
}

static sytrd_phase dealt(const sytrd_size *size, int first, int64_t classes)
{
    sytrd_phase s = {.first = first, .classes = (int)classes, .blocks = (int)tiles_of(classes)};
    s.vecs = (int)max64(1, ceil_div(ceil_div(size->n - 1 - first, classes), per_vec(size)));
    s.side = s.vecs * (int)per_vec(size);
    s.pitch = (int)ceil_div(s.vecs, SYTRD_STRIP) * SYTRD_STRIP;
    return s;
}

int64_t sytrd_tile_elements(const sytrd_size *size)
{
    int64_t most = 0;
    for (int64_t classes = 1; classes <= max_classes(size); ++classes) {
        const sytrd_phase s = dealt(size, 0, classes);
        most = max64(most, (int64_t)s.blocks * s.side * s.pitch * per_vec(size));
    }
    return most;
}

int64_t sytrd_post_elements(const sytrd_size *size)
{
    const int64_t classes = max_classes(size);
    return 2 * ((classes + 2) * (size->n + classes * per_vec(size)) + 2 * tiles_of(classes));
}

/* So that the busiest warp has the fewest turns, where starting a strip counts as one. */
static void share_work(sytrd_phase *s, int64_t warps)
{
    const int64_t strips = ceil_div(s->vecs, SYTRD_STRIP), groups = ceil_div(s->side, SYTRD_GROUP);
    int64_t least = INT64_MAX;
    for (int64_t strip_ways = 1; strip_ways <= min64(warps, strips); ++strip_ways) {
        const int64_t each = ceil_div(groups, warps / strip_ways),
                      turns = ceil_div(strips, strip_ways) * (each + 1);
        if (turns < least) {
            least = turns;
            s->strip_ways = (int)strip_ways;
            s->group_ways = (int)ceil_div(groups, each);
        }
    }
    const int64_t entries = (s->classes > 1 ? 2 : 1) * (int64_t)s->side;
    s->threads =
        LANES * (int)max64((int64_t)s->strip_ways * s->group_ways, min64(warps, ceil_div(entries, LANES)));
}

/* Lays out `bytes` of shared memory. Returns false if they do not hold even the vectors. */
static bool share_memory(sytrd_phase *s, int64_t bytes)
{
    const bool alone = s->classes == 1;
    s->factors_at = 3 * s->vecs;
    s->sums_at = s->factors_at + 4 * s->vecs;
    s->dots_at = s->sums_at + s->group_ways * s->vecs;
    s->headers_at = s->dots_at + (alone ? 0 : s->strip_ways * s->vecs);
    s->posts_at = s->headers_at + HEADER_VECS;
    s->tile_at = s->posts_at + (s->way != EXCHANGE_ON_CHIP ? 0 : (alone ? 3 : 6) * s->vecs);
    const int64_t room = bytes / VEC_BYTES - s->tile_at, fitting = max64(0, room) / s->vecs;
    s->resident = s->way == EXCHANGE_LAUNCHED ? 0
                  : fitting >= s->side        ? s->side
                                              : (int)(fitting / SYTRD_GROUP * SYTRD_GROUP);
    s->size = s->tile_at + s->resident * s->vecs;
    return room >= 0;
}

typedef struct choice {
    sytrd_phase phase;
    double cycles; /* of one step for the whole chunk */
} choice;

/* With `sharing` blocks on each multiprocessor. */
static void consider(choice *best, const sytrd_size *size, int first, exchange way, int64_t classes,
                     int64_t sharing)
{
    const device_caps *caps = size->caps;
    sytrd_phase s = dealt(size, first, classes);
    s.way = way;
    share_work(&s, SYTRD_MAX_THREADS / LANES / sharing);
    if (!share_memory(&s, ((int64_t)caps->shared_memory + RESERVED_SHARED) / sharing - RESERVED_SHARED))
        return;
    const double work =
        s.vecs * (s.resident * SYTRD_RESIDENT_CYCLES + (s.side - s.resident) * SYTRD_GLOBAL_CYCLES);
    const double wait = way == EXCHANGE_LAUNCHED ? SYTRD_LAUNCH_WAIT
                        : way == EXCHANGE_GLOBAL ? SYTRD_GRID_WAIT
                        : classes > 1            ? SYTRD_CLUSTER_WAIT
                                                 : SYTRD_BLOCK_WAIT;
    /* A cluster's blocks are in one GPC, which has about as many multiprocessors as the largest cluster. */
    const int64_t gpc = way == EXCHANGE_ON_CHIP && classes > 1 ? caps->cluster_size : 1;
    const int64_t slots = gpc > 1
                              ? max64(1, caps->multiprocessors / gpc) * (gpc * sharing / s.blocks) * s.blocks
                              : caps->multiprocessors * sharing;
    const int64_t blocks = size->batch * s.blocks, waves = ceil_div(blocks, slots);
    const double cycles = way == EXCHANGE_LAUNCHED
                              ? wait + (double)waves * (SYTRD_BLOCK_WAIT + work)
                              : (double)waves * wait + work * (double)ceil_div(blocks * sharing, slots);
    if (cycles < best->cycles)
        *best = (choice){s, cycles};
}

static sytrd_phase fastest(const sytrd_size *size, int first)
{
    const device_caps *caps = size->caps;
    const int64_t most = max_classes(size),
                  each = min64(most, classes_within(caps->multiprocessors / size->batch));
    choice best = {.cycles = INFINITY};
    for (int64_t classes = 1;
         classes <= min64(most, classes_within(min64(caps->cluster_size, caps->multiprocessors))); ++classes)
        for (int64_t sharing = 1;
             sharing <=
             min64(SYTRD_MAX_SHARING, ceil_div(size->batch * tiles_of(classes), caps->multiprocessors));
             ++sharing)
            consider(&best, size, first, EXCHANGE_ON_CHIP, classes, sharing);
    if (caps->cooperative && each > 1)
        consider(&best, size, first, EXCHANGE_GLOBAL, each, 1);
    consider(&best, size, first, EXCHANGE_LAUNCHED, max64(each, fewest_classes(size)), 1);
    return best.phase;
}

sytrd_phase sytrd_phase_from(const sytrd_size *size, int first)
{
    sytrd_phase s = fastest(size, first);
    /* Starting afresh drops the finished rows, which makes room for more columns. */
    const int64_t left = size->n - first;
    const int64_t most = s.resident < s.side ? max64(SYTRD_PHASE_MIN_STEPS / 4, left / 16)
                                             : max64(SYTRD_PHASE_MIN_STEPS, left / 3);
    for (s.end = first + SYTRD_PHASE_GRAIN; s.end + 2 * SYTRD_PHASE_GRAIN < size->n;
         s.end += SYTRD_PHASE_GRAIN) {
        const sytrd_phase later = fastest(size, s.end);
        if (later.way != s.way || later.blocks != s.blocks || s.end - first >= most)
            return s;
    }
    s.end = (int)size->n - 1;
    return s;
}
