/* The outputs are redone in rounds, from the loudest down. Each leaves out the entries and taps that are
 * larger than any in its outputs' reach, scales the rest to about 1, and transforms again. Whole numbers that
 * are too large for one transform are convolved digit by digit. */
#include "host_fallback/fft/mend.h"

#include "fft/common/spectral.h"
#include "host_fallback/fft/host_fft.h"
#include "runtime/base/layout.h"

#include <stdlib.h>

/* A round costs as much as conv_sum does for this many terms for each point of its transform. */
enum { TERMS_A_POINT = 8 };

static resla_status out_of_memory(device *gpu)
{
    return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory for the outputs around a stray entry");
}

static void partition(mender *m, workspace_layout *room)
{
    const conv_problem *p = &m->solver.problem;
    const size_t size = resla_dtype_size(p->dtype);
    m->in = layout_take(room, 1, conv_entries(p), size);
    m->filter = layout_take(room, 1, conv_taps(p), size);
    m->out = layout_take(room, 1, conv_outputs(p), size);
    m->prepared = layout_take(room, 1, 1, m->solver.prepared_size);
    m->workspace = layout_take(room, 1, 1, m->solver.workspace_size);
}

static resla_status prepare(mender *m, device *gpu)
{
    if (m->in)
        return RESLA_OK;
    conv_solver one = {.problem = m->whole->problem};
    conv_problem *p = &one.problem;
    p->flips = p->integers = false;
    p->batch_axes = 0, p->signals = p->filters = 1;
    conv_axis *const axes[] = {&p->x, &p->y, &p->z};
    for (int i = 0; i < 3; ++i) {
        axes[i]->in_stride = dense_strides(lengths_of(p)).at[i];
        axes[i]->filter_stride = dense_strides(taps_of(p)).at[i];
        axes[i]->out_stride = dense_strides(outputs_of(p)).at[i];
    }
    TRY(spectral_create(&one, &host_engine, gpu));
    m->solver = one;
    workspace_layout room = {NULL, 0};
    partition(m, &room);
    partition(m, &(workspace_layout){aligned_alloc(LAYOUT_ALIGNMENT, room.size), 0});
    return m->in ? RESLA_OK : out_of_memory(gpu);
}

void mender_destroy(mender *m, device *gpu)
{
    if (m->solver.state)
        spectral_destroy(&m->solver, gpu);
    free(m->in);
}

/* What a transform takes of an operand: the entries up to a size, over a power of two. If `base` is not zero,
 * only the last whole digit of that. */
typedef struct portion {
    double ceiling;
    int exponent;
    double base;
} portion;

static void take(void *to, const surveyed *from, portion taken)
{
    int64_t at = 0;
    for (triple i = {{0}}; is_within(i, from->sides); advance(&i, from->sides))
        for (int part = 0; part <= from->entries.part_stride; ++part) {
            const double value = surveyed_size(from, i) <= taken.ceiling
                                     ? ldexp(surveyed_part(from, i, part), -taken.exponent)
                                     : 0;
            part_set(to, from->single, at++, taken.base ? fmod(trunc(value), taken.base) : value);
        }
}

/* One signal's operands and outputs. */
typedef struct signal {
    mender *mender;
    const conv_problem *p;
    const surveyed *in, *g;
    void *out;
    int64_t outputs;
    reach_map entries, taps;
} signal;

static resla_status convolve(const signal *s, device *gpu, portion of_in, portion of_g)
{
    mender *m = s->mender;
    TRY(prepare(m, gpu));
    take(m->in, s->in, of_in);
    take(m->filter, s->g, of_g);
    TRY(spectral_set_filter(&m->solver, gpu, m->filter, m->prepared, m->workspace));
    return spectral_run(&m->solver, gpu, m->in, m->prepared, m->out, m->workspace);
}

static int parts_of(const signal *s)
{
    return 1 + (int)s->in->entries.part_stride;
}

