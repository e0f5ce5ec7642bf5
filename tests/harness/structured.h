/* Matrices of designs, graphs and operators. Their long sums of like terms expose what random input hides. */
#ifndef RESLA_TESTS_HARNESS_STRUCTURED_H
#define RESLA_TESTS_HARNESS_STRUCTURED_H

#include "tests/harness/families.h"

enum { STRUCTURED_FAMILIES = 14 };
family_list structured_families(void);

/* Bidiagonal matrices, by the parameter: values in tight pairs, the same many times over behind weak links,
 * and entries of all sizes, zero included. */
enum { WILKINSON, GLUED_WILKINSON, SCATTERED_BAND, BAND_WITH_ZEROS, BAND_OF_ONES };
void fill_band(blank to);

#endif
