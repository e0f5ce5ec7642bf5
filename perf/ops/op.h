/* All that resla-perf knows about an operation. A new one is a file that defines an `op`, and a line in
 * table.c.
 * For one call on batches of matrices, plain.h has most of the hooks.
 *
 * A row is parsed, sized (bytes, fits, host_bytes), generated, and then opened twice:
 *
 *     open, run again and again (or measure), close, peers      for every row, and only then
 *     open, run under a trace, judge, close                     since CUPTI slows all later launches */
#ifndef RESLA_PERF_OPS_OP_H
#define RESLA_PERF_OPS_OP_H

#include "perf/bench/bench.h"

struct job;
struct row;

typedef struct op {
    const char *name;  /* its cases start with this and a hyphen */
    const char *usage; /* for --help: what follows that */
    /* Reads the rest of a name into a zeroed case. False if it is not well formed. */
    bool (*parse)(const char *text, perf_case *c);
    /* Of the input and all outputs together. */
    double (*bytes)(const perf_case *c);
    /* The distinct matrices, on the host, for matrix_free. */
    resla_matrix (*generate)(const perf_case *c);

    size_t state_size; /* of a job's `state`, which starts zeroed */
    /* Makes the operands and any plan, and names the method. */
    resla_status (*open)(struct job *j);
    /* The call that is timed. It is given the job. */
    bench_action run;
    /* Of the last run. NULL if on_host. */
    resla_status (*judge)(const struct job *j, accuracy *found);

    /* The rest may be NULL or false. */

    /* Whether --quick applies. */
    bool (*can_be_quick)(const perf_case *c);
    /* Releases what job_close does not, whether or not `open` succeeded. */
    void (*close)(struct job *j);
    /* Whether there is room where the context computes. By default, for `bytes`. */
    resla_status (*fits)(const bench *b, const perf_case *c);
    /* What making and judging the input takes on the host. By default, six times its size. */
    double (*host_bytes)(const perf_case *c);
    /* The seconds that the ceilings allow at this numerical rank. By default, those of moving `bytes`. */
    double (*floor)(const bench *b, const perf_case *c, int64_t rank);
    /* The error that --compare allows, in eps. By default, the contract's for a factorisation. */
    double (*bound)(const perf_case *c);
    /* In place of row_time_job, where the peer needs the open job: times both. */
    resla_status (*measure)(struct row *r, struct job *j);
    /* Times the peers once the job has given back its memory. */
    void (*peers)(struct row *r, const bench *b);
    /* Prints what goes under one of the row's lines in the table. */
    void (*describe)(const struct row *r, size_t line);
    const struct plain_function *function; /* for the hooks of plain.h */
    bool on_host; /* the data starts and ends there, so it is not silent, and `measure` also counts and judges
                   */
    bool optional; /* a build may lack what it takes on the host */
} op;

static inline bool op_has_peer(const op *o)
{
    return o->measure || o->peers;
}

#endif
