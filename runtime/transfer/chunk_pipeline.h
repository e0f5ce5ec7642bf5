/* A call in chunks. Operands on the host reach the card through staging buffers, which take turns in slots so
 * that one chunk goes up while the one before is at work and the one before that comes down. Cards take
 * chunks in turn. */
#ifndef RESLA_RUNTIME_TRANSFER_CHUNK_PIPELINE_H
#define RESLA_RUNTIME_TRANSFER_CHUNK_PIPELINE_H

#include "runtime/base/array.h"
#include "runtime/base/layout.h"
#include "runtime/device/device.h"
#include "runtime/device/progress.h"

enum { PIPELINE_OPERANDS = 12 };

/* Chunks divide `axis` as evenly as they can, the longer ones first. An input that has one entry there, or a
 * zero stride, serves every chunk and goes up once to each card. */
typedef struct chunked_operand {
    resla_array whole; /* zeroed or empty if there is none */
    int axis;
    bool output, resident; /* otherwise it crosses */
} chunked_operand;

typedef struct device_chunk {
    device *gpu; /* entered */
    int device_index;
    int64_t number;
    resla_array near[PIPELINE_OPERANDS]; /* on that card */
    void *workspace;
} device_chunk;

typedef struct chunk_pipeline {
    device *gpu; /* the context's first, entered */
    chunked_operand operands[PIPELINE_OPERANDS];
    int64_t chunks;
    int slots; /* PIPELINE_SLOTS, or 1 for no overlap */
    int max_devices;
    size_t workspace_size;

    /* These may stay zero. */
    size_t given_size;    /* of the caller's workspace, which serves unless chunks overlap */
    size_t kept_size;     /* that is to be taken beside the arena */
    size_t max_workspace; /* for a chunk, unless it cannot be shorter */
    bool on_host;         /* the work is there, so chunks go in turn and the limit does not apply */

    size_t short_room; /* set by chunks_fit if it had to cut for want of memory: more than there was */

    /* Plans for `chunks`, and sets workspace_size. If NULL, only the staging buffers are fitted. */
    resla_status (*prepare)(struct chunk_pipeline *f);
    /* Puts a chunk's work on its card's stream. */
    resla_status (*compute)(const struct chunk_pipeline *f, const device_chunk *chunk);
    void *self;
} chunk_pipeline;

/* Where a chunk begins along an axis of this length, and how long it is. */
int64_t chunk_first(const chunk_pipeline *f, int64_t length, int64_t chunk);
int64_t chunk_length(const chunk_pipeline *f, int64_t length, int64_t chunk);

/* The cards that have a chunk: only the first if any operand is there. */
int chunks_device_count(const chunk_pipeline *f);

/* Sets workspace_size for `prepare`. `plan` runs on each of those cards with `self`, and tells chunks_need
 * what its chunks take. */
resla_status chunks_plan_devices(chunk_pipeline *f,
                                 resla_status (*plan)(device *gpu, int device_index, void *self));
void chunks_need(chunk_pipeline *f, size_t workspace_size);

/* How many chunks hide the time on the cards best, if memory allows. More than `useful` would slow a card's
 * work. */
int64_t chunks_best_count(const chunk_pipeline *f, int64_t useful);

/* A chunk's part of the caller's array. */
resla_array chunk_part(const chunk_pipeline *f, int operand, int64_t chunk);

/* How an operand of a chunk lies on its card, with no pointer to a staging buffer. */
resla_array chunk_near(const chunk_pipeline *f, int operand, int64_t chunk);

/* Whether copies go on beside the work. */
bool chunks_overlaps(const chunk_pipeline *f);
bool chunks_uses_given(const chunk_pipeline *f);

/* In one card's arena. */
typedef struct chunk_places {
    void *staging[PIPELINE_SLOTS][PIPELINE_OPERANDS];
    void *workspace;
} chunk_places;

chunk_places chunks_partition(const chunk_pipeline *f, workspace_layout *room);

/* What each card's arena needs. */
size_t chunks_size(const chunk_pipeline *f);

/* Raises `chunks` until that fits: with overlap up to `most_overlapped`, and failing that without, up to
 * `most`. Leaves the chunk pipeline prepared even if it does not fit. */
resla_status chunks_fit(chunk_pipeline *f, int64_t most_overlapped, int64_t most, bool *fits);

/* For a chunk pipeline with an operand on the host. It is complete on return, even if it fails. */
resla_status chunks_run(const chunk_pipeline *f, progress_range progress);

#endif
