/* Jobs, arguments and workspaces, with the system's LAPACK as the judge of what is valid. */
#include "tests/lapack/lapack_tests.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <resla/lapack.h>

/* Below and above the size that "auto" keeps from the GPU, and on both sides of LAPACK's changes of route. */
static const shape sizes[] = {{1, 1}, {5, 1}, {1, 4}, {9, 9}, {12, 7}, {7, 30}, {70, 60}, {45, 130}};

START_TEST(every_job)
{
    for (int i = 0; i < COUNT(sizes) * 2; i++) {
        trial t = trial_new(dtype_of(_i), sizes[i / 2], request_of(_i / DTYPES),
                            i % 2 ? &ones_family : &graded_family);
        if (i % 2) {
            t.call.jobu = (char)tolower(t.call.jobu);
            t.call.jobvt = (char)tolower(t.call.jobvt);
        }
        trial_verify(&t, run_linked(&t.call));
        trial_free(&t);
    }
}
END_TEST

static bool is_untouched(const trial *t)
{
    return same_bits(&t->a.view, &t->input.a) && operand_is_untouched(&t->s) && operand_is_untouched(&t->u) &&
           operand_is_untouched(&t->vt);
}

/* LAPACK returns at once, and does not even make a full factor the identity. */
START_TEST(empty_matrices)
{
    const shape empty[] = {{0, 0}, {3, 0}, {0, 2}};
    for (int i = 0; i < COUNT(empty); i++) {
        trial t = trial_new(dtype_of(_i), empty[i], request_of(_i / DTYPES), &zero_family);
        EXPECT(run_linked(&t.call) == 0 && is_untouched(&t), "%s failed, or wrote something", t.label);
        trial_free(&t);
    }
}
END_TEST

/* Returns the INFO on which both agree. */
static int32_t expect_agreement(const trial *t, lapack_call call, const char *what)
{
    const int32_t wanted = run_system(&call);
    trial_reset(t);
    (void)take_complaint();
    const int32_t found = run_linked(&call);
    const complaint heard = take_complaint();
    EXPECT(found == wanted && heard.argument == -found,
           "%s, %s: INFO = %d, xerbla got %d, LAPACK's INFO = %d", t->label, what, found, heard.argument,
           wanted);
    if (found < 0) {
        EXPECT(strncasecmp(heard.routine, t->label, 6) == 0 && isupper(heard.routine[0]) && !heard.routine[6],
               "%s: xerbla heard from \"%s\"", t->label, heard.routine);
        EXPECT(is_untouched(t), "%s, %s: a refused call wrote something", t->label, what);
        EXPECT_TEXT(resla_lapack_last_error(), what);
    }
    trial_reset(t);
    return found;
}

START_TEST(bad_jobs_and_sides)
{
    trial t = trial_new(dtype_of(_i), (shape){6, 4}, request_of(_i / DTYPES), &normal_family);
    const bool two_jobs = t.call.driver == GESVD;
    lapack_call bad[] = {t.call, t.call, t.call, t.call, t.call, t.call};
    const char *const names[] = {"JOB", "JOB", "M is", "N is", "JOBVT", "both O"};
    bad[0].jobu = 'V';
    bad[1].jobu = '\0';
    bad[2].m = bad[2].n = -1;
    bad[3].n = bad[3].lda = -1;
    bad[4].jobvt = 'X';
    bad[5].jobu = bad[5].jobvt = 'O';
    for (int i = 0; i < COUNT(bad) - 2 * !two_jobs; i++)
        EXPECT(expect_agreement(&t, bad[i], names[i]) < 0, "%s: bad call %d was accepted", t.label, i);
    trial_free(&t);
}
END_TEST

START_TEST(leading_dimensions)
{
    trial t = trial_new(dtype_of(_i / 2), _i % 2 ? (shape){6, 4} : (shape){3, 5}, request_of(_i / 2 / DTYPES),
                        &normal_family);
    for (int32_t ld = 0; ld <= 6; ld++) {
        lapack_call a = t.call, u = t.call, vt = t.call;
        a.lda = u.ldu = vt.ldvt = ld;
        if (ld < a.m)
            expect_agreement(&t, a, "LDA");
        if (ld <= t.call.ldu)
            expect_agreement(&t, u, "LDU");
        if (ld <= t.call.ldvt)
            expect_agreement(&t, vt, "LDVT");
    }
    trial_free(&t);
}
END_TEST

static int32_t least_accepted(const trial *t)
{
    lapack_call call = t->call;
    int32_t refused = 0, accepted = call.lwork;
    while (accepted - refused > 1) {
        call.lwork = (refused + accepted) / 2;
        *(run_linked(&call) == 0 ? &accepted : &refused) = call.lwork;
        trial_reset(t);
    }
    return accepted;
}

