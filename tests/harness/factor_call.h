/* One call of eigh_compute, eigh_power or qr_compute on `context`, with its operands placed in memory. */
#ifndef RESLA_TESTS_HARNESS_FACTOR_CALL_H
#define RESLA_TESTS_HARNESS_FACTOR_CALL_H

#include "tests/harness/call.h"

#include <resla/eigh.h>
#include <resla/qr.h>

/* The smallest and largest are a third of the values, rounded up. */
typedef enum factor_job {
    JOB_EIGH,
    JOB_EIGH_VALUES,
    JOB_SMALLEST,
    JOB_LARGEST,
    JOB_LARGEST_VALUES,
    JOB_POWER,
    JOB_QR,
    JOB_QR_FULL,
    JOB_R,
    JOB_R_FULL,
    FACTOR_JOBS
} factor_job;

enum { EIGH_JOBS = JOB_POWER, QR_JOBS = FACTOR_JOBS - JOB_QR };

static inline bool is_qr(factor_job which)
{
    return which >= JOB_QR;
}

/* As in eigh_options, but a zero cut-off is off. */
typedef struct power_rule {
    double exponent, shift, relative_shift, absolute_cutoff, relative_cutoff;
} power_rule;

/* All zero is the planner's method, and all vectors from the lower triangle of resident column-major data. */
typedef struct factor_spec {
    factor_job job;
    const char *method;   /* to name on the GPU */
    const char *expected; /* if none is named, what the GPU's planner must choose */
    bool upper, without_info, own_workspace;
    unsigned on_host; /* HOST_U is for the basis, and HOST_S for the result */
    arrangement input, output;
    int64_t count; /* of values, if not zero; NO_TRIPLETS for none */
    power_rule power;
} factor_spec;

typedef struct factor_call {
    const problem *problem; /* Hermitian, unless for QR */
    factor_spec spec;
    union {
        eigh_options eigh;
        qr_options qr;
    } options;
    operand a;
    operand basis;  /* v or q; zeroed if skipped */
    operand result; /* w, r or the power */
    operand info, gathered;
    resla_matrix triangle; /* what eigh is given, after hide_the_rest */
    eigh_plan *eigh;       /* these two are factor_plan's */
    qr_plan *qr;
    char label[224];
} factor_call;

/* Each is as call.h's of the like name. */
factor_call factor_new(const problem *p, factor_spec spec);
void factor_free(factor_call *c);
void factor_load(factor_call *c, const problem *p);
resla_status factor_compute_on(resla_context *ctx, const factor_call *c);
resla_status factor_compute(const factor_call *c);
void factor_fetch(const factor_call *c);
bool factor_finish(const factor_call *c, resla_status status);
void factor_expect(const factor_call *c, resla_status code);
const svd_info *factor_info(const factor_call *c, int64_t b);
bool factor_outputs_are_untouched(const factor_call *c);
bool factor_same_bits(const factor_call *x, const factor_call *y);

/* Gives the call a plan, until factor_unplan or factor_free. Expects the spec's method, and adds the plan's
 * to the label. */
resla_status factor_plan(factor_call *c);
void factor_unplan(factor_call *c);
resla_status factor_execute(const factor_call *c, void *workspace, size_t workspace_size);

typedef struct plan_facts {
    const char *method, *description;
    resla_backend backend;
    bool is_silent;
    size_t workspace_size;
} plan_facts;

plan_facts factor_plan_facts(const factor_call *c);

/* A call of only types and shapes: it can be planned and freed. */
factor_call factor_outline(resla_dtype dtype, shape size, int64_t batch, factor_spec spec);

#endif
