/* The SVDs of all the blocks of one matrix, whose sizes differ, as a list and as a loop:
 *
 *     cc -O2 blocks.c $(pkg-config --cflags --libs resla) -lm
 */
#include <math.h>
#include <resla/resla.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PARTS = 56, BLOCKS = PARTS * PARTS, SHORTEST = 4, LONGEST = 64, N = PARTS * LONGEST, RUNS = 3 };

static float entries[N][N], by_list[BLOCKS][LONGEST], by_loop[BLOCKS][LONGEST];
static resla_matrix a[BLOCKS], u[BLOCKS], s[BLOCKS], vh[BLOCKS];
static resla_context *ctx;

static void check(resla_status status)
{
    if (status == RESLA_OK)
        return;
    fprintf(stderr, "%s\n", resla_last_error(ctx));
    exit(EXIT_FAILURE);
}

/* Milliseconds since the last call, once the work so far is done. */
static double lap(void)
{
    static struct timespec last;
    const struct timespec before = last;
    check(resla_synchronize(ctx));
    timespec_get(&last, TIME_UTC);
    return 1e3 * (double)(last.tv_sec - before.tv_sec) + 1e-6 * (double)(last.tv_nsec - before.tv_nsec);
}

/* A view into a column-major N x N matrix. */
static resla_matrix block(void *whole, long row, long col, long rows, long cols)
{
    resla_matrix view = resla_colmajor((float *)whole + row + col * N, RESLA_F32, rows, cols, 1);
    view.col_stride = N;
    return view;
}

static long part_length(long part)
{
    return SHORTEST + part * 23 % (LONGEST - SHORTEST + 1);
}

int main(void)
{
    uint32_t state = 1;
    for (long j = 0; j < N; j++)
        for (long i = 0; i < N; i++)
            entries[j][i] = (float)(state = state * 1664525 + 1013904223) * 0x1p-31F - 1;

    void *all_a = NULL, *all_u = NULL, *all_s = NULL, *all_vh = NULL;
    check(resla_create(&ctx, NULL));
    check(resla_alloc(ctx, &all_a, sizeof entries));
    check(resla_alloc(ctx, &all_u, sizeof entries));
    check(resla_alloc(ctx, &all_s, sizeof by_list));
    check(resla_alloc(ctx, &all_vh, sizeof entries));
    check(resla_copy(ctx, all_a, entries, sizeof entries));
    check(resla_copy(ctx, all_s, by_list, sizeof by_list));

    for (long j = 0, col = 0, b = 0; j < PARTS; col += part_length(j++))
        for (long i = 0, row = 0; i < PARTS; row += part_length(i++), b++) {
            const long m = part_length(i), n = part_length(j), k = m < n ? m : n;
            a[b] = block(all_a, row, col, m, n);
            u[b] = block(all_u, row, col, m, k);
            s[b] = resla_colmajor((float *)all_s + b * LONGEST, RESLA_F32, k, 1, 1);
            vh[b] = block(all_vh, row, col, k, n);
        }

    svd_plan *plan = NULL;
    lap();
    check(svd_plan_create_list(ctx, &plan, BLOCKS, a, u, s, vh, NULL));
    const double planning = lap();
    double list = INFINITY, loop = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        check(svd_plan_execute_list(plan, NULL, NULL, 0));
        list = fmin(list, lap());
    }
    check(resla_copy(ctx, by_list, all_s, sizeof by_list));

    lap();
    for (int run = 0; run < RUNS; run++) {
        for (long b = 0; b < BLOCKS; b++)
            check(svd_compute(ctx, &a[b], &u[b], &s[b], &vh[b], NULL, NULL));
        loop = fmin(loop, lap());
    }
    check(resla_copy(ctx, by_loop, all_s, sizeof by_loop));

    long differing = 0;
    for (long b = 0; b < BLOCKS; b++)
        for (long i = 0; i < s[b].rows; i++)
            differing += !(fabsf(by_list[b][i] - by_loop[b][i]) <= 5e-5F * by_loop[b][0]);
    printf("problem     %d float blocks with sides from %d to %d, thin U, S and Vh\n", BLOCKS, SHORTEST,
           LONGEST);
    printf("running on  %s\n", resla_describe(ctx));
    printf("plan        %s\n", svd_plan_describe(plan));
    printf("one list    %.3f ms, after %.3f ms of planning\n", list, planning);
    printf("a loop      %.3f ms, %.1f times as long; %ld values differ\n", loop, loop / list, differing);

    svd_plan_destroy(plan);
    check(resla_free(ctx, all_a));
    check(resla_free(ctx, all_u));
    check(resla_free(ctx, all_s));
    check(resla_free(ctx, all_vh));
    resla_destroy(ctx);
    return differing ? EXIT_FAILURE : EXIT_SUCCESS;
}
