/* Writing u.npy, s.npy and vh.npy, or the three as CSV, as one set: afterwards a folder holds all the new
 * files, or is as before. A signal that ends the program leaves it so too. */
#ifndef RESLA_CLI_OUTPUT_H
#define RESLA_CLI_OUTPUT_H

#include "api/cli/interrupt.h"
#include "api/cli/mapping.h"
#include "api/cli/npy.h"
#include <limits.h>

enum { OUTPUT_U, OUTPUT_S, OUTPUT_VH, OUTPUT_COUNT };

const char *const *output_names(bool csv);

/* Finds, before the work is done and without changing anything, what would stop or spoil the writing. */
bool output_check(const char *folder, bool csv, bool values_only, FILE *source, failure *why);

/* Where the new files lie until they are complete. Another process can be given this, to help fill them. */
typedef struct staging {
    char folder[PATH_MAX], hidden[PATH_MAX];
    bool csv; /* until they are published, the files are laid out as .npy all the same */
} staging;

typedef struct output {
    bool begun;
    staging place;
    bool made[PATH_MAX]; /* whether the folder's name, cut to this length, names one that was made here */
    int folder, hidden;
    FILE *files[OUTPUT_COUNT];
    tidying discarding;
} output;

/* Whatever happens, output_end must follow. It removes all that was not published, and ignores a zeroed
 * `out`. */
bool output_begin(output *out, const char *folder, bool csv, failure *why);
void output_end(output *out);

/* Makes a file with disk space for the data of a packed view. */
bool output_reserve(output *out, int which, const resla_matrix *view, failure *why);

/* Two ways to fill it. The first points the view at the file; the second writes through to the disk. */
bool output_map(const output *out, int which, resla_matrix *view, mapping *map, failure *why);
bool output_put(const staging *place, int which, size_t offset, const void *data, size_t bytes, failure *why);

/* Gives each reserved file its header, cuts it to that size or rewrites it as CSV, and moves the set into the
 * folder. */
bool output_publish(output *out, const npy_array arrays[OUTPUT_COUNT], failure *why);

#endif
