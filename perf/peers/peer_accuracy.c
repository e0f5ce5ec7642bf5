/* A driver's factors are judged in the orientation that it saw. */
#include "perf/peers/peer_accuracy.h"

#include "perf/bench/buffer.h"
#include "perf/bench/parallel.h"
#include "perf/ops/factor_accuracy.h"
#include "tests/support/measure.h"
#include <complex.h>

/* Copies a view to new host memory, with its gaps, so that the strides stay. */
static resla_status download(resla_context *ctx, resla_matrix *to, const resla_matrix *from, bool conjugate)
{
    const int64_t span = (from->batch - 1) * from->batch_stride + (from->cols - 1) * from->col_stride +
                         (from->rows - 1) * from->row_stride + 1;
    const resla_matrix flat = matrix_new(from->dtype, span, 1, 1);
    *to = *from;
    to->data = flat.data;
    TRY(from_resla(ctx, resla_copy(ctx, flat.data, from->data, matrix_bytes(&flat))));
    for (int64_t i = 0; conjugate && type_is_complex(flat.dtype) && i < span; i++)
        matrix_set(&flat, i, 0, conj(matrix_get(&flat, i, 0)));
    return RESLA_OK;
}

static resla_status download_factors(resla_context *ctx, const peer_driver *driver, const peer *p,
                                     solution *host)
{
    const int64_t batch = host->a.batch, u_cols = peer_vectors(p, p->m), v_cols = peer_vectors(p, p->n);
    resla_matrix u = resla_colmajor(p->u, p->dtype, p->m, u_cols, batch);
    resla_matrix s = resla_colmajor(p->s, resla_real_dtype(p->dtype), p->k, 1, batch);
    /* Column-major V is the conjugate of row-major Vᴴ. */
    resla_matrix vh =
        (driver->gives_vh ? resla_colmajor : resla_rowmajor)(p->v, p->dtype, v_cols, p->n, batch);
    u.cols = s.rows = vh.rows = p->triplets;
    if (p->want_u)
        TRY(download(ctx, &host->u, &u, p->conjugated));
    if (p->want_v)
        TRY(download(ctx, &host->vh, &vh, p->conjugated == driver->gives_vh));
    return download(ctx, &host->s, &s, false);
}

/* V goes to host->u, and the values to host->s. */
static resla_status download_eigh(resla_context *ctx, const peer *p, solution *host)
{
    const resla_matrix v = resla_colmajor(p->a, p->dtype, p->n, p->n, host->a.batch),
                       w = resla_colmajor(p->s, resla_real_dtype(p->dtype), p->n, 1, host->a.batch);
    if (p->want_u)
        TRY(download(ctx, &host->u, &v, false));
    return download(ctx, &host->s, &w, false);
}

/* Q goes to host->u, and R to host->vh, with the reflectors still under its diagonal. */
static resla_status download_qr(resla_context *ctx, const peer *p, solution *host)
{
    resla_matrix q = resla_colmajor(peer_q(p), p->dtype, p->m, p->full ? p->m : p->n, host->a.batch),
                 r = resla_colmajor(p->want_u ? p->v : p->a, p->dtype, p->want_u ? p->k : p->m, p->n,
                                    host->a.batch);
    q.cols = r.rows = p->k;
    if (p->want_u)
        TRY(download(ctx, &host->u, &q, false));
    return download(ctx, &host->vh, &r, false);
}

/* Gives one matrix's factors the form of Resla's. `q` may have no elements. */
static void normalise_qr(const resla_matrix *q, const resla_matrix *r)
{
    for (int64_t j = 0; j < r->rows; j++) {
        const double complex diagonal = matrix_get(r, j, j);
        const double complex phase = diagonal == 0 ? 1 : diagonal / cabs(diagonal);
        matrix_set(r, j, j, cabs(diagonal));
        for (int64_t i = j + 1; i < r->rows; i++)
            matrix_set(r, i, j, 0);
        if (phase == 1)
            continue;
        for (int64_t col = j + 1; col < r->cols; col++)
            matrix_set(r, j, col, conj(phase) * matrix_get(r, j, col));
        for (int64_t i = 0; i < q->rows; i++)
            matrix_set(q, i, j, phase * matrix_get(q, i, j));
    }
}

static resla_status judge_eigh_or_qr(resla_context *ctx, const peer *p, const perf_case *c, solution *host,
                                     accuracy *found)
{
    const bool is_qr = c->kind == FACTOR_QR;
    TRY(is_qr ? download_qr(ctx, p, host) : download_eigh(ctx, p, host));
    *found = (accuracy){0};
    for (int64_t b = 0; b < host->a.batch; b++) {
        const resla_matrix x[] = {[FACTOR_INPUT] = matrix_at(&host->a, b),
                                  [FACTOR_CORE] = matrix_at(is_qr ? &host->vh : &host->s, b),
                                  [FACTOR_BASIS] = p->want_u ? matrix_at(&host->u, b) : host->u};
        if (is_qr)
            normalise_qr(&x[FACTOR_BASIS], &x[FACTOR_CORE]);
        found->error = worse(found->error, is_qr ? qr_error(c, x) : eigh_error(c, x));
    }
    return RESLA_OK;
}

static resla_status judge_svd(resla_context *ctx, const peer_driver *driver, const peer *p, solution *host,
                              accuracy *found)
{
    TRY(download_factors(ctx, driver, p, host));
    *found = solution_judge(host);
    return RESLA_OK;
}

resla_status peer_accuracy(resla_context *ctx, const peer_driver *driver, const peer *p, const perf_case *c,
                           const resla_matrix *input, accuracy *found)
{
    const resla_matrix a = slice_of(input, (slice){0, smaller(input->batch, p->batch)});
    solution host = {.a = p->transposed ? matrix_transposed(&a) : a, .topk = c->topk, .either_side = true};
    const resla_status status = c->kind == FACTOR_SVD ? judge_svd(ctx, driver, p, &host, found)
                                                      : judge_eigh_or_qr(ctx, p, c, &host, found);
    solution_free(&host);
    return status;
}
