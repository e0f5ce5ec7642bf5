/* A 19 x 19 filter on a photograph of 2.5 megapixels, from RGBA bytes to RGBA bytes:
 *
 *     cc -O2 filter.c $(pkg-config --cflags --libs resla) -lm
 */
#include <math.h>
#include <resla/resla.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 1300, COLS = 1920, CHANNELS = 4, ALPHA = 3, K = 19, SAMPLES_A_SIDE = 40, GREY = 201 };

static uint8_t image[ROWS][COLS][CHANNELS], blurred[ROWS][COLS][CHANNELS];
static float taps[K][K];

static resla_context *ctx;

static void check(resla_status status)
{
    if (status != RESLA_OK) {
        fprintf(stderr, "%s\n", resla_last_error(ctx));
        exit(EXIT_FAILURE);
    }
}

/* Rings on a chessboard, and a slanted blur that lies off centre. Its taps add up to one. */
static void generate(void)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLS; x++)
            for (int c = 0; c < CHANNELS; c++)
                image[y][x][c] = (uint8_t)((x * x + y * y) / (40 << c) % 128 + (x / 50 + y / 50) % 2 * 128);
    float sum = 0;
    for (int p = 0; p < K; p++)
        for (int q = 0; q < K; q++)
            sum += taps[p][q] = expf((float)((p - 7) * (p - 7) + 4 * (q - p - 3) * (q - p - 3)) / -60);
    for (int p = 0; p < K; p++)
        for (int q = 0; q < K; q++)
            taps[p][q] /= sum;
}

static int nearest(int i, int count)
{
    return i < 0 ? 0 : i < count ? i : count - 1;
}

static double direct_sum(int y, int x, int c)
{
    double sum = 0;
    for (int p = 0; p < K; p++)
        for (int q = 0; q < K; q++)
            sum += (double)taps[p][q] * image[nearest(y + K / 2 - p, ROWS)][nearest(x + K / 2 - q, COLS)][c];
    return sum;
}

/* The largest, in levels, on a grid that includes the edges. Rounding accounts for a half. */
static double sampled_error(void)
{
    double error = 0;
    for (int i = 0; i < SAMPLES_A_SIDE; i++)
        for (int j = 0; j < SAMPLES_A_SIDE; j++)
            for (int c = 0; c < CHANNELS; c++) {
                const int y = i * (ROWS - 1) / (SAMPLES_A_SIDE - 1),
                          x = j * (COLS - 1) / (SAMPLES_A_SIDE - 1);
                error =
                    fmax(error, fabs(blurred[y][x][c] - (c == ALPHA ? image[y][x][c] : direct_sum(y, x, c))));
            }
    return error;
}

static void blur(conv_plan *plan, const resla_array *in, const resla_array *out)
{
    check(resla_copy(ctx, in->data, image, sizeof image));
    check(conv_plan_execute(plan, in, out, NULL, 0));
    check(resla_copy(ctx, blurred, out->data, sizeof blurred));
}

int main(void)
{
    generate();
    check(resla_create(&ctx, NULL));
    void *from = NULL, *to = NULL;
    check(resla_alloc(ctx, &from, sizeof image));
    check(resla_alloc(ctx, &to, sizeof blurred));

    /* The filter's third axis has length 1, so it serves every colour. It may stay on the host. */
    const int64_t shape[] = {ROWS, COLS, CHANNELS};
    const resla_array in = resla_array_rowmajor(from, RESLA_U8, 3, shape);
    const resla_array out = resla_array_rowmajor(to, RESLA_U8, 3, shape);
    const resla_array filter = resla_array_rowmajor(taps, RESLA_F32, 3, (int64_t[]){K, K, 1});
    conv_options options;
    conv_options_init(&options);
    options.border = CONV_BORDER_REPLICATE;
    options.channel_axis = 2;
    options.passed_channels = 1 << ALPHA;
    conv_plan *plan = NULL;
    check(conv_plan_create(ctx, &plan, &in, &filter, &out, 2, (int[]){0, 1}, CONV_SAME, &options));
    check(conv_plan_set_filter(plan, &filter, NULL, 0));
    printf("problem     %d x %d RGBA bytes, with a %d x %d filter\n", ROWS, COLS, K, K);
    printf("running on  %s\n", resla_describe(ctx));
    printf("plan        %s\n", conv_plan_describe(plan));

    blur(plan, &in, &out);
    const double error = sampled_error();
    printf("error       %.4f levels against direct sums\n", error);

    memset(image, GREY, sizeof image);
    blur(plan, &in, &out);
    const int is_flat = memcmp(blurred, image, sizeof image) == 0;
    printf("flat image  %s\n", is_flat ? "stays flat to its corners" : "has changed");

    check(resla_free(ctx, from));
    check(resla_free(ctx, to));
    conv_plan_destroy(plan);
    resla_destroy(ctx);
    return error <= 0.501 && is_flat ? EXIT_SUCCESS : EXIT_FAILURE;
}
