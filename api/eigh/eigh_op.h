/* The functions of eigh.h, as ops. */
#ifndef RESLA_API_EIGH_EIGH_OP_H
#define RESLA_API_EIGH_EIGH_OP_H

#include "api/eigh/eigh_solver.h"

#include <resla/eigh.h>

/* An output that is skipped is there, and empty. */
enum { EIGH_A, EIGH_W, EIGH_V };

extern const op eigh_op;

typedef struct eigh_parameters {
    bool upper, largest;
    bool caller_workspace; /* no part of a plan's key */
} eigh_parameters;

#endif
