/* The SVD of a 40000 x 232 matrix that stays on the GPU. It needs no CUDA header, and runs on the host where
 * there is no GPU:
 *
 *     cc -O2 ramp.c $(pkg-config --cflags --libs resla) -lm
 */
#include <float.h>
#include <math.h>
#include <resla/resla.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { M = 40000, N = 232, RUNS = 5 };

/* Column-major: a[j] is column j. */
static float a[N][M], u[N][M], s[N], vh[N][N];

static resla_context *ctx;

static void check(resla_status status)
{
    if (status != RESLA_OK) {
        fprintf(stderr, "%s\n", resla_last_error(ctx));
        exit(EXIT_FAILURE);
    }
}

static resla_matrix resident(int64_t rows, int64_t cols)
{
    void *data = NULL;
    check(resla_alloc(ctx, &data, (size_t)(rows * cols) * sizeof(float)));
    return resla_colmajor(data, RESLA_F32, rows, cols, 1);
}

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* |A - U S Vh| / |A| in the Frobenius norm. */
static double residual(void)
{
    static double column[M];
    double error = 0, size = 0;
    for (int j = 0; j < N; j++) {
        for (int i = 0; i < M; i++) {
            column[i] = a[j][i];
            size += column[i] * column[i];
        }
        for (int l = 0; l < N; l++) {
            const double weight = (double)s[l] * vh[j][l];
            for (int i = 0; i < M; i++)
                column[i] -= weight * u[l][i];
        }
        for (int i = 0; i < M; i++)
            error += column[i] * column[i];
    }
    return sqrt(error / size);
}

/* The largest entry of Q'Q - I, where entry i of Q's column j is q[j * across + i * along]. */
static double orthogonality(const float *q, long length, long along, long across)
{
    double worst = 0;
    for (long j = 0; j < N; j++)
        for (long l = 0; l <= j; l++) {
            double sum = j == l ? -1 : 0;
            for (long i = 0; i < length; i++)
                sum += (double)q[j * across + i * along] * q[l * across + i * along];
            if (isnan(sum) || fabs(sum) > worst)
                worst = fabs(sum);
        }
    return worst;
}

int main(void)
{
    /* A hard case: its entries span eleven orders of magnitude, and its numerical rank is 2 or 3. */
    for (long c = 0; c < N; c++)
        for (long r = 0; r < M; r++)
            a[c][r] = (float)(c + r * r) * sqrtf((float)(c + r));

    check(resla_create(&ctx, NULL));
    const resla_matrix A = resident(M, N), U = resident(M, N), S = resident(N, 1), VH = resident(N, N);
    check(resla_copy(ctx, A.data, a, sizeof a));

    /* svd_compute(ctx, &A, &U, &S, &VH, NULL, NULL) would do; a plan of our own can describe itself. */
    svd_plan *plan = NULL;
    check(svd_plan_create(ctx, &plan, &A, &U, &S, &VH, NULL));
    printf("problem     %d x %d float, thin U, S and Vh\n", M, N);
    printf("running on  %s\n", resla_describe(ctx));
    printf("plan        %s\n", svd_plan_describe(plan));

    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        const double start = milliseconds();
        check(svd_plan_execute(plan, &A, &U, &S, &VH, NULL, NULL, 0));
        check(resla_synchronize(ctx));
        best = fmin(best, milliseconds() - start);
    }
    printf("time        %.3f ms, the best of %d runs\n", best, RUNS);

    resla_counts counts;
    resla_status traced = resla_trace_begin(ctx);
    if (traced == RESLA_OK) {
        check(svd_plan_execute(plan, &A, &U, &S, &VH, NULL, NULL, 0));
        traced = resla_trace_end(ctx, &counts, sizeof counts);
    }
    if (traced == RESLA_OK)
        printf("transfers   %ld DtoH, %ld HtoD\n", (long)counts.dtoh, (long)counts.htod);
    else
        printf("transfers   unavailable: %s\n", resla_last_error(ctx));

    check(resla_copy(ctx, u, U.data, sizeof u));
    check(resla_copy(ctx, s, S.data, sizeof s));
    check(resla_copy(ctx, vh, VH.data, sizeof vh));
    check(resla_free(ctx, A.data));
    check(resla_free(ctx, U.data));
    check(resla_free(ctx, S.data));
    check(resla_free(ctx, VH.data));
    svd_plan_destroy(plan);
    resla_destroy(ctx);

    const double fit = residual() / FLT_EPSILON, bound = 50 + 20 * sqrt(N);
    const double left = orthogonality((const float *)u, M, 1, M) / FLT_EPSILON;
    const double right = orthogonality((const float *)vh, N, N, 1) / FLT_EPSILON;
    printf("values      %.4g, %.4g, %.4g, ...\n", s[0], s[1], s[2]);
    printf("errors      residual %.1f eps, U %.1f eps, V %.1f eps; at most %.0f are promised\n", fit, left,
           right, bound);
    return fit <= bound && left <= bound && right <= bound ? EXIT_SUCCESS : EXIT_FAILURE;
}
