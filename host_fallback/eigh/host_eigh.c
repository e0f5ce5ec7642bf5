/* Each matrix's triangle is copied into the workspace, scaled by a power of two and solved there, so LAPACK
 * never sees the caller's strides, a non-finite entry or an extreme scale. */
#include "host_fallback/eigh/host_eigh.h"

#include "host_fallback/blas_room.h"
#include "host_fallback/entries.h"
#include "host_fallback/outputs.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/signs.h"
#include <string.h>

/* Of a small one, within a factor of about two. */
static int64_t matrix_nanoseconds(const eigh_drivers *p)
{
    return 500 + p->n * p->n * (40 + (p->job == 'V' ? 3 : 1) * p->n * (dtype_is_complex(p->dtype) ? 2 : 1));
}

resla_status host_eigh_plan_init(host_eigh_plan *plan, const eigh_shape *shape, message *error)
{
    *plan = (host_eigh_plan){*shape, .partition = partition_alone(shape->batch)};
    if (shape->n == 0 || shape->batch == 0)
        return RESLA_OK;
    TRY(blas_prepare(error));
    TRY(eigh_drivers_init(&plan->drivers, shape, error));
    if (eigh_stays_on_one_thread(&plan->drivers))
        plan->partition = partition_by_time(shape->batch, matrix_nanoseconds(&plan->drivers));
    workspace_layout sizing = {0};
    (void)eigh_arrays_take(&plan->drivers, &sizing);
    return partition_set_share(&plan->partition, sizing, shape->n, shape->n, error);
}

/* Gives `packed` the lower triangle of the Hermitian matrix, and zeros above it. */
static void load_triangle(const resla_matrix *packed, const resla_matrix *a, bool upper)
{
    memset(packed->data, 0, (size_t)(a->rows * a->cols) * resla_dtype_size(a->dtype));
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = j; i < a->rows; i++) {
            const double complex z = upper ? conj(entry_get(a, j, i)) : entry_get(a, i, j);
            entry_set(packed, i, j, creal(z), i == j ? 0 : cimag(z));
        }
}

typedef struct eigh_job {
    const host_eigh_plan *plan;
    const eigh_operands *x;
    _Atomic int64_t *retries;
} eigh_job;

/* Leaves in the workspace the values and vectors of the matrix times *scale. */
static resla_status factor(const eigh_job *job, const eigh_arrays *own, int64_t index, double *scale)
{
    const eigh_drivers *drivers = &job->plan->drivers;
    const resla_matrix a = view_slice(job->x->a, index, 1);
    for (int attempt = 0; attempt < drivers->count; attempt++) {
        load_triangle(&own->a, &a, job->plan->shape.upper);
        if (!packed_normalise(&own->a, scale))
            return RESLA_ERROR_NOT_FINITE;
        if (attempt > 0)
            ++*job->retries;
        if (eigh_driver_run(drivers->order[attempt], drivers, own) && isfinite(packed_largest(&own->w)) &&
            isfinite(packed_largest(&own->v)))
            return RESLA_OK;
    }
    return RESLA_ERROR_NO_CONVERGENCE;
}

/* Selects the values that are wanted, undoes the scale and applies the sign rule. */
static resla_status deliver(const eigh_job *job, const eigh_arrays *own, int64_t index, double scale)
{
    const eigh_shape *shape = &job->plan->shape;
    const int64_t first = shape->largest ? shape->n - shape->count : 0;
    const resla_matrix w = view_block(own->w, first, 0, shape->count, 1);
    for (int64_t i = 0; i < w.rows; i++)
        entry_set(&w, i, 0, creal(entry_get(&w, i, 0)) / scale, 0);
    output_copy(&job->x->w, index, w);
    if (own->v.cols) {
        const resla_matrix v = view_block(own->v, 0, first, shape->n, shape->count),
                           rows = view_transposed(v);
        apply_sign_rule(&(svd_shape){shape->dtype, .vh_rows = shape->count}, &(resla_matrix){0}, &rows);
        output_copy(&job->x->v, index, v);
    }
    return isfinite(packed_largest(&w)) ? RESLA_OK : RESLA_ERROR_OVERFLOW;
}

static svd_info solve_matrix(const eigh_job *job, const eigh_arrays *own, int64_t index)
{
    double scale = 1;
    resla_status code = factor(job, own, index, &scale);
    if (code == RESLA_OK) {
        code = deliver(job, own, index, scale);
    } else {
        output_fill(&job->x->w, index, NAN);
        output_fill(&job->x->v, index, NAN);
    }
    return (svd_info){code, .rank = code == RESLA_ERROR_NOT_FINITE ? 0 : job->plan->shape.count};
}

static status_word solve_chunk(const void *argument, workspace_layout share, int64_t first, int64_t end)
{
    const eigh_job *job = argument;
    const eigh_arrays own = eigh_arrays_take(&job->plan->drivers, &share);
    status_word failure = 0;
    for (int64_t b = first; b < end; b++)
        batch_record(job->x->info, b, solve_matrix(job, &own, b), &failure);
    return failure;
}

status_word host_eigh_execute(const host_eigh_plan *plan, const eigh_operands *x, void *workspace,
                              _Atomic int64_t *retries)
{
    if (!view_is_empty(&x->a))
        return batch_solve(&plan->partition, x->a.batch, workspace, solve_chunk,
                           &(eigh_job){plan, x, retries});
    for (int64_t b = 0; x->info && b < x->a.batch; b++)
        x->info[b] = (svd_info){0};
    return 0;
}
