/* States that no input or card at hand brings about, which are set up inside the library. */
#include "api/context.h"
#include "tests/faults/fault_tests.h"
#include "tests/faults/plan_sweeps.h"
#include "tests/harness/stream.h"
#include "tests/harness/verify.h"

#include <math.h>

static const struct {
    shape size;
    call_spec spec;
} unconverging[] = {{{4, 4}, {0}},
                    {{30, 24}, {.output = ROW_MAJOR}},
                    {{24, 30}, {.job = JOB_FULL}},
                    {{900, 4}, {.job = JOB_FULL}},
                    {{300, 45}, {.method = "gram", .job = JOB_LEADING}},
                    {{300, 40}, {.method = "jacobi", .job = JOB_VALUES}},
                    {{300, 40}, {.method = "randomized", .job = JOB_LEADING}}};

static bool has_only_nans(const operand *x, int64_t b)
{
    const resla_matrix one = matrix_at(&x->mirror, b);
    return !x->host || matrix_is_all_nan(&one);
}

/* The plan is made with the default number of sweeps, and then gets one. The zero matrix needs none. */
START_TEST(an_unconverged_matrix_gets_nans)
{
    const family kinds[] = {zero_family, normal_family, zero_family};
    problem p = problem_of(dtype_of(_i), unconverging[_i / DTYPES].size, (family_list){kinds, COUNT(kinds)});
    call c = call_new(&p, unconverging[_i / DTYPES].spec);
    svd_plan *plan = call_plan(&c);
    plan_set_sweeps(plan, 1);
    REQUIRE_OK(call_execute(&c, plan, NULL, 0));
    EXPECT_STATUS(c.label, resla_synchronize(context), RESLA_ERROR_NO_CONVERGENCE);
    call_fetch(&c);
    EXPECT(has_only_nans(&c.u, 1) && has_only_nans(&c.s, 1) && has_only_nans(&c.vh, 1) &&
               isnan(call_info(&c, 1)->discarded) && call_info(&c, 1)->code == RESLA_ERROR_NO_CONVERGENCE,
           "%s: the failure does not show", c.label);
    verify_matrix(&c, 0);
    verify_matrix(&c, 2);
    verify_memory(&c);

    c.options.max_sweeps = 1;
    call_expect(&c, RESLA_ERROR_NO_CONVERGENCE);
    EXPECT(!has_only_nans(&c.s, 1), "%s: the caller asked for one sweep, and got nothing", c.label);
    call_free(&c);
    problem_free(&p);
}
END_TEST

static void CUDART_CB copy_input(void *calls)
{
    const call *c = calls;
    memcpy(c[0].a.host, c[1].a.host, c[0].a.bytes);
}

/* A host function stands in for the kernel that writes the input. */
START_TEST(the_host_waits_where_kernels_can_write_its_memory)
{
    context->gpu.card.pageable_access = context->gpu.caps.pageable_access = true;
    cudaStream_t stream = enter_new_stream();
    problem p = problem_of(RESLA_F32, (shape){3, 3}, only(&normal_family));
    call c[2];
    for (int i = 0; i < COUNT(c); i++)
        c[i] = call_new(&p, (call_spec){.method = "lapack", .on_host = HOST_ALL});
    operand_clear(&c[0].a);
    stall_stream(stream, false);
    REQUIRE_CUDA(cudaLaunchHostFunc(stream, copy_input, c));
    verify_outcome(c, call_compute(c));
    REQUIRE_CUDA(cudaStreamSynchronize(stream));
    for (int i = 0; i < COUNT(c); i++)
        call_free(&c[i]);
    problem_free(&p);
    leave_stream(stream);
}
END_TEST

void add_rare_tests(Suite *suite)
{
    add_test(suite, an_unconverged_matrix_gets_nans, DTYPES * COUNT(unconverging));
    add_test(suite, the_host_waits_where_kernels_can_write_its_memory, 1);
}
