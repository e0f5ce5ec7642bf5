/* test-cusolver: libresla_cusolver, found by link order, beside cuSOLVER itself. */
#define _GNU_SOURCE
#include "tests/cusolver/trial.h"
#include "tests/harness/harness.h"
#include "tests/harness/program.h"
#include "tests/harness/stream.h"
#include "tests/harness/trace.h"
#include "tests/support/measure.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The first ROUTINES are one of each, in order. */
static const job jobs[] = {
    {GESVD, "OS", 13, 6, 1, 6},
    {XGESVD, "AO", 9, 7, 1, 7},
    {GESVDJ, "SS", 12, 7, 1, 7},
    {GESVDJ_BATCHED, "AA", 7, 5, 3, 5},
    {GESVDA, "SS", 20, 6, 3, 6},
    {XGESVDP, "SS", 11, 6, 1, 6},
    {SYEVD, "OL", 9, 9, 1, 9},
    {XSYEVD, "OU", 8, 8, 1, 8},
    {XSYEV_BATCHED, "OL", 6, 6, 3, 6},
    {SYEVJ, "OU", 7, 7, 1, 7},
    {SYEVJ_BATCHED, "OL", 5, 5, 3, 5},
    {GESVD, "AA", 9, 5, 1, 5},
    {GESVD, "SS", 8, 8, 1, 8},
    {GESVD, "NN", 9, 5, 1, 5},
    {GESVD, "NO", 9, 5, 1, 5},
    {GESVD, "SN", 9, 5, 1, 5},
    {GESVD, "NA", 1, 1, 1, 1},
    {XGESVD, "ON", 9, 5, 1, 5},
    {XGESVD, "SS", 9, 5, 1, 5},
    {GESVDJ, "AA", 5, 9, 1, 5},
    {GESVDJ, "SS", 5, 9, 1, 5},
    {GESVDJ, "NN", 9, 5, 1, 5},
    {GESVDJ_BATCHED, "AA", 3, 8, 4, 3},
    {GESVDJ_BATCHED, "NN", 6, 6, 2, 6},
    {GESVDA, "SS", 20, 6, 2, 2},
    {GESVDA, "NN", 20, 6, 2, 4},
    {XGESVDP, "AA", 5, 9, 1, 5},
    {XGESVDP, "NN", 9, 5, 1, 5},
    {SYEVD, "NU", 9, 9, 1, 9},
    {XSYEVD, "NL", 9, 9, 1, 9},
    {XSYEV_BATCHED, "NU", 4, 4, 5, 4},
    {SYEVJ, "NL", 9, 9, 1, 9},
    {SYEVJ_BATCHED, "NU", 4, 4, 5, 4},
#if !RESLA_TESTS_EMULATED
    {GESVD, "OA", 300, 130, 1, 130},
    {GESVDJ, "AA", 90, 200, 1, 90},
    {GESVDA, "SS", 2000, 70, 2, 70},
    {SYEVD, "OU", 200, 200, 1, 200},
    {SYEVJ_BATCHED, "OU", 70, 70, 3, 70},
#endif
};

static char log_path[] = "/tmp/resla-cusolver-XXXXXX";
static FILE *log_file;

/* Counts the lines since the last time, and expects them all to name this routine and place. */
static int read_log(const char *name, const char *place)
{
    char line[2048], found_name[64], found_place[16];
    int count = 0;
    for (clearerr(log_file); fgets(line, sizeof line, log_file); ++count)
        EXPECT(sscanf(line, "%63s %*s %*s %15s", found_name, found_place) == 2 &&
                   (!name || strcmp(found_name, name) == 0) && strcmp(found_place, place) == 0,
               "expected %s in %s", place, line);
    return count;
}

static void serve(trial *t)
{
    const cusolverStatus_t status = trial_solve(t, stand_in);
    EXPECT(status == CUSOLVER_STATUS_SUCCESS, "%s: status %d", t->label, status);
    EXPECT(read_log(t->name, "gpu") == 1, "%s is not logged once", t->label);
}

