/* A file's data used where it lies, so that it need not fit in memory. */
#ifndef RESLA_CLI_MAPPING_H
#define RESLA_CLI_MAPPING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct mapping {
    void *start; /* NULL if nothing is mapped */
    size_t bytes;
} mapping;

/* Maps `bytes` after a header that is not empty, and returns their address. NULL sets errno. */
void *mapping_open(mapping *map, int file, size_t header_bytes, size_t bytes, bool writable);

/* Gives back data that came from this mapping or, if there is none, from the heap. */
void mapping_close_or_free(const mapping *map, void *data);

#endif
