/* Sizes that take seconds and gigabytes. This suite runs only when it is asked for by name. */
#include "tests/harness/repeated.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"
#include "tests/support/measure.h"

static const struct {
    resla_dtype dtype;
    shape size;
    const family *kind;
} large_cases[] = {
    {RESLA_F32, {40000, 232}, &ramp_family},
    {RESLA_F32, {40000, 232}, &normal_family},
    {RESLA_F32, {40000, 232}, &graded_family},
    {RESLA_F64, {40000, 232}, &graded_family},
    {RESLA_F32, {100000, 100}, &normal_family},
    {RESLA_C64, {200, 16384}, &normal_family},
    {RESLA_F32, {1000000, 8}, &tenths_family},
    {RESLA_F64, {1000000, 8}, &tenths_family},
    /* Too large for the chip, so only for the GPU. */
    {RESLA_F32, {3001, 3001}, &ridge_family},
    {RESLA_F64, {2048, 2048}, &graded_family},
    {RESLA_C128, {2100, 1700}, &normal_family},
    {RESLA_C64, {1100, 5000}, &ridge_family},
};
enum { HOST_CASES = 8 };

START_TEST(large_matrices)
{
    problem p = problem_of(large_cases[_i].dtype, large_cases[_i].size, only(large_cases[_i].kind));
    solve_and_verify(&p, (call_spec){0});
    problem_free(&p);
}
END_TEST

START_TEST(a_million_matrices)
{
    problem p = problem_new(RESLA_F32, (shape){3, 3}, 1000000, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    verify_outcome(&c, call_compute(&c));
    const double error = measure_svd(&p.a, &c.u.mirror, &c.s.mirror, &c.vh.mirror);
    EXPECT(error <= contract_bound(3), "%s: the worst matrix is off by %.4g eps", c.label, error);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(full_u_of_40000_rows)
{
    problem p = problem_of(RESLA_F32, (shape){40000, 232}, only(_i ? &normal_family : &ramp_family));
    solve_and_verify(&p, (call_spec){.job = JOB_FULL_U_THIN_VH});
    problem_free(&p);
}
END_TEST

/* The batch repeats a few matrices. Their number is odd, so an offset that wraps meets another one. */
START_TEST(more_than_2_to_the_31_elements)
{
    const shape size = _i ? (shape){2048, 16} : (shape){256, 4};
    const int64_t period = 5, batch = batch_beyond_int(size, period);
    problem p = problem_new(RESLA_F32, size, period, mixed_families());
    call c = call_new(&p, (call_spec){.without_info = true});
    const operand *parts[] = {&c.a, &c.u, &c.s, &c.vh};
    resla_matrix all[COUNT(parts)];
    for (int i = 0; i < COUNT(parts); i++)
        all[i] = resident_batch(&parts[i]->view, batch);
    fill_with_copies(&all[0], &c.a);
    const resla_status status = svd_compute(context, &all[0], &all[1], &all[2], &all[3], NULL, NULL);
    for (int i = 0; i < COUNT(parts); i++)
        copy_last(parts[i], &all[i]);
    verify_outcome(&c, status);
    for (int i = 0; i < COUNT(parts); i++)
        REQUIRE_OK(resla_free(context, all[i].data));
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* A stack of r copies of a block has its V, its values times sqrt(r), and copies of its U over sqrt(r). */
START_TEST(one_matrix_of_more_than_2_to_the_31_elements)
{
    enum { ROOT = 512, COPIES = ROOT * ROOT };
    const shape block = {1025, 8};
    problem p = problem_of(RESLA_F32, block, only(&normal_family));
    call c = call_new(&p, (call_spec){.input = ROW_MAJOR, .output = ROW_MAJOR, .without_info = true});
    const resla_matrix blocks[] = {resident_batch(&p.a, COPIES), resident_batch(&p.a, COPIES)};
    fill_with_copies(&blocks[0], &c.a);
    const resla_matrix a = resla_rowmajor(blocks[0].data, RESLA_F32, block.m * COPIES, block.n, 1),
                       u = resla_rowmajor(blocks[1].data, RESLA_F32, block.m * COPIES, block.n, 1);
    const resla_status status = svd_compute(context, &a, &u, &c.s.view, &c.vh.view, NULL, NULL);
    copy_last(&c.u, &blocks[1]);
    if (call_finish(&c, status)) {
        matrix_assign(&c.u.mirror, &c.u.mirror, ROOT);
        matrix_assign(&c.s.mirror, &c.s.mirror, 1.0 / ROOT);
        verify(&c);
    }
    for (int i = 0; i < COUNT(blocks); i++)
        REQUIRE_OK(resla_free(context, blocks[i].data));
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_large_tests(Suite *suite)
{
    add_test(suite, large_matrices, on_gpu() ? COUNT(large_cases) : HOST_CASES);
    add_test(suite, a_million_matrices, 1);
    /* These hold 7 to 40 GB, and would keep LAPACK busy for many minutes. */
    if (on_gpu()) {
        add_test(suite, full_u_of_40000_rows, 2);
        add_test(suite, more_than_2_to_the_31_elements, 2);
        add_test(suite, one_matrix_of_more_than_2_to_the_31_elements, 1);
    }
}
