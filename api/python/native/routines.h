/* The library's calls on batches of matrices, behind one signature. */
#ifndef RESLA_PYTHON_ROUTINES_H
#define RESLA_PYTHON_ROUTINES_H

#include <resla/resla.h>

#include <stdbool.h>

enum { MAX_OPERANDS = 12 };

typedef struct routine_call {
    resla_context *ctx;
    const resla_matrix *operands[MAX_OPERANDS]; /* in the order of the C function; NULL skips one */
    bool is_integer[MAX_OPERANDS];              /* then its view has the floating type of that size */
    svd_options options;
    bool is_hermitian, marchenko_pastur;
    long long first, count;
    double shrink;
    eigh_options eigh;
    double exponent;
} routine_call;

typedef struct routine {
    const char *name;
    resla_status (*run)(const routine_call *call);
    bool has_info; /* its last operand is an array of svd_info, which has no stride */
} routine;

/* NULL if there is none. */
const routine *routine_named(const char *name);

#endif