static bool exists(const job *j)
{
    return j->routine != XSYEV_BATCHED || dlsym(cusolver, "cusolverDnXsyevBatched_bufferSize");
}

/* The same measure reads both libraries' outputs, so a convention that differed would fail one of them.
 * cuSOLVER has only to be roughly right, and may refuse a job that it documents. */
START_TEST(results_match_cusolvers)
{
    const job *j = &jobs[_i / SCALED(DTYPES, 1)];
    if (!exists(j))
        return;
    trial t = trial_new(*j, dtype_of(_i), NULL);
    serve(&t);
    trial_verify(&t);
    trial_load(&t);
    const cusolverStatus_t status = trial_solve(&t, cusolver);
    trial_fetch(&t);
    EXPECT(!status || status == CUSOLVER_STATUS_NOT_SUPPORTED, "%s: cuSOLVER returns %d", t.label, status);
    for (int b = 0; !status && b < j->batch; ++b)
        EXPECT(trial_info(&t, b) == 0 && trial_error(&t, b) * type_eps(t.dtype) < 1e-2,
               "%s: cuSOLVER has info %d and error %g eps", t.label, trial_info(&t, b), trial_error(&t, b));
    trial_free(&t);
}
END_TEST

/* The emulated cuSOLVER checks nothing, and survives only those before NEGATIVE_SIZE. */
typedef enum flaw { SHORT_WORK, SHORT_LDA, BAD_JOB, NEGATIVE_SIZE, SHORT_LDV, BOTH_O, WIDE, FLAWS } flaw;

/* False if the routine has no such argument. */
static bool spoil(trial *t, flaw how)
{
    job *j = &t->job;
    switch (how) {
    case SHORT_WORK:
        t->lwork = 1, t->device_bytes = 1;
        return true;
    case SHORT_LDA:
        t->lda = j->m - 1;
        return true;
    case BAD_JOB:
        j->jobs[0] = 'X';
        return true;
    case NEGATIVE_SIZE:
        j->n = -1;
        return true;
    case SHORT_LDV:
        t->ldv = j->n - 1;
        return j->routine < SYEVD && j->routine != XGESVD;
    case BOTH_O:
        j->jobs[0] = j->jobs[1] = 'O';
        return j->routine <= XGESVD;
    default:
        j->m = j->n - 1;
        return j->routine <= XGESVD;
    }
}

START_TEST(bad_arguments_get_cusolvers_answer)
{
    const job *j = &jobs[_i % ROUTINES];
    if (!exists(j))
        return;
    trial t = trial_new(*j, dtype_of(_i), NULL);
    if (spoil(&t, (flaw)(_i / ROUTINES))) {
        const cusolverStatus_t ours = trial_solve(&t, stand_in);
        trial_fetch(&t);
        const int info = trial_info(&t, 0);
        EXPECT(read_log(t.name, "cusolver") == 1, "%s is not logged once", t.label);
        trial_load(&t);
        const cusolverStatus_t theirs = trial_solve(&t, cusolver);
        trial_fetch(&t);
        EXPECT(ours == theirs && info == trial_info(&t, 0),
               "%s, flaw %d: status %d and info %d, not %d and %d", t.label, _i / ROUTINES, ours, info,
               theirs, trial_info(&t, 0));
        EXPECT(trial_query(&t, stand_in) == trial_query(&t, cusolver), "%s: the queries differ", t.label);
    }
    trial_free(&t);
}
END_TEST

START_TEST(queries_ask_for_no_less_than_cusolver)
{
    if (!exists(&jobs[_i]))
        return;
    trial t = trial_new(jobs[_i], dtype_of(_i), NULL);
    const trial ours = t;
    EXPECT(!trial_query(&t, cusolver) && ours.lwork >= t.lwork && ours.device_bytes >= t.device_bytes &&
               ours.host_bytes == t.host_bytes,
           "%s asks for too little", t.label);
    trial_free(&t);
}
END_TEST

