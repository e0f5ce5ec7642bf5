/* Who answers a call, Resla or cuSOLVER. */
#ifndef RESLA_API_CUSOLVER_SERVE_H
#define RESLA_API_CUSOLVER_SERVE_H

#include "api/cusolver/call.h"
#include "api/cusolver/real.h"
#include "api/cusolver/records.h"

/* What a workspace query answers, given cuSOLVER's answer: enough for either to solve. Both count units of so
 * many bytes. If Resla would need more than `most`, cuSOLVER will solve. */
size_t serve_workspace(real_cusolver real, const dn_call *shape, size_t units, size_t unit, size_t most);

/* `suits_cusolver`: the call is regular, and cuSOLVER's query accepts it and is content with its workspace.
 * These two return false if the call is left to cuSOLVER, and otherwise set the status. */
bool serve_solve(real_cusolver real, dn_call *call, bool suits_cusolver, cusolverStatus_t *status);
bool serve_report(real_cusolver real, cusolverDnHandle_t handle, const void *params, jacobi_report *report,
                  cusolverStatus_t *status);

/* The handle is about to be destroyed. */
void serve_forget(cusolverDnHandle_t handle);

#endif
