/* Words and numbers of a text file in which % starts a comment. Lines end in LF, CRLF or CR and may be of
 * any length, since only one word is held at a time. */
#ifndef RESLA_CLI_TEXT_H
#define RESLA_CLI_TEXT_H

#include "api/cli/failure.h"
#include <inttypes.h>
#include <stdio.h>

/* Room for any double written out in full, which takes up to 1077 characters. */
enum { TEXT_WORD_LIMIT = 16384 };

typedef struct text {
    FILE *stream;
    failure *why;
    int64_t line; /* from 1 */
    char word[TEXT_WORD_LIMIT + 1];
} text;

#define TEXT_REFUSE(t, ...)                                                                                  \
    (failure_set((t)->why, __VA_ARGS__), REFUSE((t)->why, "line %" PRId64 ": %s", (t)->line, (t)->why->text))

/* Skips white space, line ends included, and then the longest start of `prefix`, whose length it returns. */
size_t text_skip_prefix(text *t, const char *prefix);

/* Moves to the next word, over comments and blank lines. False at the end of the file, where t->line is
 * the last line. */
bool text_find_word(text *t);

/* The same within the current line. */
bool text_line_has_word(text *t);

/* Each of these reads the current line's next word, and calls it `what` if it is missing or wrong. */
bool text_read_word(text *t, const char *what);
bool text_read_count(text *t, const char *what, int64_t *count);

/* Takes C's decimal forms, nan and inf, and Fortran's 1.0D+00, 1.0Q+00 and 1.0+100. */
bool text_read_number(text *t, const char *what, double *number);

/* Refuses another word on the current line, which should have held only `what`. */
bool text_end_line(text *t, const char *what);

#endif
