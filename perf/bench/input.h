/* The matrices that a case is timed on. They are the same on every machine. */
#ifndef RESLA_PERF_BENCH_INPUT_H
#define RESLA_PERF_BENCH_INPUT_H

#include "perf/bench/case.h"

/* Makes `a` the matrices of the batch from number `first` on. */
void input_fill(const perf_case *c, const resla_matrix *a, int64_t first);

/* The distinct matrices, on the host. Release them with matrix_free. */
resla_matrix input_new(const perf_case *c);

/* Likewise, where one matrix may be far too long for one thread, and have only one panel of columns. */
resla_matrix input_new_long(const perf_case *c);

/* Likewise with each lower triangle mirrored. Graded matrices are positive definite. */
resla_matrix input_new_hermitian(const perf_case *c);

/* Likewise for signals, and for a convolution's filter. */
resla_matrix input_new_signals(const perf_case *c);
resla_matrix input_new_filter(const perf_case *c);

#endif
