/* The Matrix Market exchange format, read into a dense column-major matrix of doubles. */
#ifndef RESLA_CLI_MATRIX_MARKET_H
#define RESLA_CLI_MATRIX_MARKET_H

#include "api/cli/input.h"

bool market_read_header(input *in, failure *why);
bool market_read_entries(input *in, failure *why);

#endif
