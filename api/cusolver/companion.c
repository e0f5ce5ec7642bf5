#include "api/cusolver/companion.h"

#include "runtime/device/driver_context.h"
#include "runtime/device/launch.h"

#include <stdlib.h>

/* A context that holds at most so much outlives its handle, for programs that make a handle for each call. */
static const size_t max_bytes_pooled = (size_t)64 << 20;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static companion *list;

/* A new one has no context yet. NULL if memory has run out. */
static companion *find_or_add(void *handle, int device)
{
    pthread_mutex_lock(&list_lock);
    companion *c = list;
    while (c && (c->handle != handle || c->device != device))
        c = c->next;
    if (!c && (c = malloc(sizeof *c))) {
        *c = (companion){.handle = handle, .device = device, .next = list};
        pthread_mutex_init(&c->lock, NULL);
        list = c;
    }
    pthread_mutex_unlock(&list_lock);
    return c;
}

static resla_status prepare(companion *c, void *stream, message *error)
{
    if (!c->lent.ctx) {
        pooled lent;
        TRY(pool_take(&lent, true, error));
        c->lent = lent;
    }
    return pool_explain(&c->lent, resla_set_stream(c->lent.ctx, stream), error);
}

resla_status companion_enter(companion **entered, void *handle, void *stream, message *error)
{
    companion *c = *entered = find_or_add(handle, driver_device());
    if (!c)
        return out_of_host_memory(error);
    pthread_mutex_lock(&c->lock);
    c->outer_mode = cudaStreamCaptureModeRelaxed; /* so that loading a kernel breaks nobody's capture */
    (void)cudaThreadExchangeStreamCaptureMode(&c->outer_mode);
    c->outer_card = launch_select_card(c->device);
    const resla_status status = prepare(c, stream, error);
    if (status != RESLA_OK)
        companion_leave(c);
    return status;
}

void companion_leave(companion *c)
{
    (void)launch_select_card(c->outer_card);
    (void)cudaThreadExchangeStreamCaptureMode(&c->outer_mode);
    pthread_mutex_unlock(&c->lock);
}

static companion *take_from_list(void *handle)
{
    pthread_mutex_lock(&list_lock);
    companion **link = &list;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    companion *c = *link;
    if (c)
        *link = c->next;
    pthread_mutex_unlock(&list_lock);
    return c;
}

/* Nothing is freed in a forked child, or after a reset of the card: it may belong to others by then. */
static void give_back(const companion *c)
{
    size_t held = 0;
    resla_context *ctx = c->lent.ctx;
    if (!ctx || resla_get_memory(ctx, &held, NULL) != RESLA_OK ||
        (c->lent.reusable && canary_is_gone(&c->lent.mark)))
        return;
    if (c->reported)
        (void)cudaEventDestroy(c->reported);
    (void)resla_set_stream(ctx, cudaStreamPerThread); /* the program may have destroyed its own */
    if (c->fetched)
        (void)resla_free(ctx, c->fetched);
    pool_give_back(&c->lent, held <= max_bytes_pooled);
}

void companion_forget(void *handle)
{
    for (companion *c = take_from_list(handle); c; c = take_from_list(handle)) {
        give_back(c);
        pthread_mutex_destroy(&c->lock);
        free(c);
    }
}
