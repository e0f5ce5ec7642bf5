#include "perf/ops/plain.h"

#include "perf/bench/buffer.h"
#include "tests/support/measure.h"
#include <math.h>

enum { MAX_DISTINCT = 1023 };

/* The references hold about this many copies of one item's operands, in double. */
enum { REFERENCE_COPIES = 8 };

bool take_plain_matrices(const char **text, perf_case *c)
{
    if (!take_matrices(text, c))
        return false;
    case_limit_distinct(c, MAX_DISTINCT);
    return true;
}

bool plain_parse(const char *text, perf_case *c)
{
    return take_plain_matrices(&text, c) && take_marks(text, c, take_input_mark);
}

bool plain_parse_leading(const char *text, perf_case *c)
{
    return take_plain_matrices(&text, c) && take_triplets(&text, c) && take_marks(text, c, take_input_mark);
}

resla_matrix plain_view(const perf_case *c, int64_t rows, int64_t cols)
{
    return case_view(c, rows, cols, c->batch);
}

resla_matrix plain_real_column(const perf_case *c, int64_t rows)
{
    return resla_colmajor(NULL, resla_real_dtype(c->dtype), rows, 1, c->batch);
}

double plain_factor_flops(const perf_case *c)
{
    return svd_flops(c, case_k(c));
}

double plain_value_flops(const perf_case *c)
{
    perf_case values = *c;
    values.want_u = values.want_vh = false;
    return svd_flops(&values, case_k(c));
}

double plain_bytes(const perf_case *c)
{
    const operands x = c->op->function->shape(c);
    double each = 0;
    for (const resla_matrix *v = x.at; v < x.at + MAX_OPERANDS && if_wanted(v); v++)
        each += (double)(v->rows * v->cols) * (double)resla_dtype_size(v->dtype);
    return (double)c->batch * each;
}

/* The call does not say what it will take, so this guesses at a copy of A, its factors and their workspace.
 * On a GPU the context's limit holds it to what there is. */
resla_status plain_fits(const bench *b, const perf_case *c)
{
    return svd_fits_with(b, c, plain_bytes(c) + svd_bytes(c));
}

double plain_host_bytes(const perf_case *c)
{
    const int64_t widening = type_is_single(c->dtype) ? 2 : 1;
    return plain_bytes(c) / (double)c->batch * (double)(c->distinct + widening * REFERENCE_COPIES);
}

resla_status plain_open_operands(job *j)
{
    operands *x = j->state;
    *x = j->c->op->function->shape(j->c);
    for (int i = 0; i < MAX_OPERANDS; i++)
        TRY(job_alloc_matrix(j, &x->at[i]));
    return buffer_upload(j->b->ctx, x->at[0].data, j->c->batch, j->input);
}

resla_status plain_open(job *j)
{
    const plain_function *f = j->c->op->function;
    const operands *x = j->state;
    TRY(plain_open_operands(j));
    TRY(job_create_context(j));
    TRY(j->b->on->attach(j->ctx));
    j->method = j->b->options.method ? j->b->options.method : "auto";
    return f->prepare ? f->prepare(j, x->at) : RESLA_OK;
}

resla_status plain_run(const void *opened)
{
    const job *j = opened;
    const operands *x = j->state;
    return from_resla(j->ctx, j->c->op->function->call(j, x->at));
}

static resla_status judge_item(const job *j, int64_t item, double *error)
{
    const operands *x = j->state;
    operands host = {{matrix_at(j->input, item % j->input->batch)}};
    resla_status status = RESLA_OK;
    for (int i = 1; i < MAX_OPERANDS && if_wanted(&x->at[i]) && status == RESLA_OK; i++) {
        const resla_matrix one = matrix_at(&x->at[i], item);
        status = job_download(j, &host.at[i], &one);
    }
    if (status == RESLA_OK)
        *error = worse(*error, j->c->op->function->error(j->c, host.at));
    for (int i = 1; i < MAX_OPERANDS; i++)
        matrix_free(&host.at[i]);
    return status;
}

resla_status plain_judge(const job *j, accuracy *found)
{
    *found = (accuracy){0};
    for (int64_t i = 0; i < j->c->distinct; i++)
        TRY(judge_item(j, case_sample(j->c, i), &found->error));
    return RESLA_OK;
}

double plain_floor(const bench *b, const perf_case *c, int64_t rank)
{
    (void)rank;
    const double input = (double)c->batch * (double)(c->rows * c->cols) * (double)resla_dtype_size(c->dtype);
    const double bytes = plain_bytes(c) - (c->op->function->ignores_input ? input : 0);
    return fmax(bytes / b->copy_rate,
                (double)c->batch * bench_gemm_seconds(b, c->dtype, c->op->function->flops(c)));
}
