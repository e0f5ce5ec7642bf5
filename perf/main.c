/* resla-perf: times Resla beside the vendor's solver, and checks what it timed. */
#include "perf/failure.h"
#include "perf/report.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: resla-perf [--tsv] [--method NAME] [--no-peer] [--list] [CASE | FILTER]...\n"
    "\n"
    "Times each case beside its peer: cuSOLVER on a GPU, LAPACKE's gesdd on the host.\n"
    "\n"
    "  CASE           svd-BATCHxROWSxCOLS-TYPE[-ramp|-graded][-fullu]; TYPE is f32, f64, c64 or c128\n"
    "  FILTER         the standard cases whose names contain it; with no argument, all of them\n"
    "  --tsv          print only: case ms peer peer_ms dtoh htod error_eps\n"
    "  --method NAME  use this method, not the planner's choice\n"
    "  --no-peer      do not time the peer\n"
    "  --list         name the selected cases and stop\n"
    "  --help         print this and stop\n"
    "\n"
    "Times are medians, warm, to a stream synchronisation, without planning and with the input preserved.\n"
    "speedup is the peer's time over Resla's. x floor is Resla's over the least that the measured copy and\n"
    "GEMM rates allow. The error is the worst of the residual and the loss of orthogonality. A case that\n"
    "does not fit in memory is named on stderr and skipped. RESLA_BACKEND=host times the host.\n";

typedef struct request {
    bool tsv, no_peer, list, help;
    const char *method;
    row *rows;
    size_t count;
} request;

static bool read_options(request *q, int argc, char **argv)
{
    static const struct option options[] = {
        {"tsv", no_argument, NULL, 't'},     {"method", required_argument, NULL, 'm'},
        {"no-peer", no_argument, NULL, 'n'}, {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},    {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?')
            return false;
        q->tsv |= option == 't';
        q->no_peer |= option == 'n';
        q->list |= option == 'l';
        q->help |= option == 'h';
        if (option == 'm')
            q->method = optarg;
    }
    return true;
}

/* False if `name` is no case's. One that is already selected stays where it is. */
static bool select_case(request *q, const char *name)
{
    row added = {0};
    if (!case_parse(name, &added.problem))
        return false;
    for (size_t i = 0; i < q->count; i++)
        if (strcmp(q->rows[i].problem.name, name) == 0)
            return true;
    q->rows[q->count++] = added;
    return true;
}

static bool select_matches(request *q, const char *filter)
{
    bool any = false;
    for (const char *const *name = standard_cases; *name; name++)
        any |= strstr(*name, filter) && select_case(q, *name);
    return any;
}

static int select_rows(request *q, char **words, size_t word_count)
{
    size_t standard_count = 0;
    while (standard_cases[standard_count])
        standard_count++;
    q->rows = calloc(standard_count + word_count + 1, sizeof *q->rows);
    if (!q->rows) {
        perror("resla-perf");
        return EXIT_FAILURE;
    }
    if (word_count == 0)
        select_matches(q, "");
    for (size_t i = 0; i < word_count; i++)
        if (!select_case(q, words[i]) && !select_matches(q, words[i])) {
            fprintf(stderr, "resla-perf: '%s' is neither a case nor part of a name in --list\n", words[i]);
            return EXIT_USAGE;
        }
    return EXIT_SUCCESS;
}

/* Says what became of a step that did not succeed. Only lack of memory leaves the run a success. */
static bool went_well(resla_status status, const row *r, const char *whose, bool *failed)
{
    if (status == RESLA_OK)
        return true;
    *failed |= status != RESLA_ERROR_MEMORY;
    fprintf(stderr, "resla-perf: %s: %s%s (%s)\n", r->problem.name, whose,
            status == RESLA_ERROR_MEMORY ? "skipped, since it does not fit" : "failed", failure_message());
    return false;
}

/* Everything is timed before anything is traced: once CUPTI is loaded, launches stay slower. */
static int run_rows(const request *q, const bench *b)
{
    bool failed = false;
    for (row *r = q->rows; r < q->rows + q->count; r++) {
        if (!went_well(row_time(r, b), r, "", &failed))
            row_release(r);
        else if (!q->no_peer)
            went_well(row_time_peer(r, b), r, "the peer: ", &failed);
    }
    for (row *r = q->rows; r < q->rows + q->count; r++) {
        if (r->input.data && went_well(row_check(r, b), r, "", &failed)) {
            if (q->tsv)
                report_tsv_row(r);
            else
                report_table_row(b, r);
            fflush(stdout);
        }
        row_release(r);
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static resla_status start(const request *q, bench *b)
{
    TRY(from_resla(NULL, resla_create(&b->ctx, NULL)));
    b->on = resla_get_backend(b->ctx) == RESLA_BACKEND_CUDA ? cuda_platform() : &host_platform;
    if (!b->on)
        return failure(RESLA_ERROR_UNSUPPORTED, "this program was built without CUDA",
                       "set RESLA_BACKEND=host");
    TRY(b->on->open(b->ctx));
    svd_options_init(&b->options);
    b->options.method = q->method;
    if (q->tsv) {
        report_tsv_header();
    } else {
        TRY(bench_measure_ceilings(b));
        report_table_header(b);
    }
    fflush(stdout);
    return RESLA_OK;
}

static int run(const request *q)
{
    bench b = {0};
    int result = EXIT_FAILURE;
    if (start(q, &b) == RESLA_OK)
        result = run_rows(q, &b);
    else
        fprintf(stderr, "resla-perf: %s\n", failure_message());
    /* The context goes first, since it uses the platform's stream. */
    resla_destroy(b.ctx);
    if (b.on)
        b.on->close();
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
    request q = {0};
    if (!read_options(&q, argc, argv)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    int result = EXIT_SUCCESS;
    if (q.help)
        fputs(usage, stdout);
    else if ((result = select_rows(&q, argv + optind, (size_t)(argc - optind))) == EXIT_SUCCESS)
        result = q.list ? list(&q) : run(&q);
    free(q.rows);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("resla-perf: cannot write the results\n", stderr);
        return EXIT_FAILURE;
    }
    return result;
}
