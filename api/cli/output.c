/* The files are written to a hidden folder inside the target, so on the same file system, and then renamed.
 * All the old files move aside before the first new one moves in, so that not even SIGKILL leaves a mixture,
 * and they move back if a rename fails. */
#include "api/cli/output.h"

#include "api/cli/csv_writer.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *const old_names[OUTPUT_COUNT] = {"old-u", "old-s", "old-vh"};
static const char staging_template[] = ".resla-XXXXXX";

const char *const *output_names(bool csv)
{
    static const char *const names[][OUTPUT_COUNT] = {{"u.npy", "s.npy", "vh.npy"},
                                                      {"u.csv", "s.csv", "vh.csv"}};
    return names[csv];
}

static const char *name_of(const staging *place, int which)
{
    return output_names(place->csv)[which];
}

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

bool output_check(const char *folder, bool csv, bool values_only, FILE *source, failure *why)
{
    const char *const *names = output_names(csv);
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
            return REFUSE(why, "%s would not belong to the new %s; remove it or choose another folder", path,
                          names[OUTPUT_S]);
    }
    return true;
}

/* Safe in a signal handler. A folder that holds anything else stays. */
static void discard(const void *data)
{
    const output *out = data;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        unlinkat(out->hidden, name_of(&out->place, i), 0);
    rmdir(out->place.hidden);
    char path[PATH_MAX];
    memcpy(path, out->place.folder, sizeof path);
    for (size_t length = strlen(path); length > 0; path[--length] = '\0')
        if (out->made[length])
            rmdir(path);
}

static bool make_folders(output *out, const char *folder)
{
    char path[PATH_MAX];
    if (!join(path, folder, ""))
        return false;
    snprintf(out->place.folder, sizeof out->place.folder, "%s", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        out->made[slash - path] = mkdir(path, 0777) == 0;
        if (!out->made[slash - path] && errno != EEXIST)
            return false;
        *slash = '/';
    }
    out->folder = open(folder, O_RDONLY | O_DIRECTORY);
    return out->folder >= 0;
}

static bool make_hidden(output *out)
{
    char path[PATH_MAX];
    if (!join(path, out->place.folder, staging_template) || !mkdtemp(path))
        return false;
    memcpy(out->place.hidden, path, strlen(path));
    out->hidden = open(path, O_RDONLY | O_DIRECTORY);
    return out->hidden >= 0;
}

bool output_begin(output *out, const char *folder, bool csv, failure *why)
{
    *out = (output){.begun = true,
                    .place.csv = csv,
                    .folder = -1,
                    .hidden = -1,
                    .discarding = {.run = discard, .data = out}};
    interrupt_hold();
    interrupt_add(&out->discarding);
    const bool made = (make_folders(out, folder) && make_hidden(out)) || refuse_folder(folder, why);
    interrupt_release();
    return made;
}

void output_end(output *out)
{
    if (!out->begun)
        return;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (out->files[i])
            fclose(out->files[i]);
    discard(out);
    interrupt_remove(&out->discarding);
    close(out->hidden);
    close(out->folder);
}

static bool refuse_file(const staging *place, int which, failure *why)
{
    return REFUSE(why, "cannot write %s/%s: %s", place->folder, name_of(place, which), strerror(errno));
}

/* Asking for more than there is would fill the disk for everyone before it failed. */
static bool reserve(int file, double bytes)
{
    struct statvfs disk;
    if (fstatvfs(file, &disk) != 0)
        return false;
    const double room = disk.f_blocks ? (double)disk.f_bfree * (double)disk.f_frsize : 0x1p53;
    errno = bytes > room ? ENOSPC : posix_fallocate(file, 0, (off_t)bytes);
    return errno == 0;
}

bool output_reserve(output *out, int which, const resla_matrix *view, failure *why)
{
    char path[PATH_MAX];
    out->files[which] =
        join(path, out->place.hidden, name_of(&out->place, which)) ? fopen(path, "w+bx") : NULL;
    return (out->files[which] && reserve(fileno(out->files[which]), NPY_HEADER_BYTES + packed_bytes(view))) ||
           refuse_file(&out->place, which, why);
}

