/* What the host finds out about a signal or a filter, in the terms of fft/common/conv_strays.h. */
#ifndef RESLA_HOST_FALLBACK_FFT_SURVEY_H
#define RESLA_HOST_FALLBACK_FFT_SURVEY_H

#include "fft/common/conv_strays.h"
#include "fft/common/conv_sum.h"

/* A place, sides or strides, along x, y and z. */
typedef struct triple {
    int64_t at[3];
} triple;

static inline triple lengths_of(const conv_problem *p)
{
    return (triple){{p->x.length, p->y.length, p->z.length}};
}

static inline triple taps_of(const conv_problem *p)
{
    return (triple){{p->x.taps, p->y.taps, p->z.taps}};
}

static inline triple outputs_of(const conv_problem *p)
{
    return (triple){{p->x.outputs, p->y.outputs, p->z.outputs}};
}

static inline triple dense_strides(triple sides)
{
    return (triple){{1, sides.at[0], sides.at[0] * sides.at[1]}};
}

static inline int64_t offset_of(triple place, triple strides)
{
    return place.at[0] * strides.at[0] + place.at[1] * strides.at[1] + place.at[2] * strides.at[2];
}

/* These two walk from the origin through a box that is not empty, with x fastest. */
static inline bool is_within(triple place, triple sides)
{
    return place.at[2] < sides.at[2];
}

static inline void advance(triple *place, triple sides)
{
    if (++place->at[0] < sides.at[0])
        return;
    place->at[0] = 0;
    if (++place->at[1] == sides.at[1])
        place->at[1] = 0, ++place->at[2];
}

typedef struct surveyed {
    conv_plane entries;
    bool single;
    triple sides;
} surveyed;

/* Strides count elements. */
surveyed surveyed_of(resla_dtype dtype, const void *data, int64_t first, triple sides, triple strides);

static inline double surveyed_part(const surveyed *s, triple place, int part)
{
    const conv_plane *e = &s->entries;
    return part_get(e->data, s->single,
                    offset_of(place, (triple){{e->x_stride, e->y_stride, e->z_stride}}) +
                        part * e->part_stride);
}

static inline double larger_size(double a, double b)
{
    return a > b ? a : b;
}

/* So that sizes are ordered, an Inf has the first and a NaN the second. */
#define INF_SIZE DBL_MAX
#define NAN_SIZE INFINITY

static inline double surveyed_size(const surveyed *s, triple place)
{
    const double real = fabs(surveyed_part(s, place, 0)), imaginary = fabs(surveyed_part(s, place, 1));
    const double size = larger_size(real, imaginary);
    return isunordered(real, imaginary) ? NAN_SIZE : size < INF_SIZE ? size : INF_SIZE;
}

/* A quick test, which may say no in error: whether the peak is in range, and every output has an entry in
 * reach that is too large for the foot of a cliff so tall. It leaves out the outputs with fewer entries than
 * taps, within SHORT_REACH of an end. The peak is good to six digits. */
enum { SHORT_REACH = 128 };
bool signal_is_plain(const conv_problem *p, const surveyed *in, peak_range range, double *peak);

/* Whether an output meets an entry of at least this size. The spans are the sides of the other operand,
 * and the input is not periodic. */
bool has_in_reach(const conv_problem *p, const surveyed *s, triple spans, triple output, double size);

/* Whether the outputs must have a loud entry in reach: there is a cliff that matters, or no finite peak. */
bool survey(const surveyed *s, double *peak);

/* Whether some output has no loud tap, or the peak is not finite. */
bool filter_spoils_ends(const conv_problem *p, const surveyed *g, double *peak);

/* The peak of what each output has in reach. */
typedef struct reach_map {
    double *peaks; /* NULL if `uniform` serves for all */
    double uniform;
    triple strides, offsets, spans;
    triple skipped; /* outputs in a row that reach all entries, beyond the first */
} reach_map;

/* Spans are as above. False if there is no memory; `peaks` is to be freed. */
bool reach_map_create(reach_map *map, const conv_problem *p, const surveyed *s, triple spans);
double reach_map_at(const reach_map *map, triple output);

#endif
