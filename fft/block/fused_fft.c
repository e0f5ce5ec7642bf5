/* A transform as a series of steps along its axes, each of which is a pass on the chip or a long cosine. The
 * first reads the input and the last writes the output. Between them the data is in the output if it can be,
 * and otherwise in the workspace. */
#include "fft/block/fused_fft.h"

#include "fft/block/long_cosine.h"
#include "fft/block/pass.h"
#include "fft/common/cycles.h"
#include "fft/fft.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct step {
    fft_problem problem;
    bool is_long, writes_spare;
    block_pass pass;
    long_cosine cosine;
} step;

typedef struct series {
    int count;
    step steps[MAX_RANK];
    double cycles;
    bool has_spare;
    resla_array between, out;
    size_t step_size; /* of workspace */
} series;

static double points_in(const fft_problem *p, unsigned axes)
{
    double points = 1;
    for (int i = 0; i < p->out.ndim; ++i)
        points *= axes >> i & 1 ? (double)fft_signal(p)->shape[i] : 1;
    return points;
}

/* The step along these axes, which may be the first that a forward transform takes and may be the last.
 * Making real data goes the other way. */
static step step_along(const series *s, const fft_problem *p, unsigned axes, bool first, bool last)
{
    const bool reads_input = fft_makes_real(p) ? last : first, ends = fft_makes_real(p) ? first : last;
    step made = {*p, .writes_spare = s->has_spare && (!ends || (reads_input && p->in_place))};
    made.problem.axes = axes;
    made.problem.in = reads_input ? p->in : s->between;
    made.problem.out = ends && !made.writes_spare ? p->out : s->between;
    if (ends && made.writes_spare)
        made.problem.out = array_packed(p->out, array_order(&p->out));
    if (!fft_is_halved(p))
        made.problem.last = __builtin_ctz(axes);
    return made;
}

/* The halved axis first, and then from the fastest. */
static int list_axes(const fft_problem *p, unsigned axes[MAX_RANK])
{
    const axis_order order = array_order(&p->out);
    int count = 0;
    if (fft_is_halved(p))
        axes[count++] = 1U << p->last;
    for (int i = 0; i < p->out.ndim; ++i)
        if (p->axes >> order.at[i] & 1 && p->out.shape[order.at[i]] > 1 &&
            !(fft_is_halved(p) && order.at[i] == p->last))
            axes[count++] = 1U << order.at[i];
    return count;
}

/* Every step has a share of the factor, so that none leaves the range. All but the last are exact. */
static void share_scale(series *s, const fft_problem *p)
{
    double rest = p->scale;
    for (step *own = s->steps; own < s->steps + s->count; ++own) {
        const double share = log(points_in(p, own->problem.axes)) / log(points_in(p, p->axes));
        own->problem.scale = own + 1 < s->steps + s->count ? exp2(round(log2(p->scale) * share)) : rest;
        rest /= own->problem.scale;
    }
}

/* A factor that is shared out among steps keeps them all in range only if it is 1 or divides by the points.
 */
static bool needs_one_step(const fft_problem *p)
{
    return p->basis == BASIS_FOURIER && p->scale != 1 && p->scale * points_in(p, p->axes) > 1.25;
}

/* With `caps` NULL, every step is long. A pass takes as many axes as fit, if that is faster or is needed. */
static void plan_steps(series *s, const fft_problem *p, const device_caps *caps)
{
    unsigned axes[MAX_RANK] = {0};
    const int count = list_axes(p, axes);
    const resla_array *spectrum = fft_makes_real(p) ? &p->in : &p->out;
    const bool clashes = p->in_place && (fft_is_halved(p) || !arrays_lie_alike(&p->in, &p->out));
    *s = (series){.has_spare = clashes || (fft_makes_real(p) && count > 1), .out = p->out};
    s->between = s->has_spare ? array_packed(*spectrum, array_order(&p->out)) : p->out;
    for (int first = 0, end = 1; first < count; first = end++) {
        step best = step_along(s, p, axes[first], first == 0, end == count);
        double cycles = caps ? pass_cycles(&best.problem, caps) : INFINITY;
        for (; end < count && caps; ++end) {
            const step more = step_along(s, p, best.problem.axes | axes[end], first == 0, end + 1 == count),
                       next = step_along(s, p, axes[end], false, end + 1 == count);
            const double together = pass_cycles(&more.problem, caps);
            if (!(together < (needs_one_step(p) ? INFINITY : cycles + pass_cycles(&next.problem, caps))))
                break;
            best = more, cycles = together;
        }
        best.is_long = isinf(cycles);
        s->cycles += best.is_long && p->basis != BASIS_FOURIER ? 0 : cycles;
        s->steps[s->count++] = best;
    }
    if (fft_makes_real(p)) {
        const step halved = s->steps[0];
        s->steps[0] = s->steps[s->count - 1], s->steps[s->count - 1] = halved;
    }
    share_scale(s, p);
}

