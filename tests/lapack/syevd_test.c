/* syevd and heevd, with NaN wherever they are not to look. */
#include "tests/lapack/lapack_tests.h"
#include "tests/support/factors.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

typedef struct eigen_trial {
    problem input;
    operand a, w;
    lapack_call call;
    char label[64];
} eigen_trial;

static const char jobs[][3] = {"VL", "VU", "vu", "NL", "NU", "nl"};

static eigen_trial eigen_new(resla_dtype dtype, int32_t n, const char *job)
{
    eigen_trial t = {as_hermitian(problem_of(dtype, (shape){n, n}, only(&normal_family))),
                     new_array(dtype, n, n, INPUT_FILL),
                     .w = new_array(resla_real_dtype(dtype), n, 1, OUTPUT_FILL)};
    matrix_assign(&t.a.view, &t.input.a, 1);
    hide_the_rest(&t.a.view, job[1] == 'U' || job[1] == 'u');
    t.call = (lapack_call){SYEVD,
                           dtype,
                           job[0],
                           .uplo = job[1],
                           .m = n,
                           .n = n,
                           .a = t.a.view.data,
                           .lda = (int32_t)t.a.view.col_stride,
                           .s = t.w.view.data};
    attach_workspace(&t.call);
    snprintf(t.label, sizeof t.label, "%s %s %dx%d", routine_name(SYEVD, dtype), job, n, n);
    return t;
}

static void eigen_free(eigen_trial *t)
{
    EXPECT(operand_gaps_are_untouched(&t->a) && operand_gaps_are_untouched(&t->w),
           "%s: an array was written beyond its matrix", t->label);
    operand_free(&t->a);
    operand_free(&t->w);
    free_workspace(&t->call);
    problem_free(&t->input);
}

static bool has_vectors(const char *job)
{
    return job[0] == 'V' || job[0] == 'v';
}

START_TEST(syevd_does_every_job)
{
    const int32_t orders[] = {1, 2, 17, 170};
    const char *job = jobs[_i / DTYPES];
    for (int i = 0; i < COUNT(orders); i++) {
        const int32_t n = orders[i];
        eigen_trial t = eigen_new(dtype_of(_i), n, job);
        ck_assert_int_eq(run_logged(&t.call, t.label, n > 100), 0);
        const double error = measure_eigh(&t.input.a, &t.w.view, has_vectors(job) ? &t.a.view : NULL);
        EXPECT(error <= contract_bound(n), "%s: an error of %g eps", t.label, error);
        if (!has_vectors(job) && n > 1)
            EXPECT(isnan(creal(job[1] == 'U' ? matrix_get(&t.a.view, n - 1, 0)
                                             : matrix_get(&t.a.view, 0, n - 1))),
                   "%s: the other triangle was written", t.label);
        eigen_free(&t);
    }
}
END_TEST

START_TEST(syevd_with_a_nan)
{
    const char *job = jobs[_i / DTYPES];
    for (int i = 0; i < 4; i++) {
        const int32_t n = i % 2 ? 170 : 3;
        eigen_trial t = eigen_new(dtype_of(_i), n, job);
        matrix_set(&t.a.view, n - 1, i / 2 ? n - 1 : 0, NAN);
        matrix_set(&t.a.view, i / 2 ? n - 1 : 0, n - 1, NAN);
        const int32_t info = run_linked(&t.call);
        if (has_vectors(job))
            EXPECT(info == -4 && matrix_is_all_nan(&t.w.view), "%s: INFO = %d", t.label, info);
        else
            EXPECT(!isfinite(measure_norm(&t.w.view)), "%s: the NaN is lost", t.label);
        eigen_free(&t);
    }
}
END_TEST

void add_syevd_tests(Suite *suite)
{
    add_test(suite, syevd_does_every_job, COUNT(jobs) * DTYPES);
    add_test(suite, syevd_with_a_nan, COUNT(jobs) * DTYPES);
}
