#include "tests/cusolver/trial.h"

#include "tests/harness/harness.h"
#include "tests/support/factors.h"
#include "tests/support/generate.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPARE_ROWS = 3 };

void *stand_in, *cusolver;

static bool is_eigh(const trial *t)
{
    return t->job.routine >= SYEVD;
}

static bool returns_vh(const trial *t)
{
    return t->job.routine <= XGESVD;
}

static void name_routine(trial *t)
{
    static const char *const names[ROUTINES] = {
        "gesvd",  "Xgesvd",       "gesvdj", "gesvdjBatched", "gesvdaStridedBatched", "Xgesvdp", "evd",
        "Xsyevd", "XsyevBatched", "evj",    "evjBatched"};
    const job *j = &t->job;
    const char *name = names[j->routine], *kind = type_is_complex(t->dtype) ? "he" : "sy";
    if (name[0] == 'X')
        snprintf(t->name, sizeof t->name, "cusolverDn%s", name);
    else
        snprintf(t->name, sizeof t->name, "cusolverDn%c%s%s", "SDCZ"[t->dtype - RESLA_F32],
                 is_eigh(t) ? kind : "", name);
    snprintf(t->label, sizeof t->label, "%s %s %s %dx%dx%d", t->name, type_name(t->dtype), j->jobs, j->batch,
             j->m, j->n);
}

static operand array_new(resla_dtype dtype, int rows, int cols, int batch, int fill)
{
    return operand_new(resla_colmajor(NULL, dtype, rows, cols, batch), COLUMN_MAJOR, true, fill);
}

trial trial_new(job what, resla_dtype dtype, cudaStream_t stream)
{
    const int m = what.m, n = what.n, batch = what.batch;
    const bool is_square = what.routine == GESVDJ_BATCHED;
    trial t = {.job = what, .dtype = dtype, .lda = m + SPARE_ROWS, .ldu = m + 1, .ldv = n + 2};
    name_routine(&t);
    t.input = matrix_new(dtype, m, n, batch);
    t.a = array_new(dtype, t.lda, n, batch + 1, INPUT_FILL); /* OpenBLAS reads beyond a matrix */
    t.s =
        array_new(resla_real_dtype(dtype), what.routine == GESVDA ? n + 1 : what.rank, 1, batch, OUTPUT_FILL);
    t.u = array_new(dtype, t.ldu, is_square || what.jobs[0] == 'A' ? m : n, batch + 1, OUTPUT_FILL);
    t.v = array_new(dtype, t.ldv, n, batch + 1, OUTPUT_FILL);
    t.info = array_new(RESLA_F32, batch, 1, 1, OUTPUT_FILL);
    ck_assert(!cusolverDnCreate(&t.handle) && !cusolverDnSetStream(t.handle, stream));
    ck_assert(!cusolverDnCreateGesvdjInfo(&t.gesvdj) && !cusolverDnCreateSyevjInfo(&t.syevj));
    const cusolverStatus_t status = trial_query(&t, stand_in);
    EXPECT(status == CUSOLVER_STATUS_SUCCESS, "%s: the query returns %d", t.label, status);
    t.work = guarded_new(t.device_bytes + (size_t)t.lwork * resla_dtype_size(dtype));
    t.host_work = must_alloc((int64_t)t.host_bytes + 1, 1);
    trial_generate(&t, 1);
    trial_load(&t);
    return t;
}

void trial_free(trial *t)
{
    guarded_free(&t->work, t->label);
    ck_assert(!cusolverDnDestroyGesvdjInfo(t->gesvdj) && !cusolverDnDestroySyevjInfo(t->syevj));
    ck_assert(!t->handle || !cusolverDnDestroy(t->handle));
    operand *const all[] = {&t->a, &t->s, &t->u, &t->v, &t->info};
    for (int i = 0; i < COUNT(all); ++i)
        operand_free(all[i]);
    matrix_free(&t->input);
    free(t->host_work);
}

void trial_generate(const trial *t, uint64_t seed)
{
    (is_eigh(t) ? generate_hermitian : generate_normal)(&t->input, seed);
}

/* The triangle that an eigensolver must not read is left as NaN. */
void trial_load(const trial *t)
{
    const operand *const all[] = {&t->a, &t->s, &t->u, &t->v, &t->info};
    for (int i = 0; i < COUNT(all); ++i)
        operand_clear(all[i]);
    for (int b = 0; b < t->input.batch; ++b) {
        const resla_matrix from = matrix_at(&t->input, b), to = matrix_at(&t->a.mirror, b);
        for (int j = 0; j < from.cols; ++j)
            for (int i = 0; i < from.rows; ++i)
                if (!is_eigh(t) || (t->job.jobs[1] == 'U' ? i <= j : i >= j))
                    matrix_set(&to, i, j, matrix_get(&from, i, j));
    }
    operand_upload(&t->a);
}

