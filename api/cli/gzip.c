#define _GNU_SOURCE
#include "api/cli/gzip.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <zlib.h>

/* Added to the window's bits, this asks zlib for gzip's wrapper. */
enum { GZIP_WRAPPER = 16 };

typedef struct gzip {
    FILE *packed;
    const char **fault;
    z_stream z;
    bool between_members; /* bgzip writes many, and so does cat */
    unsigned char buffer[1 << 14];
} gzip;

static ssize_t fail(const gzip *g, const char *fault)
{
    if (!ferror(g->packed))
        *g->fault = fault;
    return -1;
}

static ssize_t read_unpacked(void *cookie, char *to, size_t size)
{
    gzip *g = cookie;
    const uInt room = size < INT_MAX ? (uInt)size : INT_MAX;
    g->z.next_out = (Bytef *)to;
    g->z.avail_out = room;
    while (room > 0 && g->z.avail_out == room) {
        if (g->z.avail_in == 0) {
            g->z.next_in = g->buffer;
            g->z.avail_in = (uInt)fread(g->buffer, 1, sizeof g->buffer, g->packed);
        }
        if (g->z.avail_in == 0)
            return g->between_members && !ferror(g->packed) ? 0 : fail(g, "the gzip data is truncated");
        const int status = inflate(&g->z, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return fail(g, status == Z_MEM_ERROR ? "out of memory" : "the gzip data is damaged");
        g->between_members = status == Z_STREAM_END;
        if (g->between_members)
            inflateReset(&g->z);
    }
    return room - g->z.avail_out;
}

static int close_unpacked(void *cookie)
{
    gzip *g = cookie;
    inflateEnd(&g->z);
    free(g);
    return 0;
}

FILE *gzip_open(FILE *packed, const char **fault)
{
    gzip *g = calloc(1, sizeof *g);
    if (!g)
        return NULL;
    g->packed = packed;
    g->fault = fault;
    const cookie_io_functions_t functions = {.read = read_unpacked, .close = close_unpacked};
    FILE *stream =
        inflateInit2(&g->z, MAX_WBITS + GZIP_WRAPPER) == Z_OK ? fopencookie(g, "r", functions) : NULL;
    if (!stream)
        close_unpacked(g);
    return stream;
}
