/* Writing u.npy, s.npy and vh.npy as one set: afterwards a folder holds all the new files, or is as before.
 */
#ifndef RESLA_CLI_OUTPUT_H
#define RESLA_CLI_OUTPUT_H

#include "api/cli/npy.h"

enum { OUTPUT_U, OUTPUT_S, OUTPUT_VH, OUTPUT_COUNT };

/* Finds, before the work is done and without changing anything, what would stop or spoil the writing. */
bool output_check(const char *folder, bool values_only, FILE *source, failure *why);

/* Skips arrays whose data is NULL. A signal to end the program takes effect once the folder is in order. */
bool output_write(const char *folder, const npy_array arrays[OUTPUT_COUNT], failure *why);

#endif
