/* A composite op, which is followed once to size the workspace and once to compute, and the operands of one
 * that is a function of linalg.h. */
#ifndef RESLA_API_LINALG_OP_BUILDER_H
#define RESLA_API_LINALG_OP_BUILDER_H

#include "api/eigh/eigh_solver.h"
#include "api/svd/svd_op.h"
#include "solver/common/algebra.h"

typedef struct op_builder op_builder;

typedef struct linalg_call {
    int64_t first, count;
    /* The SVD's, which a cached plan must agree with although the operands may not show them. */
    int64_t triplets, dtype;
    svd_parameters svd;   /* with the rules that the SVD itself is to apply */
    fit_rules fit;        /* or else those of a fit */
    threshold_rules each; /* or those for each matrix */
    double shrink;
    svd_shape shape;   /* of the composite op's SVD, if it has one */
    bool solves_again; /* the composite op has a builder_solve_again */
    bool by_eigh;      /* A is Hermitian, and its first SVD comes from the eigensolver */

    /* `x` are a chunk's operands, which are empty where the caller gave none. */
    void (*compose)(op_builder *builder, const resla_matrix *x);
    /* Optional: a better one for a tall matrix on the host that does not fit on the card. */
    void (*compose_long)(op_builder *builder, const resla_matrix *x);
} linalg_call;

typedef struct linalg_state {
    svd_solver first, second;
    eigh_solver eigh;

    /* Instead, for a matrix that does not fit: the composite op is followed on the host, and its SVDs and its
     * blocks of rows are calls of their own on this card. */
    executor card;
    int64_t blocks; /* if not zero, it is the compose_long */
    size_t card_size, host_size;
    bool sizes_only_blocks; /* and only one of them */
} linalg_state;

/* Where a composite op is at work. Once a step has failed, or if `room` has no base, the steps only take
 * room. */
struct op_builder {
    const linalg_call *call; /* this and the state are NULL outside linalg.h */
    const linalg_state *state;
    const problem *chunk;
    const algebra *on;
    device *gpu;
    status_sink sink;
    svd_info *info;      /* that says which matrices have failed */
    bool posts_failures; /* since the SVD has not seen them all */
    int64_t batch;
    workspace_layout room;
    size_t card_size; /* that the calls on the state's card need */
    size_t peak;      /* with the steps' scratch space */
    resla_status status;
};

/* These come before and after a chunk's steps. A failed matrix gets NaN in every output. */
op_builder builder_begin(const problem *chunk, void *workspace, status_sink sink);
void builder_end(op_builder *builder);

/* Both, around the composite op of a function of linalg.h. */
op_builder builder_follow(const linalg_state *state, const problem *chunk, void *workspace, status_sink sink);

/* Dense and column-major, for the rest of the composite op. */
resla_matrix builder_take(op_builder *builder, resla_dtype dtype, int64_t rows, int64_t cols);

/* The same, shaped and ordered like `v`. */
resla_matrix builder_take_like(op_builder *builder, resla_matrix v);

/* Sets the builder's info to the caller's, or else to one from the workspace. */
svd_info *builder_take_info(op_builder *builder, svd_info *given);

void builder_eigh(op_builder *builder, const eigh_solver *solver, const eigh_operands *x);

/* The SVD of a Hermitian matrix, with all its triplets. u and vh may be empty. */
void builder_eigh_svd(op_builder *builder, const eigh_solver *solver, const svd_operands *x);

/* The call's SVD. Without the caller's info, this takes one. */
void builder_solve(op_builder *builder, svd_operands *x);

/* An SVD of the same shape, which costs little for the matrices that are false in `mask`. */
void builder_solve_again(op_builder *builder, const svd_operands *x, const bool *mask);

/* A call on the state's card, which is only measured unless the builder is live. Returns the code of its
 * first matrix that failed. Its progress is the builder's from one share to another. */
resla_status builder_call(op_builder *builder, problem step, double from, double to);

bool builder_is_live(const op_builder *builder);

void builder_map(op_builder *builder, elementwise_op p);

void builder_eigen_pass(op_builder *builder, eigen_pass p, eigen_pass_kind kind, resla_matrix out);

void builder_fit(op_builder *builder, const fit_job *job, fit_phase first, fit_phase last);

/* With the builder's info. */
void builder_thresholds(op_builder *builder, threshold_job job);

/* Gives back all that has been taken since `room.size` was this. */
void builder_release(op_builder *builder, size_t size);

/* out = a b, or with `subtracts`, out - a b. */
void builder_gemm(op_builder *builder, resla_matrix out, resla_matrix a, resla_matrix b, bool subtracts);

/* out = a b, for factors with orthonormal columns or rows. */
void builder_unit_gemm(op_builder *builder, resla_matrix out, resla_matrix a, resla_matrix b);

/* EW_SUM, EW_SQUARES or EW_LARGEST into one row, as a tree. */
void builder_reduce(op_builder *builder, elementwise_op p);

/* `scaled` is `a` brought near one, so that no value overflows or loses digits as a denormal. Returns the
 * largest entry, for every place of a matrix. `is_lower` is as in elementwise_op. */
resla_matrix builder_near_one(op_builder *builder, resla_matrix scaled, resla_matrix a, bool is_lower);

/* Returns the pivots. */
const int *builder_getrf(op_builder *builder, resla_matrix a);

/* Returns false if the back end has no such kernel for this call. */
bool builder_small_polar(op_builder *builder, small_polar job);

/* A column as the first row of a matrix whose rows are all alike. */
static inline resla_matrix for_columns(resla_matrix column)
{
    column.col_stride = column.row_stride;
    column.row_stride = 0;
    return column;
}

static inline resla_matrix for_rows(resla_matrix column)
{
    return view_transposed(for_columns(column));
}

#endif
