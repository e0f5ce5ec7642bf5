#include "api/mpi/team.h"

#include <stdio.h>
#include <string.h>

/* MPI counts in int. Pieces this large already travel at full speed. */
enum { PIECE_BYTES = 1 << 20 };

team team_of(MPI_Comm comm)
{
    team all = {.comm = comm};
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm, &all.rank);
    MPI_Comm_size(comm, &all.size);
    return all;
}

void team_leave(team *all)
{
    MPI_Comm_free(&all->comm);
}

static int piece(size_t left)
{
    return left < PIECE_BYTES ? (int)left : PIECE_BYTES;
}

void team_send(const team *all, int to, const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Send((const char *)data + at, piece(bytes - at), MPI_BYTE, to, 0, all->comm);
}

void team_receive(const team *all, int from, void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Recv((char *)data + at, piece(bytes - at), MPI_BYTE, from, 0, all->comm, MPI_STATUS_IGNORE);
}

void team_broadcast(const team *all, void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Bcast((char *)data + at, piece(bytes - at), MPI_BYTE, 0, all->comm);
}

int team_least(const team *all, int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, all->comm);
    return value;
}

static void prepend_rank(int rank, char *text, size_t size)
{
    char prefix[32];
    const size_t length = (size_t)snprintf(prefix, sizeof prefix, "rank %d: ", rank);
    memmove(text + length, text, size - length);
    memcpy(text, prefix, length);
    text[size - 1] = '\0';
}

int team_agree(const team *all, int code, char *text, size_t size)
{
    const int first = team_least(all, code ? all->rank : all->size);
    if (first == all->size)
        return 0;
    MPI_Bcast(&code, 1, MPI_INT, first, all->comm);
    MPI_Bcast(text, (int)size, MPI_CHAR, first, all->comm);
    prepend_rank(first, text, size);
    return code;
}
