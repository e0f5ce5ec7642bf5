/* resla-perf: times Resla beside the vendor's solver, and checks what it timed. */
#include "perf/bench/failure.h"
#include "perf/bench/memory.h"
#include "perf/bench/progress.h"
#include "perf/crossover.h"
#include "perf/ops/table.h"
#include "perf/report/compare.h"
#include "perf/report/report.h"
#include "perf/suite.h"
#include "perf/sweep.h"
#include "perf/usage.h"
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct request {
    bool tsv, no_peer, check_peer, allow_vendor, crossover, relative, quick, list, help;
    bool sweep, squares, large; /* any sweep, and which */
    bool tuned;                 /* by an option that --crossover does not take */
    const char *method, *peer, *save, *compare, *load;
    double memory_mib, peer_seconds, tolerance;
    int64_t oversampling, iterations; /* negative if not given */
    char **words;
    size_t word_count;
    row *rows;
    size_t count;
} request;

static bool read_count(const char *text, int64_t *count)
{
    char *end = NULL;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && *count >= 0 && *count <= INT32_MAX;
}

static bool read_amount(const char *text, double *amount)
{
    char *end = NULL;
    *amount = strtod(text, &end);
    return end != text && !*end && *amount >= 0;
}

static bool options_agree(const request *q)
{
    return !(q->crossover && q->tuned) && !(q->peer && q->no_peer) && !(q->sweep && q->list) &&
           !(q->squares && q->large) && !(q->check_peer && (q->no_peer || q->tsv || q->sweep)) &&
           !((q->save || q->compare) && (q->sweep || q->list)) && !(q->relative && !q->compare) &&
           !(q->load && (!q->compare || q->save || q->tsv || q->word_count));
}

static bool read_options(request *q, int argc, char **argv)
{
    static const struct option options[] = {{"tsv", no_argument, NULL, 't'},
                                            {"method", required_argument, NULL, 'm'},
                                            {"no-peer", no_argument, NULL, 'n'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"peer", required_argument, NULL, 'p'},
                                            {"sweep", no_argument, NULL, 's'},
                                            {"sweep-large", no_argument, NULL, 'g'},
                                            {"crossover", no_argument, NULL, 'x'},
                                            {"check-peer", no_argument, NULL, 'c'},
                                            {"allow-vendor", no_argument, NULL, 'v'},
                                            {"oversampling", required_argument, NULL, 'o'},
                                            {"iterations", required_argument, NULL, 'i'},
                                            {"memory-limit", required_argument, NULL, 'M'},
                                            {"peer-seconds", required_argument, NULL, 'P'},
                                            {"save", required_argument, NULL, 'S'},
                                            {"compare", required_argument, NULL, 'C'},
                                            {"load", required_argument, NULL, 'L'},
                                            {"tolerance", required_argument, NULL, 'T'},
                                            {"relative", no_argument, NULL, 'r'},
                                            {"quick", no_argument, NULL, 'q'},
                                            {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?' || (option == 'o' && !read_count(optarg, &q->oversampling)) ||
            (option == 'i' && !read_count(optarg, &q->iterations)) ||
            (option == 'M' && !read_amount(optarg, &q->memory_mib)) ||
            (option == 'P' && !read_amount(optarg, &q->peer_seconds)) ||
            (option == 'T' && !read_amount(optarg, &q->tolerance)))
            return false;
        q->tsv |= option == 't';
        q->no_peer |= option == 'n';
        q->check_peer |= option == 'c';
        q->allow_vendor |= option == 'v';
        q->squares |= option == 's';
        q->large |= option == 'g';
        q->crossover |= option == 'x';
        q->tuned |= !strchr("xth", option);
        q->relative |= option == 'r';
        q->quick |= option == 'q';
        q->list |= option == 'l';
        q->help |= option == 'h';
        if (option == 'm')
            q->method = optarg;
        if (option == 'p')
            q->peer = optarg;
        if (option == 'S')
            q->save = optarg;
        if (option == 'C')
            q->compare = optarg;
        if (option == 'L')
            q->load = optarg;
    }
    q->sweep = q->squares || q->large;
    q->words = argv + optind;
    q->word_count = (size_t)(argc - optind);
    return options_agree(q);
}

/* False if `name` is no case's. One that is already selected stays where it is. */
static bool select_case(request *q, const char *name)
{
    row added = {0};
    if (!case_parse(name, &added.problem))
        return false;
    case_set_sampling(&added.problem, q->oversampling, q->iterations);
    const op *o = added.problem.op;
    added.problem.quick = q->quick && o->can_be_quick && o->can_be_quick(&added.problem);
    for (size_t i = 0; i < q->count; i++)
        if (strcmp(q->rows[i].problem.name, name) == 0)
            return true;
    row *rows = realloc(q->rows, (q->count + 1) * sizeof *rows);
    if (!rows) {
        perror("resla-perf");
        exit(EXIT_FAILURE);
    }
    q->rows = rows;
    rows[q->count++] = added;
    return true;
}

static bool select_matches(request *q, const char *filter)
{
    bool any = false;
    for (const char *const *name = standard_cases; *name; name++)
        any |= strstr(*name, filter) && select_case(q, *name);
    return any;
}

static int select_rows(request *q)
{
    if (q->word_count == 0)
        select_matches(q, "");
    for (size_t i = 0; i < q->word_count; i++)
        if (!select_case(q, q->words[i]) && !select_matches(q, q->words[i])) {
            fprintf(stderr, "resla-perf: '%s' is neither a case nor part of a name in --list\n", q->words[i]);
            return EXIT_USAGE;
        }
    return EXIT_SUCCESS;
}

