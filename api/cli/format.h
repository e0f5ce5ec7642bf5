/* Telling a file's format from its first bytes. */
#ifndef RESLA_CLI_FORMAT_H
#define RESLA_CLI_FORMAT_H

#include "api/cli/failure.h"
#include <stdio.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum file_format { FORMAT_UNKNOWN, FORMAT_NPY, FORMAT_MARKET, FORMAT_TABLE } file_format;

/* Leaves the stream where it was. Any other format is refused with a way to convert it. */
bool format_detect(FILE *stream, file_format *format, failure *why);

#endif
