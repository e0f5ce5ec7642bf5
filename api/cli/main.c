/* The resla program: its arguments and exit status. */
#include "api/cli/svd_command.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char help[] =
    "Usage: resla svd FILE [OPTION]...\n"
    "\n"
    "Computes A = U S Vh for the matrix in FILE, and prints the leading singular values, the\n"
    "method, the back end, the time and the transfers. FILE is Matrix Market, or NumPy .npy with\n"
    "an optional leading batch axis; - is standard input.\n"
    "\n"
    "  -o, --out DIR       write u.npy, s.npy and vh.npy to DIR, creating it if need be\n"
    "      --top P         only the P leading triplets\n"
    "      --full          square U and Vh instead of the thin ones\n"
    "      --values-only   no U or Vh\n"
    "      --backend NAME  auto, cuda or host (default: $RESLA_BACKEND, or auto)\n"
    "      --method NAME   such as jacobi, gram or gesvd on the GPU, or lapack (default: auto)\n"
    "  -h, --help          print this text\n"
    "      --version       print the version\n"
    "\n"
    "Exit status: 0 on success, 2 for a mistake in the arguments, 1 for any other failure.\n";

enum { OPERAND = 1, TOP = 256, FULL, VALUES_ONLY, BACKEND, METHOD, VERSION };

static const struct option options[] = {{"out", required_argument, NULL, 'o'},
                                        {"top", required_argument, NULL, TOP},
                                        {"full", no_argument, NULL, FULL},
                                        {"values-only", no_argument, NULL, VALUES_ONLY},
                                        {"backend", required_argument, NULL, BACKEND},
                                        {"method", required_argument, NULL, METHOD},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {0}};

typedef struct arguments {
    bool help, version, has_command;
    svd_request request;
} arguments;

static bool parse_top(const char *value, int64_t *top, failure *why)
{
    char *end = NULL;
    errno = 0;
    *top = strtoll(value, &end, 10);
    return (*top > 0 && *end == '\0' && errno == 0) ||
           REFUSE(why, "--top takes a positive whole number, not '%s'", value);
}

static bool parse_backend(const char *value, resla_backend *backend, failure *why)
{
    static const char *const names[] = {
        [RESLA_BACKEND_AUTO] = "auto", [RESLA_BACKEND_CUDA] = "cuda", [RESLA_BACKEND_HOST] = "host"};
    for (*backend = RESLA_BACKEND_AUTO; *backend <= RESLA_BACKEND_HOST; ++*backend)
        if (strcmp(value, names[*backend]) == 0)
            return true;
    return REFUSE(why, "--backend takes auto, cuda or host, not '%s'", value);
}

static bool take_operand(arguments *args, const char *word, failure *why)
{
    if (!args->has_command) {
        args->has_command = true;
        return strcmp(word, "svd") == 0 || REFUSE(why, "unknown command '%s'; the command is svd", word);
    }
    if (args->request.file)
        return REFUSE(why, "svd takes one FILE, and '%s' is a second", word);
    args->request.file = word;
    return true;
}

/* `word` is the argument in which the option began. */
static bool take_option(arguments *args, int option, const char *word, failure *why)
{
    svd_request *request = &args->request;
    switch (option) {
    case OPERAND:
        return take_operand(args, optarg, why);
    case 'o':
        request->out = optarg;
        return *optarg || REFUSE(why, "--out needs a folder's name");
    case TOP:
        return parse_top(optarg, &request->top, why);
    case BACKEND:
        return parse_backend(optarg, &request->backend, why);
    case METHOD:
        request->method = optarg;
        return true;
    case FULL:
        request->full = true;
        return true;
    case VALUES_ONLY:
        request->values_only = true;
        return true;
    case 'h':
        args->help = true;
        return true;
    case VERSION:
        args->version = true;
        return true;
    case ':':
        return REFUSE(why, "%s needs a value", word);
    default:
        return REFUSE(why, "unknown option '%s'", word);
    }
}

static bool parse(int argc, char **argv, arguments *args, failure *why)
{
    for (;;) {
        const char *word = argv[optind];
        const int option = getopt_long(argc, argv, "-:o:h", options, NULL);
        if (option == -1)
            break;
        if (!take_option(args, option, word, why))
            return false;
    }
    /* These follow "--". */
    for (int i = optind; i < argc; i++)
        if (!take_operand(args, argv[i], why))
            return false;

    const svd_request *request = &args->request;
    if (args->help || args->version)
        return true;
    if (!request->file)
        return REFUSE(why, "usage: resla svd FILE [--out DIR]");
    if (request->full && (request->top || request->values_only))
        return REFUSE(why, "--full cannot be combined with %s", request->top ? "--top" : "--values-only");
    return true;
}

int main(int argc, char **argv)
{
    arguments args = {0};
    failure why = {""};
    if (!parse(argc, argv, &args, &why)) {
        fprintf(stderr, "resla: %s\nTry 'resla --help'.\n", why.text);
        return EXIT_USAGE;
    }
    bool done = true;
    if (args.help)
        fputs(help, stdout);
    else if (args.version)
        printf("resla %s\n", resla_version());
    else
        done = svd_command(&args.request, &why);
    if ((fflush(stdout) != 0 || ferror(stdout)) && done)
        done = REFUSE(&why, "cannot write to standard output: %s", strerror(errno));
    if (!done)
        fprintf(stderr, "resla: %s\n", why.text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
