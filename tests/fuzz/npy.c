/* The .npy reader. A pipe reads as a file does, and an accepted file has exactly its data's length and
 * survives being written again. */
#include "api/cli/npy.h"
#include "tests/fuzz/reading.h"
#include "tests/fuzz/target.h"
#include <string.h>

static void check_pipe(bytes file, const reading *first)
{
    const reading piped = read_matrix(bytes_open_as_pipe(&file));
    REQUIRE(piped.sound == first->sound);
    REQUIRE(!piped.sound || same_matrix(&piped.in.matrix, &first->in.matrix));
    free(piped.in.matrix.data);
}

static void check_length(bytes file, const input *in)
{
    const resla_matrix *m = &in->matrix;
    const size_t size = (size_t)element_count(m) * in->stored.size;
    REQUIRE(size < file.size);
    REQUIRE(!npy_type_is_native(&in->stored) || memcmp(m->data, file.data + file.size - size, size) == 0);
    const reading cut = read_matrix(bytes_open((bytes){file.data, file.size - 1}));
    REQUIRE(!cut.sound && strstr(cut.why.text, "truncated"));
}

static void check_round_trip(const input *in)
{
    const resla_matrix *m = &in->matrix;
    const npy_array array = in->batched ? (npy_array){m->dtype, 3, {m->batch, m->rows, m->cols}}
                                        : (npy_array){m->dtype, 2, {m->rows, m->cols}};
    bytes written;
    FILE *stream = bytes_create(&written);
    REQUIRE(npy_write_header(stream, &array));
    for (int64_t i = 0; i < element_count(m); i++)
        fwrite(element_at(m, i), resla_dtype_size(m->dtype), 1, stream);
    fclose(stream);
    const reading again = read_matrix(bytes_open(written));
    REQUIRE(again.sound && again.in.batched == in->batched && same_matrix(&again.in.matrix, m));
    free(again.in.matrix.data);
    free(written.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < strlen(NPY_MAGIC) || memcmp(data, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
        return 0; /* the other targets' share */
    const bytes file = {(char *)data, size};
    const reading first = read_matrix(bytes_open(file));
    /* A file's length is known ahead, so it costs no more than it holds, with a double for each byte. */
    REQUIRE(first.heap.by_calloc <= (double)size * sizeof(double));
    check_pipe(file, &first);
    if (first.sound) {
        check_length(file, &first.in);
        check_round_trip(&first.in);
    }
    free(first.in.matrix.data);
    return 0;
}
