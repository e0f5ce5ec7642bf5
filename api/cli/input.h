/* Reading a matrix from a stream, in two steps, so that the caller can weigh the declared size before any
 * memory is set aside for it. The stream need not be seekable. */
#ifndef RESLA_CLI_INPUT_H
#define RESLA_CLI_INPUT_H

#include "api/cli/format.h"
#include "api/cli/npy_type.h"
#include "api/cli/table_layout.h"
#include <resla/resla.h>
#include <stdio.h>

typedef enum market_field {
    MARKET_REAL,
    MARKET_INTEGER,
    MARKET_COMPLEX,
    MARKET_PATTERN,
    MARKET_UNSIGNED,
    MARKET_DOUBLE
} market_field;
typedef enum market_symmetry {
    MARKET_GENERAL,
    MARKET_SYMMETRIC,
    MARKET_SKEW,
    MARKET_HERMITIAN
} market_symmetry;

typedef struct market_header {
    bool coordinate;
    market_field field;
    market_symmetry symmetry;
    int64_t entries; /* that the file lists */
    int64_t size_line;
} market_header;

/* Its counts outlast its text and rows. */
typedef struct table {
    char *text;
    grid grid;
    table_layout layout;
    char decimal;
    int64_t lines_above; /* up to the last of the title and header */
} table;

typedef struct input {
    FILE *file;
    FILE *stream; /* the file, or what it unpacks to */
    const char *gzip_fault;
    resla_matrix matrix;  /* packed; its data is NULL until the entries are read, then the caller frees it */
    bool batched;         /* the file has a batch axis, even if of length 1 */
    double staging_bytes; /* that reading the entries needs beside the matrix, and gives back */
    int64_t not_finite_line; /* of a text file's first NaN or Inf; 0 if there is none */
    file_format format;
    npy_type stored;
    market_header market;
    table table;
} input;

/* Tells the format from the content. Afterwards the matrix's size in bytes is known to fit in an int64_t.
 * Whatever happens, input_end must follow, and `in` must not move until then. */
bool input_read_header(input *in, FILE *file, const table_options *options, failure *why);

/* Leaves the file open, and the matrix's data to the caller. */
void input_end(input *in);

/* On failure nothing is left allocated. */
bool input_read_entries(input *in, failure *why);

/* For the readers: sets in->matrix to a column-major view, unless its size overflows. */
bool input_declare(input *in, resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch, failure *why);

/* A double, so that sizes can be summed before they are known to be sane. */
double packed_bytes(const resla_matrix *matrix);

/* Gives a packed view zeroed data, which is not NULL even if the view is empty. */
bool packed_allocate(resla_matrix *matrix, failure *why);

#endif
