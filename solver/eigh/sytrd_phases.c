/* A step costs a wait that grows with the block group's reach, and work that its blocks share. So a matrix
 * starts on the whole card, moves to a cluster, and ends in one block. */
#include "solver/eigh/sytrd_phases.h"

#include <math.h>

enum {
    LANES = 32, /* of a warp */
    MAX_WARPS = SYTRD_MAX_THREADS / LANES,
    HEADER_VECS = 2,          /* a header has vecs <= HEADER_VECS */
    RESERVED_SHARED = 1 << 10 /* CUDA keeps RESERVED_SHARED bytes for each block */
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

/* A side is a multiple of this. */
static int64_t grain(const sytrd_size *size)
{
    return max64(SYTRD_GROUP, SYTRD_STRIP * per_vec(size));
}

/* The fewest that leave a block room for its records. */
static int64_t fewest_classes(const sytrd_size *size)
{
    const int64_t vecs =
        ((int64_t)size->caps->shared_memory / VEC_BYTES - (int64_t)SYTRD_HEADERS * HEADER_VECS - 1) / 2 /
        SYTRD_RECORD;
    return ceil_div(size->n, vecs * per_vec(size) / grain(size) * grain(size));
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
    const int64_t each = max64(1, ceil_div(size->n - 1 - first, classes));
    s.strips = (int)ceil_div(each, SYTRD_STRIP * per_vec(size));
    s.groups = (int)ceil_div(each, SYTRD_GROUP);
    s.side = (int)(ceil_div(each, grain(size)) * grain(size));
    return s;
}

int64_t sytrd_tile_elements(const sytrd_size *size)
{
    int64_t most = 0;
    for (int64_t classes = 1; classes <= max_classes(size); ++classes) {
        const sytrd_phase s = dealt(size, 0, classes);
        most = max64(most, (int64_t)s.blocks * s.strips * s.groups * SYTRD_PIECE * per_vec(size));
    }
    return most;
}

int64_t sytrd_post_elements(const sytrd_size *size)
{
    const int64_t classes = max_classes(size);
    return 2 * ((classes + 1) * (size->n + classes * grain(size)) +
                (tiles_of(classes) + 1) * HEADER_VECS * per_vec(size));
}

/* So that the busiest warp has the fewest turns, where starting a strip counts as one. */
static void share_work(sytrd_phase *s, int64_t warps)
{
    int64_t least = INT64_MAX;
    for (int64_t strip_ways = 1; strip_ways <= min64(min64(warps, SYTRD_WAYS), s->strips); ++strip_ways) {
        const int64_t each = ceil_div(s->groups, min64(SYTRD_WAYS, warps / strip_ways)),
                      turns = ceil_div(s->strips, strip_ways) * (each + 1);
        if (turns <= least) {
            least = turns;
            s->strip_ways = (int)strip_ways;
            s->group_ways = (int)ceil_div(s->groups, each);
        }
    }
    /* A thread for each entry, and a warp for each kind of post. */
    const int64_t wanted = s->classes > 1 ? max64(4, ceil_div(s->side, LANES / 2)) : ceil_div(s->side, LANES);
    s->threads = LANES * (int)max64((int64_t)s->strip_ways * s->group_ways, min64(warps, wanted));
}

/* Lays out `bytes` of shared memory. Returns false if they do not hold even the records. */
static bool share_memory(sytrd_phase *s, const sytrd_size *size, int64_t bytes)
{
    const bool is_cluster = s->way == EXCHANGE_ON_CHIP && s->classes > 1;
    s->headers_at = (s->classes > 1 ? 2 : 1) * s->side / (int)per_vec(size) *
                    (is_cluster ? SYTRD_CLUSTER_RECORD : SYTRD_RECORD);
    s->barriers_at = s->headers_at + (is_cluster ? 3 : 1) * SYTRD_HEADERS * HEADER_VECS;
    s->tile_at = s->barriers_at + 1;
    const int64_t room = bytes / VEC_BYTES - s->tile_at, group = (int64_t)s->strips * SYTRD_PIECE;
    s->resident = s->way == EXCHANGE_LAUNCHED ? 0 : (int)min64(s->groups, max64(0, room) / group);
    s->size = s->tile_at + s->resident * (int)group;
    return room >= 0;
}

typedef struct choice {
    sytrd_phase phase;
    int64_t sharing; /* the blocks on each multiprocessor */
    double cycles;   /* of one step for the whole chunk */
} choice;

static choice weigh(const sytrd_size *size, int first, exchange way, int64_t classes, int64_t sharing)
{
    const device_caps *caps = size->caps;
    sytrd_phase s = dealt(size, first, classes);
    s.way = way;
    share_work(&s, min64(MAX_WARPS, SYTRD_RESIDENT_WARPS / sharing));
    if (!share_memory(&s, size, ((int64_t)caps->shared_memory + RESERVED_SHARED) / sharing - RESERVED_SHARED))
        return (choice){s, sharing, INFINITY};
    /* Part of a strip or a group counts as such, and half of one more, so that the choice does not waver. */
    const double each = (double)(size->n - first) / (double)classes, groups = each / SYTRD_GROUP + 0.5;
    const double spilled = s.resident < s.groups ? fmax(0, groups - s.resident) : 0;
    const double work = SYTRD_BLOCK_CYCLES +
                        (each / (double)(SYTRD_STRIP * per_vec(size)) + 0.5) *
                            ((groups - spilled) * (SYTRD_RESIDENT_CYCLES +
                                                   SYTRD_LONE_CYCLES / (double)(classes > 1 ? 1 : sharing)) +
                             spilled * SYTRD_GLOBAL_CYCLES);
    const double wait = way == EXCHANGE_LAUNCHED ? SYTRD_LAUNCH_WAIT
                        : way == EXCHANGE_GLOBAL ? SYTRD_GRID_WAIT
                        : classes > 1            ? SYTRD_CLUSTER_WAIT
                                                 : SYTRD_BLOCK_WAIT;
    /* A cluster's blocks are in one GPC, which has about as many multiprocessors as the largest cluster, and
     * some GPCs have fewer. */
    const int64_t gpc = way == EXCHANGE_ON_CHIP && classes > 1 ? caps->cluster_size : 1;
    const int64_t slots = gpc > 1
                              ? max64(1, caps->multiprocessors / gpc - (sharing > 1 || s.blocks > gpc / 2)) *
                                    (gpc * sharing / s.blocks) * s.blocks
                              : caps->multiprocessors * sharing;
    const int64_t blocks = size->batch * s.blocks, waves = ceil_div(blocks, slots);
    return (choice){s, sharing,
                    way == EXCHANGE_LAUNCHED
                        ? wait + (double)waves * (SYTRD_BLOCK_WAIT + work)
                        : (double)waves * wait + work * (double)ceil_div(blocks * sharing, slots)};
}

static void consider(choice *best, choice other)
{
    if (other.cycles < best->cycles)
        *best = other;
}

static choice fastest(const sytrd_size *size, int first)
{
    const device_caps *caps = size->caps;
    const int64_t most = max_classes(size),
                  each = min64(most, classes_within(caps->multiprocessors / size->batch));
    const int64_t in_cluster = min64(min64(most, SYTRD_MAX_CLUSTER_CLASSES),
                                     classes_within(min64(caps->cluster_size, caps->multiprocessors)));
    choice best = weigh(size, first, EXCHANGE_LAUNCHED, max64(each, fewest_classes(size)), 1);
    for (int64_t classes = 1; classes <= in_cluster; ++classes) {
        const int64_t crowd = ceil_div(size->batch * tiles_of(classes), caps->multiprocessors);
        for (int64_t sharing = 1;
             sharing <= min64(classes > 1 ? SYTRD_MAX_SHARING / 2 : SYTRD_MAX_SHARING, crowd); ++sharing)
            consider(&best, weigh(size, first, EXCHANGE_ON_CHIP, classes, sharing));
    }
    if (caps->cooperative && each > 1)
        consider(&best, weigh(size, first, EXCHANGE_GLOBAL, each, 1));
    return best;
}

sytrd_phase sytrd_phase_from(const sytrd_size *size, int first)
{
    const choice now = fastest(size, first);
    sytrd_phase s = now.phase;
    /* Starting afresh drops the finished rows, which makes room for more columns. */
    const int64_t left = size->n - first;
    const int64_t most = s.resident < s.groups ? max64(SYTRD_PHASE_MIN_STEPS / 4, left / 16)
                                               : max64(SYTRD_PHASE_MIN_STEPS, left / 3);
    for (s.end = first + SYTRD_PHASE_GRAIN; s.end + 3 * SYTRD_PHASE_GRAIN < size->n;
         s.end += SYTRD_PHASE_GRAIN)
        if (s.end - first >= most ||
            fastest(size, s.end).cycles <
                SYTRD_PHASE_GAIN * weigh(size, s.end, s.way, s.classes, now.sharing).cycles)
            return s;
    s.end = (int)size->n - 1;
    return s;
}
