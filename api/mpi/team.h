/* The ranks of a communicator, and what they say to one another. An error in MPI ends the job, since the
 * ranks could not agree on it, so nothing here returns one. */
#ifndef RESLA_API_MPI_TEAM_H
#define RESLA_API_MPI_TEAM_H

#include <mpi.h>
#include <stddef.h>

typedef struct team {
    MPI_Comm comm;
    int rank, size;
} team;

team team_of(MPI_Comm comm);

/* Frees the communicator. */
void team_leave(team *all);

/* Of any size. Broadcasts are from rank 0. */
void team_send(const team *all, int to, const void *data, size_t bytes);
void team_receive(const team *all, int from, void *data, size_t bytes);
void team_broadcast(const team *all, void *data, size_t bytes);

int team_least(const team *all, int value);

/* Zero if every rank's `code` is. Otherwise every rank gets the code of the first that failed, and in `text`,
 * which has `size` bytes, that rank's number and text. */
int team_agree(const team *all, int code, char *text, size_t size);

#endif
