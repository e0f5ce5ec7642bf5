/* Only what cannot be data is skipped. What may be data, as a header 0,1,2 may, is refused with the option
 * that settles it. */
#include "api/cli/table_layout.h"

#include "api/cli/cell.h"
#include "api/cli/progression.h"
#include <math.h>
#include <stdlib.h>

/* The separator is chosen from so many lines. */
enum { SAMPLE_LINES = 200 };

/* A shorter column counts 1, 2 by chance too often. */
enum { MIN_INDEX_ROWS = 3 };

/* So many numbers are seldom in order by chance. A table with labels is likelier to have a header. */
enum { MIN_SORTED = 8, MIN_SORTED_NAMES = 5 };

enum { MIN_YEAR = 1800, MAX_YEAR = 2200 };

typedef struct row_shape {
    int64_t lead; /* cells before the first number */
    int64_t texts, numbers, others;
    bool clean; /* it has numbers, with only names before them and no text after */
} row_shape;

static row_shape shape_of(const grid_row *row, int64_t from)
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

typedef struct trial {
    int64_t score;
    bool headed;         /* a row of names stands over the numbers, and is as wide */
    bool decimal_commas; /* a row ends in a number that has a comma */
} trial;

/* A sample may end within quotes, and its rows so far still count. */
static trial try_separator(char *sample, char separator)
{
    trial t = {0};
    grid g;
    failure ignored;
    (void)grid_split(&g, sample, 1, separator, &ignored);
    row_shape above = {0};
    for (int64_t r = 0; r < g.count; r++) {
        const grid_row *row = &g.rows[r];
        const row_shape s = shape_of(row, 0);
        if (row->width > 1 && s.numbers > 0) {
            t.score += s.clean ? 3 : 1;
            t.headed |= r > 0 && above.numbers == 0 && row[-1].width == row->width;
            t.decimal_commas |= s.clean && strchr(grid_cell(row, row->width - 1), ',');
        }
        above = s;
    }
    free(g.rows);
    return t;
}

bool layout_find_separator(char *text, char *separator, failure *why)
{
    /* Each is less likely than the next to stand within a cell, so it wins unless it fits far worse. */
    static const char candidates[] = "\t;|, ";
    enum { COMMA = 3, SPACE, COUNT };
    const size_t length = (size_t)(after_lines(text, SAMPLE_LINES) - text);
    char *sample = calloc(length + 2, 1);
    if (!sample)
        return REFUSE(why, "out of memory");
    trial trials[COUNT];
    int64_t best = 0;
    for (int i = 0; i < COUNT; i++) {
        memcpy(sample, text, length);
        sample[length] = '\0';
        trials[i] = try_separator(sample, candidates[i]);
        best = trials[i].score > best ? trials[i].score : best;
    }
    free(sample);

    int chosen = 0;
    while (chosen < SPACE &&
           (best ? 2 * trials[chosen].score <= best : !memchr(text, candidates[chosen], length)))
        chosen++;
    *separator = candidates[chosen];
    if (chosen != COMMA || !trials[SPACE].decimal_commas || 2 * trials[SPACE].score <= best)
        return true;
    if (trials[SPACE].headed)
        *separator = ' ';
    return trials[SPACE].headed != trials[COMMA].headed ||
           REFUSE(why, "the commas may separate cells or be decimal commas; say which with --separator , or "
                       "--separator space");
}

typedef struct search {
    const grid *g;
    const table_options *options;
    table_layout *at;
    failure *why;
} search;

/* A row of data, as wide as most of the last ones are; of two widths, the greater. NULL if no row has a
 * number. */