/* A routine's four types differ only in those of their pointers. */
#define CALL(like, suffix, ...)                                                                              \
    __extension__({                                                                                          \
        __typeof__(like##suffix) *function = NULL;                                                           \
        char name[64];                                                                                       \
        snprintf(name, sizeof name, "%s%s", t->name, #suffix);                                               \
        *(void **)&function = dlsym(library, name);                                                          \
        function ? function(t->handle, __VA_ARGS__) : CUSOLVER_STATUS_NOT_SUPPORTED;                         \
    })
#define QUERY(like, ...) CALL(like, _bufferSize, __VA_ARGS__)
#define SOLVE(like, ...) CALL(like, , __VA_ARGS__)

static cudaDataType cuda_type(resla_dtype dtype)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[dtype - RESLA_F32];
}

/* Any other letter gives a mode that does not exist. */
static cusolverEigMode_t mode_of(char letter)
{
    return letter == 'N' ? CUSOLVER_EIG_MODE_NOVECTOR : strchr("SAO", letter) ? CUSOLVER_EIG_MODE_VECTOR : 7;
}

#define JOBS (signed char)t->job.jobs[0], (signed char)t->job.jobs[1]
#define MODE mode_of(t->job.jobs[0])
#define ECON (t->job.jobs[0] != 'A')
#define TYPE cuda_type(t->dtype)
#define REAL_TYPE cuda_type(t->s.view.dtype)
#define SVD                                                                                                  \
    t->job.m, t->job.n, t->a.view.data, t->lda, t->s.view.data, t->u.view.data, t->ldu, t->v.view.data, t->ldv
#define TYPED_SVD                                                                                            \
    t->job.m, t->job.n, TYPE, t->a.view.data, t->lda, REAL_TYPE, t->s.view.data, TYPE, t->u.view.data,       \
        t->ldu, TYPE, t->v.view.data, t->ldv, TYPE
#define STRIDED                                                                                              \
    MODE, t->job.rank, t->job.m, t->job.n, t->a.view.data, t->lda, t->a.view.batch_stride, t->s.view.data,   \
        t->s.view.batch_stride, t->u.view.data, t->ldu, t->u.view.batch_stride, t->v.view.data, t->ldv,      \
        t->v.view.batch_stride
#define TRIANGLE MODE, t->job.jobs[1] == 'U' ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, t->job.n
#define EIGH TRIANGLE, t->a.view.data, t->lda, t->s.view.data
#define TYPED_EIGH NULL, TRIANGLE, TYPE, t->a.view.data, t->lda, REAL_TYPE, t->s.view.data, TYPE
#define SIZES &t->device_bytes, &t->host_bytes
#define WORK t->work.data, t->lwork
#define BUFFERS t->work.data, t->device_bytes, t->host_work, t->host_bytes

#if CUSOLVER_VERSION < 11701 /* which lacks them */
cusolverStatus_t cusolverDnXsyevBatched_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                                   cublasFillMode_t, int64_t, cudaDataType, const void *,
                                                   int64_t, cudaDataType, const void *, cudaDataType,
                                                   size_t *, size_t *, int64_t);
cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                        cublasFillMode_t, int64_t, cudaDataType, void *, int64_t,
                                        cudaDataType, void *, cudaDataType, void *, size_t, void *, size_t,
                                        int *, int64_t);
#endif

// NOLINTBEGIN(readability-function-cognitive-complexity): it is all in CALL
cusolverStatus_t trial_query(trial *t, void *library)
{
    const int batch = t->job.batch;
    switch (t->job.routine) {
    case GESVD:
        return QUERY(cusolverDnSgesvd, t->job.m, t->job.n, &t->lwork);
    case XGESVD:
        return QUERY(cusolverDnXgesvd, NULL, JOBS, TYPED_SVD, SIZES);
    case GESVDJ:
        return QUERY(cusolverDnSgesvdj, MODE, ECON, SVD, &t->lwork, t->gesvdj);
    case GESVDJ_BATCHED:
        return QUERY(cusolverDnSgesvdjBatched, MODE, SVD, &t->lwork, t->gesvdj, batch);
    case GESVDA:
        return QUERY(cusolverDnSgesvdaStridedBatched, STRIDED, &t->lwork, batch);
    case XGESVDP:
        return QUERY(cusolverDnXgesvdp, NULL, MODE, ECON, TYPED_SVD, SIZES);
    case SYEVD:
        return QUERY(cusolverDnSsyevd, EIGH, &t->lwork);
    case XSYEVD:
        return QUERY(cusolverDnXsyevd, TYPED_EIGH, SIZES);
    case XSYEV_BATCHED:
        return QUERY(cusolverDnXsyevBatched, TYPED_EIGH, SIZES, batch);
    case SYEVJ:
        return QUERY(cusolverDnSsyevj, EIGH, &t->lwork, t->syevj);
    default:
        return QUERY(cusolverDnSsyevjBatched, EIGH, &t->lwork, t->syevj, batch);
    }
}

