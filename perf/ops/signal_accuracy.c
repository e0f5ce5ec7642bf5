#include "perf/ops/signal_accuracy.h"

#include "perf/bench/buffer.h"
#include "tests/support/convolution.h"
#include "tests/support/fourier.h"
#include "tests/support/threads.h"
#include <stdlib.h>

typedef struct sample {
    const job *j;
    resla_array found; /* on the host */
} sample;

static tensor tensor_of_matrix(const resla_matrix *a, int64_t b, const perf_case *c)
{
    const resla_array one = in_planes(signal_array(matrix_at(a, b).data, a->dtype, 1, a->rows, a->cols), c);
    return tensor_of(&one);
}

static tensor exact_result(const job *j, const tensor *in, extents shape)
{
    const int first = shape.ndim - j->c->axes;
    const axis_list axes = {j->c->axes, {first, first + 1, first + 2}};
    if (j->c->cosines)
        return exact_cosines(in, axes, (cosine_kind){.type = j->c->cosines, .direction = FFT_FORWARD});
    if (!j->c->mode)
        return exact_fft(in, shape, axes, !type_is_complex(j->c->dtype), FFT_FORWARD, FFT_NORM_BACKWARD);
    tensor filter = tensor_of_matrix(&signals_of(j)->filter, 0, j->c);
    const tensor result =
        exact_convolution(&(convolution){in, &filter, axes, j->c->mode, false, CONV_BORDER_ZERO});
    tensor_free(&filter);
    return result;
}

static double judge(const void *argument, int64_t i)
{
    const sample *s = argument;
    resla_array one = s->found;
    one.data = element_at(one.data, one.dtype, i * one.strides[0]);
    one.shape[0] = 1;
    one = in_planes(one, s->j->c);
    tensor in = tensor_of_matrix(s->j->input, case_sample(s->j->c, i) % s->j->input->batch, s->j->c),
           found = tensor_of(&one);
    tensor wanted = exact_result(s->j, &in, found.shape);
    const double error = tensor_distance(&found, &wanted) / tensor_norm(&wanted) / type_eps(one.dtype);
    tensor_free(&wanted);
    tensor_free(&found);
    tensor_free(&in);
    return error;
}

resla_status signal_accuracy(const job *j, const resla_array *result, double *error)
{
    sample s = {j, *result};
    const resla_dtype dtype = result->dtype;
    const int64_t stride = result->strides[0];
    const size_t bytes = bytes_of(dtype, (result->shape[1] - 1) * result->strides[1] + result->shape[2]);
    s.found.data = must_alloc(j->c->distinct * stride, resla_dtype_size(dtype));
    resla_status status = RESLA_OK;
    for (int64_t i = 0; i < j->c->distinct && status == RESLA_OK; i++)
        status = resla_copy(j->b->ctx, element_at(s.found.data, dtype, i * stride),
                            element_at(result->data, dtype, case_sample(j->c, i) * stride), bytes);
    if (status == RESLA_OK)
        *error = threads_for(j->c->distinct, judge, &s);
    free(s.found.data);
    return from_resla(j->b->ctx, status);
}
