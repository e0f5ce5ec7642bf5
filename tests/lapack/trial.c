#define _GNU_SOURCE
#include "tests/lapack/trial.h"

#include "tests/support/measure.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

request request_of(int i)
{
    static const char jobs[] = "NSAO";
    enum { GESVD_JOBS = 4 * 4 - 1 }; /* both cannot be O */
    if (i < GESVD_JOBS)
        return (request){GESVD, jobs[i / 4], jobs[i % 4]};
    return (request){GESDD, jobs[i - GESVD_JOBS], jobs[i - GESVD_JOBS]};
}

static _Thread_local complaint latest;

/* Stands in for LAPACK's, as a program's own may. */
void xerbla_(const char *routine, const int32_t *argument, size_t length)
{
    latest = (complaint){.argument = *argument};
    memcpy(latest.routine, routine, length < sizeof latest.routine ? length : sizeof latest.routine - 1);
}

complaint take_complaint(void)
{
    const complaint taken = latest;
    latest = (complaint){0};
    return taken;
}

int32_t run_from(void *library, const lapack_call *call)
{
    const lapack_routine routine = routine_find(library, call);
    if (!routine)
        give_up(dlerror());
    return routine_run(routine, call);
}

int32_t run_system(const lapack_call *call)
{
    void *library = dlopen("libopenblas.so.0", RTLD_NOW);
    if (!library)
        give_up(dlerror());
    const int32_t info = run_from(library, call);
    dlclose(library);
    return info;
}

double work_reported(const lapack_call *call)
{
    const resla_matrix work = resla_colmajor(call->work, call->dtype, 1, 1, 1);
    return creal(matrix_get(&work, 0, 0));
}

/* What gesvd's jobs would be. Written apart from the library's call_jobs, which is under test. */
static request jobs_of(const lapack_call *call)
{
    request jobs = {GESVD, (char)(call->jobu & ~' '), (char)(call->jobvt & ~' ')};
    if (call->driver == GESDD && jobs.jobu == 'O')
        *(call->m < call->n ? &jobs.jobu : &jobs.jobvt) = 'S';
    return jobs;
}

static int64_t own_vectors(char job, int64_t all, int64_t k)
{
    return job == 'A' ? all : (job == 'S') * k;
}

/* There is a spare column after it, for the sake of OpenBLAS's complex gemv: see reference.c. */
operand new_array(resla_dtype dtype, int64_t rows, int64_t cols, int fill)
{
    operand x = operand_new(resla_colmajor(NULL, dtype, rows, cols + 2, 1), PADDED_COLUMNS, false, fill);
    x.view.cols = x.mirror.cols = cols;
    return x;
}

/* To the lengths that a query has left in them. */
static void resize_other_arrays(lapack_call *call)
{
    const resla_matrix rwork = resla_colmajor(call->rwork, resla_real_dtype(call->dtype), 1, 1, 1);
    const int32_t lrwork = (int32_t)creal(matrix_get(&rwork, 0, 0)), liwork = *call->iwork;
    free(call->rwork);
    free(call->iwork);
    call->rwork = must_alloc(lrwork, resla_dtype_size(rwork.dtype));
    call->iwork = must_alloc(liwork, sizeof(int32_t));
    if (call->driver == SYEVD) {
        call->lrwork = lrwork;
        call->liwork = liwork;
    }
}

void attach_workspace(lapack_call *call)
{
    const int64_t k = smaller(call->m, call->n), length = larger(call->m, call->n);
    double _Complex answer = 0;
    call->rwork = must_alloc(k * (5 * k + 2 * length + 7) + 1, sizeof(double));
    call->iwork = must_alloc(8 * k + 1, sizeof(int32_t));
    call->work = &answer;
    call->lwork = WORKSPACE_QUERY;
    if (run_linked(call) != 0)
        give_up("a workspace query failed");
    call->lwork = (int32_t)work_reported(call);
    if (call->driver == GELSD || call->driver == SYEVD)
        resize_other_arrays(call);
    call->work = must_alloc(call->lwork + length, resla_dtype_size(call->dtype));
}

void free_workspace(const lapack_call *call)
{
    free(call->work);
    free(call->rwork);
    free(call->iwork);
}

