/* The hooks of an operation that is one call, with no plan, on batches of matrices where the context
 * computes. Each job has a context of its own, since the arena keeps what the call takes. */
#ifndef RESLA_PERF_OPS_PLAIN_H
#define RESLA_PERF_OPS_PLAIN_H

#include "perf/bench/input.h"
#include "perf/bench/job.h"
#include "perf/ops/svd_case.h"

enum { MAX_OPERANDS = 6 };

/* The first is the case's input, and those that are not used have no elements. */
typedef struct operands {
    resla_matrix at[MAX_OPERANDS];
} operands;

typedef struct plain_function {
    /* Packed views of no memory yet. */
    operands (*shape)(const perf_case *c);
    /* Fills any other inputs. May be NULL. */
    resla_status (*prepare)(const job *j, const resla_matrix *x);
    /* Returns Resla's own status. */
    resla_status (*call)(const job *j, const resla_matrix *x);
    /* In eps, of one item of the batch, whose operands are all on the host. */
    double (*error)(const perf_case *c, const resla_matrix *x);
    /* The least for one real matrix. */
    double (*flops)(const perf_case *c);
    bool ignores_input; /* only `prepare` reads it */
} plain_function;

/* take_matrices, for a batch that repeats as many as are quick to judge. */
bool take_plain_matrices(const char **text, perf_case *c);

/* A name with take_input_mark's marks, and one that has -kN before those. */
bool plain_parse(const char *text, perf_case *c);
bool plain_parse_leading(const char *text, perf_case *c);

/* case_view of the whole batch, and the same in the real type. */
resla_matrix plain_view(const perf_case *c, int64_t rows, int64_t cols);
resla_matrix plain_real_column(const perf_case *c, int64_t rows);

/* Those of an SVD with both factors, and with neither. */
double plain_factor_flops(const perf_case *c);
double plain_value_flops(const perf_case *c);

/* The first step of plain_open, for any job whose state starts with its operands. */
resla_status plain_open_operands(job *j);

double plain_bytes(const perf_case *c);
resla_status plain_fits(const bench *b, const perf_case *c);
double plain_host_bytes(const perf_case *c);
resla_status plain_open(job *j);
resla_status plain_run(const void *opened);
resla_status plain_judge(const job *j, accuracy *found);
double plain_floor(const bench *b, const perf_case *c, int64_t rank);

/* The fields of an `op`, given those of its plain_function. */
#define PLAIN_FUNCTION(...)                                                                                  \
    .function = &(const plain_function){__VA_ARGS__}, .bytes = plain_bytes, .generate = input_new,           \
    .state_size = sizeof(operands), .open = plain_open, .run = plain_run, .judge = plain_judge,              \
    .fits = plain_fits, .host_bytes = plain_host_bytes, .floor = plain_floor

#endif
