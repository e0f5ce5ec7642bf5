/* resla svd: read, solve, report and write. */
#ifndef RESLA_CLI_SVD_COMMAND_H
#define RESLA_CLI_SVD_COMMAND_H

#include "api/cli/failure.h"
#include "api/cli/request.h"

bool svd_command(const svd_request *request, failure *why);

#endif
