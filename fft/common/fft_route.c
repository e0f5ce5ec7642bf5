#include "fft/common/fft_route.h"

#include "runtime/base/layout.h"
#include "runtime/base/overlap.h"

#include <float.h>
#include <stdlib.h>

static bool is_real(const resla_array *a)
{
    return !dtype_is_complex(a->dtype);
}

static int64_t item_count(const fft_problem *p)
{
    const pairing batch = arrays_batch(&p->out, &p->in, p->axes);
    return pairing_count(&batch);
}

/* The points along the last axis. */
static int64_t last_length(const fft_problem *p)
{
    return (is_real(&p->out) ? &p->out : &p->in)->shape[p->last];
}

/* Real data is widened to complex if one point leaves nothing to halve, or if the library would mix items. */
static bool widens(const fft_route *r)
{
    const fft_problem *p = &r->problem;
    const int64_t n = last_length(p);
    return fft_is_halved(p) && (n == 1 || (n % 2 && r->on->pairs_odd_rows && item_count(p) > 1));
}

static resla_array as_library_sees(const fft_route *r, resla_array a)
{
    if (widens(r)) {
        a.dtype = dtype_complex(a.dtype);
        a.shape[r->problem.last] = last_length(&r->problem);
    }
    return a;
}

static bool is_as_given(const resla_array *seen, const resla_array *given, int last)
{
    return seen->dtype == given->dtype && seen->shape[last] == given->shape[last];
}

/* The transformed axes but a halved one, which is the library's last. */
static unsigned whole_axes(const fft_route *r)
{
    return r->problem.axes & ~(r->source.dtype != r->target.dtype ? 1U << r->problem.last : 0);
}

static transform transform_of(const fft_route *r)
{
    const fft_problem *p = &r->problem;
    const resla_array *in = &r->source, *out = &r->target;
    transform job = {in->dtype, out->dtype, p->sign, .batch = arrays_pair(out, in, p->axes), p->basis};
    if (r->source_place == AT_INPUT)
        job.in_place = r->target_place == AT_OUTPUT && p->in_place;
    else
        job.in_place = r->source_place == r->target_place && !transform_is_real(&job);
    const axis_order order = array_order(out);
    for (int64_t i = out->ndim - 1; i >= 0; --i) {
        const int axis = order.at[i];
        if (whole_axes(r) >> axis & 1 && out->shape[axis] > 1)
            job.axes[job.rank++] = (paired_axis){out->shape[axis], in->strides[axis], out->strides[axis]};
    }
    if (transform_is_real(&job))
        job.axes[job.rank++] = (paired_axis){(is_real(in) ? in : out)->shape[p->last], in->strides[p->last],
                                             out->strides[p->last]};
    return job;
}

static bool can_share_memory(const resla_array *in, const resla_array *out, int last)
{
    if (in->dtype == out->dtype)
        return arrays_lie_alike(in, out);
    const resla_array *real = is_real(in) ? in : out, *half = is_real(in) ? out : in;
    for (int i = 0; i < in->ndim; ++i)
        if (i != last && in->shape[i] > 1 && real->strides[i] != 2 * half->strides[i])
            return false;
    return real->strides[last] == 1 && half->strides[last] == 1;
}

/* The library is kept off an array that is mostly gaps. If its pointer turned out to be misaligned, the copy
 * would need the same strides, and so room for all the gaps. */
static bool is_sparse(const resla_array *a)
{
    enum {
        MAX_SPARSITY = 4,     /* sparse if span > MAX_SPARSITY * elements, */
        SMALL_SPAN = 64 << 10 /* unless its bytes <= SMALL_SPAN */
    };
    double span = 1;
    for (int i = 0; i < a->ndim; ++i)
        span += (double)(a->shape[i] - 1) * (double)llabs(a->strides[i]);
    return span > MAX_SPARSITY * (double)array_count(a) &&
           span * (double)resla_dtype_size(a->dtype) > SMALL_SPAN;
}

