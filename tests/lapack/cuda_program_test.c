/* Calls from a program that uses CUDA itself, here through the driver that Resla has loaded. */
#include "tests/harness/driver_call.h"
#include "tests/lapack/lapack_tests.h"
#include "tests/support/matrix.h"

enum { ATTACH_GLOBAL = 1 };

static const shape size = {90, 80};

/* cuda.h's prototypes, since this is built without the toolkit too. */
int cuCtxCreate_v2(void **made, unsigned flags, int device);
int cuCtxDestroy_v2(void *made);
int cuCtxGetCurrent(void **current);
int cuCtxSetCurrent(void *current);
int cuDevicePrimaryCtxRetain(void **primary, int device);
int cuMemAllocManaged(void **memory, size_t bytes, unsigned flags);
int cuMemFree_v2(void *memory);

static void *enter_primary_context(void)
{
    void *primary = NULL;
    DRIVER_CALL(cuDevicePrimaryCtxRetain, &primary, 0);
    DRIVER_CALL(cuCtxSetCurrent, primary);
    return primary;
}

static void solve_under(void *wanted)
{
    trial t = trial_new(RESLA_F64, size, (request){GESDD, 'S', 'S'}, &normal_family);
    for (int run = 0; run < 2; run++) {
        void *found = NULL;
        trial_reset(&t);
        trial_verify(&t, run_in_its_place(&t, true));
        DRIVER_CALL(cuCtxGetCurrent, &found);
        EXPECT(found == wanted, "call %d left context %p current, not %p", run, found, wanted);
    }
    trial_free(&t);
}

START_TEST(the_programs_context_stays_current)
{
    void *primary = enter_primary_context(), *own = NULL;
    DRIVER_CALL(cuCtxCreate_v2, &own, 0, 0);
    solve_under(own);
    DRIVER_CALL(cuCtxDestroy_v2, own);
    DRIVER_CALL(cuCtxSetCurrent, NULL);
    solve_under(NULL);
    DRIVER_CALL(cuCtxSetCurrent, primary);
    solve_under(primary);
}
END_TEST

/* The host reads the results as soon as the call returns. */
START_TEST(arrays_may_be_managed)
{
    trial t = trial_new(dtype_of(_i), size, request_of(_i), &graded_family);
    const operand *arrays[] = {&t.a, &t.s, &t.u, &t.vt};
    void **arguments[] = {&t.call.a, &t.call.s, &t.call.u, &t.call.vt}, *managed[COUNT(arrays)];
    (void)enter_primary_context();
    for (int i = 0; i < COUNT(arrays); i++) {
        DRIVER_CALL(cuMemAllocManaged, &managed[i], arrays[i]->bytes, ATTACH_GLOBAL);
        memcpy(managed[i], arrays[i]->host, arrays[i]->bytes);
        *arguments[i] = (char *)managed[i] + ((char *)arrays[i]->view.data - arrays[i]->host);
    }
    const int32_t info = run_in_its_place(&t, true);
    for (int i = 0; i < COUNT(arrays); i++)
        memcpy(arrays[i]->host, managed[i], arrays[i]->bytes);
    for (int i = 0; i < COUNT(arrays); i++)
        DRIVER_CALL(cuMemFree_v2, managed[i]);
    trial_verify(&t, info);
    trial_free(&t);
}
END_TEST

void add_cuda_program_tests(Suite *suite)
{
    add_test(suite, the_programs_context_stays_current, 1);
    add_test(suite, arrays_may_be_managed, REQUESTS);
}