/* Its transforms need FFTW, which the build may lack. */
static void select_for_host(request *q)
{
    q->count = 0;
    for (const char *const *name = host_cases; *name; name++)
        select_case(q, *name);
    for (size_t i = 0; i < q->count; i++)
        q->rows[i].optional = q->rows[i].problem.op->optional && !q->method;
}

static resla_status start(const request *q, bench *b)
{
    TRY(from_resla(NULL, resla_create(&b->ctx, NULL)));
    b->on = resla_get_backend(b->ctx) == RESLA_BACKEND_CUDA ? cuda_platform() : &host_platform;
    if (!b->on)
        return failure(RESLA_ERROR_UNSUPPORTED, "this program was built without CUDA",
                       "set RESLA_BACKEND=host");
    b->no_peer = q->no_peer;
    b->peer_seconds = q->peer_seconds;
    b->check_peer = q->check_peer;
    b->tsv = q->tsv;
    b->peers = q->peer ? peers_named(b->on->peers, q->peer) : 0;
    if (q->peer && !b->peers)
        return failure(RESLA_ERROR_UNSUPPORTED, q->peer, "this back end has no such peer; see --help");
    TRY(b->on->open(b->ctx));
    b->no_drivers = !q->no_peer && b->on->open_drivers && b->on->open_drivers() != RESLA_OK;
    if (b->no_drivers)
        note("the peers of every factorisation are left out (%s)", failure_message());
    memory_watch(b->on, q->memory_mib * (1 << 20));
    svd_options_init(&b->options);
    b->options.method = q->method;
    b->options.flags |= q->allow_vendor ? SVD_ALLOW_VENDOR : 0;
    return q->sweep ? RESLA_OK : bench_measure_ceilings(b);
}

static int run_suite(request *q, const bench *b, FILE *transcript)
{
    if (b->on == &host_platform && q->word_count == 0)
        select_for_host(q);
    if (q->tsv)
        puts(TSV_HEADER);
    else
        report_table_header(b);
    fflush(stdout);
    const bool passed = suite_run(b, q->rows, q->count);
    if (!q->tsv)
        printf("\nPeak memory in use: %s\n", memory_summary());
    record_write(transcript, b, q->rows, q->count);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Says why, and passes on the exit status. */
static int complain(int result)
{
    note("%s", failure_message());
    return result;
}

static int run(request *q, FILE *transcript)
{
    bench b = {.pace = careful_pace};
    int result = start(q, &b) == RESLA_OK ? EXIT_SUCCESS : complain(EXIT_FAILURE);
    if (result == EXIT_SUCCESS)
        result = q->sweep ? (q->large ? sweep_large : sweep_squares)(&b, q->words, q->word_count)
                          : run_suite(q, &b, transcript);
    /* The context goes first, since it uses the platform's stream. */
    resla_destroy(b.ctx);
    if (b.on)
        b.on->close();
    return result;
}

static int compare_with(const request *q, const record *before, FILE *from, const char *path)
{
    record now;
    const int result = record_read(&now, from, path) == RESLA_OK
                           ? compare_runs(q->tsv ? stderr : stdout, before, &now, q->tolerance, q->relative)
                           : complain(EXIT_USAGE);
    record_free(&now);
    return result;
}

/* The file is made first, so that a bad name costs no run. One that would stay empty is removed. */
static int run_and_record(request *q, const record *before)
{
    char *text = NULL;
    size_t size = 0;
    FILE *saved = q->save ? fopen(q->save, "wx") : NULL;
    FILE *transcript = q->save && !saved ? NULL : open_memstream(&text, &size);
    if (!transcript) {
        note("%s: %s", q->save ? q->save : "the record", strerror(errno));
        return EXIT_USAGE;
    }
    int result = run(q, transcript);
    fclose(transcript);
    if (saved) {
        const bool written = fwrite(text, 1, size, saved) == size;
        if (fclose(saved) != 0 || !written) {
            note("%s: %s", q->save, strerror(errno));
            result = EXIT_FAILURE;
        }
        if (size == 0)
            remove(q->save);
    }
    if (q->compare && size > 0) {
        const int compared = compare_with(q, before, fmemopen(text, size, "r"), "this run");
        result = result == EXIT_SUCCESS ? compared : result;
    }
    free(text);
    return result;
}

static int run_or_load(request *q)
{
    record before = {0};
    int result = EXIT_USAGE;
    if (q->compare && record_read(&before, fopen(q->compare, "r"), q->compare) != RESLA_OK)
        complain(result);
    else
        result =
            q->load ? compare_with(q, &before, fopen(q->load, "r"), q->load) : run_and_record(q, &before);
    record_free(&before);
    return result;
}

static int list(const request *q)
{
    for (size_t i = 0; i < q->count; i++)
        puts(q->rows[i].problem.name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    request q = {
        .oversampling = -1, .iterations = -1, .memory_mib = INFINITY, .peer_seconds = 10, .tolerance = 15};
    if (!read_options(&q, argc, argv)) {
        usage_print(stderr);
        return EXIT_USAGE;
    }
    int result = EXIT_SUCCESS;
    if (q.help) {
        usage_print(stdout);
        usage_print_notes(stdout);
    } else if (q.crossover)
        result = crossover_run(q.words, q.word_count, q.tsv);
    else if (q.sweep)
        result = run(&q, NULL);
    else if ((result = select_rows(&q)) == EXIT_SUCCESS)
        result = q.list ? list(&q) : run_or_load(&q);
    free(q.rows);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("resla-perf: cannot write the results\n", stderr);
        return EXIT_FAILURE;
    }
    return result;
}
