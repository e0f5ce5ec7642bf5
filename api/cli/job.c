#include "api/cli/job.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool job_blame_input(const job *j, failure *why)
{
    return REFUSE(why, "%s: %s", j->name, why->text);
}

bool job_blame_size(const job *j, failure *why)
{
    const resla_matrix *a = &j->in.matrix;
    if (j->in.batched)
        failure_set(why, "a batch of %" PRId64 " x %" PRId64 " x %" PRId64 " needs %s", a->batch, a->rows,
                    a->cols, why->text);
    else if (j->in.format != FORMAT_MARKET)
        failure_set(why, "a %" PRId64 " x %" PRId64 " matrix needs %s", a->rows, a->cols, why->text);
    else
        failure_set(why,
                    "line %" PRId64 ": %" PRId64 " entries in a %" PRId64 " x %" PRId64
                    " matrix, which is solved as dense, need %s",
                    j->in.market.size_line, j->in.market.entries, a->rows, a->cols, why->text);
    return job_blame_input(j, why);
}

bool job_succeeded(const job *j, resla_status status, failure *why)
{
    return status == RESLA_OK || REFUSE(why, "%s", resla_last_error(j->ctx));
}

const resla_matrix *job_result(const job *j, int which)
{
    return j->request->values_only && which != OUTPUT_S ? NULL : &j->results[which];
}

int64_t job_info_count(const job *j)
{
    return j->results[OUTPUT_S].rows > 0 ? j->in.matrix.batch : 0;
}

double job_peak_bytes(const job *j, double solving_bytes)
{
    const double info_bytes = (double)job_info_count(j) * sizeof(svd_info);
    return (j->maps_input ? 0 : packed_bytes(&j->in.matrix)) +
           fmax(info_bytes + solving_bytes, j->in.staging_bytes);
}

static bool shape_results(job *j, failure *why)
{
    const resla_matrix *a = &j->in.matrix;
    const int64_t k = a->rows < a->cols ? a->rows : a->cols, max_rank = j->request->options.max_rank;
    const int64_t needed = max_rank >= 0 && max_rank < k ? max_rank : k,
                  p = j->request->top ? j->request->top : needed;
    if (j->request->csv && j->in.batched)
        return REFUSE(why, "a CSV file holds one matrix, not a batch; leave out --csv");
    if (p > k)
        return REFUSE(why,
                      "--top %" PRId64 " is more than the %" PRId64 " singular values of a %" PRId64
                      " x %" PRId64 " matrix",
                      p, k, a->rows, a->cols);
    j->results[OUTPUT_U] = resla_rowmajor(NULL, a->dtype, a->rows, j->request->full ? a->rows : p, a->batch);
    j->results[OUTPUT_S] = resla_rowmajor(NULL, resla_real_dtype(a->dtype), p, 1, a->batch);
    j->results[OUTPUT_VH] = resla_rowmajor(NULL, a->dtype, j->request->full ? a->cols : p, a->cols, a->batch);
    return true;
}

/* The stream is at the data, whose length the reader has checked. */
static bool lies_ready(const input *in)
{
    struct stat status;
    return in->format == FORMAT_NPY && npy_type_is_native(&in->stored) && in->stream == in->file &&
           fstat(fileno(in->stream), &status) == 0 && S_ISREG(status.st_mode) &&
           (size_t)ftello(in->stream) % resla_dtype_size(in->matrix.dtype) == 0;
}

bool job_open(job *j, const svd_request *request, failure *why)
{
    const bool piped = strcmp(request->file, "-") == 0;
    *j = (job){.request = request, .name = piped ? "standard input" : request->file};
    FILE *stream = piped ? stdin : fopen(request->file, "rb");
    if (!stream)
        return REFUSE(why, "%s: %s", j->name, strerror(errno));
    if (!input_read_header(&j->in, stream, &request->table, why) || !shape_results(j, why))
        return job_blame_input(j, why);
    j->maps_input = lies_ready(&j->in);
    return true;
}