static int64_t place_of(const signal *s, triple output)
{
    return offset_of(output, (triple){{s->p->x.out_stride, s->p->y.out_stride, s->p->z.out_stride}}) *
           parts_of(s);
}

static void set_output(const signal *s, triple output, int part, double value)
{
    part_set(s->out, s->in->single, place_of(s, output) + part, value);
}

static double sum_of(const signal *s, triple output, int part)
{
    return conv_sum(s->p, &(conv_terms){s->in->entries, s->g->entries, .single = s->in->single}, output.at[2],
                    output.at[1], output.at[0], part);
}

static resla_status sum_digits(const signal *s, device *gpu, double_double *sums)
{
    const double taps = (double)conv_taps(s->p);
    const int bits =
        (int)max64(1, ilogb(CONV_EXACT_TRANSFORMS / sqrt(spectral_points(s->mender->whole) * taps)) / 2);
    const double base = ldexp(1, bits);
    for (int i = 0; i <= ilogb(s->entries.uniform); i += bits)
        for (int j = 0; j <= ilogb(s->taps.uniform); j += bits) {
            TRY(convolve(s, gpu, (portion){INFINITY, i, base}, (portion){INFINITY, j, base}));
            for (int64_t at = 0; at < s->outputs; ++at)
                double_double_add(&sums[at], ldexp(rint(((const double *)s->mender->out)[at]), i + j));
        }
    return RESLA_OK;
}

static resla_status redo_by_digits(const signal *s, device *gpu)
{
    double_double *sums = calloc((size_t)s->outputs, sizeof *sums);
    const resla_status status = sums ? sum_digits(s, gpu, sums) : out_of_memory(gpu);
    const triple sides = outputs_of(s->p);
    for (triple i = {{0}}; is_within(i, sides) && status == RESLA_OK; advance(&i, sides))
        set_output(s, i, 0, double_double_value(sums[offset_of(i, dense_strides(sides))]));
    free(sums);
    return status;
}

/* An output that is still to be made, and the peaks of the entries and the taps in its sum. */
typedef struct pending {
    triple place;
    double entry, tap;
} pending;

/* Settles the outputs that need no transform, and lists the rest. Those with an entry and a tap of at least
 * these sizes are kept. */
static int64_t list_pending(const signal *s, pending *list, double loud_entry, double loud_tap)
{
    int64_t count = 0;
    const triple sides = outputs_of(s->p);
    for (triple i = {{0}}; is_within(i, sides); advance(&i, sides)) {
        const pending o = {i, reach_map_at(&s->entries, i), reach_map_at(&s->taps, i)};
        const bool finite = o.entry < INF_SIZE && o.tap < INF_SIZE;
        if (!finite || o.entry == 0 || o.tap == 0)
            for (int part = 0; part < parts_of(s); ++part)
                set_output(s, i, part,
                           finite                                    ? 0
                           : larger_size(o.entry, o.tap) == NAN_SIZE ? NAN
                                                                     : sum_of(s, i, part));
        else if (o.entry < loud_entry || o.tap < loud_tap)
            list[count++] = o;
    }
    return count;
}

/* Moves to the end of the list the outputs whose entry, or else tap, is loud among them. Returns how many
 * others there are. */
static int64_t part_by_loudness(pending *list, int64_t count, bool by_tap, double *peak)
{
    *peak = 0;
    for (int64_t i = 0; i < count; ++i)
        *peak = larger_size(*peak, by_tap ? list[i].tap : list[i].entry);
    int64_t quiet = 0;
    for (int64_t i = 0; i < count; ++i) {
        const pending o = list[i];
        if ((by_tap ? o.tap : o.entry) < *peak / LOUD_SHARE)
            list[i] = list[quiet], list[quiet++] = o;
    }
    return quiet;
}

