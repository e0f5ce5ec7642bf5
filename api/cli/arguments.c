#include "api/cli/arguments.h"

#include "runtime/base/backend_name.h"
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ITERATIONS = 1000 };

enum {
    OPERAND = 1,
    TOP = 256,
    VALUES_ONLY,
    BACKEND,
    MEMORY_LIMIT,
    VERSION,
    MAX_RANK,
    ABSOLUTE_CUTOFF,
    RELATIVE_CUTOFF,
    MAX_DISCARDED,
    ALL_VALUES,
    CSV,
    SEPARATOR,
    DECIMAL,
    SKIP_ROWS,
    SKIP_COLUMNS,
    /* resla-mpi has none of the rest. */
    FULL,
    METHOD,
    DEVICES,
    SEED,
    OVERSAMPLING,
    POWER_ITERATIONS,
    ALLOW_VENDOR,
    RETRY_ON_HOST
};

static const struct option options[] = {{"out", required_argument, NULL, 'o'},
                                        {"top", required_argument, NULL, TOP},
                                        {"full", no_argument, NULL, FULL},
                                        {"values-only", no_argument, NULL, VALUES_ONLY},
                                        {"all-values", no_argument, NULL, ALL_VALUES},
                                        {"csv", no_argument, NULL, CSV},
                                        {"separator", required_argument, NULL, SEPARATOR},
                                        {"decimal", required_argument, NULL, DECIMAL},
                                        {"skip-rows", required_argument, NULL, SKIP_ROWS},
                                        {"skip-columns", required_argument, NULL, SKIP_COLUMNS},
                                        {"backend", required_argument, NULL, BACKEND},
                                        {"memory-limit", required_argument, NULL, MEMORY_LIMIT},
                                        {"devices", required_argument, NULL, DEVICES},
                                        {"method", required_argument, NULL, METHOD},
                                        {"max-rank", required_argument, NULL, MAX_RANK},
                                        {"absolute-cutoff", required_argument, NULL, ABSOLUTE_CUTOFF},
                                        {"relative-cutoff", required_argument, NULL, RELATIVE_CUTOFF},
                                        {"max-discarded", required_argument, NULL, MAX_DISCARDED},
                                        {"seed", required_argument, NULL, SEED},
                                        {"oversampling", required_argument, NULL, OVERSAMPLING},
                                        {"power-iterations", required_argument, NULL, POWER_ITERATIONS},
                                        {"allow-vendor", no_argument, NULL, ALLOW_VENDOR},
                                        {"retry-on-host", no_argument, NULL, RETRY_ON_HOST},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {0}};

static bool parse_positive(const char *name, const char *value, int64_t *number, failure *why)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(value, &end, 10);
    return (*number > 0 && *end == '\0' && errno == 0) ||
           REFUSE(why, "%s takes a positive whole number, not '%s'", name, value);
}

/* strtoull would accept a minus sign. */
static bool parse_whole(const char *name, const char *value, uint64_t most, uint64_t *number, failure *why)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(value, &end, 10);
    return (isdigit((unsigned char)*value) && *number <= most && *end == '\0' && errno == 0) ||
           REFUSE(why, "%s takes a whole number from 0 to %" PRIu64 ", not '%s'", name, most, value);
}

static bool parse_count(const char *name, const char *value, int32_t most, int32_t *count, failure *why)
{
    uint64_t number = 0;
    const bool parsed = parse_whole(name, value, (uint64_t)most, &number, why);
    *count = (int32_t)number;
    return parsed;
}

static bool parse_limit(const char *name, const char *value, double *limit, failure *why)
{
    char *end = NULL;
    *limit = strtod(value, &end);
    return (*limit >= 0 && end != value && *end == '\0') ||
           REFUSE(why, "%s takes a number that is not negative, not '%s'", name, value);
}

