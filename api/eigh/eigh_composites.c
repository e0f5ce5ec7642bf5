/* eigh_power and eigh_svd: the eigensolver, and passes over its results. */
#include "api/eigh/eigh_op.h"

#include "api/linalg/op_builder.h"

/* A power is of the lower triangle of a copy. */
static eigh_shape shape_in(const problem *p)
{
    const resla_matrix a = problem_matrix(p, EIGH_A);
    const bool is_power = p->op == &eigh_power_op;
    return (eigh_shape){a.dtype,
                        a.rows,
                        a.batch,
                        a.rows,
                        .vectors = is_power || problem_has(p, HERMITIAN_U) || problem_has(p, HERMITIAN_VH),
                        .upper = !is_power && ((const eigh_parameters *)p->parameters)->upper};
}

/* Of the matrix in `out`, which is spoilt. The host's solver needs more room than the card's, so there the
 * vectors wait in the matrix's place until that is free. */
static eigen_pass solve_in_output(op_builder *builder, const eigh_solver *solver, resla_matrix out)
{
    const bool in_place = on_host(builder->chunk);
    eigen_pass p = {.w = builder_take(builder, resla_real_dtype(out.dtype), out.rows, 1)};
    p.info = builder_take_info(builder, builder->chunk->operands[OPERAND_INFO].data);
    p.v = in_place ? out : builder_take(builder, out.dtype, out.rows, out.cols);
    builder_eigh(builder, solver, &(eigh_operands){out, p.w, p.v, p.info});
    if (in_place) {
        p.v = builder_take(builder, out.dtype, out.rows, out.cols);
        builder_map(builder, (elementwise_op){EW_COPY, p.v, .in = out});
    }
    return p;
}

/* out = V (conj(V) weights)^T. An upper triangle is the lower one of A^T, whose power is out^T. */
static void compose_power(op_builder *builder, const eigh_solver *solver)
{
    const eigh_parameters *given = builder->chunk->parameters;
    resla_matrix a = problem_matrix(builder->chunk, EIGH_A), out = problem_matrix(builder->chunk, POWER_OUT);
    if (given->upper) {
        a = view_transposed(a);
        out = view_transposed(out);
    }
    const resla_matrix size = builder_near_one(builder, out, a, true);
    eigen_pass p = solve_in_output(builder, solver, out);
    if (view_is_empty(&a))
        return;
    const resla_matrix weighed = builder_take_like(builder, p.v);
    p.rules = given->power;
    p.states = layout_take(&builder->room, builder->batch, 1, sizeof(power_state));
    builder_eigen_pass(builder, p, POWER_SURVEY, size);
    builder_eigen_pass(builder, p, POWER_WEIGH, p.w);
    builder_map(builder, (elementwise_op){EW_TURN, weighed, p.v, for_columns(p.w), .conjugates = true});
    builder_unit_gemm(builder, out, p.v, view_transposed(weighed));
    builder_eigen_pass(builder, p, POWER_FINISH, out);
}

/* The builder gets no info, since a failed matrix's NaNs pass through, and one that overflows keeps its
 * vectors. */
static void compose_svd(op_builder *builder, const eigh_solver *solver)
{
    const problem *chunk = builder->chunk;
    builder_eigh_svd(builder, solver,
                     &(svd_operands){problem_matrix(chunk, EIGH_A), problem_matrix(chunk, HERMITIAN_U),
                                     problem_matrix(chunk, HERMITIAN_S), problem_matrix(chunk, HERMITIAN_VH),
                                     chunk->operands[OPERAND_INFO].data});
}

static op_builder follow(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    op_builder builder = builder_begin(chunk, workspace, sink);
    (chunk->op == &eigh_power_op ? compose_power : compose_svd)(&builder, state);
    builder_end(&builder);
    return builder;
}

static double gpu_gain(const problem *call)
{
    const eigh_shape shape = shape_in(call);
    return eigh_gain(call, &shape);
}

static resla_status create(void *state, const problem *chunk, requirements *needs)
{
    const eigh_shape shape = shape_in(chunk);
    TRY(eigh_solver_create(state, chunk, &shape, needs));
    if (chunk->op == &eigh_power_op)
        needs->vendor = VENDOR_ON_OPERANDS;
    return RESLA_OK;
}

static size_t workspace_size(const void *state, const problem *chunk)
{
    return follow(state, chunk, NULL, (status_sink){0}).peak;
}

static resla_status run(const void *state, const problem *chunk, void *workspace, status_sink sink)
{
    return follow(state, chunk, workspace, sink).status;
}

#define COMPOSITE(name)                                                                                      \
    EIGH_OP, .suffix = "_" #name, .gpu_gain = gpu_gain, .create = create, .workspace_size = workspace_size,  \
             .run = run

const op eigh_power_op = {{"a", "out", [OPERAND_INFO] = "info"}, COMPOSITE(power)};
const op eigh_svd_op = {{"a", "u", "s", "vh", [OPERAND_INFO] = "info"}, COMPOSITE(svd)};
