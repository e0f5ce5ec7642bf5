/* A batch of input matrices, with LAPACK's values for them. */
#ifndef RESLA_TESTS_HARNESS_PROBLEM_H
#define RESLA_TESTS_HARNESS_PROBLEM_H

#include "tests/harness/families.h"

typedef struct shape {
    int64_t m, n;
} shape;

typedef struct problem {
    resla_matrix a; /* a test may change it until it first asks for a check */
    family_list families;
    double **references; /* computed when first needed, and then shared by every method and job */
    bool is_hermitian;   /* the references are then eigenvalues */
} problem;

/* The matrices take the families in turn. The seeds follow from the shape and the place in the batch. */
problem problem_new(resla_dtype dtype, shape size, int64_t batch, family_list families);

/* One matrix of each family. */
problem problem_of(resla_dtype dtype, shape size, family_list families);
/* A longer batch in which one matrix of each family comes round again and again. */
problem problem_repeated(resla_dtype dtype, shape size, family_list families, int64_t rounds);
/* The same, long enough to fill a card: the planner then picks other kernels than for a few matrices. */
problem problem_filling(resla_dtype dtype, shape size, family_list families);
/* Makes a square problem Hermitian. Of two opposite entries the larger stays, so a triangle is mirrored. */
problem as_hermitian(problem p);
/* Puts NaN in the other triangle of each matrix, and junk in the imaginary parts of the diagonal. */
void hide_the_rest(const resla_matrix *triangle, bool upper);
void problem_free(problem *p);

const char *problem_family(const problem *p, int64_t b);
const double *problem_reference(const problem *p, int64_t b);

/* The share of those values' squares that lies beyond the first `kept`. */
double problem_share_beyond(const problem *p, int64_t b, int64_t kept);

#endif
