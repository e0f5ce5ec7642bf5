#include "perf/bench/buffer.h"
#include "perf/bench/cublas_calls.h"
#include "perf/bench/platform.h"
#include "perf/peers/cufft_peer.h"
#include "perf/peers/peers_cuda.h"
#include <cufft.h>
#include <cusolverDn.h>
#include <dlfcn.h>

static cudaStream_t stream, side_stream;
static cublasHandle_t blas;

static resla_status from_cuda(cudaError_t error)
{
    return error == cudaSuccess ? RESLA_OK : failure(RESLA_ERROR_DEVICE, "CUDA", cudaGetErrorString(error));
}

static resla_status cuda_attach(resla_context *ctx)
{
    return from_resla(ctx, resla_set_stream(ctx, stream));
}

static resla_status cuda_open(resla_context *ctx)
{
    TRY(from_cuda(cudaStreamCreate(&stream)));
    TRY(from_cuda(cudaStreamCreate(&side_stream)));
    TRY(cuda_attach(ctx));
    TRY(from_cublas(cublasCreate(&blas)));
    return from_cublas(cublasSetStream(blas, stream));
}

static resla_status cuda_open_drivers(void)
{
    return cuda_peers_open(stream, blas);
}

static void cuda_close(void)
{
    cuda_peers_close();
    if (blas)
        cublasDestroy(blas);
    if (side_stream)
        cudaStreamDestroy(side_stream);
    if (stream)
        cudaStreamDestroy(stream);
}

/* Only NVML knows the driver's own version. It comes with the driver, and not always with the toolkit. */
static void name_driver(char *name, unsigned size)
{
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!nvml)
        return;
    int (*start)(void), (*version)(char *, unsigned), (*stop)(void);
    *(void **)&start = dlsym(nvml, "nvmlInit_v2");
    *(void **)&version = dlsym(nvml, "nvmlSystemGetDriverVersion");
    *(void **)&stop = dlsym(nvml, "nvmlShutdown");
    if (start && version && stop && start() == 0) {
        version(name, size);
        stop();
    }
}

static void cuda_identify(FILE *to)
{
    struct cudaDeviceProp card = {.name = "unknown"};
    char driver[96] = "unknown";
    int ordinal = 0, supported = 0, runtime = 0;
    cudaGetDevice(&ordinal);
    cudaGetDeviceProperties(&card, ordinal);
    cudaDriverGetVersion(&supported);
    cudaRuntimeGetVersion(&runtime);
    name_driver(driver, sizeof driver);
    fprintf(to, "# card\t%s\n# driver\t%s, for CUDA %d.%d\n# cuda\t%d.%d\n", card.name, driver,
            supported / 1000, supported % 1000 / 10, runtime / 1000, runtime % 1000 / 10);
    int versions[3][3] = {{0}};
    for (libraryPropertyType part = MAJOR_VERSION; part <= PATCH_LEVEL; part++) {
        cublasGetProperty(part, &versions[0][part]);
        cusolverGetProperty(part, &versions[1][part]);
        cufftGetProperty(part, &versions[2][part]);
    }
    static const char *const libraries[] = {"cublas", "cusolver", "cufft"};
    for (int i = 0; i < 3; i++)
        fprintf(to, "# %s\t%d.%d.%d\n", libraries[i], versions[i][0], versions[i][1], versions[i][2]);
}

/* A card that cannot answer is broken. That must show as the next call's failure, and not as a skipped row.
 */
static memory_use cuda_memory(void)
{
    size_t unused = 0, total = 0;
    if (cudaMemGetInfo(&unused, &total) != cudaSuccess)
        return (memory_use){0, (double)SIZE_MAX};
    return (memory_use){(double)(total - unused), (double)unused};
}

/* Not resla_synchronize, whose download of the verdict would be timed too. */
static resla_status cuda_wait(void)
{
    return from_cuda(cudaStreamSynchronize(stream));
}

static resla_status cuda_wait_for_side(void)
{
    return from_cuda(cudaStreamSynchronize(side_stream));
}

static resla_status cuda_alloc_pinned(void **memory, size_t bytes)
{
    const cudaError_t error = cudaMallocHost(memory, bytes);
    if (error != cudaErrorMemoryAllocation)
        return from_cuda(error);
    *memory = NULL;
    cudaGetLastError(); /* or the next launch would be blamed */
    return failure(RESLA_ERROR_MEMORY, "pinned memory", cudaGetErrorString(error));
}

static void cuda_free_pinned(void *memory)
{
    cudaFreeHost(memory);
}

static resla_status cuda_copy(void *to, const void *from, size_t bytes, lane on)
{
    return from_cuda(
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, on == SIDE_LANE ? side_stream : stream));
}

static resla_status cuda_fill(void *memory, int byte, size_t bytes)
{
    return from_cuda(cudaMemsetAsync(memory, byte, bytes, stream));
}

static resla_status cuda_product(resla_dtype dtype, int m, int n, int k, const void *a, const void *b,
                                 void *c)
{
    return from_cublas(BY_TYPE(dtype, cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm, blas, CUBLAS_OP_C,
                               CUBLAS_OP_N, m, n, k, scalar(dtype, true), a, k, b, k, scalar(dtype, false), c,
                               m));
}

/* cuBLAS has no batched transpose, and a launch a matrix would take longer than a batched solver does. */
static resla_status cuda_adjoints(resla_dtype dtype, int m, int n, int batch, const void *a,
                                  const void *identity, void *c)
{
    const long long stride = (long long)m * n;
    return from_cublas(BY_TYPE(dtype, cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                               cublasCgemmStridedBatched, cublasZgemmStridedBatched, blas, CUBLAS_OP_C,
                               CUBLAS_OP_N, n, m, m, scalar(dtype, true), a, m, stride, identity, m, 0,
                               scalar(dtype, false), c, n, stride, batch));
}

static resla_status cuda_race(const job *j, double *seconds, peer_result *found)
{
    return cufft_race(stream, j, seconds, found);
}

const platform *cuda_platform(void)
{
    static const platform cuda = {
        .copy_bytes = (size_t)1 << 30,
        .product_order = 4096,
        .sweep_elements = 1 << 23,
        .large_sweep_elements = 1 << 26,
        .spare_bytes = (size_t)256 << 20,
        .peer_slowdown = 100, /* gesvdj on an H100: 120 at 4096 x 4096, and 98 at 8192 x 8192 */
        .open = cuda_open,
        .attach = cuda_attach,
        .open_drivers = cuda_open_drivers,
        .close = cuda_close,
        .identify = cuda_identify,
        .memory = cuda_memory,
        .wait = cuda_wait,
        .wait_for_side = cuda_wait_for_side,
        .alloc_pinned = cuda_alloc_pinned,
        .free_pinned = cuda_free_pinned,
        .copy = cuda_copy,
        .fill = cuda_fill,
        .product = cuda_product,
        .adjoints = cuda_adjoints,
        .peers = cuda_peers,
        .race = cuda_race,
    };
    return &cuda;
}
