/* Why a step of the program failed. Only main prints it. */
#ifndef RESLA_CLI_FAILURE_H
#define RESLA_CLI_FAILURE_H

#include <stdbool.h>

typedef struct failure {
    char text[2048];
} failure;

/* The arguments may include the old text. Control characters, which may come from a file, become '?'. */
void failure_set(failure *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the text and evaluates to false. */
#define REFUSE(why, ...) (failure_set(why, __VA_ARGS__), false)

#endif