START_TEST(a_failure_stays_with_its_matrix)
{
    const job *j = &jobs[_i];
    if (!exists(j))
        return;
    trial t = trial_new(*j, dtype_of(_i + 1), NULL);
    matrix_set(&t.input, 1, 1, NAN);
    trial_load(&t);
    serve(&t);
    trial_fetch(&t);
    const bool counts_sweeps = strchr(t.name, 'j') || j->routine == GESVDA;
    EXPECT(trial_info(&t, 0) == (counts_sweeps ? j->n + 1 : 1) && isnan(creal(matrix_get(&t.s.mirror, 0, 0))),
           "%s: info %d for a NaN", t.label, trial_info(&t, 0));
    for (int b = 1; b < j->batch; ++b)
        EXPECT(trial_info(&t, b) == 0 && trial_error(&t, b) <= contract_bound(j->n), "%s: it spread",
               t.label);
    trial_generate(&t, 2);
    trial_load(&t);
    serve(&t);
    trial_verify(&t);
    trial_free(&t);
}
END_TEST

/* The captured call is the handle's first, and the graph outlives the handle. */
START_TEST(calls_can_be_captured)
{
    if (!exists(&jobs[_i]))
        return;
    cudaStream_t stream = enter_new_stream();
    trial t = trial_new(jobs[_i], dtype_of(_i + 2), stream);
    start_capture(stream);
    serve(&t);
    cudaGraphExec_t graph = finish_capture(stream, t.label);
    ck_assert(!cusolverDnDestroy(t.handle));
    t.handle = NULL;
    for (uint64_t seed = 2; graph && seed < 4; ++seed) {
        trial_generate(&t, seed);
        trial_load(&t);
        REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
        trial_verify(&t);
    }
    if (graph)
        REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    trial_free(&t);
    leave_stream(stream);
}
END_TEST

START_TEST(calls_are_silent)
{
    if (!exists(&jobs[_i]))
        return;
    cudaStream_t stream = enter_new_stream();
    trial t = trial_new(jobs[_i], dtype_of(_i + 3), stream);
    serve(&t);
    trial_load(&t);
    REQUIRE_OK(resla_trace_begin(context));
    serve(&t);
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), t.label, seen);
    trial_verify(&t);
    trial_free(&t);
    leave_stream(stream);
}
END_TEST

START_TEST(gesvda_downloads_its_residuals)
{
    enum { BATCH = 2 };
    const int rank = _i < DTYPES ? 9 : 4;
    double residuals[BATCH];
    trial t = trial_new((job){GESVDA, "SS", 150, 9, BATCH, rank}, dtype_of(_i), NULL);
    t.on_host = residuals;
    serve(&t);
    REQUIRE_OK(resla_trace_begin(context));
    serve(&t);
    const resla_counts seen = end_trace();
    expect_counts(seen.dtoh == 1 && seen.htod == 0 && seen.allocations == 0, t.label, seen);
    trial_verify(&t);
    for (int b = 0; b < BATCH; ++b) {
        const resla_matrix a = matrix_at(&t.input, b);
        const double eps = residuals[b] / measure_norm(&a) / type_eps(t.dtype);
        EXPECT(eps >= (rank == 9 ? 0.1 : 0) && eps <= contract_bound(9), "%s: residual %g eps", t.label, eps);
    }
    trial_free(&t);
}
END_TEST

START_TEST(gesvdp_perturbs_nothing)
{
    double perturbation = NAN;
    trial t = trial_new(jobs[XGESVDP], RESLA_F32, NULL);
    t.on_host = &perturbation;
    serve(&t);
    EXPECT(perturbation == 0, "h_err_sigma is %g", perturbation);
    trial_free(&t);
}
END_TEST