static const grid_row *typical_row(const search *s)
{
    const grid_row *voters[SAMPLE_LINES], *typical = NULL;
    int weights[SAMPLE_LINES], count = 0, most = 0;
    for (int64_t r = s->g->count; r-- > 0 && count < SAMPLE_LINES;) {
        const row_shape shape = shape_of(&s->g->rows[r], s->at->first_column);
        voters[count] = &s->g->rows[r];
        weights[count] = shape.numbers >= shape.texts ? 3 : 1;
        count += shape.numbers > 0;
    }
    for (int i = 0; i < count; i++) {
        int votes = 0;
        for (int j = 0; j < count; j++)
            votes += voters[j]->width == voters[i]->width ? weights[j] : 0;
        if (!typical || votes > most || (votes == most && voters[i]->width > typical->width)) {
            typical = voters[i];
            most = votes;
        }
    }
    return typical;
}

/* A title may hold a number. A row just above the data that could be a faulty part of it is taken as such. */
static void find_first_row(const search *s, const grid_row *typical)
{
    const int64_t from = s->at->first_column;
    const row_shape model = shape_of(typical, from);
    const grid_row *row = s->g->rows;
    for (;; row++) {
        const row_shape shape = shape_of(row, from);
        if (shape.numbers > 0 &&
            (shape.texts == 0 || (row->width == typical->width && shape.lead == model.lead)))
            break;
    }
    for (; row > s->g->rows; row--) {
        const row_shape above = shape_of(row - 1, from);
        const bool as_wide = row[-1].width == typical->width;
        if (as_wide ? above.numbers == 0 && (above.others == 0 || above.texts > model.texts)
                    : above.numbers == 0 || (model.texts == 0 && above.numbers <= above.texts))
            break;
    }
    s->at->first_row = row - s->g->rows;
}

static bool has_fractions(const search *s, int64_t first_row, int64_t from)
{
    for (int64_t r = first_row; r < s->g->count; r++) {
        const char *cell = grid_cell(&s->g->rows[r], from);
        for (int64_t c = from; c < s->g->rows[r].width && c < s->at->end_column; c++, cell = next_cell(cell))
            if (strpbrk(cell, ".,"))
                return true;
    }
    return false;
}

/* It has names or nothing. A name such as 3rd, or Namibia's NA, passes among others. */
static bool is_label_column(const search *s, int64_t first_row, int64_t column)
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

/* Such as the class of each sample. One row alone does not show that its text is meant. */
static void skip_trailing_labels(const search *s)
{
    table_layout *at = s->at;
    at->end_column = at->width;
    while (s->g->count - at->first_row > 1 && at->end_column > at->first_column + 1 &&
           is_label_column(s, at->first_row, at->end_column - 1))
        at->end_column--;
}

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

/* Whether the first row is in order, as years, doses and wavelengths are, and unlike the next in that. */
static bool differs_by_order(const search *s, progression names, int64_t lead)
{
    const progression next = along_row(&s->g->rows[s->at->first_row + 1], lead, s->at->end_column);
    if (!is_sorted(names) || names.length < 2)
        return false;
    if (are_years(names) && !are_years(next))
        return true;
    if (names.round && names.length > 2 && !next.round)
        return true;
    const bool scale = names.even && names.length > 2 && (lead > 0 || names.first >= 100);
    return (scale || names.length >= (lead > 0 ? MIN_SORTED_NAMES : MIN_SORTED)) && !is_sorted(next);
}

/* pandas numbers the columns from 0, and people name them by year or wavelength. */
static bool skip_header_of_numbers(const search *s)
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
    const bool fractions_below = has_fractions(s, below, shape.lead);
    const bool years =
        names.first >= MIN_YEAR && names.last <= MAX_YEAR && (names.length > 1 || fractions_below);
    const bool stands_out = names.length > (names.first == 1 ? 1 : 2) && fractions_below;
    const bool regular = !names.broken && (counts_from_zero(names) || years || stands_out);
    /* Between spaces, what passes for the header may be a title of as many words. */
    const bool titled = s->g->separator == ' ' && names.length > 2 && fractions_below &&
                        (counts_from_zero(names) || are_years(names));
    if (headed ? !titled : !regular && !differs_by_order(s, names, shape.lead))
        return true;
    /* Once the header is skipped, nothing shows that the first column has no name. */
    const bool over_numbers = (shape.lead > 0 || !as_wide) && !is_label_column(s, below, 0);
    return ROW_REFUSE(s->why, row,
                      "the row that runs from %g to %g may be a header or data; give --skip-rows %" PRId64
                      "%s if it is a header, or --skip-rows %" PRId64 " if it is data",
                      names.first, names.last, row->line, over_numbers ? " --skip-columns 1" : "",
                      row->line - 1);
}

