#include "api/cli/table.h"

#include "api/cli/cell.h"
#include "api/cli/memory.h"
#include "api/cli/table_separator.h"
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* Less text than this is not weighed against the memory there is. */
enum { SMALL_TEXT = 1 << 24 };

/* Leaves two bytes after the text, for grid_split. */
static bool read_text(input *in, failure *why)
{
    size_t size = 0;
    for (size_t room = 0; size == room;) {
        room += room / 4 + 4096;
        if (room > SMALL_TEXT && !memory_holds((double)room, 1, why))
            return REFUSE(why, "the table's text needs %s", why->text);
        char *text = realloc(in->table.text, room + 2);
        if (!text)
            return REFUSE(why, "out of memory for the table's text");
        in->table.text = text;
        size += fread(text + size, 1, room - size, in->stream);
    }
    in->table.text[size] = '\0';
    in->staging_bytes = (double)size;
    return strlen(in->table.text) == size ||
           REFUSE(why, "byte %zu is NUL, which no table holds", strlen(in->table.text) + 1);
}

/* Without its banner in place, a sparse matrix's list of entries would pass for a table. */
static bool check_not_market(const char *text, failure *why)
{
    for (const char *at = strchr(text, '%'); at; at = strchr(at + 1, '%'))
        if (strncasecmp(at, "%MatrixMarket", strlen("%MatrixMarket")) == 0)
            return REFUSE(why, "the line %%%%MatrixMarket must be the file's first");
    return true;
}

typedef struct place {
    const grid_row *row; /* NULL if there is no such cell */
    const char *cell;
} place;

/* The first cells that tell something about the others. */
typedef struct evidence {
    place point, comma; /* a number with that decimal mark only */
    place either;       /* a number with both, but not the same one: 1,234 if there is such, or else 1.234 */
    place split;        /* the 05 of 1,05 */
    bool complex_numbers, all_digits;
} evidence;

static void note(place *p, const grid_row *row, const char *cell)
{
    if (!p->row)
        *p = (place){row, cell};
}

static bool advise_on_first_row(const table *t, const grid_row *row, failure *why)
{
    return row == &t->grid.rows[t->layout.first_row] &&
           REFUSE(why, "%s; if the line is a title or header, give --skip-rows %" PRId64, why->text,
                  row->line);
}

static bool refuse_cell(const table *t, const grid_row *row, int64_t column, failure *why)
{
    const char *cell = grid_cell(row, column);
    if (*cell == '\0')
        return ROW_REFUSE(why, row, "column %" PRId64 " is empty; fill it, or remove its row or column",
                          column + 1);
    (void)ROW_REFUSE(why, row, "column %" PRId64 ", '%.40s', is not a number", column + 1, cell);
    if (cell_classify(cell) == CELL_MISSING)
        return REFUSE(why, "%s; a matrix with a missing value has no SVD", why->text);
    if (column == t->layout.first_column && column + 1 < row->width &&
        (cell_classify(cell) == CELL_TEXT ||
         cell_classify(grid_cell(&t->grid.rows[t->grid.count - 1], column)) != CELL_NUMBER))
        failure_set(why, "%s; if the column names the rows, give --skip-columns %" PRId64, why->text,
                    column + 1);
    return advise_on_first_row(t, row, why);
}

