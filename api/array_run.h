/* Running a plan for a transform or a convolution, on operands in any memory and of any alignment. */
#ifndef RESLA_API_ARRAY_RUN_H
#define RESLA_API_ARRAY_RUN_H

#include "api/array_plan.h"

enum { BOTH_ENDS = 1 << ARRAY_IN | 1 << ARRAY_OUT };

/* These five are for a plan that its kind has filled in. The first gives, as bits, the operands that a call
 * must copy to the workspace, and the second the workspace that this takes. */
unsigned array_operands_to_move(const array_plan *plan, const array_call *call);
size_t array_size_for(const array_plan *plan, unsigned moved);
size_t array_workspace_size(const array_plan *plan);

/* The planned call's stand-ins and workspace. */
size_t array_whole_size(const array_plan *plan);

/* For operands that are in the back end's memory. */
resla_status array_submit(array_plan *plan, const resla_array near[ARRAY_COUNT], unsigned moved,
                          void *workspace);

/* For a located call. `workspace` may be NULL. */
resla_status array_run(array_plan *plan, const array_call *call, void *workspace);

/* Checks an explicit plan's call and its workspace, and runs it. */
resla_status array_execute(array_plan *plan, array_call *call, void *workspace, size_t workspace_size);

/* Loads the kernels of an explicit plan, on an entered device. */
resla_status array_rehearse(array_plan *plan);

#endif
