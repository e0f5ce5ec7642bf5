/* What the user says about a table, where its content does not tell. */
#ifndef RESLA_CLI_TABLE_OPTIONS_H
#define RESLA_CLI_TABLE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it says nothing. */
typedef struct table_options {
    char separator, decimal;
    bool has_skip_rows, has_skip_columns;
    int32_t skip_rows, skip_columns;
} table_options;

#endif
