/* The inside of an SVD plan. */
#ifndef RESLA_API_SVD_PLAN_H
#define RESLA_API_SVD_PLAN_H

#include "api/svd_check.h"
#include "host_fallback/host_svd.h"
#include "solver/solver.h"

struct svd_plan {
    resla_context *ctx;
    svd_plan *next; /* in the context's cache, or its list of explicit plans */
    svd_shape shape;
    bool on_host;
    bool named; /* the caller chose the method */
    int max_sweeps;
    const char *method;
    bool silent;
    size_t workspace_size;
    message description;
    struct svd_list *list; /* if not NULL, it stands in for `shape` and the union */
    union {
        host_plan host;
        solver_plan gpu;
    };
};

extern const char host_method[];

/* A measure of the time that a shape takes on the host. */
double shape_work(const svd_shape *shape);

/* Why a located call belongs on the host, or NULL if it belongs on the GPU. `work` is what one trip there
 * would carry. */
const char *reason_for_host(const resla_context *ctx, const svd_call *call, double work, const char *method);

/* Marks a plan as the host's, unless `method` names another. */
resla_status plan_choose_host(svd_plan *plan, const char *method);

/* Refuses device memory for a plan that runs on the host, unless the context allows it. */
resla_status check_download(resla_context *ctx, const char *name);

/* Comes first in making an explicit plan: checks the arguments that all kinds share, and clears *plan. */
resla_status plan_begin(resla_context *ctx, svd_plan **plan, svd_options *checked,
                        const svd_options *options);

/* Comes last: gives the caller the context's newest explicit plan, or destroys it if there is no workspace.
 */
resla_status plan_hand_over(resla_context *ctx, svd_plan **plan, const svd_options *options);

/* The cache's plan for a located call, made if need be. It may be evicted by the next plans_trim. */
resla_status plans_find(resla_context *ctx, const svd_call *call, const svd_options *options,
                        svd_plan **plan);

/* Frees all but the first `keep` plans of a list. */
void plans_trim(svd_plan **list, int keep);

/* The first view that differs between two shapes, or NULL. */
const char *shape_difference(const svd_shape *a, const svd_shape *b);

#endif
