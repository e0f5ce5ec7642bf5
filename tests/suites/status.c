/* Matrices that cannot be solved: their codes, their neighbours, and who is told when. */
#include "tests/harness/linalg_call.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>
#include <string.h>

/* The last real number of a matrix, so the imaginary part if there is one. */
static void poison_end(const resla_matrix *a, double value)
{
    const resla_matrix last = matrix_block(a, a->rows - 1, a->cols - 1, 1, 1);
    const resla_matrix parts = resla_colmajor(last.data, resla_real_dtype(a->dtype), 2, 1, 1);
    matrix_set(&parts, type_is_complex(a->dtype), 0, value);
}

static const shape sizes[] = {{3, 3}, {2, 2}, {5, 40}, {1300, 12}, {80, 70}};

START_TEST(not_finite)
{
    const shape size = sizes[_i / DTYPES];
    problem p = problem_new(dtype_of(_i), size, 6, only(size.m == 3 ? &ones_family : &normal_family));
    const resla_matrix with_inf = matrix_at(&p.a, 1), diagonal = matrix_at(&p.a, 2),
                       at_end = matrix_at(&p.a, 4);
    matrix_set(&with_inf, 0, 0, INFINITY);
    matrix_fill(&diagonal, 0);
    matrix_set(&diagonal, 0, 0, NAN);
    matrix_set(&diagonal, 1, 1, 1);
    poison_end(&at_end, size.m % 2 ? -INFINITY : NAN);
    const call_spec specs[] = {{.job = JOB_THIN},
                               {.job = JOB_VALUES, .without_info = true},
                               {.job = size.m < 100 ? JOB_FULL : JOB_THIN_U, .on_host = HOST_ALL},
                               {.job = JOB_LEADING, .on_host = HOST_S, .output = PADDED_ROWS}};
    for (int i = 0; i < method_count() * COUNT(specs); i++) {
        call_spec spec = specs[i % COUNT(specs)];
        spec.method = method_name(i / COUNT(specs));
        call c = call_new(&p, spec);
        call_expect(&c, RESLA_ERROR_NOT_FINITE);
        EXPECT(strstr(resla_last_error(context), "matrix 1"), "%s: \"%s\" does not name the first failure",
               c.label, resla_last_error(context));
        for (int64_t b = 0; b < p.a.batch; b++)
            (b == 1 || b == 2 || b == 4 ? verify_not_finite : verify_matrix)(&c, b);
        verify_memory(&c);
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* A batch this long is solved in parts. */
START_TEST(the_last_of_many_fails)
{
    problem p = problem_new(RESLA_F32, (shape){2, 2}, 70000, only(&ones_family));
    const resla_matrix last = matrix_at(&p.a, p.a.batch - 1);
    poison_end(&last, NAN);
    call c = call_new(&p, (call_spec){.method = method_name(_i)});
    call_expect(&c, RESLA_ERROR_NOT_FINITE);
    EXPECT(strstr(resla_last_error(context), "matrix 69999"), "%s: %s", c.label, resla_last_error(context));
    verify_matrix(&c, p.a.batch - 2);
    verify_not_finite(&c, p.a.batch - 1);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(overflow)
{
    problem p =
        problem_new(dtype_of(_i), _i < DTYPES ? (shape){3, 3} : (shape){400, 9}, 3, only(&normal_family));
    const resla_matrix middle = matrix_at(&p.a, 1);
    matrix_fill(&middle, type_max(p.a.dtype) / 2);
    for (int i = 0; i < 2 * method_count(); i++) {
        call c =
            call_new(&p, (call_spec){.method = method_name(i / 2), .job = i % 2 ? JOB_VALUES : JOB_THIN});
        call_expect(&c, RESLA_ERROR_OVERFLOW);
        EXPECT(call_info(&c, 1)->code == RESLA_ERROR_OVERFLOW, "%s: code %d", c.label,
               call_info(&c, 1)->code);
        verify_matrix(&c, 0);
        verify_matrix(&c, 2);
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* The zero matrix needs no rotation, so it is solved even within one sweep. */
START_TEST(no_convergence)
{
    const family kinds[] = {zero_family, normal_family};
    problem p =
        problem_of(dtype_of(_i), _i < DTYPES ? (shape){30, 24} : (shape){300, 45}, (family_list){kinds, 2});
    const char *const methods[] = {"gram", "jacobi", "fused"};
    for (int i = 0; i < COUNT(methods) - (_i >= DTYPES); i++) {
        call c = call_new(&p, (call_spec){.method = methods[i], .on_host = i == 1 ? HOST_ALL : 0});
        const int32_t usual = c.options.max_sweeps;
        c.options.max_sweeps = 1;
        call_expect(&c, RESLA_ERROR_NO_CONVERGENCE);
        EXPECT(call_info(&c, 1)->code == RESLA_ERROR_NO_CONVERGENCE, "%s: code %d", c.label,
               call_info(&c, 1)->code);
        verify_matrix(&c, 0);

        c.options.max_sweeps = usual;
        verify_outcome(&c, call_compute(&c));
        EXPECT(call_info(&c, 1)->sweeps > 1, "%s: %d sweeps", c.label, call_info(&c, 1)->sweeps);
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* Calls that succeed in between, on either kind of memory, neither report the failure nor erase it. */
START_TEST(a_deferred_failure_waits)
{
    problem bad = problem_of(RESLA_F32, (shape){8, 6}, only(&normal_family));
    problem good = problem_of(RESLA_F32, (shape){8, 6}, only(&normal_family));
    poison_end(&bad.a, NAN);
    call failing = call_new(&bad, (call_spec){.method = method_name(_i)});
    call resident = call_new(&good, failing.spec),
         on_host = call_new(&good, (call_spec){.on_host = HOST_ALL});
    EXPECT_STATUS(failing.label, call_compute(&failing), RESLA_OK);
    EXPECT_STATUS(resident.label, call_compute(&resident), RESLA_OK);
    EXPECT_STATUS(on_host.label, call_compute(&on_host), RESLA_OK);
    EXPECT_STATUS(failing.label, resla_synchronize(context), RESLA_ERROR_NOT_FINITE);
    EXPECT_TEXT(resla_last_error(context), "svd_compute, matrix 0:");
    verify_outcome(&resident, RESLA_OK);
    call_free(&failing);
    call_free(&resident);
    call_free(&on_host);
    problem_free(&bad);
    problem_free(&good);
}
END_TEST

/* The others succeed, before and after it. */
START_TEST(a_deferred_failure_names_its_call)
{
    const char *const names[] = {
        "svd_plan_execute, matrix 2:", "svd_compute_list, matrix 2:", "svd_pinv, matrix 2:"};
    problem p[2];
    call solves[2];
    linalg_call inverses[2];
    for (int bad = 0; bad < 2; bad++) {
        p[bad] = problem_new(RESLA_F32, (shape){8, 6}, 3, only(&normal_family));
        const resla_matrix last = matrix_at(&p[bad].a, 2);
        poison_end(&last, bad ? NAN : 1);
        solves[bad] = call_new(&p[bad], (call_spec){0});
        inverses[bad] = linalg_new(&p[bad], (linalg_spec){.function = PINV});
    }
    const call *planned = &solves[_i == 0], *listed = &solves[_i == 1];
    REQUIRE_OK(call_execute(planned, call_plan(planned), NULL, 0));
    REQUIRE_OK(svd_compute_list(context, 1, &listed->a.view, NULL, &listed->s.view, NULL, NULL, NULL));
    REQUIRE_OK(linalg_compute(&inverses[_i == 2]));
    EXPECT_STATUS(names[_i], resla_synchronize(context), RESLA_ERROR_NOT_FINITE);
    EXPECT_TEXT(resla_last_error(context), names[_i]);
    for (int bad = 0; bad < 2; bad++) {
        call_free(&solves[bad]);
        linalg_free(&inverses[bad]);
        problem_free(&p[bad]);
    }
}
END_TEST

START_TEST(every_status_has_its_own_text)
{
    for (resla_status i = RESLA_OK; i <= RESLA_ERROR_UNAVAILABLE; i++)
        for (resla_status j = i + 1; j <= RESLA_ERROR_UNAVAILABLE + 1; j++)
            ck_assert_str_ne(resla_status_string(i), resla_status_string(j));
}
END_TEST

void add_status_tests(Suite *suite)
{
    add_test(suite, not_finite, SCALED(DTYPES * COUNT(sizes), 8));
    add_test(suite, the_last_of_many_fails, SCALED(method_count(), 0));
    add_test(suite, overflow, 2 * DTYPES);
    add_test(suite, every_status_has_its_own_text, 1);
    if (on_gpu()) {
        add_test(suite, no_convergence, SCALED(2 * DTYPES, 4));
        add_test(suite, a_deferred_failure_waits, method_count());
        add_test(suite, a_deferred_failure_names_its_call, 3);
    }
}
