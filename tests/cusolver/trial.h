/* One call of any driver, with its arrays, made on libresla_cusolver or on cuSOLVER itself. */
#ifndef RESLA_TESTS_CUSOLVER_TRIAL_H
#define RESLA_TESTS_CUSOLVER_TRIAL_H

#include "tests/harness/operand.h"

#include <cusolverDn.h>

typedef enum routine {
    GESVD,
    XGESVD,
    GESVDJ,
    GESVDJ_BATCHED,
    GESVDA,
    XGESVDP,
    SYEVD, /* and the eigensolvers from here on */
    XSYEVD,
    XSYEV_BATCHED,
    SYEVJ,
    SYEVJ_BATCHED,
    ROUTINES
} routine;

/* The two libraries, for dlsym. */
extern void *stand_in, *cusolver;

typedef struct job {
    routine routine;
    /* gesvd's two jobs. For the other SVDs NN, SS or AA; for an eigensolver N or O, then L or U. */
    char jobs[3];
    int m, n, batch;
    int rank; /* the count of values */
} job;

/* The arrays have rows to spare, which must stay as they are. */
typedef struct trial {
    job job;
    resla_dtype dtype;
    char name[48], label[96];
    resla_matrix input;
    operand a, s, u, v, info;
    int lda, ldu, ldv, lwork;
    cusolverDnHandle_t handle;
    gesvdjInfo_t gesvdj;
    syevjInfo_t syevj;
    guarded_workspace work;
    void *host_work;
    size_t device_bytes, host_bytes;
    double *on_host; /* gesvda's residuals, or gesvdp's perturbation; may be NULL */
} trial;

/* With a handle of its own, and the workspace that the stand-in asks for. */
trial trial_new(job what, resla_dtype dtype, cudaStream_t stream);
void trial_free(trial *t);

/* Uploads `input` and clears the outputs. */
void trial_load(const trial *t);
void trial_generate(const trial *t, uint64_t seed);

cusolverStatus_t trial_query(trial *t, void *library);
cusolverStatus_t trial_solve(trial *t, void *library);

/* Downloads the outputs, which the rest then look at. */
void trial_fetch(const trial *t);
int trial_info(const trial *t, int matrix);
/* In eps, as contract_bound limits it. */
double trial_error(const trial *t, int matrix);
void trial_verify(const trial *t);

#endif
