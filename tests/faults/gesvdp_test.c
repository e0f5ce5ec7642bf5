/* cuSOLVER's gesvdp, when it gives up or is wrong without saying so. */
#include "tests/faults/fault_tests.h"
#include "tests/harness/stream.h"
#include "tests/harness/verify.h"

#include <cusolverDn.h>

static enum { NO_FAULT, WRONG_U, WRONG_S, WRONG_V, NAN_IN_U, UNCONVERGED, GIVES_UP, FAULTS } fault;

cusolverStatus_t WRAPPER(cusolverDnXgesvdp)(
    cusolverDnHandle_t handle, cusolverDnParams_t parameters, cusolverEigMode_t mode, int thin, int64_t m,
    int64_t n, cudaDataType type, void *a, int64_t lda, cudaDataType real, void *s, cudaDataType u_type,
    void *u, int64_t ldu, cudaDataType v_type, void *v, int64_t ldv, cudaDataType compute_type, void *work,
    size_t work_size, void *host_work, size_t host_work_size, int *info, double *perturbation)
{
    const cusolverStatus_t status = cusolverDnXgesvdp(
        handle, parameters, mode, thin, m, n, type, a, lda, real, s, u_type, u, ldu, v_type, v, ldv,
        compute_type, work, work_size, host_work, host_work_size, info, perturbation);
    void *const spoilt[FAULTS] = {[WRONG_U] = u, [WRONG_S] = s, [WRONG_V] = v, [NAN_IN_U] = u};
    if (spoilt[fault])
        REQUIRE_CUDA(cudaMemsetAsync(spoilt[fault], fault == NAN_IN_U ? -1 : 0, sizeof(double), NULL));
    if (fault == UNCONVERGED)
        REQUIRE_CUDA(cudaMemsetAsync(info, 1, sizeof *info, NULL));
    return fault == GIVES_UP ? CUSOLVER_STATUS_INTERNAL_ERROR : status;
}

/* On these matrices it is well within the bounds if left alone. */
START_TEST(a_failed_gesvdp_is_retried_and_counted)
{
    problem p = problem_new(dtype_of(_i), (shape){24, 12}, 2, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "gesvdp"});
    const int64_t retries = _i / DTYPES == NO_FAULT ? 0 : p.a.batch;
    fault = _i / DTYPES;
    const resla_status status = call_compute(&c);
    fault = NO_FAULT;
    verify_outcome(&c, status);
    const resla_counts counts = context_counts();
    EXPECT(counts.vendor_retries == retries && counts.fallbacks == retries,
           "%s, fault %d: %lld retries and %lld fallbacks", c.label, _i / DTYPES,
           (long long)counts.vendor_retries, (long long)counts.fallbacks);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_gesvdp_tests(Suite *suite)
{
    add_test(suite, a_failed_gesvdp_is_retried_and_counted, FAULTS * DTYPES);
}
