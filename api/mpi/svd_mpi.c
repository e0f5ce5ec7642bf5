/* svd_compute_mpi. Whatever can fail on one rank is followed by an agreement that every rank reaches, and
 * nothing can fail between an agreement and the messages that it lets go. */
#include "api/mpi/alike.h"
#include "api/mpi/tree.h"
#include "api/svd/tsqr/tsqr.h"
#include "host_fallback/packed.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <resla/mpi.h>
#include <stdlib.h>

typedef struct job {
    share mine;
    team all;
    tree node;
    void *memory;
    resla_matrix s, vh; /* packed, on the host */
    svd_info info;
    resla_status agreed; /* the first failure, as all ranks know it */
    message reason;
} job;

/* Collective until a failure is agreed on, which then stands. */
static resla_status agree(job *j, resla_status status)
{
    if (j->agreed == RESLA_OK) {
        j->reason = *resla_private_error(j->mine.ctx);
        j->agreed = (resla_status)team_agree(&j->all, (int)status, j->reason.text, sizeof j->reason.text);
    }
    return j->agreed;
}

static size_t partition(job *j, const tsqr_stack *stack, workspace_layout room)
{
    const resla_matrix *a = j->mine.a, *s = j->mine.s, *vh = j->mine.vh;
    j->s = layout_take_matrices(&room, s->dtype, s->rows, 1, 1);
    j->vh = layout_take_matrices(&room, a->dtype, vh ? vh->rows : 0, a->cols, 1);
    tree_take(&j->node, &room, &stack->factors, stack->weights.cols);
    return room.size;
}

static resla_status allocate(job *j, const tsqr_stack *stack)
{
    message *error = resla_private_error(j->mine.ctx);
    const int64_t rows = tree_pile_rows(&j->node, &stack->factors), cols = stack->factors.cols;
    if (rows > 0 && max64(rows, cols) > INT_MAX)
        return FAIL(error, RESLA_ERROR_UNSUPPORTED,
                    "a: its factors, of %" PRId64 " x %" PRId64 ", are beyond LAPACK's integers", rows, cols);
    const size_t size = partition(j, stack, (workspace_layout){NULL, 0});
    j->memory = calloc(size, 1);
    if (!j->memory)
        return FAIL(error, RESLA_ERROR_MEMORY, "cannot allocate %zu bytes on the host for the triangles",
                    size);
    (void)partition(j, stack, (workspace_layout){j->memory, 0});
    return RESLA_OK;
}

/* The rules wait until the values have their true scale. */
static resla_status solve_triangle(job *j, const resla_matrix *triangle, int exponent)
{
    const share *mine = &j->mine;
    const resla_matrix u = tree_top_vectors(&j->node);
    svd_options options;
    svd_options_init(&options);
    options.max_sweeps = mine->options.max_sweeps;
    options.flags = mine->options.flags | SVD_OVERWRITE_INPUT;
    TRY(svd_compute(mine->ctx, triangle, mine->u ? &u : NULL, &j->s, mine->vh ? &j->vh : NULL, &j->info,
                    &options));
    if (j->s.rows == 0)
        return RESLA_OK;
    const spectrum values = spectrum_of(&j->s, 0);
    if (!spectrum_unscale(values, exponent))
        j->info.code = RESLA_ERROR_OVERFLOW;
    if (truncation_is_on(&mine->rules))
        truncation_apply(&mine->rules, values, &j->info);
    return RESLA_OK;
}

static void broadcast_matrix(const job *j, const resla_matrix *v)
{
    team_broadcast(&j->all, v->data, (size_t)(v->rows * v->cols) * resla_dtype_size(v->dtype));
}

static resla_status solve_together(const tsqr_stack *stack, void *self)
{
    job *j = self;
    TRY(agree(j, allocate(j, stack)));
    /* All go to the scale of the rank with the largest entries. */
    const int exponent = team_least(&j->all, stack->exponent);
    packed_scale(&stack->factors, exp2((double)exponent - stack->exponent));
    const resla_matrix triangle = tree_gather(&j->node, &stack->factors);
    TRY(agree(j, j->all.rank == 0 ? solve_triangle(j, &triangle, exponent) : RESLA_OK));
    tree_scatter(&j->node, &stack->weights);
    broadcast_matrix(j, &j->s);
    broadcast_matrix(j, &j->vh);
    team_broadcast(&j->all, &j->info, sizeof j->info);
    return RESLA_OK;
}

