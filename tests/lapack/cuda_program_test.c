/* Calls from a program that uses CUDA itself, here through the driver that Resla has loaded. */
#include "tests/lapack/lapack_tests.h"
#include "tests/support/matrix.h"

#include <dlfcn.h>

enum { ATTACH_GLOBAL = 1 };

static const shape size = {90, 80};

static struct {
    int (*cuCtxCreate_v2)(void **made, unsigned flags, int device);
    int (*cuCtxDestroy_v2)(void *made);
    int (*cuCtxGetCurrent)(void **current);
    int (*cuCtxSetCurrent)(void *current);
    int (*cuDevicePrimaryCtxRetain)(void **primary, int device);
    int (*cuMemAllocManaged)(void **memory, size_t bytes, unsigned flags);
    int (*cuMemFree_v2)(void *memory);
} driver;

static void *driver_function(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        give_up("CUDA's driver is not loaded, or lacks a function");
    return function;
}

#define REQUIRE_DRIVER(name, ...)                                                                            \
    do {                                                                                                     \
        *(void **)&driver.name = driver_function(#name);                                                     \
        const int code = driver.name(__VA_ARGS__);                                                           \
        ck_assert_msg(code == 0, #name " returned %d", code);                                                \
    } while (0)

static void *enter_primary_context(void)
{
    void *primary = NULL;
    REQUIRE_DRIVER(cuDevicePrimaryCtxRetain, &primary, 0);
    REQUIRE_DRIVER(cuCtxSetCurrent, primary);
    return primary;
}

static void solve_under(void *wanted)
{
    trial t = trial_new(RESLA_F64, size, (request){GESDD, 'S', 'S'}, &normal_family);
    for (int run = 0; run < 2; run++) {
        void *found = NULL;
        trial_reset(&t);
        trial_verify(&t, run_in_its_place(&t, true));
        REQUIRE_DRIVER(cuCtxGetCurrent, &found);
        EXPECT(found == wanted, "call %d left context %p current, not %p", run, found, wanted);
    }
    trial_free(&t);
}

START_TEST(the_programs_context_stays_current)
{
    void *primary = enter_primary_context(), *own = NULL;
    REQUIRE_DRIVER(cuCtxCreate_v2, &own, 0, 0);
    solve_under(own);
    REQUIRE_DRIVER(cuCtxDestroy_v2, own);
    REQUIRE_DRIVER(cuCtxSetCurrent, NULL);
    solve_under(NULL);
    REQUIRE_DRIVER(cuCtxSetCurrent, primary);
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
        REQUIRE_DRIVER(cuMemAllocManaged, &managed[i], arrays[i]->bytes, ATTACH_GLOBAL);
        memcpy(managed[i], arrays[i]->host, arrays[i]->bytes);
        *arguments[i] = (char *)managed[i] + ((char *)arrays[i]->view.data - arrays[i]->host);
    }
    const int32_t info = run_in_its_place(&t, true);
    for (int i = 0; i < COUNT(arrays); i++)
        memcpy(arrays[i]->host, managed[i], arrays[i]->bytes);
    for (int i = 0; i < COUNT(arrays); i++)
        REQUIRE_DRIVER(cuMemFree_v2, managed[i]);
    trial_verify(&t, info);
    trial_free(&t);
}
END_TEST

void add_cuda_program_tests(Suite *suite)
{
    add_test(suite, the_programs_context_stays_current, 1);
    add_test(suite, arrays_may_be_managed, REQUESTS);
}
