/* A limit on the address space that OpenBLAS would not survive. */
#include "tests/harness/limits.h"
#include "tests/harness/verify.h"
#include "tests/host/host_tests.h"

#ifndef SANITIZED
START_TEST(a_lack_of_memory_does_not_reach_openblas)
{
    problem p = problem_new(RESLA_F64, (shape){300, 300}, 1, only(&zero_family));
    for (int64_t i = 0; i < p.a.rows * p.a.cols; i++)
        matrix_set(&p.a, i, 0, (double)(i * i % 1009));
    call c = call_new(&p, (call_spec){0});
    ck_assert(limit_growth(64));
    const resla_status status = call_compute(&c);
    ck_assert(limit_growth(-1));
    EXPECT_STATUS(c.label, status, RESLA_ERROR_MEMORY);
    EXPECT_TEXT(resla_last_error(context), "OpenBLAS");
    verify_outcome(&c, call_compute(&c));
    call_free(&c);
    problem_free(&p);
}
END_TEST
#endif

void add_memory_tests(Suite *suite)
{
#ifndef SANITIZED
    add_test(suite, a_lack_of_memory_does_not_reach_openblas, 1);
#else
    (void)suite;
#endif
}
