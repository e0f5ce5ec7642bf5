/* The part that links libresla and CUDA. It is loaded when first needed and kept out of the program's scope,
 * for the reasons in api/lapack/loader.h. */
#ifndef RESLA_API_CUSOLVER_MODULE_H
#define RESLA_API_CUSOLVER_MODULE_H

#include "api/cusolver/call.h"
#include "api/cusolver/records.h"
#include "runtime/base/error.h"

typedef enum dn_outcome {
    SERVED,
    DECLINED, /* with A as it was, so that cuSOLVER can take the call */
    FAILED
} dn_outcome;

typedef struct dn_module {
    /* Leaves a jacobi_report under `record`, unless that is NO_RECORD. */
    dn_outcome (*solve)(const dn_call *call, int record, message *error);
    /* Downloads it. */
    resla_status (*fetch)(void *handle, void *stream, int record, jacobi_report *report, message *error);
    /* Gives up what was kept for a handle. */
    void (*forget)(void *handle);
} dn_module;

RESLA_API extern const dn_module resla_cusolver_module;

#endif
