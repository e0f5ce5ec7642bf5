#include "perf/parallel.h"

#include "tests/support/measure.h"
#include <cblas.h>
#include <pthread.h>

/* Every call to OpenBLAS takes one global lock, which threads with tiny matrices would only fight over. */
enum { MOST_THREADS = 16, LEAST_ELEMENTS_FOR_THREADS = 1024 };

typedef struct worker {
    double (*work)(const void *argument, slice part);
    const void *argument;
    slice part;
    double error;
    pthread_t thread;
    bool started;
} worker;

static void *run_worker(void *argument)
{
    worker *w = argument;
    w->error = w->work(w->argument, w->part);
    return NULL;
}

resla_matrix slice_of(const resla_matrix *a, slice part)
{
    resla_matrix view = matrix_at(a, part.first);
    view.batch = part.count;
    return view;
}

double parallel_over(const resla_matrix *a, double (*work)(const void *argument, slice part),
                     const void *argument)
{
    /* OpenBLAS's own threads help a lone matrix, and take longer to wake than a batch's products take. */
    const int blas_threads = openblas_get_num_threads();
    openblas_set_num_threads(a->batch == 1 ? blas_threads : 1);

    const int64_t count =
        a->rows * a->cols < LEAST_ELEMENTS_FOR_THREADS ? 1 : smaller(a->batch, MOST_THREADS);
    worker workers[MOST_THREADS];
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = a->batch * i / count, end = a->batch * (i + 1) / count;
        worker *w = &workers[i];
        *w = (worker){.work = work, .argument = argument, .part = {first, end - first}};
        w->started = i + 1 < count && pthread_create(&w->thread, NULL, run_worker, w) == 0;
        if (!w->started)
            run_worker(w);
    }
    double error = 0;
    for (int64_t i = 0; i < count; i++) {
        if (workers[i].started)
            pthread_join(workers[i].thread, NULL);
        error = worse(error, workers[i].error);
    }
    openblas_set_num_threads(blas_threads);
    return error;
}
