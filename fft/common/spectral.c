/* The filter is rotated so that the output starts at entry 0. A correlation multiplies by the conjugate of
 * the spectrum, so nothing is reversed. */
#include "fft/common/spectral.h"

#include "fft/common/conv_arrays.h"
#include "fft/common/fft_route.h"
#include "runtime/base/layout.h"

#include <stdlib.h>

/* A problem is refused if its padded points > MAX_POINTS. */
#define MAX_POINTS 0x1p54

typedef struct spectral {
    const engine *on;
    spectral_shape shape;
    conv_arrays given;
    resla_array padded, spectrum; /* which are one array if the data is complex */
    resla_array padded_filter, prepared;
    fft_route of_filter, forward, inverse;
} spectral;

static int64_t next_smooth(int64_t least)
{
    int64_t best = INT64_MAX;
    for (int64_t sevens = 1; sevens < 2 * least; sevens *= 7)
        for (int64_t fives = sevens; fives < 2 * least; fives *= 5)
            for (int64_t odd = fives; odd < 2 * least; odd *= 3)
                best = min64(best, doubled_to(odd, least));
    return best;
}

/* What wraps round must miss the outputs that are wanted. Real transforms are faster at even lengths. */
static int64_t padded_length(const conv_problem *p, const conv_axis *a, const engine *on)
{
    const int64_t least =
        p->wraps ? a->length + a->taps - 1
                 : max64(a->taps, max64(a->length + a->taps - 1 - a->offset, a->offset + a->outputs));
    if ((p->wraps || least == a->length) && length_is_smooth(a->length))
        return a->length;
    const bool contiguous = a == &p->x, halved = contiguous && !dtype_is_complex(p->dtype);
    const int64_t smooth = halved ? 2 * next_smooth(ceil_div(least, 2)) : next_smooth(least);
    return on->quick_length ? on->quick_length(smooth, p->dtype, contiguous) : smooth;
}

spectral_shape spectral_shape_of(const conv_problem *problem, const engine *on)
{
    spectral_shape shape = {.points = (double)problem->signals};
    for (int i = 0; i < 3; ++i) {
        const conv_axis *a = conv_axis_at(problem, i);
        shape.lengths[i] = padded_length(problem, a, on);
        shape.pads |= shape.lengths[i] != a->length;
        shape.crops |= shape.lengths[i] != a->outputs;
        shape.points *= (double)shape.lengths[i];
    }
    return shape;
}

static resla_array widened(const spectral *s, resla_array a, bool to_spectrum)
{
    for (int i = 0; i < s->given.count; ++i)
        a.shape[i] = s->shape.lengths[i];
    if (to_spectrum && !dtype_is_complex(a.dtype)) {
        a.dtype = dtype_complex(a.dtype);
        a.shape[0] = a.shape[0] / 2 + 1;
    }
    return resla_array_colmajor(NULL, a.dtype, (int)a.ndim, a.shape);
}

typedef struct pieces {
    void *padded, *spectrum, *rest;
} pieces;

static pieces partition(const spectral *s, workspace_layout *room, bool for_filter)
{
    const bool real = !dtype_is_complex(s->padded.dtype);
    const fft_route *larger =
        s->forward.workspace_size > s->inverse.workspace_size ? &s->forward : &s->inverse;
    pieces at = {0};
    if (!for_filter)
        at.padded = at.spectrum = layout_take(room, 1, 1, array_bytes(&s->spectrum));
    if (real && (for_filter || s->shape.pads || s->shape.crops))
        at.padded = layout_take(room, 1, 1, array_bytes(for_filter ? &s->padded_filter : &s->padded));
    at.rest = layout_take(room, 1, 1, (for_filter ? &s->of_filter : larger)->workspace_size);
    return at;
}

static resla_status create_routes(spectral *s, device *gpu)
{
    const bool complex = dtype_is_complex(s->padded.dtype), pads = s->shape.pads, crops = s->shape.crops;
    const unsigned axes = (1U << s->given.count) - 1;
    const fft_problem of_filter = {s->padded_filter, s->prepared,         axes, 0, -1, 1,
                                   complex,          .spends_input = true};
    const fft_problem forward = {
        pads ? s->padded : s->given.in, s->spectrum, axes, 0, -1, 1, complex && pads, .spends_input = pads};
    const fft_problem inverse = {
        s->spectrum, crops ? s->padded : s->given.out, axes, 0, 1, 1, complex && crops, .spends_input = true};
    TRY(fft_route_create(&s->of_filter, s->on, &of_filter, gpu));
    TRY(fft_route_create(&s->forward, s->on, &forward, gpu));
    return fft_route_create(&s->inverse, s->on, &inverse, gpu);
}

resla_status spectral_create(conv_solver *solver, const engine *on, device *gpu)
{
    const spectral_shape shape = spectral_shape_of(&solver->problem, on);
    if (shape.points > MAX_POINTS)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY,
                    "the workspace for these shapes of in and filter overflows");
    spectral *s = solver->state = malloc(sizeof *s);
    if (!s)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
    *s = (spectral){on, shape, .given = conv_arrays_of(&solver->problem)};
    s->padded = widened(s, s->given.in, false);
    s->spectrum = widened(s, s->given.in, true);
    s->padded_filter = widened(s, s->given.filter, false);
    s->prepared = widened(s, s->given.filter, true);
    const resla_status status = create_routes(s, gpu);
    if (status != RESLA_OK) {
        spectral_destroy(solver, gpu);
        return status;
    }
    workspace_layout room = {NULL, 0}, calls[2] = {room, room};
    (void)partition(s, &calls[0], false);
    (void)partition(s, &calls[1], true);
    layout_share(&room, calls, 2);
    solver->workspace_size = room.size;
    solver->prepared_size = array_bytes(&s->prepared);
    solver->held_size =
        sizeof *s + s->of_filter.plan.held_size + s->forward.plan.held_size + s->inverse.plan.held_size;
    solver->in_alignment = shape.pads ? 0 : s->forward.in_alignment;
    solver->out_alignment = shape.crops ? 0 : s->inverse.out_alignment;
    return RESLA_OK;
}