/* The harness would ask LAPACKE, and so the library under test. */
static double *system_values(const resla_matrix *a)
{
    const resla_dtype dtype = type_is_complex(a->dtype) ? RESLA_C128 : RESLA_F64;
    const int32_t m = (int32_t)a->rows, n = (int32_t)a->cols;
    operand copy = new_array(dtype, m, n, 0);
    matrix_assign(&copy.view, a, 1);
    lapack_call call = {GESDD,
                        dtype,
                        'N',
                        'N',
                        .m = m,
                        .n = n,
                        .lda = (int32_t)copy.view.col_stride,
                        .ldu = 1,
                        .ldvt = 1,
                        .a = copy.view.data,
                        .s = must_alloc(smaller(m, n), sizeof(double))};
    attach_workspace(&call);
    if (run_system(&call) != 0)
        give_up("LAPACK found no reference values");
    free_workspace(&call);
    operand_free(&copy);
    return call.s;
}

trial trial_new(resla_dtype dtype, shape size, request asked, const family *kind)
{
    const int64_t m = size.m, n = size.n, k = smaller(m, n);
    trial t = {.input = problem_of(dtype, size, only(kind)),
               .call = {asked.driver, dtype, asked.jobu, asked.jobvt, .m = (int32_t)m, .n = (int32_t)n}};
    const request jobs = jobs_of(&t.call);
    t.a = new_array(dtype, m, n, INPUT_FILL);
    t.s = new_array(resla_real_dtype(dtype), k, 1, OUTPUT_FILL);
    t.u = new_array(dtype, m, own_vectors(jobs.jobu, m, k), OUTPUT_FILL);
    t.vt = new_array(dtype, own_vectors(jobs.jobvt, n, k), n, OUTPUT_FILL);
    t.call.a = t.a.view.data;
    t.call.s = t.s.view.data;
    t.call.u = t.u.view.data;
    t.call.vt = t.vt.view.data;
    t.call.lda = (int32_t)t.a.view.col_stride;
    t.call.ldu = (int32_t)t.u.view.col_stride;
    t.call.ldvt = (int32_t)t.vt.view.col_stride;
    attach_workspace(&t.call);
    snprintf(t.label, sizeof t.label, "%s %c%.*s %dx%d", routine_name(asked.driver, dtype), asked.jobu,
             asked.driver == GESVD, &asked.jobvt, t.call.m, t.call.n);
    trial_reset(&t);
    return t;
}

void trial_free(trial *t)
{
    operand *all[] = {&t->a, &t->s, &t->u, &t->vt};
    for (int i = 0; i < COUNT(all); i++)
        operand_free(all[i]);
    free_workspace(&t->call);
    problem_free(&t->input);
}

void trial_reset(const trial *t)
{
    const operand *all[] = {&t->a, &t->s, &t->u, &t->vt};
    for (int i = 0; i < COUNT(all); i++)
        operand_clear(all[i]);
    matrix_assign(&t->a.view, &t->input.a, 1);
}

static void verify_gaps(const trial *t)
{
    const operand *all[] = {&t->a, &t->s, &t->u, &t->vt};
    for (int i = 0; i < COUNT(all); i++)
        EXPECT(operand_gaps_are_untouched(all[i]), "%s: array %d was written beyond its matrix", t->label, i);
}

void trial_verify(const trial *t, int32_t info)
{
    if (!EXPECT(info == 0, "%s: INFO = %d", t->label, info))
        return;
    const request jobs = jobs_of(&t->call);
    const int64_t m = t->call.m, n = t->call.n, k = smaller(m, n);
    const resla_matrix u = jobs.jobu == 'O' ? matrix_block(&t->a.view, 0, 0, m, k) : t->u.view;
    const resla_matrix vt = jobs.jobvt == 'O' ? matrix_block(&t->a.view, 0, 0, k, n) : t->vt.view;
    double *values = system_values(&t->input.a);
    const double error = worse(
        measure_values(&t->s.view, values, k).eps,
        measure_svd(&t->input.a, jobs.jobu == 'N' ? NULL : &u, &t->s.view, jobs.jobvt == 'N' ? NULL : &vt));
    free(values);
    EXPECT(error <= contract_bound(k), "%s: an error of %g eps", t->label, error);
    EXPECT(work_reported(&t->call) >= 1, "%s: WORK(1) is %g", t->label, work_reported(&t->call));
    verify_gaps(t);
}

void trial_verify_failure(const trial *t)
{
    EXPECT(same_bits(&t->a.view, &t->input.a), "%s: A was changed", t->label);
    EXPECT(matrix_is_all_nan(&t->s.view) && matrix_is_all_nan(&t->u.view) && matrix_is_all_nan(&t->vt.view),
           "%s: an output is not all NaN", t->label);
    verify_gaps(t);
}
