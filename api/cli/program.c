#include "api/cli/program.h"

#include <errno.h>
#include <resla/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char shared_options[] =
    "  -o, --out DIR             write u.npy, s.npy and vh.npy to DIR, creating it if need be\n"
    "      --csv                 write u.csv, s.csv and vh.csv there instead\n"
    "      --all-values          print every singular value, with all its digits\n"
    "      --top P               only the P leading triplets\n"
    "      --values-only         no U or Vh\n"
    "      --backend NAME        auto, cuda (or gpu) or host (default: $RESLA_BACKEND, or auto)\n"
    "      --memory-limit BYTES  the most to hold on a GPU, such as 512M or 6G (default: what is free)\n"
    "  -h, --help                print this text\n"
    "      --version             print the version\n"
    "\n"
    "For a table whose content leaves a doubt:\n"
    "      --skip-rows N         skip the first N lines; any row of numbers after them is data\n"
    "      --skip-columns N      skip exactly the first N columns\n"
    "      --separator C         tab, space, or one of , ; | and :\n"
    "      --decimal C           the decimal mark, . or ,\n"
    "\n"
    "Truncation; the files hold only the triplets that are kept:\n"
    "      --max-rank R          keep at most R\n"
    "      --absolute-cutoff X   drop the values at or below X\n"
    "      --relative-cutoff X   drop the values at or below X times the largest\n"
    "      --max-discarded X     drop at most the share X of the squared values' sum\n";

void program_print_help(const program *self)
{
    printf(
        "%s\n%s%s\nExit status: 0 on success, 2 for a mistake in the arguments, 1 for any other failure.\n",
        self->summary, shared_options, self->own_options);
}

void program_print_version(const program *self)
{
    printf("%s %s\n", self->name, resla_version());
}

int program_refuse_usage(const program *self, const failure *why)
{
    fprintf(stderr, "%s: %s\nTry '%s --help'.\n", self->name, why->text, self->name);
    return EXIT_USAGE;
}

int program_finish(const program *self, bool done, failure *why)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && done)
        done = REFUSE(why, "cannot write to standard output: %s", strerror(errno));
    if (!done)
        fprintf(stderr, "%s: %s\n", self->name, why->text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
