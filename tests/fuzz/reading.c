#include "tests/fuzz/reading.h"

#include "tests/fuzz/target.h"
#include <string.h>

int64_t element_count(const resla_matrix *m)
{
    return m->batch * m->rows * m->cols;
}

static int64_t offset_of(const resla_matrix *m, int64_t number)
{
    return number % m->cols * m->col_stride + number / m->cols % m->rows * m->row_stride +
           number / m->cols / m->rows * m->batch_stride;
}

const void *element_at(const resla_matrix *m, int64_t number)
{
    return (const char *)m->data + offset_of(m, number) * (int64_t)resla_dtype_size(m->dtype);
}

bool same_matrix(const resla_matrix *a, const resla_matrix *b)
{
    bool same = a->dtype == b->dtype && a->rows == b->rows && a->cols == b->cols && a->batch == b->batch;
    for (int64_t i = 0; same && i < element_count(a); i++)
        same = memcmp(element_at(a, i), element_at(b, i), resla_dtype_size(a->dtype)) == 0;
    return same;
}

static void check_header(const input *in)
{
    const resla_matrix *m = &in->matrix;
    REQUIRE(!m->data && resla_dtype_size(m->dtype) > 0);
    REQUIRE(m->rows >= 0 && m->cols >= 0 && m->batch >= 0 && (in->batched || m->batch == 1));
    REQUIRE(packed_bytes(m) <= 0x1p63 && in->staging_bytes >= 0);
}

/* The strides give every element a place of its own. */
static void check_packed(const resla_matrix *m)
{
    static bool taken[HEAP_LIMIT];
    REQUIRE(m->data && packed_bytes(m) <= HEAP_LIMIT);
    memset(taken, 0, (size_t)element_count(m));
    for (int64_t i = 0; i < element_count(m); i++) {
        const int64_t offset = offset_of(m, i);
        REQUIRE(offset >= 0 && offset < element_count(m) && !taken[offset]);
        taken[offset] = true;
    }
}

reading read_matrix(FILE *stream)
{
    reading r = {0};
    if (input_read_header(&r.in, stream, &(table_options){0}, &r.why)) {
        check_header(&r.in);
        /* What the program weighs against its memory, and the one element of an empty matrix. */
        const double announced =
            packed_bytes(&r.in.matrix) + r.in.staging_bytes + (double)resla_dtype_size(r.in.matrix.dtype);
        heap_begin();
        r.sound = input_read_entries(&r.in, &r.why);
        r.heap = heap_end();
        REQUIRE(r.heap.by_calloc + r.heap.by_realloc <= announced * (1 + 1e-15));
    }
    input_end(&r.in);
    fclose(stream);
    if (r.sound)
        check_packed(&r.in.matrix);
    else
        REQUIRE(is_message(r.why.text) && !r.in.matrix.data);
    return r;
}

void check_line_ends(bytes file, const char *end, const reading *first)
{
    const bytes saved = bytes_with_line_ends(file, end);
    bytes rest = saved;
    const reading other = read_matrix(bytes_open_as_pipe(&rest));
    /* The format is told from a fixed number of bytes. */
    if (other.in.format == first->in.format) {
        REQUIRE(other.sound == first->sound && other.in.not_finite_line == first->in.not_finite_line);
        REQUIRE(other.sound ? same_matrix(&other.in.matrix, &first->in.matrix)
                            : strcmp(other.why.text, first->why.text) == 0);
    }
    free(other.in.matrix.data);
    free(saved.data);
}
