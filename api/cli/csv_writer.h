/* Results as CSV: a row on each line, no header, and the digits that give every number back. */
#ifndef RESLA_CLI_CSV_WRITER_H
#define RESLA_CLI_CSV_WRITER_H

#include <resla/resla.h>
#include <stdbool.h>
#include <stdio.h>

/* Takes a packed row-major matrix from `data`. Complex numbers are written as 1+2j. False sets errno. */
bool csv_write_matrix(FILE *csv, FILE *data, resla_dtype dtype, int64_t rows, int64_t cols);

#endif
