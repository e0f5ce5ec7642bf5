/* A transform or a convolution in chunks along a batch axis: so that it fits, that host data crosses while
 * the card works, or that several cards share it. Each card has an ordinary plan for each length of chunk.
 * All of this is for an entered context. */
#ifndef RESLA_API_ARRAY_SPLIT_H
#define RESLA_API_ARRAY_SPLIT_H

#include "api/array_plan.h"

/* Gives a plan that has only its outline a `split`, if that is faster or `needed`, and if an axis allows it.
 */
resla_status split_create(array_plan *plan, bool needed);
bool split_is_possible(const array_plan *plan);
void split_destroy(array_plan *plan);

/* The plan for the first chunk, or the plan itself if it is not split. */
const array_plan *split_first(const array_plan *plan);

/* As array_run. */
resla_status split_run(const array_plan *plan, const array_call *call, void *workspace);

#endif