static bool survey_row(const table *t, const grid_row *row, evidence *e, failure *why)
{
    const int64_t from = t->layout.first_column, width = t->layout.width;
    const char *cell = grid_cell(row, from);
    for (int64_t c = from; c < row->width && c < t->layout.end_column; c++, cell = next_cell(cell)) {
        const bool point = cell_number(cell, '.', NULL), comma = cell_number(cell, ',', NULL);
        if (!point && !comma)
            return refuse_cell(t, row, c, why);
        if (point != comma)
            note(point ? &e->point : &e->comma, row, cell);
        else if (strpbrk(cell, ".,") &&
                 !(e->either.row && (strchr(e->either.cell, ',') || !strchr(cell, ','))))
            e->either = (place){row, cell};
        if (c > from && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9')
            note(&e->split, row, cell);
        e->complex_numbers |= cell_is_complex(cell);
        e->all_digits = e->all_digits && cell_is_whole(cell + (c == from && *cell == '-'));
    }
    if (row->width == width)
        return true;
    (void)ROW_REFUSE(why, row, "the row ends after column %" PRId64 ", but others end after column %" PRId64,
                     row->width, width);
    return advise_on_first_row(t, row, why);
}

/* Without quotes, a comma within a number splits it in two. */
static bool check_commas(const table *t, const evidence *e, failure *why)
{
    static const char remedy[] =
        "give --separator , if every comma separates cells, or --separator ';' if none does";
    const grid_row *first = &t->grid.rows[t->layout.first_row];
    if (e->split.row)
        return ROW_REFUSE(why, e->split.row, "'%.40s' may be the end of a number with a comma in it; %s",
                          e->split.cell, remedy);
    const bool one_name =
        t->layout.first_row > 0 && first[-1].width == 1 && first[-1].line + 1 == first->line;
    return !(one_name && t->layout.width == 2 && t->layout.first_column == 0 && e->all_digits) ||
           ROW_REFUSE(why, first, "this may be two columns, or one with decimal commas; %s", remedy);
}

/* Where semicolons separate, 1.234 is as likely to be a thousand as it is to be one. */
static bool choose_decimal(table *t, const evidence *e, failure *why)
{
    if (e->point.row && e->comma.row)
        return ROW_REFUSE(why, e->comma.row,
                          "'%.40s' has a decimal comma, but '%.40s' on line %" PRId64 " has a decimal point",
                          e->comma.cell, e->point.cell, e->point.row->line);
    t->decimal = e->comma.row ? ',' : '.';
    if (e->point.row || e->comma.row || !e->either.row ||
        (t->grid.separator != ';' && !strchr(e->either.cell, ',')))
        return true;
    return ROW_REFUSE(why, e->either.row,
                      "'%.40s' may have a decimal mark or a thousands separator; give the decimal mark with "
                      "--decimal . or --decimal ,",
                      e->either.cell);
}

bool table_read_header(input *in, const table_options *options, failure *why)
{
    table *t = &in->table;
    if (!read_text(in, why) || !check_not_market(t->text, why))
        return false;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    char *text =
        after_lines(t->text + (strncmp(t->text, BYTE_ORDER_MARK, mark) ? 0 : mark), options->skip_rows);
    char separator = options->separator;
    if ((!separator && !table_find_separator(text, &separator, why)) ||
        !grid_split(&t->grid, text, (int64_t)options->skip_rows + 1, separator, why) ||
        !layout_find(&t->layout, &t->grid, options, why))
        return false;
    evidence e = {.all_digits = true};
    for (int64_t r = t->layout.first_row; r < t->grid.count; r++)
        if (!survey_row(t, &t->grid.rows[r], &e, why))
            return false;
    t->decimal = options->decimal;
    if ((separator == ',' && !options->separator && !check_commas(t, &e, why)) ||
        (!t->decimal && !choose_decimal(t, &e, why)))
        return false;
    t->lines_above =
        t->layout.first_row > 0 ? t->grid.rows[t->layout.first_row - 1].line : options->skip_rows;
    in->staging_bytes += (double)t->grid.count * sizeof(grid_row);
    in->matrix =
        resla_rowmajor(NULL, e.complex_numbers ? RESLA_C128 : RESLA_F64, t->grid.count - t->layout.first_row,
                       t->layout.end_column - t->layout.first_column, 1);
    return true;
}

bool table_read_entries(input *in, failure *why)
{
    const table *t = &in->table;
    if (!packed_allocate(&in->matrix, why))
        return false;
    const size_t size = resla_dtype_size(in->matrix.dtype);
    char *to = in->matrix.data;
    for (const grid_row *row = t->grid.rows + t->layout.first_row; row < t->grid.rows + t->grid.count;
         row++) {
        const char *cell = grid_cell(row, t->layout.first_column);
        for (int64_t c = t->layout.first_column; c < t->layout.end_column;
             c++, cell = next_cell(cell), to += size) {
            double value[2];
            if (!cell_number(cell, t->decimal, value))
                return ROW_REFUSE(why, row, "column %" PRId64 ", '%.40s', is not a number with --decimal %c",
                                  c + 1, cell, t->decimal);
            if (!isfinite(value[0]) || !isfinite(value[1]))
                return ROW_REFUSE(why, row, "column %" PRId64 ", '%.40s', is too large for a double", c + 1,
                                  cell);
            memcpy(to, value, size);
        }
    }
    return true;
}

void table_end(table *t)
{
    free(t->text);
    free(t->grid.rows);
    t->text = NULL;
    t->grid.rows = NULL;
}
