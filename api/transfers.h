/* Bringing a call's operands to the memory of its plan's back end, and its results back. */
#ifndef RESLA_API_TRANSFERS_H
#define RESLA_API_TRANSFERS_H

#include "api/svd_plan.h"

/* Whether an operand is in other memory. */
bool call_is_foreign(const svd_plan *plan, const svd_call *call, int operand);

/* The call's views, with stand-ins at `base` for the foreign ones. Returns the bytes that those take. */
size_t call_localise(const svd_plan *plan, const svd_call *call, resla_matrix local[OPERAND_COUNT],
                     void *base);

/* Those bytes, followed by the plan's workspace if that is wanted. */
size_t call_whole_size(const svd_plan *plan, const svd_call *call, bool with_workspace);

/* As staging_load and staging_store, for those and for a list's own. */
resla_status call_load_inputs(const svd_plan *plan, const svd_call *call,
                              const resla_matrix local[OPERAND_COUNT]);
resla_status call_store_outputs(const svd_plan *plan, const svd_call *call,
                                const resla_matrix local[OPERAND_COUNT]);

#endif
