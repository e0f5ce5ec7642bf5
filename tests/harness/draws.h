/* The parts of a call that the suites of properties draw at random. */
#ifndef RESLA_TESTS_HARNESS_DRAWS_H
#define RESLA_TESTS_HARNESS_DRAWS_H

#include "tests/harness/problem.h"
#include "tests/support/random.h"

random_stream draws_for_call(int64_t number);

/* From 1 to `most`, with each octave as likely as another. */
int64_t log_uniform(random_stream *random, int64_t most);

/* A named family, or a spectrum of random rank, condition and scale. */
family draw_family(random_stream *random);
family draw_hermitian_family(random_stream *random);

/* Up to 279 on the short side, and 5000 more on the long. */
shape draw_shape(random_stream *random);

/* Makes numbered calls until they have had RESLA_TEST_MATRICES matrices, or the usual number. Each returns
 * its batch. */
void run_random_calls(int64_t (*verify_call)(int64_t number), int64_t usual);

#endif
