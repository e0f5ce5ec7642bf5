/* Only what cannot be data is skipped. What may be data, as a header 0,1,2 may, is refused with the option
 * that settles it. */
#include "api/cli/table_layout.h"

#include "api/cli/cell.h"
#include "api/cli/progression.h"
#include "api/cli/table_header.h"

/* The width is chosen from so many rows. */
enum { VOTING_ROWS = 200 };

/* A shorter column counts 1, 2 by chance too often. */
enum { MIN_INDEX_ROWS = 3 };

/* A row of data, as wide as most of the last ones are; of two widths, the greater. NULL if no row has a
 * number. */
static const grid_row *typical_row(const search *s)
{
    const grid_row *voters[VOTING_ROWS], *typical = NULL;
    int weights[VOTING_ROWS], count = 0, most = 0;
    for (int64_t r = s->g->count; r-- > 0 && count < VOTING_ROWS;) {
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

/* Such as the class of each sample. One row alone does not show that its text is meant. */
static void skip_trailing_labels(const search *s)
{
    table_layout *at = s->at;
    at->end_column = at->width;
    while (s->g->count - at->first_row > 1 && at->end_column > at->first_column + 1 &&
           is_label_column(s, at->first_row, at->end_column - 1))
        at->end_column--;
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

/* For the first column of numbers, which go as `p` says. NULL if they are unlike an index. */
static const char *how_like_an_index(const search *s, progression p, bool is_named)
{
    const table_layout *at = s->at;
    const bool is_long = p.length >= MIN_SORTED;
    if (counts(p) && p.length >= MIN_INDEX_ROWS)
        return p.first == 0 || is_named || is_long || has_fractions(s, at->first_row, at->first_column)
                   ? "counts the rows"
                   : NULL;
    const bool rises = p.rises && p.round && is_long &&
                       cell_is_whole(grid_cell(&s->g->rows[s->g->count - 1], at->first_column));
    return rises && has_fractions(s, at->first_row, at->first_column)
               ? "has whole numbers that rise from row to row"
               : NULL;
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
        const char *doubt = called_index ? "is named as an index is" : how_like_an_index(s, p, h.name);
        return !doubt || refuse_column(s, doubt);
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