void job_close(job *j)
{
    resla_destroy(j->ctx);
    mapping_close_or_free(&j->input_map, j->in.matrix.data);
    for (int i = 0; i < OUTPUT_COUNT; i++)
        mapping_close_or_free(&j->result_maps[i], j->results[i].data);
    free(j->info);
    output_end(&j->out);
    input_end(&j->in);
    if (j->in.file)
        fclose(j->in.file);
}

static bool map_entries(job *j, failure *why)
{
    resla_matrix *a = &j->in.matrix;
    FILE *stream = j->in.stream;
    a->data =
        mapping_open(&j->input_map, fileno(stream), (size_t)ftello(stream), (size_t)packed_bytes(a), false);
    return a->data || REFUSE(why, "cannot map its %.0f bytes: %s", packed_bytes(a), strerror(errno));
}

static bool allocate_info(job *j, failure *why)
{
    const int64_t count = job_info_count(j);
    if (count == 0)
        return true;
    j->info = calloc((size_t)count, sizeof *j->info);
    return j->info || REFUSE(why, "out of memory");
}

bool job_load(job *j, failure *why)
{
    const bool loaded = j->maps_input ? map_entries(j, why) : input_read_entries(&j->in, why);
    return (loaded && allocate_info(j, why)) || job_blame_input(j, why);
}

bool job_reserve_files(job *j, failure *why)
{
    bool reserved = output_begin(&j->out, j->request->out, j->request->csv, why);
    for (int i = 0; reserved && i < OUTPUT_COUNT; i++)
        reserved = !job_result(j, i) || output_reserve(&j->out, i, &j->results[i], why);
    return reserved;
}

/* Packs the leading rows x cols of each matrix of a packed row-major view, in place. */
static void shrink(resla_matrix *v, int64_t rows, int64_t cols)
{
    const int64_t size = (int64_t)resla_dtype_size(v->dtype);
    char *data = v->data;
    for (int64_t b = 0; data && b < v->batch; b++)
        for (int64_t i = 0; i < rows; i++)
            memmove(data + (b * rows + i) * cols * size, data + (b * v->rows + i) * v->cols * size,
                    (size_t)(cols * size));
    *v = resla_rowmajor(data, v->dtype, rows, cols, v->batch);
}

void job_drop_truncated(job *j)
{
    resla_matrix *u = &j->results[OUTPUT_U], *s = &j->results[OUTPUT_S], *vh = &j->results[OUTPUT_VH];
    int64_t rank = 0;
    for (int64_t b = 0; b < job_info_count(j); b++)
        rank = j->info[b].rank > rank ? j->info[b].rank : rank;
    if (!j->info || rank == s->rows)
        return;
    shrink(u, u->rows, rank);
    shrink(s, rank, 1);
    shrink(vh, rank, vh->cols);
}

static npy_array as_array(const job *j, int which)
{
    const resla_matrix *view = &j->results[which];
    const int axes = which == OUTPUT_S ? 1 : 2;
    if (j->in.batched)
        return (npy_array){view->dtype, axes + 1, {view->batch, view->rows, view->cols}};
    return (npy_array){view->dtype, axes, {view->rows, view->cols}};
}

bool job_publish(job *j, failure *why)
{
    npy_array arrays[OUTPUT_COUNT];
    for (int i = 0; i < OUTPUT_COUNT; i++)
        arrays[i] = as_array(j, i);
    if (!output_publish(&j->out, arrays, why))
        return false;
    const char *const *names = output_names(j->request->csv);
    if (j->request->values_only)
        printf("written:   %s in %s\n", names[OUTPUT_S], j->request->out);
    else
        printf("written:   %s, %s and %s in %s\n", names[OUTPUT_U], names[OUTPUT_S], names[OUTPUT_VH],
               j->request->out);
    return true;
}
