/* A failed matrix has NaN in every output of a composite op, on either back end. */
#ifndef RESLA_SOLVER_COMMON_FAILED_OUTPUTS_H
#define RESLA_SOLVER_COMMON_FAILED_OUTPUTS_H

#include "runtime/base/status_word.h"
#include "solver/common/element.h"
#include "solver/common/thread_group.h"

#include <resla/svd.h>

enum { MAX_FAILED_OUTPUTS = 5 };

typedef struct failed_outputs {
    resla_matrix views[MAX_FAILED_OUTPUTS]; /* any may be empty, but the first has the batch */
    const svd_info *info;
    bool keeps_unconverged;
    status_word *word; /* optional: for failures that the solver has not posted */
    int64_t first_matrix;
} failed_outputs;

static inline HOST_DEVICE bool is_failure(int code, bool keeps_unconverged)
{
    return code != RESLA_OK && !(code == RESLA_ERROR_NO_CONVERGENCE && keeps_unconverged);
}

static inline HOST_DEVICE bool has_failed(const failed_outputs *job, int64_t b)
{
    return is_failure(job->info[b].code, job->keeps_unconverged);
}

/* The status word of an earlier matrix is the larger number. */
static inline HOST_DEVICE void post_failure(const failed_outputs *job, int64_t b)
{
    const status_word failure = STATUS_WORD(job->first_matrix + b, job->info[b].code);
#ifdef __CUDA_ARCH__
    atomicMax(job->word, failure);
#else
    *job->word = failure > *job->word ? failure : *job->word;
#endif
}

static inline HOST_DEVICE void fill_if_failed(const failed_outputs *job, int64_t b, thread_group g)
{
    if (!has_failed(job, b))
        return;
    if (job->word && g.thread == 0)
        post_failure(job, b);
    for (int i = 0; i < MAX_FAILED_OUTPUTS; ++i) {
        const resla_matrix *out = &job->views[i];
        FOR_THREAD (g, e, 0, out->rows * out->cols)
            element_set(out, e % out->rows, e / out->rows, b, NAN, NAN);
    }
}

#endif
