/* Finding the numbers in a table: which rows and columns only name things. */
#ifndef RESLA_CLI_TABLE_LAYOUT_H
#define RESLA_CLI_TABLE_LAYOUT_H

#include "api/cli/grid.h"
#include "api/cli/table_options.h"

typedef struct table_layout {
    int64_t first_row;                /* of the numbers, which go on to the last */
    int64_t first_column, end_column; /* of the numbers; the second is one past them */
    int64_t width;                    /* of every row of data, with its labels */
} table_layout;

/* Refuses a table that could be meant in two ways. The cells in the result are still to be checked. */
bool layout_find(table_layout *layout, const grid *g, const table_options *options, failure *why);

#endif
