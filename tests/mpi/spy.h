/* Stand-ins that libresla_mpi calls in place of the real functions: they count its bytes, and fail on demand.
 */
#ifndef RESLA_TESTS_MPI_SPY_H
#define RESLA_TESTS_MPI_SPY_H

#include <resla/types.h>

typedef struct traffic {
    int64_t sent, received; /* between two ranks */
    int64_t collective;     /* broadcast or reduced */
} traffic;

extern traffic spied_bytes;

typedef enum stage { NO_STAGE, FIRST_PASS, LAST_SOLVE, SECOND_PASS } stage;

/* This rank runs out of memory there. Only rank 0 has a last solve. */
extern stage failing_stage;

#endif