/* What the rows above the numbers that are as wide as they say of one column. */
typedef struct heading {
    const char *name; /* NULL if none names it */
    bool blank;       /* one leaves it empty */
} heading;

static heading heading_of(const search *s, int64_t column)
{
    heading h = {0};
    for (const grid_row *row = s->g->rows; row < s->g->rows + s->at->first_row; row++) {
        const char *cell = grid_cell(row, column);
        if (row->width != s->at->width)
            continue;
        h.blank |= !*cell;
        h.name = *cell ? cell : h.name;
    }
    return h;
}

static bool refuse_column(const search *s, const char *cause)
{
    const int64_t column = s->at->first_column;
    return ROW_REFUSE(s->why, &s->g->rows[s->at->first_row],
                      "column %" PRId64 " %s, so it may be an index or data; give --skip-columns %" PRId64
                      " if it is an index, or --skip-columns %" PRId64 " if it is data",
                      column + 1, cause, column + 1, column);
}

/* R's write.table and pandas' to_string write no cell over the index. Spaces also part the words of a title,
 * so with them another width means nothing. */
static bool check_header_width(const search *s)
{
    const heading first = heading_of(s, 0);
    if (s->at->first_row == 0 || first.name || first.blank)
        return true;
    const grid_row *data = &s->g->rows[s->at->first_row], *header = data - 1;
    if (header->width == s->at->width - 1 && !s->options->has_skip_columns) {
        const progression index = down_column(s->g, s->at->first_row, 0);
        const bool several = header->width > 1;
        if (is_label_column(s, s->at->first_row, 0) ||
            (counts(index) && index.length > 1 && index.first <= 1 &&
             (header->quoted || (several && index.first == 0)))) {
            s->at->first_column = 1;
            return true;
        }
        if ((several && (header->quoted || s->g->separator != ' ' || index.length > 2)) ||
            (cell_is_whole(data->cells) && cell_is_whole(s->g->rows[s->g->count - 1].cells) &&
             has_fractions(s, s->at->first_row, 1)))
            return refuse_column(s, "has no cell in the header");
    }
    if (s->g->separator == ' ' || header->width == 1 ||
        (header->width == s->at->width - 1 && s->options->has_skip_columns))
        return true;
    return ROW_REFUSE(s->why, header,
                      "the header has %" PRId64 " cells, but line %" PRId64 " has %" PRId64
                      "; remove any empty column or, if this is a title, give --skip-rows %" PRId64,
                      header->width, data->line, data->width, header->line);
}

/* Under a header, a row that has only its label, or stops after a number, is data with values missing. */
static bool check_no_short_row(const search *s)
{
    const grid_row *data = &s->g->rows[s->at->first_row], *header = data;
    while (header > s->g->rows && header[-1].width != s->at->width)
        header--;
    if (s->g->separator == ' ' || header == s->g->rows || header == data)
        return true;
    return (shape_of(header, 0).numbers == 0 && header->width > shape_of(data, 0).lead) ||
           ROW_REFUSE(s->why, header,
                      "the row has values missing; fill them or, to start at line %" PRId64
                      ", give --skip-rows %" PRId64,
                      data->line, data->line - 1);
}

