/* resla-mpi svd: each rank reads, solves and writes its own rows. */
#ifndef RESLA_CLI_MPI_COMMAND_H
#define RESLA_CLI_MPI_COMMAND_H

#include "api/cli/failure.h"
#include "api/cli/request.h"
#include "api/mpi/team.h"

/* Both are collective, and give every rank the same outcome. */
static inline bool ranks_agree(const team *all, bool succeeded, failure *why)
{
    return !team_agree(all, !succeeded, why->text, sizeof why->text) && succeeded;
}

bool mpi_command(const team *all, const svd_request *request, failure *why);

#endif
