/* The table reader, and gzip. Neither line ends nor packing make a difference, even to a message. An accepted
 * table is finite, accounts for its every line, and survives being written again as a spreadsheet would. */
#include "api/cli/gzip.h"
#include "tests/fuzz/reading.h"
#include "tests/fuzz/target.h"
#include <math.h>
#include <zlib.h>

/* Printing and parsing more would take most of the time. */
enum { MAX_REWRITTEN = 64 };

static void check_gzipped(bytes file, const reading *first)
{
    enum { SMALL_GZIP_WINDOW = 9 + 16 };
    z_stream z = {.next_in = (Bytef *)file.data, .avail_in = (uInt)file.size};
    REQUIRE(deflateInit2(&z, 1, Z_DEFLATED, SMALL_GZIP_WINDOW, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    z.avail_out = (uInt)deflateBound(&z, file.size) + 32;
    char *packed = malloc(z.avail_out);
    z.next_out = (Bytef *)packed;
    REQUIRE(deflate(&z, Z_FINISH) == Z_STREAM_END);
    const reading whole = read_matrix(bytes_open((bytes){packed, z.total_out}));
    REQUIRE(whole.sound == first->sound);
    REQUIRE(whole.sound ? same_matrix(&whole.in.matrix, &first->in.matrix)
                        : strcmp(whole.why.text, first->why.text) == 0);
    REQUIRE(!read_matrix(bytes_open((bytes){packed, z.total_out - 1})).sound);
    free(whole.in.matrix.data);
    free(packed);
    deflateEnd(&z);
}

/* A cell in quotes may span lines. */
static void check_lines(bytes file, const input *in)
{
    const bytes plain = bytes_with_line_ends(file, "\n");
    int64_t lines = plain.data[plain.size - 1] != '\n';
    for (size_t i = 0; i < plain.size; i++)
        lines += plain.data[i] == '\n';
    const table *t = &in->table;
    const int64_t counted = t->layout.first_row + in->matrix.rows + t->grid.empty_rows + t->grid.comments;
    REQUIRE(counted == lines || (counted < lines && strchr(plain.data, '"')));
    free(plain.data);
}

static void check_round_trip(const resla_matrix *m)
{
    bytes written;
    FILE *stream = bytes_create(&written);
    fputs("A title\n\nname", stream);
    for (int64_t col = 0; col < m->cols; col++)
        fputs(";x", stream);
    for (int64_t at = 0; at < element_count(m); at++) {
        char number[32];
        snprintf(number, sizeof number, "%.16e", *(const double *)element_at(m, at));
        *strchr(number, '.') = ',';
        fprintf(stream, "%s;%s", at % m->cols ? "" : "\r\n\"a;b\"", number);
    }
    fclose(stream);
    const reading again = read_matrix(bytes_open(written));
    REQUIRE(again.sound && same_matrix(&again.in.matrix, m));
    free(again.in.matrix.data);
    free(written.data);
}

static void check_table(bytes file, const reading *first)
{
    const resla_matrix *m = &first->in.matrix;
    check_gzipped(file, first);
    /* The message about a NUL counts bytes. */
    if (!memchr(file.data, '\0', file.size))
        check_line_ends(file, "\r\n", first);
    if (!first->sound)
        return;
    REQUIRE(m->rows > 0 && m->cols > 0);
    for (size_t i = 0; i < (size_t)packed_bytes(m) / sizeof(double); i++)
        REQUIRE(isfinite(((const double *)m->data)[i]));
    check_lines(file, &first->in);
    if (m->dtype == RESLA_F64 && element_count(m) <= MAX_REWRITTEN)
        check_round_trip(m);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const bytes file = {(char *)data, size};
    const reading first = read_matrix(bytes_open(file));
    if (first.in.format == FORMAT_TABLE && data[0] != GZIP_FIRST_BYTE)
        check_table(file, &first);
    free(first.in.matrix.data);
    return 0;
}
