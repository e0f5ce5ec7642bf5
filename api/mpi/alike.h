/* Whether the ranks ask for the same thing. */
#ifndef RESLA_API_MPI_ALIKE_H
#define RESLA_API_MPI_ALIKE_H

#include "api/mpi/inside.h"
#include "api/mpi/team.h"

/* Collective. Fails on a rank whose call differs from rank 0's, naming the field. */
resla_status check_alike(const team *all, const share *mine, message *error);

#endif