cusolverStatus_t trial_solve(trial *t, void *library)
{
    const int batch = t->job.batch;
    int *info = t->info.view.data;
    double unread = 0;
    switch (t->job.routine) {
    case GESVD:
        return SOLVE(cusolverDnSgesvd, JOBS, SVD, WORK, NULL, info);
    case XGESVD:
        return SOLVE(cusolverDnXgesvd, NULL, JOBS, TYPED_SVD, BUFFERS, info);
    case GESVDJ:
        return SOLVE(cusolverDnSgesvdj, MODE, ECON, SVD, WORK, info, t->gesvdj);
    case GESVDJ_BATCHED:
        return SOLVE(cusolverDnSgesvdjBatched, MODE, SVD, WORK, info, t->gesvdj, batch);
    case GESVDA:
        return SOLVE(cusolverDnSgesvdaStridedBatched, STRIDED, WORK, info, t->on_host, batch);
    case XGESVDP:
        return SOLVE(cusolverDnXgesvdp, NULL, MODE, ECON, TYPED_SVD, BUFFERS, info,
                     t->on_host ? t->on_host : &unread);
    case SYEVD:
        return SOLVE(cusolverDnSsyevd, EIGH, WORK, info);
    case XSYEVD:
        return SOLVE(cusolverDnXsyevd, TYPED_EIGH, BUFFERS, info);
    case XSYEV_BATCHED:
        return SOLVE(cusolverDnXsyevBatched, TYPED_EIGH, BUFFERS, info, batch);
    case SYEVJ:
        return SOLVE(cusolverDnSsyevj, EIGH, WORK, info, t->syevj);
    default:
        return SOLVE(cusolverDnSsyevjBatched, EIGH, WORK, info, t->syevj, batch);
    }
}
// NOLINTEND(readability-function-cognitive-complexity)

void trial_fetch(const trial *t)
{
    const operand *const all[] = {&t->a, &t->s, &t->u, &t->v, &t->info};
    for (int i = 0; i < COUNT(all); ++i)
        operand_download(all[i]);
}

int trial_info(const trial *t, int matrix)
{
    return ((const int *)t->info.mirror.data)[matrix];
}

static resla_matrix corner(const operand *x, int matrix, int64_t rows, int64_t cols)
{
    const resla_matrix one = matrix_at(&x->mirror, matrix);
    return matrix_block(&one, 0, 0, rows, cols);
}

/* A new matrix. */
static resla_matrix vh_of(const trial *t, int matrix)
{
    const int n = t->job.n, rows = t->job.jobs[1] == 'A' ? n : t->job.rank;
    const resla_matrix stored = corner(t->job.jobs[1] == 'O' ? &t->a : &t->v, matrix, n, n),
                       vh = matrix_new(t->dtype, rows, n, 1);
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < rows; ++i)
            matrix_set(&vh, i, j,
                       returns_vh(t) ? matrix_get(&stored, i, j) : conj(matrix_get(&stored, j, i)));
    return vh;
}

double trial_error(const trial *t, int matrix)
{
    const job *j = &t->job;
    const resla_matrix a = matrix_at(&t->input, matrix), s = corner(&t->s, matrix, j->rank, 1),
                       u = corner(j->jobs[0] == 'O' ? &t->a : &t->u, matrix, j->m,
                                  j->jobs[0] == 'A' ? j->m : j->rank);
    const resla_matrix *left = j->jobs[0] == 'N' ? NULL : &u;
    if (is_eigh(t))
        return measure_eigh(&a, &s, left);
    resla_matrix vh = vh_of(t, matrix);
    const double error = measure_svd(&a, left, &s, j->jobs[1] == 'N' ? NULL : &vh);
    matrix_free(&vh);
    return error;
}

/* Whether all but a corner of each matrix still has its fill. */
static bool is_intact_beyond(const operand *x, int64_t rows, int64_t cols)
{
    const resla_matrix *v = &x->mirror;
    const int64_t size = (int64_t)resla_dtype_size(v->dtype);
    for (int64_t byte = 0; byte < (int64_t)matrix_bytes(v); ++byte)
        if ((byte / size % v->rows >= rows || byte / size / v->rows % v->cols >= cols) &&
            ((const unsigned char *)v->data)[byte] != x->fill)
            return false;
    return true;
}

static int columns_stored(const trial *t, char letter, int all)
{
    return is_eigh(t) ? 0 : letter == 'A' ? all : letter == 'S' ? t->job.rank : 0;
}

void trial_verify(const trial *t)
{
    const job *j = &t->job;
    trial_fetch(t);
    for (int b = 0; b < j->batch; ++b) {
        const double error = trial_error(t, b);
        EXPECT(trial_info(t, b) == 0 && error <= contract_bound(smaller(j->m, j->n)),
               "%s, matrix %d: info %d, error %g eps", t->label, b, trial_info(t, b), error);
    }
    EXPECT(is_intact_beyond(&t->a, j->m, j->n) && is_intact_beyond(&t->s, j->rank, 1) &&
               is_intact_beyond(&t->u, j->m, columns_stored(t, j->jobs[0], j->m)) &&
               is_intact_beyond(&t->v, j->n, columns_stored(t, j->jobs[1], j->n)),
           "%s: wrote beyond its outputs", t->label);
}
