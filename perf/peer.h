/* The vendor's solvers, behind one interface. All of them take dense, column-major matrices. */
#ifndef RESLA_PERF_PEER_H
#define RESLA_PERF_PEER_H

#include "perf/case.h"
#include <resla/context.h>

struct bench;
typedef struct peer_driver peer_driver;

/* One driver's arguments, in the memory of resla_alloc. The shape is the one that the driver sees, which
 * may be the case's transpose. */
typedef struct peer {
    resla_dtype dtype;
    int batch, m, n, k;
    bool want_u, want_v;
    bool full; /* u is m x m and v is n x n; otherwise each has k vectors */
    void *a, *u, *s, *v;
    void *info; /* an int a matrix */
    void *work, *real_work;
    int work_size;
} peer;

struct peer_driver {
    const char *name;
    bool batched;         /* takes the whole batch; the others are called once a matrix */
    bool preserves_input; /* the others pay for a copy */
    bool only_tall;       /* pays for the adjoint of wide input, in place of that copy */
    bool only_thin, only_full;
    bool approximate;   /* far from Resla's accuracy on ill-conditioned input */
    int64_t most_order; /* the longest side that it takes; zero for any */

    /* Whether it is the peer for a case, if no driver before it in the table is. NULL means always. */
    bool (*preferred)(const perf_case *c);
    /* Sets work_size, in elements. NULL if it needs no workspace. */
    resla_status (*size_work)(peer *p);
    resla_status (*solve)(const peer *p);
};

/* `table` ends with a driver that has no name. peer_named returns NULL for an unknown one. */
const peer_driver *peer_named(const peer_driver *table, const char *name);
const peer_driver *peer_preferred(const peer_driver *table, const perf_case *c);

bool peer_accepts(const peer_driver *driver, const perf_case *c);

/* RESLA_ERROR_NO_CONVERGENCE: the driver reported a failure for some matrix, but `seconds` is set. */
resla_status peer_time(const struct bench *b, const peer_driver *driver, const perf_case *c,
                       const resla_matrix *input, double *seconds);

#endif
