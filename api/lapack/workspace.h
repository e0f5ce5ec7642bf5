/* LWORK, LRWORK and LIWORK. Resla does not use the caller's workspace, but asks for what LAPACK does: a call
 * may be left to the system's, and a program that is wrong there should not seem right here. */
#ifndef RESLA_API_LAPACK_WORKSPACE_H
#define RESLA_API_LAPACK_WORKSPACE_H

#include "api/lapack/call.h"

/* False if LAPACK needs more workspace than its integers can ask for. */
bool workspace_suits_lapack(const lapack_call *call);

/* In elements. Zero for an array whose length the routine does not report. */
typedef struct workspace_sizes {
    int64_t work, rwork, iwork;
} workspace_sizes;

/* The least that LAPACK accepts, or 1 of each if none suits it. */
workspace_sizes workspace_least(const lapack_call *call);

/* Puts the least in each array's first element, or what a query left there if that is larger and an integer
 * can hold it. */
void workspace_report(const lapack_call *call, bool after_query);

#endif
