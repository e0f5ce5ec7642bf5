/* The files are written to a hidden folder inside the target, so on the same file system, and then renamed.
 * All the old files move aside before the first new one moves in, so that not even SIGKILL leaves a mixture,
 * and they move back if a rename fails. */
#include "api/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const names[OUTPUT_COUNT] = {"u.npy", "s.npy", "vh.npy"};
static const char *const old_names[OUTPUT_COUNT] = {"old-u.npy", "old-s.npy", "old-vh.npy"};
static const char staging_template[] = ".resla-XXXXXX";

/* Small enough that an interrupt is noticed promptly. */
enum { CHUNK_BYTES = 8 << 20 };

static bool refuse_folder(const char *folder, failure *why)
{
    return REFUSE(why, "cannot write to %s: %s", folder, strerror(errno));
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Whether the folder, or the nearest one above it that exists, can be written to. */
static bool is_writable(const char *folder)
{
    char path[PATH_MAX];
    if (!join(path, folder, "."))
        return false;
    for (char *nearest = path; access(nearest, W_OK | X_OK) != 0; nearest = dirname(nearest))
        if (errno != ENOENT || strcmp(nearest, ".") == 0)
            return false;
    return true;
}

bool output_check(const char *folder, bool values_only, FILE *source, failure *why)
{
    struct stat source_status;
    if (!is_writable(folder) || fstat(fileno(source), &source_status) != 0)
        return refuse_folder(folder, why);
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        char path[PATH_MAX];
        struct stat status;
        if (!join(path, folder, names[i]))
            return refuse_folder(folder, why);
        if (stat(path, &status) != 0)
            continue;
        if (status.st_dev == source_status.st_dev && status.st_ino == source_status.st_ino)
            return REFUSE(why, "%s is the input; choose another folder for --out", path);
        if (!S_ISREG(status.st_mode))
            return REFUSE(why, "%s is in the way, and is not a regular file", path);
        if (values_only && i != OUTPUT_S)
            return REFUSE(why, "%s would not belong to the new s.npy; remove it or choose another folder",
                          path);
    }
    return true;
}

/* Blocking the signals would not do: they would go to one of the threads of BLAS or CUDA. */
static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
enum { ENDING_SIGNALS = sizeof ending_signals / sizeof *ending_signals };
static _Atomic int caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

static void defer_signals(struct sigaction saved[ENDING_SIGNALS])
{
    const struct sigaction note = {.sa_handler = note_signal};
    for (int i = 0; i < ENDING_SIGNALS; i++) {
        sigaction(ending_signals[i], NULL, &saved[i]);
        if (saved[i].sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &note, NULL);
    }
}

static void resume_signals(const struct sigaction saved[ENDING_SIGNALS])
{
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaction(ending_signals[i], &saved[i], NULL);
    if (caught_signal)
        raise(caught_signal);
}

static bool write_contents(FILE *stream, const npy_array *array)
{
    size_t left = resla_dtype_size(array->dtype);
    for (int i = 0; i < array->axes; i++)
        left *= (size_t)array->shape[i];
    if (!npy_write_header(stream, array))
        return false;
    for (const char *next = array->data; left > 0 && !caught_signal;) {
        const size_t bytes = left < CHUNK_BYTES ? left : CHUNK_BYTES;
        if (fwrite(next, 1, bytes, stream) != bytes)
            return false;
        next += bytes;
        left -= bytes;
    }
    /* Some file systems report a full disk only at fsync. */
    return !caught_signal && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
}

typedef struct destination {
    const char *path;
    char staging_path[PATH_MAX];
    int folder, staging;
} destination;

static bool stage(const destination *to, const char *name, const npy_array *array, failure *why)
{
    char path[PATH_MAX];
    FILE *stream = join(path, to->staging_path, name) ? fopen(path, "wbx") : NULL;
    int error = stream && write_contents(stream, array) ? 0 : errno;
    if (stream && fclose(stream) != 0 && !error)
        error = errno;
    if (caught_signal)
        error = EINTR;
    return !error || REFUSE(why, "cannot write %s/%s: %s", to->path, name, strerror(error));
}

typedef struct move {
    int from_folder, to_folder;
    const char *from, *to;
} move;

/* Makes all the moves, or undoes those made. */
static bool move_all(const destination *to, const move *moves, int count, failure *why)
{
    int made = 0;
    while (made < count &&
           renameat(moves[made].from_folder, moves[made].from, moves[made].to_folder, moves[made].to) == 0)
        made++;
    if (made == count)
        return true;
    failure_set(why, "cannot replace %s/%s: %s", to->path, moves[made].from, strerror(errno));
    while (made-- > 0)
        if (renameat(moves[made].to_folder, moves[made].to, moves[made].from_folder, moves[made].from) != 0)
            return REFUSE(why, "%s; the old files are in %s", why->text, to->staging_path);
    return false;
}

static bool publish(const destination *to, const npy_array arrays[OUTPUT_COUNT], failure *why)
{
    /* Two runs into one folder take turns, on file systems that have locks. Closing the folder unlocks it. */
    (void)flock(to->folder, LOCK_EX);
    if (caught_signal)
        return REFUSE(why, "interrupted");

    move moves[2 * OUTPUT_COUNT];
    int count = 0;
    struct stat status;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (arrays[i].data && fstatat(to->folder, names[i], &status, AT_SYMLINK_NOFOLLOW) == 0)
            moves[count++] = (move){to->folder, to->staging, names[i], old_names[i]};
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (arrays[i].data)
            moves[count++] = (move){to->staging, to->folder, names[i], names[i]};
    return move_all(to, moves, count, why);
}

static bool write_through_staging(destination *to, const npy_array arrays[OUTPUT_COUNT], failure *why)
{
    if (!join(to->staging_path, to->path, staging_template) || !mkdtemp(to->staging_path))
        return refuse_folder(to->path, why);
    to->staging = open(to->staging_path, O_RDONLY | O_DIRECTORY);
    bool written = to->staging >= 0 || refuse_folder(to->path, why);
    for (int i = 0; written && i < OUTPUT_COUNT; i++)
        written = !arrays[i].data || stage(to, names[i], &arrays[i], why);
    written = written && publish(to, arrays, why);

    for (int i = 0; i < OUTPUT_COUNT; i++) {
        unlinkat(to->staging, names[i], 0);
        if (written)
            unlinkat(to->staging, old_names[i], 0);
    }
    close(to->staging);
    rmdir(to->staging_path);
    return written;
}

static bool make_folders(const char *folder)
{
    char path[PATH_MAX];
    if (!join(path, folder, ""))
        return false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

bool output_write(const char *folder, const npy_array arrays[OUTPUT_COUNT], failure *why)
{
    destination to = {.path = folder};
    to.folder = make_folders(folder) ? open(folder, O_RDONLY | O_DIRECTORY) : -1;
    if (to.folder < 0)
        return refuse_folder(folder, why);
    /* A write beyond ulimit -f then fails like one to a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    struct sigaction saved[ENDING_SIGNALS];
    defer_signals(saved);
    const bool written = write_through_staging(&to, arrays, why);
    close(to.folder);
    resume_signals(saved);
    return written;
}
