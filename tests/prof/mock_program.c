/* Stands for a CUDA program and its driver. Each argument is a step, WORD or WORD=NUMBER. */
#define _GNU_SOURCE
#include "tests/prof/mock_cupti.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* If `starved`, with no descriptor to spare. */
static void initialise(bool starved)
{
    void *library = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    int (*entry)(void) = NULL;
    *(void **)&entry = library ? dlsym(library, "InitializeInjection") : NULL;
    if (starved)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0});
    if (!entry || entry() != 1)
        abort();
    dlclose(library);
}

static void copy(uint8_t kind, uint64_t bytes, long count)
{
    for (long i = 0; i < count; i++)
        mock_copy(kind, bytes, 1);
}

static void download(void)
{
    copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 8, 1);
}

static void launch(const char *name, uint64_t end)
{
    mock_emit((mock_record){
        .kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name, .start = 1000, .end = end}});
}

static void one_of_each(void)
{
    launch("_Z5sweepIfLi32EEvPT_i", 1001000);
    launch("_Z5sweepIfLi32EEvPT_i", 3001000);
    launch("f", 0); /* still running */
    launch(NULL, 1001);
    copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 64, 1);
    mock_emit((mock_record){.peer = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                     .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                     .bytes = 77}});
    mock_emit((mock_record){.set = {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 16}});
    mock_emit((mock_record){.call = {.kind = CUPTI_ACTIVITY_KIND_DRIVER}});
    mock_call(CUPTI_RUNTIME_TRACE_CBID_cudaMallocManaged_v6000);
}

static void step(const char *word, long number)
{
    struct rusage usage;
    CUpti_SubscriberHandle handle = NULL;
    if (!strcmp(word, "init") || !strcmp(word, "init-starved"))
        initialise(strcmp(word, "init"));
    else if (!strcmp(word, "up"))
        copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 4096, number);
    else if (!strcmp(word, "down"))
        copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 8, number);
    else if (!strcmp(word, "batch"))
        mock_copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 80, (uint64_t)number);
    else if (!strcmp(word, "each"))
        one_of_each();
    else if (!strcmp(word, "drop"))
        mock_drop((size_t)number);
    else if (!strcmp(word, "reset"))
        mock_call(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
    else if (!strcmp(word, "divert"))
        mock_divert();
    else if (!strcmp(word, "subscribe"))
        puts(cuptiSubscribe(&handle, NULL, NULL) == CUPTI_SUCCESS ? "subscribed" : "refused");
    else if (!strcmp(word, "down-at-exit"))
        atexit(download);
    else if (!strcmp(word, "fork"))
        fork() ? (void)wait(NULL) : exit(0);
    else if (!strcmp(word, "kill"))
        raise((int)number);
    else if (!strcmp(word, "exit"))
        exit((int)number);
    else if (!strcmp(word, "_exit"))
        _exit((int)number);
    else if (strcmp(word, "megabytes") || getrusage(RUSAGE_SELF, &usage) || usage.ru_maxrss > 1024 * number)
        abort();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *number = argv[i];
        const char *word = strsep(&number, "=");
        step(word, number ? strtol(number, NULL, 10) : 0);
    }
    return EXIT_SUCCESS;
}
