/* Running a plan of the host back end, wherever its operands are. */
#ifndef RESLA_API_HOST_SOLVE_H
#define RESLA_API_HOST_SOLVE_H

#include "api/svd_plan.h"

/* Downloads without asking, and is complete on return. `workspace` may be NULL. A failed matrix only sets
 * `word`. */
resla_status solve_on_host(const svd_plan *plan, const svd_call *call, void *workspace, verdict *word);

/* Solves some of the plan's matrices, which are on the host and begin with number `first`. Sets `word` unless
 * an earlier part has. */
void host_solve_part(const svd_plan *plan, const svd_operands *part, int64_t first, void *workspace,
                     verdict *word);

#endif
