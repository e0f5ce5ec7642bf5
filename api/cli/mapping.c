#include "api/cli/mapping.h"

#include <stdlib.h>
#include <sys/mman.h>

void *mapping_open(mapping *map, int file, size_t header_bytes, size_t bytes, bool writable)
{
    const size_t all = header_bytes + bytes;
    char *start = mmap(NULL, all, writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        return NULL;
    *map = (mapping){start, all};
    return start + header_bytes;
}

void mapping_close_or_free(const mapping *map, void *data)
{
    if (map->start)
        munmap(map->start, map->bytes);
    else
        free(data);
}
