/* Named kinds of input. Those that speak of rows and columns mean a tall matrix; a wide one is the
 * transpose. */
#ifndef RESLA_TESTS_HARNESS_FAMILIES_H
#define RESLA_TESTS_HARNESS_FAMILIES_H

#include "tests/support/lapack_types.h"

/* What a family's `fill` gets: one zeroed matrix, no wider than tall. */
typedef struct blank {
    const resla_matrix *a;
    double parameter;
    uint64_t seed;
} blank;

typedef struct family {
    char name[48];
    void (*fill)(blank to);
    double parameter;
} family;

typedef struct family_list {
    const family *members;
    int count;
} family_list;

static inline family_list only(const family *one)
{
    return (family_list){one, 1};
}

extern const family normal_family, graded_family, ramp_family, zero_family, ones_family, tenths_family;

/* A constant plus a diagonal: of full rank, yet its long sums are of like terms. */
extern const family ridge_family;

/* Inputs that take different routes through a solver: well and badly conditioned, deficient and zero. */
family_list mixed_families(void);

/* Inputs that are known to break SVD solvers, those that go through AhA above all. */
enum { HARD_FAMILIES = 41 };
family_list hard_families(void);

/* Every LAPACK type at every scale. */
family_list lapack_families(void);
family lapack_family(lapack_type type, lapack_scale scale);

/* Fills that tests use with parameters of their own. */
void fill_condition(blank to); /* geometric values with this condition number */
void fill_cluster(blank to);   /* values 1 + parameter j eps */
void fill_columns(blank to);   /* this share of the columns is normal, the rest zero */
void fill_kahan(blank to);     /* with this angle */
void fill_product(blank to);   /* (i + 1)(j + 1) */
void fill_far(blank to);       /* entries near 1e25 in single and 1e200 in double, to this power */
void fill_denormal(blank to);  /* entries near this share of the smallest normal number */

/* A scale guessed from the first entries would be wrong by the whole exponent range. */
void fill_late_giant(blank to);

#endif
