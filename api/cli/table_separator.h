/* Finding what separates the cells of a table. */
#ifndef RESLA_CLI_TABLE_SEPARATOR_H
#define RESLA_CLI_TABLE_SEPARATOR_H

#include "api/cli/failure.h"

/* Leaves the text as it is. */
bool table_find_separator(char *text, char *separator, failure *why);

#endif
