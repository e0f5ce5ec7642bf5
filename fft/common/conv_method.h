/* What a method of convolution is, on either back end. On the host, `gpu` only takes the message. */
#ifndef RESLA_FFT_COMMON_CONV_METHOD_H
#define RESLA_FFT_COMMON_CONV_METHOD_H

#include "fft/common/conv_adapter.h"

typedef struct conv_solver {
    const struct conv_method *method;
    conv_problem problem;
    size_t prepared_size;  /* of the filters as the method wants them, which the plan keeps */
    size_t workspace_size; /* for either call */
    int variant;           /* the method's own choice */
    void *state;           /* and whatever else it keeps */

    /* These may stay zero. */
    size_t held_size; /* an estimate of what `state` takes */
    size_t in_alignment,
        out_alignment; /* if more than their parts' is needed; the API copies what lacks it */

    /* No concern of the method's. Unless the first is NULL, `problem` is `given` made plain. */
    const conv_adapter *adapter;
    conv_problem given;
} conv_solver;

/* Pointers are to element zero, in the back end's memory. `prepared` and `workspace` are aligned to 256
 * bytes. */
typedef struct conv_method {
    const char *name, *reason;

    /* The time on one multiprocessor, in cycles, or INFINITY if it cannot do the problem. The least is
     * chosen. */
    double (*cycles)(const conv_problem *problem, const device_caps *caps);

    /* Fills in the rest of a solver that has its method and problem. */
    resla_status (*create)(conv_solver *solver, device *gpu);

    /* Put their work on the stream. The caller follows them with device_submitted. */
    resla_status (*set_filter)(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                               void *workspace);
    resla_status (*run)(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                        void *out, void *workspace);

    /* Optional. Follows a `create` that succeeded, once the work is over. */
    void (*destroy)(conv_solver *solver, device *gpu);

    const char *limits; /* optional: why it may refuse, if `reason` does not say */
} conv_method;

/* Tables start with "direct", which can do any plain problem. The rest transform, and NULL follows them. Two
 * in a row may share a name; this finds the first. */
const conv_method *conv_method_named(const conv_method *const *table, const char *name);

/* A choice among one back end's methods: those from `table` on, and of those only the ones called `name`,
 * unless that is NULL. */
typedef struct conv_candidates {
    const conv_method *const *table;
    const conv_adapter *adapter;
    const device_caps *caps;
    const char *name;
} conv_candidates;

/* Tries each on a problem, as it is and through the adapter, and puts into `best` any that takes fewer than
 * `*cycles`. */
void conv_method_improve(conv_solver *best, double *cycles, conv_candidates among,
                         const conv_problem *problem);

/* The method's `create` and `run`, with the adapter's passes around them if there are any. */
resla_status conv_solver_create(conv_solver *solver, device *gpu);
resla_status conv_solver_run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                             void *out, void *workspace);

#endif
