/* What resla and resla-mpi say for themselves: help, failures and the exit status. */
#ifndef RESLA_CLI_PROGRAM_H
#define RESLA_CLI_PROGRAM_H

#include "api/cli/failure.h"

typedef struct program {
    const char *name;
    bool distributed;
    const char *summary;     /* the help, before the options that both programs have */
    const char *own_options; /* and after them */
} program;

void program_print_help(const program *self);
void program_print_version(const program *self);

/* Each prints what went wrong, if anything, and returns the exit status. */
int program_refuse_usage(const program *self, const failure *why);
int program_finish(const program *self, bool done, failure *why);

#endif
