/* A header of numbers: pandas numbers the columns from 0, and people name them by year or wavelength. */
#ifndef RESLA_CLI_TABLE_HEADER_H
#define RESLA_CLI_TABLE_HEADER_H

#include "api/cli/table_search.h"

/* Moves the first row past one that an index or labels show up, and refuses a row that may be one. */
bool skip_header_of_numbers(const search *s);

#endif
