#include "api/cli/mpi_machine.h"

#include <stdbool.h>

team machine_team(const team *all)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split_type(all->comm, MPI_COMM_TYPE_SHARED, all->rank, MPI_INFO_NULL, &comm);
    return team_of(comm);
}

/* Each asks for the GPU of its own number, so the first that is refused has the number of GPUs. */
resla_status machine_create_context(const team *machine, resla_context **ctx, resla_options options)
{
    options.device = machine->rank;
    const resla_status status = resla_create(ctx, &options);
    const bool refused = status == RESLA_ERROR_ARGUMENT;
    const int gpus = team_least(machine, refused ? machine->rank : machine->size);
    if (!refused || gpus == 0)
        return status;
    options.device = machine->rank % gpus;
    return resla_create(ctx, &options);
}
