/* For tables of bad arguments. Each suite defines `arguments`, with members named as the library's messages
 * name them. */
#ifndef RESLA_TESTS_HARNESS_SPOIL_H
#define RESLA_TESTS_HARNESS_SPOIL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct bad_field {
    const char *name;
    size_t offset, size;
    int64_t value;
} bad_field;

#define FIELD(member) #member, offsetof(arguments, member), sizeof(((arguments *)NULL)->member)

/* Rows for an input matrix `a`, which every operation refuses. */
#define BAD_INPUT_FIELDS                                                                                     \
    {FIELD(a.data), 0}, {FIELD(a.dtype), 0}, {FIELD(a.dtype), 7}, {FIELD(a.flags), 1}, {FIELD(a.rows), -1},  \
        {FIELD(a.cols), -1}, {FIELD(a.batch), -1}, {FIELD(a.rows), INT64_MAX},                               \
        {FIELD(a.batch), INT64_MAX / 4}, {FIELD(a.col_stride), INT64_MAX / 2},                               \
    {                                                                                                        \
        FIELD(a.batch_stride), INT64_MIN                                                                     \
    }

static inline void spoil(void *arguments, const bad_field *field)
{
    const int32_t narrow = (int32_t)field->value;
    memcpy((char *)arguments + field->offset,
           field->size == sizeof narrow ? (const void *)&narrow : &field->value, field->size);
}

#endif
