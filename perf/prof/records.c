#include "perf/prof/records.h"

#include <stdio.h>
#include <string.h>

/* Work that was still running at exit has no times, but counts. */
static activity timed(section where, const char *name, uint64_t start, uint64_t end)
{
    const uint64_t ns = start && end > start ? end - start : 0;
    return (activity){where, name, .calls = 1, .total_ns = ns, .least_ns = ns, .most_ns = ns};
}

static activity copy_row(const copy_record *copy, uint64_t copies)
{
    static const char *const names[] = {[CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN] = "[CUDA memcpy unknown]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = HTOD_NAME,
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = DTOH_NAME,
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOA] = "[CUDA memcpy HtoA]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOH] = "[CUDA memcpy AtoH]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOA] = "[CUDA memcpy AtoA]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOD] = "[CUDA memcpy AtoD]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOA] = "[CUDA memcpy DtoA]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = "[CUDA memcpy DtoD]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = "[CUDA memcpy HtoH]",
                                        [CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = "[CUDA memcpy PtoP]"};
    const char *name = names[copy->copyKind < sizeof names / sizeof *names ? copy->copyKind : 0];
    activity row = timed(GPU_ACTIVITIES, name, copy->start, copy->end);
    row.calls = copies;
    row.least_ns = row.most_ns = row.total_ns / copies;
    row.bytes = copy->bytes;
    row.tiny_calls = row.bytes <= TINY_BYTES * row.calls ? row.calls : 0;
    return row;
}

static bool add_call(profile *all, const CUpti_ActivityAPI *call, __typeof__(cuptiGetCallbackName) *name_call)
{
    const bool runtime = call->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    const char *versioned = NULL;
    if (name_call(runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call->cbid,
                  &versioned) != CUPTI_SUCCESS ||
        !versioned)
        versioned = "unknown";
    /* cudaMemcpyAsync_ptsz_v7000 and cuMemAlloc_v2 lose their suffixes. */
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(versioned, "_"), versioned);
    const activity row = timed(API_CALLS, *name ? name : versioned, call->start, call->end);
    return profile_add(all, &row);
}

bool record_add(profile *all, const CUpti_Activity *record, uint32_t version,
                __typeof__(cuptiGetCallbackName) *name_call)
{
    activity row;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        row = copy_row((const copy_record *)record, copies_in((const copy_record *)record, version));
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
        const CUpti_ActivityMemcpyPtoP4 *copy = (const CUpti_ActivityMemcpyPtoP4 *)record;
        row = copy_row(
            &(copy_record){
                .copyKind = copy->copyKind, .bytes = copy->bytes, .start = copy->start, .end = copy->end},
            1);
        break;
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const CUpti_ActivityMemset4 *set = (const CUpti_ActivityMemset4 *)record;
        row = timed(GPU_ACTIVITIES, "[CUDA memset]", set->start, set->end);
        row.bytes = set->bytes;
        break;
    }
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
        const kernel_record *kernel = (const kernel_record *)record;
        const char *name = kernel->name && *kernel->name ? kernel->name : "[unnamed kernel]";
        row = timed(GPU_ACTIVITIES, name, kernel->start, kernel->end);
        break;
    }
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
        return add_call(all, (const CUpti_ActivityAPI *)record, name_call);
    default:
        return true;
    }
    return profile_add(all, &row);
}
