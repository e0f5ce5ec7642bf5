/* The contract, as checks on a call whose results have been fetched. */
#ifndef RESLA_TESTS_HARNESS_VERIFY_H
#define RESLA_TESTS_HARNESS_VERIFY_H

#include "tests/harness/call.h"
#include "tests/support/measure.h"

enum { VALUES, RESIDUAL, U_BASIS, V_BASIS, MEASURES };
extern const char *const measure_names[MEASURES];

/* In eps, by dtype_of's index. */
typedef struct worst_errors {
    double ours[DTYPES][MEASURES], lapack[DTYPES][MEASURES];
} worst_errors;

/* Until this is given NULL, gesdd solves every matrix that is verified, and the errors of both are kept. */
void verify_keep_worst(worst_errors *in);

/* Whether an error is within the bound and LAPACK's threshold. Where LAPACK itself is above a limit, twice
 * its error is allowed. */
bool within(svd_error ours, svd_error lapack, double bound);

/* Of a long batch, both ends and an even sample are. */
bool is_measured(int64_t b, int64_t batch);

/* Matrix b: its info, values, residual, orthogonality, LAPACK's ratios and signs. */
void verify_matrix(const call *c, int64_t b);

/* That the input and every gap are unchanged. */
void verify_memory(const call *c);

/* Both, for the whole batch. */
void verify(const call *c);

/* Finishes a call that returned `status`, and verifies it. */
void verify_outcome(const call *c, resla_status status);

/* Matrix b has a NaN or Inf: its code, and NaN in every output. */
void verify_not_finite(const call *c, int64_t b);

/* Computes a batch of two whose first matrix has one. Only that must fail. */
void verify_failed_neighbour(call *c);

/* Computes and verifies: with the method of `spec`, or with every method that the bounds apply to. */
void solve_and_verify(const problem *p, call_spec spec);
void solve_with_every_method(const problem *p, call_spec spec);

/* The commonest test: thin factors of one matrix of each family, with every method. */
void solve_families(resla_dtype dtype, shape size, family_list families);

/* Plans the call, and traces the plan's first execution, which must be silent as well as right. */
void verify_silent_execution(call *c);

#endif
