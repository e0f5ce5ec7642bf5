/* A table's text, cut into rows of cells by libcsv. */
#ifndef RESLA_CLI_GRID_H
#define RESLA_CLI_GRID_H

#include "api/cli/failure.h"
#include <inttypes.h>
#include <string.h>

typedef struct grid_row {
    const char *cells; /* strings, one after another */
    int64_t width;     /* without the empty cells at the end, and never 0 */
    int64_t line;      /* on which it starts */
    bool quoted;       /* it starts with a quote */
} grid_row;

typedef struct grid {
    char separator; /* a space stands for any run of spaces and tabs */
    grid_row *rows; /* the caller frees them, after a failure too */
    int64_t count, empty_rows, comments;
    int64_t rowlike_comment; /* the line of the last that has a separator and ends in a digit, or 0 */
} grid;

/* Overwrites the text with the cells, which need one byte beyond its NUL. `line` is its first line's number.
 * Lines end in LF, CRLF or CR. One that starts with "# " or "% " is a comment. */
bool grid_split(grid *g, char *text, int64_t line, char separator, failure *why);

/* Where the text goes on after so many lines. */
char *after_lines(char *text, int64_t lines);

static inline const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

/* Empty beyond the row's end. */
const char *grid_cell(const grid_row *row, int64_t column);

#define ROW_REFUSE(why, row, ...)                                                                            \
    (failure_set(why, __VA_ARGS__), REFUSE(why, "line %" PRId64 ": %s", (row)->line, (why)->text))

#endif
