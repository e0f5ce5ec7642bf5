/* The errors of eigh and QR on the host, Resla's or a peer's, measured in double. */
#ifndef RESLA_PERF_OPS_FACTOR_ACCURACY_H
#define RESLA_PERF_OPS_FACTOR_ACCURACY_H

#include "perf/bench/case.h"

/* The operands of either: A; w or R; and V or Q, which has no elements if it is skipped. */
enum { FACTOR_INPUT, FACTOR_CORE, FACTOR_BASIS };

/* In eps, of one matrix. Infinite if w does not ascend, or R is not in Resla's form. Large factors are judged
 * by probes, and so are those of a quick case. */
double eigh_error(const perf_case *c, const resla_matrix *x);
double qr_error(const perf_case *c, const resla_matrix *x);

#endif
