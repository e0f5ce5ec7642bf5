/* What the command line asks for. */
#ifndef RESLA_CLI_REQUEST_H
#define RESLA_CLI_REQUEST_H

#include "api/cli/table_options.h"
#include <resla/resla.h>
#include <stdbool.h>

typedef struct svd_request {
    const char *file; /* "-" is standard input */
    const char *out;  /* NULL writes nothing */
    svd_options options;
    resla_options context;
    int32_t devices[RESLA_MOST_DEVICES]; /* context.devices, if it is set */
    int64_t top;                         /* 0 means all triplets */
    bool full, values_only, all_values, csv;
    table_options table;
} svd_request;

static inline bool request_truncates(const svd_request *request)
{
    const svd_options *o = &request->options;
    return o->max_rank >= 0 || o->absolute_cutoff >= 0 || o->relative_cutoff >= 0 || o->max_discarded >= 0;
}

#endif
