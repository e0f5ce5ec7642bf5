/* The lengths that gelsd, syevd and heevd ask for and accept, with the system's LAPACK as the judge. */
#include "api/lapack/workspace.h"
#include "tests/lapack/lapack_tests.h"

#include <complex.h>
#include <stdlib.h>

static const int32_t sides[] = {1, 2, 13, 14, 25, 26, 41, 52, 104};

/* For a zero matrix, and with room for any of its lengths. */
static lapack_call with_arrays(lapack_call call)
{
    static const double rcond = -1;
    static int32_t rank;
    const int64_t side = larger(call.m, call.n);
    call.lda = call.ldb = (int32_t)side;
    call.rcond = &rcond;
    call.rank = &rank;
    call.a = must_alloc(side * (side + 1), sizeof(double complex));
    call.b = must_alloc(side * (call.nrhs + 1), sizeof(double complex));
    call.s = must_alloc(side, sizeof(double));
    attach_workspace(&call);
    return call;
}

static void free_arrays(const lapack_call *call)
{
    free(call->a);
    free(call->b);
    free(call->s);
    free_workspace(call);
}

/* `length` is one of the call's. */
static void expect_least(const lapack_call *call, int32_t *length, int64_t least)
{
    *length = (int32_t)least - 1;
    const int32_t wanted = run_system(call);
    (void)take_complaint();
    const int32_t found = run_linked(call);
    EXPECT(wanted < 0 && found == wanted && take_complaint().argument == -found,
           "%dx%d, length %d: INFO = %d, and LAPACK's is %d", call->m, call->n, *length, found, wanted);
    ++*length;
    EXPECT(run_system(call) == 0, "%dx%d: LAPACK refuses length %d", call->m, call->n, *length);
}

/* Where LAPACK cannot be asked, a query gives these. */
static void expect_lapacks_other_lengths(lapack_call call)
{
    const workspace_sizes least = workspace_least(&call);
    const resla_matrix rwork = resla_colmajor(call.rwork, resla_real_dtype(call.dtype), 1, 1, 1);
    call.lwork = WORKSPACE_QUERY;
    ck_assert_int_eq(run_system(&call), 0);
    ck_assert_int_eq(*call.iwork, least.iwork);
    if (type_is_complex(call.dtype))
        ck_assert_int_eq((int64_t)creal(matrix_get(&rwork, 0, 0)), least.rwork);
}

START_TEST(gelsd_needs_lapacks_workspace)
{
    for (int i = 0; i < COUNT(sides) * COUNT(sides) * 2; i++) {
        lapack_call call =
            with_arrays((lapack_call){GELSD, dtype_of(_i), .m = sides[i / 2 % COUNT(sides)],
                                      .n = sides[i / 2 / COUNT(sides)], .nrhs = i % 2 ? 30 : 1});
        expect_least(&call, &call.lwork, workspace_least(&call).work);
        expect_lapacks_other_lengths(call);
        free_arrays(&call);
    }
}
END_TEST

START_TEST(syevd_needs_lapacks_workspace)
{
    for (int i = 0; i < COUNT(sides) * 2; i++) {
        lapack_call call = with_arrays((lapack_call){SYEVD, dtype_of(_i), "NV"[i % 2], .uplo = 'L',
                                                     .m = sides[i / 2], .n = sides[i / 2]});
        const workspace_sizes least = workspace_least(&call);
        expect_least(&call, &call.lwork, least.work);
        expect_least(&call, &call.liwork, least.iwork);
        if (type_is_complex(call.dtype))
            expect_least(&call, &call.lrwork, least.rwork);
        *call.iwork = 0;
        EXPECT(run_linked(&call) == 0 && *call.iwork >= least.iwork &&
                   work_reported(&call) >= (double)least.work,
               "order %d: a solve does not report the lengths", call.n);
        free_arrays(&call);
    }
}
END_TEST

/* Any one length makes it a query. A float may not hold the answer, nor an integer LAPACK's. */
START_TEST(syevd_accepts_what_its_query_gives)
{
    const int32_t orders[] = {100, 4097, 30001, 40000, INT32_MAX};
    const bool is_complex = type_is_complex(dtype_of(_i));
    for (int i = 0; i < COUNT(orders) * (is_complex ? 3 : 2); i++) {
        const int32_t n = orders[i % COUNT(orders)];
        double complex work = 0, rwork = 0;
        int32_t iwork = 0;
        lapack_call call = {SYEVD,  dtype_of(_i), 'V',           .uplo = 'U',     .m = n,
                            .n = n, .lda = n,     .work = &work, .rwork = &rwork, .iwork = &iwork};
        int32_t *lengths[] = {&call.lwork, &call.liwork, &call.lrwork};
        *lengths[i / COUNT(orders)] = WORKSPACE_QUERY;
        ck_assert_int_eq(run_linked(&call), 0);
        const resla_matrix first = resla_colmajor(&rwork, resla_real_dtype(call.dtype), 1, 1, 1);
        call.lwork = (int32_t)work_reported(&call);
        call.lrwork = (int32_t)creal(matrix_get(&first, 0, 0));
        call.liwork = iwork;
        message why = {""};
        EXPECT(!call_is_query(&call) && call_check(&call, &why) == 0, "order %d: %s", n, why.text);
    }
}
END_TEST

void add_workspace_tests(Suite *suite)
{
    add_test(suite, gelsd_needs_lapacks_workspace, DTYPES);
    add_test(suite, syevd_needs_lapacks_workspace, DTYPES);
    add_test(suite, syevd_accepts_what_its_query_gives, DTYPES);
}
