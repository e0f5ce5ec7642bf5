/* Reading a matrix as the resla program does, with the checks that hold for every format. */
#ifndef RESLA_TESTS_FUZZ_READING_H
#define RESLA_TESTS_FUZZ_READING_H

#include "api/cli/input.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/heap.h"

typedef struct reading {
    bool sound;
    input in; /* the caller frees its matrix's data */
    failure why;
    heap_use heap;
} reading;

/* Closes the stream. */
reading read_matrix(FILE *stream);

/* With these line ends, and from a pipe, a text gives the same matrix or message. */
void check_line_ends(bytes file, const char *end, const reading *first);

int64_t element_count(const resla_matrix *m);

/* Elements are numbered in C order, whatever the strides. */
const void *element_at(const resla_matrix *m, int64_t number);

/* Shapes and every bit of every element. */
bool same_matrix(const resla_matrix *a, const resla_matrix *b);

#endif
