/* NumPy's .npy format: versions 1 to 3 in, version 1 out. */
#ifndef RESLA_CLI_NPY_H
#define RESLA_CLI_NPY_H

#include "api/cli/input.h"

#define NPY_MAGIC "\x93NUMPY"

bool npy_read_header(input *in, failure *why);
bool npy_read_entries(input *in, failure *why);

/* A packed array in C order. */
typedef struct npy_array {
    resla_dtype dtype;
    int axes;
    int64_t shape[3];
} npy_array;

/* Holds any shape, and aligns the data. */
enum { NPY_HEADER_BYTES = 128 };

/* Writes all that precedes the data. */
bool npy_write_header(FILE *stream, const npy_array *array);

#endif
