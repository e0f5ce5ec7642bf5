/* How profiled processes reach resla-prof. Each makes a file in one folder when it initialises CUDA, and
 * fills it when it exits, so a file that is not complete stands for records that were lost. The file is named
 * PID.RANDOM, and holds either a line for each activity and then SPOOL_END, or SPOOL_FAILED and a reason. A
 * process that cannot open a file leaves a folder in its place. One that cannot do that either sends its
 * number to an abstract socket, which needs neither a disk nor a permission. */
#ifndef RESLA_PROF_SPOOL_H
#define RESLA_PROF_SPOOL_H

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define SPOOL_VARIABLE "RESLA_PROF_SPOOL"
#define SOCKET_VARIABLE "RESLA_PROF_SOCKET"
#define SPOOL_END "end"
#define SPOOL_FAILED "failed "

/* The section and the six figures, in the order of `activity`. The name follows. */
#define SPOOL_ROW "%d %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " "

static inline struct sockaddr_un socket_address(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    return address;
}

#endif
