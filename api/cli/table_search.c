#include "api/cli/table_search.h"

#include "api/cli/cell.h"

row_shape shape_of(const grid_row *row, int64_t from)
{
    row_shape s = {.clean = true};
    const char *cell = grid_cell(row, from);
    for (int64_t c = from; c < row->width; c++, cell = next_cell(cell)) {
        const cell_kind kind = cell_classify(cell);
        s.texts += kind == CELL_TEXT;
        s.numbers += kind == CELL_NUMBER;
        s.others += kind == CELL_MISSING || kind == CELL_SUSPECT;
        s.lead += s.numbers == 0;
        s.clean &= kind != CELL_SUSPECT && !(kind == CELL_TEXT && s.numbers > 0);
    }
    s.clean &= s.numbers > 0;
    return s;
}

bool has_fractions(const search *s, int64_t first_row, int64_t from)
{
    for (int64_t r = first_row; r < s->g->count; r++) {
        const char *cell = grid_cell(&s->g->rows[r], from);
        for (int64_t c = from; c < s->g->rows[r].width && c < s->at->end_column; c++, cell = next_cell(cell))
            if (strpbrk(cell, ".,"))
                return true;
    }
    return false;
}

bool is_label_column(const search *s, int64_t first_row, int64_t column)
{
    int64_t texts = 0, others = 0;
    for (int64_t r = first_row; r < s->g->count; r++) {
        const cell_kind kind = cell_classify(grid_cell(&s->g->rows[r], column));
        if (kind == CELL_NUMBER)
            return false;
        texts += kind == CELL_TEXT;
        others += kind == CELL_MISSING || kind == CELL_SUSPECT;
    }
    return others == 0 || texts > others;
}
