/* Rank 0 owns the output folder. The others write into its staged u.npy with plain writes, since a page that
 * is mapped on two machines would keep only one's changes. */
#include "api/cli/mpi_command.h"

#include "api/cli/job.h"
#include "api/cli/memory.h"
#include "api/cli/mpi_machine.h"
#include "api/cli/report.h"
#include <inttypes.h>
#include <resla/mpi.h>
#include <string.h>
#include <sys/stat.h>

typedef struct rank_job {
    job whole; /* but while it is solved and written, U is this rank's rows */
    const team *all;
    team machine;
    int64_t first_row, rows;
    staging place; /* its names are empty without --out */
} rank_job;

static bool is_root(const rank_job *r)
{
    return r->all->rank == 0;
}

/* A pipe would give each rank different bytes, or none. */
static bool check_regular(const char *file, failure *why)
{
    struct stat status;
    const bool other = stat(file, &status) == 0 && !S_ISREG(status.st_mode);
    return !(other || strcmp(file, "-") == 0) ||
           REFUSE(why, "%s: the ranks need a regular file, which each of them opens", file);
}

static bool open_input(rank_job *r, const svd_request *request, failure *why)
{
    job *j = &r->whole;
    if (!check_regular(request->file, why) || !job_open(j, request, why))
        return false;
    const resla_matrix *a = &j->in.matrix;
    const int64_t each = a->rows / r->all->size, spare = a->rows % r->all->size, rank = r->all->rank;
    r->first_row = rank * each + (rank < spare ? rank : spare);
    r->rows = each + (rank < spare);
    return a->batch == 1 ||
           REFUSE(why, "%s: ranks share one matrix, not a batch of %" PRId64 "; use resla svd", j->name,
                  a->batch);
}

/* The library compares all but the number of rows. */
static bool check_same_input(const rank_job *r, failure *why)
{
    const int64_t rows = r->whole.in.matrix.rows;
    int64_t roots = rows;
    team_broadcast(r->all, &roots, sizeof roots);
    return rows == roots ||
           REFUSE(why, "%s has %" PRId64 " rows here, but %" PRId64 " on rank 0", r->whole.name, rows, roots);
}

static resla_matrix own_rows(const rank_job *r, resla_matrix v)
{
    if (v.data && v.cols > 0)
        v.data = (char *)v.data + r->first_row * v.row_stride * (int64_t)resla_dtype_size(v.dtype);
    v.rows = r->rows;
    return v;
}

static bool check_memory(const rank_job *r, failure *why)
{
    const job *j = &r->whole;
    const bool vectors = !j->request->values_only;
    const resla_matrix a = own_rows(r, j->in.matrix), u = own_rows(r, j->results[OUTPUT_U]);
    double solving = vectors ? packed_bytes(&u) + packed_bytes(&j->results[OUTPUT_VH]) : 0;
    /* The host back end keeps the scaled rows and their Q, and LAPACK works on a copy of each. */
    if (resla_get_backend(j->ctx) == RESLA_BACKEND_HOST)
        solving += (vectors ? 4 : 2) * packed_bytes(&a);
    /* The triangles, their factors and the last solve, which outweigh the rows of a wide matrix. */
    const resla_matrix *whole = &j->in.matrix;
    const resla_matrix triangle =
        resla_colmajor(NULL, a.dtype, whole->rows < a.cols ? whole->rows : a.cols, a.cols, 1);
    solving += 4 * packed_bytes(&triangle);
    return memory_holds(job_peak_bytes(j, solving), r->machine.size, why) || job_blame_size(j, why);
}

static bool allocate_results(rank_job *r, failure *why)
{
    job *j = &r->whole;
    j->results[OUTPUT_U].rows = r->rows;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (job_result(j, i) && !packed_allocate(&j->results[i], why))
            return job_blame_input(j, why);
    return true;
}

