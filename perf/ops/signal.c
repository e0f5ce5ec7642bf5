/* fft, dct, conv and conv2d: a planned transform or convolution, timed in turns with its peer. */
#include "perf/ops/signal.h"

#include "perf/bench/buffer.h"
#include "perf/bench/input.h"
#include "perf/bench/row.h"
#include "perf/ops/signal_accuracy.h"
#include <inttypes.h>

enum { MAX_DISTINCT = 63, BOUND_EPS = 50 };

/* The most that the references in long double hold for each point of a signal. */
enum { REFERENCE_BYTES = 400 };

/* BATCHxN-TYPE, with up to three lengths in place of N. */
static bool take_signals(const char **text, perf_case *c)
{
    if (!take_size(text, &c->batch))
        return false;
    for (c->rows = c->cols = 1; c->axes < 3 && take_word(text, "x"); c->axes++) {
        c->planes = c->axes == 2 ? c->rows : 0;
        if (__builtin_mul_overflow(c->rows, c->cols, &c->rows) || !take_size(text, &c->cols))
            return false;
    }
    if (!(c->axes && take_word(text, "-") && take_dtype(text, &c->dtype)))
        return false;
    c->row_major = true;
    case_limit_distinct(c, MAX_DISTINCT);
    return true;
}

static bool parse_fft(const char *text, perf_case *c)
{
    return take_signals(&text, c) && !*text;
}

static bool parse_dct(const char *text, perf_case *c)
{
    if (!take_signals(&text, c) || type_is_complex(c->dtype))
        return false;
    c->cosines = take_word(&text, "-type3") ? 3 : 2;
    return !*text;
}

static bool parse_conv(const char *text, perf_case *c)
{
    if (!take_signals(&text, c) || c->axes != 1)
        return false;
    c->mode = CONV_CIRCULAR;
    c->taps = c->cols;
    return (!take_word(&text, "-k") || take_size(&text, &c->taps)) && !*text && c->taps <= c->cols;
}

static bool parse_conv2d(const char *text, perf_case *c)
{
    c->mode = CONV_SAME;
    return take_signals(&text, c) && c->axes == 2 && take_word(&text, "-k") && take_size(&text, &c->taps) &&
           !*text;
}

static double bytes(const perf_case *c)
{
    return 2 * (double)c->batch * (double)(c->rows * c->cols) * (double)resla_dtype_size(c->dtype);
}

static double host_bytes(const perf_case *c)
{
    return (double)c->distinct * (double)(c->rows * c->cols) * REFERENCE_BYTES;
}

static double bound(const perf_case *c)
{
    (void)c;
    return BOUND_EPS;
}

/* Makes any filter, and views of no memory yet. Returns the bytes of the output. */
static size_t shape_signals(signal_state *s, const perf_case *c)
{
    const bool halved = !c->mode && !c->cosines && !type_is_complex(c->dtype);
    const int64_t cols = halved ? c->cols / 2 + 1 : c->cols;
    if (c->mode)
        s->filter = input_new_filter(c);
    s->in = signal_array(NULL, c->dtype, c->batch, c->rows, c->cols);
    s->out = signal_array(NULL, halved ? type_as_complex(c->dtype) : c->dtype, c->batch, c->rows, cols);
    s->taps = signal_array(NULL, c->dtype, 1, s->filter.rows, s->filter.cols);
    return bytes_of(s->out.dtype, c->batch * c->rows * cols);
}

static resla_status plan_transform(job *j, signal_state *s)
{
    fft_options options;
    fft_options_init(&options);
    options.flags |= FFT_CALLER_WORKSPACE;
    options.method = j->b->options.method;
    const perf_case *c = j->c;
    const resla_array in = in_planes(s->in, c), out = in_planes(s->out, c);
    TRY(from_resla(j->ctx, c->cosines ? dct_plan_create(j->ctx, &s->transform, &in, &out, c->axes, NULL,
                                                        c->cosines, FFT_FORWARD, &options)
                                      : fft_plan_create(j->ctx, &s->transform, &in, &out, c->axes, NULL,
                                                        FFT_FORWARD, &options)));
    j->method = fft_plan_method(s->transform);
    return job_take_workspace(j, fft_plan_workspace_size(s->transform));
}

static resla_status plan_convolution(job *j, signal_state *s)
{
    TRY(job_alloc(j, &s->taps.data, matrix_bytes(&s->filter)));
    TRY(buffer_upload(j->ctx, s->taps.data, 1, &s->filter));
    conv_options options;
    conv_options_init(&options);
    options.method = j->b->options.method;
    options.flags |= CONV_CALLER_WORKSPACE;
    TRY(from_resla(j->ctx, conv_plan_create(j->ctx, &s->convolution, &s->in, &s->taps, &s->out, j->c->axes,
                                            NULL, j->c->mode, &options)));
    TRY(job_take_workspace(j, conv_plan_workspace_size(s->convolution)));
    TRY(from_resla(j->ctx, conv_plan_set_filter(s->convolution, &s->taps, j->work, j->work_bytes)));
    j->method = conv_plan_method(s->convolution);
    return RESLA_OK;
}

