/* What one cell of a table holds. */
#ifndef RESLA_CLI_CELL_H
#define RESLA_CLI_CELL_H

#include <stdbool.h>

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_TEXT, /* a name, a date or a time */
    CELL_NUMBER,
    CELL_MISSING, /* NA, #DIV/0! and their like */
    CELL_SUSPECT  /* no number, but too like one to be passed over as a name: 12%, $5, 3 kg, TRUE */
} cell_kind;

cell_kind cell_classify(const char *cell);

/* Whether it is a number with this decimal mark, '.' or ','. The other mark, a space or an apostrophe may
 * group the thousands. `value` takes the real and imaginary parts, unless it is NULL. */
bool cell_number(const char *cell, char decimal, double value[2]);

/* For a number: whether it is written as 1+2j, (1+2j) or 1+2i. */
bool cell_is_complex(const char *cell);

/* Digits alone. */
bool cell_is_whole(const char *cell);

/* Whether it is in a list that ends in NULL, in any letter case. */
bool cell_is_among(const char *cell, const char *const *words);

#endif
