#include "api/cli/progression.h"

#include "api/cli/cell.h"
#include <math.h>

static void progress(progression *p, const char *cell)
{
    double parts[2] = {0};
    const bool number = cell_number(cell, '.', parts) || cell_number(cell, ',', parts);
    const double value = number ? parts[0] : NAN, step = value - p->last;
    if (p->length == 0) {
        *p = (progression){
            .first = value, .step = 1, .rises = number, .falls = number, .even = true, .round = true};
    } else {
        p->step = p->length == 1 ? step : p->step;
        p->even &= step == p->step;
        p->rises &= step > 0;
        p->falls &= step < 0;
    }
    p->round &= value == floor(value);
    p->broken |= !cell_is_whole(cell) || !p->rises || !p->even;
    p->last = value;
    p->length++;
}

progression along_row(const grid_row *row, int64_t from, int64_t end)
{
    progression p = {.broken = true};
    const char *cell = grid_cell(row, from);
    for (int64_t c = from; c < row->width && c < end; c++, cell = next_cell(cell))
        progress(&p, cell);
    return p;
}

progression down_column(const grid *g, int64_t first_row, int64_t column)
{
    progression p = {.broken = true};
    for (int64_t r = first_row; r < g->count && (r == first_row || p.rises); r++)
        progress(&p, grid_cell(&g->rows[r], column));
    return p;
}
