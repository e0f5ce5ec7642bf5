/* What the steps that find a table's layout ask of its rows and columns. */
#ifndef RESLA_CLI_TABLE_SEARCH_H
#define RESLA_CLI_TABLE_SEARCH_H

#include "api/cli/table_layout.h"

typedef struct row_shape {
    int64_t lead; /* cells before the first number */
    int64_t texts, numbers, others;
    bool clean; /* it has numbers, with only names before them and no text after */
} row_shape;

/* Of the cells from column `from` on. */
row_shape shape_of(const grid_row *row, int64_t from);

typedef struct search {
    const grid *g;
    const table_options *options;
    table_layout *at;
    failure *why;
} search;

/* Whether a number has a decimal mark, from that row and column on. */
bool has_fractions(const search *s, int64_t first_row, int64_t from);

/* It has names or nothing. A name such as 3rd, or Namibia's NA, passes among others. */
bool is_label_column(const search *s, int64_t first_row, int64_t column);

#endif
