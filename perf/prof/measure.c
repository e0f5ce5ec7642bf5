#define _GNU_SOURCE
#include "perf/prof/measure.h"

#include "perf/prof/child.h"
#include "perf/prof/collect.h"
#include "perf/prof/spool.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

static bool name_injection_library(void)
{
    const char *other = getenv(INJECTION_VARIABLE);
    if (other && *other)
        return unavailable("another profiler is in use: " INJECTION_VARIABLE " is %s", other);
    char self[PATH_MAX], library[PATH_MAX + 64];
    if (!realpath("/proc/self/exe", self))
        return unavailable("cannot find this program's folder: %s", strerror(errno));
    snprintf(library, sizeof library, "%s/lib/" INJECTION_LIBRARY, dirname(dirname(self)));
    if (access(library, R_OK) || setenv(INJECTION_VARIABLE, library, 1))
        return unavailable("%s: %s", library, strerror(errno));
    return true;
}

/* The path is absolute, since the program may change its folder. It may also change its user, so anyone can
 * write in the spool. The folder around it cannot be listed, so only the program learns its name. */
static bool make_spool(char folder[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char pattern[PATH_MAX], cover[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/resla-prof-XXXXXX", parent);
    if (!mkdtemp(pattern) || !realpath(pattern, cover) || chmod(cover, 0711) ||
        snprintf(folder, PATH_MAX, "%s/XXXXXX", cover) >= PATH_MAX || !mkdtemp(folder) ||
        chmod(folder, 0733) || setenv(SPOOL_VARIABLE, folder, 1))
        return unavailable("cannot make a folder in %s: %s", parent, strerror(errno));
    return true;
}

/* It is named after the folder around the spool, which is no secret. Negative on failure. */
static int open_socket(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    const char *name = basename(dirname(path));
    const struct sockaddr_un address = socket_address(name);
    const int receiver = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (receiver >= 0 && !bind(receiver, (const struct sockaddr *)&address, sizeof address) &&
        !setenv(SOCKET_VARIABLE, name, 1))
        return receiver;
    unavailable("cannot open a socket: %s", strerror(errno));
    if (receiver >= 0)
        close(receiver);
    return -1;
}

static void run_and_collect(measurement *result, char **command, const char *folder, int receiver)
{
    bool outlived = false;
    const int error = child_run(command, &result->status, &outlived);
    if (error) {
        unavailable("cannot run %s: %s", command[0], strerror(error));
        result->status = W_EXITCODE(error == ENOENT ? 127 : 126, 0); /* as in a shell */
        return;
    }
    result->complete = collect(folder, &result->sums, &result->processes);
    pid_t absent = 0;
    if (recv(receiver, &absent, sizeof absent, 0) > 0)
        result->complete =
            unavailable("process %ld initialised CUDA, but cannot write in %s", (long)absent, folder);
    if (outlived)
        result->complete = unavailable("a process outlived the program, and may yet use CUDA");
}

measurement measure(char **command)
{
    measurement result = {0};
    char folder[PATH_MAX];
    if (!name_injection_library() || !make_spool(folder))
        return result;
    const int receiver = open_socket(folder);
    result.started = receiver >= 0;
    if (result.started) {
        run_and_collect(&result, command, folder, receiver);
        close(receiver);
    }
    rmdir(folder);
    rmdir(dirname(folder));
    return result;
}
