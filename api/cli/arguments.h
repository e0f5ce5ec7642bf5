/* The command line of resla and of resla-mpi. */
#ifndef RESLA_CLI_ARGUMENTS_H
#define RESLA_CLI_ARGUMENTS_H

#include "api/cli/program.h"
#include "api/cli/request.h"

typedef struct arguments {
    bool help, version, has_command, has_sketch_option;
    svd_request request;
} arguments;

bool arguments_parse(arguments *args, const program *self, int argc, char **argv, failure *why);

#endif
