#include "api/cli/table_separator.h"

#include "api/cli/table_search.h"
#include <stdlib.h>

/* It is chosen from so many lines. */
enum { SAMPLE_LINES = 200 };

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

bool table_find_separator(char *text, char *separator, failure *why)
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
