/* The steps of a composite op. */
#include "api/linalg/op_builder.h"

#include "api/pipeline/execute.h"
#include "host_fallback/algebra.h"
#include "solver/linalg/algebra.h"

#include <limits.h>

enum {
    /* BLAS takes longer to start than a pass does for this many products. */
    MAX_PASS_PRODUCTS = 4096,
    /* A sum has this many terms if that leaves enough sums in a column for a warp, and else down to the
       second. */
    LONG_SUM = 256,
    SHORT_SUM = 8,
    MIN_SUMS = 32
};

bool builder_is_live(const op_builder *builder)
{
    return builder->room.base && builder->status == RESLA_OK;
}

/* A step's scratch space lies beyond what the composite op has taken so far. */
static workspace_layout spare_room(const op_builder *builder)
{
    return (workspace_layout){builder_is_live(builder) ? builder->room.base : NULL, builder->room.size};
}

static void note_status(op_builder *builder, resla_status status)
{
    builder->status = builder->status == RESLA_OK ? status : builder->status;
}

static void end_step(op_builder *builder, workspace_layout spare, resla_status status)
{
    builder->peak = spare.size > builder->peak ? spare.size : builder->peak;
    note_status(builder, status);
}

/* NULL unless the step is to run. */
static void *take_scratch(op_builder *builder, size_t size)
{
    workspace_layout spare = spare_room(builder);
    void *memory = layout_take(&spare, 1, 1, size);
    end_step(builder, spare, RESLA_OK);
    return memory;
}

static void fill_failed(const op_builder *builder)
{
    const int inputs = builder->chunk->op->inputs;
    failed_outputs job = {.info = builder->info,
                          .keeps_unconverged =
                              builder->call && svd_keeps_unconverged(&builder->call->svd.options),
                          .word = builder->posts_failures ? builder->sink.word : NULL,
                          .first_matrix = builder->sink.first};
    for (int i = 0; i < MAX_FAILED_OUTPUTS && inputs + i < OPERAND_INFO; ++i)
        job.views[i] = problem_matrix(builder->chunk, inputs + i);
    builder->on->fill_failed(builder->gpu, &job);
}

op_builder builder_begin(const problem *chunk, void *workspace, status_sink sink)
{
    return (op_builder){.chunk = chunk,
                        .on = on_host(chunk) ? &host_algebra : &gpu_algebra,
                        .gpu = chunk->on.gpu,
                        .sink = sink,
                        .posts_failures = true,
                        .batch = problem_matrix(chunk, 0).batch,
                        .room = {workspace, 0},
                        .peak = 1 /* so that a composite op that needs no room still gets a base */};
}

void builder_end(op_builder *builder)
{
    if (builder_is_live(builder) && builder->info)
        fill_failed(builder);
    end_step(builder, builder->room, RESLA_OK);
}

op_builder builder_follow(const linalg_state *state, const problem *chunk, void *workspace, status_sink sink)
{
    resla_matrix x[MAX_OPERANDS];
    for (int i = 0; i < MAX_OPERANDS; ++i)
        x[i] = problem_matrix(chunk, i);
    op_builder builder = builder_begin(chunk, workspace, sink);
    builder.call = chunk->parameters;
    builder.state = state;
    builder.posts_failures = false;
    (state->blocks ? builder.call->compose_long : builder.call->compose)(&builder, x);
    builder_end(&builder);
    return builder;
}

void builder_release(op_builder *builder, size_t size)
{
    end_step(builder, builder->room, RESLA_OK);
    builder->room.size = size;
}

static resla_matrix take_like(workspace_layout *room, resla_dtype dtype, int64_t rows, int64_t cols,
                              int64_t batch, bool down)
{
    return down ? layout_take_matrices(room, dtype, rows, cols, batch)
                : view_transposed(layout_take_matrices(room, dtype, cols, rows, batch));
}

resla_matrix builder_take(op_builder *builder, resla_dtype dtype, int64_t rows, int64_t cols)
{
    return layout_take_matrices(&builder->room, dtype, rows, cols, builder->batch);
}

resla_matrix builder_take_like(op_builder *builder, resla_matrix v)
{
    return take_like(&builder->room, v.dtype, v.rows, v.cols, builder->batch, view_runs_down(&v));
}

