/* How the numbers of a row or a column follow one another, which is what tells names from data. */
#ifndef RESLA_CLI_PROGRESSION_H
#define RESLA_CLI_PROGRESSION_H

#include "api/cli/grid.h"

/* So many numbers are seldom in order by chance. */
enum { MIN_SORTED = 8 };

typedef struct progression {
    int64_t length;
    double first, last, step;
    bool broken;       /* they are not digits alone that rise in equal steps */
    bool rises, falls; /* at every step */
    bool even;         /* the steps are equal */
    bool round;        /* none has a fraction, as 400.0 has not */
} progression;

progression along_row(const grid_row *row, int64_t from, int64_t end);

/* It stops where the numbers no longer rise. */
progression down_column(const grid *g, int64_t first_row, int64_t column);

static inline bool counts(progression p)
{
    return !p.broken && p.step == 1;
}

static inline bool counts_from_zero(progression p)
{
    return counts(p) && p.first == 0;
}

static inline bool is_sorted(progression p)
{
    return p.rises || p.falls;
}

#endif