START_TEST(the_least_workspace_is_lapacks)
{
    /* Tall and wide, with every ratio of sides at which LAPACK changes its route, and then a far greater. */
    for (int64_t i = 0; i < 52; i++) {
        const int64_t k = i / 2 % 2 ? 9 : 2, length = k + i / 4 * (i / 4 < 12 ? 1 : 9);
        trial t = trial_new(dtype_of(_i), i % 2 ? (shape){length, k} : (shape){k, length},
                            request_of(_i / DTYPES), &normal_family);
        t.call.lwork = least_accepted(&t);
        EXPECT(expect_agreement(&t, t.call, "LWORK") == 0, "%s: LWORK = %d", t.label, t.call.lwork);
        t.call.lwork--;
        EXPECT(expect_agreement(&t, t.call, "LWORK") < 0, "%s: LWORK = %d", t.label, t.call.lwork);
        trial_free(&t);
    }
}
END_TEST

START_TEST(a_query_reads_and_writes_no_matrix)
{
    const request asked = request_of(_i / DTYPES);
    const int32_t sides[] = {100, 2500, 30000, INT32_MAX};
    for (int i = 0; i < COUNT(sides); i++) {
        double _Complex answer = 0;
        const int32_t n = sides[i];
        lapack_call call = {asked.driver,   dtype_of(_i), asked.jobu, asked.jobvt, .m = n,
                            .n = n,         .lda = n,     .ldu = n,   .ldvt = n,   .lwork = WORKSPACE_QUERY,
                            .work = &answer};
        const int32_t info = run_linked(&call);
        const double reported = work_reported(&call);
        if (!EXPECT(info == 0 && reported >= 1 && reported <= INT32_MAX, "side %d: INFO = %d, WORK(1) = %g",
                    n, info, reported))
            continue;
        /* A float may not hold the size, and must not then round down. */
        message why = {""};
        call.lwork = (int32_t)reported;
        EXPECT(call_check(&call, &why) == 0, "side %d: %s", n, why.text);
    }
}
END_TEST

static void expect_lapacks_answer(const trial *t, int32_t info)
{
    const resla_matrix *s = &t->s.view;
    bool finite = true;
    for (int64_t i = 0; i < s->rows; i++)
        finite = finite && isfinite(creal(matrix_get(s, i, 0)));
    trial_reset(t);
    const int32_t wanted = run_system(&t->call);
    EXPECT(info == wanted && !finite, "%s: INFO = %d, LAPACK's is %d, and S is %sfinite", t->label, info,
           wanted, finite ? "" : "not ");
    (void)take_complaint();
}

/* LAPACK never returns from some of these, but only if it is asked for vectors. */
START_TEST(non_finite_input)
{
    for (int i = 0; i < 8; i++) {
        trial t = trial_new(dtype_of(_i), i / 2 % 2 ? (shape){140, 120} : (shape){3, 3},
                            request_of(_i / DTYPES), i / 4 ? &zero_family : &ones_family);
        const bool in_imaginary_part = type_is_complex(t.call.dtype) && i % 2;
        matrix_set(&t.input.a, t.call.m - 1, i % 2 ? t.call.n - 1 : 0,
                   in_imaginary_part ? __builtin_complex(1.0, (double)NAN)
                   : i % 2           ? NAN
                                     : INFINITY);
        trial_reset(&t);
        const int32_t info = run_linked(&t.call);
        if (t.call.jobu == 'N' && t.call.jobvt == 'N') {
            expect_lapacks_answer(&t, info);
        } else {
            EXPECT(info == (t.call.driver == GESVD ? -5 : -4) && take_complaint().argument == 0,
                   "%s: INFO = %d", t.label, info);
            EXPECT_TEXT(resla_lapack_last_error(), "NaN or Inf");
            trial_verify_failure(&t);
        }
        trial_free(&t);
    }
}
END_TEST

START_TEST(overflow_is_no_error)
{
    trial t = trial_new(dtype_of(_i), (shape){70, 60}, (request){GESDD, 'S', 'S'}, &ones_family);
    matrix_fill(&t.a.view, type_max(t.call.dtype) / 4);
    const int32_t info = run_linked(&t.call);
    EXPECT(info == 0 && matrix_get(&t.s.view, 0, 0) == INFINITY, "%s: INFO = %d", t.label, info);
    trial_free(&t);
}
END_TEST

void add_convention_tests(Suite *suite)
{
    add_test(suite, every_job, REQUESTS * DTYPES);
    add_test(suite, empty_matrices, REQUESTS * DTYPES);
    add_test(suite, bad_jobs_and_sides, REQUESTS * DTYPES);
    add_test(suite, leading_dimensions, REQUESTS * DTYPES * 2);
    add_test(suite, the_least_workspace_is_lapacks, REQUESTS * DTYPES);
    add_test(suite, a_query_reads_and_writes_no_matrix, REQUESTS * DTYPES);
    add_test(suite, non_finite_input, REQUESTS * DTYPES);
    add_test(suite, overflow_is_no_error, DTYPES);
}