/* Arrays in the workspace are dense in the given order. Says whether the library can work so. */
static bool try_places(fft_route *r, fft_place source, fft_place target, axis_order order)
{
    const fft_problem *p = &r->problem;
    const resla_array in = as_library_sees(r, p->in), out = as_library_sees(r, p->out);
    r->source_place = source;
    r->target_place = target;
    r->source = source == AT_INPUT ? in : source == AT_OUTPUT ? out : array_packed(in, order);
    r->target = target == AT_OUTPUT ? out : array_packed(out, order);
    r->job = transform_of(r);
    const bool sparse_in = is_sparse(&p->in), sparse_out = is_sparse(&p->out);
    if (source == AT_INPUT && (sparse_in || (p->in_place && sparse_out)))
        return false;
    if (target == AT_OUTPUT && (sparse_out || (p->in_place && sparse_in)))
        return false;
    const bool changes_source = fft_makes_real(p) || p->scale != 1 || (p->orthogonal && p->sign > 0);
    if (source == AT_INPUT && (!is_as_given(&in, &p->in, p->last) ||
                               (changes_source && (!p->spends_input || array_overlaps_itself(&in)))))
        return false;
    if (source == AT_OUTPUT && (in.dtype != out.dtype || p->in_place))
        return false;
    if (target == AT_OUTPUT && !is_as_given(&out, &p->out, p->last))
        return false;
    if (r->job.in_place ? !can_share_memory(&r->source, &r->target, p->last) : r->job.rank == 0)
        return false;
    return r->job.rank == 0 || !r->on->takes || r->on->takes(&r->job);
}

/* The output's order, with the batch moved to the end and a halved axis to the front. */
static axis_order library_order(const fft_problem *p)
{
    const axis_order given = array_order(&p->out);
    const unsigned halved = fft_is_halved(p) ? 1U << p->last : 0;
    const unsigned groups[] = {halved, p->axes & ~halved, ~p->axes};
    axis_order order = {{0}};
    for (int group = 0, count = 0; group < 3; ++group)
        for (int i = 0; i < p->out.ndim; ++i)
            if (groups[group] >> given.at[i] & 1)
                order.at[count++] = given.at[i];
    return order;
}

static void choose_places(fft_route *r)
{
    const axis_order like_in = array_order(&r->problem.in), like_out = array_order(&r->problem.out);
    if (!try_places(r, AT_INPUT, AT_OUTPUT, like_out) && !try_places(r, AT_OUTPUT, AT_OUTPUT, like_out) &&
        !try_places(r, IN_WORKSPACE, AT_OUTPUT, like_out) && !try_places(r, AT_INPUT, IN_WORKSPACE, like_in))
        (void)try_places(r, IN_WORKSPACE, IN_WORKSPACE, library_order(&r->problem));
}

typedef struct pieces {
    resla_array source, target;
    bool *lifted;
    void *work; /* the library's */
} pieces;

static pieces partition(const fft_route *r, workspace_layout *room, void *in, void *out)
{
    pieces at = {array_at(r->source, r->source_place == AT_INPUT ? in : out), array_at(r->target, out), NULL,
                 NULL};
    if (r->source_place == IN_WORKSPACE)
        at.source.data = layout_take(room, 1, 1, array_bytes(&at.source));
    if (r->target_place == IN_WORKSPACE)
        at.target.data = r->job.in_place ? at.source.data : layout_take(room, 1, 1, array_bytes(&at.target));
    if (r->problem.scale != 1)
        at.lifted = layout_take(room, 1, item_count(&r->problem), sizeof *at.lifted);
    at.work = layout_take(room, 1, 1, r->plan.work_size);
    return at;
}

resla_status fft_route_create(fft_route *route, const engine *on, const fft_problem *problem, device *gpu)
{
    *route = (fft_route){.on = on, .problem = *problem};
    choose_places(route);
    if (route->job.rank) {
        const size_t element = complex_size(problem->in.dtype);
        const size_t alignment = on->alignment > element ? on->alignment : element;
        route->in_alignment = route->source_place == AT_INPUT ? alignment : 0;
        route->out_alignment = route->target_place == AT_OUTPUT ? alignment : 0;
        TRY(on->create(&route->plan, &route->job, gpu));
    }
    workspace_layout room = {NULL, 0};
    (void)partition(route, &room, NULL, NULL);
    route->workspace_size = room.size;
    return RESLA_OK;
}

void fft_route_destroy(fft_route *route)
{
    if (route->plan.state)
        route->on->destroy(route->plan.state);
    route->plan.state = NULL;
}

/* The part of one of the library's arrays that the caller's has. */
static resla_array part_like(const fft_route *r, resla_array seen, const resla_array *given)
{
    return array_slice(seen, r->problem.last, 0, given->shape[r->problem.last]);
}

/* The factor comes first, so that no sum is larger than the result. An item so small that this would cost it
 * digits is also multiplied by LIFT, which the result then sheds. */
#define LIFT 0x1p64

static void load_source(const fft_route *r, device *gpu, const resla_array *in, const pieces *at)
{
    const fft_problem *p = &r->problem;
    const resla_array to = part_like(r, at->source, in);
    const bool in_place = r->source_place == AT_INPUT, scales = p->scale != 1;
    const double least = (dtype_is_single(in->dtype) ? FLT_MIN : DBL_MIN) / p->scale / p->scale;
    if (scales && in_place)
        r->on->lift(gpu, &to, in, p->axes, least, LIFT, at->lifted);
    if (scales || !in_place)
        r->on->copy(gpu, &to, in, p->scale);
    if (scales && !in_place)
        r->on->lift(gpu, &to, in, p->axes, least, LIFT * p->scale, at->lifted);
}

