/* gelsd, by svd_lstsq. */
#ifndef RESLA_API_LAPACK_LEAST_SQUARES_H
#define RESLA_API_LAPACK_LEAST_SQUARES_H

#include "api/lapack/call.h"

#include <resla/svd.h>

/* Writes S, RANK and, only on success, B. It sets the truncation rules itself. */
resla_status solve_least_squares(resla_context *ctx, const lapack_call *call, svd_options options,
                                 message *error);

#endif
