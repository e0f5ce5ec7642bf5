#include "runtime/ring.h"

#include "runtime/crew.h"
#include "runtime/streams.h"
#include "runtime/threads.h"
#include "runtime/tuning.h"

#include <stdlib.h>

/* A stretch of a host array's elements, numbered as in its dense twin. */
typedef struct piece {
    char *pinned;
    void *crossed; /* an event */
    resla_array host, dense;
    int64_t first, count;
    bool down;
} piece;

/* Pieces are numbered as they are issued, and their places are used in turn. */
struct ring {
    char *memory;
    crew *helpers;
    piece pieces[RING_PIECES];
    int64_t issued, retired;
};

static resla_status fill_ring(device *gpu, struct ring *r)
{
    const int cores = (int)ceil_div(threads_cores(), gpu->lanes);
    r->helpers = crew_create((int)min64(RING_MOST_THREADS, cores) - 1);
    if (!r->helpers)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
    TRY(pinned_alloc(gpu, (void **)&r->memory, (size_t)RING_PIECES * RING_PIECE_BYTES));
    for (int i = 0; i < RING_PIECES; ++i) {
        r->pieces[i].pinned = r->memory + (size_t)i * RING_PIECE_BYTES;
        TRY(event_create(gpu, &r->pieces[i].crossed));
    }
    return RESLA_OK;
}

static resla_status open_ring(device *gpu)
{
    if (gpu->ring)
        return RESLA_OK;
    gpu->ring = calloc(1, sizeof *gpu->ring);
    if (!gpu->ring)
        return FAIL(gpu->error, RESLA_ERROR_MEMORY, "out of host memory");
    const resla_status status = fill_ring(gpu, gpu->ring);
    if (status != RESLA_OK)
        ring_close(gpu);
    return status;
}

void ring_close(device *gpu)
{
    struct ring *r = gpu->ring;
    if (!r)
        return;
    crew_destroy(r->helpers);
    for (int i = 0; i < RING_PIECES; ++i)
        event_destroy(r->pieces[i].crossed);
    pinned_free(r->memory);
    free(r);
    gpu->ring = NULL;
}

static int64_t elements_in(const piece *p, size_t bytes)
{
    return (int64_t)(bytes / resla_dtype_size(p->dense.dtype));
}

static size_t bytes_of(const piece *p, int64_t elements)
{
    return (size_t)elements * resla_dtype_size(p->dense.dtype);
}

static void move_share(const void *argument, int64_t share)
{
    const piece *p = argument;
    const int64_t each = elements_in(p, RING_SHARE_BYTES), skipped = share * each;
    const array_stretch stretch = {&p->host, &p->dense, p->first + skipped, min64(each, p->count - skipped)};
    (p->down ? array_unpack : array_pack)(stretch, p->pinned + bytes_of(p, skipped));
}

static void move(const struct ring *r, const piece *p)
{
    crew_run(r->helpers, move_share, p, ceil_div(p->count, elements_in(p, RING_SHARE_BYTES)));
}

int64_t ring_mark(const device *gpu)
{
    return gpu->ring ? gpu->ring->issued : 0;
}

resla_status ring_empty(device *gpu, int64_t mark)
{
    for (struct ring *r = gpu->ring; r && r->retired < mark; ++r->retired) {
        const piece *p = &r->pieces[r->retired % RING_PIECES];
        TRY(event_wait(gpu, p->crossed));
        if (p->down)
            move(r, p);
    }
    return RESLA_OK;
}

void ring_abandon(device *gpu)
{
    if (gpu->ring)
        gpu->ring->retired = gpu->ring->issued;
}

static resla_status cross(device *gpu, void *stream, const resla_array *host, const resla_array *dense,
                          bool down)
{
    const copy_way way = down ? DEVICE_TO_HOST : HOST_TO_DEVICE;
    if (arrays_lie_alike(host, dense) && memory_location(host->data) == MEMORY_PINNED)
        return device_copy_on(gpu, stream, (down ? host : dense)->data, (down ? dense : host)->data,
                              array_bytes(dense), way);
    TRY(open_ring(gpu));
    struct ring *r = gpu->ring;
    for (int64_t first = 0, total = array_count(dense); first < total; ++r->issued) {
        TRY(ring_empty(gpu, r->issued + 1 - RING_PIECES));
        piece *p = &r->pieces[r->issued % RING_PIECES];
        *p = (piece){p->pinned, p->crossed, *host, *dense, first, 0, down};
        p->count = min64(elements_in(p, RING_PIECE_BYTES), total - first);
        char *far = (char *)dense->data + bytes_of(p, first);
        if (!down)
            move(r, p);
        TRY(device_copy_on(gpu, stream, down ? p->pinned : far, down ? far : p->pinned, bytes_of(p, p->count),
                           way));
        TRY(event_record(gpu, p->crossed, stream));
        first += p->count;
    }
    return RESLA_OK;
}

resla_status ring_upload(device *gpu, void *stream, const resla_array *to, const resla_array *from)
{
    return cross(gpu, stream, from, to, false);
}

resla_status ring_download(device *gpu, void *stream, const resla_array *to, const resla_array *from)
{
    return cross(gpu, stream, to, from, true);
}
