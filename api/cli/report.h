/* What resla svd and resla-mpi svd print. */
#ifndef RESLA_CLI_REPORT_H
#define RESLA_CLI_REPORT_H

#include "api/cli/input.h"
#include "api/cli/measure.h"
#include "api/cli/request.h"

/* `info` is NULL if the matrices are empty. */
void report_values(const input *in, const resla_matrix *s, const svd_info *info, const svd_request *request);

void report_run(const resla_context *ctx, const svd_plan *plan, double plan_ms, const measurements *measured);

/* The same for a run over MPI, with rank 0's context. */
void report_ranks(const resla_context *ctx, int ranks, int on_gpus, const measurements *measured);

/* What came of each policy that is in `flags`. */
void report_policies(uint32_t flags, const resla_counts *counts);

#endif
