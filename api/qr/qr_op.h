/* The QR factorisation of a batch, as an op. */
#ifndef RESLA_API_QR_QR_OP_H
#define RESLA_API_QR_QR_OP_H

#include "api/pipeline/op.h"

/* A q that is skipped is there, and empty. */
enum { QR_A, QR_Q, QR_R };

extern const op qr_op;

typedef struct qr_parameters {
    bool caller_workspace; /* no part of a plan's key */
} qr_parameters;

#endif
