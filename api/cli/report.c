#include "api/cli/report.h"

#include <float.h>
#include <inttypes.h>

enum { VALUES_SHOWN = 8, MATRICES_SHOWN = 4 };

static void print_values(const resla_matrix *s, int64_t matrix, int64_t count, bool all)
{
    for (int64_t i = 0; i < count && (all || i < VALUES_SHOWN); i++) {
        const int64_t at = matrix * s->batch_stride + i * s->row_stride;
        if (s->dtype == RESLA_F32)
            printf(" %.*g", all ? FLT_DECIMAL_DIG : 6, ((const float *)s->data)[at]);
        else
            printf(" %.*g", all ? DBL_DECIMAL_DIG : 12, ((const double *)s->data)[at]);
    }
    if (count == 0)
        printf(" none");
    if (!all && count > VALUES_SHOWN)
        printf(" ... (%" PRId64 " in all)", count);
}

static void print_count(const char **before, int64_t count, const char *what)
{
    if (count == 0)
        return;
    printf("%s%" PRId64 " %s%s", *before, count, what, count > 1 ? "s" : "");
    *before = ", ";
}

/* Prints the indices from `begin` up to `end`, counted from 1. */
static void print_range(const char **before, int64_t begin, int64_t end, const char *what, const char *role)
{
    if (begin == end)
        return;
    if (begin + 1 == end)
        printf("%s%s %" PRId64 " (%s)", *before, what, end, role);
    else
        printf("%s%ss %" PRId64 " to %" PRId64 " (%s)", *before, what, begin + 1, end, role);
    *before = ", ";
}

static void report_table(const table *t)
{
    const char separator = t->grid.separator, quoted[] = {'\'', separator, '\'', '\0'};
    printf("table:     separated by %s, with decimal %s\n",
           separator == ' '    ? "spaces"
           : separator == '\t' ? "tabs"
                               : quoted,
           t->decimal == ',' ? "commas" : "points");
    const char *before = "skipped:   ";
    print_range(&before, 0, t->lines_above, "line", "title or header");
    print_range(&before, 0, t->layout.first_column, "column", "index or labels");
    print_range(&before, t->layout.end_column, t->layout.width, "column", "labels");
    print_count(&before, t->grid.empty_rows, "empty row");
    print_count(&before, t->grid.comments, "comment");
    if (*before == ',')
        putchar('\n');
}

static void report_input(const input *in)
{
    const resla_matrix *a = &in->matrix;
    const char *solved_as = npy_type_of(a->dtype)->name;
    printf("matrix:    %" PRId64 " x %" PRId64 ", %s", a->rows, a->cols, solved_as);
    if (in->format == FORMAT_NPY && in->stored.name != solved_as)
        printf(" from %s", in->stored.name);
    if (in->batched)
        printf(", batch of %" PRId64, a->batch);
    putchar('\n');
    if (in->format == FORMAT_TABLE)
        report_table(&in->table);
}

void report_values(const input *in, const resla_matrix *s, const svd_info *info, const svd_request *request)
{
    const resla_matrix *a = &in->matrix;
    const int64_t shown = request->all_values ? a->batch : MATRICES_SHOWN;
    report_input(in);
    printf("values:   ");
    if (!info) {
        puts(" none");
        return;
    }
    for (int64_t b = 0; b < a->batch && b < shown; b++) {
        if (in->batched)
            printf("%*s [%" PRId64 "]", b ? 10 : 0, "", b);
        if (info[b].code != RESLA_OK) {
            puts(" failed");
            continue;
        }
        print_values(s, b, info[b].rank, request->all_values);
        if (request_truncates(request))
            printf("; kept rank %" PRId64 ", discarded weight %.3g", info[b].rank, info[b].discarded);
        else if (s->rows < a->rows && s->rows < a->cols)
            printf("; discarded weight %.3g", info[b].discarded);
        putchar('\n');
    }
    if (a->batch > shown)
        printf("           ... (%" PRId64 " more)\n", a->batch - shown);
}

static void report_transfers(const measurements *measured)
{
    const resla_counts *counts = &measured->counts;
    printf("transfers: %" PRId64 " HtoD (%" PRId64 " bytes), %" PRId64 " DtoH (%" PRId64 " bytes), %s\n",
           counts->htod, counts->htod_bytes, counts->dtoh, counts->dtoh_bytes,
           measured->traced ? "counted by CUPTI" : "counted by Resla itself, without CUPTI");
}

void report_run(const resla_context *ctx, const svd_plan *plan, double plan_ms, const measurements *measured)
{
    const bool on_gpu = svd_plan_backend(plan) == RESLA_BACKEND_CUDA;
    printf("method:    %s\n", svd_plan_method(plan));
    printf("plan:      %s\n", svd_plan_describe(plan));
    printf("back end:  %s\n", on_gpu ? "cuda" : "host");
    printf("context:   %s\n", resla_describe(ctx));
    printf("time:      %.3f ms, after %.3f ms of planning\n", measured->solve_ms, plan_ms);
    report_transfers(measured);
    if (on_gpu)
        printf("memory:    %zu bytes of device memory at the peak\n", measured->peak_bytes);
}

void report_ranks(const resla_context *ctx, int ranks, int on_gpus, const measurements *measured)
{
    printf("method:    tsqr\n");
    printf("ranks:     %d, of which %d on a GPU\n", ranks, on_gpus);
    printf("back end:  %s\n", on_gpus == 0 ? "host" : on_gpus == ranks ? "cuda" : "cuda and host");
    printf("context:   %s\n", resla_describe(ctx));
    printf("time:      %.3f ms\n", measured->solve_ms);
    report_transfers(measured);
    if (on_gpus > 0)
        printf("memory:    %zu bytes of device memory at the peak, on the rank that held most\n",
               measured->peak_bytes);
}

void report_policies(uint32_t flags, const resla_counts *counts)
{
    if (flags & SVD_ALLOW_VENDOR)
        printf("vendor:    %" PRId64 " given to cuSOLVER\n", counts->vendor_solves);
    if (flags & SVD_RETRY_ON_HOST)
        printf("retried:   %" PRId64 " on the host\n", counts->host_retries);
}