START_TEST(getters_describe_the_last_solve)
{
    static const routine jacobi[] = {GESVDJ, SYEVJ, GESVDJ_BATCHED, SYEVJ_BATCHED};
    trial t = trial_new(jobs[jacobi[_i]], dtype_of(_i), NULL);
    double residual = NAN;
    int sweeps = -1;
    serve(&t);
    const cusolverStatus_t wanted = t.job.batch > 1 ? CUSOLVER_STATUS_NOT_SUPPORTED : CUSOLVER_STATUS_SUCCESS;
    if (_i % 2)
        EXPECT(cusolverDnXsyevjGetResidual(t.handle, t.syevj, &residual) == wanted &&
                   cusolverDnXsyevjGetSweeps(t.handle, t.syevj, &sweeps) == wanted,
               "%s: wrong status", t.label);
    else
        EXPECT(cusolverDnXgesvdjGetResidual(t.handle, t.gesvdj, &residual) == wanted &&
                   cusolverDnXgesvdjGetSweeps(t.handle, t.gesvdj, &sweeps) == wanted,
               "%s: wrong status", t.label);
    const double bound = contract_bound(t.job.n) * type_eps(t.dtype) * measure_norm(&t.input);
    EXPECT(wanted || (fabs(residual / bound - 1) < 1e-3 && sweeps >= 0 && sweeps <= 60),
           "%s: residual %g for %g, %d sweeps", t.label, residual, bound, sweeps);
    trial_free(&t);
}
END_TEST

enum { THREADS = 4, REPEATS = SCALED(50, 3) };

static void *solve_repeatedly(void *t)
{
    for (int i = 0; i < REPEATS; ++i)
        if (trial_solve(t, stand_in) != CUSOLVER_STATUS_SUCCESS)
            return t;
    return NULL;
}

/* With a handle each, and then all on the first one's. */
START_TEST(threads_call_at_once)
{
    trial t[THREADS];
    cusolverDnHandle_t own[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i) {
        t[i] = trial_new(jobs[GESVDJ + i], dtype_of(i), NULL);
        own[i] = t[i].handle;
        t[i].handle = own[_i ? 0 : i];
    }
    for (int i = 0; i < THREADS; ++i)
        ck_assert(!pthread_create(&threads[i], NULL, solve_repeatedly, &t[i]));
    for (int i = 0; i < THREADS; ++i) {
        void *failed = NULL;
        EXPECT(!pthread_join(threads[i], &failed) && !failed, "%s failed", t[i].label);
    }
    EXPECT(read_log(NULL, "gpu") == THREADS * REPEATS, "calls are missing from the log");
    for (int i = 0; i < THREADS; ++i) {
        trial_verify(&t[i]);
        t[i].handle = own[i];
        trial_free(&t[i]);
    }
}
END_TEST

START_TEST(each_card_is_served)
{
    int cards = 0;
    REQUIRE_CUDA(cudaGetDeviceCount(&cards));
    resla_options options = tested_options();
    for (options.device = cards - 1; options.device >= 0; --options.device) {
        REQUIRE_CUDA(cudaSetDevice(options.device));
        renew_context(&options);
        trial t = trial_new(jobs[SYEVJ], RESLA_C64, NULL);
        serve(&t);
        trial_verify(&t);
        trial_free(&t);
    }
}
END_TEST

START_TEST(the_host_back_end_means_cusolver)
{
    trial t = trial_new((job){GESVD, "SS", 9, 5, 1, 5}, RESLA_F64, NULL);
    setenv("RESLA_BACKEND", "host", 1);
    EXPECT(trial_solve(&t, stand_in) == CUSOLVER_STATUS_SUCCESS, "%s failed", t.label);
    setenv("RESLA_BACKEND", "cuda", 1);
    EXPECT(read_log(t.name, "cusolver") == 1, "%s is not logged once", t.label);
    trial_fetch(&t);
    EXPECT(trial_error(&t, 0) <= contract_bound(5), "%s is wrong", t.label);
    trial_free(&t);
}
END_TEST