static bool names_an_index(const char *name)
{
    static const char *const names[] = {"index", "id", "Unnamed: 0", "row", "#", "no", "no.", "nr", NULL};
    static const char *const endings[] = {"_id", " id", ".id", NULL};
    const size_t length = strlen(name);
    return cell_is_among(name, names) || (length > 3 && cell_is_among(name + length - 3, endings));
}

static bool is_empty_column(const search *s, int64_t column)
{
    int64_t r = s->at->first_row;
    while (r < s->g->count && !*grid_cell(&s->g->rows[r], column))
        r++;
    return r == s->g->count;
}

static bool skip_index_columns(const search *s)
{
    for (table_layout *at = s->at; at->first_column < at->end_column - 1; at->first_column++) {
        const heading h = heading_of(s, at->first_column);
        const progression p = down_column(s->g, at->first_row, at->first_column);
        const bool called_index = h.name && names_an_index(h.name);
        if (h.name && !h.blank && is_empty_column(s, at->first_column))
            break;
        if (is_label_column(s, at->first_row, at->first_column) || (h.blank && !h.name) ||
            (called_index && counts(p)))
            continue;
        if (called_index)
            return refuse_column(s, "is named as an index is");
        if (counts(p) && p.length >= MIN_INDEX_ROWS &&
            (p.first == 0 || h.name || p.length >= MIN_SORTED ||
             has_fractions(s, at->first_row, at->first_column)))
            return refuse_column(s, "counts the rows");
        if (p.rises && p.length >= MIN_SORTED &&
            cell_is_whole(grid_cell(&s->g->rows[s->g->count - 1], at->first_column)) && p.round &&
            has_fractions(s, at->first_row, at->first_column))
            return refuse_column(s, "has whole numbers that rise from row to row");
        break;
    }
    return true;
}

static bool check_no_total(const search *s)
{
    static const char *const totals[] = {"total", "totals", "grand total", "sum",
                                         "all",   "mean",   "average",     NULL};
    const grid_row *last = &s->g->rows[s->g->count - 1];
    const bool alone_unnamed =
        !*last->cells && s->g->count - s->at->first_row > 2 && *last[-1].cells && *last[-2].cells;
    return s->at->first_column == 0 || !(cell_is_among(last->cells, totals) || alone_unnamed) ||
           ROW_REFUSE(s->why, last,
                      "the row '%s' may only sum up the others; remove it or, if it is data, give "
                      "--skip-columns %" PRId64,
                      last->cells, s->at->first_column);
}

/* Among rows that have names, "% growth,1,2" may be one. */
static bool check_comments(const search *s)
{
    const grid_row *first = &s->g->rows[s->at->first_row], comment = {.line = s->g->rowlike_comment};
    return comment.line <= (s->at->first_row > 0 ? first[-1].line : 0) ||
           cell_classify(first->cells) != CELL_TEXT ||
           ROW_REFUSE(s->why, &comment,
                      "this may be a comment or a row; remove it, or put its name in quotes");
}

bool layout_find(table_layout *layout, const grid *g, const table_options *options, failure *why)
{
    *layout = (table_layout){.first_column = options->skip_columns};
    const search s = {g, options, layout, why};
    if (g->count == 0)
        return REFUSE(why, "the table has no rows");
    const grid_row *typical = typical_row(&s), *last = &g->rows[g->count - 1];
    if (!typical)
        return ROW_REFUSE(why, last,
                          "'%.40s' is not a number, nor is any cell of the table; resla reads CSV, "
                          "TSV and whitespace tables, .npy and Matrix Market",
                          grid_cell(last, last->width - 1));
    layout->width = typical->width;
    find_first_row(&s, typical);
    skip_trailing_labels(&s);
    return (options->has_skip_rows || skip_header_of_numbers(&s)) && check_no_short_row(&s) &&
           check_header_width(&s) && check_comments(&s) &&
           (options->has_skip_columns || (skip_index_columns(&s) && check_no_total(&s)));
}
