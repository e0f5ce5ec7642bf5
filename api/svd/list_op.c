/* Entries in other memory have staging buffers in the workspace. The card's table holds their addresses, so
 * it is then uploaded for each call. */
#include "api/svd/list_op.h"

#include "api/pipeline/execute.h"
#include "api/svd/list_check.h"
#include "host_fallback/svd/host_list.h"
#include "runtime/device/arena.h"
#include "runtime/transfer/staging.h"
#include "solver/common/svd_work.h"
#include "solver/list/list.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct list_state {
    svd_operands *near; /* the entries in the executor's memory, as of the latest call */
    size_t staging_size;
    host_list host;
    solver_list gpu;
} list_state;

/* Each entry in host memory makes a trip of its own. */
static double gpu_gain(const problem *call)
{
    const list_parameters *list = call->parameters;
    double gain = 0;
    for (int64_t i = 0; i < list->count; ++i) {
        const svd_shape shape = shape_of(&list->entries[i]);
        gain += shape_gain(&shape) / (double)list->count;
    }
    return svd_gain(call, gain);
}

/* Gives the staged views their staging buffers, and if the room has a base, loads the inputs or stores the
 * outputs. */
static resla_status stage(const list_state *s, const problem *p, workspace_layout *room, bool stores)
{
    const list_parameters *list = p->parameters;
    for (int64_t place = 0; place < list->count * SVD_OPERANDS; ++place) {
        const int operand = (int)(place % SVD_OPERANDS);
        const resla_matrix *given = entry_view(&list->entries[place / SVD_OPERANDS], operand);
        const bool crosses = !view_is_empty(given) && list->on_device[place] == on_host(p);
        const resla_array far = resla_array_of(given), near = crosses ? staging_array(&far, room) : far;
        *entry_view(&s->near[place / SVD_OPERANDS], operand) = matrix_of(&near);
        if (crosses && room->base && stores == (operand != OPERAND_A))
            TRY(stores ? stage_out(p, far, near) : stage_in(p, near, far));
    }
    return RESLA_OK;
}

static resla_status create_on_card(list_state *s, const problem *p, requirements *needs)
{
    const list_parameters *list = p->parameters;
    device *gpu = p->on.gpu;
    /* Padding rests on a property that only the library's own methods have. */
    svd_options options = list->svd.options;
    options.flags &= ~(uint32_t)SVD_ALLOW_VENDOR;
    options.method = p->method;
    TRY(device_refuse_capture(gpu, "planning a list"));
    for (int64_t i = 0; i < list->count; ++i) {
        const svd_shape shape = shape_of(&list->entries[i]);
        TRY(about_entry(i, svd_check_retry(p, &shape, &options), gpu->error));
    }
    workspace_layout taken = {NULL, s->staging_size};
    (void)layout_take(&taken, 1, 1, solver_list_table_size(problem_matrix(p, OPERAND_INFO).batch));
    needs->kept_size = list->keeps_table ? taken.size : 0;
    needs->is_oversized = p->where.any_on_host && taken.size > MAX_WORKSPACE_BYTES / 2;
    s->staging_size = taken.size - needs->kept_size;
    /* The info may need a staging buffer too. */
    if (list->keeps_table || p->where.any_on_host)
        (void)layout_take(&taken, problem_matrix(p, OPERAND_INFO).batch, 1, sizeof(svd_info));
    const int64_t count = needs->is_oversized ? 0 : list->count;
    TRY(solver_list_create(&s->gpu, gpu, list->entries, count, &options, MAX_WORKSPACE_BYTES));
    const size_t wanted = taken.size + s->gpu.workspace_size,
                 room = list->svd.caller_workspace ? SIZE_MAX : arena_room(gpu, wanted);
    if (wanted > room) {
        free(s->gpu.groups);
        free(s->gpu.items);
        TRY(solver_list_create(&s->gpu, gpu, list->entries, count, &options,
                               room > taken.size ? room - taken.size : 0));
    }
    needs->method = s->gpu.name;
    needs->vendor = s->gpu.calls_vendor ? VENDOR_IN_WORKSPACE : VENDOR_UNUSED;
    return RESLA_OK;
}

