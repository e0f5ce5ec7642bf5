/* Convolution as an op. */
#ifndef RESLA_API_SIGNAL_CONV_OP_H
#define RESLA_API_SIGNAL_CONV_OP_H

#include "api/signal/signal.h"
#include "fft/common/conv_arrays.h"

/* A cached plan keeps no filter. Each call prepares its own in the workspace, so none can disturb another. An
 * explicit plan keeps it prepared, or if it is cut, as it was given, for each chunk to prepare its own part.
 */
typedef struct conv_parameters {
    signal_job job;
    conv_extras extras; /* the last of the key */
    bool keeps_filter, has_filter;
    resla_array filter; /* as the caller has it; a plan that keeps it is made for a dense one of its own */
} conv_parameters;

extern const op conv_op;

/* For a call that has its executor. */
resla_status conv_check_method(const problem *call, message *error);

#endif
