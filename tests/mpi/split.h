/* A call of the harness, made by all ranks together. Each holds the whole problem and passes only its own
 * rows, so the usual checks apply once U is collected. Tests expect and never assert, since a rank that left
 * a test early would leave the others waiting. */
#ifndef RESLA_TESTS_MPI_SPLIT_H
#define RESLA_TESTS_MPI_SPLIT_H

#include "tests/harness/call.h"

#include <resla/mpi.h>

extern int rank, ranks;

void add_result_tests(Suite *suite);
void add_failure_tests(Suite *suite);

/* Who holds the rows. With TWO_ROWS_EACH, the last rank has the rest. */
typedef enum split { EVENLY, ALL_ON_FIRST, ALL_ON_LAST, TWO_ROWS_EACH, SPLITS } split;

int64_t first_row(split how, int64_t rows, int of_rank);

/* One rank's arguments, for a test to spoil. */
typedef struct part {
    resla_context *ctx;
    MPI_Comm comm;
    resla_matrix a, u, s, vh; /* one with no type is passed as NULL */
    svd_info *info;
    svd_options options;
} part;

part part_of(const call *c, split how);
resla_status part_compute(const part *p);

/* Fetches, fills in the other ranks' rows of U, and expects the rest to have the same bits on every rank. */
void collect(const call *c, split how);

/* Computes and collects. False, on every rank, unless all got that status. */
bool split_solve(const call *c, split how, resla_status wanted);

/* True on one rank, and on another the next time: for checks that would be the same on all. */
bool is_my_turn(void);

#endif
