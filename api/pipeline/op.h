/* What an operation tells the pipeline. docs/dev/architecture.md walks through adding one. */
#ifndef RESLA_API_PIPELINE_OP_H
#define RESLA_API_PIPELINE_OP_H

#include "runtime/transfer/chunk_pipeline.h"

#include <resla/svd.h>

/* An op whose items can fail has an svd_info for each as its last operand. */
enum { MAX_OPERANDS = PIPELINE_OPERANDS, OPERAND_INFO = MAX_OPERANDS - 1 };

/* A card, or the host. */
typedef struct executor {
    resla_context *ctx;
    device *gpu;             /* on the host, it only takes messages and counts, and copies device operands */
    const char *host_reason; /* NULL on a card */
} executor;

typedef struct residency {
    bool any_on_device, any_on_host, any_pinned;
} residency;

/* A call, or a chunk of one. Without its pointers it is the cache's key. */
typedef struct problem {
    const struct op *op;
    executor on;
    const void *parameters;
    const char *method;                 /* if the caller named one */
    resla_array operands[MAX_OPERANDS]; /* zeroed or empty where there is none */
    bool on_device[MAX_OPERANDS];       /* where the caller has them */
    residency where;
    bool in_place; /* the first input is the first output */
    bool is_idle;  /* there is nothing to do */
    bool is_part;  /* it is one of several chunks */
    void *kept;    /* an explicit plan's own memory */

    /* Optional: makes the call wait, and may then mend the items that have failed. */
    resla_status (*recover)(const struct problem *call, status_word *word);
} problem;

/* What a chunk's state needs and promises. It starts as zeros. */
typedef struct requirements {
    const char *method;
    size_t kept_size; /* of memory that an explicit plan is to own */
    size_t held_size; /* a generous estimate of what a vendor library keeps for it */
    size_t safe_size; /* the workspace that any pointers could need, if more than the planned ones do */
    int64_t grain;    /* on the host, the fewest items that keep the threads busy */
    bool talks;       /* it is not silent, even on device data */
    /* A vendor library loads its kernels only by running them: on the workspace alone, or on operands too. */
    enum { VENDOR_UNUSED, VENDOR_IN_WORKSPACE, VENDOR_ON_OPERANDS } vendor;
    bool is_oversized;    /* only `out_of_core` can run it */
    const char *obstacle; /* from `out_of_core`: what it would need to be of use */
} requirements;

/* Where a chunk reports. The word is in the executor's memory, or the host's for an op that stages itself. */
typedef struct status_sink {
    status_word *word;
    int64_t first; /* the number of the chunk's first item */
    progress_range progress;
} status_sink;

typedef struct op {
    const char *names[MAX_OPERANDS];
    int inputs;                       /* which come first */
    bool takes_arrays;                /* of fixed strides; otherwise it takes batches of matrices of any */
    unsigned integer_operands;        /* those that may be RESLA_U8 or RESLA_U16, as bits */
    size_t parameters_size, key_size; /* the second counts the leading bytes that `create` may read */
    size_t state_size;
    /* Of its plan_create and plan_execute. The first is "svd" if NULL. */
    const char *prefix, *suffix;
    const char *host_method; /* a name that only the host has */

    bool is_cheap;           /* a state is quick to make, holds nothing, and serves shorter chunks too */
    bool is_bound;           /* a state is for these very pointers, so none is cached */
    bool keeps_vendor_plans; /* which must outlive their work; making them counts as planning */
    bool stages_itself;      /* it gets the whole call as it lies, and is complete on return */
    bool may_alias;          /* its first output may be the very view of its first input, in any plan */
    bool takes_ridge;        /* that of svd_options */

    /* The host's time over the card's for host data, copies included. */
    double (*gpu_gain)(const problem *call);
    /* Optional: the axes along which it may be cut, as bits. */
    unsigned (*batch_axes)(const problem *call);

    /* A chunk's operands are in the executor's memory, and only `run` may follow their pointers. `state`
     * starts as zeros, and `destroy`, which is optional, follows even a `create` that failed. */
    resla_status (*create)(void *state, const problem *chunk, requirements *needs);
    size_t (*workspace_size)(const void *state, const problem *chunk);
    resla_status (*run)(const void *state, const problem *chunk, void *workspace, status_sink sink);
    void (*destroy)(void *state, device *gpu);
    /* Appends to an explicit plan's description. */
    void (*describe)(const void *state, const problem *call, message *to);

    /* Optional: an op that stages itself, for a call with host data that does not fit even in chunks. */
    const struct op *out_of_core;
} op;

static inline bool on_host(const problem *p)
{
    return p->on.host_reason != NULL;
}

/* Whether the call itself, whatever its op, ends by waiting for its work. */
static inline bool problem_waits(const problem *p)
{
    return on_host(p) || p->where.any_on_host || p->recover;
}

static inline bool problem_has(const problem *p, int operand)
{
    return p->operands[operand].dtype && !array_is_empty(&p->operands[operand]);
}

/* Whether the caller has an operand in other memory than the executor's. */
static inline bool needs_staging(const problem *p, int operand)
{
    return p->on_device[operand] == on_host(p) && problem_has(p, operand);
}

static inline bool any_needs_staging(const problem *p)
{
    return on_host(p) ? p->where.any_on_device : p->where.any_on_host;
}

/* An info array is an operand of doubles. */
static inline resla_matrix info_view(svd_info *info, int64_t items)
{
    return resla_colmajor(info, RESLA_F64, info ? sizeof *info / sizeof(double) : 0, 1, items);
}

static inline status_word first_failure(const svd_info *info, int64_t items)
{
    for (int64_t b = 0; b < items; ++b)
        if (info[b].code)
            return STATUS_WORD(b, info[b].code);
    return 0;
}

/* For a word on the host. `found` numbers the items from the sink's first. */
static inline void sink_post(status_sink sink, status_word found)
{
    if (found && !*sink.word)
        *sink.word = STATUS_WORD(sink.first + STATUS_MATRIX(found), STATUS_CODE(found));
}

/* For an op on matrices. */
static inline resla_matrix problem_matrix(const problem *p, int operand)
{
    return matrix_of(&p->operands[operand]);
}

static inline unsigned matrix_batch_axes(const problem *call)
{
    (void)call;
    return 1U << 2;
}

#endif
