/* The number types of .npy, and turning each into one of the four that are solved. */
#ifndef RESLA_CLI_NPY_TYPE_H
#define RESLA_CLI_NPY_TYPE_H

#include "api/cli/failure.h"
#include <resla/resla.h>

typedef struct npy_type {
    const char *code, *name; /* such as "f4" and "float32" */
    size_t size;
    resla_dtype solved_as;
    bool big_endian;
} npy_type;

bool npy_type_find(npy_type *type, const char *descr, failure *why);
const npy_type *npy_type_of(resla_dtype dtype);

/* Whether the file's bytes are the solver's. */
bool npy_type_is_native(const npy_type *type);

/* Overwrites `from`. False if a number is too large for a double. */
bool npy_type_convert(const npy_type *type, unsigned char *from, size_t count, void *to);

#endif
