#include "api/cli/csv_writer.h"

#include <errno.h>
#include <float.h>

bool csv_write_matrix(FILE *csv, FILE *data, resla_dtype dtype, int64_t rows, int64_t cols)
{
    const bool single = resla_real_dtype(dtype) == RESLA_F32;
    const int digits = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int64_t at = 0; at < rows * cols && !ferror(csv); at++) {
        union {
            float f[2];
            double d[2];
        } number;
        if (fread(&number, resla_dtype_size(dtype), 1, data) != 1) {
            errno = EIO;
            return false;
        }
        fprintf(csv, "%.*g", digits, single ? number.f[0] : number.d[0]);
        if (dtype != resla_real_dtype(dtype))
            fprintf(csv, "%+.*gj", digits, single ? number.f[1] : number.d[1]);
        putc((at + 1) % cols ? ',' : '\n', csv);
    }
    return !ferror(csv);
}
