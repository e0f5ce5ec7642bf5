#include "api/cli/grid.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>

typedef struct splitter {
    grid *g;
    int64_t capacity;
    char *to;     /* never ahead of the parser, which has its own copy of the current cell */
    grid_row row; /* being read; its line is 0 between rows */
    int64_t cells;
    bool out_of_memory;
} splitter;

static void take_cell(void *cell, size_t length, void *data)
{
    splitter *s = data;
    if (!cell && s->g->separator == ' ')
        return;
    if (cell)
        memcpy(s->to, cell, length);
    s->to[length] = '\0';
    s->to += length + 1;
    s->cells++;
    if (length > 0)
        s->row.width = s->cells;
}

static bool make_room(splitter *s)
{
    if (s->g->count < s->capacity)
        return true;
    s->capacity = 2 * s->capacity + 16;
    grid_row *rows = realloc(s->g->rows, (size_t)s->capacity * sizeof *rows);
    if (rows)
        s->g->rows = rows;
    s->out_of_memory = !rows;
    return rows;
}

static void take_row(int terminator, void *data)
{
    (void)terminator;
    splitter *s = data;
    if (s->row.width == 0)
        s->g->empty_rows++;
    else if (make_room(s))
        s->g->rows[s->g->count++] = s->row;
    s->row = (grid_row){0};
    s->cells = 0;
}

char *after_lines(char *text, int64_t lines)
{
    for (; lines > 0 && *text; lines--) {
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    return text;
}

/* #N/A and #1 are cells. */
static bool is_comment(const char *line)
{
    const size_t marks = strspn(line, "#%");
    return marks > 0 && strchr(" \r\n", line[marks]);
}

static void take_comment(grid *g, const char *text, int64_t line)
{
    const size_t length = strcspn(text, "\r\n");
    g->comments++;
    if (memchr(text, g->separator, length) && isdigit((unsigned char)text[length - 1]))
        g->rowlike_comment = line;
}

static bool parse_line(splitter *s, struct csv_parser *parser, char *line)
{
    const size_t length = strcspn(line, "\r\n");
    for (size_t i = 0; s->g->separator == ' ' && i < length; i++)
        if (line[i] == '\t')
            line[i] = ' ';
    return csv_parse(parser, line, length, take_cell, take_row, s) == length &&
           csv_parse(parser, "\n", 1, take_cell, take_row, s) == 1 && !s->out_of_memory;
}

bool grid_split(grid *g, char *text, int64_t line, char separator, failure *why)
{
    *g = (grid){.separator = separator};
    splitter s = {.g = g, .to = text};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    bool sound = true;
    for (bool more = *text; sound && more; line++) {
        char *next = after_lines(text, 1);
        more = *next;
        if (!s.row.line && is_comment(text)) {
            take_comment(g, text, line);
        } else {
            if (!s.row.line)
                s.row = (grid_row){.cells = s.to, .line = line, .quoted = *text == '"'};
            sound = parse_line(&s, &parser, text);
        }
        text = next;
    }
    const bool misquoted = csv_error(&parser) == CSV_EPARSE;
    csv_free(&parser);
    if (!sound && !misquoted)
        return REFUSE(why, "out of memory");
    return !s.row.line ||
           ROW_REFUSE(why, &s.row, "a quote is %s", misquoted ? "out of place" : "never closed");
}

const char *grid_cell(const grid_row *row, int64_t column)
{
    if (column >= row->width)
        return "";
    const char *cell = row->cells;
    while (column-- > 0)
        cell = next_cell(cell);
    return cell;
}
