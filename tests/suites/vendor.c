/* cuSOLVER's methods are exempt from the error bounds, but not from the rest of the contract. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"
#include "tests/support/measure.h"

#include <math.h>
#include <string.h>

/* Far above rounding on these small, benign matrices, and far below any mistake in layout or conjugation. */
static const double vendor_bound = 1000;

static const char *const methods[] = {"gesvdj", "gesvdjBatched", "gesvd"};

static void verify_benign(const call *c, int64_t b)
{
    const resla_matrix a = matrix_at(&c->problem->a, b), s = matrix_at(&c->s.mirror, b);
    const resla_matrix u = c->u.host ? matrix_at(&c->u.mirror, b) : c->u.mirror;
    const resla_matrix vh = c->vh.host ? matrix_at(&c->vh.mirror, b) : c->vh.mirror;
    const double values = measure_values(&s, problem_reference(c->problem, b), smaller(a.rows, a.cols)).eps;
    const double factors = measure_svd(&a, u.data ? &u : NULL, &s, vh.data ? &vh : NULL);
    const svd_info *info = call_info(c, b);
    EXPECT(worse(values, factors) <= vendor_bound && first_wrong_sign(&vh) < 0 && info->code == 0 &&
               info->rank == s.rows,
           "%s, matrix %lld: S %.4g eps, factors %.4g eps, wrong sign in row %lld, code %d, rank %lld",
           c->label, (long long)b, values, factors, (long long)first_wrong_sign(&vh), info->code,
           (long long)info->rank);
}

static void solve_benign(const char *method, resla_dtype dtype, shape size)
{
    const call_spec specs[] = {{.method = method},
                               {.method = method, .job = JOB_FULL, .input = ROW_MAJOR, .output = PADDED_ROWS},
                               {.method = method, .job = JOB_VALUES, .on_host = HOST_ALL},
                               {.method = method, .job = JOB_THIN_U},
                               {.method = method, .job = JOB_FULL_VH},
                               {.method = method, .job = JOB_LEADING}};
    problem p = problem_new(dtype, size, 2, only(&normal_family));
    for (int i = 0; i < COUNT(specs); i++) {
        call c = call_new(&p, specs[i]);
        if (call_finish(&c, call_compute(&c))) {
            verify_benign(&c, 0);
            verify_benign(&c, 1);
            verify_memory(&c);
        }
        call_free(&c);
    }
    problem_free(&p);
}

START_TEST(benign_input)
{
    const char *method = methods[_i / DTYPES];
    solve_benign(method, dtype_of(_i), (shape){7, 12});
    solve_benign(method, dtype_of(_i),
                 strcmp(method, "gesvdjBatched") == 0 ? (shape){32, 20} : (shape){60, 20});
}
END_TEST

START_TEST(not_finite_input)
{
    problem p = problem_new(dtype_of(_i), (shape){10, 6}, 3, only(&normal_family));
    const resla_matrix middle = matrix_at(&p.a, 1);
    matrix_set(&middle, 4, 5, _i % 2 ? NAN : INFINITY);
    call c = call_new(&p, (call_spec){.method = methods[_i / DTYPES], .on_host = HOST_ALL});
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_NOT_FINITE);
    verify_benign(&c, 0);
    verify_not_finite(&c, 1);
    verify_benign(&c, 2);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(plans_admit_the_exemption)
{
    problem p = problem_of(RESLA_F32, (shape){10, 6}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = methods[_i]});
    const svd_plan *plan = call_plan(&c);
    EXPECT(strcmp(svd_plan_method(plan), methods[_i]) == 0 && strstr(svd_plan_describe(plan), "exempt"),
           "%s: %s", c.label, svd_plan_describe(plan));
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(the_batched_method_names_its_limit)
{
    problem p = problem_of(RESLA_F32, _i ? (shape){33, 4} : (shape){4, 33}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "gesvdjBatched", .on_host = HOST_ALL});
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_UNSUPPORTED);
    EXPECT(strstr(resla_last_error(context), "32") && call_outputs_are_untouched(&c), "%s: %s", c.label,
           resla_last_error(context));
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_vendor_tests(Suite *suite)
{
    add_test(suite, benign_input, DTYPES * COUNT(methods));
    add_test(suite, not_finite_input, DTYPES * COUNT(methods));
    add_test(suite, plans_admit_the_exemption, COUNT(methods));
    add_test(suite, the_batched_method_names_its_limit, 2);
}
