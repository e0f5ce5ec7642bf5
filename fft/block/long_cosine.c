#include "fft/block/long_cosine.h"

#include "fft/fft.h"

static bool make_twiddles(void *self, workspace_layout *room, bool fills)
{
    long_cosine *c = self;
    const fft_problem *p = &c->problem;
    const bool single = dtype_is_single(p->in.dtype);
    const int64_t n = p->in.shape[p->last];
    c->twiddles.data = take_complex(room, single, n / 2 + 1);
    for (int64_t k = 0; fills && k <= n / 2; ++k)
        table_set(c->twiddles.data, single, k,
                  exact_root((k ? 1 : fft_end_weight(p)) * (p->sign < 0 ? 2 : 1), -p->sign * k, 4 * n));
    return true;
}

static void *partition(const long_cosine *c, workspace_layout *room, resla_array *samples,
                       resla_array *spectrum)
{
    *samples = array_at(c->samples, layout_take(room, 1, 1, array_bytes(&c->samples)));
    *spectrum = array_at(c->spectrum, layout_take(room, 1, 1, array_bytes(&c->spectrum)));
    return layout_take(room, 1, 1, c->route.workspace_size);
}

resla_status long_cosine_create(long_cosine *made, const fft_problem *problem, device *gpu)
{
    const axis_order order = array_order(&problem->out);
    const int axis = problem->last;
    resla_array half = problem->out;
    half.dtype = dtype_complex(half.dtype);
    half.shape[axis] = half.shape[axis] / 2 + 1;
    *made = (long_cosine){*problem, array_packed(problem->out, order), array_packed(half, order),
                          .twiddles = half};
    for (int i = 0; i < half.ndim; ++i)
        made->twiddles.strides[i] = i == axis;
    const bool forward = problem->sign < 0;
    const fft_problem real = {forward ? made->samples : made->spectrum,
                              forward ? made->spectrum : made->samples,
                              problem->axes,
                              axis,
                              problem->sign,
                              problem->scale,
                              .spends_input = true};
    TRY(fft_route_create(&made->route, &gpu_engine, &real, gpu));
    workspace_layout room = {NULL, 0};
    (void)partition(made, &room, &half, &half);
    made->workspace_size = room.size;
    return tables_create(&made->tables, gpu, make_twiddles, made);
}

void long_cosine_destroy(long_cosine *c, device *gpu)
{
    fft_route_destroy(&c->route);
    tables_destroy(&c->tables, gpu);
}

/* `count` entries of the axis, `step` apart. */
static resla_array stepped(const long_cosine *c, resla_array a, int64_t first, int64_t step, int64_t count)
{
    a = array_slice(a, c->problem.last, first, count);
    a.strides[c->problem.last] *= step;
    return a;
}

static resla_array part_of(resla_array a, int part)
{
    a = array_real_parts(a);
    a.data = (char *)a.data + (size_t)part * resla_dtype_size(a.dtype);
    return a;
}

/* Copies to the workspace if `loads`, and otherwise from it. */
static void exchange(device *gpu, bool loads, resla_array own, resla_array given, double sign)
{
    gpu_engine.copy(gpu, loads ? &own : &given, loads ? &given : &own, sign);
}

static void exchange_samples(const long_cosine *c, device *gpu, bool loads, resla_array own,
                             resla_array given)
{
    const int64_t n = own.shape[c->problem.last], odd = n / 2;
    exchange(gpu, loads, stepped(c, own, 0, 1, n - odd), stepped(c, given, 0, 2, n - odd), 1);
    exchange(gpu, loads, stepped(c, own, n - odd, 1, odd), stepped(c, given, 2 * odd - 1, -2, odd),
             c->problem.basis == BASIS_SINE ? -1 : 1);
}

/* Frequency k, twiddled, is cosine k less i times cosine n - k. */
static void exchange_cosines(const long_cosine *c, device *gpu, bool loads, resla_array own,
                             resla_array given)
{
    const int64_t n = given.shape[c->problem.last], upper = loads ? n / 2 : (n - 1) / 2;
    const resla_array first = stepped(c, part_of(own, 1), 0, 1, 1);
    if (c->problem.basis == BASIS_SINE)
        given = stepped(c, given, n - 1, -1, n);
    if (loads)
        gpu_engine.copy(gpu, &first, NULL, 0);
    exchange(gpu, loads, part_of(own, 0), stepped(c, given, 0, 1, n / 2 + 1), 1);
    exchange(gpu, loads, stepped(c, part_of(own, 1), 1, 1, upper), stepped(c, given, n - 1, -1, upper), -1);
}

resla_status long_cosine_run(const long_cosine *c, device *gpu, const void *in, void *out, void *workspace)
{
    const fft_problem *p = &c->problem;
    resla_array samples, spectrum;
    void *rest = partition(c, &(workspace_layout){workspace, 0}, &samples, &spectrum);
    if (p->sign < 0) {
        exchange_samples(c, gpu, true, samples, array_at(p->in, in));
        TRY(fft_route_run(&c->route, gpu, samples.data, spectrum.data, rest));
        gpu_engine.multiply(gpu, &spectrum, &c->twiddles, false);
        exchange_cosines(c, gpu, false, spectrum, array_at(p->out, out));
        return RESLA_OK;
    }
    exchange_cosines(c, gpu, true, spectrum, array_at(p->in, in));
    gpu_engine.multiply(gpu, &spectrum, &c->twiddles, false);
    TRY(fft_route_run(&c->route, gpu, spectrum.data, samples.data, rest));
    exchange_samples(c, gpu, false, samples, array_at(p->out, out));
    return RESLA_OK;
}
