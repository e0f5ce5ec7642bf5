/* The inputs of eigh, its powers and QR. Those of the first two are for as_hermitian. */
#ifndef RESLA_TESTS_HARNESS_FACTOR_FAMILIES_H
#define RESLA_TESTS_HARNESS_FACTOR_FAMILIES_H

#include "tests/harness/problem.h"

/* LAPACK's types at every scale, the hard families and the structured ones, shuffled. */
family_list eigh_families(void);
family_list qr_families(void);

/* Indefinite, graded, singular, clustered and zero. */
family_list mixed_hermitian_families(void);

/* Positive semi-definite, with no value from 2% to 10% of the largest, and none but zeros below 1%. The
 * largest is near one, but for the last FAR_FAMILIES. */
enum { FAR_FAMILIES = 3 };
family_list positive_families(void);

/* Of both signs, with no magnitude but zeros below half the largest. The first has values from -1 to 1. */
family_list signed_families(void);

/* As many of the list as this back end can solve and measure in a moment, and two at least. Successive turns
 * go through the list. */
family_list affordable(family_list list, shape size, int turn);

#endif