static resla_status redo_in_rounds(const signal *s, device *gpu, pending *list, int64_t count)
{
    const conv_problem *p = s->p;
    const double terms = (double)min64(p->z.taps, p->z.length) * (double)min64(p->y.taps, p->y.length) *
                         (double)min64(p->x.taps, p->x.length);
    while (count > 0) {
        double entry = 0, tap = 0;
        int64_t first = part_by_loudness(list, count, false, &entry);
        first += part_by_loudness(list + first, count - first, true, &tap);
        const bool sums = p->integers ||
                          (double)(count - first) * terms < TERMS_A_POINT * spectral_points(s->mender->whole);
        if (!sums)
            TRY(convolve(s, gpu, (portion){entry, ilogb(entry), 0}, (portion){tap, ilogb(tap), 0}));
        for (const pending *o = list + first; o < list + count; ++o)
            for (int part = 0; part < parts_of(s); ++part) {
                const int64_t at = offset_of(o->place, dense_strides(outputs_of(p))) * parts_of(s) + part;
                set_output(
                    s, o->place, part,
                    sums ? sum_of(s, o->place, part)
                         : ldexp(part_get(s->mender->out, s->in->single, at), ilogb(entry) + ilogb(tap)));
            }
        count = first;
    }
    return RESLA_OK;
}

static void round_outputs(const signal *s)
{
    const triple sides = outputs_of(s->p);
    for (triple i = {{0}}; is_within(i, sides); advance(&i, sides))
        set_output(s, i, 0, conv_rounded(part_get(s->out, false, place_of(s, i))));
}

/* Goes in from each side for as long as the outputs have only quiet entries in reach. */
static void redo_short_reaches(const signal *s)
{
    const conv_problem *p = s->p;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        triple face = outputs_of(p);
        const int64_t across = face.at[axis];
        face.at[axis] = 1;
        for (triple line = {{0}}; conv_axis_at(p, axis)->taps > 1 && is_within(line, face);
             advance(&line, face))
            for (int64_t depth = 0; depth < min64(across, SHORT_REACH); ++depth) {
                triple i = line;
                i.at[axis] = side % 2 ? across - 1 - depth : depth;
                if (has_in_reach(p, s->in, taps_of(p), i, s->entries.uniform / CLIFF_RATIO))
                    break;
                for (int part = 0; part < parts_of(s); ++part)
                    set_output(s, i, part, sum_of(s, i, part));
            }
    }
}

resla_status mend_signal(mender *m, device *gpu, const surveyed *in, const mended_filter *g, void *out)
{
    const conv_problem *p = &m->whole->problem;
    const peak_range range = peak_range_of(p, spectral_points(m->whole), g->peak);
    signal s = {m, p, in, &g->taps, out, conv_outputs(p), .taps.uniform = g->peak};
    double peak = 0;
    const bool plain = (p->integers || !g->spoils_ends) && signal_is_plain(p, in, range, &peak);
    const bool steep = !plain && survey(in, &peak), in_range = plain || peak_is_in(range, peak);
    s.entries.uniform = peak;
    if (in_range && p->integers)
        round_outputs(&s);
    else if (plain && !p->wraps)
        redo_short_reaches(&s);
    if (plain || (in_range && (p->integers || !(steep || g->spoils_ends))))
        return RESLA_OK;
    if (p->integers && peak < INF_SIZE / g->peak && g->peak < INF_SIZE)
        return redo_by_digits(&s, gpu);

    pending *list = malloc((size_t)s.outputs * sizeof *list);
    resla_status status = RESLA_OK;
    if (!list || (steep && !reach_map_create(&s.entries, p, in, taps_of(p))) ||
        (g->spoils_ends && !reach_map_create(&s.taps, p, &g->taps, lengths_of(p))))
        status = out_of_memory(gpu);
    else
        status = redo_in_rounds(
            &s, gpu, list,
            list_pending(&s, list, in_range ? peak / LOUD_SHARE : INFINITY, g->peak / LOUD_SHARE));
    free(s.taps.peaks);
    free(s.entries.peaks);
    free(list);
    return status;
}
