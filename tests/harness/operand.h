/* One operand of a call: its arrangement in memory, where that memory is, and a host copy to look at. */
#ifndef RESLA_TESTS_HARNESS_OPERAND_H
#define RESLA_TESTS_HARNESS_OPERAND_H

#include <resla/resla.h>
#include <stdbool.h>

/* The first two fill their allocation exactly, so that memory checkers see any overrun. The others start one
 * element into it, which also breaks any alignment beyond the element's. */
typedef enum arrangement {
    COLUMN_MAJOR,
    ROW_MAJOR,
    PADDED_COLUMNS, /* and gaps between the matrices */
    PADDED_ROWS,
    SCATTERED,   /* no stride is one */
    INTERLEAVED, /* the batch stride is one */
    REVERSED,    /* all strides are negative; for inputs only */
    ARRANGEMENTS
} arrangement;

/* Input gaps hold NaN, which spreads if it is read. Outputs start huge but finite, so that an entry left
 * unwritten passes neither for a result nor for a NaN. */
enum { INPUT_FILL = 0xff, OUTPUT_FILL = 0x7f };

typedef struct operand {
    resla_matrix view;   /* for the library */
    resla_matrix mirror; /* the same view of `host` */
    char *host;
    char *resident; /* from resla_alloc; NULL if the library works on `host` itself */
    size_t bytes;
    int fill;
} operand;

const char *arrangement_name(arrangement how);

/* Takes type and shape from `like`. All its bytes are `fill`. */
operand operand_new(resla_matrix like, arrangement how, bool resident, int fill);
void operand_free(operand *x);

/* Sets every byte to the fill again, in both copies. */
void operand_clear(const operand *x);
void operand_upload(const operand *x);
void operand_download(const operand *x);

/* Room in which small resident operands are put together, so that one download fetches them all. It is zeroed
 * where that gains nothing. */
operand operand_for_gathering(const operand *const *all, int count);
void operands_download(const operand *const *all, int count, const operand *gathered);

/* A caller's workspace between guards. It starts as NaN, and is aligned to 16 bytes and no more. */
typedef struct guarded_workspace {
    operand room;
    void *data;
    size_t size;
} guarded_workspace;

guarded_workspace guarded_new(size_t size);
/* Expects the guards to be untouched. */
void guarded_free(guarded_workspace *w, const char *label);

/* These look at the host copy. */
bool operand_is_untouched(const operand *x);
bool operand_gaps_are_untouched(const operand *x);

/* Whether two host views of one type and shape have the same bits. */
bool same_bits(const resla_matrix *x, const resla_matrix *y);

#endif
