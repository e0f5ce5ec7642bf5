/* The vendor's solvers, behind one interface. All of them take dense, column-major matrices. */
#ifndef RESLA_PERF_PEERS_PEER_H
#define RESLA_PERF_PEERS_PEER_H

#include "perf/bench/case.h"
#include "perf/ops/solution.h"
#include <resla/context.h>

struct bench;
typedef struct peer_driver peer_driver;

/* One driver's arguments, in the memory of resla_alloc. The shape is the one that the driver sees, which
 * may be the case's transpose.
 *
 *     SVD    fills u, s and v
 *     eigh   puts the values in s, and if want_u, the vectors in a
 *     QR     leaves R in a's upper triangle, unless want_u: then that of v, k x n, has it, and peer_q has Q
 */
typedef struct peer {
    resla_dtype dtype;
    int batch, m, n, k;
    int triplets, oversampling, iterations; /* as in the case */
    bool transposed, conjugated;            /* what was done to the case's matrix */
    bool want_u, want_v;
    bool full; /* u is m x m and v is n x n; otherwise each has k vectors */
    void *a, *u, *s, *v;
    int64_t u_elements, v_elements; /* for one matrix */
    void *tau;                      /* of QR: k a matrix */
    void *pointers;                 /* to each matrix of a, and then to each one's tau */
    void *info;                     /* an int a matrix */
    void *work, *real_work;
    int work_size;
    size_t work_bytes, host_work_bytes;
    void *host_work; /* from malloc */
} peer;

/* The vectors in a factor, if they have this length. */
static inline int peer_vectors(const peer *p, int length)
{
    return p->full ? length : p->k;
}

/* A full Q is wider than A, and a thin one takes its place. */
static inline void *peer_q(const peer *p)
{
    return p->full ? p->u : p->a;
}

struct peer_driver {
    const char *name;
    factorisation kind;
    bool batched;         /* takes the whole batch; the others are called once a matrix */
    bool preserves_input; /* the others pay for a copy */
    bool only_tall;       /* pays for the adjoint of wide input, in place of that copy */
    bool only_thin, only_full;
    bool only_r; /* makes no Q, whatever the job */
    bool takes_pointers;
    bool gives_vh;      /* the others give V */
    bool randomized;    /* takes topk and nothing else */
    bool approximate;   /* far from Resla's accuracy on ill-conditioned input */
    int64_t most_order; /* the longest side that it takes; zero for any */

    /* Whether it is the peer for a case, if no driver before it in the table is. NULL means always. */
    bool (*preferred)(const perf_case *c);
    /* Sets work_size, in elements, or the two sizes in bytes. NULL if it needs no workspace. */
    resla_status (*size_work)(peer *p);
    resla_status (*solve)(const peer *p);
};

typedef struct peer_result {
    const char *name;
    double seconds;
    int64_t batch;                    /* the matrices that it was timed on */
    int64_t padded_rows, padded_cols; /* of a convolution */
    size_t chunk_bytes;               /* of bare copies */
    bool between_copies;              /* from the host and back */
    bool judged;
    accuracy accuracy;
} peer_result;

/* Times the driver, and judges its last result if found->judged. RESLA_ERROR_NO_CONVERGENCE: the driver
 * reported a failure for some matrix, but `found` is filled in. Unless `home` is NULL, each call fetches its
 * input from there and returns its outputs. */
resla_status peer_time(const struct bench *b, const peer_driver *driver, const perf_case *c,
                       const resla_matrix *input, const solution *home, peer_result *found);

#endif
