/* A file is the magic string, two bytes of version, the header's length, the header and the data. The header
 * is a Python dictionary such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }. */
#include "api/cli/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "data is read and written as it lies in memory");

enum {
    MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    /* A matrix's header is under 200 bytes before padding. */
    HEADER_LIMIT = 1 << 20
};

typedef struct header {
    char descr[32];
    bool structured, fortran_order;
    int axes;
    int64_t shape[3]; /* the first three axes */
} header;

static void skip_space(const char **at)
{
    while (isspace((unsigned char)**at))
        ++*at;
}

static bool accept(const char **at, const char *token)
{
    skip_space(at);
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool parse_string(const char **at, char *string, size_t size)
{
    if (!accept(at, "'") && !accept(at, "\""))
        return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end)
        return false;
    snprintf(string, size, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool parse_shape(const char **at, header *h)
{
    if (!accept(at, "("))
        return false;
    for (h->axes = 0; !accept(at, ")");) {
        if (!isdigit((unsigned char)**at))
            return false;
        /* A length that overflows becomes the largest, and is refused as too large. */
        char *end = NULL;
        const int64_t length = strtoll(*at, &end, 10);
        if (h->axes < 3)
            h->shape[h->axes] = length;
        h->axes++;
        *at = end + (*end == 'L'); /* Python 2's long integers */
        if (!accept(at, ","))
            return accept(at, ")");
    }
    return true;
}

enum { HAS_DESCR = 1, HAS_ORDER = 2, HAS_SHAPE = 4, HAS_ALL = 7 };

/* Returns the key's bit, or 0 on failure. */
static int parse_item(const char **at, header *h)
{
    char key[32];
    if (!parse_string(at, key, sizeof key) || !accept(at, ":"))
        return 0;
    if (strcmp(key, "descr") == 0) {
        h->structured = accept(at, "[");
        return !h->structured && parse_string(at, h->descr, sizeof h->descr) ? HAS_DESCR : 0;
    }
    if (strcmp(key, "fortran_order") == 0) {
        h->fortran_order = accept(at, "True");
        return h->fortran_order || accept(at, "False") ? HAS_ORDER : 0;
    }
    return strcmp(key, "shape") == 0 && parse_shape(at, h) ? HAS_SHAPE : 0;
}

static bool parse_dictionary(const char *at, header *h)
{
    if (!accept(&at, "{"))
        return false;
    int keys = 0;
    while (!accept(&at, "}")) {
        const int key = parse_item(&at, h);
        if (!key || (keys & key) || (!accept(&at, ",") && *at != '}'))
            return false;
        keys |= key;
    }
    skip_space(&at);
    return keys == HAS_ALL && *at == '\0';
}

static bool read_header_bytes(FILE *stream, void *to, size_t bytes, failure *why)
{
    return fread(to, 1, bytes, stream) == bytes ||
           REFUSE(why, "the file ends within the .npy header; it is truncated");
}

static bool read_dictionary(FILE *stream, header *h, failure *why)
{
    unsigned char start[MAGIC_BYTES + 2];
    if (!read_header_bytes(stream, start, sizeof start, why))
        return false;
    const int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return REFUSE(why, ".npy version %d.%d is not supported; 1.0, 2.0 and 3.0 are", major, minor);
    uint32_t length = 0;
    if (!read_header_bytes(stream, &length, major == 1 ? 2 : 4, why))
        return false;
    if (length > HEADER_LIMIT)
        return REFUSE(why, "a .npy header of %" PRIu32 " bytes is too long to describe a matrix", length);

    char *dictionary = calloc((size_t)length + 1, 1);
    if (!dictionary)
        return REFUSE(why, "out of memory");
    bool sound = read_header_bytes(stream, dictionary, length, why);
    if (sound && !parse_dictionary(dictionary, h))
        sound = h->structured ? REFUSE(why, "the array has a structured dtype; save one field of it")
                              : REFUSE(why, "the .npy header is malformed: %.*s",
                                       (int)strcspn(dictionary, "}\n") + 1, dictionary);
    free(dictionary);
    return sound;
}

static int64_t data_bytes(const input *in)
{
    return in->matrix.batch * in->matrix.rows * in->matrix.cols * (int64_t)in->stored.size;
}

static bool check_length(const input *in, int64_t found, failure *why)
{
    const int64_t declared = data_bytes(in);
    if (found < declared)
        return REFUSE(why,
                      "the file holds %" PRId64 " of the %" PRId64
                      " bytes of data that its header declares; it is truncated",
                      found, declared);
    return found == declared ||
           REFUSE(why, "the file goes on after the %" PRId64 " bytes of data that its header declares",
                  declared);
}

/* The length of a pipe or of gzip data is checked as it is read. */
static bool check_length_ahead(const input *in, failure *why)
{
    const off_t here = in->stream == in->file ? ftello(in->stream) : -1;
    if (here < 0 || fseeko(in->stream, 0, SEEK_END) != 0)
        return true;
    const off_t end = ftello(in->stream);
    if (fseeko(in->stream, here, SEEK_SET) != 0)
        return REFUSE(why, "cannot seek back to the data");
    return check_length(in, end - here, why);
}

bool npy_read_header(input *in, failure *why)
{
    header h = {0};
    if (!read_dictionary(in->stream, &h, why) || !npy_type_find(&in->stored, h.descr, why))
        return false;
    const resla_dtype dtype = in->stored.solved_as;
    if (h.axes != 2 && h.axes != 3)
        return REFUSE(why,
                      "the array is %d-dimensional; reshape it to (rows, columns) or (batch, rows, columns)",
                      h.axes);
    in->batched = h.axes == 3;
    const int64_t batch = in->batched ? h.shape[0] : 1, rows = h.shape[h.axes - 2],
                  cols = h.shape[h.axes - 1];
    if (!input_declare(in, dtype, rows, cols, batch, why))
        return false;
    if (!h.fortran_order) {
        in->matrix = resla_rowmajor(NULL, dtype, rows, cols, batch);
    } else if (batch > 1) {
        in->matrix.batch_stride = 1;
        in->matrix.row_stride = batch;
        in->matrix.col_stride = batch * rows;
    }
    return check_length_ahead(in, why);
}

static bool read_converted(input *in, size_t *found, failure *why)
{
    unsigned char chunk[1 << 14]; /* a multiple of every type's size */
    char *to = in->matrix.data;
    for (size_t left = (size_t)data_bytes(in), got = sizeof chunk; left > 0 && got == sizeof chunk;
         left -= got) {
        got = fread(chunk, 1, left < sizeof chunk ? left : sizeof chunk, in->stream);
        const size_t count = got / in->stored.size;
        if (!npy_type_convert(&in->stored, chunk, count, to))
            return REFUSE(why, "an entry is too large for a double; scale the array down");
        to += count * resla_dtype_size(in->matrix.dtype);
        *found += got;
    }
    return true;
}

bool npy_read_entries(input *in, failure *why)
{
    if (!packed_allocate(&in->matrix, why))
        return false;
    size_t found = 0;
    if (npy_type_is_native(&in->stored))
        found = fread(in->matrix.data, 1, (size_t)data_bytes(in), in->stream);
    else if (!read_converted(in, &found, why))
        return false;
    return check_length(in, (int64_t)found + (getc(in->stream) != EOF), why);
}

bool npy_write_header(FILE *stream, const npy_array *array)
{
    char dictionary[NPY_HEADER_BYTES];
    int used = snprintf(dictionary, sizeof dictionary, "{'descr': '<%s', 'fortran_order': False, 'shape': (",
                        npy_type_of(array->dtype)->code);
    for (int i = 0; i < array->axes; i++)
        used += snprintf(dictionary + used, sizeof dictionary - (size_t)used, "%s%" PRId64, i ? ", " : "",
                         array->shape[i]);
    snprintf(dictionary + used, sizeof dictionary - (size_t)used, "%s), }", array->axes == 1 ? "," : "");

    /* Spaces and a newline pad the header. */
    const int length = NPY_HEADER_BYTES - (MAGIC_BYTES + 4);
    return fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, length, 0, length - 1, dictionary) ==
           NPY_HEADER_BYTES;
}