/* NumPy transforms the other axes first, and then drops the imaginary parts at frequency zero and at
 * Nyquist's. That is to keep only the Hermitian part of those two planes. */
static void symmetrise_ends(const fft_route *r, device *gpu, resla_array planes)
{
    const int last = r->problem.last;
    const int64_t n = r->target.shape[last];
    planes.shape[last] = n % 2 ? 1 : 2;
    planes.strides[last] *= n / 2;
    r->on->symmetrise(gpu, &planes, r->problem.axes & ~(1U << last));
}

/* A real signal is twice the real part of the transform of its positive frequencies and half of frequency
 * zero. Returns that factor. */
static double fill_widened(const fft_route *r, device *gpu, resla_array source)
{
    const int last = r->problem.last;
    const int64_t n = source.shape[last];
    if (!widens(r) || n == 1)
        return 1;
    const resla_array constant = array_slice(source, last, 0, 1),
                      negative = array_slice(source, last, n / 2 + 1, n / 2);
    r->on->copy(gpu, &constant, &constant, 0.5);
    r->on->copy(gpu, &negative, NULL, 0);
    return 2;
}

/* Of each axis, for an orthogonal transform. */
static void weigh_ends(const fft_route *r, device *gpu, const resla_array *a)
{
    const fft_problem *p = &r->problem;
    for (int i = 0; i < a->ndim && p->orthogonal; ++i) {
        const resla_array end = array_slice(*a, i, p->basis == BASIS_SINE ? a->shape[i] - 1 : 0, 1);
        if (p->axes >> i & 1)
            r->on->copy(gpu, &end, &end, (double)fft_end_weight(p));
    }
}

resla_status fft_route_run(const void *state, device *gpu, void *in, void *out, void *workspace)
{
    const fft_route *route = state;
    const fft_problem *p = &route->problem;
    const engine *on = route->on;
    const resla_array given = array_at(p->in, in), result = array_at(p->out, out);
    const pieces at = partition(route, &(workspace_layout){workspace, 0}, in, out);
    load_source(route, gpu, &given, &at);
    if (p->sign > 0)
        weigh_ends(route, gpu, &at.source);
    if (fft_makes_real(p) && on->symmetrise)
        symmetrise_ends(route, gpu, at.source);
    const double factor = fft_makes_real(p) ? fill_widened(route, gpu, at.source) : 1;
    if (route->job.rank)
        TRY(on->run(route->plan.state, gpu, at.source.data, at.target.data, at.work));
    const resla_array made = part_like(route, at.target, &result);
    if (route->target_place != AT_OUTPUT)
        on->copy(gpu, &result, &made, factor);
    if (p->sign < 0)
        weigh_ends(route, gpu, &result);
    if (p->scale != 1)
        on->lower(gpu, &result, p->axes, 1 / LIFT, at.lifted);
    return RESLA_OK;
}

int fft_route_copies(const engine *on, const fft_problem *problem)
{
    fft_route route = {.on = on, .problem = *problem};
    choose_places(&route);
    return (route.source_place != AT_INPUT || problem->scale != 1) + (route.target_place != AT_OUTPUT);
}

resla_status fft_route_solve(fft_solver *solver, const engine *on, device *gpu)
{
    fft_route *route = solver->state = malloc(sizeof *route);
    if (!route)
        return out_of_host_memory(gpu->error);
    TRY(fft_route_create(route, on, &solver->problem, gpu));
    solver->workspace_size = route->workspace_size;
    solver->held_size = route->plan.held_size;
    solver->in_alignment = route->in_alignment;
    solver->out_alignment = route->out_alignment;
    solver->ignores_sharing = route->source_place == IN_WORKSPACE && route->target_place == IN_WORKSPACE;
    return RESLA_OK;
}

void fft_route_free(void *route, device *gpu)
{
    (void)gpu;
    fft_route_destroy(route);
    free(route);
}

void fft_route_describe(const void *state, bool in_moved, bool out_moved, message *to)
{
    const fft_route *route = state;
    const bool before = in_moved || route->source_place != AT_INPUT;
    const bool after = out_moved || route->target_place != AT_OUTPUT;
    fft_describe_copies(before, after, to);
    if (!before && !after)
        message_append(to, "; straight through");
    if (fft_makes_real(&route->problem) && !widens(route) && route->on->symmetrise)
        message_append(to, ", after a pass over two planes");
    if (route->source_place == AT_INPUT && route->problem.scale != 1)
        message_append(to, ", after a pass to scale");
    if (widens(route))
        message_append(to, ", as complex data");
}