static resla_status create(void *state, const problem *p, requirements *needs)
{
    const list_parameters *list = p->parameters;
    message *error = p->on.gpu->error;
    list_state *s = state;
    workspace_layout room = {NULL, 0};
    s->near = calloc((size_t)max64(list->count, 1), sizeof *s->near);
    if (!s->near)
        return out_of_host_memory(error);
    TRY(stage(s, p, &room, false));
    s->staging_size = room.size;
    if (!on_host(p))
        return create_on_card(s, p, needs);
    TRY(svd_check_host_method(p, needs));
    const resla_status status = host_list_plan(&s->host, s->near, list->count, error);
    return s->host.plans ? about_entry(s->host.planned, status, error) : status;
}

static size_t workspace_size(const void *state, const problem *p)
{
    const list_state *s = state;
    workspace_layout room = {NULL, s->staging_size};
    (void)layout_take_rest(&room, on_host(p) ? s->host.workspace_size : s->gpu.workspace_size);
    return room.size;
}

resla_status list_upload_table(const void *state, const problem *planned)
{
    const list_state *s = state;
    return solver_list_upload(&s->gpu, planned->on.gpu, s->near, planned->kept);
}

static resla_status run(const void *state, const problem *p, void *workspace, status_sink sink)
{
    const list_state *s = state;
    const list_parameters *list = p->parameters;
    device *gpu = p->on.gpu;
    svd_info *info = p->operands[OPERAND_INFO].data;
    workspace_layout room = {workspace, 0};
    if (!list->keeps_table)
        TRY(stage(s, p, &room, false));
    void *table = list->keeps_table ? p->kept : layout_take_rest(&room, 0);
    void *rest = layout_take_rest(&(workspace_layout){workspace, s->staging_size}, 0);
    if (on_host(p)) {
        _Atomic int64_t retries = 0;
        TRY(wait_for_operands(p));
        sink_post(sink, host_list_execute(&s->host, &list->svd.rules, info, rest, &retries));
        count_lapack_retries(gpu, retries);
    } else {
        if (!list->keeps_table)
            TRY(solver_list_upload(&s->gpu, gpu, s->near, table));
        TRY(solver_list_execute(&s->gpu, gpu, table, &list->svd.rules, info, rest, sink.first, sink.word));
    }
    return list->keeps_table ? RESLA_OK : stage(s, p, &(workspace_layout){workspace, 0}, true);
}

static void destroy(void *state, device *gpu)
{
    list_state *s = state;
    (void)gpu;
    free(s->near);
    free(s->host.plans);
    free(s->gpu.groups);
    free(s->gpu.items);
}

static void describe(const void *state, const problem *p, message *to)
{
    const list_state *s = state;
    const list_parameters *list = p->parameters;
    message_append(to, "%s on the %s, for a list of %" PRId64 " matrices: %s",
                   on_host(p) ? LAPACK_METHOD : s->gpu.name, on_host(p) ? "host" : "GPU",
                   problem_matrix(p, OPERAND_INFO).batch,
                   on_host(p) ? p->on.host_reason : s->gpu.reason.text);
    svd_describe_terms(p, &list->svd, list->keeps_table, true, false, to);
}

const op list_op = {.names = {"a", [OPERAND_INFO] = "info"},
                    .inputs = 1,
                    .parameters_size = sizeof(list_parameters),
                    .state_size = sizeof(list_state),
                    .host_method = LAPACK_METHOD,
                    .suffix = "_list",
                    .is_bound = true,
                    .gpu_gain = gpu_gain,
                    .create = create,
                    .workspace_size = workspace_size,
                    .run = run,
                    .destroy = destroy,
                    .describe = describe,
                    .out_of_core = &list_parts_op};