static resla_status store_info(const share *mine, const svd_info *info)
{
    return mine->info ? resla_copy(mine->ctx, mine->info, info, sizeof *info) : RESLA_OK;
}

static resla_status store_results(const job *j)
{
    const share *mine = &j->mine;
    TRY(resla_private_store(mine->ctx, mine->s, &j->s));
    if (mine->vh)
        TRY(resla_private_store(mine->ctx, mine->vh, &j->vh));
    return store_info(mine, &j->info);
}

static resla_status store_failure(const share *mine, resla_status code)
{
    TRY(resla_private_store_nan(mine->ctx, mine->s));
    if (mine->u)
        TRY(resla_private_store_nan(mine->ctx, mine->u));
    if (mine->vh)
        TRY(resla_private_store_nan(mine->ctx, mine->vh));
    return store_info(mine, &(svd_info){code, 0, code == RESLA_ERROR_NOT_FINITE ? 0 : mine->s->rows, NAN});
}

/* If the NaNs cannot be written, the call has failed for that reason instead. */
static resla_status fail_matrix(job *j)
{
    const resla_status code = j->agreed;
    const message reason = j->reason;
    j->agreed = RESLA_OK;
    TRY(agree(j, store_failure(&j->mine, code)));
    j->reason = reason;
    return code;
}

static resla_status solve(job *j)
{
    const share *mine = &j->mine;
    const resla_status status =
        resla_private_tsqr(mine->ctx, mine->a, mine->u, &mine->options, solve_together, j);
    /* After a failure in the first pass, this meets the others' first agreement between the passes. */
    const resla_status agreed = agree(j, status);
    if (agreed == RESLA_ERROR_NOT_FINITE || agreed == RESLA_ERROR_NO_CONVERGENCE)
        return fail_matrix(j);
    TRY(agreed);
    TRY(agree(j, store_results(j)));
    message_set(&j->reason, "%s", resla_status_string((resla_status)j->info.code));
    return (resla_status)j->info.code;
}

static resla_status check(job *j, const svd_options *options)
{
    share *mine = &j->mine;
    TRY(agree(j, resla_private_check_input(mine, options)));
    TRY(agree(j, check_alike(&j->all, mine, resla_private_error(mine->ctx))));
    j->node = tree_count(&j->all, mine->a->rows, mine->a->cols);
    int64_t k = j->node.rows;
    team_broadcast(&j->all, &k, sizeof k);
    return agree(j, resla_private_check_outputs(mine, k));
}

/* On a communicator of their own, the library's messages cannot meet the caller's. */
static resla_status join(team *all, MPI_Comm comm, message *error)
{
    int started = 0, ended = 0, two_groups = 0;
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "comm cannot be used before MPI_Init or after MPI_Finalize");
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &two_groups) != MPI_SUCCESS || two_groups)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "comm is not an intracommunicator");
    if (MPI_Comm_dup(comm, &own) != MPI_SUCCESS)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "comm cannot be duplicated");
    *all = team_of(own);
    return RESLA_OK;
}

resla_status svd_compute_mpi(resla_context *ctx, MPI_Comm comm, const resla_matrix *a, const resla_matrix *u,
                             const resla_matrix *s, const resla_matrix *vh, svd_info *info,
                             const svd_options *options)
{
    job j = {.mine = {.ctx = ctx, .a = a, .u = u, .s = s, .vh = vh, .info = info}};
    TRY(join(&j.all, comm, resla_private_error(ctx)));
    resla_status status = check(&j, options);
    if (status == RESLA_OK)
        status = solve(&j);
    if (status != RESLA_OK)
        *resla_private_error(ctx) = j.reason;
    free(j.memory);
    team_leave(&j.all);
    return status;
}
