#include "perf/bench/input.h"

#include "perf/bench/mixed.h"
#include "perf/bench/parallel.h"
#include "tests/support/factors.h"
#include "tests/support/generate.h"
#include <stdlib.h>

enum { SEED = 1, FILTER_SEED = 0 };

/* Graded input of full rank would take far longer to make than topk takes to solve. */
enum { GRADED_RANK_PER_TRIPLET = 16 };

typedef struct order {
    const perf_case *c;
    resla_matrix a;
} order;

static void fill_graded_hermitian(const resla_matrix *a, uint64_t seed)
{
    double *values = must_alloc(a->rows, sizeof *values);
    for (int64_t i = 0; i < a->rows; i++)
        values[i] = spaced_value(SPACING_GEOMETRIC, graded_last_value(a->dtype), i, a->rows);
    generate_hermitian_spectrum(a, values, seed);
    free(values);
}

static bool can_be_mixed(const resla_matrix *a)
{
    return !type_is_complex(a->dtype) && a->rows >= a->cols;
}

void input_fill(const perf_case *c, const resla_matrix *a, int64_t first)
{
    const uint64_t seed = SEED + (uint64_t)first;
    if (c->input == CASE_RAMP)
        generate_ramp(a);
    else if (c->input == CASE_GRADED && c->kind == FACTOR_EIGH)
        fill_graded_hermitian(a, seed);
    else if (c->input == CASE_GRADED && c->quick && c->batch == 1 && can_be_mixed(a))
        mixed_fill_graded(a, seed);
    else if (c->input == CASE_GRADED)
        generate_graded_of_rank(a, smaller(case_k(c), GRADED_RANK_PER_TRIPLET * c->triplets), seed);
    else
        generate_normal(a, seed);
}

static double generate_slice(const void *argument, slice part)
{
    const order *o = argument;
    const resla_matrix a = slice_of(&o->a, part);
    input_fill(o->c, &a, part.first);
    return 0;
}

static double generate_panel(const void *a, int64_t index)
{
    const resla_matrix panel = panel_of(a, index);
    generate_normal(&panel, SEED + (uint64_t)index);
    return 0;
}

/* Fills all of `a` through a view of other shape, whose panels the cores share. */
static resla_matrix generate_through(resla_matrix a, int64_t rows, int64_t cols)
{
    const resla_matrix view = resla_colmajor(a.data, a.dtype, rows, cols, 1);
    parallel_for(panel_count(&view), generate_panel, &view);
    return a;
}

static bool is_one_normal_matrix(const perf_case *c)
{
    return c->distinct == 1 && c->input == CASE_NORMAL;
}

resla_matrix input_new(const perf_case *c)
{
    const order o = {c, case_new_matrix(c, c->rows, c->cols)};
    if (is_one_normal_matrix(c))
        parallel_for(panel_count(&o.a), generate_panel, &o.a);
    else
        parallel_over(&o.a, generate_slice, &o);
    return o.a;
}

resla_matrix input_new_long(const perf_case *c)
{
    if (!is_one_normal_matrix(c))
        return input_new(c);
    return generate_through(case_new_matrix(c, c->rows, c->cols), case_k(c), larger(c->rows, c->cols));
}

resla_matrix input_new_hermitian(const perf_case *c)
{
    const resla_matrix a = input_new(c);
    make_hermitian(&a);
    return a;
}

resla_matrix input_new_signals(const perf_case *c)
{
    return generate_through(case_new_matrix(c, c->rows, c->cols), c->cols, c->rows * c->distinct);
}

resla_matrix input_new_filter(const perf_case *c)
{
    const resla_matrix columns = matrix_new(c->dtype, c->taps, c->axes == 2 ? c->taps : 1, 1);
    generate_normal(&columns, FILTER_SEED);
    return matrix_transposed(&columns);
}
