#include "api/cli/table_header.h"

#include "api/cli/cell.h"
#include "api/cli/progression.h"
#include <math.h>

/* Beside labels a header is likelier, so fewer than MIN_SORTED numbers in order suggest one. */
enum { MIN_SORTED_NAMES = 5 };

enum { MIN_YEAR = 1800, MAX_YEAR = 2200 };

/* A row with no first cell is a header, or a level of one, if pandas' index or a level of names shows it. */
static void skip_rows_over_index(const search *s)
{
    const grid_row *rows = s->g->rows;
    const int64_t first = s->at->first_row;
    int64_t below = first;
    while (below < s->g->count && !*rows[below].cells && rows[below].width == s->at->width)
        below++;
    const progression index = down_column(s->g, below, 0);
    const bool under_level = first > 0 && rows[first - 1].width == s->at->width && !*rows[first - 1].cells;
    if ((counts_from_zero(index) && index.length > 1) ||
        (under_level && below == first + 1 && index.length > 0 &&
         cell_classify(rows[below].cells) == CELL_NUMBER))
        s->at->first_row = below;
}

static bool are_years(progression p)
{
    return is_sorted(p) && p.round && fmin(p.first, p.last) >= MIN_YEAR && fmax(p.first, p.last) <= MAX_YEAR;
}

/* Whether the first row's numbers are in order, as years, doses and wavelengths are, and unlike those below.
 * They follow `lead` labels. `headed`: the row above is as wide. */
static bool may_be_header(const search *s, progression names, int64_t lead, bool headed)
{
    if (headed && s->g->separator != ' ') /* between spaces, that row may be a title of as many words */
        return false;
    const int64_t below = s->at->first_row + 1;
    const progression next = along_row(&s->g->rows[below], lead, s->at->end_column);
    const bool fractions_below = has_fractions(s, below, lead), steps = !names.broken;
    if (headed)
        return names.length > 2 && fractions_below && (counts_from_zero(names) || are_years(names));
    if (counts_from_zero(names))
        return true;
    if (names.length < 2 || !is_sorted(names))
        return steps && are_years(names) && fractions_below;
    if (are_years(names) && (steps || !are_years(next)))
        return true;
    if (steps && fractions_below && (names.length > 2 || names.first == 1))
        return true;
    if (names.round && names.length > 2 && !next.round)
        return true;
    const bool scale = names.even && names.length > 2 && (lead > 0 || names.first >= 100);
    return (scale || names.length >= (lead > 0 ? MIN_SORTED_NAMES : MIN_SORTED)) && !is_sorted(next);
}

bool skip_header_of_numbers(const search *s)
{
    skip_rows_over_index(s);
    const int64_t below = s->at->first_row + 1;
    const grid_row *row = &s->g->rows[s->at->first_row];
    const row_shape shape = shape_of(row, 0);
    const progression names = along_row(row, shape.lead, s->at->end_column);
    if (below == s->g->count || shape.numbers == 0 || shape.others > 0)
        return true;
    const bool headed = s->at->first_row > 0 && row[-1].width == s->at->width;
    const bool indexed = counts(down_column(s->g, below, 0)), as_wide = row->width == s->at->width;
    const bool has_corner = shape.lead > 0 && !*row->cells && !*grid_cell(row, shape.lead - 1);
    const bool over_labels =
        has_corner && is_label_column(s, below, shape.lead - 1) && *grid_cell(row + 1, shape.lead - 1);
    const bool over_index =
        shape.lead == 1 && (counts_from_zero(names) || (indexed && !names.broken)) && (has_corner || indexed);
    const bool one_short = row->width == s->at->width - 1 && counts_from_zero(names) &&
                           (indexed || is_label_column(s, below, 0));
    if ((as_wide && (over_labels || over_index) && !(headed && *row[-1].cells)) || one_short) {
        s->at->first_row++;
        return true;
    }
    if (!may_be_header(s, names, shape.lead, headed))
        return true;
    /* Once the header is skipped, nothing shows that the first column has no name. */
    const bool over_numbers = (shape.lead > 0 || !as_wide) && !is_label_column(s, below, 0);
    return ROW_REFUSE(s->why, row,
                      "the row that runs from %g to %g may be a header or data; give --skip-rows %" PRId64
                      "%s if it is a header, or --skip-rows %" PRId64 " if it is data",
                      names.first, names.last, row->line, over_numbers ? " --skip-columns 1" : "",
                      row->line - 1);
}
