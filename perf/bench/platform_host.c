#include "perf/bench/buffer.h"
#include "perf/bench/platform.h"
#include "perf/peers/peers_host.h"
#include <cblas.h>
#include <string.h>
#include <unistd.h>

static resla_status host_attach(resla_context *ctx)
{
    (void)ctx;
    return RESLA_OK;
}

static void host_close(void) {}

/* What follows the colon on a line of one of Linux's lists; empty if there is none. */
static const char *system_fact(const char *path, const char *key)
{
    static char line[256];
    const char *colon = NULL;
    FILE *list = fopen(path, "r");
    while (list && !colon && fgets(line, sizeof line, list))
        if (strncmp(line, key, strlen(key)) == 0)
            colon = strchr(line, ':');
    if (list)
        fclose(list);
    line[strcspn(line, "\n")] = '\0';
    return colon ? colon + 1 : "";
}

static void host_identify(FILE *to)
{
    fprintf(to, "# card\thost:%s, %d threads\n", system_fact("/proc/cpuinfo", "model name"),
            openblas_get_num_threads());
    fprintf(to, "# blas\t%s\n", openblas_get_config());
}

static memory_use host_memory(void)
{
    /* Not counting the libraries, of which CUDA's take hundreds of megabytes whether they are used or not. */
    static double at_start;
    const double resident = 1024 * strtod(system_fact("/proc/self/status", "VmRSS"), NULL);
    at_start = at_start > 0 ? at_start : resident;
    const double used = resident - at_start;
    const double available = 1024 * strtod(system_fact("/proc/meminfo", "MemAvailable"), NULL);
    const double unused = (double)sysconf(_SC_AVPHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (memory_use){used, available > 0 ? available : unused};
}

static resla_status host_wait(void)
{
    return RESLA_OK;
}

static resla_status host_copy(void *to, const void *from, size_t bytes, lane on)
{
    (void)on;
    memcpy(to, from, bytes);
    return RESLA_OK;
}

static resla_status host_fill(void *memory, int byte, size_t bytes)
{
    memset(memory, byte, bytes);
    return RESLA_OK;
}

static resla_status host_product(resla_dtype dtype, int m, int n, int k, const void *a, const void *b,
                                 void *c)
{
    static const float one_single[] = {1, 0}, zero_single[] = {0, 0};
    static const double one[] = {1, 0}, zero[] = {0, 0};
    if (dtype == RESLA_F32)
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, k, b, k, 0, c, m);
    else if (dtype == RESLA_F64)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, k, b, k, 0, c, m);
    else if (dtype == RESLA_C64)
        cblas_cgemm(CblasColMajor, CblasConjTrans, CblasNoTrans, m, n, k, one_single, a, k, b, k, zero_single,
                    c, m);
    else
        cblas_zgemm(CblasColMajor, CblasConjTrans, CblasNoTrans, m, n, k, one, a, k, b, k, zero, c, m);
    return RESLA_OK;
}

const platform host_platform = {
    .copy_bytes = (size_t)256 << 20,
    .product_order = 1024,
    .sweep_elements = 1 << 16,
    .large_sweep_elements = 1 << 22,
    .spare_bytes = (size_t)64 << 20,
    .peer_slowdown = 8,
    .open = host_attach,
    .attach = host_attach,
    .close = host_close,
    .identify = host_identify,
    .memory = host_memory,
    .wait = host_wait,
    .wait_for_side = host_wait,
    .copy = host_copy,
    .fill = host_fill,
    .product = host_product,
    .peers = host_peers,
};
