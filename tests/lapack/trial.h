/* One call to gesvd or gesdd as a program would make it, on arrays with padded leading dimensions. */
#ifndef RESLA_TESTS_LAPACK_TRIAL_H
#define RESLA_TESTS_LAPACK_TRIAL_H

#include "api/lapack/other.h"
#include "tests/harness/harness.h"
#include "tests/harness/operand.h"
#include "tests/harness/problem.h"

typedef struct request {
    lapack_driver driver;
    char jobu, jobvt; /* gesdd's jobz is in both */
} request;

/* Every valid job of both drivers. */
enum { REQUESTS = 19 };
request request_of(int i);

typedef struct trial {
    problem input; /* a copy of A as it was */
    operand a, s, u, vt;
    lapack_call call; /* with the workspace that a query asked for */
    char label[64];
} trial;

trial trial_new(resla_dtype dtype, shape size, request asked, const family *kind);
void trial_free(trial *t);

/* Puts the input back and clears the outputs. */
void trial_reset(const trial *t);

/* These return INFO: of the routine in a library that dlsym takes; of Resla's, however the program's main
 * file reaches it; and of the one that the program would have had without it. */
int32_t run_from(void *library, const lapack_call *call);
int32_t run_linked(const lapack_call *arguments);
int32_t run_system(const lapack_call *call);

/* An array with a padded leading dimension. */
operand new_array(resla_dtype dtype, int64_t rows, int64_t cols, int fill);

/* Gives a call the workspace that a query asks for. */
void attach_workspace(lapack_call *call);
void free_workspace(const lapack_call *call);

/* WORK(1). */
double work_reported(const lapack_call *call);

/* Expects INFO = 0, results within the contract, and nothing written that the jobs do not name. */
void trial_verify(const trial *t, int32_t info);

/* Expects that A is as it was, and that every other output that the jobs name is NaN. */
void trial_verify_failure(const trial *t);

/* What this thread's latest call gave xerbla. */
typedef struct complaint {
    char routine[8];
    int32_t argument;
} complaint;
complaint take_complaint(void);

#endif
