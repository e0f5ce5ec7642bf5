/* geqrf and orgqr on a copy of each matrix. Every column is scaled by a power of two of its own, which
 * changes no bit of Q, and keeps the digits of a small column beside a large one. */
#include "host_fallback/qr/host_qr.h"

#include "host_fallback/blas.h"
#include "host_fallback/blas_room.h"
#include "host_fallback/entries.h"
#include "host_fallback/outputs.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/drivers.h"
#include <inttypes.h>

/* One thread's part of the workspace. */
typedef struct share {
    resla_matrix a, q; /* at one address */
    void *tau, *work;
    double *scales; /* of the columns */
    bool *flips;    /* the rows of R, and columns of Q, that change sign */
} share;

/* The alignment is fixed, and `work` follows the matrix, for the reasons that the SVD's scratch_partition
 * gives. */
static share take_share(const host_qr_plan *plan, workspace_layout *from)
{
    const qr_shape *shape = &plan->shape;
    const int64_t k = min64(shape->m, shape->n);
    share own;
    layout_align(from);
    own.a = own.q = layout_take_matrices(from, shape->dtype, shape->m, max64(shape->n, shape->q_cols), 1);
    own.a.cols = shape->n;
    own.q.cols = shape->q_cols;
    own.tau = layout_take(from, k, 1, resla_dtype_size(shape->dtype));
    own.work = layout_take(from, plan->lwork, 1, resla_dtype_size(shape->dtype));
    own.scales = layout_take(from, shape->n, 1, sizeof(double));
    own.flips = layout_take(from, k, 1, sizeof(bool));
    return own;
}

/* Within a factor of about two. */
static int64_t matrix_nanoseconds(const qr_shape *shape)
{
    const int64_t k = min64(shape->m, shape->n), entries = shape->m * (shape->n + shape->q_cols);
    return 300 + 200 * k + entries * (16 + k) / 8 * (dtype_is_complex(shape->dtype) ? 2 : 1);
}

resla_status host_qr_plan_init(host_qr_plan *plan, const qr_shape *shape, message *error)
{
    const int64_t k = min64(shape->m, shape->n), cols = max64(shape->n, shape->q_cols);
    *plan = (host_qr_plan){*shape, cols * min64(k, LAPACK_BLOCK), partition_alone(shape->batch)};
    if (k == 0 || shape->batch == 0)
        return RESLA_OK;
    TRY(blas_prepare(error));
    TRY(driver_check_side(max64(shape->m, shape->n), error));
    if (plan->lwork > INT32_MAX)
        return FAIL(error, RESLA_ERROR_UNSUPPORTED,
                    "%s is %" PRId64
                    ", at which the workspace exceeds %d, the limit of LAPACK's 32-bit integers",
                    cols == shape->n ? "a.cols" : "q.cols", cols, INT32_MAX);
    if (update_stays_on_one_thread(shape->dtype, shape->m * cols))
        plan->partition = partition_by_time(shape->batch, matrix_nanoseconds(shape));
    workspace_layout sizing = {0};
    (void)take_share(plan, &sizing);
    return partition_set_share(&plan->partition, sizing, shape->m, shape->n, error);
}

/* False if the matrix is not finite. */
static bool load(const share *own, resla_matrix a)
{
    packed_copy(&own->a, &a);
    for (int64_t j = 0; j < a.cols; j++) {
        const resla_matrix column = view_block(own->a, 0, j, a.rows, 1);
        if (!packed_normalise(&column, &own->scales[j]))
            return false;
    }
    return true;
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): a share that is at work has a base
/* geqrf's diagonal is real, but of either sign. Returns false if an entry overflows. */
static bool deliver_r(const share *own, const resla_matrix *output, int64_t index)
{
    const resla_matrix r = view_slice(*output, index, 1);
    const int64_t k = min64(own->a.rows, own->a.cols);
    bool is_finite = true;
    output_fill(output, index, 0);
    for (int64_t i = 0; i < k; i++)
        own->flips[i] = signbit(creal(entry_get(&own->a, i, i)));
    for (int64_t j = 0; j < r.cols; j++)
        for (int64_t i = 0; i < min64(j + 1, k); i++) {
            const double complex z = entry_get(&own->a, i, j);
            const double scale = own->flips[i] ? -own->scales[j] : own->scales[j];
            entry_set(&r, i, j, creal(z) / scale, i == j ? 0 : cimag(z) / scale);
            const double complex written = entry_get(&r, i, j);
            is_finite &= isfinite(creal(written)) && isfinite(cimag(written));
        }
    return is_finite;
}

static void deliver_q(const host_qr_plan *plan, const share *own, const resla_matrix *output, int64_t index)
{
    const int64_t k = min64(own->a.rows, own->a.cols);
    blas_orgqr(&own->q, k, own->tau, own->work, plan->lwork);
    for (int64_t j = 0; j < k; j++)
        if (own->flips[j]) {
            const resla_matrix column = view_block(own->q, 0, j, own->q.rows, 1);
            packed_scale(&column, -1);
        }
    output_copy(output, index, own->q);
}
// NOLINTEND(clang-analyzer-core.NullDereference)

static svd_info solve_matrix(const host_qr_plan *plan, const share *own, const qr_operands *x, int64_t index)
{
    if (!load(own, view_slice(x->a, index, 1))) {
        output_fill(&x->q, index, NAN);
        output_fill(&x->r, index, NAN);
        return (svd_info){.code = RESLA_ERROR_NOT_FINITE};
    }
    blas_geqrf(&own->a, own->tau, own->work, plan->lwork);
    const bool is_finite = deliver_r(own, &x->r, index);
    if (own->q.cols)
        deliver_q(plan, own, &x->q, index);
    return (svd_info){is_finite ? RESLA_OK : RESLA_ERROR_OVERFLOW, .rank = min64(x->a.rows, x->a.cols)};
}

typedef struct qr_job {
    const host_qr_plan *plan;
    const qr_operands *x;
} qr_job;

static status_word solve_chunk(const void *argument, workspace_layout room, int64_t first, int64_t end)
{
    const qr_job *job = argument;
    const share own = take_share(job->plan, &room);
    status_word failure = 0;
    for (int64_t b = first; b < end; b++)
        batch_record(job->x->info, b, solve_matrix(job->plan, &own, job->x, b), &failure);
    return failure;
}

status_word host_qr_execute(const host_qr_plan *plan, const qr_operands *x, void *workspace)
{
    if (!view_is_empty(&x->a))
        return batch_solve(&plan->partition, x->a.batch, workspace, solve_chunk, &(qr_job){plan, x});
    /* A batch that occupies no memory can be of any length. */
    for (int64_t b = 0; (x->info || !view_is_empty(&x->q)) && b < x->a.batch; b++) {
        output_identity(&x->q, b);
        if (x->info)
            x->info[b] = (svd_info){0};
    }
    return 0;
}
