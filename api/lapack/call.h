/* A call to any of the routines, and what LAPACK's conventions make of its arguments. */
#ifndef RESLA_API_LAPACK_CALL_H
#define RESLA_API_LAPACK_CALL_H

#include "runtime/base/error.h"
#include "solver/common/svd_problem.h"

#include <stdbool.h>

/* SYEVD is heevd in the complex types. */
typedef enum lapack_driver { GESVD, GESDD, GELSD, SYEVD, LAPACK_DRIVERS } lapack_driver;

/* What a routine does not take is zero. syevd has its JOBZ in jobu, its N in m too, and its W in s. */
typedef struct lapack_call {
    lapack_driver driver;
    resla_dtype dtype;
    char jobu, jobvt, uplo; /* as given; gesdd's jobz is in the first two */
    int32_t m, n, lda, ldu, ldvt;
    int32_t lwork, lrwork, liwork;
    void *a, *s, *u, *vt, *work, *rwork;
    int32_t *iwork;

    int32_t nrhs, ldb; /* gelsd's */
    void *b;
    const void *rcond;
    int32_t *rank;
} lapack_call;

/* The same as it arrives. Integers are still behind their pointers, since their width is not yet known. */
typedef struct lapack_arguments {
    lapack_driver driver;
    resla_dtype dtype;
    const char *jobu, *jobvt;
    const int32_t *m, *n, *lda, *ldu, *ldvt, *lwork;
    void *a, *s, *u, *vt, *work, *rwork;
    int32_t *iwork, *info;
    const int32_t *nrhs, *ldb;
    void *b;
    const void *rcond;
    int32_t *rank;
    const char *uplo;
    const int32_t *lrwork, *liwork;
} lapack_arguments;

/* Reads the integers as 32 bits wide. */
lapack_call call_read(const lapack_arguments *given);

/* The reverse, with pointers into `call`. */
lapack_arguments call_arguments(const lapack_call *call, int32_t *info);

enum { WORKSPACE_QUERY = -1 };

bool call_is_query(const lapack_call *call);

/* Whether a valid call has anything to solve. */
bool call_has_work(const lapack_call *call);

/* "dgesvd", for example. */
const char *routine_name(lapack_driver driver, resla_dtype dtype);

/* What gesvd would be asked for results in the same places: 'N', 'O', 'S' or 'A' in a valid call. */
typedef struct lapack_jobs {
    char u, vt;
} lapack_jobs;
lapack_jobs call_jobs(const lapack_call *call);

/* Whether syevd is to read the upper triangle. */
bool call_is_upper(const lapack_call *call);

/* The number of the first bad argument, counted from one as xerbla wants it; zero if there is none. */
int32_t call_check(const lapack_call *call, message *error);

/* INFO for a matrix with a NaN or Inf: minus A's number, as gesdd itself answers to a NaN. */
int32_t call_not_finite_info(const lapack_call *call);

/* Views of a valid call's arrays. A factor with job 'O' is in A, and one with 'N' has no elements. */
svd_operands call_operands(const lapack_call *call);

/* The first rows of gelsd's B: m are right-hand sides, and n become solutions. The others' has no columns. */
resla_matrix call_b(const lapack_call *call, int64_t rows);

/* Of the entries of A that the routine reads. */
bool call_a_is_finite(const lapack_call *call);

/* gelsd drops the values at or below this times the largest. */
double call_cutoff(const lapack_call *call);

/* `caller` is the routine's return address. entry.c calls this; the library that links it defines it. */
void lapack_serve(const lapack_arguments *given, const void *caller);

#endif