void spectral_destroy(conv_solver *solver, device *gpu)
{
    (void)gpu;
    spectral *s = solver->state;
    fft_route_destroy(&s->of_filter);
    fft_route_destroy(&s->forward);
    fft_route_destroy(&s->inverse);
    free(s);
}

double spectral_points(const conv_solver *solver)
{
    const spectral *s = solver->state;
    return (double)s->shape.lengths[0] * (double)s->shape.lengths[1] * (double)s->shape.lengths[2];
}

resla_status spectral_set_filter(const conv_solver *solver, device *gpu, const void *filter, void *prepared,
                                 void *workspace)
{
    const spectral *s = solver->state;
    const pieces at = partition(s, &(workspace_layout){workspace, 0}, true);
    const resla_array padded =
        array_at(s->padded_filter, s->of_filter.problem.in_place ? prepared : at.padded);
    s->on->copy(gpu, &padded, NULL, 0);
    for (int corner = 0; corner < 1 << s->given.count; ++corner) {
        resla_array to = padded, from = array_at(s->given.filter, filter);
        for (int i = 0; i < s->given.count; ++i) {
            const conv_axis *a = conv_axis_at(&solver->problem, i);
            const int64_t origin = solver->problem.flips ? a->taps - 1 - a->offset : a->offset;
            const bool before = corner >> i & 1;
            from = before ? array_slice(from, i, 0, origin) : array_slice(from, i, origin, a->taps - origin);
            to = array_slice(to, i, before ? padded.shape[i] - origin : 0, from.shape[i]);
        }
        s->on->copy(gpu, &to, &from, 1 / spectral_points(solver));
    }
    return fft_route_run(&s->of_filter, gpu, padded.data, prepared, at.rest);
}

static resla_array corner_like(resla_array whole, const resla_array *part)
{
    for (int i = 0; i < whole.ndim; ++i)
        whole.shape[i] = part->shape[i];
    return whole;
}

static void copy_along(const engine *on, device *gpu, resla_array a, int axis, int64_t to, int64_t from,
                       int64_t count)
{
    const resla_array target = array_slice(a, axis, to, count), source = array_slice(a, axis, from, count);
    on->copy(gpu, &target, &source, 1);
}

/* Then along each axis in turn: zeros, between what a periodic input has after its end and before its start.
 */
void spectral_pad(const conv_solver *solver, device *gpu, const void *in, void *padded)
{
    const spectral *s = solver->state;
    const resla_array given = array_at(s->given.in, in);
    resla_array filled = corner_like(array_at(s->padded, padded), &given);
    s->on->copy(gpu, &filled, &given, 1);
    for (int i = 0; i < s->given.count; ++i) {
        const conv_axis *a = conv_axis_at(&solver->problem, i);
        const int64_t whole = filled.shape[i] = s->padded.shape[i];
        const bool extends = solver->problem.wraps && whole > a->length;
        const int64_t after = extends ? a->offset : 0, before = extends ? a->taps - 1 - a->offset : 0;
        const resla_array zeros =
            array_slice(filled, i, a->length + after, whole - a->length - after - before);
        s->on->copy(gpu, &zeros, NULL, 0);
        copy_along(s->on, gpu, filled, i, a->length, 0, after);
        copy_along(s->on, gpu, filled, i, whole - before, a->length - before, before);
    }
}

resla_array spectral_padded(const conv_solver *solver, void *workspace)
{
    const spectral *s = solver->state;
    return array_at(s->padded,
                    s->shape.pads ? partition(s, &(workspace_layout){workspace, 0}, false).padded : NULL);
}

resla_status spectral_run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                          void *out, void *workspace)
{
    void *padded = spectral_padded(solver, workspace).data;
    if (padded)
        spectral_pad(solver, gpu, in, padded);
    return spectral_run_padded(solver, gpu, in, prepared, out, workspace);
}

resla_status spectral_run_padded(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                                 void *out, void *workspace)
{
    const spectral *s = solver->state;
    const pieces at = partition(s, &(workspace_layout){workspace, 0}, false);
    TRY(fft_route_run(&s->forward, gpu, s->shape.pads ? at.padded : (void *)in, at.spectrum, at.rest));

    const resla_array spectrum = array_at(s->spectrum, at.spectrum);
    resla_array factors = corner_like(array_at(s->prepared, prepared), &spectrum);
    for (int i = 0; i < factors.ndim; ++i)
        factors.strides[i] *= s->prepared.shape[i] > 1;
    s->on->multiply(gpu, &spectrum, &factors, solver->problem.flips);

    TRY(fft_route_run(&s->inverse, gpu, at.spectrum, s->shape.crops ? at.padded : out, at.rest));
    const resla_array result = array_at(s->given.out, out);
    const resla_array wanted = corner_like(array_at(s->padded, at.padded), &result);
    if (s->shape.crops)
        s->on->copy(gpu, &result, &wanted, 1);
    return RESLA_OK;
}
