#include "api/stand_in/pool.h"

#include "runtime/device/driver_context.h"

#include <pthread.h>

/* Beyond this many callers at once, each makes a context for its own call. */
enum { MAX_IDLE = 64 };

/* cudaStreamPerThread: callers' kernels overlap, and still follow the work on the legacy default stream. */
static void *const per_thread_stream = (void *)2;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pooled idle[MAX_IDLE];
static int idle_count;
static _Atomic bool used_gpu, inherited_gpu;

static void lock_pool(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&lock);
}

static void destroy(const pooled *item)
{
    if (item->mark.memory)
        (void)resla_free(item->ctx, item->mark.memory);
    resla_destroy(item->ctx);
}

void pool_empty(void)
{
    while (idle_count > 0)
        destroy(&idle[--idle_count]);
}

/* A child cannot use its parent's contexts, and might find CUDA's locks taken if it tried to make its own. */
static void empty_pool_in_child(void)
{
    inherited_gpu = used_gpu;
    pool_empty();
    unlock_pool();
}

static void watch_forks(void)
{
    pthread_atfork(lock_pool, unlock_pool, empty_pool_in_child);
}

static bool take_newest_on(int device, pooled *taken)
{
    lock_pool();
    int i = idle_count - 1;
    while (i >= 0 && idle[i].mark.device != device)
        --i;
    if (i >= 0) {
        *taken = idle[i];
        idle[i] = idle[--idle_count];
    }
    unlock_pool();
    return i >= 0;
}

/* One whose card was reset is abandoned: to destroy it would free what now belongs to others. */
static bool take_live(int device, pooled *taken)
{
    while (take_newest_on(device, taken))
        if (!canary_is_gone(&taken->mark))
            return true;
    return false;
}

/* The host's are not reused: they cost nothing to make, and one may stand for a GPU that was only busy. */
static resla_status prepare(pooled *made, int device)
{
    const bool has_gpu = resla_get_backend(made->ctx) == RESLA_BACKEND_CUDA;
    if (has_gpu)
        used_gpu = true;
    TRY(resla_set_stream(made->ctx, per_thread_stream));
    if (!has_gpu)
        return RESLA_OK;
    TRY(resla_alloc(made->ctx, &made->mark.memory, 1));
    made->reusable = canary_identify(&made->mark, device);
    return RESLA_OK;
}

resla_status pool_explain(const pooled *lent, resla_status status, message *error)
{
    return status == RESLA_OK ? RESLA_OK : FAIL(error, status, "%s", resla_last_error(lent->ctx));
}

static resla_status create(pooled *made, int device, bool gpu_only, message *error)
{
    resla_options options;
    resla_options_init(&options);
    options.backend = gpu_only ? RESLA_BACKEND_CUDA : RESLA_BACKEND_DEFAULT;
    options.device = device;
    options.flags = RESLA_ALLOW_DOWNLOAD; /* LAPACK takes managed memory */
    *made = (pooled){0};
    resla_status status = resla_create(&made->ctx, &options);
    if (status == RESLA_OK)
        status = prepare(made, device);
    return pool_explain(made, status, error);
}

resla_status pool_take(pooled *lent, bool gpu_only, message *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (inherited_gpu)
        return FAIL(error, RESLA_ERROR_FORKED,
                    "the GPU was in use before a fork, so the child cannot have it");
    const int device = driver_device();
    if (take_live(device, lent))
        return RESLA_OK;
    const resla_status status = create(lent, device, gpu_only, error);
    if (status != RESLA_OK)
        pool_give_back(lent, false);
    return status;
}

void pool_give_back(const pooled *lent, bool keep)
{
    lock_pool();
    const bool kept = keep && lent->reusable && idle_count < MAX_IDLE;
    if (kept)
        idle[idle_count++] = *lent;
    unlock_pool();
    if (!kept)
        destroy(lent);
}
