#include "perf/bench/case.h"

#include "tests/support/matrix.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *const standard_cases[] = {
    "svd-1x40000x232-f32-ramp",
    "svd-1x40000x232-f32-ramp-fullu",
    "svd-1x40000x232-f32",
    "svd-1x40000x232-f32-graded",
    "svd-1x40000x232-f32-fullu",
    "svd-1x40000x232-f64",
    "svd-1x16384x200-c64",
    "svd-1x1000000x64-f32",
    "svd-1000000x3x3-f32",
    "svd-100000x8x8-f32",
    "svd-10000x16x16-c64",
    "svd-10000x32x32-f32",
    "svd-10000x32x32-f64",
    "svd-1000x60x3-f32",
    "svd-1000x1024x32-f32",
    "svd-300x900x100-f32",
    "svd-1000x64x64-f32",
    "svd-1000x64x64-f64",
    "svd-500x128x128-f32",
    "svd-100x256x256-f64",
    "svd-32x512x512-f32",
    "svd-1x256x256-f32",
    "svd-1x400x400-c128-graded",
    "svd-1x1024x1024-f32",
    "svd-1x1024x1024-f64",
    "svd-1x4096x4096-f32",
    "topk-1x20000x20000-f32-k32",
    "eigh-30000x3x3-f32",
    "eigh-10000x32x32-f32",
    "eigh-1000x64x64-f32",
    "eigh-500x128x128-f32",
    "eigh-32x512x512-f32",
    "eigh-1x1024x1024-f32",
    "eigh-1x4096x4096-f32",
    "eigh-1x4096x4096-f64",
    "qr-10000x32x32-f32",
    "qr-500x128x128-f32",
    "qr-32x512x512-f32",
    "qr-1x40000x232-f32",
    "qr-1x4096x4096-f32",
    "fft-65536x1024-c64",
    "fft-16x2048x2048-c64",
    "fft-500000x127-c64",
    "fft-65536x1009-c64",
    "fft-16384x64x64-c64",
    "dct-65536x1024-f32",
    "conv-65536x1024-c64",
    "conv-16384x4096-c64",
    "conv-65536x1000-c64",
    "conv2d-3x1300x1920-f32-k19",
    "conv2d-3x1300x1920-f32-k101",
    "image-1x1300x1920-u8x4-k19",
    "host-1x40000x232-f32",
    "host-1000000x32x32-f32-1GiB",
    "list-2000x64x64-f32",
    "lstsq-1000x1024x32-f32",
    "rotation-1000000x3x3-f32",
    "pca-1x16384x200-f32-k16",
    NULL,
};

const char *const host_cases[] = {
    "svd-1x40000x232-f32-ramp",  "svd-1x40000x232-f32",    "svd-1x4000x232-f32-fullu", "svd-1x4096x200-c64",
    "svd-100000x3x3-f32",        "svd-20000x8x8-f32",      "svd-2000x16x16-c64",       "svd-2000x32x32-f64",
    "svd-1000x512x16-f64",       "svd-300x64x64-f64",      "svd-20x128x128-f32",       "svd-1x256x256-f32",
    "svd-1x400x400-c128-graded", "svd-1x1024x1024-f32",    "topk-1x4000x4000-f32-k32", "eigh-2000x32x32-f32",
    "eigh-1x1024x1024-f32",      "qr-2000x32x32-f32",      "qr-1x40000x232-f32",       "fft-4096x1024-c64",
    "fft-4x512x512-c64",         "conv-4096x1024-c64",     "conv2d-3x325x480-f32-k19", "list-200x64x64-f32",
    "lstsq-200x512x16-f64",      "rotation-20000x3x3-f32", "pca-1x4096x200-f32-k16",   NULL,
};

/* distinct * rows * cols is about DISTINCT_POINTS. The number is odd, so that a matrix taken from a wrong
 * place in the batch is likely to differ. */
enum { MIN_DISTINCT = 3, DISTINCT_POINTS = 1 << 20 };

bool take_word(const char **text, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

/* The peers take their sizes as int. */
bool take_size(const char **text, int64_t *size)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *size = strtoll(*text, &end, 10);
    *text = end;
    return *size > 0 && *size <= INT_MAX;
}

bool take_dtype(const char **text, resla_dtype *dtype)
{
    for (*dtype = RESLA_F32; *dtype <= RESLA_C128; ++*dtype)
        if (take_word(text, type_name(*dtype)))
            return true;
    return false;
}

bool take_matrices(const char **text, perf_case *c)
{
    if (!(take_size(text, &c->batch) && take_word(text, "x") && take_size(text, &c->rows) &&
          take_word(text, "x") && take_size(text, &c->cols) && take_word(text, "-") &&
          take_dtype(text, &c->dtype)))
        return false;
    c->distinct = c->batch;
    c->triplets = case_k(c);
    c->want_u = c->want_vh = true;
    return true;
}

bool take_triplets(const char **text, perf_case *c)
{
    return take_word(text, "-k") && take_size(text, &c->triplets) && c->triplets <= case_k(c);
}

bool take_input_mark(const char **text, perf_case *c)
{
    if (c->input == CASE_NORMAL && take_word(text, "-ramp"))
        c->input = CASE_RAMP;
    else if (c->input == CASE_NORMAL && take_word(text, "-graded"))
        c->input = CASE_GRADED;
    else if (!c->row_major && take_word(text, "-rowmajor"))
        c->row_major = true;
    else
        return false;
    return true;
}

bool take_marks(const char *text, perf_case *c, bool (*take_mark)(const char **text, perf_case *c))
{
    while (*text)
        if (!take_mark(&text, c))
            return false;
    return true;
}

void case_limit_distinct(perf_case *c, int64_t most)
{
    c->distinct =
        smaller(smaller(c->batch, most), larger(DISTINCT_POINTS / (c->rows * c->cols), MIN_DISTINCT) | 1);
}

int64_t case_sample(const perf_case *c, int64_t i)
{
    return i * (c->batch - 1) / larger(c->distinct - 1, 1);
}

void case_set_sampling(perf_case *c, int64_t oversampling, int64_t iterations)
{
    if (oversampling >= 0)
        c->oversampling = (int32_t)smaller(oversampling, case_k(c) - c->triplets);
    if (iterations >= 0)
        c->iterations = (int32_t)iterations;
}

int64_t case_k(const perf_case *c)
{
    return smaller(c->rows, c->cols);
}

int64_t case_u_cols(const perf_case *c)
{
    if (!c->want_u)
        return 0;
    return c->full_u ? c->rows : c->triplets;
}

int64_t case_vh_rows(const perf_case *c)
{
    return c->want_vh ? c->triplets : 0;
}

resla_matrix case_view(const perf_case *c, int64_t rows, int64_t cols, int64_t batch)
{
    return (c->row_major ? resla_rowmajor : resla_colmajor)(NULL, c->dtype, rows, cols, batch);
}

resla_matrix case_new_matrix(const perf_case *c, int64_t rows, int64_t cols)
{
    resla_matrix a = case_view(c, rows, cols, c->distinct);
    a.data = must_alloc(rows * cols * c->distinct, resla_dtype_size(c->dtype));
    return a;
}
