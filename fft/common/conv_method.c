#include "fft/common/conv_method.h"

#include "runtime/base/layout.h"

#include <strings.h>

const conv_method *conv_method_named(const conv_method *const *table, const char *name)
{
    while (*table && strcasecmp((*table)->name, name) != 0)
        ++table;
    return *table;
}

void conv_method_improve(conv_solver *best, double *cycles, conv_candidates among,
                         const conv_problem *problem)
{
    conv_problem plain;
    const bool adapts = !conv_is_plain(problem) && conv_plain_problem(&plain, problem);
    for (const conv_method *const *m = among.table; *m; ++m) {
        if (among.name && strcasecmp((*m)->name, among.name) != 0)
            continue;
        const double own = (*m)->cycles(problem, among.caps);
        const double adapted = adapts ? (*m)->cycles(&plain, among.caps) +
                                            conv_adapter_cycles(among.adapter, problem, among.caps)
                                      : INFINITY;
        if (fmin(own, adapted) < *cycles)
            *best = own <= adapted
                        ? (conv_solver){*m, .problem = *problem}
                        : (conv_solver){*m, .problem = plain, .adapter = among.adapter, .given = *problem};
        *cycles = fmin(*cycles, fmin(own, adapted));
    }
}

/* The arrays between the passes take the first pieces of the workspace. One that is not needed is NULL. */
typedef struct pieces {
    void *extended, *sums;
} pieces;

static pieces partition(const conv_solver *solver, workspace_layout *room)
{
    const conv_problem *p = &solver->problem;
    pieces at = {0};
    if (conv_extends_input(&solver->given))
        at.extended = layout_take(room, p->signals, conv_entries(p), resla_dtype_size(p->dtype));
    if (solver->given.out_type != p->dtype)
        at.sums = layout_take(room, p->signals, conv_outputs(p), resla_dtype_size(p->dtype));
    return at;
}

resla_status conv_solver_create(conv_solver *solver, device *gpu)
{
    TRY(solver->method->create(solver, gpu));
    if (!solver->adapter)
        return RESLA_OK;
    workspace_layout room = {NULL, 0};
    (void)partition(solver, &room);
    (void)layout_take_rest(&room, solver->workspace_size);
    solver->workspace_size = room.size;
    solver->in_alignment *= !conv_extends_input(&solver->given);
    solver->out_alignment *= solver->given.out_type == solver->given.dtype;
    return RESLA_OK;
}

static void run_pass(const conv_solver *solver, device *gpu, bool finishes, const void *in, void *between,
                     void *out)
{
    conv_pass pass = conv_pass_of(&solver->given, finishes);
    pass.in = in, pass.between = between, pass.out = out;
    solver->adapter->run(gpu, &pass);
}

resla_status conv_solver_run(const conv_solver *solver, device *gpu, const void *in, const void *prepared,
                             void *out, void *workspace)
{
    if (!solver->adapter)
        return solver->method->run(solver, gpu, in, prepared, out, workspace);
    workspace_layout room = {workspace, 0};
    const pieces at = partition(solver, &room);
    if (at.extended)
        run_pass(solver, gpu, false, in, at.extended, out);
    TRY(solver->method->run(solver, gpu, at.extended ? at.extended : in, prepared, at.sums ? at.sums : out,
                            layout_take_rest(&room, 0)));
    if (conv_finishes_output(&solver->given))
        run_pass(solver, gpu, true, in, at.sums, out);
    return RESLA_OK;
}
