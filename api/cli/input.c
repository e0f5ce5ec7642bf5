#include "api/cli/input.h"

#include "api/cli/matrix_market.h"
#include "api/cli/npy.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A read error looks like the end of the file to the readers, which would blame the content. */
static bool finish_step(const input *in, bool succeeded, failure *why)
{
    return ferror(in->stream) ? REFUSE(why, "cannot read: %s", strerror(errno)) : succeeded;
}

bool input_read_header(input *in, FILE *stream, failure *why)
{
    *in = (input){.stream = stream};
    const int first = ungetc(getc(stream), stream);
    if (first == EOF)
        return finish_step(in, REFUSE(why, "the file is empty"), why);
    in->is_npy = first == (unsigned char)NPY_MAGIC[0];
    return finish_step(in, in->is_npy ? npy_read_header(in, why) : market_read_header(in, why), why);
}

bool input_read_entries(input *in, failure *why)
{
    if (finish_step(in, in->is_npy ? npy_read_entries(in, why) : market_read_entries(in, why), why))
        return true;
    free(in->matrix.data);
    in->matrix.data = NULL;
    return false;
}

bool input_declare(input *in, resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch, failure *why)
{
    /* Empty axes count as 1, as in NumPy, so that strides cannot overflow either. */
    const int64_t axes[] = {rows, cols, batch};
    int64_t bytes = (int64_t)resla_dtype_size(dtype);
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
