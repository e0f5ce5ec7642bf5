/* MP-PCA denoising of a series of images, as for diffusion MRI. Each patch is a matrix of voxels by images,
 * and one call finds its noise level and its rank, and filters it in place:
 *
 *     cc -O2 denoise.c $(pkg-config --cflags --libs resla) -lm
 */
#include <math.h>
#include <resla/resla.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATCHES = 12, VOXELS = 125, IMAGES = 60, MAX_TISSUES = 6 };

static float clean[PATCHES][VOXELS][IMAGES], patches[PATCHES][VOXELS][IMAGES];

/* What the call finds out, for each patch. */
typedef struct findings {
    svd_info info[PATCHES];
    float noise[PATCHES];
} findings;

static double uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(state >> 11) + 0.5) / 0x1p53;
}

static double normal(void)
{
    const double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * acos(-1) * uniform());
}

/* A patch mixes some tissues, each with its own course through the images. The noise varies over the field.
 */
static int tissues_in(int patch)
{
    return 1 + patch % MAX_TISSUES;
}

static double noise_in(int patch)
{
    return 0.02 + 0.005 * patch;
}

static void acquire(int p)
{
    for (int v = 0; v < VOXELS; v++) {
        for (int t = 0; t < tissues_in(p); t++) {
            const double share = uniform();
            for (int i = 0; i < IMAGES; i++)
                clean[p][v][i] += (float)(share * exp(-2 * pow(cos(0.11 * (t + 1) * i + t), 2)));
        }
        for (int i = 0; i < IMAGES; i++)
            patches[p][v][i] = clean[p][v][i] + (float)(noise_in(p) * normal());
    }
}

static double error_in(int p)
{
    double sum = 0;
    for (int v = 0; v < VOXELS; v++)
        for (int i = 0; i < IMAGES; i++)
            sum += pow(patches[p][v][i] - clean[p][v][i], 2);
    return sqrt(sum / (VOXELS * IMAGES));
}

/* `data` and `found` are on the GPU if there is one, and then nothing crosses the bus. */
static resla_status denoise(resla_context *ctx, float *data, findings *found)
{
    const resla_matrix a = resla_rowmajor(data, RESLA_F32, VOXELS, IMAGES, PATCHES),
                       noise = resla_rowmajor(found->noise, RESLA_F32, 1, 1, PATCHES);
    svd_thresholds thresholds;
    svd_thresholds_init(&thresholds);
    thresholds.flags = SVD_MARCHENKO_PASTUR;
    return svd_filter_each(ctx, &a, &a, NULL, &noise, &thresholds, found->info, NULL);
}

int main(void)
{
    for (int p = 0; p < PATCHES; p++)
        acquire(p);
    resla_context *ctx = NULL;
    void *data = NULL, *far = NULL;
    findings found;
    const int failed = resla_create(&ctx, NULL) || resla_alloc(ctx, &data, sizeof patches) ||
                       resla_alloc(ctx, &far, sizeof found) ||
                       resla_copy(ctx, data, patches, sizeof patches) || denoise(ctx, data, far) ||
                       resla_synchronize(ctx) || resla_copy(ctx, patches, data, sizeof patches) ||
                       resla_copy(ctx, &found, far, sizeof found);
    if (failed)
        fprintf(stderr, "%s\n", resla_last_error(ctx));
    int wrong = 0;
    for (int p = 0; p < PATCHES && !failed; p++) {
        const int rank = (int)found.info[p].rank;
        printf("%d tissues, noise %.4f: found rank %d and noise %.4f, of which %.4f is left\n", tissues_in(p),
               noise_in(p), rank, found.noise[p], error_in(p));
        wrong += rank < tissues_in(p) || rank > tissues_in(p) + 2 ||
                 !(fabs(found.noise[p] / noise_in(p) - 1) < 0.05) || !(error_in(p) < noise_in(p) / 2);
    }
    resla_free(ctx, data);
    resla_free(ctx, far);
    resla_destroy(ctx);
    return failed || wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
