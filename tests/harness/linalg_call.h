/* One call of a function of linalg.h on `context`, and the check of what it did. */
#ifndef RESLA_TESTS_HARNESS_LINALG_CALL_H
#define RESLA_TESTS_HARNESS_LINALG_CALL_H

#include "tests/harness/call.h"

typedef enum linalg_function { PINV, LSTSQ, POLAR, ROTATION, FILTER, PCA, LINALG_FUNCTIONS } linalg_function;

enum { MAX_OUTPUTS = 5, RIGHT_SIDES = 3 };

typedef struct linalg_spec {
    linalg_function function;
    bool on_host;
    bool bare; /* without the optional outputs or info */
    arrangement input, output;
    bool hermitian; /* PINV is svd_pinv_hermitian, and is given only the lower triangle */
} linalg_spec;

/* The filter keeps the middle half of the triplets, and PCA the leading half. */
typedef struct linalg_call {
    const problem *problem;
    linalg_spec spec;
    svd_options options;
    int64_t first, count;
    double shrink;
    operand a, b, info;
    operand outputs[MAX_OUTPUTS]; /* in the order of the arguments; zeroed if skipped */
    char label[160];
} linalg_call;

/* ROTATION needs a square problem. */
linalg_call linalg_new(const problem *p, linalg_spec spec);
void linalg_free(linalg_call *c);

/* Puts another problem of the same type and shape into the same memory. */
void linalg_load(linalg_call *c, const problem *p);

resla_status linalg_compute(const linalg_call *c);
resla_status linalg_plan(const linalg_call *c, svd_plan **plan);
resla_status linalg_execute(const linalg_call *c, svd_plan *plan, void *workspace, size_t size);
void linalg_fetch(const linalg_call *c);

/* Matrix b of a call that has been fetched. Fits, filters and PCA need a gap wherever they cut the spectrum.
 */
void linalg_verify_matrix(const linalg_call *c, int64_t b);

/* Expects success, fetches, and verifies the memory and a sample of the batch. */
void linalg_verify(const linalg_call *c, resla_status status);

/* Well conditioned, exactly deficient, zero, huge and tiny; all with such gaps. */
family_list gapped_families(void);

#endif
