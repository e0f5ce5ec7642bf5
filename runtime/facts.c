#include "runtime/facts.h"

#include "runtime/cuda_status.h"
#include "runtime/view.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define KIB ((size_t)1024)
#define GIB (KIB * KIB * KIB)

/* A profile can only take abilities away. */
static const struct {
    const char *name;
    device_facts most;
} profiles[] = {
    {"kepler",
     {.multiprocessors = INT_MAX,
      .cluster_size = 1,
      .shared_memory = 48 * KIB,
      .memory = 12 * GIB,
      .fast_fp64 = true}},
    {"geforce",
     {.multiprocessors = INT_MAX,
      .cluster_size = 1,
      .shared_memory = 99 * KIB,
      .memory = 24 * GIB,
      .cooperative = true,
      .tensor_fp16 = true}},
    /* No real card: a short batch takes the routes of a long one, which a sanitizer could not finish. */
    {"small",
     {.multiprocessors = 4,
      .cluster_size = INT_MAX,
      .shared_memory = GIB,
      .memory = 1024 * GIB,
      .cooperative = true,
      .fast_fp64 = true,
      .tensor_fp64 = true,
      .tensor_fp16 = true}},
};

static void narrow(device_facts *facts, const device_facts *most)
{
    facts->multiprocessors = (int)min64(facts->multiprocessors, most->multiprocessors);
    facts->cluster_size = (int)min64(facts->cluster_size, most->cluster_size);
    facts->shared_memory = (size_t)min64((int64_t)facts->shared_memory, (int64_t)most->shared_memory);
    facts->memory = (size_t)min64((int64_t)facts->memory, (int64_t)most->memory);
    facts->cooperative &= most->cooperative;
    facts->fast_fp64 &= most->fast_fp64;
    facts->tensor_fp64 &= most->tensor_fp64;
    facts->tensor_fp16 &= most->tensor_fp16;
}

resla_status facts_query(device_facts *facts, int ordinal, message *description, message *error)
{
    struct cudaDeviceProp card;
    int fp64_ratio = 0;
    TRY(cuda_status(cudaGetDeviceProperties(&card, ordinal), "reading the card's properties", error));
    TRY(cuda_status(cudaDeviceGetAttribute(&fp64_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal),
                    "reading the card's FP64 rate", error));
    *facts = (device_facts){
        .multiprocessors = card.multiProcessorCount,
        .cluster_size = card.major >= 9 ? 16 : 1,
        .shared_memory = (size_t)max64((int64_t)card.sharedMemPerBlock, (int64_t)card.sharedMemPerBlockOptin),
        .memory = card.totalGlobalMem,
        .cooperative = card.cooperativeLaunch,
        .fast_fp64 = fp64_ratio <= 4,
        .tensor_fp64 = card.major >= 8 && fp64_ratio <= 4,
        .tensor_fp16 = card.major >= 8,
    };
    message_set(description, "%s", card.name);

    const char *profile = getenv("RESLA_DEVICE_PROFILE"); // NOLINT(concurrency-mt-unsafe): only read
    if (!profile || !*profile || strcasecmp(profile, "default") == 0)
        return RESLA_OK;
    for (size_t i = 0; i < sizeof profiles / sizeof *profiles; ++i)
        if (strcasecmp(profile, profiles[i].name) == 0) {
            narrow(facts, &profiles[i].most);
            message_set(description, "%s, under the %s profile", card.name, profiles[i].name);
            return RESLA_OK;
        }
    return FAIL(error, RESLA_ERROR_ARGUMENT,
                "RESLA_DEVICE_PROFILE is \"%s\"; expected kepler, geforce or small", profile);
}
