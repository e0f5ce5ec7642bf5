/* CSV, TSV and whitespace tables. A table declares no size, so the first step reads all its text. */
#ifndef RESLA_CLI_TABLE_H
#define RESLA_CLI_TABLE_H

#include "api/cli/input.h"

bool table_read_header(input *in, const table_options *options, failure *why);
bool table_read_entries(input *in, failure *why);

/* Gives back the text. */
void table_end(table *t);

#endif