static resla_status open_planned(job *j)
{
    const perf_case *c = j->c;
    signal_state *s = j->state;
    const size_t out_bytes = shape_signals(s, c);
    TRY(job_alloc(j, &s->in.data, bytes_of(c->dtype, c->batch * c->rows * c->cols)));
    TRY(job_alloc(j, &s->out.data, out_bytes));
    TRY(buffer_upload(j->ctx, s->in.data, c->batch, j->input));
    /* NaN everywhere, so that an entry left unwritten cannot pass on what an earlier run put there. */
    TRY(j->b->on->fill(s->out.data, 0xff, out_bytes));
    return c->mode ? plan_convolution(j, s) : plan_transform(j, s);
}

static resla_status run_planned(const void *opened)
{
    const job *j = opened;
    const signal_state *s = j->state;
    const resla_array in = in_planes(s->in, j->c), out = in_planes(s->out, j->c);
    return from_resla(
        j->ctx, s->transform ? fft_plan_execute(s->transform, &in, &out, j->work, j->work_bytes)
                             : conv_plan_execute(s->convolution, &s->in, &s->out, j->work, j->work_bytes));
}

static resla_status judge(const job *j, accuracy *found)
{
    return signal_accuracy(j, &signals_of(j)->out, &found->error);
}

static void close_planned(job *j)
{
    signal_state *s = j->state;
    fft_plan_destroy(s->transform);
    conv_plan_destroy(s->convolution);
    resla_synchronize(j->ctx); /* frees what the plan held */
    matrix_free(&s->filter);
}

static resla_status race(row *r, job *j)
{
    if (!j->b->no_peer && j->b->on->race) {
        peer_result found = {.batch = j->c->batch, .judged = j->b->check_peer};
        const resla_status status = j->b->on->race(j, &r->seconds, &found);
        if (status == RESLA_OK) {
            r->peers[r->peer_count++] = found;
            return RESLA_OK;
        }
        /* If the fault was Resla's, it comes again below. */
        TRY(row_excuse_peer(r, j->b, "cufft", status));
    }
    return row_time_job(r, j);
}

static void describe_padding(const row *r, size_t line)
{
    if (r->peer_count)
        printf("    the peer is fastest when padded to %" PRId64 " x %" PRId64 "\n",
               r->peers[line].padded_rows, r->peers[line].padded_cols);
}

#define PLANNED_SIGNALS                                                                                      \
    .bytes = bytes, .generate = input_new_signals, .state_size = sizeof(signal_state), .open = open_planned, \
    .run = run_planned, .judge = judge, .close = close_planned, .host_bytes = host_bytes, .bound = bound,    \
    .measure = race, .optional = true

const op fft_op = {
    .name = "fft",
    .usage = "BATCHxN[xN[xN]]-TYPE: forward and out of place",
    .parse = parse_fft,
    PLANNED_SIGNALS,
};

const op dct_op = {
    .name = "dct",
    .usage = "BATCHxN[xN[xN]]-TYPE[-type3]: of type 2 or 3, beside a real FFT of that shape",
    .parse = parse_dct,
    PLANNED_SIGNALS,
};

const op conv_op = {
    .name = "conv",
    .usage = "BATCHxN-TYPE[-kK]: circular, with one prepared filter of N or K taps",
    .parse = parse_conv,
    PLANNED_SIGNALS,
};

const op conv2d_op = {
    .name = "conv2d",
    .usage = "BATCHxROWSxCOLS-TYPE-kK: same-size, with a K x K filter",
    .parse = parse_conv2d,
    .describe = describe_padding,
    PLANNED_SIGNALS,
};

static resla_status open_pageable(job *j)
{
    signal_state *s = j->state;
    const size_t out_bytes = shape_signals(s, j->c);
    s->in.data = j->input->data;
    s->taps.data = s->filter.data;
    s->out.data = must_alloc(1, out_bytes);
    return RESLA_OK;
}

static resla_status run_pageable(const void *opened)
{
    const job *j = opened;
    const perf_case *c = j->c;
    const signal_state *s = j->state;
    return from_resla(j->ctx,
                      c->mode ? conv_compute(j->ctx, &s->in, &s->taps, &s->out, c->axes, NULL, c->mode, NULL)
                              : fft_compute(j->ctx, &s->in, &s->out, c->axes, NULL, FFT_FORWARD, NULL));
}

static void close_pageable(job *j)
{
    signal_state *s = j->state;
    free(s->out.data);
    matrix_free(&s->filter);
}

/* For --crossover alone: any of the three on the host's data, with a plan from the cache. No signal repeats.
 */
const op host_signals_op = {
    .state_size = sizeof(signal_state), .open = open_pageable, .run = run_pageable, .close = close_pageable};
