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
    message description;
    union {
        host_plan host;
        solver_plan gpu;
    };
};

/* The cache's plan for a located call, made if need be. It may be evicted by the next plans_trim. */
resla_status plans_find(resla_context *ctx, const svd_call *call, const svd_options *options,
                        svd_plan **plan);

/* Frees all but the first `keep` plans of a list. */
void plans_trim(svd_plan **list, int keep);

/* The first view that differs between two shapes, or NULL. */
const char *shape_difference(const svd_shape *a, const svd_shape *b);

#endif