#if RESLA_TESTS_EMULATED /* other programs share a real card */
/* The program has cuSOLVER's workspace, so cuSOLVER can solve on a card that has no byte to spare. */
START_TEST(a_full_card_means_cusolver)
{
    trial t = trial_new((job){GESVD, "OS", 170, 150, 1, 150}, RESLA_F64, NULL);
    void *ballast[128];
    int count = 0;
    for (size_t bytes = (size_t)1 << 40; bytes > 0 && count < COUNT(ballast);)
        if (resla_alloc(context, &ballast[count], bytes) == RESLA_OK)
            ++count;
        else
            bytes /= 2;
    EXPECT(trial_solve(&t, stand_in) == CUSOLVER_STATUS_SUCCESS, "%s failed", t.label);
    EXPECT(cudaGetLastError() == cudaSuccess, "%s leaves an error for the program to find", t.label);
    EXPECT(read_log(t.name, "cusolver") == 1, "%s is not logged once", t.label);
    while (count > 0)
        REQUIRE_OK(resla_free(context, ballast[--count]));
    trial_verify(&t);
    trial_load(&t);
    serve(&t);
    trial_verify(&t);
    trial_free(&t);
}
END_TEST
#endif

START_TEST(reslas_own_calls_pass_through)
{
    trial t = trial_new(jobs[GESVDJ], RESLA_F64, NULL);
    const svd_options options = method_options("gesvdj");
    REQUIRE_OK(svd_compute(context, &t.input, NULL, &t.s.mirror, NULL, NULL, &options));
    EXPECT(measure_svd(&t.input, NULL, &t.s.mirror, NULL) < 1e6, "the values are wrong");
    EXPECT(read_log(NULL, "none") == 0, "the stand-in took libresla's call");
    trial_free(&t);
}
END_TEST

static void *library_defining(const char *name)
{
    Dl_info place;
    if (!dladdr(dlsym(RTLD_DEFAULT, name), &place))
        give_up("a library is not loaded");
    return dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

int main(void)
{
    const int status = choose_tested_backend();
    if (status != EXIT_SUCCESS || !on_gpu())
        return status != EXIT_SUCCESS ? status : skip("cuSOLVER needs a GPU");
    stand_in = library_defining("cusolverDnSgesvd");
    cusolver = library_defining("cusolverDnCreate");
    log_file = fdopen(mkstemp(log_path), "r");
    if (!log_file || setenv("RESLA_CUSOLVER_LOG", log_path, 1))
        give_up("cannot make the log");
    Suite *suite = suite_create("cusolver");
    add_test(suite, calls_can_be_captured, ROUTINES); /* first, so that Resla is loaded during a capture */
    add_test(suite, calls_are_silent, ROUTINES);
    add_test(suite, a_failure_stays_with_its_matrix, ROUTINES);
    add_test(suite, queries_ask_for_no_less_than_cusolver, ROUTINES);
    add_test(suite, gesvda_downloads_its_residuals, 2 * DTYPES);
    add_test(suite, gesvdp_perturbs_nothing, 1);
    add_test(suite, getters_describe_the_last_solve, 4);
    add_test(suite, threads_call_at_once, 2);
    add_test(suite, each_card_is_served, 1);
    add_test(suite, the_host_back_end_means_cusolver, 1);
#if RESLA_TESTS_EMULATED
    add_test(suite, a_full_card_means_cusolver, 1);
#endif
    add_test(suite, reslas_own_calls_pass_through, 1);
    add_test(suite, results_match_cusolvers, COUNT(jobs) * SCALED(DTYPES, 1));
    add_test(suite, bad_arguments_get_cusolvers_answer, ROUTINES * SCALED(FLAWS, NEGATIVE_SIZE));
    const int outcome = run_alone(suite);
    unlink(log_path);
    return outcome;
}
