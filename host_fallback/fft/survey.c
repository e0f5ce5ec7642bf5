#include "host_fallback/fft/survey.h"

#include "runtime/base/view.h"

#include <stdlib.h>
#include <string.h>

surveyed surveyed_of(resla_dtype dtype, const void *data, int64_t first, triple sides, triple strides)
{
    const int parts = dtype_is_complex(dtype) ? 2 : 1;
    return (surveyed){{(const char *)data + first * (int64_t)resla_dtype_size(dtype), parts * strides.at[2],
                       parts * strides.at[1], parts * strides.at[0], parts - 1},
                      dtype_is_single(dtype),
                      sides};
}

/* Magnitudes are in the order of their leading 32 bits, which compilers compare a vector at a time. */
static inline int32_t largest_key(const void *data, bool single, int64_t first, int64_t count, int64_t stride)
{
    int32_t most = 0;
    for (int64_t i = 0; i < count; ++i) {
        uint32_t bits = 0;
        uint64_t wide = 0;
        if (single)
            memcpy(&bits, (const float *)data + first + i * stride, sizeof bits);
        else
            memcpy(&wide, (const double *)data + first + i * stride, sizeof wide);
        const int32_t key = (int32_t)((single ? bits : (uint32_t)(wide >> 32)) & INT32_MAX);
        most = key > most ? key : most;
    }
    return most;
}

static double size_of_key(int32_t key, bool single)
{
    const union {
        int32_t key;
        float size;
    } narrow = {key};
    const union {
        uint64_t key;
        double size;
    } wide = {(uint64_t)key << 32};
    return single ? narrow.size : wide.size;
}

static int32_t key_of_run(const surveyed *s, int64_t z, int64_t y, int64_t x, int64_t count)
{
    const conv_plane *e = &s->entries;
    const int64_t first = z * e->z_stride + y * e->y_stride + x * e->x_stride, parts = 1 + e->part_stride;
    if (e->x_stride == parts)
        return s->single ? largest_key(e->data, true, first, count * parts, 1)
                         : largest_key(e->data, false, first, count * parts, 1);
    const int32_t key = largest_key(e->data, s->single, first, count, e->x_stride);
    return parts == 1 ? key
                      : (int32_t)max64(key, largest_key(e->data, s->single, first + 1, count, e->x_stride));
}

/* Any span of as many entries as taps, or of SHORT_REACH, holds a whole run. */
static int64_t run_along(const conv_axis *a, bool wraps)
{
    return min64(a->length, ceil_div(min64(SHORT_REACH, wraps ? ceil_div(a->taps, 2) : a->taps), 2));
}

bool signal_is_plain(const conv_problem *p, const surveyed *in, peak_range range, double *peak)
{
    const int64_t deep = run_along(&p->z, p->wraps), down = run_along(&p->y, p->wraps),
                  across = run_along(&p->x, p->wraps);
    const triple runs = {
        {ceil_div(p->x.length, across), ceil_div(p->y.length, down), ceil_div(p->z.length, deep)}};
    int64_t highest = 0, lowest = INT32_MAX;
    for (triple i = {{0}}; is_within(i, runs); advance(&i, runs)) {
        const int64_t z = min64(i.at[2] * deep, p->z.length - deep),
                      y = min64(i.at[1] * down, p->y.length - down),
                      x = min64(i.at[0] * across, p->x.length - across);
        int64_t key = 0;
        for (int64_t slice = z; slice < z + deep; ++slice)
            for (int64_t row = y; row < y + down; ++row)
                key = max64(key, key_of_run(in, slice, row, x, across));
        highest = max64(highest, key), lowest = min64(lowest, key);
    }
    *peak = size_of_key((int32_t)highest, in->single);
    return highest > 0 && peak_is_in(range, *peak) &&
           (p->integers || size_of_key((int32_t)lowest, in->single) >= *peak / CLIFF_RATIO);
}

/* Along an axis from its start, with the entry at each end counted again. */
static inline void survey_line(const surveyed *s, triple place, int axis, double *peak, double *cliff)
{
    const int64_t count = s->sides.at[axis];
    double before = surveyed_size(s, place), own = before, most = *peak;
    for (int64_t i = 0; i < count; ++i) {
        place.at[axis] = min64(i + 1, count - 1);
        const double after = surveyed_size(s, place), height = CLIFF_OF(before, own, after);
        most = larger_size(most, own);
        if (height > *cliff && (axis > 0 || cliff_may_lie_at(place.at[1], i, s->sides.at[1], count)))
            *cliff = height;
        before = own, own = after;
    }
    *peak = most;
}

