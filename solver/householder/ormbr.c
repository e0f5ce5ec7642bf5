/* LAPACK's ormbr, as a larfb for each panel. A panel's product is I - V T V^H (Schreiber and Van Loan, 1989).
 * Every panel's T is made at once. */
#include "solver/householder/ormbr.h"

#include "solver/kernels/cublas.h"

static bool is_unblocked(const job *work, int64_t length)
{
    const int64_t most =
        work->a.dtype == RESLA_F32 && work->q.caps->tensor_fp16 ? ORM2R_MAX_FLOATS : ORM2R_MAX_COUNT;
    return work->q.step || (work->a.cols <= most && orm2r_fits(work->a.dtype, length));
}

static bool is_fused(const job *work, int64_t length)
{
    return !is_unblocked(work, length) && work->a.dtype == RESLA_F32 && work->q.caps->tensor_fp16 &&
           length <= FUSED_LARFB_MAX_ROWS;
}

/* Wide panels take fewer launches and less traffic, and narrow ones less work. */
static int64_t panel_width(const job *work, int64_t length)
{
    if (is_unblocked(work, length))
        return 1;
    if (is_fused(work, length))
        return FUSED_LARFB_PANEL;
    const int64_t n = work->a.cols, batch = work->plan->chunk;
    const int64_t most = n * batch > ORMBR_BUSY_COLUMNS && n <= ORMBR_NARROW_COLUMNS ? ORMBR_PANEL / 2
                         : n <= ORMBR_NARROW_COLUMNS                                 ? ORMBR_PANEL
                                                                                     : 2 * ORMBR_PANEL;
    if (saves_memory(n))
        return ceil_div(n, 8 * max64(ceil_div(n, most), LEAN_MIN_PANELS)) * 8;
    return ceil_div(n, 16 * ceil_div(n, most)) * 16;
}

static int64_t whole_panels(int64_t n, int64_t width)
{
    return ceil_div(n, width) * width;
}

reflectors reflectors_take(const job *work, workspace_layout *room, int64_t length, int64_t cols, int sides)
{
    const resla_dtype dtype = work->a.dtype;
    const int64_t n = work->a.cols, batch = sides * work->q.batch;
    reflectors taken;
    taken.vectors = leading_columns(
        take_aligned(room, dtype, length, max64(cols, whole_panels(n, panel_width(work, length))), batch), n);
    taken.heads = layout_take_matrices(room, dtype, n, 1, batch);
    taken.taus = layout_take_matrices(room, dtype, n, 1, batch);
    return taken;
}

reflectors reflectors_slice(reflectors all, int64_t first, int64_t count)
{
    return (reflectors){view_slice(all.vectors, first, count), view_slice(all.heads, first, count),
                        view_slice(all.taus, first, count)};
}

/* A full factor is made in blocks of columns. */
static int64_t block_columns(const job *work, int64_t wanted)
{
    return min64(wanted, max64(work->a.cols, ORMBR_MIN_BLOCK_COLUMNS));
}

/* Whether the result is made where its corner is. */
static bool is_in_place(const job *work, int64_t length)
{
    return !dtype_is_complex(work->a.dtype) && !is_fused(work, length) && !is_unblocked(work, length);
}

void ormbr_take_corners(const job *work, workspace_layout *room, larfb_target *factors, int count)
{
    const int64_t n = work->a.cols, length = factors[0].out.rows, wanted = factors[0].out.cols,
                  batch = work->q.batch;
    if (!wanted)
        return;
    const bool in_place = is_in_place(work, length);
    const resla_matrix all =
        take_aligned(room, resla_real_dtype(work->a.dtype), in_place ? length : n,
                     in_place ? max64(n, block_columns(work, wanted)) : n, count * batch);
    for (int i = 0; i < count; ++i)
        factors[i].corner = view_block(view_slice(all, i * batch, batch), 0, 0, n, n);
}

typedef struct panels {
    int64_t n, width;
    bool unit; /* the vectors are scaled so that products with them can be split */
    resla_matrix vectors, t_factors;
    resla_matrix target;      /* a block of the result's columns */
    resla_matrix dots, mixed; /* V^H times that, and T times those */
} panels;