static bool prepare(rank_job *r, failure *why)
{
    job *j = &r->whole;
    const svd_request *request = j->request;
    const bool owns_folder = is_root(r) && request->out;
    if (!job_succeeded(j, machine_create_context(&r->machine, &j->ctx, request->context), why) ||
        !check_memory(r, why))
        return false;
    if (owns_folder && !output_check(request->out, request->csv, request->values_only, j->in.file, why))
        return false;
    return job_load(j, why) && (!owns_folder || job_reserve_files(j, why)) && allocate_results(r, why);
}

static bool writes_u(const rank_job *r)
{
    return *r->place.hidden && job_result(&r->whole, OUTPUT_U);
}

/* Writing nothing shows, before the work is done, whether this rank can reach the file. */
static bool find_staging(rank_job *r, failure *why)
{
    r->place = r->whole.out.place;
    team_broadcast(r->all, &r->place, sizeof r->place);
    return !writes_u(r) || output_put(&r->place, OUTPUT_U, 0, NULL, 0, why);
}

static bool solve(rank_job *r, failure *why)
{
    job *j = &r->whole;
    const resla_matrix a = own_rows(r, j->in.matrix);
    measure_begin(&j->measured, j->ctx);
    const resla_status status =
        svd_compute_mpi(j->ctx, r->all->comm, &a, job_result(j, OUTPUT_U), job_result(j, OUTPUT_S),
                        job_result(j, OUTPUT_VH), j->info, &j->request->options);
    const bool solved = job_succeeded(j, status, why);
    measure_end(&j->measured, j->ctx);
    return solved || job_blame_input(j, why);
}

static int64_t over_ranks(const rank_job *r, MPI_Op operation, int64_t value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, r->all->comm);
    return value;
}

static void report(const rank_job *r)
{
    const job *j = &r->whole;
    measurements m = j->measured;
    m.counts.htod = over_ranks(r, MPI_SUM, m.counts.htod);
    m.counts.dtoh = over_ranks(r, MPI_SUM, m.counts.dtoh);
    m.counts.htod_bytes = over_ranks(r, MPI_SUM, m.counts.htod_bytes);
    m.counts.dtoh_bytes = over_ranks(r, MPI_SUM, m.counts.dtoh_bytes);
    m.traced = over_ranks(r, MPI_MIN, m.traced);
    m.peak_bytes = (size_t)over_ranks(r, MPI_MAX, (int64_t)m.peak_bytes);
    const int on_gpus = (int)over_ranks(r, MPI_SUM, j->measured.counts.htod > 0);
    if (!is_root(r))
        return;
    report_values(&j->in, &j->results[OUTPUT_S], j->info, j->request);
    report_ranks(j->ctx, r->all->size, on_gpus, &m);
}

static bool write_own_part(rank_job *r, failure *why)
{
    job *j = &r->whole;
    job_drop_truncated(j);
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const resla_matrix *v = job_result(j, i);
        if (!v || (i != OUTPUT_U && !is_root(r)))
            continue;
        const size_t row_bytes = (size_t)v->cols * resla_dtype_size(v->dtype);
        const size_t offset = i == OUTPUT_U ? (size_t)r->first_row * row_bytes : 0;
        if (!output_put(&r->place, i, offset, v->data, (size_t)v->rows * row_bytes, why))
            return false;
    }
    return true;
}

static bool publish(rank_job *r, failure *why)
{
    job *j = &r->whole;
    j->results[OUTPUT_U].rows = j->in.matrix.rows;
    return !is_root(r) || job_publish(j, why);
}

static bool run(rank_job *r, const svd_request *request, failure *why)
{
    const team *all = r->all;
    if (!ranks_agree(all, open_input(r, request, why), why) ||
        !ranks_agree(all, check_same_input(r, why), why) || !ranks_agree(all, prepare(r, why), why) ||
        !ranks_agree(all, find_staging(r, why), why) || !solve(r, why))
        return false;
    report(r);
    return !*r->place.hidden ||
           (ranks_agree(all, write_own_part(r, why), why) && ranks_agree(all, publish(r, why), why));
}

bool mpi_command(const team *all, const svd_request *request, failure *why)
{
    rank_job r = {.all = all, .machine = machine_team(all)};
    const bool done = run(&r, request, why);
    job_close(&r.whole);
    team_leave(&r.machine);
    return done;
}
