/* A million MRI patches, denoised in place by one call. */
#include "tests/harness/limits.h"
#include "tests/harness/program.h"
#include "tests/harness/repeated.h"
#include "tests/suites/suites.h"
#include "tests/support/generate.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VOXELS = 125, IMAGES = 60, PERIOD = 50, PATCHES = 1000000, MAX_RANK = 10 };

static const size_t max_workspace = (size_t)2 << 30;

static int rank_of(int64_t patch)
{
    return (int)(1 + patch % PERIOD % MAX_RANK);
}

/* Adds signals to noise of level 1, and returns them. */
static resla_matrix make_patches(const resla_matrix *noisy)
{
    resla_matrix clean = matrix_new(RESLA_F32, VOXELS, IMAGES, PERIOD);
    generate_normal(noisy, 1);
    for (int b = 0; b < PERIOD; b++) {
        const resla_matrix one = matrix_at(&clean, b);
        double values[IMAGES] = {0};
        for (int i = 0; i < rank_of(b); i++)
            values[i] = 600.0 / (i + 1);
        generate_spectrum(&one, values, (uint64_t)b);
    }
    for (int e = 0; e < VOXELS * IMAGES * PERIOD; e++)
        ((float *)noisy->data)[e] += ((const float *)clean.data)[e];
    return clean;
}

/* A projection on rank r keeps r (m + n - r) of the noise's m n dimensions. */
static void expect_denoised(const operand *few, const resla_matrix *clean, const svd_info *info)
{
    const float *found = few->mirror.data, *wanted = clean->data;
    for (int b = 0; b < PERIOD; b++) {
        const double rank = (double)info[b].rank;
        double left = 0;
        for (int e = b * VOXELS * IMAGES; e < (b + 1) * VOXELS * IMAGES; e++)
            left += pow(found[e] - wanted[e], 2);
        EXPECT(left < 1.3 * rank * (VOXELS + IMAGES) + 200 * (rank - rank_of(b)), "patch %d keeps %g", b,
               left);
    }
}

START_TEST(one_call_denoises_them_in_place_within_2_gib)
{
    operand few =
        operand_new(resla_colmajor(NULL, RESLA_F32, VOXELS, IMAGES, PERIOD), COLUMN_MAJOR, true, INPUT_FILL);
    resla_matrix clean = make_patches(&few.mirror);
    const resla_matrix all = resident_batch(&few.view, PATCHES),
                       noise =
                           resident_batch(&(resla_matrix){.dtype = RESLA_F32, .rows = 1, .cols = 1}, PATCHES);
    svd_info *info = must_alloc(PATCHES, sizeof *info);
    float *levels = must_alloc(PATCHES, sizeof *levels);
    void *far_info = NULL;
    svd_thresholds thresholds;
    svd_thresholds_init(&thresholds);
    thresholds.flags = SVD_MARCHENKO_PASTUR;
    REQUIRE_OK(resla_alloc(context, &far_info, PATCHES * sizeof *info));
    operand_upload(&few);
    fill_with_copies(&all, &few);
    REQUIRE_OK(resla_synchronize(context));

    const double start = seconds_now();
    REQUIRE_OK(svd_filter_each(context, &all, &all, NULL, &noise, &thresholds, far_info, NULL));
    REQUIRE_OK(resla_synchronize(context));
    size_t held = 0, peak = 0;
    REQUIRE_OK(resla_get_memory(context, &held, &peak));
    printf("%d patches: %.2f s, and %zu MiB of workspace\n", PATCHES, seconds_now() - start, peak >> 20);
    EXPECT(peak <= max_workspace, "the workspace was %zu bytes", peak);

    REQUIRE_OK(resla_copy(context, info, far_info, PATCHES * sizeof *info));
    REQUIRE_OK(resla_copy(context, levels, noise.data, PATCHES * sizeof *levels));
    int64_t wrong = 0;
    for (int64_t b = 0; b < PATCHES; b++)
        wrong += info[b].rank != info[b % PERIOD].rank || info[b].rank < rank_of(b) ||
                 info[b].rank > rank_of(b) + 2 || !(fabsf(levels[b] - 1) < 0.05F);
    EXPECT(wrong == 0, "%lld patches have the wrong rank or noise level", (long long)wrong);
    for (int64_t end = PERIOD; end <= PATCHES; end += (PATCHES - PERIOD) / 7) {
        resla_matrix part = all;
        part.batch = end;
        copy_last(&few, &part);
        operand_download(&few);
        expect_denoised(&few, &clean, info + end - PERIOD);
    }
    REQUIRE_OK(resla_free(context, all.data));
    REQUIRE_OK(resla_free(context, noise.data));
    REQUIRE_OK(resla_free(context, far_info));
    free(info);
    free(levels);
    matrix_free(&clean);
    operand_free(&few);
}
END_TEST

static bool card_has_room(void)
{
    const resla_options options = tested_options();
    resla_context *ctx = NULL;
    void *memory = NULL;
    const bool has_room =
        resla_create(&ctx, &options) == RESLA_OK &&
        resla_alloc(ctx, &memory, sizeof(float) * VOXELS * IMAGES * PATCHES + 2 * max_workspace) == RESLA_OK;
    if (has_room)
        (void)resla_free(ctx, memory);
    resla_destroy(ctx);
    return has_room;
}

/* A suite without tests is reported as skipped. */
void add_million_patch_tests(Suite *suite)
{
    if (!RESLA_TESTS_EMULATED && card_has_room())
        add_test(suite, one_call_denoises_them_in_place_within_2_gib, 1);
}