bool output_map(const output *out, int which, resla_matrix *view, mapping *map, failure *why)
{
    view->data =
        mapping_open(map, fileno(out->files[which]), NPY_HEADER_BYTES, (size_t)packed_bytes(view), true);
    return view->data || refuse_file(&out->place, which, why);
}

/* Some file systems report a full disk only at fsync. */
static bool write_through(int file, size_t offset, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = pwrite(file, data + done, bytes - done, (off_t)(offset + done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return bytes == 0 || fsync(file) == 0;
}

bool output_put(const staging *place, int which, size_t offset, const void *data, size_t bytes, failure *why)
{
    char path[PATH_MAX];
    const int file = join(path, place->hidden, name_of(place, which)) ? open(path, O_WRONLY) : -1;
    if (file < 0)
        return refuse_file(place, which, why);
    const bool written =
        write_through(file, NPY_HEADER_BYTES + offset, data, bytes) || refuse_file(place, which, why);
    close(file);
    return written;
}

/* On Linux, fsync covers what was written through a mapping. */
static bool complete(FILE *file, const npy_array *array)
{
    off_t bytes = (off_t)resla_dtype_size(array->dtype);
    for (int i = 0; i < array->axes; i++)
        bytes *= array->shape[i];
    return npy_write_header(file, array) && fflush(file) == 0 &&
           ftruncate(fileno(file), NPY_HEADER_BYTES + bytes) == 0 && fsync(fileno(file)) == 0;
}

/* The text takes the name of the file that it is made from. That is opened anew, so as to see what other
 * machines wrote to it. */
static bool rewrite_as_csv(output *out, int which, const npy_array *array)
{
    char path[PATH_MAX];
    FILE *data = join(path, out->place.hidden, name_of(&out->place, which)) ? fopen(path, "rb") : NULL;
    if (!data)
        return false;
    fclose(out->files[which]);
    FILE *csv = out->files[which] = unlink(path) == 0 ? fopen(path, "wbx") : NULL;
    const bool written =
        csv && fseeko(data, NPY_HEADER_BYTES, SEEK_SET) == 0 &&
        csv_write_matrix(csv, data, array->dtype, array->shape[0], array->axes > 1 ? array->shape[1] : 1) &&
        fflush(csv) == 0 && fsync(fileno(csv)) == 0;
    const int error = errno;
    fclose(data);
    errno = error;
    return written;
}

typedef struct move {
    int from_folder, to_folder;
    const char *from, *to;
} move;

/* Makes all the moves, or undoes those made. */
static bool move_all(const staging *place, const move *moves, int count, failure *why)
{
    int made = 0;
    while (made < count &&
           renameat(moves[made].from_folder, moves[made].from, moves[made].to_folder, moves[made].to) == 0)
        made++;
    if (made == count)
        return true;
    failure_set(why, "cannot replace %s/%s: %s", place->folder, moves[made].from, strerror(errno));
    while (made-- > 0)
        if (renameat(moves[made].to_folder, moves[made].to, moves[made].from_folder, moves[made].from) != 0)
            return REFUSE(why, "%s; the old files are in %s", why->text, place->hidden);
    return false;
}

static bool replace_set(output *out, failure *why)
{
    const char *const *names = output_names(out->place.csv);
    move moves[2 * OUTPUT_COUNT];
    int count = 0;
    struct stat status;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (out->files[i] && fstatat(out->folder, names[i], &status, AT_SYMLINK_NOFOLLOW) == 0)
            moves[count++] = (move){out->folder, out->hidden, names[i], old_names[i]};
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (out->files[i])
            moves[count++] = (move){out->hidden, out->folder, names[i], names[i]};
    if (!move_all(&out->place, moves, count, why))
        return false;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        unlinkat(out->hidden, old_names[i], 0);
    memset(out->made, 0, sizeof out->made);
    return true;
}

bool output_publish(output *out, const npy_array arrays[OUTPUT_COUNT], failure *why)
{
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (out->files[i] &&
            !(out->place.csv ? rewrite_as_csv(out, i, &arrays[i]) : complete(out->files[i], &arrays[i])))
            return refuse_file(&out->place, i, why);
    /* Two runs into one folder take turns, on file systems that have locks. Closing the folder unlocks it. */
    (void)flock(out->folder, LOCK_EX);
    interrupt_hold();
    const bool replaced = replace_set(out, why);
    interrupt_release();
    return replaced;
}
