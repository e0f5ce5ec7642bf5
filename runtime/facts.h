/* What a card can do. Methods are chosen from this alone, never from the card's name. */
#ifndef RESLA_RUNTIME_FACTS_H
#define RESLA_RUNTIME_FACTS_H

#include "runtime/error.h"

#include <stdbool.h>

typedef struct device_facts {
    int multiprocessors;
    int cluster_size;     /* the most blocks in a cluster; 1 where there are no clusters */
    size_t shared_memory; /* the most dynamic shared memory that a block can have */
    size_t memory;
    bool cooperative; /* a grid can synchronise */
    bool fast_fp64;   /* at a quarter of the FP32 rate or better */
    bool tensor_fp64;
    bool tensor_fp16;
} device_facts;

/* The facts of a card, narrowed by RESLA_DEVICE_PROFILE, and a line that names both. */
resla_status facts_query(device_facts *facts, int ordinal, message *description, message *error);

#endif
