#include "host_fallback/svd/host_list.h"

#include "host_fallback/workers.h"
#include "runtime/base/view.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct host_entry {
    host_plan plan;
    int64_t first; /* its first matrix's number in the list */
    bool shared;   /* one thread solves it while others solve others; if not, it has the cores to itself */
} host_entry;

static size_t larger_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* An entry that cannot keep the cores busy is shared out if a batch of its matrices, as long as the list,
 * would be spread over them. That is what says whether OpenBLAS stays on one thread, and with which driver.
 */
static resla_status plan_entry(host_list *list, host_entry *entry, const svd_operands *x, message *error)
{
    const svd_shape shape = shape_of(x);
    TRY(host_svd_plan(&entry->plan, &shape, NULL, error));
    if (entry->plan.partition.threads == 1) {
        svd_shape repeated = shape;
        repeated.batch = list->count;
        host_plan spread_out;
        TRY(host_svd_plan(&spread_out, &repeated, NULL, error));
        entry->shared = spread_out.partition.threads > 1;
        if (entry->shared) {
            entry->plan.tall = spread_out.tall;
            list->threads = (int)max64(list->threads, spread_out.partition.threads);
            list->share_size = larger_size(list->share_size, entry->plan.partition.share_size);
        }
    }
    list->workspace_size = larger_size(list->workspace_size, entry->plan.workspace_size);
    return RESLA_OK;
}

resla_status host_list_plan(host_list *list, const svd_operands *entries, int64_t count, message *error)
{
    *list = (host_list){.entries = entries, .count = count};
    list->plans = calloc((size_t)max64(count, 1), sizeof *list->plans);
    if (!list->plans)
        return FAIL(error, RESLA_ERROR_MEMORY, "out of host memory");
    for (int64_t first = 0; list->planned < count; first += entries[list->planned++].a.batch) {
        list->plans[list->planned].first = first;
        TRY(plan_entry(list, &list->plans[list->planned], &entries[list->planned], error));
    }
    list->workspace_size = larger_size(list->workspace_size, list->share_size * (size_t)list->threads);
    return RESLA_OK;
}

typedef struct list_run {
    const host_list *list;
    const truncation *rules;
    svd_info *info;
    char *workspace;
    _Atomic int64_t *retries;
    atomic_size_t shares_taken;
    _Atomic int64_t entries_taken;
    _Atomic status_word first_failure;
} list_run;

static void solve_entry(list_run *run, int64_t i, void *workspace)
{
    const host_entry *entry = &run->list->plans[i];
    svd_operands operands = run->list->entries[i];
    operands.info = run->info ? run->info + entry->first : NULL;
    const status_word own = host_svd_execute(&entry->plan, run->rules, &operands, workspace, run->retries);
    if (own)
        workers_post_failure(&run->first_failure,
                             STATUS_WORD(entry->first + STATUS_MATRIX(own), STATUS_CODE(own)));
}

static void *solve_shared(void *argument)
{
    list_run *run = argument;
    const host_list *list = run->list;
    char *share = run->workspace + atomic_fetch_add(&run->shares_taken, 1) * list->share_size;
    for (int64_t i = 0; (i = atomic_fetch_add(&run->entries_taken, 1)) < list->count;)
        if (list->plans[i].shared)
            solve_entry(run, i, share);
    return NULL;
}

status_word host_list_execute(const host_list *list, const truncation *rules, svd_info *info, void *workspace,
                              _Atomic int64_t *retries)
{
    list_run run = {.list = list, .rules = rules, .info = info, .workspace = workspace, .retries = retries};
    if (list->threads)
        workers_run(list->threads, solve_shared, &run);
    for (int64_t i = 0; i < list->count; ++i)
        if (!list->plans[i].shared)
            solve_entry(&run, i, workspace);
    return atomic_load(&run.first_failure);
}
