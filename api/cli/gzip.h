/* A stream that unpacks another as it is read. */
#ifndef RESLA_CLI_GZIP_H
#define RESLA_CLI_GZIP_H

#include <stdio.h>

enum { GZIP_FIRST_BYTE = 0x1F };

/* NULL if memory is short. A read that fails for the data's sake sets `*fault`, which must outlive the
 * stream. Closing the stream leaves `packed` open. */
FILE *gzip_open(FILE *packed, const char **fault);

#endif
