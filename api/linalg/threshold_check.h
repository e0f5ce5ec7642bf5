/* The caller's svd_thresholds, as rules and as operands. */
#ifndef RESLA_API_LINALG_THRESHOLD_CHECK_H
#define RESLA_API_LINALG_THRESHOLD_CHECK_H

#include "api/pipeline/operand.h"
#include "solver/common/thresholds.h"

#include <resla/linalg.h>

/* The operands' names, in the order of solver/common/thresholds.h. */
#define THRESHOLD_NAMES                                                                                      \
    "thresholds.first", "thresholds.count", "thresholds.absolute_cutoff", "thresholds.relative_cutoff",      \
        "thresholds.max_discarded", "thresholds.shrink"

/* Sets all of `rules` but its `cut`. The arrays become the operands from EACH_THRESHOLDS on, each empty if
 * there is none. The problem has its first operand, and `given` may be NULL. */
resla_status thresholds_read(threshold_rules *rules, problem *p, const svd_thresholds *given);

/* The same for an execution of a plan that has these rules. Only the arrays' addresses and strides are free.
 */
resla_status thresholds_read_as_planned(const threshold_rules *planned, problem *p,
                                        const svd_thresholds *given);

#endif
