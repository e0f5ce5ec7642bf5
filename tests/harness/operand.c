#include "tests/harness/operand.h"

#include "tests/harness/harness.h"
#include "tests/support/matrix.h"

#include <stdlib.h>
#include <string.h>

/* On a card that processes share, each download waits for its turn, which takes longer than moving this much.
 */
enum { MAX_GATHERED_FLOATS = 1 << 18 };

const char *arrangement_name(arrangement how)
{
    static const char *const names[ARRANGEMENTS] = {
        "column-major", "row-major", "padded columns", "padded rows", "scattered", "interleaved", "reversed"};
    return names[how];
}

static resla_matrix with_strides(resla_matrix v, int64_t row, int64_t col, int64_t batch)
{
    v.row_stride = row;
    v.col_stride = col;
    v.batch_stride = batch;
    return v;
}

static resla_matrix arranged(resla_matrix v, arrangement how)
{
    const int64_t m = v.rows, n = v.cols;
    switch (how) {
    case COLUMN_MAJOR:
        return resla_colmajor(NULL, v.dtype, m, n, v.batch);
    case ROW_MAJOR:
        return resla_rowmajor(NULL, v.dtype, m, n, v.batch);
    case PADDED_COLUMNS:
        return with_strides(v, 1, m + 3, (m + 3) * n + 5);
    case PADDED_ROWS:
        return with_strides(v, n + 3, 1, (n + 3) * m + 5);
    case SCATTERED:
        return with_strides(v, 2, 2 * m + 1, (2 * m + 1) * n + 2);
    case INTERLEAVED:
        return with_strides(v, v.batch, v.batch * m, 1);
    default:
        return with_strides(v, -1, -m - 1, -(m + 1) * n - 1);
    }
}

operand operand_new(resla_matrix like, arrangement how, bool resident, int fill)
{
    const resla_matrix v = arranged(like, how);
    const int64_t size = (int64_t)resla_dtype_size(v.dtype), margin = how > ROW_MAJOR;
    const int64_t last = matrix_bytes(&v) == 0 ? 0
                                               : (v.rows - 1) * v.row_stride + (v.cols - 1) * v.col_stride +
                                                     (v.batch - 1) * v.batch_stride;
    const int64_t first = (margin + larger(-last, 0)) * size;
    operand x = {
        .view = v, .mirror = v, .bytes = (size_t)((llabs(last) + 1 + 2 * margin) * size), .fill = fill};
    x.host = must_alloc((int64_t)x.bytes, 1);
    if (resident) {
        void *memory = NULL;
        REQUIRE_OK(resla_alloc(context, &memory, x.bytes));
        x.resident = memory;
    }
    x.mirror.data = x.host + first;
    x.view.data = (resident ? x.resident : x.host) + first;
    operand_clear(&x);
    return x;
}

void operand_free(operand *x)
{
    free(x->host);
    if (x->resident)
        REQUIRE_OK(resla_free(context, x->resident));
    *x = (operand){0};
}

void operand_clear(const operand *x)
{
    if (x->host)
        memset(x->host, x->fill, x->bytes);
    operand_upload(x);
}

void operand_upload(const operand *x)
{
    if (x->resident)
        REQUIRE_OK(resla_copy(context, x->resident, x->host, x->bytes));
}

void operand_download(const operand *x)
{
    if (x->resident)
        REQUIRE_OK(resla_copy(context, x->host, x->resident, x->bytes));
}

static size_t resident_bytes(const operand *const *all, int count)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += all[i]->resident ? all[i]->bytes : 0;
    return bytes;
}

operand operand_for_gathering(const operand *const *all, int count)
{
    const int64_t floats = (int64_t)(resident_bytes(all, count) / sizeof(float));
    if (!on_gpu() || floats == 0 || floats > MAX_GATHERED_FLOATS)
        return (operand){0};
    return operand_new(resla_colmajor(NULL, RESLA_F32, floats, 1, 1), COLUMN_MAJOR, true, OUTPUT_FILL);
}

void operands_download(const operand *const *all, int count, const operand *gathered)
{
    if (gathered->bytes != resident_bytes(all, count)) {
        for (int i = 0; i < count; i++)
            operand_download(all[i]);
        return;
    }
    for (int i = 0; i < count; i++)
        if (all[i]->resident)
            REQUIRE_OK(resla_copy(context, gathered->resident + resident_bytes(all, i), all[i]->resident,
                                  all[i]->bytes));
    operand_download(gathered);
    for (int i = 0; i < count; i++)
        if (all[i]->resident)
            memcpy(all[i]->host, gathered->host + resident_bytes(all, i), all[i]->bytes);
}

static bool all_bytes_are(const char *bytes, size_t count, int fill)
{
    return count == 0 || (bytes[0] == (char)fill && memcmp(bytes, bytes + 1, count - 1) == 0);
}

bool operand_is_untouched(const operand *x)
{
    return all_bytes_are(x->host, x->bytes, x->fill);
}

/* The start of a stretch of consecutive elements: a whole column if it is contiguous, else one element. */
static int64_t stretch_offset(const resla_matrix *v, int64_t stretch, int64_t length)
{
    const int64_t in_column = v->rows / length, column = stretch / in_column;
    return (int64_t)resla_dtype_size(v->dtype) *
           (stretch % in_column * v->row_stride + column % v->cols * v->col_stride +
            column / v->cols * v->batch_stride);
}

bool operand_gaps_are_untouched(const operand *x)
{
    const resla_matrix *v = &x->mirror;
    if (x->bytes == matrix_bytes(v))
        return true;
    char *copy = memcpy(must_alloc((int64_t)x->bytes, 1), x->host, x->bytes);
    char *first = copy + ((char *)v->data - x->host);
    for (int64_t i = 0; i < v->rows * v->cols * v->batch; i++)
        memset(first + stretch_offset(v, i, 1), x->fill, resla_dtype_size(v->dtype));
    const bool untouched = all_bytes_are(copy, x->bytes, x->fill);
    free(copy);
    return untouched;
}

bool same_bits(const resla_matrix *x, const resla_matrix *y)
{
    if (matrix_bytes(x) == 0)
        return matrix_bytes(y) == 0;
    const int64_t length = x->row_stride == 1 && y->row_stride == 1 ? x->rows : 1;
    for (int64_t i = 0; i < x->rows / length * x->cols * x->batch; i++)
        if (memcmp((char *)x->data + stretch_offset(x, i, length),
                   (char *)y->data + stretch_offset(y, i, length),
                   (size_t)length * resla_dtype_size(x->dtype)) != 0)
            return false;
    return true;
}

enum { GUARD_BYTES = 4096 + 16 };

guarded_workspace guarded_new(size_t size)
{
    const int64_t floats = (int64_t)((GUARD_BYTES + size + GUARD_BYTES) / sizeof(float));
    const operand room =
        operand_new(resla_colmajor(NULL, RESLA_F32, floats, 1, 1), COLUMN_MAJOR, true, INPUT_FILL);
    return (guarded_workspace){room, room.resident + GUARD_BYTES, size};
}

void guarded_free(guarded_workspace *w, const char *label)
{
    operand_download(&w->room);
    memset(w->room.host + GUARD_BYTES, w->room.fill, w->size);
    EXPECT(operand_is_untouched(&w->room), "%s: wrote outside a workspace of %zu bytes", label, w->size);
    operand_free(&w->room);
}
