/* An ultrasound clutter filter. In a matrix of pixels by frames, tissue fills the leading components and
 * blood the rest. The usual code takes eigenvectors of the Gram matrix, which squares the ratio of the two,
 * and so loses the blood in single precision:
 *
 *     cc -O2 clutter.c $(pkg-config --cflags --libs resla) -lm
 */
#include <complex.h>
#include <math.h>
#include <resla/resla.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 1024, FRAMES = 48, CLUTTER = 8 /* components */, STRENGTH = 3000 /* of tissue over blood */ };

static float complex echoes[PIXELS][FRAMES], flow[PIXELS][FRAMES];
static double complex exact[PIXELS][FRAMES];

static double uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(state >> 11) + 0.5) / 0x1p53;
}

static double complex turned(double turns)
{
    return cexp(2 * acos(-1) * turns * I);
}

/* Complex and normal, with a mean square of 1. */
static double complex speckle(void)
{
    const double size = sqrt(-log(uniform()));
    return size * turned(uniform());
}

/* The tissue's motions are slow, and weaken towards the blood's level. Blood has a speed in each pixel. */
static void acquire(void)
{
    for (int p = 0; p < PIXELS; p++) {
        const double complex blood = speckle();
        const double speed = uniform();
        for (int f = 0; f < FRAMES; f++)
            exact[p][f] = blood * turned(speed * f);
        for (int c = 0; c < CLUTTER; c++) {
            const double complex tissue = STRENGTH / pow(3, c) * speckle();
            for (int f = 0; f < FRAMES; f++)
                exact[p][f] += tissue * turned((c + 0.3) * f / FRAMES);
        }
        for (int f = 0; f < FRAMES; f++)
            exact[p][f] = echoes[p][f] = (float complex)exact[p][f];
    }
}

static resla_status filter_by_gram(resla_context *ctx)
{
    static float complex gram[FRAMES][FRAMES], vectors[FRAMES][FRAMES];
    static float values[FRAMES];
    for (int p = 0; p < PIXELS; p++)
        for (int i = 0; i < FRAMES; i++)
            for (int j = 0; j <= i; j++)
                gram[i][j] += conjf(echoes[p][i]) * echoes[p][j];
    const resla_matrix g = resla_rowmajor(gram, RESLA_C64, FRAMES, FRAMES, 1),
                       w = resla_rowmajor(values, RESLA_F32, FRAMES, 1, 1),
                       v = resla_colmajor(vectors, RESLA_C64, FRAMES, FRAMES, 1);
    const resla_status status = eigh_compute(ctx, &g, &w, &v, NULL, NULL);
    for (int p = 0; p < PIXELS; p++)
        for (int c = 0; c < FRAMES - CLUTTER; c++) { /* the values ascend */
            float complex along = 0;
            for (int f = 0; f < FRAMES; f++)
                along += echoes[p][f] * vectors[c][f];
            for (int f = 0; f < FRAMES; f++)
                flow[p][f] += along * conjf(vectors[c][f]);
        }
    return status;
}

static resla_status filter_by_svd(resla_context *ctx, resla_dtype dtype, const void *from, void *to)
{
    const resla_matrix a = resla_rowmajor(from, dtype, PIXELS, FRAMES, 1),
                       out = resla_rowmajor(to, dtype, PIXELS, FRAMES, 1);
    return svd_filter(ctx, &a, &out, CLUTTER, SVD_REST, 0, NULL, NULL);
}

static double error_of_flow(void)
{
    double error = 0, size = 0;
    for (int p = 0; p < PIXELS; p++)
        for (int f = 0; f < FRAMES; f++) {
            error += pow(cabs(flow[p][f] - exact[p][f]), 2);
            size += pow(cabs(exact[p][f]), 2);
        }
    return sqrt(error / size);
}

int main(void)
{
    resla_context *ctx = NULL;
    acquire();
    int failed =
        resla_create(&ctx, NULL) || filter_by_svd(ctx, RESLA_C128, exact, exact) || filter_by_gram(ctx);
    const double by_gram = error_of_flow();
    failed = failed || filter_by_svd(ctx, RESLA_C64, echoes, flow);
    const double by_svd = error_of_flow();
    if (failed)
        fprintf(stderr, "%s\n", resla_last_error(ctx));
    else
        printf("Tissue is %d times as strong as blood. Beside double precision, the blood's signal errs by\n"
               "  %.0f%% from the Gram matrix and its eigenvectors\n  %.1e from svd_filter\n",
               STRENGTH, 100 * by_gram, by_svd);
    resla_destroy(ctx);
    /* A card without FP64 tensor cores errs by FLT_EPSILON times the tissue. */
    return failed || !(by_svd < 1e-3 && by_gram > 0.1) ? EXIT_FAILURE : EXIT_SUCCESS;
}
