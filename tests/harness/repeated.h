/* Batches too large for a host copy, which repeat the few matrices of a resident operand. */
#ifndef RESLA_TESTS_HARNESS_REPEATED_H
#define RESLA_TESTS_HARNESS_REPEATED_H

#include "tests/harness/operand.h"
#include "tests/harness/problem.h"

/* A multiple of `period` whose last period lies beyond 2^31 elements. */
int64_t batch_beyond_int(shape size, int64_t period);

/* Room for `batch` matrices like those of `few`, in the memory of resla_alloc. */
resla_matrix resident_batch(const resla_matrix *few, int64_t batch);

void fill_with_copies(const resla_matrix *all, const operand *few);
void copy_last(const operand *to, const resla_matrix *all);

#endif
