/* Feeding the readers from memory, and running the real program in a scratch folder. */
#ifndef RESLA_TESTS_CLI_SUPPORT_H
#define RESLA_TESTS_CLI_SUPPORT_H

#include "api/cli/input.h"
#include "tests/support/matrix.h"
#include <check.h>
#include <string.h>
#include <sys/types.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define ASSERT_CONTAINS(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text)

TCase *market_tests(void);
TCase *npy_tests(void);
TCase *table_tests(void);
TCase *format_tests(void);
TCase *program_tests(void);
TCase *large_tests(void);

/* Both steps of reading, from a seekable stream or, for a few kilobytes, from a pipe. */
bool read_bytes(const void *bytes, size_t size, bool piped, input *in, failure *why);

/* A fixture that makes a new scratch folder the current one, and removes it. */
void enter_scratch(void);
void leave_scratch(void);

void write_text(const char *path, const char *text);

/* The start of a file, valid until the next call. */
const char *read_text(const char *path);

/* The sorted names in a folder, hidden ones too, each followed by a space. Valid until the next call. */
const char *listing(const char *folder);

typedef struct outcome {
    int status; /* minus the signal's number if one ended the program */
    char out[4096], err[4096];
} outcome;

/* How the shell starts the program, where $0 is this one's folder. It is resla unless a test changes it. */
extern const char *program_command;

/* Starts it with `arguments`, which the shell splits and may redirect, after the shell runs `setup`. */
pid_t program_start(const char *setup, const char *arguments);
outcome program_wait(pid_t pid);

/* Asserts the exit status, and that `expected` is in the standard output or, on failure, standard error. */
outcome program_expect(const char *arguments, int status, const char *expected);

#endif