resla_status builder_call(op_builder *builder, problem step, double from, double to)
{
    status_word word = 0;
    step.on = builder->state->card;
    const progress_range progress =
        from < to ? progress_between(builder->sink.progress, from, to) : (progress_range){0};
    if (builder->status == RESLA_OK && !builder->state->sizes_only_blocks)
        builder->status = builder->room.base ? execute_once(&step, (status_sink){&word, 0, progress})
                                             : schedule_measure(&step, &builder->card_size);
    return STATUS_CODE(word);
}

static void solve_with(op_builder *builder, const svd_solver *solver, const svd_operands *x, const bool *mask)
{
    const truncation *rules = &builder->call->svd.rules;
    if (builder->state->card.gpu) {
        if (!mask || (builder_is_live(builder) && *mask))
            (void)builder_call(builder, svd_step(&svd_op, builder->chunk, &builder->call->svd, x, NULL), 0,
                               !mask);
        return;
    }
    void *workspace = take_scratch(builder, svd_solver_size(solver, builder->chunk, rules, x));
    if (workspace)
        note_status(builder,
                    svd_solver_run(solver, builder->chunk, rules, *x, mask, workspace, builder->sink));
}

/* The room is taken even if the caller has one, since a plan is made without it. */
svd_info *builder_take_info(op_builder *builder, svd_info *given)
{
    svd_info *own = layout_take(&builder->room, builder->batch, 1, sizeof(svd_info));
    return builder->info = given ? given : own;
}

void builder_eigh(op_builder *builder, const eigh_solver *solver, const eigh_operands *x)
{
    void *workspace = take_scratch(builder, eigh_solver_size(solver, builder->chunk));
    if (workspace)
        note_status(builder, eigh_solver_run(solver, builder->chunk, x, workspace, builder->sink));
}

void builder_eigh_svd(op_builder *builder, const eigh_solver *solver, const svd_operands *x)
{
    const size_t lasting = builder->room.size;
    const int64_t n = x->a.rows;
    const resla_matrix w = builder_take(builder, x->s.dtype, n, 1),
                       v = builder_take(builder, x->a.dtype, n, x->u.cols || x->vh.cols ? n : 0);
    builder_eigh(builder, solver, &(eigh_operands){x->a, w, v, x->info});
    builder_eigen_pass(builder, (eigen_pass){.w = w, .v = v, .u = x->u, .s = x->s, .vh = x->vh}, EIGEN_TO_SVD,
                       x->u.cols ? x->u : view_transposed(x->vh.cols ? x->vh : x->s));
    builder_release(builder, lasting);
}

void builder_solve(op_builder *builder, svd_operands *x)
{
    x->info = builder_take_info(builder, x->info);
    if (builder->call->by_eigh && !builder->state->card.gpu)
        builder_eigh_svd(builder, &builder->state->eigh, x);
    else
        solve_with(builder, &builder->state->first, x, NULL);
}

void builder_solve_again(op_builder *builder, const svd_operands *x, const bool *mask)
{
    solve_with(builder, &builder->state->second, x, mask);
}

void builder_fit(op_builder *builder, const fit_job *job, fit_phase first, fit_phase last)
{
    if (builder_is_live(builder))
        builder->on->run_fit(builder->gpu, job, first, last);
}

void builder_thresholds(op_builder *builder, threshold_job job)
{
    job.info = builder->info;
    builder->posts_failures = true;
    if (builder_is_live(builder))
        builder->on->run_thresholds(builder->gpu, &job);
}

void builder_map(op_builder *builder, elementwise_op p)
{
    if (builder_is_live(builder) && !view_is_empty(&p.out))
        builder->on->run_elementwise(builder->gpu, &p);
}

void builder_eigen_pass(op_builder *builder, eigen_pass p, eigen_pass_kind kind, resla_matrix out)
{
    p.kind = kind;
    p.out = out;
    if (builder_is_live(builder) && !view_is_empty(&out))
        builder->on->run_eigen_pass(builder->gpu, &p);
}

static bool suits_blas(const resla_matrix *v)
{
    return view_either_leading(v) && v->batch_stride >= 0 &&
           (uintptr_t)v->data % resla_dtype_size(v->dtype) == 0;
}

