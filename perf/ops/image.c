/* image: conv2d from and to interleaved RGBA integers, with alpha passed through and replicated borders. The
 * case is that of its peer, which has each colour as a plane of floats. */
#include "perf/bench/buffer.h"
#include "perf/bench/input.h"
#include "perf/ops/signal.h"
#include "tests/support/convolution.h"
#include "tests/support/threads.h"
#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { COLOURS = 3, CHANNELS = 4 };

extern const op conv2d_op;

static bool parse(const char *text, perf_case *c)
{
    if (!(take_size(&text, &c->batch) && take_word(&text, "x") && take_size(&text, &c->rows) &&
          take_word(&text, "x") && take_size(&text, &c->cols) && c->batch <= INT32_MAX / COLOURS))
        return false;
    c->levels = take_word(&text, "-u8x4") ? RESLA_U8 : take_word(&text, "-u16x4") ? RESLA_U16 : 0;
    c->batch *= COLOURS;
    c->distinct = COLOURS;
    c->dtype = RESLA_F32;
    c->row_major = true;
    c->axes = 2;
    c->mode = CONV_SAME;
    return c->levels && take_word(&text, "-k") && take_size(&text, &c->taps) && !*text;
}

static size_t image_bytes(const perf_case *c)
{
    return bytes_of(c->levels, c->rows * c->cols * CHANNELS);
}

static double bytes(const perf_case *c)
{
    const int64_t images = c->batch / COLOURS;
    return 2 * (double)images * (double)image_bytes(c);
}

static double host_bytes(const perf_case *c)
{
    return conv2d_op.host_bytes(c);
}

static double bound(const perf_case *c)
{
    return conv2d_op.bound(c);
}

/* Noise about mid-grey, in whole levels. */
static resla_matrix generate(const perf_case *c)
{
    const resla_matrix planes = input_new_signals(c);
    const float top = (float)type_highest_level(c->levels);
    float *const entries = planes.data;
    for (int64_t i = 0; i < COLOURS * c->rows * c->cols; i++)
        entries[i] = rintf(fminf(fmaxf(top / 2 + entries[i] * top / 4, 0), top));
    return planes;
}

/* A blur: the taps are positive, and add up to one. */
static resla_matrix new_blur(const perf_case *c)
{
    const resla_matrix filter = input_new_filter(c);
    float *const taps = filter.data;
    double sum = 0;
    for (int64_t i = 0; i < c->taps * c->taps; i++)
        sum += fabsf(taps[i]);
    for (int64_t i = 0; i < c->taps * c->taps; i++)
        taps[i] = (float)(fabsf(taps[i]) / sum);
    return filter;
}

/* What goes in. Alpha is a copy of red. */
static tensor channel_values(const job *j, int64_t channel)
{
    const resla_array plane =
        signal_array(matrix_at(j->input, channel % COLOURS).data, RESLA_F32, 1, j->c->rows, j->c->cols);
    return tensor_of(&plane);
}

static resla_array channel_of(const perf_case *c, void *image, int64_t channel)
{
    return (resla_array){element_at(image, c->levels, channel), c->levels, 0, 3, {1, c->rows, c->cols},
                         {0, c->cols * CHANNELS, CHANNELS}};
}

static resla_status upload_images(const job *j, char *to)
{
    void *image = must_alloc(1, image_bytes(j->c));
    for (int channel = 0; channel < CHANNELS; channel++) {
        const resla_array view = channel_of(j->c, image, channel);
        tensor values = channel_values(j, channel);
        tensor_store(&view, &values);
        tensor_free(&values);
    }
    resla_status status = RESLA_OK;
    for (int64_t i = 0; i < j->c->batch / COLOURS && status == RESLA_OK; i++)
        status = job_copy(j, to + (size_t)i * image_bytes(j->c), image, image_bytes(j->c));
    free(image);
    return status;
}