/* The last step's result is in the workspace if it would have overwritten its own input. */
static bool copies_at_end(const series *s)
{
    return s->steps[s->count - 1].writes_spare;
}

static double fused_cycles(const fft_problem *p, const device_caps *caps)
{
    if (points_in(p, p->axes) == 1 || (fft_is_halved(p) && fft_signal(p)->shape[p->last] == 1))
        return INFINITY;
    series s;
    plan_steps(&s, p, caps);
    const double copy = copies_at_end(&s) ? overlapped_cycles(0, 2 * (double)array_bytes(&p->out), caps) : 0;
    return s.cycles > 0 && (s.count == 1 || !needs_one_step(p)) ? s.cycles + copy : INFINITY;
}

static double long_cycles(const fft_problem *p, const device_caps *caps)
{
    (void)caps;
    return p->basis != BASIS_FOURIER && p->axes ? DBL_MAX : INFINITY;
}

static void *partition(const series *s, workspace_layout *room, void **spare)
{
    *spare = layout_take(room, 1, s->steps[0].writes_spare, array_bytes(&s->between));
    return layout_take(room, 1, 1, s->step_size);
}

static resla_status create(fft_solver *solver, device *gpu)
{
    series *s = solver->state = malloc(sizeof *s);
    if (!s)
        return out_of_host_memory(gpu->error);
    const fft_problem *p = &solver->problem;
    plan_steps(s, p, solver->method == &fused_fft_method ? &gpu->caps : NULL);
    solver->held_size = sizeof *s;
    for (step *own = s->steps; own < s->steps + s->count; ++own) {
        TRY(own->is_long ? long_cosine_create(&own->cosine, &own->problem, gpu)
                         : pass_create(&own->pass, &own->problem, gpu));
        s->step_size = (size_t)max64((int64_t)s->step_size, (int64_t)own->cosine.workspace_size);
        solver->held_size +=
            own->pass.tables.size + own->cosine.tables.size + own->cosine.route.plan.held_size;
    }
    workspace_layout room = {NULL, 0};
    (void)partition(s, &room, &(void *){NULL});
    solver->workspace_size = room.size;
    solver->in_alignment = dtype_is_complex(p->in.dtype) ? resla_dtype_size(p->in.dtype) : 0;
    solver->out_alignment =
        dtype_is_complex(p->out.dtype) && !copies_at_end(s) ? resla_dtype_size(p->out.dtype) : 0;
    solver->ignores_sharing = s->steps[0].writes_spare;
    return RESLA_OK;
}

static void destroy(void *state, device *gpu)
{
    series *s = state;
    for (step *own = s->steps; own < s->steps + s->count; ++own) {
        tables_destroy(&own->pass.tables, gpu);
        long_cosine_destroy(&own->cosine, gpu);
    }
    free(s);
}

static resla_status run(const void *state, device *gpu, void *in, void *out, void *workspace)
{
    const series *s = state;
    void *spare = NULL, *rest = partition(s, &(workspace_layout){workspace, 0}, &spare);
    for (const step *own = s->steps; own < s->steps + s->count; ++own) {
        void *to = own->writes_spare ? spare : out;
        if (own->is_long)
            TRY(long_cosine_run(&own->cosine, gpu, in, to, rest));
        else
            pass_run(&own->pass, gpu, in, to);
        in = to;
    }
    const resla_array result = array_at(s->out, out),
                      made = array_at(s->steps[s->count - 1].problem.out, spare);
    if (copies_at_end(s))
        gpu_engine.copy(gpu, &result, &made, 1);
    return RESLA_OK;
}

static void describe(const void *state, bool in_moved, bool out_moved, message *to)
{
    const series *s = state;
    for (const step *own = s->steps; own < s->steps + s->count; ++own) {
        const unsigned axes = own->problem.axes;
        message_append(to, own == s->steps ? "; " : ", then ");
        if (axes & (axes - 1))
            message_append(to, "%d axes", __builtin_popcount(axes));
        else
            message_append(to, "axis %d", __builtin_ctz(axes));
        if (own->is_long)
            message_append(to, " by copies around cuFFT");
        else if (own->pass.kind == PASS_CHIRP)
            message_append(to, " in one pass of Bluestein's, with %d points", own->pass.job.f.points.by);
        else
            message_append(to, " in one pass");
    }
    fft_describe_copies(in_moved, out_moved || copies_at_end(s), to);
}

const fft_method fused_fft_method = {
    .name = "fused",
    .title = "fused kernels",
    .limits =
        "an axis must have 2 to 16384 points, or 8192 with a prime factor above 7; half that in double, and "
        "fewer down columns or with little shared memory. FFT_NORM_ORTHO needs the axes to fit together",
    .cycles = fused_cycles,
    .create = create,
    .destroy = destroy,
    .run = run,
    .describe = describe};

const fft_method cufft_cosine_method = {.name = "cufft",
                                        .title = "cuFFT",
                                        .cycles = long_cycles,
                                        .create = create,
                                        .destroy = destroy,
                                        .run = run,
                                        .describe = describe};
