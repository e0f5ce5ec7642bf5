/* One SVD call on `context`: a problem, a job, a method, and operands placed in memory. */
#ifndef RESLA_TESTS_HARNESS_CALL_H
#define RESLA_TESTS_HARNESS_CALL_H

#include "tests/harness/harness.h"
#include "tests/harness/operand.h"
#include "tests/harness/problem.h"

/* Leading jobs ask for a third of the triplets, rounded up. */
typedef enum job {
    JOB_THIN,
    JOB_FULL,
    JOB_VALUES,
    JOB_THIN_U,
    JOB_THIN_VH,
    JOB_FULL_U,
    JOB_FULL_VH,
    JOB_FULL_U_THIN_VH,
    JOB_THIN_U_FULL_VH,
    JOB_LEADING,
    JOB_LEADING_VALUES,
    JOB_LEADING_U,
    JOB_LEADING_VH,
    JOBS
} job;

/* Bits of call_spec.on_host. The other operands are in the memory of resla_alloc. */
enum { HOST_A = 1, HOST_U = 2, HOST_S = 4, HOST_VH = 8, HOST_INFO = 16, HOST_ALL = 31 };

enum { NO_TRIPLETS = -1 };

/* All zero is the common case: the planner's method, and thin factors of resident column-major data. */
typedef struct call_spec {
    const char *method;
    job job;
    unsigned on_host;
    arrangement input, output;
    bool without_info;
    int64_t triplets; /* if not zero, instead of the job's own number; NO_TRIPLETS for none */
} call_spec;

typedef struct call {
    const problem *problem;
    call_spec spec;
    svd_options options;
    operand a, u, s, vh, info; /* zeroed if skipped */
    operand gathered;          /* where small resident operands are put together to be fetched */
    char label[160];           /* names the case in failure messages */
} call;

/* The input is in place on return. */
call call_new(const problem *p, call_spec spec);
void call_free(call *c);

/* Puts another problem of the same type and shape into the same memory, and clears the outputs. */
void call_load(call *c, const problem *p);

/* NULL for a skipped operand. */
const resla_matrix *view_or_null(const operand *x);

/* These only pass the operands to the library. */
resla_status call_compute_on(resla_context *ctx, const call *c);
resla_status call_compute(const call *c);
resla_status call_execute(const call *c, svd_plan *plan, void *workspace, size_t workspace_size);

/* An explicit plan for the call. */
svd_plan *call_plan(const call *c);

/* Brings the host copies of all operands up to date. */
void call_fetch(const call *c);

/* Expects success of the call and of resla_synchronize, and fetches. */
bool call_finish(const call *c, resla_status status);

/* Computes and fetches, expecting `code`: from the next resla_synchronize if the call does not wait,
 * otherwise from the call itself, and from neither twice. */
void call_expect(const call *c, resla_status code);

/* The same two for any operation that has returned `status`, without fetching. */
bool finish_work(const char *label, resla_status status);
void expect_reported_once(const char *label, resla_status status, resla_status code, bool deferred);

/* Of the host copies. */
const svd_info *call_info(const call *c, int64_t b);
bool call_outputs_are_untouched(const call *c);
bool call_same_bits(const call *x, const call *y);

#endif
