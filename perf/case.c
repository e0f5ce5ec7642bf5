#include "perf/case.h"

#include "tests/support/matrix.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *const standard_cases[] = {
    "svd-1x40000x232-f32-ramp",   "svd-1x40000x232-f32-ramp-fullu", "svd-1x40000x232-f32",
    "svd-1x40000x232-f32-graded", "svd-1x40000x232-f32-fullu",      "svd-1x40000x232-f64",
    "svd-1x16384x200-c64",        "svd-1x1000000x64-f32",           NULL,
};

static bool take(const char **text, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

/* The peers take their sizes as int. */
static bool take_size(const char **text, int64_t *size)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *size = strtoll(*text, &end, 10);
    *text = end;
    return *size > 0 && *size <= INT_MAX;
}

static bool take_dtype(const char **text, resla_dtype *dtype)
{
    for (*dtype = RESLA_F32; *dtype <= RESLA_C128; ++*dtype)
        if (take(text, type_name(*dtype)))
            return true;
    return false;
}

bool case_parse(const char *name, perf_case *parsed)
{
    *parsed = (perf_case){.name = name, .input = CASE_NORMAL};
    const char *text = name;
    if (!(take(&text, "svd-") && take_size(&text, &parsed->batch) && take(&text, "x") &&
          take_size(&text, &parsed->rows) && take(&text, "x") && take_size(&text, &parsed->cols) &&
          take(&text, "-") && take_dtype(&text, &parsed->dtype)))
        return false;
    while (*text) {
        if (parsed->input == CASE_NORMAL && take(&text, "-ramp"))
            parsed->input = CASE_RAMP;
        else if (parsed->input == CASE_NORMAL && take(&text, "-graded"))
            parsed->input = CASE_GRADED;
        else if (!parsed->full_u && take(&text, "-fullu"))
            parsed->full_u = true;
        else
            return false;
    }
    return true;
}

int64_t case_k(const perf_case *c)
{
    return smaller(c->rows, c->cols);
}

int64_t case_u_cols(const perf_case *c)
{
    return c->full_u ? c->rows : case_k(c);
}

double case_bytes(const perf_case *c)
{
    const double elements =
        (double)c->rows * (double)(c->cols + case_u_cols(c)) + (double)(case_k(c) * c->cols);
    return (double)c->batch * (elements * (double)resla_dtype_size(c->dtype) +
                               (double)case_k(c) * (double)resla_dtype_size(resla_real_dtype(c->dtype)));
}
