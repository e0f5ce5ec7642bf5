/* The SVD of a 40000 x 232 matrix by cuSOLVER's gesvd. It knows nothing of Resla, makes one upload and four
 * downloads of its own, and leaves the rest to libresla_cusolver.so to remove:
 *
 *     nvcc -O2 gesvd.c -lcusolver -o gesvd
 *     resla-prof -- ./gesvd
 *     resla-prof -- env LD_PRELOAD=libresla_cusolver.so ./gesvd
 */
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 40000, N = 232, SKIPPED = 77 };

/* Column-major: a[j] is column j. */
static float a[N][M], u[N][M], s[N], vt[N][N];

#define CHECK(call) check((int)(call), #call)

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s returned %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

static void *on_device(size_t bytes)
{
    void *memory = NULL;
    CHECK(cudaMalloc(&memory, bytes));
    return memory;
}

/* |A - U S Vt| / |A| in the Frobenius norm, over every hundredth row. */
static double residual(void)
{
    double error = 0, size = 0;
    for (int i = 0; i < M; i += 100)
        for (int j = 0; j < N; j++) {
            double rest = a[j][i];
            size += rest * rest;
            for (int l = 0; l < N; l++)
                rest -= (double)u[l][i] * s[l] * vt[j][l];
            error += rest * rest;
        }
    return sqrt(error / size);
}

int main(void)
{
    int cards = 0, lwork = 0, info = 0;
    if (cudaGetDeviceCount(&cards) != cudaSuccess || cards == 0) {
        fputs("There is no GPU.\n", stderr);
        return SKIPPED;
    }
    for (long c = 0; c < N; c++)
        for (long r = 0; r < M; r++)
            a[c][r] = (float)(c + r * r) * sqrtf((float)(c + r));

    cusolverDnHandle_t handle = NULL;
    CHECK(cusolverDnCreate(&handle));
    CHECK(cusolverDnSgesvd_bufferSize(handle, M, N, &lwork));
    float *d_a = on_device(sizeof a), *d_u = on_device(sizeof u), *d_s = on_device(sizeof s),
          *d_vt = on_device(sizeof vt), *d_work = on_device((size_t)lwork * sizeof(float));
    int *d_info = on_device(sizeof info);

    CHECK(cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice));
    CHECK(
        cusolverDnSgesvd(handle, 'S', 'S', M, N, d_a, M, d_s, d_u, M, d_vt, N, d_work, lwork, NULL, d_info));
    CHECK(cudaMemcpy(u, d_u, sizeof u, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(s, d_s, sizeof s, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(vt, d_vt, sizeof vt, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(&info, d_info, sizeof info, cudaMemcpyDeviceToHost));

    CHECK(cusolverDnDestroy(handle));
    void *const allocated[] = {d_a, d_u, d_s, d_vt, d_work, d_info};
    for (size_t i = 0; i < sizeof allocated / sizeof *allocated; i++)
        CHECK(cudaFree(allocated[i]));

    const double fit = residual() / FLT_EPSILON;
    printf("info %d, values %.4g, %.4g, ..., residual %.1f eps\n", info, s[0], s[1], fit);
    return info == 0 && fit <= 50 + 20 * sqrt(N) ? EXIT_SUCCESS : EXIT_FAILURE;
}
