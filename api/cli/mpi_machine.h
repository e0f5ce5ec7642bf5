/* The ranks on one machine, and how they share its GPUs. */
#ifndef RESLA_CLI_MPI_MACHINE_H
#define RESLA_CLI_MPI_MACHINE_H

#include "api/mpi/team.h"
#include <resla/context.h>

/* Collective: the ranks on this one's machine, for team_leave. */
team machine_team(const team *all);

/* Collective over those, which take the GPUs in turn. */
resla_status machine_create_context(const team *machine, resla_context **ctx, resla_options options);

#endif