/* The view itself, or a dense one in its place. */
static resla_matrix for_blas(op_builder *builder, workspace_layout *spare, resla_matrix v, bool is_read)
{
    if (suits_blas(&v))
        return v;
    const resla_matrix dense = take_like(spare, v.dtype, v.rows, v.cols, v.batch, view_runs_down(&v));
    if (is_read)
        builder_map(builder, (elementwise_op){EW_COPY, dense, .in = v});
    return dense;
}

void builder_gemm(op_builder *builder, resla_matrix out, resla_matrix a, resla_matrix b, bool subtracts)
{
    if ((double)out.rows * (double)out.cols * (double)a.cols <= MAX_PASS_PRODUCTS ||
        max64(max64(out.rows, out.cols), a.cols) > INT_MAX) {
        builder_map(builder, (elementwise_op){subtracts ? EW_SUBTRACT_PRODUCT : EW_PRODUCT, out, a, .by = b});
        return;
    }
    workspace_layout spare = spare_room(builder);
    const resla_matrix left = for_blas(builder, &spare, a, true), right = for_blas(builder, &spare, b, true),
                       result = for_blas(builder, &spare, out, subtracts);
    const double alpha = subtracts ? -1 : 1;
    const resla_status status =
        view_leading(&result) ? builder->on->gemm(builder->gpu, &spare, result, alpha, left, right, subtracts)
                              : builder->on->gemm(builder->gpu, &spare, view_transposed(result), alpha,
                                                  view_transposed(right), view_transposed(left), subtracts);
    end_step(builder, spare, status);
    if (!suits_blas(&out))
        builder_map(builder, (elementwise_op){EW_COPY, out, .in = result});
}

void builder_unit_gemm(op_builder *builder, resla_matrix out, resla_matrix a, resla_matrix b)
{
    if (!builder_is_live(builder) || !builder->on->unit_gemm ||
        !builder->on->unit_gemm(builder->gpu, out, a, b))
        builder_gemm(builder, out, a, b, false);
}

void builder_reduce(op_builder *builder, elementwise_op p)
{
    const resla_matrix out = p.out;
    workspace_layout spare = spare_room(builder);
    while (p.in.rows > SHORT_SUM && !view_is_empty(&out)) {
        const int64_t sums =
            min64(ceil_div(p.in.rows, SHORT_SUM), max64(MIN_SUMS, ceil_div(p.in.rows, LONG_SUM)));
        p.out = take_like(&spare, dtype_doubled(out.dtype), sums, out.cols, out.batch, view_runs_down(&p.in));
        builder_map(builder, p);
        p = (elementwise_op){p.kind == EW_SQUARES ? EW_SUM : p.kind, out, p.out, .number = 1};
    }
    builder_map(builder, p);
    end_step(builder, spare, RESLA_OK);
}

resla_matrix builder_near_one(op_builder *builder, resla_matrix scaled, resla_matrix a, bool is_lower)
{
    const resla_matrix of_columns = builder_take(builder, RESLA_F64, a.cols, 1);
    resla_matrix size = builder_take(builder, RESLA_F64, 1, 1);
    builder_reduce(builder,
                   (elementwise_op){EW_LARGEST, view_transposed(of_columns), a, .is_lower = is_lower});
    builder_reduce(builder, (elementwise_op){EW_LARGEST, size, .in = of_columns});
    size.row_stride = size.col_stride = 0;
    builder_map(builder, (elementwise_op){EW_SCALE, scaled, a, size, .number = -1, .is_lower = is_lower});
    return size;
}

const int *builder_getrf(op_builder *builder, resla_matrix a)
{
    int *pivots = layout_take(&builder->room, a.batch, a.rows, sizeof(int));
    workspace_layout spare = spare_room(builder);
    const resla_status status = builder->on->getrf(builder->gpu, &spare, a, pivots);
    end_step(builder, spare, status);
    return pivots;
}

bool builder_small_polar(op_builder *builder, small_polar job)
{
    const svd_options *options = &builder->call->svd.options;
    if (!builder->on->small_polar || builder->chunk->method || job.a.rows != job.a.cols || job.a.rows < 2 ||
        job.a.rows > 3)
        return false;
    job.max_sweeps = options->max_sweeps;
    job.keeps_unconverged = svd_keeps_unconverged(options);
    job.first_matrix = builder->sink.first;
    job.word = builder->sink.word;
    if (builder_is_live(builder))
        builder->on->small_polar(builder->gpu, &job);
    return true;
}