static resla_status open_planned(job *j)
{
    const perf_case *c = j->c;
    signal_state *s = j->state;
    s->filter = new_blur(c);
    s->in = s->out =
        resla_array_rowmajor(NULL, c->levels, 4, (int64_t[]){c->batch / COLOURS, c->rows, c->cols, CHANNELS});
    s->taps = resla_array_rowmajor(s->filter.data, RESLA_F32, 4, (int64_t[]){1, c->taps, c->taps, 1});
    TRY(job_alloc(j, &s->in.data, (size_t)bytes(c) / 2));
    TRY(job_alloc(j, &s->out.data, (size_t)bytes(c) / 2));
    TRY(upload_images(j, s->in.data));
    TRY(j->b->on->fill(s->out.data, 0xff, (size_t)bytes(c) / 2));
    conv_options options;
    conv_options_init(&options);
    options.method = j->b->options.method;
    options.flags = CONV_CALLER_WORKSPACE;
    options.border = CONV_BORDER_REPLICATE;
    options.channel_axis = -1;
    options.passed_channels = 1 << COLOURS;
    TRY(from_resla(j->ctx, conv_plan_create(j->ctx, &s->convolution, &s->in, &s->taps, &s->out, 2,
                                            (int[]){1, 2}, CONV_SAME, &options)));
    TRY(job_take_workspace(j, conv_plan_workspace_size(s->convolution)));
    j->method = conv_plan_method(s->convolution);
    return from_resla(j->ctx, conv_plan_set_filter(s->convolution, &s->taps, NULL, 0));
}

static resla_status run(const void *opened)
{
    return conv2d_op.run(opened);
}

typedef struct sample {
    const job *j;
    void *image; /* on the host */
} sample;

/* The most by which an output is further from its exact sum than rounding explains, in eps of the highest
 * level. Alpha has no such allowance. */
static double channel_error(const void *argument, int64_t channel)
{
    const sample *s = argument;
    const perf_case *c = s->j->c;
    const resla_array view = channel_of(c, s->image, channel),
                      taps = signal_array(signals_of(s->j)->filter.data, RESLA_F32, 1, c->taps, c->taps);
    tensor in = channel_values(s->j, channel), filter = tensor_of(&taps), found = tensor_of(&view);
    tensor wanted = channel == COLOURS
                        ? channel_values(s->j, channel)
                        : exact_convolution(&(convolution){
                              &in, &filter, {2, {1, 2}}, CONV_SAME, false, CONV_BORDER_REPLICATE});
    long double worst = 0;
    for (int64_t i = 0; i < c->rows * c->cols; i++)
        worst = fmaxl(worst, fabsl(creall(found.at[i] - wanted.at[i])) - (channel == COLOURS ? 0 : 0.5));
    tensor_free(&wanted);
    tensor_free(&found);
    tensor_free(&filter);
    tensor_free(&in);
    return (double)worst / type_highest_level(c->levels) / type_eps(RESLA_F32);
}

/* Every output of the last image. */
static resla_status judge(const job *j, accuracy *found)
{
    const size_t size = image_bytes(j->c);
    const sample s = {j, must_alloc(1, size)};
    const resla_status status =
        job_copy(j, s.image, (char *)signals_of(j)->out.data + (size_t)bytes(j->c) / 2 - size, size);
    if (status == RESLA_OK)
        found->error = threads_for(CHANNELS, channel_error, &s);
    free(s.image);
    return status;
}

static void close_planned(job *j)
{
    conv2d_op.close(j);
}

static resla_status race(struct row *r, job *j)
{
    return conv2d_op.measure(r, j);
}

const op image_op = {
    .name = "image",
    .usage =
        "BATCHxROWSxCOLS-u8x4-kK, or u16x4: conv2d of RGBA pixels, with replicated borders and alpha passed",
    .parse = parse,
    .bytes = bytes,
    .generate = generate,
    .state_size = sizeof(signal_state),
    .open = open_planned,
    .run = run,
    .judge = judge,
    .close = close_planned,
    .host_bytes = host_bytes,
    .bound = bound,
    .measure = race,
    .optional = true,
};