bool survey(const surveyed *s, double *peak)
{
    const int64_t width = s->sides.at[0], height = s->sides.at[1], depth = s->sides.at[2];
    double cliff = *peak = 0;
    for (int64_t z = 0; z < depth; ++z) {
        for (int64_t y = 0; y < height; ++y)
            survey_line(s, (triple){{0, y, z}}, 0, peak, &cliff);
        for (int i = 0; i < CLIFF_COLUMNS; ++i)
            survey_line(s, (triple){{cliff_column(i, width), 0, z}}, 1, peak, &cliff);
    }
    for (int i = 0; i < CLIFF_COLUMNS * CLIFF_COLUMNS && depth > 1; ++i)
        survey_line(
            s, (triple){{cliff_column(i % CLIFF_COLUMNS, width), cliff_column(i / CLIFF_COLUMNS, height), 0}},
            2, peak, &cliff);
    return *peak >= INF_SIZE || loud_size(*peak, cliff) > 0;
}

bool has_in_reach(const conv_problem *p, const surveyed *s, triple spans, triple output, double size)
{
    triple first, sides;
    for (int axis = 0; axis < 3; ++axis) {
        const int64_t end = output.at[axis] + conv_axis_at(p, axis)->offset + 1;
        first.at[axis] = max64(0, end - spans.at[axis]);
        sides.at[axis] = min64(s->sides.at[axis], end) - first.at[axis];
    }
    for (triple i = {{0}}; is_within(i, sides); advance(&i, sides))
        if (surveyed_size(
                s, (triple){{first.at[0] + i.at[0], first.at[1] + i.at[1], first.at[2] + i.at[2]}}) >= size)
            return true;
    return false;
}

/* If the input is the longer, every output uses all the taps that one of those in the corners does. */
bool filter_spoils_ends(const conv_problem *p, const surveyed *g, double *peak)
{
    if (!survey(g, peak) || p->wraps)
        return false;
    bool spoils =
        *peak >= INF_SIZE || p->z.length < p->z.taps || p->y.length < p->y.taps || p->x.length < p->x.taps;
    for (int corner = 0; corner < (conv_has_depth(p) ? 8 : 4) && !spoils; ++corner) {
        triple output = outputs_of(p);
        for (int axis = 0; axis < 3; ++axis)
            output.at[axis] = corner >> axis & 1 ? output.at[axis] - 1 : 0;
        spoils = !has_in_reach(p, g, lengths_of(p), output, *peak / LOUD_SHARE);
    }
    return spoils;
}

/* Makes each of `count` values the largest of the `span` that start there, `step` apart, by doubling. */
static void widen(double *values, int64_t count, int64_t span, int64_t step)
{
    for (int64_t done = 1; done < span; done *= 2) {
        const int64_t shift = min64(done, span - done) * step;
        for (int64_t i = 0; i + shift < count; ++i)
            values[i] = larger_size(values[i], values[i + shift]);
    }
}

bool reach_map_create(reach_map *map, const conv_problem *p, const surveyed *s, triple spans)
{
    triple sides;
    *map = (reach_map){0};
    for (int axis = 0; axis < 3; ++axis) {
        map->offsets.at[axis] = conv_axis_at(p, axis)->offset;
        map->spans.at[axis] = min64(spans.at[axis], s->sides.at[axis]);
        map->skipped.at[axis] = spans.at[axis] - map->spans.at[axis];
        sides.at[axis] = s->sides.at[axis] + 2 * (map->spans.at[axis] - 1);
    }
    map->strides = dense_strides(sides);
    const int64_t count = map->strides.at[2] * sides.at[2];
    double *next = map->peaks = calloc((size_t)count, sizeof(double));
    if (!map->peaks)
        return false;
    for (triple i = {{0}}; is_within(i, sides); advance(&i, sides)) {
        triple place;
        for (int axis = 0; axis < 3; ++axis)
            place.at[axis] = conv_source(p->border, i.at[axis] + 1 - map->spans.at[axis], s->sides.at[axis]);
        *next++ = place.at[0] < 0 || place.at[1] < 0 || place.at[2] < 0 ? 0 : surveyed_size(s, place);
    }
    for (int axis = 0; axis < 3; ++axis)
        widen(map->peaks, count, map->spans.at[axis], map->strides.at[axis]);
    return true;
}

double reach_map_at(const reach_map *map, triple output)
{
    if (!map->peaks)
        return map->uniform;
    for (int axis = 0; axis < 3; ++axis) {
        const int64_t at = output.at[axis] + map->offsets.at[axis];
        output.at[axis] = min64(at, max64(at - map->skipped.at[axis], map->spans.at[axis] - 1));
    }
    return map->peaks[offset_of(output, map->strides)];
}