static bool parse_bytes(const char *value, size_t *bytes, failure *why)
{
    static const char suffixes[] = "KMG";
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(value, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    const uint64_t unit = suffix ? (uint64_t)1 << 10 * (suffix - suffixes + 1) : 1;
    const bool whole = isdigit((unsigned char)*value) && errno == 0 && end[suffix != NULL] == '\0';
    return (whole && number > 0 && !__builtin_mul_overflow(number, unit, bytes)) ||
           REFUSE(why, "--memory-limit takes a positive whole number of bytes, or of K, M or G, not '%s'",
                  value);
}

static bool parse_devices(const char *value, svd_request *request, failure *why)
{
    const char *next = value;
    request->context.devices = request->devices;
    for (size_t i = 0; i < RESLA_MOST_DEVICES && isdigit((unsigned char)*next); i++) {
        char *end = NULL;
        const long long number = strtoll(next, &end, 10);
        if (number > INT32_MAX || (*end && *end != ','))
            break;
        request->devices[i] = (int32_t)number;
        request->context.device_count = i + 1;
        if (!*end)
            return true;
        next = end + 1;
    }
    return REFUSE(why, "--devices takes up to %d numbers with commas between them, not '%s'",
                  RESLA_MOST_DEVICES, value);
}

static bool parse_backend(const char *value, resla_backend *backend, failure *why)
{
    *backend = backend_named(value);
    return *backend != RESLA_BACKEND_DEFAULT ||
           REFUSE(why, "--backend takes " BACKEND_NAMES ", not '%s'", value);
}

static bool parse_separator(const char *value, char *separator, failure *why)
{
    const char *mark = strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0 ? "\t"
                       : strcmp(value, "space") == 0                          ? " "
                                                                              : value;
    *separator = *mark;
    return (strlen(mark) == 1 && strchr(",;|: \t", *mark)) ||
           REFUSE(why, "--separator takes tab, space or one of , ; | and :, not '%s'", value);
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
    svd_options *solving = &request->options;
    args->has_sketch_option |= option == SEED || option == OVERSAMPLING || option == POWER_ITERATIONS;
    switch (option) {
    case OPERAND:
        return take_operand(args, optarg, why);
    case 'o':
        request->out = optarg;
        return *optarg || REFUSE(why, "--out needs a folder's name");
    case TOP:
        return parse_positive("--top", optarg, &request->top, why);
    case MAX_RANK:
        return parse_positive("--max-rank", optarg, &solving->max_rank, why);
    case ABSOLUTE_CUTOFF:
        return parse_limit("--absolute-cutoff", optarg, &solving->absolute_cutoff, why);
    case RELATIVE_CUTOFF:
        return parse_limit("--relative-cutoff", optarg, &solving->relative_cutoff, why);
    case MAX_DISCARDED:
        return parse_limit("--max-discarded", optarg, &solving->max_discarded, why);
    case SEED:
        return parse_whole("--seed", optarg, UINT64_MAX, &solving->seed, why);
    case OVERSAMPLING:
        return parse_count("--oversampling", optarg, INT32_MAX, &solving->oversampling, why);
    case POWER_ITERATIONS:
        return parse_count("--power-iterations", optarg, MAX_ITERATIONS, &solving->power_iterations, why);
    case ALLOW_VENDOR:
        solving->flags |= SVD_ALLOW_VENDOR;
        return true;
    case RETRY_ON_HOST:
        solving->flags |= SVD_RETRY_ON_HOST;
        return true;
    case BACKEND:
        return parse_backend(optarg, &request->context.backend, why);
    case MEMORY_LIMIT:
        return parse_bytes(optarg, &request->context.memory_limit, why);
    case DEVICES:
        return parse_devices(optarg, request, why);
    case METHOD:
        solving->method = optarg;
        return true;
    case FULL:
        request->full = true;
        return true;
    case VALUES_ONLY:
        request->values_only = true;
        return true;
    case ALL_VALUES:
        request->all_values = true;
        return true;
    case CSV:
        request->csv = true;
        return true;
    case SEPARATOR:
        return parse_separator(optarg, &request->table.separator, why);
    case DECIMAL:
        request->table.decimal = *optarg;
        return strcmp(optarg, ".") == 0 || strcmp(optarg, ",") == 0 ||
               REFUSE(why, "--decimal takes . or , and not '%s'", optarg);
    case SKIP_ROWS:
        request->table.has_skip_rows = true;
        return parse_count("--skip-rows", optarg, INT32_MAX, &request->table.skip_rows, why);
    case SKIP_COLUMNS:
        request->table.has_skip_columns = true;
        return parse_count("--skip-columns", optarg, INT32_MAX, &request->table.skip_columns, why);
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

static bool check_request(const arguments *args, const program *self, failure *why)
{
    const svd_request *request = &args->request;
    if (!request->file)
        return REFUSE(why, "usage: %s svd FILE [--out DIR]", self->name);
    if (request->csv && !request->out)
        return REFUSE(why, "--csv needs --out DIR");
    if (request->full && (request->top || request->values_only))
        return REFUSE(why, "--full cannot be combined with %s", request->top ? "--top" : "--values-only");
    if (request->full && request_truncates(request))
        return REFUSE(why, "--full cannot be combined with truncation");
    const char *method = request->options.method;
    if (args->has_sketch_option && !(method && strcasecmp(method, "randomized") == 0))
        return REFUSE(why, "--seed, --oversampling and --power-iterations need --method randomized");
    return true;
}

bool arguments_parse(arguments *args, const program *self, int argc, char **argv, failure *why)
{
    *args = (arguments){0};
    svd_options_init(&args->request.options);
    resla_options_init(&args->request.context);
    for (;;) {
        const char *word = argv[optind];
        const int option = getopt_long(argc, argv, "-:o:h", options, NULL);
        if (option == -1)
            break;
        if (self->distributed && option >= FULL)
            return REFUSE(why, "'%s' is an option of resla, but not of %s", word, self->name);
        if (!take_option(args, option, word, why))
            return false;
    }
    /* These follow "--". */
    for (int i = optind; i < argc; i++)
        if (!take_operand(args, argv[i], why))
            return false;
    return args->help || args->version || check_request(args, self, why);
}
