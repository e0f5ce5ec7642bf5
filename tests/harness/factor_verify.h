/* The contract of eigh, its powers and QR, as checks on a call whose results have been fetched. Each is as
 * verify.h's of the like name. */
#ifndef RESLA_TESTS_HARNESS_FACTOR_VERIFY_H
#define RESLA_TESTS_HARNESS_FACTOR_VERIFY_H

#include "tests/harness/factor_call.h"

/* Large factors are measured by probes, and must be far from overflow and underflow. A power needs a gap in
 * the spectrum wherever it drops values. */
void factor_verify_matrix(const factor_call *c, int64_t b);
void factor_verify_memory(const factor_call *c);
void factor_verify_outcome(const factor_call *c, resla_status status);

/* Matrix b has this code, rank 0, and NaN in every output. */
void factor_verify_failed(const factor_call *c, int64_t b, resla_status code);

/* Plans, which asserts the method, executes and verifies. */
void factor_solve(const problem *p, factor_spec spec);

#endif
