#include "api/cli/input.h"

#include "api/cli/gzip.h"
#include "api/cli/matrix_market.h"
#include "api/cli/npy.h"
#include "api/cli/table.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A read error looks like the end of the file to the readers, which would blame the content. */
static bool finish_step(const input *in, bool succeeded, failure *why)
{
    if (in->gzip_fault)
        return REFUSE(why, "%s", in->gzip_fault);
    return ferror(in->file) ? REFUSE(why, "cannot read: %s", strerror(errno)) : succeeded;
}

static bool read_header(input *in, const table_options *options, failure *why)
{
    if (!format_detect(in->stream, &in->format, why))
        return false;
    if (in->format == FORMAT_TABLE)
        return table_read_header(in, options, why);
    if (options->separator || options->decimal || options->has_skip_rows || options->has_skip_columns)
        return REFUSE(why,
                      "--separator, --decimal, --skip-rows and --skip-columns are for tables, and this is %s",
                      in->format == FORMAT_NPY ? ".npy" : "Matrix Market");
    return in->format == FORMAT_NPY ? npy_read_header(in, why) : market_read_header(in, why);
}

bool input_read_header(input *in, FILE *file, const table_options *options, failure *why)
{
    *in = (input){.file = file, .stream = file};
    if (ungetc(getc(file), file) == GZIP_FIRST_BYTE)
        in->stream = gzip_open(file, &in->gzip_fault);
    if (!in->stream)
        return REFUSE(why, "out of memory");
    return finish_step(in, read_header(in, options, why), why);
}

void input_end(input *in)
{
    table_end(&in->table);
    if (in->stream && in->stream != in->file)
        fclose(in->stream);
    in->stream = NULL;
}

bool input_read_entries(input *in, failure *why)
{
    const bool sound = in->format == FORMAT_NPY      ? npy_read_entries(in, why)
                       : in->format == FORMAT_MARKET ? market_read_entries(in, why)
                                                     : table_read_entries(in, why);
    table_end(&in->table);
    if (finish_step(in, sound, why))
        return true;
    free(in->matrix.data);
    in->matrix.data = NULL;
    return false;
}

bool input_declare(input *in, resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch, failure *why)
{
    /* Empty axes count as 1, as in NumPy, so that strides cannot overflow either. */
    const int64_t axes[] = {rows, cols, batch};
    const size_t size = resla_dtype_size(dtype);
    int64_t bytes = (int64_t)(in->stored.size > size ? in->stored.size : size);
    for (int i = 0; i < 3; i++)
        if (axes[i] > 0 && __builtin_mul_overflow(bytes, axes[i], &bytes))
            return REFUSE(why,
                          "the declared size, with matrices of %" PRId64 " x %" PRId64
                          ", is more than any memory holds",
                          rows, cols);
    in->matrix = resla_colmajor(NULL, dtype, rows, cols, batch);
    return true;
}

double packed_bytes(const resla_matrix *matrix)
{
    return (double)matrix->rows * (double)matrix->cols * (double)matrix->batch *
           (double)resla_dtype_size(matrix->dtype);
}

bool packed_allocate(resla_matrix *matrix, failure *why)
{
    const size_t count = (size_t)matrix->batch * (size_t)matrix->rows * (size_t)matrix->cols;
    matrix->data = calloc(count ? count : 1, resla_dtype_size(matrix->dtype));
    return matrix->data || REFUSE(why, "out of memory for %.0f bytes", packed_bytes(matrix));
}