/* The target has `all_cols` columns, and number j is zero below row j + top. */
static resla_status larfb(launch_context q, device *gpu, const panels *p, int64_t all_cols, int64_t top)
{
    for (int64_t first = (p->n - 1) / p->width * p->width; first >= 0; first -= p->width) {
        const int64_t rows = p->target.rows - first, skipped = max64(0, first - top),
                      cols = all_cols - skipped;
        const resla_matrix dots = leading_columns(p->dots, cols), mixed = leading_columns(p->mixed, cols);
        const resla_matrix target = view_block(p->target, first, skipped, rows, cols);
        const resla_matrix v = view_block(p->vectors, first, first, rows, p->width);
        if (p->unit && split_pays(q.caps, v.dtype, p->width, cols, rows, q.batch))
            launch_gemm_split(q, (split_product){dots, view_transposed(v), target, 1, .conjugate = true});
        else
            launch_dots(q, (dot_products){dots, v, target, p->n});
        TRY(gemm_run(gpu, mixed, 1, view_block(p->t_factors, 0, first, p->width, p->width), dots, 0));
        if (p->unit && split_pays(q.caps, v.dtype, rows, cols, p->width, q.batch))
            launch_gemm_split(q, (split_product){target, v, mixed, -1, .adds = true});
        else
            TRY(gemm_run(gpu, target, -1, v, mixed, 1));
    }
    return RESLA_OK;
}

/* Leaves each panel's V^H V in `grams`. */
static void multiply_panels(const job *work, reflectors by, const panels *p, resla_matrix grams)
{
    launch_context all = work->q;
    all.batch = p->vectors.batch;
    launch_extract_v(all, by, p->vectors, p->unit);
    launch_dots(all, (dot_products){.out = grams, .vectors = p->vectors, .short_side = by.vectors.cols});
}

resla_status ormbr_apply(const job *work, workspace_layout *room, reflectors by, const larfb_target *factors,
                         int count)
{
    const resla_dtype dtype = by.vectors.dtype;
    const int64_t n = by.vectors.cols, length = by.vectors.rows, batch = by.vectors.batch;
    const int64_t wanted = factors[0].out.cols, block_cols = block_columns(work, wanted);
    if (!wanted)
        return RESLA_OK;
    if (is_unblocked(work, length)) {
        if (room->base)
            launch_orm2r(work->q, (orm2r_args){by, {factors[0], factors[count - 1]}, count});
        return RESLA_OK;
    }
    panels p = {.n = n, .width = panel_width(work, length), .vectors = by.vectors};
    p.vectors.cols = whole_panels(n, p.width);
    workspace_layout later = *room; /* for what takes the grams' place */
    const resla_matrix grams = layout_take_matrices(room, dtype, p.width, p.vectors.cols, batch);
    if (is_fused(work, length)) {
        const resla_matrix packed =
            layout_take_matrices(room, dtype, larfb_packed_floats(length, n), 1, batch);
        if (room->base) {
            multiply_panels(work, by, &p, grams);
            launch_fused_larfb(work->q, (fused_larfb){by, packed, {factors[0], factors[count - 1]}, count},
                               grams);
        }
        return RESLA_OK;
    }
    p.dots = layout_take_matrices(&later, dtype, p.width, block_cols, batch);
    p.mixed = layout_take_matrices(&later, dtype, p.width, block_cols, batch);
    layout_share(room, &later, 1);
    p.unit = split_pays(work->q.caps, dtype, length, block_cols, length, batch);
    p.t_factors = layout_take_matrices(room, dtype, p.width, p.vectors.cols, batch);
    p.target = is_in_place(work, length)
                   ? view_block(view_slice(factors[0].corner, 0, batch), 0, 0, length, block_cols)
                   : take_aligned(room, dtype, length, block_cols, batch);
    if (!room->base)
        return RESLA_OK;

    const launch_context q = work->q;
    launch_context all = q;
    all.batch = batch;
    all.states = NULL;
    multiply_panels(work, by, &p, grams);
    launch_larft(all, p.t_factors, grams, by.taus);
    for (int64_t first = 0; first < wanted; first += block_cols) {
        const int64_t cols = min64(block_cols, wanted - first);
        const resla_matrix target = leading_columns(p.target, cols);
        for (int i = 0; i < count; ++i)
            launch_embed(q, view_slice(target, i * q.batch, q.batch), factors[i].corner, first);
        TRY(larfb(all, work->gpu, &p, cols, factors[0].is_diagonal ? first : length));
        for (int i = 0; i < count; ++i)
            launch_copy_scaled(q,
                               (copy_scaled_args){.out = view_block(factors[i].out, 0, first, length, cols),
                                                  .in = view_slice(target, i * q.batch, q.batch),
                                                  .conjugate = factors[i].conjugate});
    }
    return RESLA_OK;
}
